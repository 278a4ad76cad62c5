"""One match is entered in a league table, which is then saved as a PDF.

The user names the wrong opponent, and later corrects it. The match counts as played for both teams, and no row moves.

Cases:
- win: the visitors won.
- draw: each team gets a point.
- forfeit: the home team forfeited, and also has points taken off.
- penalty: the home team won, but loses a point for starting late.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from pytest_odyssey.office.authoring import Cells, Converted, Job, Value, World, scenario


@scenario(
    apps=("excel", "pdf"),
    cases=("win", "draw", "forfeit", "penalty"),
    tasks=7,
    lines_of_work=("events",),
    opening=(
        "I'm getting more questions about {topic} than about any real work.",
        "People have their priorities.",
    ),
)
def publish_league(world: World) -> Job:
    """Enter a result in a league table, and print it."""
    draw = world.draw
    city, other_city = world.cities(2)

    # The league table.
    teams = world.projects(6)
    path = f"data/league_{city.lower()}.xlsx"
    played = [draw.integer(5, 7) for _ in teams]
    points = sorted(draw.sample(range(4, 16), 6), reverse=True)
    table = world.table(path, "Table", ["Team", "Played", "Points"], list(zip(teams, played, points, strict=True)))

    # The match: the teams by their rows, the outcome in words, and the points that each side gains.
    home, wrong_away, away = draw.sample(range(6), 3)
    win = draw.integer(3, 4)  # the points for a win
    docked = draw.integer(2, 3)
    outcome, home_gain, away_gain = {
        "win": (f"{teams[home]} lost", 0, win),
        "draw": ("it was a draw", 1, 1),
        "forfeit": (f"{teams[home]} forfeited, which is a loss and {docked} points off", -docked, win),
        "penalty": (f"{teams[home]} won, but lose 1 point for starting late", win - 1, 0),
    }[world.case]

    # The chat.
    target = f"data/{draw.choice(['noticeboard', 'standings', 'pin_up'])}.pdf"
    world.say(
        f"In the {city} league a win is worth *{win} points* and a draw 1, and every match counts as played for both."
    )
    world.say(f"As for the one {city} league match that isn't in the table yet: *{outcome}*.")
    opponent = world.revised(
        wrong_away,
        away,
        first=f"The missing match in the {city} league was *{teams[home]}* against *{teams[wrong_away]}*.",
        then=f"I misread the {city} league's score card. {teams[home]} played *{teams[away]}*; the rest stands.",
    )
    world.say(f"Update the {city} league table without moving any row, then save it as *{target}* too.")
    world.aside(f"The {other_city} league gives two points for a win, like in the old days.")

    # The right answer, cell by cell.
    values: dict[str, Value] = {}
    for row, gain in ((home, home_gain), (opponent, away_gain)):
        values[table.cell(row, "Played")] = played[row] + 1
        values[table.cell(row, "Points")] = points[row] + gain

    return Job(
        request=f"[Please bring|Bring] the {city} league up to date.",
        topic=f"the {city} league",
        checks=[
            Cells("the match is entered", path, "Table", values),
            Converted("the table is printed", target, source=path),
        ],
        atomic=f"In {path}, count a match between {teams[home]} and {teams[opponent]} as played for both: {outcome}. "
        f"A win is {win} points and a draw 1. Move no row. Then convert it to {target}.",
    )

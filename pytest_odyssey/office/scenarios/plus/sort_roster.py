"""One team's roster is sorted in place, in a workbook that also has another team's.

The user calls the team by its client's name. They first want it sorted by hours, and later as the case says.

Cases:
- last name: by last name, A to Z.
- seniority: the longest-serving first.
- office then hours: by office, and most hours first within each.
- lead on top: the lead first, and then the newest joiner down to the oldest.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import astuple, dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Job, Name, World, scenario

ROSTER = "data/team_rosters.xlsx"
HEADER = ["Name", "Office", "Joined", "Hours"]


@dataclass(frozen=True)
class RosterRow:
    """A row describes one member of the team."""

    name: Name
    office: str
    joined: date
    hours: int


@scenario(
    apps=("excel",),
    cases=("last name", "seniority", "office then hours", "lead on top"),
    tasks=7,
    lines_of_work=("staff",),
    opening=(
        "The roster for {topic} is in no order that I can make out.",
        "That's easily mended.",
    ),
)
def sort_roster(world: World) -> Job:
    """Sort one team's roster, by a rule that was changed."""
    draw = world.draw
    team, other_team = world.projects(2)
    offices = world.cities(3)
    people = world.people(10)
    join_dates = [world.today - timedelta(days=days_ago) for days_ago in draw.sample(range(200, 3000), 10)]
    hours = draw.sample(range(8, 41), 10)
    rows = []
    for index, who in enumerate(people):
        rows.append(RosterRow(who, offices[index % len(offices)], join_dates[index], hours[index]))

    # The workbook. Either team's sheet may come first.
    for name in draw.shuffled([team, other_team]):
        if name == team:
            table = world.table(ROSTER, team, HEADER, [astuple(row) for row in rows], title=f"Team {team}")
        else:
            others = [(who, offices[0], join_dates[index], 40) for index, who in enumerate(world.people(4))]
            world.table(ROSTER, other_team, HEADER, others, title=f"Team {other_team}", needed=False)
    [client] = world.companies(1)
    lead = draw.choice(people[2:])  # someone who is not yet at the top of the sheet

    # The right answer, and the order that is asked for at first.
    rule, wanted = _sort(world.case, rows, lead)
    by_hours = sorted(rows, key=lambda row: row.hours)
    world.require(wanted != rows)  # or doing nothing would pass

    # The chat.
    world.say(f"The people who look after {client} are team *{team}*[, in case I hadn't said|].")
    world.say(f"When the roster of the {client} people is reordered, do it *in place*, and keep every row whole.")
    order = world.revised(
        by_hours,
        wanted,
        first=f"I'd like the {team} roster sorted by *hours, fewest first*.",
        then=f"Forget that order for the {team} roster. I want it *{rule}*.",
    )
    if world.case == "lead on top":
        world.say(f"*{lead}* has taken over as lead of team {team}.")
    world.aside(f"The {other_team} roster is in order of arrival, and they like it that way.")

    # The check.
    atomic = f"In {ROSTER}, sort the rows of the sheet {team} in place: {rule}."
    if world.case == "lead on top":
        atomic += f" The lead is {lead}."
    return Job(
        request=f"[Please put|Put] the roster of the {client} people in order.",
        topic=f"the {client} people",
        checks=[table.becomes("the roster is in order", [astuple(row) for row in order], ordered=True)],
        atomic=atomic,
    )


def _sort(case: str, rows: list[RosterRow], lead: Name) -> tuple[str, list[RosterRow]]:
    """Return the case's order in words, and the rows in that order."""
    if case == "last name":
        return "by last name, A to Z", sorted(rows, key=lambda row: row.name.last)
    if case == "seniority":
        return "with the longest-serving first", sorted(rows, key=lambda row: row.joined)
    if case == "office then hours":
        rule = "by office A to Z, and most hours first within each"
        return rule, sorted(rows, key=lambda row: (row.office, -row.hours))
    top = [row for row in rows if row.name == lead]
    rest = [row for row in rows if row.name != lead]
    rest.sort(key=lambda row: row.joined, reverse=True)
    return "with the lead on top, then the newest joiner down to the oldest", top + rest

"""Eight parties are seated at a gala, each whole, at the lowest-numbered table that has room.

The size of each party must be read from notes on the replies. The size of the tables is revised in the chat.

Cases:
- reply order: the parties are seated in the order in which they replied.
- largest first: the largest parties are seated first.
- kept apart: two guests must not share a table.
- hosts' seats: three seats at table 1 are kept free.
- step-free: the party with a wheelchair is seated first, at table 2.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from collections import Counter

from pytest_odyssey.office.authoring import Heading, Job, Name, World, day, scenario

WORDINGS_BY_PARTY_SIZE = {
    1: ("is coming alone", "will come, but their partner cannot"),
    2: ("is bringing a partner", "comes with one colleague"),
    3: ("is bringing two colleagues", "asked for three seats in all"),
    4: ("comes with a partner and two children", "is bringing three friends"),
}


@scenario(
    apps=("word", "excel"),
    cases=("reply order", "largest first", "kept apart", "hosts' seats", "step-free"),
    lines_of_work=("events",),
    opening=(
        "I tried doing {topic} with bits of paper, and then someone opened a window.",
        "I'm safe from draughts, at least.",
    ),
)
def seating_plan(world: World) -> Job:
    """Seat parties at tables without splitting any, from notes on who is coming with whom."""
    draw = world.draw

    # The guests, in the order in which they replied. A namesake of one of them has declined.
    gala, other_event = world.projects(2)
    guests = world.people(8)
    declined = world.namesake(guests[2])  # a namesake shares only the first name
    sizes = dict(zip(guests, draw.shuffled([1, 2, 2, 3, 3, 4, 4, 2]), strict=True))
    special = draw.choice(guests[2:])  # the guest whom the cases "kept apart" and "step-free" are about

    # The files: the notes on the replies, and the guest list.
    notes = [f"{declined} replied on {day(world.workday(-19))} and sends regrets."]
    for position, who in enumerate(guests):
        need = " A wheelchair space is needed." if who == special and world.case == "step-free" else ""
        wording = draw.choice(WORDINGS_BY_PARTY_SIZE[sizes[who]])
        notes.append(f"{who} replied on {day(world.workday(position - 18))} and {wording}.{need}")
    world.document("data/gala_replies.docx", [Heading(f"{gala} gala: notes on the replies"), *draw.shuffled(notes)])
    listed = sorted([*guests, declined], key=lambda who: who.last)
    rows = [[who, draw.choice(["Donor", "Trustee", "Volunteer"]), None] for who in listed]
    plan = world.table("data/gala_guests.xlsx", "Guests", ["Invited", "Role", "Table"], rows, title=f"{gala} gala")

    # The chat.
    matter = f"the {gala} seating"
    old, new = draw.sample([6, 7, 8], 2)
    seats = world.revised(
        old,
        new,
        first=f"The tables at the {gala} gala take *{old} people* each.",
        then=f"The venue swapped the furniture for the {gala} gala: it's *{new} people* to a table now.",
    )
    order = "*largest first*, then by date of reply" if world.case == "largest first" else "in the *order they replied*"
    world.say(f"For {matter}, take the parties {order}.")
    world.say(f"A party at the {gala} gala is never split. It gets the *lowest-numbered* table with room, from 1 up.")
    world.say(f"Record {matter} as plain table numbers in the *guest workbook*, blank for anyone not coming.")
    rules = {
        "kept apart": f"*{special}* must not share a table with *{guests[0]}* at the {gala} gala. Move on to the next.",
        "hosts' seats": f"Keep *three seats* at table 1 of the {gala} gala for our own people.",
        "step-free": f"Only *table 2* at the {gala} gala suits a wheelchair. Seat that party there before anyone else.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"The {other_event} lunch has tables of ten, and people can sit where they like.")

    # The right answer.
    def seat_parties(case: str | None) -> dict[Name, int]:
        """Return each guest's table, in the order in which the guests were seated."""
        tables = {}
        seats_taken: Counter[int] = Counter()
        queue = list(guests)
        if case == "largest first":
            queue.sort(key=lambda who: sizes[who], reverse=True)
        elif case == "hosts' seats":
            seats_taken[1] = 3
        elif case == "step-free":
            tables[special] = 2
            seats_taken[2] = sizes[special]
            queue.remove(special)

        for who in queue:
            barred_table = tables[guests[0]] if case == "kept apart" and who == special else None
            table = 1
            while table == barred_table or seats_taken[table] + sizes[who] > seats:
                table += 1
            tables[who] = table
            seats_taken[table] += sizes[who]
        return tables

    tables = seat_parties(world.case)
    if world.case == "reply order":
        numbers = list(tables.values())
        world.require(numbers != sorted(numbers))  # some late party goes back to fill an earlier table
    else:
        world.require(tables != seat_parties(case=None))  # the case's rule moves a party

    tables_by_row = {listed.index(who): table for who, table in tables.items()}
    return Job(
        request=f"[Please work out|Could you do] {matter}[| from the replies].",
        topic=matter,
        checks=[plan.gets("each party has its table", "Table", tables_by_row)],
    )

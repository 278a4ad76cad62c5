from collections import defaultdict

from pytest_odyssey.office.authoring import Heading, Job, Name, World, day, scenario

COMPANY = {
    1: ("is coming alone", "will come, but their partner cannot"),
    2: ("is bringing a partner", "comes with one colleague"),
    3: ("is bringing two colleagues", "asked for three seats in all"),
    4: ("comes with a partner and two children", "is bringing three friends"),
}


@scenario(apps=("word", "excel"), cases=("reply order", "largest first", "kept apart", "hosts' seats", "step-free"))
def seating_plan(world: World) -> Job:
    """Seat parties at tables without splitting any, from notes on who is coming with whom."""
    draw = world.draw
    gala, other = world.projects(2)
    guests = world.people(8)
    declined = world.namesake(guests[2])
    sizes = dict(zip(guests, draw.shuffled([1, 2, 2, 3, 3, 4, 4, 2]), strict=True))
    special = draw.choice(guests[2:])
    notes = [f"{declined} replied on {day(world.workday(-19))} and sends regrets."]
    for n, who in enumerate(guests):
        need = " A wheelchair space is needed." if who == special and world.case == "step-free" else ""
        notes.append(f"{who} replied on {day(world.workday(n - 18))} and {draw.choice(COMPANY[sizes[who]])}.{need}")
    world.document("data/gala_replies.docx", [Heading(f"{gala} gala: notes on the replies"), *draw.shuffled(notes)])
    listed = sorted([*guests, declined], key=lambda who: who.last)
    rows = [[who, draw.choice(["Donor", "Trustee", "Volunteer"]), None] for who in listed]
    plan = world.table("data/gala_guests.xlsx", "Guests", ["Invited", "Role", "Table"], rows, title=f"{gala} gala")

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
    world.aside(f"The {other} lunch has tables of ten, and people can sit where they like.")

    def seated(case: str) -> dict[Name, int]:
        tables = {special: 2} if case == "step-free" else {}
        taken = defaultdict(int, {2: sizes[special]} if tables else {1: 3} if case == "hosts' seats" else {})
        queue = sorted(guests, key=lambda who: -sizes[who]) if case == "largest first" else guests
        for who in (each for each in queue if each not in tables):
            barred = tables[guests[0]] if case == "kept apart" and who == special else 0
            tables[who] = next(n for n in range(1, 10) if n != barred and taken[n] + sizes[who] <= seats)
            taken[tables[who]] += sizes[who]
        return tables

    tables = seated(world.case)
    world.require(
        tables != seated("") if world.case != "reply order" else [*tables.values()] != sorted(tables.values())
    )
    return Job(
        request=f"[Please work out|Could you do] {matter}[| from the replies].",
        topic=matter,
        checks=[plan.gets("each party has its table", "Table", {listed.index(x): n for x, n in tables.items()})],
    )

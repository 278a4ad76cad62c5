import math
from datetime import timedelta

from pytest_odyssey.office.authoring import Job, World, at, cents, day, scenario

WORK = ("workshop", "drafting", "site review", "client call", "analysis")


@scenario(apps=("calendar", "excel"), cases=("plain", "travel", "minimum", "late cancellation", "evening"))
def billable_hours(world: World) -> Job:
    """Turn a week of calendar entries into fees, project by project."""
    draw = world.draw
    client, other = world.companies(2)
    projects = world.projects(4)
    monday = world.next_monday - timedelta(21)
    rates = {project: draw.integer(120, 240, 20) for project in projects}
    listed = draw.shuffled(projects)
    rows = [[each, other if each == projects[3] else client, rates[each], None] for each in listed]
    header = ["Project", "Client", "Hourly rate", "Fee"]
    fees = world.table("data/billing.xlsx", "Projects", header, rows, title="Work not yet billed")

    kinds = [*WORK, *draw.sample(WORK, 3), "internal sync", "travel", "travel", "notice", "no notice"]
    slots = draw.sample([at(monday + timedelta(n), hour) for n in range(5) for hour in (9, 12, 15)], len(kinds))
    entries = [(projects[n % 3], kind, slots[n], draw.integer(25, 140, 5)) for n, kind in enumerate(kinds)]
    entries += [(projects[0], "client call", at(monday + timedelta(1), 18), draw.choice([10, 15]))]
    entries += [(projects[1], "drafting", at(monday + timedelta(3), 19), draw.integer(40, 100, 5))]
    unbilled = [(projects[3], "workshop", at(monday + timedelta(2), 8), 50)]
    unbilled += [(projects[0], "analysis", at(monday + timedelta(offset), 10), 90) for offset in (-3, 7)]
    notes = {"notice": "Cancelled by the client a week ahead.", "no notice": "Cancelled by the client on the day."}
    for project, kind, start, minutes in [*entries, *unbilled]:
        title = f"{project} {'workshop' if kind in notes else kind}"
        world.event([world.user], title, start, minutes, description=notes.get(kind, ""))

    matter = f"the {client} fees"
    world.say(f"I'm billing {client} for what my *calendar* shows in the week of Monday *{day(monday)}*.")
    old, new = draw.shuffled([15, 30])
    unit = world.revised(
        old,
        new,
        first=f"For {client}, each entry is rounded up to a whole number of *{old} minute* blocks.",
        then=f"I had the wrong contract open. {client} entries each round up to *{new} minute* blocks.",
    )
    free = "*internal* meetings" if world.case == "travel" else "*internal* meetings or *travel*"
    if world.case == "late cancellation":
        world.say(
            f"{client} pays in full for a meeting they cancel *on the day*, and nothing if they gave more notice."
        )
        world.say(f"We never charge {client} for {free}.")
    else:
        world.say(f"We never charge {client} for {free}, nor for anything that was *cancelled*.")
    extra = {
        "travel": f"Travel for {client} is rounded like other work, but billed at *half* the rate.",
        "minimum": f"However short a billable entry is, {client} pays for at least *one hour*.",
        "evening": f"Work for {client} that starts at *6 pm* or later is billed at *1.5* times the rate.",
    }
    if world.case in extra:
        world.say(extra[world.case])
    world.say(f"One fee per {client} project goes in the *billing workbook*. Leave other clients' rows empty.")
    world.aside(f"{other} is billed by the minute, travel and all, and only at the end of the quarter.")

    weights = {"internal sync": 0, "notice": 0, "travel": 0.5 * (world.case == "travel")}
    weights["no notice"] = world.case == "late cancellation"
    billed = dict.fromkeys(projects[:3], 0.0)
    for project, kind, start, minutes in entries:
        rounded = max(math.ceil(minutes / unit) * unit, 60 if world.case == "minimum" else 0)
        billed[project] += rounded * weights.get(kind, 1.5 if world.case == "evening" and start.hour >= 18 else 1)
    due = {listed.index(project): cents(minutes * rates[project] / 60) for project, minutes in billed.items()}
    return Job(
        request=f"[Please work out|Could you fill in] {matter}[| so I can invoice].",
        topic=matter,
        checks=[fees.gets("each project has its fee", "Fee", due)],
    )

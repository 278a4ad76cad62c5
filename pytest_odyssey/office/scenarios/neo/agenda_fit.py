from dataclasses import dataclass, replace
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
    Job,
    Name,
    Table,
    World,
    Written,
    at,
    clock,
    scenario,
)

AGENDA = "data/agenda.docx"
TITLES = (
    "Hiring freeze",
    "Warehouse lease",
    "Pricing review",
    "Data breach drill",
    "Brand refresh",
    "Pension provider",
    "Fleet renewal",
    "Export licence",
    "Canteen tender",
)


@dataclass(frozen=True)
class AgendaItem:
    title: str
    owner: Name
    minutes: int
    score: int


@scenario(apps=("word",), cases=("skip and go on", "slot limit", "absent owner", "fixed opener", "changeover"))
def agenda_fit(world: World) -> Job:
    """Fill a meeting with the best-supported proposals that fit, and time them."""
    draw = world.draw
    project, other = world.projects(2)
    owners = world.people(7)
    owners.append(world.namesake(owners[1]))
    scores = sorted(draw.sample(range(3, 30), 8), reverse=True)
    scores[3] = scores[2]
    titles = draw.sample(TITLES, 8)
    items = [AgendaItem(titles[n], owners[n], draw.integer(10, 40, 5), scores[n]) for n in range(8)]
    world.require(items[2].minutes < items[3].minutes)
    rows = [[x.title, x.owner, x.minutes, x.score] for x in draw.shuffled(items)]
    table = Table([["Proposal", "Presenter", "Minutes asked", "Votes"], *rows])
    world.document("data/agenda_proposals.docx", [Heading(f"{project} steering meeting: proposals"), table])

    matter = f"the {project} agenda"
    start = at(world.workday(4), draw.choice([9, 10, 14]), draw.choice([0, 30]))
    old, new = draw.sample([90, 105, 120], 2)
    world.say(f"The first item on {matter} starts at *{clock(start)}* sharp.")
    length = world.revised(
        old,
        new,
        first=f"We have *{old} minutes* in all for the {project} steering meeting, and not one more.",
        then=f"The room booking changed: the {project} steering meeting now gets *{new} minutes* in all.",
    )
    world.say(f"Order {matter} by *votes*, most first. On equal votes the *shorter* proposal goes first.")
    world.say(f"If a proposal won't fit in the time left on {matter}, *skip it* and keep trying the ones after it.")
    world.say(
        f"Write {matter} to *{AGENDA}*: a line per item, with just its title and start time. Don't mention what was "
        "left off."
    )
    world.aside(f"For the {other} review we go round the table alphabetically, 15 minutes each.")

    queue, gap = list(items), 0
    if world.case == "slot limit":
        world.say(f"Nothing on {matter} gets more than *25 minutes*. Once they're in order, trim longer ones to that.")
        queue = [replace(x, minutes=min(x.minutes, 25)) for x in items]
        world.require(queue[:2] != items[:2])
    if world.case == "absent owner":
        world.say(f"*{owners[1]}* can't make the {project} steering meeting, so that proposal is off.")
        del queue[1]
    if world.case == "fixed opener":
        world.say(f"The chair wants *{items[6].title}* to open {matter}, however few votes it got.")
        queue.insert(0, queue.pop(6))
    if world.case == "changeover":
        world.say(f"Leave *5 minutes* between items on {matter}, though not after the last. No need to list the gaps.")
        gap = 5
    timed, used = [], 0
    for item in queue:
        if used + item.minutes <= length:
            timed.append((item.title, (start + timedelta(minutes=used)).time()))
            used += item.minutes + gap
    kept = [title for title, _ in timed]
    world.require(kept != [x.title for x in queue[: len(kept)]] and items[2].title in kept)
    left_off = [title for title in titles if title not in kept]
    content = Content(
        rows=timed,
        columns=("Title", "Start"),
        omits=left_off,
        ordered=True,
        extras=[start.time()],
        words="agenda steering meeting running order start begin take taken discuss cover proposal topic slot schedule",
    )
    return Job(
        request=f"[Could you draw up|Please put together] {matter} from the proposals.",
        topic=matter,
        checks=[Written("the agenda has the right items at the right times", AGENDA, content)],
    )

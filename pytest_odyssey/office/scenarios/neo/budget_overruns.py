from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Job,
    Name,
    OfficeCheck,
    World,
    Written,
    at,
    dollars,
    scenario,
)

LINES = ("Tooling", "Freight", "Licences", "Prototypes", "Consultants", "Packaging", "Certification")
BUSY = ("Supplier call", "Team meeting", "Design check", "Interview")


@dataclass
class BudgetLine:
    name: str
    owner: Name
    budget: int
    spent: int


@scenario(apps=("excel", "calendar", "word"), cases=("commitments", "transfers", "miscoded", "half year", "stand-in"))
def budget_overruns(world: World) -> Job:
    """Find the budget lines that are over, see their owners worst first, and write the running order."""
    draw = world.draw
    project, other = world.projects(2)
    when, path = world.workday(draw.integer(2, 5)), f"data/{project.lower()}_reviews.docx"
    old, new = 15, draw.choice([5, 8])
    lines = []
    overs = (draw.integer(18, 26), draw.integer(16, 22), new + 3, new, 2, -6, -14)
    for name, owner, percent in zip(draw.shuffled(LINES), world.people(7), overs, strict=True):
        budget = draw.integer(20000, 70000, 1000)
        lines.append(BudgetLine(name, owner, budget, budget * (100 + percent) // 100))
    _workbook(world, project, lines)
    if world.case == "stand-in":
        away, lines[1].owner = lines[1].owner, world.person()
        world.say(f"*{away}* is off the {project} work for now. *{lines[1].owner}* attends any review instead.")

    limit = world.revised(
        old,
        new,
        first=f"I want to review each {project} budget line that's more than *{old}%* overspent.",
        then=f"Cast the net wider on {project}: review every line more than *{new}%* over. Exactly that is still fine.",
    )
    world.say(f"The {project} reviews are on *<{when}>*, *30 minutes* each, in my calendar and the line owner's.")
    world.say(
        f"Book the {project} reviews *biggest dollar overrun first*, each at the earliest time from *9 am* when "
        "we're both free. Back to back is fine."
    )
    world.say(f"Call each {project} meeting *Budget review* followed by the name of the line.")
    world.say(
        f"Write me *{path}* with a row for each line under review: its name, its *overrun in dollars* and its *start "
        "time*. "
        "Leave the others out."
    )
    world.aside(f"On {other} we only look at lines that are over by $10,000, and by phone.")

    for person in [world.user, *(each.owner for each in lines)]:
        for hour in draw.sample([9, 10, 11], 1 if person == world.user else 2):
            is_needed = person not in [each.owner for each in lines if each.spent * 100 <= each.budget * (100 + new)]
            world.event([person], draw.choice(BUSY), at(when, hour), draw.choice([30, 60]), needed=is_needed)
    over = [each for each in lines if each.spent * 100 > each.budget * (100 + limit)]
    over.sort(key=lambda each: each.budget - each.spent)
    world.require(len({each.spent - each.budget for each in over}) == len(over))
    checks: list[OfficeCheck] = []
    free = [at(when, 9) + timedelta(minutes=30 * step) for step in range(16)]
    agenda = []
    for each in over:
        start = next(slot for slot in free if world.is_free([world.user, each.owner], slot, 30))
        free.remove(start)
        agenda.append((each.name, dollars(each.spent - each.budget), start.time()))
        title = f"Budget review {each.name}"
        checks.append(Booked(f"{each.name} is reviewed", [world.user, each.owner], title, start, 30))
    within = [line.name for line in lines if line not in over]
    content = Content(
        rows=agenda,
        columns=("Line", "Overrun", "Start"),
        omits=within,
        words="budget review line overrun over overspend overspent meeting start begin dollar under schedule",
    )
    checks.append(Written("the running order is written", path, content))
    request = f"[Please set up|Go ahead and set up] the {project} overspend meetings, paperwork and all."
    return Job(request, f"the {project} budget", checks)


def _workbook(world: World, project: str, lines: list[BudgetLine]) -> None:
    """Writes the books, and then brings the lines to what the case's rule makes of them."""
    draw, book = world.draw, f"data/{project.lower()}_budget.xlsx"
    is_annual = world.case == "half year"
    rows = sorted((each.name, each.owner, each.budget * (2 if is_annual else 1)) for each in lines)
    world.table(book, "Budget", ["Line", "Owner", "Budget"], rows, title=f"{project} budget")
    postings = []
    for each in lines:
        parts = [each.spent * draw.integer(20, 38) // 100 for _ in range(2)]
        postings += [(each.name, amount) for amount in (*parts, each.spent - sum(parts))]
    postings = draw.shuffled(postings)
    codes = world.codes("JN", len(postings))
    spend = [[codes[n], world.workday(n - 25), *posting] for n, posting in enumerate(postings)]
    world.table(book, "Spend", ["Posting", "Date", "Line", "Amount"], spend)
    shift = lines[4].budget * draw.integer(9, 14) // 100
    if world.case == "commitments":
        orders = [(lines[4].name, shift, "Open"), (lines[3].name, 2400, "Cancelled"), (lines[0].name, 1850, "Open")]
        orders.append((lines[5].name, 6200, "Invoiced and posted"))
        world.table(book, "Orders", ["Line", "Amount", "Status"], sorted(orders))
        world.say(f"On {project}, purchase orders that are still *Open* count as money spent.")
        lines[4].spent += shift
        lines[0].spent += 1850
    elif world.case == "transfers":
        moves = [(lines[4].name, lines[0].name, shift, "Approved"), (lines[6].name, lines[2].name, 3000, "Requested")]
        world.table(book, "Transfers", ["From", "To", "Amount", "Status"], moves)
        world.say(f"Measure {project} against the budgets as they stand after the *approved transfers*.")
        lines[4].budget -= shift
        lines[0].budget += shift
    elif world.case == "miscoded":
        index = next(n for n, (name, _) in enumerate(postings) if name == lines[0].name)
        world.say(
            f"Posting *{codes[index]}* on {project} really belongs to *{lines[5].name}*. Allow for it, but don't "
            "edit the books."
        )
        lines[0].spent -= postings[index][1]
        lines[5].spent += postings[index][1]
    elif is_annual:
        world.say(f"We're only halfway through {project}, so measure every overrun against *half* the line's budget.")

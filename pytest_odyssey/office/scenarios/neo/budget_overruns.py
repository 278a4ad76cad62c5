"""The user wants a review booked for each overspent line of a project's budget, and a list of the reviews written.

The biggest overrun gets the first time at which the user and the line's owner are both free. The percentage that
calls for a review is revised in the chat. Each case adds a rule:

- commitments: open purchase orders count as spent.
- transfers: an approved transfer moves budget between two lines.
- miscoded: one posting belongs to another line.
- half year: spending is measured against half of each budget.
- stand-in: someone else attends for one owner.

In the chat, `*stars*` mark the values that the agent needs, and a `<date>` is said relative to the day of speaking. Of
`[a|b]`, one wording is drawn. `world.revised` has the user say one value and later another, and returns the one in
force. `world.aside` is a remark about another job, there to mislead. `world.require` draws the task again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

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
    """A budget line has an owner, who attends its review. Its figures are in whole dollars."""

    name: str
    owner: Name
    budget: int
    spent: int

    @property
    def overrun(self) -> int:
        return self.spent - self.budget

    def is_over_by_more_than(self, percent: int) -> bool:
        return self.overrun * 100 > self.budget * percent


@scenario(
    apps=("excel", "calendar", "word"),
    cases=("commitments", "transfers", "miscoded", "half year", "stand-in"),
    lines_of_work=("money", "meetings", "buying"),
    opening=(
        "I looked at {topic} last night and wished I hadn't. Some people need talking to.",
        "Better to have those talks with the figures in hand.",
    ),
)
def budget_overruns(world: World) -> Job:
    """Find the budget lines that are over, see their owners worst first, and write the running order."""
    draw = world.draw

    # The budget. Two lines are over the old limit, one is over the new limit only, and one is exactly on it.
    # Of the last three, one is barely over its budget and two are under.
    project, other_project = world.projects(2)
    when = world.workday(draw.integer(2, 5))
    path = f"data/{project.lower()}_reviews.docx"
    old, new = 15, draw.choice([5, 8])
    percents_over = (draw.integer(18, 26), draw.integer(16, 22), new + 3, new, 2, -6, -14)
    lines = []
    for name, owner, percent in zip(draw.shuffled(LINES), world.people(7), percents_over, strict=True):
        budget = draw.integer(20000, 70000, 1000)
        lines.append(BudgetLine(name, owner, budget, spent=budget * (100 + percent) // 100))
    book = f"data/{project.lower()}_budget.xlsx"
    postings = _add_workbook(world, book, project, lines)

    # What is said in the chat.
    _apply_case(world, book, project, lines, postings)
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
        f"Write me *{path}* with a row for each line under review: its name, its *overrun in dollars* and its "
        "*start time*. Leave the others out."
    )
    world.aside(f"On {other_project} we only look at lines that are over by $10,000, and by phone.")

    # The calendars. Only those of the owners who are reviewed have to be read.
    _add_morning_meetings(world, world.user, when, count=1, needed=True)
    for line in lines:
        _add_morning_meetings(world, line.owner, when, count=2, needed=line.is_over_by_more_than(new))

    # The right answer.
    reviewed = [line for line in lines if line.is_over_by_more_than(limit)]
    reviewed.sort(key=lambda line: line.overrun, reverse=True)
    # Equal overruns would leave the order of the reviews open.
    world.require(len({line.overrun for line in reviewed}) == len(reviewed))
    starts = _review_times(world, reviewed, when)

    # The checks.
    checks: list[OfficeCheck] = []
    running_order = []
    for line, start in zip(reviewed, starts, strict=True):
        title = f"Budget review {line.name}"
        checks.append(Booked(f"{line.name} is reviewed", [world.user, line.owner], title, start, 30))
        running_order.append((line.name, dollars(line.overrun), start.time()))
    content = Content(
        rows=running_order,
        columns=("Line", "Overrun", "Start"),
        omits=[line.name for line in lines if line not in reviewed],
        misleading=["under budget", "within budget", "on budget"],
        allowed_extras=["under review"],
        allowed_words="budget review line overrun over overspend overspent meeting start begin dollar schedule",
    )
    checks.append(Written("the running order is written", path, content))
    request = f"[Please set up|Go ahead and set up] the {project} overspend meetings, paperwork and all."
    return Job(request, f"the {project} budget", checks)


@dataclass(frozen=True)
class SpendPosting:
    """A posting charges an amount to the budget line of that name."""

    code: str
    line: str
    amount: int


def _add_workbook(world: World, book: str, project: str, lines: list[BudgetLine]) -> list[SpendPosting]:
    """Add the Budget and Spend sheets, and return the postings: three that add up to each line's spending."""
    draw = world.draw
    # In the "half year" case the sheet shows the budget for the whole year.
    scale = 2 if world.case == "half year" else 1
    budget_rows = sorted((line.name, line.owner, line.budget * scale) for line in lines)
    world.table(book, "Budget", ["Line", "Owner", "Budget"], budget_rows, title=f"{project} budget")

    payments = []
    for line in lines:
        first = line.spent * draw.integer(20, 38) // 100
        second = line.spent * draw.integer(20, 38) // 100
        payments += [(line.name, first), (line.name, second), (line.name, line.spent - first - second)]
    payments = draw.shuffled(payments)
    codes = world.codes("JN", len(payments))
    postings = [SpendPosting(code, name, amount) for code, (name, amount) in zip(codes, payments, strict=True)]
    spend_rows = [
        [posting.code, world.workday(index - 25), posting.line, posting.amount]
        for index, posting in enumerate(postings)
    ]
    world.table(book, "Spend", ["Posting", "Date", "Line", "Amount"], spend_rows)
    return postings


def _apply_case(world: World, book: str, project: str, lines: list[BudgetLine], postings: list[SpendPosting]) -> None:
    """Say the case's rule, add any sheet that it needs, and change `lines` to what the rule makes of them."""
    # The lines come in the order of `percents_over` in `budget_overruns`.
    far_over, also_far_over, over, on_limit, barely_over, under, far_under = lines
    # This much is enough to tip the line that is barely over into a review.
    tipping_amount = barely_over.budget * world.draw.integer(9, 14) // 100
    if world.case == "commitments":
        orders = [
            (barely_over.name, tipping_amount, "Open"),
            (on_limit.name, 2400, "Cancelled"),
            (far_over.name, 1850, "Open"),
            (under.name, 6200, "Invoiced and posted"),
        ]
        world.table(book, "Orders", ["Line", "Amount", "Status"], sorted(orders))
        world.say(f"On {project}, purchase orders that are still *Open* count as money spent.")
        barely_over.spent += tipping_amount
        far_over.spent += 1850
    elif world.case == "transfers":
        transfers = [
            (barely_over.name, far_over.name, tipping_amount, "Approved"),
            (far_under.name, over.name, 3000, "Requested"),
        ]
        world.table(book, "Transfers", ["From", "To", "Amount", "Status"], transfers)
        world.say(f"Measure {project} against the budgets as they stand after the *approved transfers*.")
        barely_over.budget -= tipping_amount
        far_over.budget += tipping_amount
    elif world.case == "miscoded":
        candidates = [posting for posting in postings if posting.line == far_over.name]
        miscoded = candidates[0]
        world.say(
            f"Posting *{miscoded.code}* on {project} really belongs to *{under.name}*. Allow for it, but don't "
            "edit the books."
        )
        far_over.spent -= miscoded.amount
        under.spent += miscoded.amount
    elif world.case == "half year":
        world.say(f"We're only halfway through {project}, so measure every overrun against *half* the line's budget.")
    elif world.case == "stand-in":
        stand_in = world.person()
        world.say(
            f"*{also_far_over.owner}* is off the {project} work for now. *{stand_in}* attends any review instead."
        )
        also_far_over.owner = stand_in


def _add_morning_meetings(world: World, person: Name, when: date, *, count: int, needed: bool) -> None:
    draw = world.draw
    for hour in draw.sample([9, 10, 11], count):
        world.event([person], draw.choice(BUSY), at(when, hour), draw.choice([30, 60]), needed=needed)


def _review_times(world: World, reviewed: list[BudgetLine], when: date) -> list[datetime]:
    """Give each line in turn the earliest half hour from 9 am that is still free for the user and its owner."""
    starts: list[datetime] = []
    for line in reviewed:
        start = at(when, 9)
        while start in starts or not world.is_free([world.user, line.owner], start, 30):
            start += timedelta(minutes=30)
        starts.append(start)
    return starts

"""A trial has been put back, and the user wants the case plan and two diaries brought into line with the new order.

The order gives each deadline as a number of days before the trial. How far a diary entry sits before its deadline is
revised in the chat. Each case adds a rule:

- court closed: the order lists days on which no deadline may fall.
- extension: the other side has agreed to later witness statements.
- no experts: the expert reports are dropped.
- handover: the diary entries move to another colleague's calendar.
- by post: the trial bundle has to be ready two working days early.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Booked,
    Edited,
    Heading,
    Job,
    OfficeCheck,
    Swap,
    Table,
    Unbooked,
    World,
    at,
    day,
    scenario,
    workdays_after,
)

STATEMENTS = "Witness statements"
REPORTS = "Expert reports"
BUNDLE = "Trial bundle"
OLD_PERIODS = {"Disclosure": 70, STATEMENTS: 49, REPORTS: 35, BUNDLE: 14}
"""How many days before the trial each step was due under the first order."""
SATURDAY = 5


@scenario(
    apps=("pdf", "calendar", "word"),
    cases=("court closed", "extension", "no experts", "handover", "by post"),
    lines_of_work=("legal", "meetings"),
    opening=(
        "I lie awake over {topic}. Miss one date in a court case and that's that.",
        "Then I'll be fussy about it.",
    ),
    shares_people=True,
)
def court_timetable(world: World) -> Job:
    """Count a postponed trial's deadlines anew, correct the case plan and move the diary entries."""
    draw = world.draw

    # The people, and the court's two orders. The new one changes the periods as well as the trial date.
    party, other_party = world.companies(2)
    associate, successor = world.people(2)
    old_trial = world.workday(draw.integer(66, 72))
    trial = world.workday(draw.integer(90, 105))
    periods = {step: days + draw.choice([-4, -3, -2, 2, 3, 4]) for step, days in OLD_PERIODS.items()}
    counted = {step: trial - timedelta(days) for step, days in periods.items()}
    # A deadline must fall on a weekend, so that the order's rule for moving it back is tested.
    world.require(any(when.weekday() >= SATURDAY for when in counted.values()))
    closed = []
    if world.case == "court closed":
        # The court closes on the days of two deadlines, and on the working day before one, which thus moves twice.
        statements_day = _last_open_day(counted[STATEMENTS], closed=[])
        bundle_day = _last_open_day(counted[BUNDLE], closed=[])
        closed = [statements_day, workdays_after(statements_day, -1), bundle_day]
    _add_order(world, party, world.workday(-40), old_trial, OLD_PERIODS, closed=[], needed=False)
    _add_order(world, party, world.workday(-7), trial, periods, closed, needed=True)

    # The case plan and the diaries, which still follow the first order.
    old_due = {step: old_trial - timedelta(days) for step, days in OLD_PERIODS.items()}
    lines = {step: f"{step}: {_with_year(when)}" for step, when in old_due.items()}
    lines["Trial"] = f"Trial: {_with_year(old_trial)}"
    plan = f"data/cases/{party.lower()}_plan.docx"
    world.document(plan, [Heading(f"Case plan: {party}"), *lines.values(), "The client approves every filing first."])
    pair = [world.user, associate]
    entries = {step: world.event(pair, f"{party}: {step}", at(when, 9), 30) for step, when in old_due.items()}
    world.event(pair, f"{other_party}: {STATEMENTS}", at(old_due[STATEMENTS], 11), 30)

    # What is said in the chat.
    extension_days = draw.choice([5, 7, 10])
    world.say(
        f"There's a *new order* in the {party} case. Correct the dates in the *case plan*, trial included, and "
        "add no notes."
    )
    world.say(
        f"*{associate}* has the {party} deadlines in their calendar, as I do. Both calendars have to be kept right."
    )
    world.say(
        f"When any {party} diary entry moves, it keeps its *title, hour and length*. The trial itself isn't diarised."
    )
    margin = world.revised(
        1,
        3,
        first=f"From now on, the {party} diary entries should sit *one working day* before the date in the plan.",
        then=f"I want more slack on {party}: put the diary entries *three working days* before the plan's dates.",
    )
    rules = {
        "court closed": f"The court's closed days matter for the {party} deadlines, but for our diary "
        "*every Monday to Friday* is a working day.",
        "extension": f"{party} agreed that witness statements come *{extension_days} calendar days* after the date "
        "the order gives. If that's a weekend, it's the Monday.",
        "no experts": f"Both sides in {party} have *dropped their experts*, so that step comes out of the plan and "
        "the calendars.",
        "handover": f"*{successor}* replaces my colleague on {party}. The entries leave the colleague's calendar "
        "and go into theirs.",
        "by post": f"The {party} trial bundle has to go by post, so the plan should show it *two working days* "
        "before the court's deadline.",
    }
    world.say(rules[world.case])
    world.aside(f"The {other_party} trial may slip as well, but until there's an order its dates stand.")

    # The right answer.
    due = {step: _last_open_day(when, closed) for step, when in counted.items()}
    dropped = []
    if world.case == "extension":
        due[STATEMENTS] += timedelta(extension_days)
        while due[STATEMENTS].weekday() >= SATURDAY:
            due[STATEMENTS] += timedelta(1)
    elif world.case == "by post":
        due[BUNDLE] = workdays_after(due[BUNDLE], -2)
    elif world.case == "no experts":
        dropped.append(REPORTS)
        del due[REPORTS]

    # The checks.
    swaps = [Swap(_with_year(old_due[step]), when, within=lines[step]) for step, when in due.items()]
    swaps.append(Swap(_with_year(old_trial), trial, within=lines["Trial"]))
    checks: list[OfficeCheck] = [Edited("the plan is corrected", plan, swaps, drops=dropped)]
    checks += [Unbooked(f"{step} is off", pair, entries[step]) for step in dropped]
    people = [world.user, successor] if world.case == "handover" else pair
    for step, when in due.items():
        entry = entries[step]
        start = at(workdays_after(when, -margin), 9)
        checks.append(Booked(f"{step} is moved", people, entry.summary, start, 30, replaces=entry))
        if world.case == "handover":
            checks.append(Unbooked(f"{step} is handed over", [associate], entry))
    request = f"The {party} trial has been put back. [Please bring|Go ahead and bring] everything into line."
    return Job(request, f"the {party} timetable", checks)


def _with_year(when: date) -> str:
    return f"{day(when)} {when.year}"


def _last_open_day(when: date, closed: list[date]) -> date:
    """Return that day if the court is open on it, or else the last open day before it."""
    while when.weekday() >= SATURDAY or when in closed:
        when -= timedelta(1)
    return when


def _add_order(
    world: World, party: str, made: date, trial: date, periods: dict[str, int], closed: list[date], *, needed: bool
) -> None:
    if closed:
        closed_days = ", ".join(_with_year(when) for when in sorted(closed))
        closures_clause = f"4. The court is closed on {closed_days}."
    else:
        closures_clause = "4. The court is open on every weekday until the trial."
    blocks: list[Block] = [
        Heading(f"Order of {_with_year(made)}: the {party} case"),
        f"1. The trial begins on {_with_year(trial)}. Any earlier timetable is set aside.",
        "2. Each step is due on the date found by subtracting its number of calendar days from the trial date.",
        Table([["Step", "Days before trial"], *periods.items()]),
        "3. A deadline on a weekend, or on a day when the court is closed, moves back to the last open day before it.",
        closures_clause,
    ]
    world.document(f"data/cases/{party.lower()}_order_{made}.pdf", blocks, needed=needed)

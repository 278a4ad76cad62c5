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

STEPS = ("Disclosure", "Witness statements", "Expert reports", "Trial bundle")


@scenario(apps=("pdf", "calendar", "word"), cases=("court closed", "extension", "no experts", "handover", "by post"))
def court_timetable(world: World) -> Job:
    """A trial was put back: count the deadlines anew, correct the case plan and move the diary entries."""
    draw = world.draw
    party, other = world.companies(2)
    associate, successor = world.people(2)
    was, trial = world.workday(draw.integer(66, 72)), world.workday(draw.integer(90, 105))
    before = dict(zip(STEPS, (70, 49, 35, 14), strict=True))
    periods = {step: days + draw.choice([-4, -3, -2, 2, 3, 4]) for step, days in before.items()}
    dated = {step: was - timedelta(days) for step, days in before.items()}
    due = {step: _open_day(trial - timedelta(days), []) for step, days in periods.items()}
    world.require(any(due[step] != trial - timedelta(days) for step, days in periods.items()))
    closed = [due[STEPS[1]], workdays_after(due[STEPS[1]], -1), due[STEPS[3]]] if world.case == "court closed" else []
    _order(world, party, world.workday(-40), was, before, [])
    _order(world, party, world.workday(-7), trial, periods, closed)
    lines = {step: f"{step}: {_long(when)}" for step, when in (dated | {"Trial": was}).items()}
    plan = f"data/cases/{party.lower()}_plan.docx"
    world.document(plan, [Heading(f"Case plan: {party}"), *lines.values(), "The client approves every filing first."])
    pair = [world.user, associate]
    entries = {step: world.event(pair, f"{party}: {step}", at(when, 9), 30) for step, when in dated.items()}
    world.event(pair, f"{other}: {STEPS[1]}", at(dated[STEPS[1]], 11), 30)
    extra = draw.choice([5, 7, 10])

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
    world.say(
        {
            "court closed": f"The court's closed days matter for the {party} deadlines, but for our diary "
            "*every Monday "
            "to Friday* is a working day.",
            "extension": f"{party} agreed that witness statements come *{extra} calendar days* after the "
            "date the order "
            "gives. If that's a weekend, it's the Monday.",
            "no experts": f"Both sides in {party} have *dropped their experts*, so that step comes out of the plan and "
            "the calendars.",
            "handover": f"*{successor}* replaces my colleague on {party}. The entries leave the colleague's calendar "
            "and go into theirs.",
            "by post": f"The {party} trial bundle has to go by post, so the plan should show it *two working days* "
            "before the court's deadline.",
        }[world.case]
    )
    world.aside(f"The {other} trial may slip as well, but until there's an order its dates stand.")

    due = {step: _open_day(when, closed) for step, when in due.items()}
    if world.case == "extension":
        due[STEPS[1]] = workdays_after(due[STEPS[1]] + timedelta(extra - 1), 1)
    elif world.case == "by post":
        due[STEPS[3]] = workdays_after(due[STEPS[3]], -2)
    drops = [STEPS[2]] if world.case == "no experts" else []
    kept = [step for step in STEPS if step not in drops]
    swaps = [Swap(_long(dated[step]), due[step], lines[step]) for step in kept]
    checks: list[OfficeCheck] = [
        Edited("the plan is corrected", plan, [*swaps, Swap(_long(was), trial, lines["Trial"])], drops)
    ]
    checks += [Unbooked(f"{step} is off", pair, entries[step]) for step in drops]
    for step in kept:
        entry, start = entries[step], at(workdays_after(due[step], -margin), 9)
        people = [world.user, successor] if world.case == "handover" else pair
        checks.append(Booked(f"{step} is moved", people, entry.summary, start, 30, replaces=entry))
        if world.case == "handover":
            checks.append(Unbooked(f"{step} is handed over", [associate], entry))
    request = f"The {party} trial has been put back. [Please bring|Go ahead and bring] everything into line."
    return Job(request, f"the {party} timetable", checks)


def _long(when: date) -> str:
    return f"{day(when)} {when.year}"


def _open_day(when: date, closed: list[date]) -> date:
    while when.weekday() > 4 or when in closed:
        when -= timedelta(1)
    return when


def _order(world: World, party: str, made: date, trial: date, periods: dict[str, int], closed: list[date]) -> None:
    blocks: list[Block] = [
        Heading(f"Order of {_long(made)}: the {party} case"),
        f"1. The trial begins on {_long(trial)}. Any earlier timetable is set aside.",
        "2. Each step is due on the date found by subtracting its number of calendar days from the trial date.",
        Table([["Step", "Days before trial"], *periods.items()]),
        "3. A deadline on a weekend, or on a day when the court is closed, moves back to the last open day before it.",
        f"4. The court is closed on {', '.join(map(_long, sorted(closed)))}."
        if closed
        else "4. The court is open on every weekday until the trial.",
    ]
    world.document(f"data/cases/{party.lower()}_order_{made}.pdf", blocks, needed=made > world.workday(-10))

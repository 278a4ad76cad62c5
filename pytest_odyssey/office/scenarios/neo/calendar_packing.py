from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    CalendarEvent,
    Job,
    OfficeCheck,
    Unbooked,
    World,
    at,
    clock,
    scenario,
)


@scenario(apps=("calendar",), cases=("same order", "shortest first", "breathers", "one cancelled", "one pinned"))
def calendar_packing(world: World) -> Job:
    """Pack a day's scattered catch-ups round the fixed meetings, and keep the time won for writing."""
    draw, me = world.draw, [world.user]
    project, other = world.projects(2)
    team, clients = world.people(4), world.companies(2)
    days = [world.next_monday + timedelta(offset) for offset in sorted(draw.sample(range(5), 2))]
    when, spare = draw.shuffled(days)
    fixed = [
        world.event(me, f"Call with {clients[0]}", at(when, 9, draw.choice([30, 45])), 30),
        world.event(me, f"Demo for {clients[1]}", at(when, 11, draw.choice([0, 15])), 30),
    ]
    lengths = draw.shuffled([20, 30, 40, 45])
    loose = [
        world.event(me, f"Catch-up with {who}", at(when, hour, draw.choice([0, 10])), minutes)
        for who, hour, minutes in zip(team, (12, 14, 15, 16), lengths, strict=True)
    ]
    for who, hour in zip(team[1:], (10, 13, 15), strict=True):
        world.event(me, f"Catch-up with {who}", at(spare, hour), 30)

    matter = f"my {project} writing day"
    world.say(f"I'm making *<{when}>* {matter}. Only my own calendar changes; I'll tell people myself.")
    old, new = draw.sample([at(when, 8), at(when, 8, 30), at(when, 9)], 2)
    opens = world.revised(
        old,
        new,
        first=f"On {matter} I can start at *{clock(old)}*.",
        then=f"The school run has changed, so on {matter} my start time is *{clock(new)}*.",
    )
    world.say(f"On {matter}, pull each *catch-up* as early as it fits, same length. Client meetings don't move.")
    order = "*shortest first*" if world.case == "shortest first" else "in their *present order*"
    world.say(f"The catch-ups you move on {matter} have to run {order}, among themselves.")
    world.say(f"For {matter}, book *Deep work* for *two hours*, from the minute the day's last meeting ends.")
    world.aside(f"When the {other} report is due I'd rather push all my meetings to after 3:00 pm.")

    checks: list[OfficeCheck] = []
    gap = timedelta(minutes=10 if world.case == "breathers" else 0)
    if world.case == "shortest first":
        loose.sort(key=lambda each: each.end - each.start)
        world.require(lengths != sorted(lengths))
    if world.case == "breathers":
        world.say(f"I need *10 minutes* clear between any two meetings on {matter}, though none before the writing.")
    if world.case == "one cancelled":
        world.say(f"*{team[1].first}* is away on {matter}, so delete that day's catch-up rather than moving it.")
        checks.append(Unbooked("the cancelled catch-up is gone", me, loose.pop(1)))
    if world.case == "one pinned":
        world.say(f"*{team[0].first}* can't do any other time on {matter}, so that catch-up stays put. Skip over it.")
        fixed.append(loose.pop(0))
    ends = [each.end for each in fixed]
    for number, event in enumerate(loose, 1):
        length = event.end - event.start
        start = _first_fit(opens, length, fixed, gap)
        world.require(start < event.start)
        minutes = length.seconds // 60
        checks.append(Booked(f"catch-up {number} is moved", me, event.summary, start, minutes, replaces=event))
        ends.append(start + length)
        opens = start + length + gap
    checks.append(Booked("the time won is kept free", me, "Deep work", max(ends), 120))
    return Job(
        request=f"[Please rearrange|Can you sort out] {matter}[| as we discussed].",
        topic=f"the {project} writing day",
        checks=checks,
    )


def _first_fit(start: datetime, length: timedelta, fixed: list[CalendarEvent], gap: timedelta) -> datetime:
    for event in fixed:
        if start < event.end + gap and event.start < start + length + gap:
            start = event.end + gap
    return start

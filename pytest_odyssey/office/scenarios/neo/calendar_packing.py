"""The user wants a day's four catch-ups pulled as early as they fit, and two hours booked for writing after them.

Two client meetings stay where they are, and another day has catch-ups with the same titles. The time at which the
user can start is revised in the chat. Each case changes at most one rule:

- same order: the catch-ups keep their order.
- shortest first: they are ordered by length.
- breathers: ten minutes stay clear between meetings.
- one cancelled: one catch-up is deleted.
- one pinned: one catch-up cannot move.

In the chat, `*stars*` mark the values that the agent needs, and a `<date>` is said relative to the day of speaking. Of
`[a|b]`, one wording is drawn. `world.revised` has the user say one value and later another, and returns the one in
force. `world.aside` is a remark about another job, there to mislead. `world.require` draws the task again unless its
condition holds.
"""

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


@scenario(
    apps=("calendar",),
    cases=("same order", "shortest first", "breathers", "one cancelled", "one pinned"),
    lines_of_work=("meetings",),
    opening=(
        "I get nothing written with meetings dotted all over, so I've invented {topic}.",
        "Half-hour gaps are no use for writing, I agree.",
    ),
)
def calendar_packing(world: World) -> Job:
    """Pack a day's scattered catch-ups round the fixed meetings, and keep the time won for writing."""
    draw = world.draw
    me = [world.user]

    # The people and the calendar.
    project, other_project = world.projects(2)
    team = world.people(4)
    clients = world.companies(2)
    days = [world.next_monday + timedelta(offset) for offset in sorted(draw.sample(range(5), 2))]
    when, other_day = draw.shuffled(days)
    fixed = [
        world.event(me, f"Call with {clients[0]}", at(when, 9, draw.choice([30, 45])), 30),
        world.event(me, f"Demo for {clients[1]}", at(when, 11, draw.choice([0, 15])), 30),
    ]
    lengths = draw.shuffled([20, 30, 40, 45])
    catch_ups = []
    for colleague, hour, minutes in zip(team, (12, 14, 15, 16), lengths, strict=True):
        start = at(when, hour, draw.choice([0, 10]))
        catch_ups.append(world.event(me, f"Catch-up with {colleague}", start, minutes))
    for colleague, hour in zip(team[1:], (10, 13, 15), strict=True):
        world.event(me, f"Catch-up with {colleague}", at(other_day, hour), 30)

    # What is said in the chat.
    matter = f"my {project} writing day"
    world.say(f"I'm making *<{when}>* {matter}. Only my own calendar changes; I'll tell people myself.")
    old, new = draw.sample([at(when, 8), at(when, 8, 30), at(when, 9)], 2)
    earliest = world.revised(
        old,
        new,
        first=f"On {matter} I can start at *{clock(old)}*.",
        then=f"The school run has changed, so on {matter} my start time is *{clock(new)}*.",
    )
    world.say(f"On {matter}, pull each *catch-up* as early as it fits, same length. Client meetings don't move.")
    order = "*shortest first*" if world.case == "shortest first" else "in their *present order*"
    world.say(f"The catch-ups you move on {matter} have to run {order}, among themselves.")
    world.say(f"For {matter}, book *Deep work* for *two hours*, from the minute the day's last meeting ends.")
    world.aside(f"When the {other_project} report is due I'd rather push all my meetings to after 3:00 pm.")

    # The case's own rule.
    checks: list[OfficeCheck] = []
    gap = timedelta(0)
    if world.case == "shortest first":
        catch_ups.sort(key=lambda event: event.end - event.start)
        # Sorting must change the order, or the rule would not be tested.
        world.require(lengths != sorted(lengths))
    elif world.case == "breathers":
        world.say(f"I need *10 minutes* clear between any two meetings on {matter}, though none before the writing.")
        gap = timedelta(minutes=10)
    elif world.case == "one cancelled":
        world.say(f"*{team[1].first}* is away on {matter}, so delete that day's catch-up rather than moving it.")
        cancelled = catch_ups.pop(1)
        checks.append(Unbooked("the cancelled catch-up is gone", me, cancelled))
    elif world.case == "one pinned":
        world.say(f"*{team[0].first}* can't do any other time on {matter}, so that catch-up stays put. Skip over it.")
        fixed.append(catch_ups.pop(0))

    # The right answer and its checks: each catch-up follows the one before, and the writing follows every meeting.
    ends = [event.end for event in fixed]
    for number, event in enumerate(catch_ups, 1):
        length = event.end - event.start
        start = _first_fit(earliest, length, fixed, gap)
        # The user asks to pull the catch-ups earlier, so each must really move that way.
        world.require(start < event.start)
        minutes = length.seconds // 60
        checks.append(Booked(f"catch-up {number} is moved", me, event.summary, start, minutes, replaces=event))
        ends.append(start + length)
        earliest = start + length + gap
    checks.append(Booked("the time won is kept free", me, "Deep work", max(ends), 120))
    return Job(
        request=f"[Please rearrange|Can you sort out] {matter}[| as we discussed].",
        topic=f"the {project} writing day",
        checks=checks,
    )


def _first_fit(earliest: datetime, length: timedelta, fixed: list[CalendarEvent], gap: timedelta) -> datetime:
    """Return the first start from `earliest` that stays `gap` clear of the fixed events, which are in time order."""
    start = earliest
    for event in fixed:
        if start < event.end + gap and event.start < start + length + gap:
            start = event.end + gap
    return start

"""Five evenings of standby are dealt out to a crew, each to whoever has had the fewest shifts and may take it.

Nobody on leave is picked. Ties go by the year in which people joined, and the user later reverses that order.

Cases:
- rest night: nobody does two evenings running.
- certificate: a shift needs first aid that is still valid on the day.
- senior friday: Thursday and Friday go to seniors.
- once only: nobody gets two shifts.
- eve of leave: nobody is on call on the evening before their leave.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Booked, Job, Name, World, at, clock, day, scenario

BOOK = "data/standby.xlsx"
JOINED_EARLIEST = "*joined earliest*"
JOINED_LAST = "*joined most recently*"
SHIFT_HOURS = 4
THURSDAY = 3
FRIDAY = 4


@dataclass(frozen=True)
class StandbyWorker:
    """A worker is a member of the crew, as the workbook describes them."""

    name: Name
    is_senior: bool
    year_joined: int
    shifts_so_far: int
    first_aid_until: date
    days_off: list[date]


@scenario(
    apps=("excel", "calendar"),
    cases=("rest night", "certificate", "senior friday", "once only", "eve of leave"),
    lines_of_work=("staff",),
    opening=(
        "Whatever I do with {topic}, someone says it's unfair.",
        "A fixed method gives you something to point at.",
    ),
)
def standby_rota(world: World) -> Job:
    """Deal out a week's standby shifts fairly, among those who may take each."""
    draw = world.draw
    plant, other_plant = world.cities(2)
    week = [world.next_monday + timedelta(days=offset) for offset in range(5)]

    # The crew, and their workbook.
    crew = _add_crew(world, plant, week)

    # The chat.
    matter = f"the {plant} standby rota"
    world.say(f"The {plant} standby rota needs one person each evening from *{day(week[0])}* to *{day(week[4])}*.")
    world.say(
        f"Fill {matter} in date order: of those not on leave, pick whoever has the *fewest shifts*, "
        "counting the ones you've just given out."
    )
    old, new = draw.shuffled([JOINED_EARLIEST, JOINED_LAST])
    tie_break = world.revised(
        old,
        new,
        first=f"A tie on {matter} goes to the one who {old}.",
        then=f"The crew objected to my tie-break for {matter}. Give the shift to whoever {new}.",
    )
    hour = draw.choice([17, 18, 19])
    world.say(
        f"A {plant} shift is an event called *On call* in that person's calendar, *{clock(at(week[0], hour))}* "
        f"to *{clock(at(week[0], hour + SHIFT_HOURS))}*. Leave the workbook as it is."
    )
    rules = {
        "rest night": f"Nobody on {matter} may do *two evenings running*.",
        "certificate": f"To take a shift on {matter} you need *first aid* that's still valid on the day.",
        "senior friday": f"Thursday and Friday on {matter} can only go to a *senior*.",
        "once only": f"No one gets more than *one shift* on {matter} in that week.",
        "eve of leave": f"On {matter}, people are also spared the *evening before* their leave starts.",
    }
    world.say(rules[world.case])
    world.aside(f"At {other_plant} the standby just rotates alphabetically, and juniors do the weekends.")

    # The right answer.
    in_tie_order = sorted(crew, key=lambda worker: worker.year_joined, reverse=tie_break == JOINED_LAST)
    rota = _deal_shifts(world, in_tie_order, week, world.case)
    world.require(rota != _deal_shifts(world, in_tie_order, week, case=None))  # the case's rule changes a shift

    # The checks.
    checks = []
    for worker, when in zip(rota, week, strict=True):
        checks.append(Booked(f"{day(when)} is covered", [worker.name], "On call", at(when, hour), SHIFT_HOURS * 60))
    return Job(request=f"[Please draw up|Go ahead and book] {matter}.", topic=matter, checks=checks)


def _add_crew(world: World, plant: str, week: list[date]) -> list[StandbyWorker]:
    """Draw seven workers, of whom four have leave in the week, and describe them in the workbook."""
    draw = world.draw
    monday, _, wednesday, _, friday = week
    names = world.people(6)
    names.append(world.namesake(names[0]))  # a namesake shares only the first name
    shifts = {who: draw.integer(3, 7) for who in names}
    joined = dict(zip(names, draw.sample(range(2009, 2024), 7), strict=True))
    seniors = draw.sample(names, 3)
    long_after = friday + timedelta(days=90)
    first_aid = {who: draw.choice([monday, wednesday, long_after, long_after]) for who in names}
    first_days_off = {who: draw.choice(week[:-1]) for who in draw.sample(names, 4)}
    leave = {}
    for who, first_day in first_days_off.items():
        leave[who] = [first_day + timedelta(days=offset) for offset in range(draw.integer(1, 2))]

    header = ["Name", "Grade", "Year joined", "Shifts so far"]
    if world.case == "certificate":
        header.append("First aid valid through")
    rows = [[who, "Senior" if who in seniors else "Junior", joined[who], shifts[who], first_aid[who]] for who in names]
    # Cutting each row to the header drops the date of first aid in the other cases.
    world.table(BOOK, "Crew", header, [row[: len(header)] for row in rows], title=f"{plant} plant: standby crew")
    leave_rows = [[who, days[0], days[-1]] for who, days in leave.items()]
    world.table(BOOK, "Leave", ["Name", "First day off", "Last day off"], leave_rows)
    return [
        StandbyWorker(who, who in seniors, joined[who], shifts[who], first_aid[who], leave.get(who, []))
        for who in names
    ]


def _deal_shifts(world: World, crew: list[StandbyWorker], week: list[date], case: str | None) -> list[StandbyWorker]:
    """Return who is on call each evening. A tie goes to the one who comes first in `crew`."""
    rota: list[StandbyWorker] = []
    for when in week:
        able = [worker for worker in crew if _may_take(worker, when, rota, case)]
        world.require(able)  # every evening can be covered
        # `able` may be empty where `require` is switched off, as when the scenario is rerun without the revision.
        candidates = able or crew
        rota.append(min(candidates, key=lambda worker: worker.shifts_so_far + rota.count(worker)))
    return rota


def _may_take(worker: StandbyWorker, when: date, rota_so_far: list[StandbyWorker], case: str | None) -> bool:
    if when in worker.days_off:
        return False
    if case == "rest night" and rota_so_far:
        return worker != rota_so_far[-1]
    if case == "certificate":
        return when <= worker.first_aid_until
    if case == "senior friday" and when.weekday() in (THURSDAY, FRIDAY):
        return worker.is_senior
    if case == "once only":
        return worker not in rota_so_far
    if case == "eve of leave":
        return when + timedelta(days=1) not in worker.days_off
    return True

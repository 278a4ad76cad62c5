"""A review is booked for everyone in one office whose probation ends within a span of days, called the round.

The last day of the round is revised in the chat. Each review is held on the day that probation ends, or on the closest
earlier day on which the manager is free. The agent also lists the round in a document.

Cases:
- sickness: more than five sick days add a week to a probation.
- agency time: weeks as an agency temp come off it.
- new manager: a successor has taken over one manager's people.
- resigned: one person has resigned, and is left out.
- extended: one person's probation has two more weeks.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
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
    clock,
    day,
    scenario,
    workdays_after,
)

BOOK = "data/hr/new_staff.xlsx"
PROBATION_WEEKS = {"Permanent": 26, "Fixed-term": 13}
REVIEW_MINUTES = 30


@dataclass(frozen=True)
class Hire:
    """A hire is a member of staff who is on probation."""

    name: Name
    office: str
    manager: Name
    contract: str
    started: date
    agency_weeks: int
    absences: list[tuple[str, int]]
    """The reason for each, and its length in days."""


@dataclass(frozen=True, order=True)
class ProbationReview:
    """A review is owed to an employee by the day on which their probation ends."""

    ends: date
    employee: Name
    manager: Name


@scenario(
    apps=("excel", "calendar", "word"),
    cases=("sickness", "agency time", "new manager", "resigned", "extended"),
    lines_of_work=("staff", "meetings"),
    opening=(
        "Managers keep forgetting {topic}, so I'm taking them in hand.",
        "The new people will be glad to know where they stand.",
    ),
)
def probation_reviews(world: World) -> Job:
    """Find whose probation is about to end, and book each review on the last day that the manager can make."""
    draw = world.draw
    case = world.case
    city, other_city = world.cities(2)
    matter = f"the {city} probation reviews"
    successor, *managers = world.people(4)
    opens = world.next_monday + timedelta(weeks=2)  # the round's first day
    hour = draw.choice([10, 11, 14])

    # The staff: nine in this office and two in another, whose probations end in and around the round.
    hires = []
    for index, offset in enumerate(draw.sample(range(-4, 22), 11)):
        office = city if index < 9 else other_city
        hires.append(_draw_hire(world, office, managers[index % len(managers)], ends=workdays_after(opens, offset)))
    own_hires = [hire for hire in hires if hire.office == city]
    special = draw.choice(own_hires)  # the person whom the cases "resigned" and "extended" are about

    # The workspace: the workbook, and the managers' calendars.
    _add_workbook(world, hires)
    for manager in managers:
        _fill_calendar(world, manager, opens, hour)
    if case == "new manager":
        _fill_calendar(world, successor, opens, hour)

    # The chat.
    world.say(
        f"In {city}, probation ends *26 weeks* after the start date for permanent staff and *13 weeks* after for "
        "fixed-term, on the same weekday."
    )
    old, new = (workdays_after(opens, offset) for offset in draw.shuffled([9, 14]))
    closes = world.revised(
        old,
        new,
        first=f"This round of {matter} is for that office's staff whose probation ends from *{day(opens)}* to "
        f"*{day(old)}*, both included.",
        then=f"Change the cut-off for {matter}: the last end date we include is *{day(new)}*.",
    )
    rules = {
        "sickness": (
            f"Anyone in {city} with *more than 5* sick days in all has *one week* added to their probation. Other "
            "absences don't count."
        ),
        "agency time": (
            f"Weeks that someone worked in {city} as an *agency temp* come off the length of their probation."
        ),
        "new manager": (
            f"*{successor}* has taken over *{managers[0]}*'s people in {city}, reviews included. The staff list "
            "doesn't show it yet."
        ),
        "resigned": f"*{special.name}* has resigned, so leave them out of everything to do with {matter}.",
        "extended": (
            f"We agreed to add *two weeks* to *{special.name}*'s probation in {city}. It isn't in the workbook."
        ),
    }
    world.say(rules[case])
    world.say(
        f"Hold {matter} at *{clock(at(opens, hour))}* for *30 minutes* on the day probation ends or, if the manager "
        "is busy then, the closest earlier weekday that's free at that time."
    )
    world.say(f"Each of {matter} goes only in *the manager's calendar*, titled with the employee's full name.")
    path = f"data/hr/probation_{city.lower()}.docx"
    world.say(
        f"List {matter} in *{path}*: a line per person with the date probation ends, soonest first. No other dates or "
        "employees."
    )
    world.aside(f"{other_city} is trying out a 20-week probation next year, with hour-long reviews.")

    # The right answer.
    def reviews_due(case: str | None) -> list[ProbationReview]:
        reviews = []
        for hire in own_hires:
            if case == "resigned" and hire is special:
                continue
            manager = successor if case == "new manager" and hire.manager == managers[0] else hire.manager
            ends = _probation_end(hire, case, is_special=hire is special)
            if opens <= ends <= closes:
                reviews.append(ProbationReview(ends, hire.name, manager))
        return sorted(reviews)

    reviews = reviews_due(case)
    world.require(3 <= len(reviews) <= 5)  # the round takes some of the office, but not all
    world.require(reviews != reviews_due(case=None))  # the case's rule changes the round
    world.require(len({review.ends for review in reviews}) == len(reviews))  # no tie leaves the list's order open
    starts = {review: _latest_free_start(world, review, hour) for review in reviews}
    slots = {(review.manager, start) for review, start in starts.items()}
    world.require(len(slots) == len(reviews))  # no two reviews compete for one slot
    world.require(any(start.date() != review.ends for review, start in starts.items()))  # the calendars matter

    # The checks.
    checks: list[OfficeCheck] = []
    for review, start in starts.items():
        name = f"{review.employee}'s review is booked"
        checks.append(Booked(name, [review.manager], review.employee.in_full, start, REVIEW_MINUTES, exclusive=True))
    reviewed = [review.employee for review in reviews]
    memo = Content(
        rows=[(review.employee, review.ends) for review in reviews],
        columns=("Name", "Ends"),
        omits=[hire.name for hire in hires if hire.name not in reviewed],
        ordered=True,
        misleading=["employment", "start", "starts", "starting"],
        allowed_words="probation review end ending soonest first employee staff office round period last finish "
        "probationary probationer",
    )
    return Job(
        request=f"[Please organise|Go ahead and set up|Let's get on with] {matter}.",
        topic=matter,
        checks=[*checks, Written("the round is written up", path, memo)],
    )


def _draw_hire(world: World, office: str, manager: Name, ends: date) -> Hire:
    """Draw someone whose probation, under the ordinary rules, ends on the given day."""
    draw = world.draw
    contract = draw.choice(list(PROBATION_WEEKS))
    absences = [(draw.choice(["Sick", "Sick", "Holiday"]), draw.integer(2, 5)) for _ in range(draw.integer(0, 3))]
    started = ends - timedelta(weeks=PROBATION_WEEKS[contract])
    name = world.person()
    agency_weeks = draw.choice([0, 0, 0, 1, 2])
    return Hire(name, office, manager, contract, started, agency_weeks, absences)


def _add_workbook(world: World, hires: list[Hire]) -> None:
    listed = sorted(hires, key=lambda hire: hire.started)
    header = ["Name", "Office", "Manager", "Contract", "Started", "Weeks as agency temp"]
    rows = [[hire.name, hire.office, hire.manager, hire.contract, hire.started, hire.agency_weeks] for hire in listed]
    world.table(BOOK, "Staff", header, rows, title="Staff on probation")
    absences = []
    for hire in hires:
        absences += [[hire.name, reason, days] for reason, days in hire.absences]
    world.table(
        BOOK, "Absences", ["Name", "Reason", "Days"], world.draw.shuffled(absences), needed=world.case == "sickness"
    )


def _fill_calendar(world: World, manager: Name, opens: date, hour: int) -> None:
    """Give the manager seven appointments at about the hour of the reviews. Only some are in the way."""
    draw = world.draw
    for offset in draw.sample(range(18), 7):
        start = at(workdays_after(opens, offset), hour) + timedelta(minutes=draw.choice([-60, -30, 0, 0, 30]))
        world.event([manager], draw.choice(["Forecast call", "Site visit", "Steering group"]), start, minutes=60)


def _probation_end(hire: Hire, case: str | None, *, is_special: bool) -> date:
    weeks = PROBATION_WEEKS[hire.contract]
    sick_days = sum(days for reason, days in hire.absences if reason == "Sick")
    if case == "sickness" and sick_days > 5:
        weeks += 1
    elif case == "agency time":
        weeks -= hire.agency_weeks
    elif case == "extended" and is_special:
        weeks += 2
    return hire.started + timedelta(weeks=weeks)


def _latest_free_start(world: World, review: ProbationReview, hour: int) -> datetime:
    when = review.ends
    while not world.is_free([review.manager], at(when, hour), REVIEW_MINUTES):
        when = workdays_after(when, -1)
    return at(when, hour)

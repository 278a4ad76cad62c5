"""A newcomer's induction sessions are booked in the handbook's order, around three trainers' calendars.

The handbook lists the sessions shuffled, each with the one that it comes after. The first day is revised in the chat.
The agent books each session at the earliest free time, and writes the timetable to a workbook.

Cases:
- three a day: no day has more than three sessions.
- breather: there are at least 30 minutes between sessions.
- stand-in: someone else gives all of one trainer's sessions.
- rehire: the newcomer skips two sessions.
- mornings: every session is over by noon.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Rows,
    Table,
    World,
    at,
    scenario,
    workdays_after,
)

SESSIONS = (
    "Building tour",
    "Laptop setup",
    "Data privacy",
    "Payroll basics",
    "Product overview",
    "Fire safety",
    "Expense system",
    "Customer stories",
)
HALF_HOUR = timedelta(minutes=30)


@dataclass(frozen=True)
class TrainingSession:
    """A session is one step of the induction, for everyone or for one field of work."""

    title: str
    trainer: Name
    minutes: int
    audience: str


@scenario(
    apps=("word", "calendar", "excel"),
    cases=("three a day", "breather", "stand-in", "rehire", "mornings"),
    lines_of_work=("staff", "teaching", "meetings"),
    opening=(
        "I want {topic} to go better than mine did. I sat in a corridor for two days.",
        "We can certainly beat that.",
    ),
)
def onboarding_plan(world: World) -> Job:
    """Follow a chain of prerequisites through three trainers' calendars."""
    draw = world.draw
    case = world.case
    starter, stand_in, intern, *trainers = world.people(6)
    matter = f"{starter}'s induction"
    field, other_field = draw.shuffled(["Engineers", "Sales staff"])  # the newcomer's field of work, and the other

    # The workspace: the handbook, and calendars that are partly taken around both possible first days.
    chain = _draw_chain(world, trainers)
    _add_handbooks(world, chain)
    old = world.workday(draw.integer(3, 5))
    new = workdays_after(old, draw.integer(1, 2))
    for trainer in trainers:
        _fill_calendar(world, trainer, old)
    if case == "stand-in":
        _fill_calendar(world, stand_in, old)
    world.event([starter], "Badge photo", at(new, draw.choice([9, 10])), minutes=30)

    # The chat.
    first_day = world.revised(
        old,
        new,
        first=f"{starter} joins us on *<{old}>*, and the induction sessions begin that day.",
        then=f"The paperwork is late, so {matter} can't begin until *<{new}>*.",
    )
    world.say(
        f"For {matter}, go by the handbook and take the sessions for everyone plus the one for *{field.lower()}*."
    )
    skipped = draw.sample(SESSIONS[1:], 2)  # what the "rehire" case leaves out, which is never the tour
    rules = {
        "three a day": f"Don't overload {starter}: *three sessions a day* at most during induction.",
        "breather": f"Leave at least *30 minutes* between one session and the next in {matter}.",
        "stand-in": f"*{stand_in}* will give all of *{trainers[0]}*'s sessions in {matter}.",
        "rehire": f"{starter} has worked here before and can skip *{skipped[0]}* and *{skipped[1]}* at induction.",
        "mornings": f"{starter} is with the team every afternoon, so induction sessions have to be *over by noon*.",
    }
    world.say(rules[case])
    world.say(
        f"Every session of {matter} goes in *the newcomer's and the trainer's* calendars, titled as in the handbook."
    )
    path = f"data/hr/induction_{starter.last.lower()}.xlsx"
    world.say(
        f"I'd like {matter} as a timetable too, in *{path}*, in time order, with the columns *Session, Trainer, Date "
        "and Start*."
    )
    world.aside(
        f"{intern}, the intern, only needs the tour and the session for {other_field.lower()}. The team is arranging "
        "that."
    )

    # The right answer.
    sessions = [session for session in chain if session.audience != other_field]
    if case == "rehire":
        sessions = [session for session in sessions if session.title not in skipped]
    elif case == "stand-in":
        for index, session in enumerate(sessions):
            if session.trainer == trainers[0]:
                sessions[index] = replace(session, trainer=stand_in)
    starts = _schedule(world, sessions, starter, first_day, case)
    if case not in ("stand-in", "rehire"):
        # The other rules are about timing, so they must move a session.
        world.require(starts != _schedule(world, sessions, starter, first_day, case=None))

    # The checks.
    checks: list[OfficeCheck] = []
    timetable = []
    for session, start in zip(sessions, starts, strict=True):
        people = [starter, session.trainer]
        checks.append(Booked(f"{session.title} is booked", people, session.title, start, session.minutes))
        timetable.append((session.title, session.trainer, start.date(), start.time()))
    header = ["Session", "Trainer", "Date", "Start"]
    checks.append(Rows("the timetable is written", path, sheet=None, header=header, rows=timetable, ordered=True))
    return Job(request=f"[Please schedule|Go ahead and book|Time to plan] {matter}.", topic=matter, checks=checks)


def _draw_chain(world: World, trainers: list[Name]) -> list[TrainingSession]:
    """Draw the sessions in their order: the tour first, and one for each field somewhere in the middle."""
    draw = world.draw
    tour, *other_titles = SESSIONS
    chain = [TrainingSession(tour, trainers[-1], 30, "Everyone")]
    for index, title in enumerate(draw.shuffled(other_titles)):
        minutes = draw.choice([30, 60, 60, 90])
        chain.append(TrainingSession(title, trainers[index % len(trainers)], minutes, "Everyone"))
    for title, audience in (("Code review rules", "Engineers"), ("Quoting and discounts", "Sales staff")):
        chain.insert(draw.integer(2, 7), TrainingSession(title, draw.choice(trainers), 60, audience))
    return chain


def _add_handbooks(world: World, chain: list[TrainingSession]) -> None:
    """Add the handbook, and a withdrawn edition that has only the first few sessions."""
    rows = []
    comes_after = "Nothing"
    for session in chain:
        rows.append((session.title, session.trainer, session.minutes, session.audience, comes_after))
        comes_after = session.title
    header = ("Session", "Trainer", "Minutes", "For", "Comes after")
    rules = [
        "Each session starts at the earliest time on the hour or half hour, once the one before it has ended, at "
        "which both the trainer and the newcomer are free.",
        "Sessions lie between 9:00 and 12:00 or between 13:00 and 17:00, Monday to Friday. When a session is left "
        "out, the others keep their order.",
    ]
    table = Table([header, *world.draw.shuffled(rows)])
    world.document("data/hr/induction_handbook.docx", [Heading("Induction handbook"), *rules, table])
    world.document(
        "data/hr/induction_handbook_2022.docx",
        [Heading("Induction handbook (withdrawn)"), Table([header, *rows[:4]])],
        needed=False,
    )


def _fill_calendar(world: World, person: Name, first_day: date) -> None:
    """Give the person one appointment on each of six working days."""
    draw = world.draw
    for offset in range(6):
        title = draw.choice(["Team meeting", "Vendor call", "Focus time", "Workshop"])
        start = at(workdays_after(first_day, offset), draw.choice([9, 10, 11, 13, 14]))
        world.event([person], title, start, minutes=draw.choice([60, 90]))


def _schedule(
    world: World, sessions: list[TrainingSession], starter: Name, first_day: date, case: str | None
) -> list[datetime]:
    """Return the start of each session: the earliest time after the one before that suits everyone."""
    starts: list[datetime] = []
    when = at(first_day, 9)
    for session in sessions:
        people = [starter, session.trainer]
        while not (_is_allowed(when, session.minutes, starts, case) and world.is_free(people, when, session.minutes)):
            when = _next_half_hour(when)
        starts.append(when)
        when += timedelta(minutes=session.minutes)
        if case == "breather":
            when += HALF_HOUR
    return starts


def _next_half_hour(when: datetime) -> datetime:
    """Step through the working day, and from its end to the start of the next."""
    if when.hour < 17:
        return when + HALF_HOUR
    return at(workdays_after(when.date(), 1), 9)


def _is_allowed(start: datetime, minutes: int, earlier_starts: list[datetime], case: str | None) -> bool:
    """Say whether the handbook's hours and the case's rule allow a session at this time."""
    same_day = [earlier for earlier in earlier_starts if earlier.date() == start.date()]
    if case == "three a day" and len(same_day) >= 3:
        return False
    end = start + timedelta(minutes=minutes)
    is_in_morning = end <= at(start.date(), 12)
    is_in_afternoon = start.hour >= 13 and end <= at(start.date(), 17)
    if case == "mornings":
        return is_in_morning
    return is_in_morning or is_in_afternoon

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import Booked, Heading, Job, Name, Rows, Table, World, at, scenario, workdays_after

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


@dataclass(frozen=True)
class TrainingSession:
    title: str
    trainer: Name
    minutes: int
    audience: str


@scenario(apps=("word", "calendar", "excel"), cases=("three a day", "breather", "stand-in", "rehire", "mornings"))
def onboarding_plan(world: World) -> Job:
    """Follow a chain of prerequisites through three trainers' calendars."""
    draw, case = world.draw, world.case
    starter, stand_in, intern, *trainers = world.people(6)
    matter = f"{starter}'s induction"
    field, other_field = draw.shuffled(["Engineers", "Sales staff"])
    chain = [
        TrainingSession(title, trainers[n % 3], draw.choice([30, 60, 60, 90]), "Everyone")
        for n, title in enumerate(draw.shuffled(SESSIONS[1:]))
    ]
    chain.insert(0, TrainingSession(SESSIONS[0], trainers[2], 30, "Everyone"))
    for title, audience in (("Code review rules", "Engineers"), ("Quoting and discounts", "Sales staff")):
        chain.insert(draw.integer(2, 7), TrainingSession(title, draw.choice(trainers), 60, audience))
    rows = [
        (each.title, each.trainer, each.minutes, each.audience, chain[n - 1].title if n else "Nothing")
        for n, each in enumerate(chain)
    ]
    header = ("Session", "Trainer", "Minutes", "For", "Comes after")
    rules = [
        "Each session starts at the earliest time on the hour or half hour, once the one before it has ended, at "
        "which both the trainer and the newcomer are free.",
        "Sessions lie between 9:00 and 12:00 or between 13:00 and 17:00, Monday to Friday. When a session is left "
        "out, the others keep their order.",
    ]
    world.document(
        "data/hr/induction_handbook.docx",
        [Heading("Induction handbook"), *rules, Table([header, *draw.shuffled(rows)])],
    )
    world.document(
        "data/hr/induction_handbook_2022.docx",
        [Heading("Induction handbook (withdrawn)"), Table([header, *rows[:4]])],
        needed=False,
    )
    old = world.workday(draw.integer(3, 5))
    new = workdays_after(old, draw.integer(1, 2))
    for person in [*trainers, stand_in] if case == "stand-in" else trainers:
        for offset in range(6):
            title = draw.choice(["Team meeting", "Vendor call", "Focus time", "Workshop"])
            world.event(
                [person],
                title,
                at(workdays_after(old, offset), draw.choice([9, 10, 11, 13, 14])),
                draw.choice([60, 90]),
            )
    world.event([starter], "Badge photo", at(new, draw.choice([9, 10])), 30)

    first = world.revised(
        old,
        new,
        first=f"{starter} joins us on *<{old}>*, and the induction sessions begin that day.",
        then=f"The paperwork is late, so {matter} can't begin until *<{new}>*.",
    )
    world.say(
        f"For {matter}, go by the handbook and take the sessions for everyone plus the one for *{field.lower()}*."
    )
    skipped = draw.sample(SESSIONS[1:], 2)
    world.say(
        {
            "three a day": f"Don't overload {starter}: *three sessions a day* at most during induction.",
            "breather": f"Leave at least *30 minutes* between one session and the next in {matter}.",
            "stand-in": f"*{stand_in}* will give all of *{trainers[0]}*'s sessions in {matter}.",
            "rehire": f"{starter} has worked here before and can skip *{skipped[0]}* and *{skipped[1]}* at induction.",
            "mornings": f"{starter} is with the team every afternoon, so induction sessions have to be *over by noon*.",
        }[case]
    )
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

    due = [each for each in chain if each.audience != other_field and not (case == "rehire" and each.title in skipped)]
    if case == "stand-in":
        due = [replace(each, trainer=stand_in) if each.trainer == trainers[0] else each for each in due]
    starts = _starts(world, due, starter, first, case)
    world.require(case in ("stand-in", "rehire") or starts != _starts(world, due, starter, first, ""))
    plan = list(zip(due, starts, strict=True))
    timetable = [(each.title, each.trainer, start.date(), start.time()) for each, start in plan]
    return Job(
        request=f"[Please schedule|Go ahead and book|Time to plan] {matter}.",
        topic=matter,
        checks=[
            *(
                Booked(f"{each.title} is booked", [starter, each.trainer], each.title, start, each.minutes)
                for each, start in plan
            ),
            Rows(
                "the timetable is written", path, None, ["Session", "Trainer", "Date", "Start"], timetable, ordered=True
            ),
        ],
    )


def _starts(world: World, sessions: list[TrainingSession], starter: Name, first: date, rule: str) -> list[datetime]:
    starts: list[datetime] = []
    when = at(first, 9)
    for each in sessions:
        while not (
            _is_open(when, each.minutes, starts, rule) and world.is_free([starter, each.trainer], when, each.minutes)
        ):
            when = when + timedelta(minutes=30) if when.hour < 17 else at(workdays_after(when.date(), 1), 9)
        starts.append(when)
        when += timedelta(minutes=each.minutes + 30 * (rule == "breather"))
    return starts


def _is_open(when: datetime, minutes: int, taken: list[datetime], rule: str) -> bool:
    if rule == "three a day" and sum(each.date() == when.date() for each in taken) >= 3:
        return False
    end = when + timedelta(minutes=minutes)
    return end <= at(when.date(), 12) or (rule != "mornings" and when.hour >= 13 and end <= at(when.date(), 17))

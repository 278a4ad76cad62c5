"""The user wants a forklift driver booked on a refresher course that falls before the driver's licence ends.

The user first asks for the driver whose licence ends next at one yard. That driver turns out to be retiring, so the one
after is meant. The case says which to take of the refreshers that come early enough:

- cheapest: the cheapest.
- soonest: the first.
- last in time: the last.
- shortest: the shortest.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import datetime

from pytest_odyssey.office.authoring import Booked, Heading, Job, Table, World, at, clock, day, money, scenario

RECORD = "data/forklift_licences.xlsx"
BROCHURE = "data/forklift_courses.pdf"


@dataclass(frozen=True)
class ForkliftCourse:
    """A course is one line of the brochure."""

    kind: str
    start: datetime
    hours: int
    fee: int


@scenario(
    apps=("excel", "pdf", "calendar"),
    cases=("cheapest", "soonest", "last in time", "shortest"),
    tasks=8,
    lines_of_work=("staff", "teaching"),
    opening=(
        "The drivers' licences at {topic} need watching.",
        "Yes, a lapsed one would stop the work.",
    ),
)
def enrol_refresher(world: World) -> Job:
    """Book the driver whose licence ends next on a course from a brochure."""
    draw = world.draw

    # The drivers and the brochure. The licence that ends first of all is at the other yard.
    city, other_city = world.cities(2)
    drivers = world.people(6)
    retiring, next_in_line, *_, outsider = drivers
    days_left = (18, 26, 40, 55, 70, 12)  # working days, in the order of `drivers`
    licence_ends = {driver: world.workday(count) for driver, count in zip(drivers, days_left, strict=True)}
    rows = []
    for driver in drivers:
        yard = other_city if driver == outsider else city
        rows.append((driver, yard, licence_ends[driver]))
    world.table(RECORD, "Drivers", ["Driver", "Yard", "Licence ends"], draw.shuffled(rows))
    courses = _add_brochure(world)

    # What is said in the chat.
    rule = "latest" if world.case == "last in time" else world.case
    driver = world.revised(
        retiring,
        next_in_line,
        first=f"At the {city} yard, the driver to send on a course is the one whose *licence ends next*.",
        then=f"*{retiring}* is retiring, so at the {city} yard take the licence that ends next after theirs.",
    )
    world.say(f"For the {city} driver, take the *{rule} refresher* in the brochure that falls before the licence ends.")
    world.say(
        f"Put the course in the {city} driver's calendar as *Forklift training*, for its full length. That's all."
    )
    world.aside(f"The {other_city} yard trains its own drivers in the car park.")

    # The right answer.
    refreshers = [course for course in courses if course.kind == "Refresher"]
    in_time = [course for course in refreshers if course.start.date() < licence_ends[driver]]
    # The rule must have at least three courses to choose from.
    world.require(len(in_time) > 2)
    course = _pick(in_time, world.case)

    booked = Booked(
        "the course is booked", [driver], "Forklift training", course.start, 60 * course.hours, exclusive=True
    )
    return Job(
        request=f"[Please sort out|Sort out] the course for the {city} yard.",
        topic=f"the {city} yard",
        checks=[booked],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"In {RECORD}, find the {city} driver whose licence ends next, apart from {retiring}. From {BROCHURE}, "
        f"put the {rule} refresher before that date in their calendar as 'Forklift training', for its full length.",
    )


def _add_brochure(world: World) -> list[ForkliftCourse]:
    """Add the brochure, and return its six courses by date. No two have the same fee or length."""
    draw = world.draw
    starts = [at(world.workday(count), draw.integer(8, 10)) for count in (5, 9, 13, 16, 23, 30)]
    fees = draw.sample(range(140, 320, 10), 6)
    lengths = draw.sample(range(2, 8), 6)
    kinds = draw.shuffled(["Refresher"] * 4 + ["Beginner"] * 2)
    courses = [
        ForkliftCourse(kind, start, hours, fee)
        for kind, start, hours, fee in zip(kinds, starts, lengths, fees, strict=True)
    ]
    rows = [
        (course.kind, day(course.start), clock(course.start), course.hours, money(course.fee)) for course in courses
    ]
    table = Table([("Course", "Date", "Starts", "Hours", "Fee"), *rows])
    world.document(BROCHURE, [Heading("Forklift courses"), table])
    return courses


def _pick(courses: list[ForkliftCourse], case: str) -> ForkliftCourse:
    if case == "cheapest":
        return min(courses, key=lambda course: course.fee)
    if case == "shortest":
        return min(courses, key=lambda course: course.hours)
    if case == "soonest":
        return min(courses, key=lambda course: course.start)
    return max(courses, key=lambda course: course.start)

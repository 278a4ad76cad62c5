"""The user wants some of a tutor's lessons copied from the calendar into a new table, earliest first.

Someone else has the tutor's first name. The chat changes the file from a workbook to a CSV file. The case says which
lessons to list:

- one week: those of next week.
- one room: those in one of two rooms.
- afternoons: those that start at noon or later.
- long ones: those of an hour or more.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from datetime import date, timedelta

from pytest_odyssey.office.authoring import CalendarEvent, Job, Rows, World, at, day, scenario

SUBJECTS = ("Algebra", "Poetry", "Optics", "Grammar", "Geology", "Rhetoric", "Botany", "Drawing")
SCHOOL_DAYS = (0, 1, 2, 3, 4, 7, 8, 9, 10, 11)
"""The weekdays of two weeks, as days after the first Monday."""


@scenario(
    apps=("calendar", "excel"),
    cases=("one week", "one room", "afternoons", "long ones"),
    tasks=7,
    lines_of_work=("teaching", "staff", "meetings", "money"),
    opening=(
        "I promised {topic} and then forgot all about it.",
        "It doesn't sound like a long job.",
    ),
)
def export_lessons(world: World) -> Job:
    """Copy some of a tutor's lessons into a new table."""
    draw = world.draw

    # The people and the calendars. The lessons are on different days, in time order.
    tutor = world.person()
    namesake = world.namesake(tutor)
    [school] = world.companies(1)
    rooms = [f"{name} Room" for name in world.projects(2)]
    monday = world.next_monday
    offsets = sorted(draw.sample(SCHOOL_DAYS, len(SUBJECTS)))
    lessons = []
    for subject, offset in zip(draw.shuffled(SUBJECTS), offsets, strict=True):
        start = at(monday + timedelta(offset), draw.integer(9, 15))
        minutes = draw.choice([45, 60, 90])
        lessons.append(world.event([tutor], subject, start, minutes, location=draw.choice(rooms)))
    world.event([namesake], "Algebra", at(monday, 9), 60, location=rooms[0], needed=False)

    # The right answer.
    rule, picked = _pick(lessons, world.case, monday, rooms[0])
    # The rule must pick several lessons, and leave several out.
    world.require(3 <= len(picked) <= 6)
    rows = [(lesson.summary, lesson.start.date(), _minutes(lesson)) for lesson in picked]

    # What is said in the chat.
    stem = f"data/{draw.choice(['lessons', 'timetable', 'tutor_hours'])}"
    world.say(f"The tutor we borrow from {school} is *{tutor}*.")
    world.say(f"{school} has asked for a table of their tutor's lessons, but only those *{rule}*.")
    world.say(f"The table for {school} has the columns *Lesson, Date and Minutes*, with the earliest lesson first.")
    path = world.revised(
        f"{stem}.xlsx",
        f"{stem}.csv",
        first=f"Save the table for {school} as *{stem}.xlsx*.",
        then=f"{school} can't open workbooks, it seems. Make theirs *{stem}.csv* instead.",
    )
    world.aside(f"{namesake} is on our own payroll, so nobody asks for those hours.")

    return Job(
        request=f"[Please make|Make] the table that {school} asked for.",
        topic=f"the table for {school}",
        checks=[Rows("the lessons are listed", path, None, ["Lesson", "Date", "Minutes"], rows, ordered=True)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Write {path} with the columns Lesson, Date and Minutes, listing {tutor}'s lessons {rule}, earliest "
        "first.",
    )


def _minutes(lesson: CalendarEvent) -> int:
    return (lesson.end - lesson.start) // timedelta(minutes=1)


def _pick(lessons: list[CalendarEvent], case: str, monday: date, room: str) -> tuple[str, list[CalendarEvent]]:
    """Return the case's rule in the user's words, and the lessons that it picks."""
    if case == "one week":
        week_end = monday + timedelta(7)
        return f"in the week starting {day(monday)}", [lesson for lesson in lessons if lesson.start.date() < week_end]
    if case == "one room":
        return f"in the {room}", [lesson for lesson in lessons if lesson.location == room]
    if case == "afternoons":
        return "that start at noon or later", [lesson for lesson in lessons if lesson.start.hour >= 12]
    return "of an hour or more", [lesson for lesson in lessons if _minutes(lesson) >= 60]

"""The user wants a room and an invigilator for each of five exams, entered on a sheet and in the teachers' calendars.

An exam gets the smallest room that will do, and the free teacher with the fewest duties. Which room is being painted
is revised in the chat. Each case adds a rule:

- own subject: teachers do not invigilate their own subject.
- spacing: a room holds only two thirds of its seats.
- extra time: every exam runs half an hour longer.
- step-free: one exam needs a step-free room.
- one a day: nobody invigilates twice on one day.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime

from pytest_odyssey.office.authoring import (
    AnyOf,
    Block,
    Booked,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Table,
    World,
    at,
    clock,
    day,
    scenario,
    workdays_after,
)

BOOK = "data/exams/planning.xlsx"
SUBJECTS = ("Biology", "Chemistry", "French", "Geography", "History", "Latin", "Physics")


@dataclass(frozen=True)
class Exam:
    """An exam is one line of the timetable."""

    subject: str
    start: datetime
    minutes: int
    teacher: Name
    candidates: int


@dataclass(frozen=True)
class ExamRoom:
    """An exam room is one row of the Rooms sheet."""

    name: str
    seats: int
    is_step_free: bool


@dataclass(frozen=True)
class ExamAllocation:
    """An allocation gives an exam its room and its invigilator."""

    exam: Exam
    room: str
    invigilator: Name


@scenario(
    apps=("pdf", "excel", "calendar"),
    cases=("own subject", "spacing", "extra time", "step-free", "one a day"),
    lines_of_work=("teaching", "staff", "premises"),
    opening=(
        "Rooms and invigilators for {topic} fall to me this time.",
        "People do notice if the duties are uneven.",
    ),
)
def exam_invigilation(world: World) -> Job:
    """Give each exam the smallest room that will do, and the free teacher with the fewest duties."""
    draw, case = world.draw, world.case

    # The people, the exams and the rooms. The first two exams are at the same time.
    school, other_school = world.companies(2)
    staff = world.people(4)
    first_day = world.workday(draw.integer(6, 10))
    second_day = workdays_after(first_day, 1)
    starts = [at(first_day, 9), at(first_day, 9), at(first_day, 13), at(second_day, 9), at(second_day, 13)]
    exams = [
        Exam(subject, start, draw.choice([60, 90, 120]), draw.choice(staff), draw.integer(16, 44, 2))
        for subject, start in zip(draw.sample(SUBJECTS, 5), starts, strict=True)
    ]
    rooms = _draw_rooms(world)
    duties = {teacher: draw.integer(1, 3) for teacher in staff}

    # The files and the calendars.
    _add_timetables(world, school, exams)
    by_subject = sorted(exams, key=lambda exam: exam.subject)
    exam_rows = [[exam.subject, exam.candidates, None, None] for exam in by_subject]
    sheet = world.table(BOOK, "Allocation", ["Exam", "Candidates", "Room", "Invigilator"], exam_rows)
    room_rows = [[room.name, room.seats, "Yes" if room.is_step_free else "No"] for room in rooms]
    world.table(BOOK, "Rooms", ["Room", "Seats", "Step-free"], room_rows)
    world.table(BOOK, "Staff", ["Invigilator", "Duties last term"], list(duties.items()))
    for teacher in staff:
        _add_commitment(world, teacher, first_day)
        _add_commitment(world, teacher, second_day)

    # What is said in the chat.
    matter = f"the {school} exams"
    world.say(
        f"Take {matter} in the final timetable's order. Each gets the *smallest room* that seats its candidates and "
        "has no other exam at that time."
    )
    old, new = draw.sample([room.name for room in rooms if room.seats < 60], 2)  # two of the four smaller rooms
    closed_room = world.revised(
        old,
        new,
        first=f"The *{old}* room is being painted during {matter} and can't be used.",
        then=f"I mixed up the rooms. It's *{new}* that's being painted during {matter}, and the other one is "
        "available.",
    )
    world.say(
        f"Each of {matter} gets one invigilator: of the staff free throughout, whoever has the *fewest duties*, "
        "counting last term's plus those you've just given."
    )
    world.say(f"If invigilators tie for one of {matter}, pick the one *higher up the Staff sheet*.")
    step_free_exam = draw.choice(exams)
    rules = {
        "own subject": f"Nobody may invigilate *a subject they teach* in {matter}.",
        "spacing": f"Candidates in {matter} sit spaced out, so a room holds only *two thirds* of its seats.",
        "extra time": f"Every paper in {matter} runs *30 minutes longer* than printed, for extra-time candidates, and "
        "the invigilator stays on.",
        "step-free": f"A wheelchair user is sitting *{step_free_exam.subject}* in {matter}, so that one needs a "
        "*step-free* room.",
        "one a day": f"The union has a rule for {matter}: nobody invigilates *twice on one day*.",
    }
    world.say(rules[case])
    world.say(f"Rooms and invigilators for {matter} go on the *Allocation* sheet. Leave the other sheets as they are.")
    world.say(
        f"Block each of {matter} in *its invigilator's calendar* for as long as it runs, with the subject as the "
        "title and the room as the location."
    )
    world.aside(f"{other_school} College puts two invigilators in every room, but they bring their own people.")

    # The right answer.
    open_rooms = [room for room in rooms if room.name != closed_room]
    plan = _allocate(world, exams, open_rooms, duties, step_free_exam, case)
    # Every exam must find a room and an invigilator.
    world.require(len(plan) == len(exams))
    # An agent that misses the case's rule must get a different plan.
    world.require(plan != _allocate(world, exams, open_rooms, duties, step_free_exam, case=None))

    # The checks.
    room_by_row = {}
    invigilator_by_row = {}
    bookings = []
    for allocation in plan:
        exam, room, invigilator = allocation.exam, allocation.room, allocation.invigilator
        row = by_subject.index(exam)
        room_by_row[row] = AnyOf((room, f"{room} room"))
        invigilator_by_row[row] = invigilator
        check_name = f"{exam.subject} has its invigilator"
        bookings.append(Booked(check_name, [invigilator], exam.subject, exam.start, _length(exam, case), location=room))
    checks: list[OfficeCheck] = [
        sheet.gets("the rooms are entered", "Room", room_by_row),
        sheet.gets("the invigilators are entered", "Invigilator", invigilator_by_row),
        *bookings,
    ]
    return Job(
        request=f"[Please do|Go ahead with|Time to do] the rooms and invigilators for {matter}.",
        topic=matter,
        checks=checks,
    )


def _draw_rooms(world: World) -> list[ExamRoom]:
    """Return seven rooms in random order. The two largest are always step-free, so that one can be found."""
    rooms = []
    for name, seats in zip(world.projects(7), (24, 30, 36, 48, 60, 90, 120), strict=True):
        rooms.append(ExamRoom(name, seats, is_step_free=seats > 60 or world.draw.chance(0.4)))
    return world.draw.shuffled(rooms)


def _add_timetables(world: World, school: str, exams: list[Exam]) -> None:
    """Add the final timetable, and as a distractor a draft that has the subjects in the opposite order."""
    header = ("Exam", "Date", "Start", "Minutes", "Taught by")
    final_rows = []
    draft_rows = []
    for exam, opposite in zip(exams, reversed(exams), strict=True):
        final_rows.append((exam.subject, day(exam.start), clock(exam.start), exam.minutes, exam.teacher))
        draft_rows.append(
            (exam.subject, day(opposite.start), clock(opposite.start), opposite.minutes, opposite.teacher)
        )
    final: list[Block] = [Heading(f"{school} College: final exam timetable"), Table([header, *final_rows])]
    world.document("data/exams/timetable_final.pdf", final)
    draft: list[Block] = [Heading(f"{school} College: draft timetable"), Table([header, *draft_rows])]
    world.document("data/exams/timetable_draft.pdf", draft, needed=False)


def _add_commitment(world: World, teacher: Name, when: date) -> None:
    title = world.draw.choice(["Lesson", "Tutor group", "Marking panel"])
    hour = world.draw.choice([8, 10, 11, 14, 15])
    world.event([teacher], title, at(when, hour), 60)


def _length(exam: Exam, case: str | None) -> int:
    """Return for how many minutes the exam needs its invigilator."""
    return exam.minutes + 30 if case == "extra time" else exam.minutes


def _allocate(
    world: World,
    exams: list[Exam],
    rooms: list[ExamRoom],
    last_terms_duties: dict[Name, int],
    step_free_exam: Exam,
    case: str | None,
) -> list[ExamAllocation]:
    """Allocate the exams in turn. One for which no room or no teacher is left is missing from the result."""
    duties = dict(last_terms_duties)
    plan: list[ExamAllocation] = []
    for exam in exams:
        same_time = [earlier for earlier in plan if earlier.exam.start == exam.start]
        same_day = [earlier for earlier in plan if earlier.exam.start.date() == exam.start.date()]

        taken_rooms = {earlier.room for earlier in same_time}
        seats_needed = exam.candidates * 3 / 2 if case == "spacing" else exam.candidates
        fitting = [room for room in rooms if room.seats >= seats_needed and room.name not in taken_rooms]
        if case == "step-free" and exam is step_free_exam:
            fitting = [room for room in fitting if room.is_step_free]

        clashing = same_day if case == "one a day" else same_time
        barred = {earlier.invigilator for earlier in clashing}
        if case == "own subject":
            barred.add(exam.teacher)
        allowed = [teacher for teacher in duties if teacher not in barred]
        free = [teacher for teacher in allowed if world.is_free([teacher], exam.start, _length(exam, case))]

        if fitting and free:
            smallest = min(fitting, key=lambda room: room.seats)
            # On a tie `min` keeps the first, who is the one higher up the Staff sheet.
            invigilator = min(free, key=lambda teacher: duties[teacher])
            duties[invigilator] += 1
            plan.append(ExamAllocation(exam, smallest.name, invigilator))
    return plan

from dataclasses import dataclass
from datetime import datetime

from pytest_odyssey.office.authoring import (
    AnyOf,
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
    subject: str
    start: datetime
    minutes: int
    teacher: Name
    candidates: int


@dataclass(frozen=True)
class ExamRoom:
    name: str
    seats: int
    is_step_free: bool


@scenario(apps=("pdf", "excel", "calendar"), cases=("own subject", "spacing", "extra time", "step-free", "one a day"))
def exam_invigilation(world: World) -> Job:
    """Give each exam the smallest room that will do, and the free teacher with the fewest duties."""
    draw, case = world.draw, world.case
    [school, other_school], staff = world.companies(2), world.people(4)
    matter, first = f"the {school} exams", world.workday(draw.integer(6, 10))
    second = workdays_after(first, 1)
    starts = [at(first, 9), at(first, 9), at(first, 13), at(second, 9), at(second, 13)]
    exams = [
        Exam(subject, start, draw.choice([60, 90, 120]), draw.choice(staff), draw.integer(16, 44, 2))
        for subject, start in zip(draw.sample(SUBJECTS, 5), starts, strict=True)
    ]
    sizes = [24, 30, 36, 48, 60, 90, 120]
    rooms = draw.shuffled(
        ExamRoom(name, seats, seats > 60 or draw.chance(0.4))
        for name, seats in zip(world.projects(7), sizes, strict=True)
    )
    duties = {who: draw.integer(1, 3) for who in staff}
    table = [(each.subject, day(each.start.date()), clock(each.start), each.minutes, each.teacher) for each in exams]
    heading = ("Exam", "Date", "Start", "Minutes", "Taught by")
    world.document(
        "data/exams/timetable_final.pdf", [Heading(f"{school} College: final exam timetable"), Table([heading, *table])]
    )
    world.document(
        "data/exams/timetable_draft.pdf",
        [
            Heading(f"{school} College: draft timetable"),
            Table([heading, *((one[0], *other[1:]) for one, other in zip(table, table[::-1], strict=True))]),
        ],
        needed=False,
    )
    listed = sorted(exams, key=lambda each: each.subject)
    sheet = world.table(
        BOOK,
        "Allocation",
        ["Exam", "Candidates", "Room", "Invigilator"],
        [[each.subject, each.candidates, None, None] for each in listed],
    )
    world.table(
        BOOK,
        "Rooms",
        ["Room", "Seats", "Step-free"],
        [[each.name, each.seats, "Yes" if each.is_step_free else "No"] for each in rooms],
    )
    world.table(BOOK, "Staff", ["Invigilator", "Duties last term"], list(duties.items()))
    for who in staff:
        for when in (first, second):
            world.event(
                [who],
                draw.choice(["Lesson", "Tutor group", "Marking panel"]),
                at(when, draw.choice([8, 10, 11, 14, 15])),
                60,
            )

    world.say(
        f"Take {matter} in the final timetable's order. Each gets the *smallest room* that seats its candidates and "
        "has no other exam at that time."
    )
    old, new = draw.sample([each.name for each in rooms if each.seats < 60], 2)
    shut = world.revised(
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
    special = draw.choice(exams)
    world.say(
        {
            "own subject": f"Nobody may invigilate *a subject they teach* in {matter}.",
            "spacing": f"Candidates in {matter} sit spaced out, so a room holds only *two thirds* of its seats.",
            "extra time": (
                f"Every paper in {matter} runs *30 minutes longer* than printed, for extra-time candidates, and the "
                "invigilator stays on."
            ),
            "step-free": (
                f"A wheelchair user is sitting *{special.subject}* in {matter}, so that one needs a *step-free* room."
            ),
            "one a day": f"The union has a rule for {matter}: nobody invigilates *twice on one day*.",
        }[case]
    )
    world.say(f"Rooms and invigilators for {matter} go on the *Allocation* sheet. Leave the other sheets as they are.")
    world.say(
        f"Block each of {matter} in *its invigilator's calendar* for as long as it runs, with the subject as the "
        "title and the room as the location."
    )
    world.aside(f"{other_school} College puts two invigilators in every room, but they bring their own people.")

    usable = sorted((each for each in rooms if each.name != shut), key=lambda each: each.seats)
    plan = _plan(world, exams, usable, duties, case, special)
    world.require(len(plan) == len(exams) and plan != _plan(world, exams, usable, duties, "", special))
    checks: list[OfficeCheck] = [
        sheet.gets(
            "the rooms are entered",
            "Room",
            {listed.index(each): AnyOf((room, f"{room} room")) for each, room, _ in plan},
        ),
        sheet.gets("the invigilators are entered", "Invigilator", {listed.index(each): who for each, _, who in plan}),
    ]
    extra = 30 * (case == "extra time")
    checks += [
        Booked(f"{each.subject} has its invigilator", [who], each.subject, each.start, each.minutes + extra, room)
        for each, room, who in plan
    ]
    return Job(
        request=f"[Please do|Go ahead with|Time to do] the rooms and invigilators for {matter}.",
        topic=matter,
        checks=checks,
    )


def _plan(
    world: World, exams: list[Exam], rooms: list[ExamRoom], duties: dict[Name, int], rule: str, step_free: Exam
) -> list[tuple[Exam, str, Name]]:
    plan: list[tuple[Exam, str, Name]] = []
    for exam in exams:
        busy = [taken for other, room, who in plan if other.start == exam.start for taken in (room, who)]
        busy += [who for other, _, who in plan if rule == "one a day" and other.start.date() == exam.start.date()]
        busy += [exam.teacher] if rule == "own subject" else []
        busy += [each.name for each in rooms if rule == "step-free" and exam is step_free and not each.is_step_free]
        share = 2 if rule == "spacing" else 3
        fitting = [each.name for each in rooms if each.seats * share >= exam.candidates * 3 and each.name not in busy]
        minutes = exam.minutes + 30 * (rule == "extra time")
        free = [who for who in duties if who not in busy and world.is_free([who], exam.start, minutes)]
        if fitting and free:
            plan.append(
                (exam, fitting[0], min(free, key=lambda who: duties[who] + sum(each[2] == who for each in plan)))
            )
    return plan

"""The user wants a class's final marks and grades entered, and a resit letter made for each student who fails.

The syllabus gives the weights and the grade boundaries. The penalty for a late essay is revised in the chat. Each case
adds a rule:

- extension: one student had two more days for the essay.
- exam hurdle: under 50 in the exam is a Fail.
- better quiz: only the better of the two quizzes counts.
- penalty cap: no essay loses more than ten points.
- attendance: good attendance earns two points.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import (
    Absent,
    Block,
    Edited,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Swap,
    Table,
    World,
    day,
    scenario,
)

TEMPLATE = "data/teaching/resit_template.docx"
GRADE_BOUNDS = (("Distinction", 75), ("Merit", 62), ("Pass", 50), ("Fail", 0))
"""Each grade with its lowest final mark, best first."""
HEADER = ("Student", "Essay", "Essay days late", "Quiz 1", "Quiz 2", "Exam", "Lessons missed", "Final mark", "Grade")
Weights = tuple[int, int, int]
"""The percentages that the essay, the quizzes and the exam count for."""


@dataclass(frozen=True)
class Marks:
    """These are one student's marks, each out of 100."""

    student: Name
    essay: int
    days_late: int
    quizzes: tuple[int, int]
    exam: int
    lessons_missed: int


@dataclass(frozen=True)
class FinalResult:
    """A final result is what the agent has to enter for a student."""

    student: Name
    mark: float
    grade: str


@scenario(
    apps=("excel", "pdf", "word"),
    cases=("extension", "exam hurdle", "better quiz", "penalty cap", "attendance"),
    lines_of_work=("teaching",),
    opening=(
        "I've finally finished marking for {topic}. Only the adding up is left.",
        "That's the worst of it behind you.",
    ),
)
def final_grades(world: World) -> Job:
    """Weigh a class's marks as the syllabus says, and write to those who must resit."""
    draw, case = world.draw, world.case

    # The students, whose abilities are spread across the grades.
    name, other_name = world.projects(2)
    students = world.people(7)
    students.append(world.namesake(students[0]))  # a namesake shares only the first name
    abilities = draw.shuffled([44, 52, 56, 62, 66, 70, 76, 84])
    class_marks = [_draw_marks(world, student, ability) for student, ability in zip(students, abilities, strict=True)]
    class_marks.sort(key=lambda marks: marks.student.last)

    # The files: this year's syllabus and last year's, the marks, and the template of the letter.
    weights = draw.choice([(30, 20, 50), (40, 20, 40), (20, 20, 60)])
    resit = world.workday(draw.integer(15, 30))
    _add_syllabus(world, name, 2025, weights, resit, needed=True)
    _add_syllabus(world, name, 2024, (50, 20, 30), world.workday(9), needed=False)
    rows = [
        [marks.student, marks.essay, marks.days_late, *marks.quizzes, marks.exam, marks.lessons_missed, None, None]
        for marks in class_marks
    ]
    sheet = world.table(f"data/teaching/{name.lower()}_marks.xlsx", "Marks", HEADER, rows, title=f"{name} class, 2025")
    letter = [
        "Dear [FULL NAME],",
        "Your final mark is [MARK], and I am sorry to say that you have not passed.",
        "You may take the resit on [RESIT DATE].",
    ]
    world.document(TEMPLATE, [Heading("Notice of resit"), *letter])

    # What is said in the chat.
    group = f"the {name} class"
    world.say(
        f"Grade {group} by *this year's syllabus*, and fill in the *Final mark and Grade* columns of its marks "
        "workbook."
    )
    old, new = draw.sample([3, 4, 5, 6], 2)
    penalty = world.revised(
        old,
        new,
        first=f"Late essays in {group} lose *{old} points* a day from the essay mark, before weighting.",
        then=f"The exam board has set the late penalty for {group} at *{new} points* a day, so forget my figure.",
    )
    excused = draw.choice(class_marks).student  # the student who has more time in the "extension" case
    rules = {
        "extension": f"*{excused}* in {group} had a *two-day* extension on the essay. Only days beyond that count as "
        "late.",
        "exam hurdle": f"Scoring *under 50 in the exam* means a Fail in {group}, whatever the final mark. The mark "
        "itself stands.",
        "better quiz": f"I told {group} that only their *better quiz* counts, for the whole quiz weight. That "
        "overrides the syllabus.",
        "penalty cap": f"However late it was, no essay in {group} loses more than *10 points*.",
        "attendance": f"Students in {group} who missed *no more than one* lesson get *2 points* added to their final "
        "mark.",
    }
    world.say(rules[case])
    world.say(
        f"Each student who fails in {group} needs a letter made from *{TEMPLATE}*, with only the blanks filled in."
    )
    world.say(
        f"Save resit letters for {group} in *data/teaching/letters*, named by last name in lower case, like smith.docx."
    )
    world.aside(f"In the {other_name} class a late essay simply gets zero, but those marks aren't due for a month.")

    # The right answer.
    results = [_final_result(marks, weights, penalty, excused, case) for marks in class_marks]
    failed = [result for result in results if result.grade == "Fail"]
    passed = [result for result in results if result.grade != "Fail"]
    # An agent that misses the case's rule must get different results.
    world.require(results != [_final_result(marks, weights, penalty, excused, case=None) for marks in class_marks])
    # There must be several letters to write, but not so many that the task grows long.
    world.require(2 <= len(failed) <= 3)

    # The checks.
    mark_by_row = {row: result.mark for row, result in enumerate(results)}
    grade_by_row = {row: result.grade for row, result in enumerate(results)}
    checks: list[OfficeCheck] = [
        sheet.gets("the final marks are entered", "Final mark", mark_by_row),
        sheet.gets("the grades are entered", "Grade", grade_by_row),
    ]
    for result in failed:
        swaps = [Swap("[FULL NAME]", result.student.in_full), Swap("[MARK]", result.mark), Swap("[RESIT DATE]", resit)]
        checks.append(Edited(f"{result.student} has a letter", _letter_path(result.student), swaps, template=TEMPLATE))
    for result in passed:
        checks.append(Absent(f"{result.student} has no letter", _letter_path(result.student)))
    return Job(
        request=f"[Please finish|Go ahead and do|Time to do] the results for {group}.", topic=group, checks=checks
    )


def _draw_marks(world: World, student: Name, ability: int) -> Marks:
    draw = world.draw
    essay, first_quiz, second_quiz, exam = (ability + draw.integer(-12, 12) for _ in range(4))
    days_late = draw.choice([0, 0, 1, 3, 4])
    return Marks(student, essay, days_late, (first_quiz, second_quiz), exam, lessons_missed=draw.integer(0, 4))


def _add_syllabus(world: World, name: str, year: int, weights: Weights, resit: date, *, needed: bool) -> None:
    parts = ("Essay", "Quizzes (the mean of the two)", "Exam")
    weight_rows = [(part, f"{weight}%") for part, weight in zip(parts, weights, strict=True)]
    blocks: list[Block] = [
        Heading(f"Syllabus {year}: {name} class"),
        Table([("Part", "Weight"), *weight_rows]),
        "Every part is marked out of 100. The final mark is not rounded.",
        Table([("Grade", "Lowest final mark"), *GRADE_BOUNDS]),
        f"The resit is on {day(resit)} {year}.",
    ]
    world.document(f"data/teaching/{name.lower()}_syllabus_{year}.pdf", blocks, needed=needed)


def _letter_path(student: Name) -> str:
    return f"data/teaching/letters/{student.last.lower()}.docx"


def _final_result(marks: Marks, weights: Weights, penalty: int, excused: Name, case: str | None) -> FinalResult:
    """Return a student's result, where a late essay loses `penalty` points a day."""
    days_late = marks.days_late
    if case == "extension" and marks.student == excused:
        days_late = max(0, days_late - 2)
    points_lost = penalty * days_late
    if case == "penalty cap":
        points_lost = min(points_lost, 10)
    quiz_mark = max(marks.quizzes) if case == "better quiz" else sum(marks.quizzes) / 2

    # Dividing only at the end keeps a mark that is exactly on a boundary from falling just under it.
    essay_weight, quiz_weight, exam_weight = weights
    hundredths = (marks.essay - points_lost) * essay_weight + quiz_mark * quiz_weight + marks.exam * exam_weight
    if case == "attendance" and marks.lessons_missed <= 1:
        hundredths += 200  # two points
    mark = hundredths / 100

    if case == "exam hurdle" and marks.exam < 50:
        return FinalResult(marks.student, mark, "Fail")
    grades_reached = [grade for grade, lowest in GRADE_BOUNDS if mark >= lowest]
    return FinalResult(marks.student, mark, grades_reached[0])

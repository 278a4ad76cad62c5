from dataclasses import dataclass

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
BOUNDS = (("Distinction", 75), ("Merit", 62), ("Pass", 50), ("Fail", 0))


@dataclass(frozen=True)
class Marks:
    student: Name
    essay: int
    late: int
    quizzes: tuple[int, int]
    exam: int
    missed: int


@scenario(apps=("excel", "pdf", "word"), cases=("extension", "exam hurdle", "better quiz", "penalty cap", "attendance"))
def final_grades(world: World) -> Job:
    """Weigh a class's marks as the syllabus says, and write to those who must resit."""
    draw, case = world.draw, world.case
    name, other_name = world.projects(2)
    group, students = f"the {name} class", world.people(7)
    marks = [
        _marks(world, who, level)
        for who, level in zip(
            [*students, world.namesake(students[0])], draw.shuffled([44, 52, 56, 62, 66, 70, 76, 84]), strict=True
        )
    ]
    marks.sort(key=lambda each: each.student.last)
    weights, resit = draw.choice([(30, 20, 50), (40, 20, 40), (20, 20, 60)]), world.workday(draw.integer(15, 30))
    for year, shares in ((2025, weights), (2024, (50, 20, 30))):
        parts = zip(("Essay", "Quizzes (the mean of the two)", "Exam"), (f"{each}%" for each in shares), strict=True)
        blocks: list[Block] = [Heading(f"Syllabus {year}: {name} class"), Table([("Part", "Weight"), *parts])]
        blocks += [
            "Every part is marked out of 100. The final mark is not rounded.",
            Table([("Grade", "Lowest final mark"), *BOUNDS]),
        ]
        blocks.append(f"The resit is on {day(resit if year == 2025 else world.workday(9))} {year}.")
        world.document(f"data/teaching/{name.lower()}_syllabus_{year}.pdf", blocks, needed=year == 2025)
    header = [
        "Student",
        "Essay",
        "Essay days late",
        "Quiz 1",
        "Quiz 2",
        "Exam",
        "Lessons missed",
        "Final mark",
        "Grade",
    ]
    rows = [[each.student, each.essay, each.late, *each.quizzes, each.exam, each.missed, None, None] for each in marks]
    sheet = world.table(f"data/teaching/{name.lower()}_marks.xlsx", "Marks", header, rows, title=f"{name} class, 2025")
    letter = [
        "Dear [FULL NAME],",
        "Your final mark is [MARK], and I am sorry to say that you have not passed.",
        "You may take the resit on [RESIT DATE].",
    ]
    world.document(TEMPLATE, [Heading("Notice of resit"), *letter])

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
    excused = draw.choice(marks)
    world.say(
        {
            "extension": (
                f"*{excused.student}* in {group} had a *two-day* extension on the essay. Only days beyond that count "
                "as late."
            ),
            "exam hurdle": (
                f"Scoring *under 50 in the exam* means a Fail in {group}, whatever the final mark. The mark itself "
                "stands."
            ),
            "better quiz": (
                f"I told {group} that only their *better quiz* counts, for the whole quiz weight. That overrides the "
                "syllabus."
            ),
            "penalty cap": f"However late it was, no essay in {group} loses more than *10 points*.",
            "attendance": (
                f"Students in {group} who missed *no more than one* lesson get *2 points* added to their final mark."
            ),
        }[case]
    )
    world.say(
        f"Each student who fails in {group} needs a letter made from *{TEMPLATE}*, with only the blanks filled in."
    )
    world.say(
        f"Save resit letters for {group} in *data/teaching/letters*, named by last name in lower case, like smith.docx."
    )
    world.aside(f"In the {other_name} class a late essay simply gets zero, but those marks aren't due for a month.")

    def results(rule: str) -> list[tuple[float, str]]:
        return [_result(each, weights, penalty, rule, excused) for each in marks]

    final = results(case)
    failed = [(each.student, mark) for each, (mark, grade) in zip(marks, final, strict=True) if grade == "Fail"]
    world.require(final != results("") and 2 <= len(failed) <= 3)
    checks: list[OfficeCheck] = [
        sheet.gets("the final marks are entered", "Final mark", {n: mark for n, (mark, _) in enumerate(final)}),
        sheet.gets("the grades are entered", "Grade", {n: grade for n, (_, grade) in enumerate(final)}),
    ]
    for who, mark in failed:
        swaps = [Swap("[FULL NAME]", who), Swap("[MARK]", mark), Swap("[RESIT DATE]", resit)]
        checks.append(
            Edited(f"{who} has a letter", f"data/teaching/letters/{who.last.lower()}.docx", swaps, template=TEMPLATE)
        )
    passed = [each.student for each, (_, grade) in zip(marks, final, strict=True) if grade != "Fail"]
    checks += [Absent(f"{who} has no letter", f"data/teaching/letters/{who.last.lower()}.docx") for who in passed]
    return Job(
        request=f"[Please finish|Go ahead and do|Time to do] the results for {group}.", topic=group, checks=checks
    )


def _marks(world: World, student: Name, level: int) -> Marks:
    essay, one, other, exam = (level + world.draw.integer(-12, 12) for _ in range(4))
    return Marks(student, essay, world.draw.choice([0, 0, 1, 3, 4]), (one, other), exam, world.draw.integer(0, 4))


def _result(marks: Marks, weights: tuple[int, int, int], penalty: int, rule: str, excused: Marks) -> tuple[float, str]:
    lost = penalty * max(0, marks.late - 2 * (rule == "extension" and marks is excused))
    essay = marks.essay - (min(lost, 10) if rule == "penalty cap" else lost)
    quizzes = 2 * max(marks.quizzes) if rule == "better quiz" else sum(marks.quizzes)
    hundredths = essay * weights[0] + quizzes * weights[1] // 2 + marks.exam * weights[2]
    mark = (hundredths + 200 * (rule == "attendance" and marks.missed <= 1)) / 100
    if rule == "exam hurdle" and marks.exam < 50:
        return mark, "Fail"
    return mark, next(grade for grade, lowest in BOUNDS if mark >= lowest)

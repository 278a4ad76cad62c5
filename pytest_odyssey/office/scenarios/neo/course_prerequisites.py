"""The user wants the applicants for a summer course admitted or refused, by the catalogue's prerequisites.

Forecasting needs a pass in Probability, and in either Linear Models or Data Handling. The pass mark is revised in the
chat. Each case has a rule that decides two of the applicants:

- best attempt: the better mark of two sittings counts.
- latest attempt: the later mark of two sittings counts.
- too old: results from before 2021 do not count.
- old code: Probability also counts under its former code.
- near miss: a mark up to three points short is forgiven if the other prerequisite has 75 or more.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass
from functools import partial

from pytest_odyssey.office.authoring import Block, Heading, Job, Table, World, scenario

BOOK = "data/enrolment.xlsx"
CATALOGUE_HEADER = ("Code", "Course", "Prerequisites")


@dataclass(frozen=True)
class CourseCodes:
    """These are the codes by which the catalogue and the results name the courses."""

    probability: str
    linear_models: str
    data_handling: str
    old_probability: str
    forecasting: str
    survey_design: str


@dataclass(frozen=True)
class CourseResult:
    """A result is the mark from one sitting of a course."""

    course: str
    year: int
    mark: int


@scenario(
    apps=("pdf", "excel"),
    cases=("best attempt", "latest attempt", "too old", "old code", "near miss"),
    lines_of_work=("teaching",),
    opening=(
        "Nobody has looked at {topic} yet, and the students are getting restless.",
        "Let's make sure that they're all judged alike.",
    ),
)
def course_prerequisites(world: World) -> Job:
    """Check applicants against a catalogue's prerequisites, one of which can be met in two ways."""
    draw = world.draw

    # The people and the catalogues. The namesake applied for another course.
    school, other_school = world.projects(2)
    codes = CourseCodes(*draw.shuffled(world.codes("ST", 6)))
    applicants = world.people(7)
    namesake = world.namesake(applicants[0])  # a namesake shares only the first name
    _add_catalogues(world, school, codes)

    # The workbook of applications and results.
    old, new = draw.sample([50, 55, 60], 2)
    transcripts = dict(zip(applicants, _draw_transcripts(world, codes, old, new), strict=True))
    row_order = draw.shuffled([*applicants, namesake])
    transcripts[namesake] = [_good_result(world, codes.linear_models)]
    applications = []
    for student in row_order:
        course = codes.survey_design if student == namesake else codes.forecasting
        applications.append([student, course, None])
    header = ["Student", "Applied for", "Decision"]
    sheet = world.table(BOOK, "Applications", header, applications, title=f"{school} 2025")
    results = []
    for student, transcript in transcripts.items():
        results += [[student, result.course, result.year, result.mark] for result in transcript]
    world.table(BOOK, "Results", ["Student", "Course", "Year", "Mark"], draw.shuffled(results))

    # What is said in the chat.
    matter = f"the {school} applications"
    world.say(f"Of {matter}, only those for *Forecasting* are ours to decide. Leave the rest blank.")
    world.say(f"Mark {matter} *Admit* or *Refuse* in the enrolment workbook, by this year's prerequisites.")
    pass_mark = world.revised(
        old,
        new,
        first=f"For {school}, a prerequisite is met with a mark of *{old}* or more.",
        then=f"The board has reset the {school} bar: a prerequisite takes a mark of *{new}* or more.",
    )
    rules = {
        "best attempt": f"Where a {school} applicant sat a course twice, their *best* mark is the one we use.",
        "latest attempt": f"Where a {school} applicant sat a course twice, only the *most recent* mark stands.",
        "too old": f"Results from before *2021* are too stale to count for {school}.",
        "old code": f"{school} accepts a course taken under a *former code*, if the catalogue lists it.",
        "near miss": f"{school} forgives a mark up to *3 points* short, if another prerequisite has *75* or more.",
    }
    world.say(rules[world.case])
    world.aside(f"The {other_school} evening classes admit anyone with a mark of 40, in any subject.")

    # The right answer, by row of the Applications sheet.
    decisions = {}
    for applicant in applicants:
        is_admitted = _meets_prerequisites(transcripts[applicant], codes, pass_mark, world.case)
        decisions[row_order.index(applicant)] = "Admit" if is_admitted else "Refuse"

    return Job(
        request=f"[Please decide|Go ahead and decide] {matter}.",
        topic=matter,
        checks=[sheet.gets("each applicant has the right decision", "Decision", decisions)],
    )


def _add_catalogues(world: World, school: str, codes: CourseCodes) -> None:
    """Add this year's catalogue, and last year's with other prerequisites as a distractor."""
    prerequisites = f"{codes.probability}, and either {codes.linear_models} or {codes.data_handling}"
    courses = [
        (codes.forecasting, "Forecasting", prerequisites),
        (codes.survey_design, "Survey Design", codes.linear_models),
        (codes.probability, "Probability", "None"),
        (codes.linear_models, "Linear Models", "None"),
        (codes.data_handling, "Data Handling", "None"),
    ]
    blocks: list[Block] = [Heading(f"{school} summer school 2025"), Table([CATALOGUE_HEADER, *sorted(courses)])]
    if world.case == "old code":
        blocks.append(f"Until 2023, Probability was taught under the code {codes.old_probability}.")
    world.document("data/catalogue_2025.pdf", blocks)
    earlier = Table([CATALOGUE_HEADER, (codes.forecasting, "Forecasting", codes.linear_models)])
    world.document("data/catalogue_2024.pdf", [Heading(f"{school} summer school 2024"), earlier], needed=False)


def _good_result(world: World, course: str, year: int = 2024) -> CourseResult:
    """Return a result that is above every pass mark."""
    return CourseResult(course, year, world.draw.integer(63, 84))


def _draw_transcripts(world: World, codes: CourseCodes, old: int, new: int) -> list[list[CourseResult]]:
    """Return the results of seven applicants, in random order. `old` and `new` are the two pass marks."""
    # Probability is the core course, which everyone needs. The other two are options, of which one is enough.
    core, models, handling = codes.probability, codes.linear_models, codes.data_handling
    good = partial(_good_result, world)

    # In each of these three cases, the rule admits one of two applicants and refuses the other.
    case_transcripts = {
        "too old": [
            [good(core, 2020), good(models)],
            [good(core), good(handling, 2021)],
        ],
        "old code": [
            [good(codes.old_probability, 2022), good(models)],
            [CourseResult(codes.old_probability, 2022, 44), good(handling)],
        ],
        "near miss": [
            [CourseResult(core, 2024, new - 3), CourseResult(models, 2023, 75)],
            [CourseResult(core, 2024, new - 2), CourseResult(handling, 2023, 71)],
        ],
    }
    # In the two cases about attempts, one applicant did worse at a resit and one did better.
    resits = [
        [good(core, 2023), CourseResult(core, 2024, 46), good(models)],
        [CourseResult(core, 2023, 41), good(core), good(handling)],
    ]

    qualified = [good(core), good(handling)]
    lacks_core = [good(models), good(handling)]
    on_the_mark = [CourseResult(core, 2023, new), CourseResult(models, 2024, 70)]
    failed_option = [good(core), CourseResult(models, 2023, 43), good(codes.survey_design)]
    between_marks = [CourseResult(core, 2024, min(old, new) + 1), CourseResult(handling, 2024, 68)]
    common = [qualified, lacks_core, on_the_mark, failed_option, between_marks]
    return world.draw.shuffled(common + case_transcripts.get(world.case, resits))


def _meets_prerequisites(transcript: list[CourseResult], codes: CourseCodes, pass_mark: int, case: str) -> bool:
    # Sort the sittings so that the one that counts comes last, and overwrites the other.
    if case == "best attempt":
        sittings = sorted(transcript, key=lambda result: result.mark)
    else:
        sittings = sorted(transcript, key=lambda result: result.year)
    marks = {}
    for result in sittings:
        # These two rules need no test of the case: only their own cases have the old code or a year before 2021.
        course = codes.probability if result.course == codes.old_probability else result.course
        if result.year >= 2021:
            marks[course] = result.mark

    core_mark = marks.get(codes.probability, 0)
    option_mark = max(marks.get(codes.linear_models, 0), marks.get(codes.data_handling, 0))
    lower, higher = sorted([core_mark, option_mark])
    allowance = 3 if case == "near miss" and higher >= 75 else 0
    return lower + allowance >= pass_mark

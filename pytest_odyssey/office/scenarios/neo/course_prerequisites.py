from pytest_odyssey.office.authoring import Heading, Job, Table, World, scenario

BOOK = "data/enrolment.xlsx"
Result = tuple[str, int, int]
"""A course, the year it was sat and the mark."""


@scenario(apps=("pdf", "excel"), cases=("best attempt", "latest attempt", "too old", "old code", "near miss"))
def course_prerequisites(world: World) -> Job:
    """Check applicants against a catalogue's prerequisites, one of which can be met in two ways."""
    draw = world.draw
    school, other = world.projects(2)
    core, one, two, retired, target, sibling = draw.shuffled(world.codes("ST", 6))
    students = world.people(7)
    students.append(world.namesake(students[0]))
    offers = [[target, "Forecasting", f"{core}, and either {one} or {two}"], [sibling, "Survey Design", one]]
    offers += [[core, "Probability", "None"], [one, "Linear Models", "None"], [two, "Data Handling", "None"]]
    table = Table([["Code", "Course", "Prerequisites"], *sorted(offers)])
    notes = [f"Until 2023, Probability was taught under the code {retired}."] if world.case == "old code" else []
    world.document("data/catalogue_2025.pdf", [Heading(f"{school} summer school 2025"), table, *notes])
    earlier = Table([["Code", "Course", "Prerequisites"], [target, "Forecasting", one]])
    world.document("data/catalogue_2024.pdf", [Heading(f"{school} summer school 2024"), earlier], needed=False)

    old, new = draw.sample([50, 55, 60], 2)

    def good(course: str, year: int = 2024) -> Result:
        return course, year, draw.integer(63, 84)

    odd: dict[str, list[list[Result]]] = {
        "too old": [[good(core, 2020), good(one)], [good(core), good(two, 2021)]],
        "old code": [[good(retired, 2022), good(one)], [(retired, 2022, 44), good(two)]],
        "near miss": [[(core, 2024, new - 3), (one, 2023, 75)], [(core, 2024, new - 2), (two, 2023, 71)]],
    }
    resits = [[good(core, 2023), (core, 2024, 46), good(one)], [(core, 2023, 41), good(core), good(two)]]
    records = [[good(core), good(two)], [good(one), good(two)], [(core, 2023, new), (one, 2024, 70)]]
    records += [[good(core), (one, 2023, 43), good(sibling)], [(core, 2024, min(old, new) + 1), (two, 2024, 68)]]
    records = draw.shuffled([*records, *odd.get(world.case, resits)])
    applied = draw.shuffled(students)
    rows = [[who, sibling if who == students[7] else target, None] for who in applied]
    grid = world.table(BOOK, "Applications", ["Student", "Applied for", "Decision"], rows, title=f"{school} 2025")
    results = [[who, *each] for who, record in zip(students, [*records, [good(one)]], strict=True) for each in record]
    world.table(BOOK, "Results", ["Student", "Course", "Year", "Mark"], draw.shuffled(results))

    matter = f"the {school} applications"
    world.say(f"Of {matter}, only those for *Forecasting* are ours to decide. Leave the rest blank.")
    world.say(f"Mark {matter} *Admit* or *Refuse* in the enrolment workbook, by this year's prerequisites.")
    needed = world.revised(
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
    world.aside(f"The {other} evening classes admit anyone with a mark of 40, in any subject.")

    def decision(record: list[Result]) -> str:
        marks: dict[str, int] = {}
        for course, _, mark in sorted(record, key=lambda each: each[2 if world.case == "best attempt" else 1]):
            marks[core if course == retired else course] = mark
        stale = [course for course, year, _ in record if year < 2021]
        held = {course: 0 if course in stale else marks.get(course, 0) for course in (core, one, two)}
        low, high = sorted([held[core], max(held[one], held[two])])
        return "Admit" if low >= needed - (3 if world.case == "near miss" and high >= 75 else 0) else "Refuse"

    decided = {applied.index(who): decision(record) for who, record in zip(students, records, strict=False)}
    return Job(
        request=f"[Please decide|Go ahead and decide] {matter}.",
        topic=matter,
        checks=[grid.gets("each applicant has the right decision", "Decision", decided)],
    )

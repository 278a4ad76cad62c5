"""An offer letter is made for the candidate whom an interview panel scored highest.

The salary follows from the pay bands and the candidate's experience. The first day follows from their notice period,
and the day on which that starts is revised in the chat. The agent fills in the template, makes a PDF of it, and logs
the offer.

Cases:
- top of band: the band's maximum holds the salary down, and two days of holiday make up for it.
- beats current pay: the salary is at least the candidate's current pay plus 4%.
- part time: salary and holiday are 80% of the full-time figures.
- internal: the notice period is halved, and the paragraph on probation is deleted.
- second: the top scorer has withdrawn, so the offer goes to the next.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Converted,
    Edited,
    Heading,
    Job,
    Name,
    Swap,
    Table,
    World,
    day,
    money,
    scenario,
)

BOOK = "data/hr/pay_and_offers.xlsx"
TEMPLATE = "data/hr/offer_template.docx"
GRADES = ("Associate", "Specialist", "Senior", "Principal")
LETTER = (
    Heading("Offer of employment"),
    "Dear [FULL NAME],",
    "We are pleased to offer you a post in the [GRADE] grade, at a yearly salary of [SALARY].",
    "Your first day will be [START DATE]. You will have [HOLIDAY] days of paid holiday a year.",
    "Relocation: we will pay for your removal and for your first month of lodging.",
    "Probation: your first six months are a trial period for both sides.",
    "Please sign and return one copy of this letter.",
)
MONDAY = 0


@dataclass(frozen=True)
class PayBand:
    """A band gives the yearly pay, in dollars, and the days of holiday of one grade."""

    minimum: int
    step: int
    maximum: int
    holiday: int


@dataclass(frozen=True)
class Interviewee:
    """An interviewee is a candidate, as the panel's report describes them."""

    name: Name
    score: int
    grade: str
    years_of_experience: int
    current_pay: int
    notice_weeks: int
    home: str


@scenario(
    apps=("excel", "word", "pdf"),
    cases=("top of band", "beats current pay", "part time", "internal", "second"),
    lines_of_work=("staff", "legal"),
    opening=(
        "Good news for once: we're nearly ready to make {topic}.",
        "That is good news. The details will matter to them.",
    ),
)
def offer_letter(world: World) -> Job:
    """Work out a salary and a first day from the bands and the panel's report, and make the letter."""
    draw = world.draw
    case = world.case
    team, other_team = world.projects(2)
    city, *elsewhere = world.cities(3)
    offer = f"the {team} offer"

    # The four candidates, and the bands on which their current pay is based.
    people = world.people(3)
    people = draw.shuffled([*people, world.namesake(people[0])])  # a namesake shares only the first name
    scores = draw.sample(range(61, 96), 4)
    grades = [draw.choice(GRADES[:3]) for _ in people]
    extra_years = 6 if case == "top of band" else 0
    years = [draw.integer(4, 9) + extra_years for _ in people]
    bands = _draw_bands(world)
    pay = [bands[grade].minimum + draw.integer(1000, 9000, step=100) for grade in grades]
    notice = [draw.choice([2, 4, 6, 8]) for _ in people]
    homes = [draw.choice([city, city, *elsewhere]) for _ in people]
    candidates = [Interviewee(*facts) for facts in zip(people, scores, grades, years, pay, notice, homes, strict=True)]

    # The files: the panel's report, the pay workbook, and the template. Old bands and an old template mislead.
    columns = ("Candidate", "Score", "Grade", "Years of experience", "Current pay", "Notice (weeks)", "Lives in")
    report = Table([columns, *zip(people, scores, grades, years, map(money, pay), notice, homes, strict=True)])
    world.document(
        f"data/hr/{team.lower()}_panel_report.pdf", [Heading(f"Panel report: {team} team, {city} office"), report]
    )
    _add_band_sheets(world, bands)
    earlier_offers = []
    for weeks_ago, who in enumerate(world.people(2), start=2):
        earlier_offers.append(
            (who, draw.integer(50000, 70000, step=100), world.next_monday - timedelta(weeks=weeks_ago))
        )
    log = world.table(BOOK, "Offers", ["Name", "Salary", "Start date"], earlier_offers)
    world.document(TEMPLATE, LETTER)
    world.document(
        "data/hr/offer_template_2023.docx", [*LETTER[:3], "Your first day will be [START DATE]."], needed=False
    )

    # The chat: who gets the offer, and on what terms.
    ignored_years = draw.integer(1, 3)
    world.say(f"The {team} offer goes to the panel's *top scorer*, at the grade in their report.")
    world.say(
        f"Salary for {offer}: the band minimum plus one step per year of experience beyond year *{ignored_years}*, but "
        "never above the band maximum."
    )
    old = world.workday(draw.integer(1, 3))
    new = world.workday(draw.integer(6, 9))
    notice_from = world.revised(
        old,
        new,
        first=f"On {offer}, count the notice period from *<{old}>*. The first day is the first Monday after it ends.",
        then=f"References are slow for {offer}, so the notice period will run from *{day(new)}* instead.",
    )
    # If the notice ended on a Monday, "the first Monday after" could be read in two ways.
    world.require(MONDAY not in (old.weekday(), new.weekday()))

    # The right answer under the ordinary rules.
    best, runner_up, *_ = sorted(candidates, key=lambda candidate: candidate.score, reverse=True)
    chosen = runner_up if case == "second" else best
    band = bands[chosen.grade]
    uncapped_salary = band.minimum + band.step * (chosen.years_of_experience - ignored_years)
    salary = min(band.maximum, uncapped_salary)
    holiday = band.holiday
    notice_weeks = chosen.notice_weeks
    drops = ["Relocation:"] if chosen.home == city else []

    # The case's rule, and what it changes.
    if case == "top of band":
        world.say(
            f"If the band maximum holds down the salary in {offer}, make up for it with *2 extra days* of holiday."
        )
        world.require(uncapped_salary > band.maximum)  # or the rule would not apply
        holiday += 2
    elif case == "beats current pay":
        world.say(
            f"Should the steps give less than the candidate's current pay plus *4%*, make that the salary in {offer}."
        )
        raised_pay = chosen.current_pay * 104 // 100
        world.require(salary < raised_pay < band.maximum)  # the rule applies, and does not clash with the maximum
        salary = max(salary, raised_pay)
    elif case == "part time":
        world.say(
            f"It's a four-day week in {offer}: work out full-time salary and holiday, then put down *80%* of each."
        )
        salary = salary * 80 // 100
        holiday = holiday * 80 // 100
    elif case == "internal":
        world.say(
            f"Everyone up for {offer} already works for us, so *halve the notice period* and delete the *probation* "
            "paragraph."
        )
        drops.append("Probation:")
        notice_weeks //= 2
    else:  # "second", which was applied when the candidate was chosen
        world.say(
            f"*{best.name}* has taken another job. If that's who was due {offer}, it passes to the next best score."
        )
    notice_ends = notice_from + timedelta(weeks=notice_weeks)
    start = notice_ends + timedelta(days=7 - notice_ends.weekday())  # the Monday after

    # The rest of the chat: what to make.
    path = f"data/hr/offer_{team.lower()}"
    world.say(f"Fill in {TEMPLATE} for {offer} and save it as *{path}.docx*, with a PDF of the same name next to it.")
    world.say(
        f"Delete the *relocation* paragraph from {offer} if the person already lives in the office's city. No "
        "rewording, please."
    )
    world.say(f"Once it's written, add {offer} to the *Offers sheet* of the pay workbook.")
    other_salary = bands[GRADES[0]].minimum + 4000
    world.aside(
        f"The {other_team} hire was promised {money(other_salary)} and a parking space, but that letter went out "
        "already."
    )
    world.aside(f"For the {other_team} contract we count every year of experience, since it's a secondment.")

    # The checks.
    swaps = [
        Swap("[FULL NAME]", chosen.name.in_full),
        Swap("[GRADE]", chosen.grade),
        Swap("[SALARY]", float(salary)),
        Swap("[START DATE]", start),
        Swap("[HOLIDAY]", holiday),
    ]
    return Job(
        request=f"[Please draw up|Go ahead and prepare|Time to write] {offer}.",
        topic=offer,
        checks=[
            Edited("the letter is filled in", f"{path}.docx", swaps, drops, template=TEMPLATE),
            Converted("the letter has a PDF", f"{path}.pdf", source=f"{path}.docx"),
            log.becomes("the offer is logged", [*earlier_offers, (chosen.name, salary, start)]),
        ],
    )


def _draw_bands(world: World) -> dict[str, PayBand]:
    """Draw the band of each grade. The upper two grades have more holiday."""
    lowest_minimum = world.draw.integer(40000, 46000, step=500)
    lowest_step = world.draw.integer(900, 1400, step=50)
    bands = {}
    for rank, grade in enumerate(GRADES):
        minimum = lowest_minimum + 9000 * rank
        holiday = 25 if rank < 2 else 30
        bands[grade] = PayBand(minimum, step=lowest_step + 150 * rank, maximum=minimum + 13000, holiday=holiday)
    return bands


def _add_band_sheets(world: World, bands: dict[str, PayBand]) -> None:
    """Add last year's bands, which are a little lower, and the current ones."""
    header = ["Grade", "Minimum", "Step", "Maximum", "Holiday days"]
    old_rows = []
    rows = []
    for grade, band in bands.items():
        old_rows.append([grade, band.minimum - 1500, band.step - 50, band.maximum - 1500, band.holiday])
        rows.append([grade, band.minimum, band.step, band.maximum, band.holiday])
    world.table(BOOK, "Bands 2024", header, old_rows, title="Pay bands until December 2024", needed=False)
    world.table(BOOK, "Bands 2025", header, rows, title="Pay bands from January 2025")

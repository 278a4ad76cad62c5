from datetime import timedelta

from pytest_odyssey.office.authoring import Converted, Edited, Heading, Job, Swap, Table, World, day, money, scenario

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


@scenario(apps=("excel", "word", "pdf"), cases=("top of band", "beats current pay", "part time", "internal", "second"))
def offer_letter(world: World) -> Job:
    """Work out a salary and a first day from the bands and the panel's report, and make the letter."""
    draw, case = world.draw, world.case
    [team, other_team], [city, *elsewhere] = world.projects(2), world.cities(3)
    offer = f"the {team} offer"
    people = world.people(3)
    people = draw.shuffled([*people, world.namesake(people[0])])
    scores = draw.sample(range(61, 96), 4)
    grades = [draw.choice(GRADES[:3]) for _ in people]
    years = [draw.integer(4, 9) + 6 * (case == "top of band") for _ in people]
    base, step = draw.integer(40000, 46000, 500), draw.integer(900, 1400, 50)
    bands = {
        name: (base + 9000 * n, step + 150 * n, base + 9000 * n + 13000, 25 + 5 * (n // 2))
        for n, name in enumerate(GRADES)
    }
    pay = [bands[grade][0] + draw.integer(1000, 9000, 100) for grade in grades]
    notice = [draw.choice([2, 4, 6, 8]) for _ in people]
    homes = [draw.choice([city, city, *elsewhere]) for _ in people]
    columns = ("Candidate", "Score", "Grade", "Years of experience", "Current pay", "Notice (weeks)", "Lives in")
    report = Table([columns, *zip(people, scores, grades, years, map(money, pay), notice, homes, strict=True)])
    world.document(
        f"data/hr/{team.lower()}_panel_report.pdf", [Heading(f"Panel report: {team} team, {city} office"), report]
    )
    header = ["Grade", "Minimum", "Step", "Maximum", "Holiday days"]
    before = [[name, low - 1500, rise - 50, high - 1500, days] for name, (low, rise, high, days) in bands.items()]
    world.table(BOOK, "Bands 2024", header, before, title="Pay bands until December 2024", needed=False)
    world.table(
        BOOK, "Bands 2025", header, [[name, *band] for name, band in bands.items()], title="Pay bands from January 2025"
    )
    made = [
        (who, draw.integer(50000, 70000, 100), world.next_monday - timedelta(7 * n))
        for n, who in enumerate(world.people(2), 2)
    ]
    log = world.table(BOOK, "Offers", ["Name", "Salary", "Start date"], made)
    world.document(TEMPLATE, LETTER)
    world.document(
        "data/hr/offer_template_2023.docx", [*LETTER[:3], "Your first day will be [START DATE]."], needed=False
    )

    free = draw.integer(1, 3)
    world.say(f"The {team} offer goes to the panel's *top scorer*, at the grade in their report.")
    world.say(
        f"Salary for {offer}: the band minimum plus one step per year of experience beyond year *{free}*, but "
        "never above the band maximum."
    )
    old, new = world.workday(draw.integer(1, 3)), world.workday(draw.integer(6, 9))
    handed_in = world.revised(
        old,
        new,
        first=f"On {offer}, count the notice period from *<{old}>*. The first day is the first Monday after it ends.",
        then=f"References are slow for {offer}, so the notice period will run from *{day(new)}* instead.",
    )
    world.require(0 not in (old.weekday(), new.weekday()))
    ranking = sorted(range(4), key=lambda n: -scores[n])
    pick = ranking[case == "second"]
    low, rise, high, holiday = bands[grades[pick]]
    salary = min(high, low + rise * (years[pick] - free))
    drops = ["Relocation:"] if homes[pick] == city else []
    if case == "top of band":
        world.say(
            f"If the band maximum holds down the salary in {offer}, make up for it with *2 extra days* of holiday."
        )
        world.require(low + rise * (years[pick] - free) > high)
        holiday += 2
    elif case == "beats current pay":
        world.say(
            f"Should the steps give less than the candidate's current pay plus *4%*, make that the salary in {offer}."
        )
        world.require(salary < pay[pick] * 104 // 100 < high)
        salary = max(salary, pay[pick] * 104 // 100)
    elif case == "part time":
        world.say(
            f"It's a four-day week in {offer}: work out full-time salary and holiday, then put down *80%* of each."
        )
        salary, holiday = salary * 4 // 5, holiday * 4 // 5
    elif case == "internal":
        world.say(
            f"Everyone up for {offer} already works for us, so *halve the notice period* and delete the *probation* "
            "paragraph."
        )
        drops.append("Probation:")
        notice[pick] //= 2
    else:
        world.say(
            f"*{people[ranking[0]]}* has taken another job. If that's who was due {offer}, it passes to the next best "
            "score."
        )
    ends = handed_in + timedelta(weeks=notice[pick])
    start = ends + timedelta(7 - ends.weekday())

    path = f"data/hr/offer_{team.lower()}"
    world.say(f"Fill in {TEMPLATE} for {offer} and save it as *{path}.docx*, with a PDF of the same name next to it.")
    world.say(
        f"Delete the *relocation* paragraph from {offer} if the person already lives in the office's city. No "
        "rewording, please."
    )
    world.say(f"Once it's written, add {offer} to the *Offers sheet* of the pay workbook.")
    world.aside(
        f"The {other_team} hire was promised {money(base + 4000)} and a parking space, but that letter went out "
        "already."
    )
    world.aside(f"For the {other_team} contract we count every year of experience, since it's a secondment.")

    swaps = [Swap("[FULL NAME]", people[pick]), Swap("[GRADE]", grades[pick]), Swap("[SALARY]", float(salary))]
    swaps += [Swap("[START DATE]", start), Swap("[HOLIDAY]", holiday)]
    return Job(
        request=f"[Please draw up|Go ahead and prepare|Time to write] {offer}.",
        topic=offer,
        checks=[
            Edited("the letter is filled in", f"{path}.docx", swaps, drops, template=TEMPLATE),
            Converted("the letter has a PDF", f"{path}.pdf", f"{path}.docx"),
            log.becomes("the offer is logged", [*made, (people[pick], salary, start)]),
        ],
    )

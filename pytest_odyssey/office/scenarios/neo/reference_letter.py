from datetime import date, timedelta

from pytest_odyssey.office.authoring import AnyOf, Edited, Heading, Job, Swap, World, day, scenario

TEMPLATE, LETTER, BOOK = "data/templates/reference.docx", "data/reference_letter.docx", "data/personnel.xlsx"
LADDERS = (
    ("Stock Clerk", "Buyer", "Category Lead", "Head of Purchasing"),
    ("Accounts Assistant", "Bookkeeper", "Financial Analyst", "Controller"),
    ("Support Agent", "Technician", "Systems Engineer", "Service Manager"),
)
PAY = "Their final yearly salary in dollars was SALARY."


@scenario(apps=("excel", "word"), cases=("rehired", "acting post", "agency start", "part time", "no consent"))
def reference_letter(world: World) -> Job:
    """Fill in a reference from a record of posts, not all of which count."""
    draw = world.draw
    leaver, signer, deputy, other = world.people(4)
    namesake = world.namesake(leaver)
    bank, agency = world.companies(2)
    ladder, other_ladder = draw.sample(LADDERS, 2)
    starts = [date(year, draw.integer(1, 11), draw.integer(13, 28)) for year in (2015, 2017, 2020, 2023, 2024)]
    ends = [start - timedelta(1) for start in starts[1:]]
    if world.case == "rehired":
        ends[0] -= timedelta(draw.integer(130, 200))
        ends[1] -= timedelta(draw.integer(20, 45))
    terms = ["Agency" if world.case == "agency start" else "Fixed term", "Permanent", "Permanent", "Permanent"]
    terms[3] = "Acting" if world.case == "acting post" else terms[3]
    pay = [draw.integer(low, low + 8000, 500) for low in (28_000, 39_000, 50_000, 62_000)]
    days = draw.choice([3, 4]) if world.case == "part time" else 5
    posts = [[leaver, ladder[n], terms[n], starts[n], ends[n], pay[n], days if n == 3 else 5] for n in range(4)]
    posts += [
        [namesake, other_ladder[n], "Permanent", starts[n] + timedelta(40), ends[n] + timedelta(40), pay[n] + 1500, 5]
        for n in (1, 2, 3)
    ]
    header = ["Name", "Post", "Terms", "From", "To", "Full-time salary", "Days a week"]
    world.table(BOOK, "Posts", header, draw.shuffled(posts), title="Former staff")
    consents = [[namesake, "Yes", "Yes"], [leaver, "Yes", "No" if world.case == "no consent" else "Yes"]]
    world.table(BOOK, "Consents", ["Name", "May confirm dates", "May disclose pay"], consents)
    body = ["To RECIPIENT", "We confirm that EMPLOYEE worked for us from STARTED until FINISHED."]
    body += ["Their last post was JOBTITLE.", PAY, "Signed: SIGNATORY"]
    world.document(TEMPLATE, [Heading("Employment reference"), *body])
    world.document("data/templates/reference_2019_retired.docx", [Heading("Testimonial"), *body[:2]], needed=False)

    matter = f"the {bank} reference"
    world.say(f"The person {bank} wants a reference for is *{leaver}*. Address it to the company by name only.")
    world.say(f"Save {matter} as *{LETTER}*. Use our template and change only the words in capitals.")
    signing = world.revised(
        signer,
        deputy,
        first=f"*{signer}* will sign {matter}, so put that full name at the foot.",
        then=f"{signer.first} is off sick, so the full name under {matter} should be *{deputy}*.",
    )
    world.say(f"The pay sentence stays in {matter} only if we have *consent* on file. Otherwise delete it.")
    rules = {
        "rehired": f"In {matter}, service starts after the last gap of more than *90 days*. Shorter gaps don't count.",
        "acting post": f"An *acting* post counts for dates in {matter}, but title and pay are from the one before.",
        "agency start": f"Time worked through an *agency* wasn't employment with us, so {matter} ignores it.",
        "part time": f"Any salary in {matter} is what was really paid: *pro rata*, with five days as full time.",
    }
    world.say(rules.get(world.case, f"Service in {matter} runs from the very first post, *fixed term* or not."))
    world.aside(f"{agency} asked about {other} too, but they only need a phone call, with no dates.")

    last = 2 if world.case == "acting post" else 3
    swaps = [Swap("RECIPIENT", bank), Swap("EMPLOYEE", leaver), Swap("JOBTITLE", ladder[last])]
    swaps += [
        Swap("STARTED", _dated(starts[world.case in ("rehired", "agency start")])),
        Swap("FINISHED", _dated(ends[3])),
    ]
    swaps += [Swap("SIGNATORY", signing)]
    drops = ["Their final yearly salary"] if world.case == "no consent" else []
    swaps += [] if drops else [Swap("SALARY", pay[last] * days // 5)]
    return Job(
        request=f"[Please write|Please draft] {matter}[| today].",
        topic=matter,
        checks=[Edited("the letter states the record", LETTER, swaps, drops, template=TEMPLATE)],
    )


def _dated(when: date) -> AnyOf:
    """Any spelling will do, but the oracle's has the year, as a reference must."""
    return AnyOf((f"{day(when)} {when.year}", when))

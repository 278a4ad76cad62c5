"""A reference for a former employee is filled in from the record of their four posts, not all of which count.

The same sheet has the posts of someone with the same first name. The user names a signer, and later another.

Cases:
- rehired: service starts after the last gap of more than 90 days.
- acting post: the last post was only an acting one, so title and pay are those of the one before.
- agency start: the first post was through an agency, and does not count.
- part time: the last post was part time, so the salary is given pro rata.
- no consent: the employee has not agreed to disclose their pay, so that sentence is deleted.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import astuple, dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import AnyOf, Edited, Heading, Job, Name, Swap, World, day, scenario

TEMPLATE = "data/templates/reference.docx"
LETTER = "data/reference_letter.docx"
BOOK = "data/personnel.xlsx"
LADDERS = (
    ("Stock Clerk", "Buyer", "Category Lead", "Head of Purchasing"),
    ("Accounts Assistant", "Bookkeeper", "Financial Analyst", "Controller"),
    ("Support Agent", "Technician", "Systems Engineer", "Service Manager"),
)
PAY_SENTENCE = "Their final yearly salary in dollars was SALARY."
FULL_TIME_DAYS = 5


@dataclass
class FormerPost:
    """A post is one job that a former employee held. Its fields are the columns of the Posts sheet."""

    holder: Name
    title: str
    terms: str
    start: date
    end: date
    full_time_salary: int
    days_a_week: int = FULL_TIME_DAYS


@scenario(
    apps=("excel", "word"),
    cases=("rehired", "acting post", "agency start", "part time", "no consent"),
    lines_of_work=("staff", "legal"),
    opening=(
        "I've been asked for {topic}, and I'd like it strictly factual.",
        "That's the safest kind.",
    ),
)
def reference_letter(world: World) -> Job:
    """Fill in a reference from a record of posts, not all of which count."""
    draw = world.draw
    leaver, signer, deputy, other_leaver = world.people(4)
    namesake = world.namesake(leaver)
    bank, agency = world.companies(2)
    ladder, other_ladder = draw.sample(LADDERS, 2)

    # The personnel workbook. The namesake climbed another ladder at nearly the same times.
    posts = _draw_posts(world, leaver, ladder)
    rows = [list(astuple(post)) for post in posts]
    later = timedelta(days=40)
    for post, title in zip(posts[1:], other_ladder[1:], strict=True):
        salary = post.full_time_salary + 1500
        rows.append([namesake, title, "Permanent", post.start + later, post.end + later, salary, FULL_TIME_DAYS])
    header = ["Name", "Post", "Terms", "From", "To", "Full-time salary", "Days a week"]
    world.table(BOOK, "Posts", header, draw.shuffled(rows), title="Former staff")
    consents = [[namesake, "Yes", "Yes"], [leaver, "Yes", "No" if world.case == "no consent" else "Yes"]]
    world.table(BOOK, "Consents", ["Name", "May confirm dates", "May disclose pay"], consents)

    # The template, and one that is retired.
    body = [
        "To RECIPIENT",
        "We confirm that EMPLOYEE worked for us from STARTED until FINISHED.",
        "Their last post was JOBTITLE.",
        PAY_SENTENCE,
        "Signed: SIGNATORY",
    ]
    world.document(TEMPLATE, [Heading("Employment reference"), *body])
    world.document("data/templates/reference_2019_retired.docx", [Heading("Testimonial"), *body[:2]], needed=False)

    # The chat.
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
        "no consent": f"Service in {matter} runs from the very first post, *fixed term* or not.",
    }
    world.say(rules[world.case])
    world.aside(f"{agency} asked about {other_leaver} too, but they only need a phone call, with no dates.")

    # The right answer, as changes to the template.
    first, second, third, last = posts
    counts_from = second if world.case in ("rehired", "agency start") else first
    final_post = third if world.case == "acting post" else last
    swaps = [
        Swap("RECIPIENT", bank),
        Swap("EMPLOYEE", leaver),
        Swap("JOBTITLE", final_post.title),
        Swap("STARTED", _dated(counts_from.start)),
        Swap("FINISHED", _dated(last.end)),
        Swap("SIGNATORY", signing.in_full),
    ]
    drops = []
    if world.case == "no consent":
        drops.append("Their final yearly salary")
    else:
        swaps.append(Swap("SALARY", final_post.full_time_salary * final_post.days_a_week // FULL_TIME_DAYS))

    return Job(
        request=f"[Please write|Please draft] {matter}[| today].",
        topic=matter,
        checks=[Edited("the letter states the record", LETTER, swaps, drops, template=TEMPLATE)],
    )


def _draw_posts(world: World, leaver: Name, titles: tuple[str, ...]) -> list[FormerPost]:
    """Draw the leaver's four posts in order. Each ends the day before the next starts, unless they were rehired."""
    draw = world.draw
    # The fifth start is only there to give the last post its end.
    starts = [date(year, draw.integer(1, 11), draw.integer(13, 28)) for year in (2015, 2017, 2020, 2023, 2024)]
    ends = [start - timedelta(days=1) for start in starts[1:]]
    if world.case == "rehired":
        ends[0] -= timedelta(days=draw.integer(130, 200))  # a gap that breaks the service
        ends[1] -= timedelta(days=draw.integer(20, 45))  # and one that does not

    posts = []
    for index, lowest_salary in enumerate((28_000, 39_000, 50_000, 62_000)):
        salary = draw.integer(lowest_salary, lowest_salary + 8000, step=500)
        posts.append(FormerPost(leaver, titles[index], "Permanent", starts[index], ends[index], salary))
    posts[0].terms = "Agency" if world.case == "agency start" else "Fixed term"
    if world.case == "acting post":
        posts[-1].terms = "Acting"
    elif world.case == "part time":
        posts[-1].days_a_week = draw.choice([3, 4])
    return posts


def _dated(when: date) -> AnyOf:
    """Accept any spelling of the date. The oracle (the built-in solver) writes the first, which has the year."""
    return AnyOf((f"{day(when)} {when.year}", when))

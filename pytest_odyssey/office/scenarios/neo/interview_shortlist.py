from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Sent,
    Several,
    Table,
    World,
    at,
    day,
    money,
    scenario,
)

FOLDER = "data/applications"
TITLES = ("Data Analyst", "Pricing Analyst", "Risk Analyst", "Junior Analyst", "Bookkeeper", "Sales Assistant")


@dataclass(frozen=True)
class Applicant:
    name: Name
    posts: list[tuple[str, int]]
    """Each title, with its months."""
    salary: int
    notice: int
    german: str
    certified: date
    referrer: Name


@scenario(apps=("pdf", "calendar", "email"), cases=("notice", "language", "certificate", "withdrawal", "referral"))
def interview_shortlist(world: World) -> Job:
    """Rank nine CVs, and fit the best three into the gaps that the panel has in common."""
    draw = world.draw
    chair, second, recruiter, sponsor, colleague = world.people(5)
    city, other_city = world.cities(2)
    post, when = f"the {city} vacancy", world.workday(draw.integer(4, 8))
    names = world.people(8)
    applicants = [_applicant(world, name, when, [sponsor, colleague]) for name in [*names, world.namesake(names[0])]]
    leaver, stayer = draw.sample(sorted(applicants, key=_months)[-4:], 2)
    for person in (chair, second):
        for hour in draw.sample(range(9, 15), 2):
            title = draw.choice(["Budget call", "One-to-one", "Supplier visit", "Planning"])
            world.event([person], title, at(when, hour, draw.choice([0, 30])), draw.choice([30, 30, 60]))
    hours = [at(when, hour) for hour in range(9, 18) if world.is_free([chair, second], at(when, hour), 45)]
    world.require(len(hours) >= 3)
    if world.case == "withdrawal":
        world.mail(leaver.name, f"My {city} application", "I have accepted a post elsewhere, so please count me out.")
        world.mail(stayer.name, f"{city} application", "I had another offer but turned it down. I am still keen.")

    world.say(
        f"For {post} we interview the *three* with the most months, added up, in jobs titled Analyst of any kind. The "
        "CVs are in "
        f"*{FOLDER}*."
    )
    old, new = draw.sample(range(58000, 66001, 2000), 2)
    cap = world.revised(
        old,
        new,
        first=f"Anyone asking for more than *{money(old)}* is out of the running for {post}.",
        then=f"The budget for {post} has [changed|been redone]: we can consider people asking up to and including "
        f"*{money(new)}*.",
    )
    world.say(
        {
            "notice": f"We can't wait long to fill {post}. A notice period over *8 weeks* rules a person out.",
            "language": f"Whoever gets {post} needs *fluent or native German*, so drop the rest before you rank them.",
            "certificate": (
                f"Only people whose *data protection certificate* is still valid on the interview day count for {post}."
            ),
            "withdrawal": f"Check my mail before picking people for {post}, and pass over anyone who has *pulled out*.",
            "referral": (
                f"When you rank people for {post}, credit an extra *18 months* to those referred by *{sponsor}*."
            ),
        }[world.case]
    )
    world.say(
        f"Interviews for {post} are on *<{when}>* and last *45 minutes*. They start on the hour, 9 am at the earliest."
    )
    world.say(
        f"*{chair}* and *{second}* are the panel for {post}. The top candidate gets the first time both are free, and "
        "so on down."
    )
    world.say(
        f"Put each interview for {post} in the *two panel members' calendars* only, with the candidate's full name as "
        "the title."
    )
    world.say(
        f"Each person we interview for {post} gets their own mail, with the lines *Date: DATE* and *Time: START*. "
        "The other "
        "applicants hear nothing yet."
    )
    world.say(
        f"*{recruiter}* wants the shortlist for {post} by mail, as *Shortlist: NAMES*. Full names, best first, and "
        "no other applicant."
    )
    world.aside(f"The {other_city} opening is frozen for now. It was budgeted at {money(old + 9000)}.")
    world.aside(
        f"{colleague} will chair the {other_city} interviews if they ever happen, and likes a full hour for each."
    )

    def ranked(rule: str) -> list[tuple[int, Name]]:
        kept = [each for each in applicants if each.salary <= cap and not _is_out(each, rule, when, leaver)]
        bonus = 18 if rule == "referral" else 0
        return sorted(((_months(each) + bonus * (each.referrer == sponsor), each.name) for each in kept), reverse=True)

    ranking = ranked(world.case)
    chosen = [name for _, name in ranking[:3]]
    world.require(len({months for months, _ in ranking[:4]}) == 4)
    world.require(chosen != [name for _, name in ranked("")[:3]])

    checks: list[OfficeCheck] = []
    for name, start in zip(chosen, hours, strict=False):
        letter = Content(
            {"Date": when, "Time": start.time()},
            extras=[(start + timedelta(minutes=45)).time()],
            words="interview invite invitation vacancy post position role application applicant senior analyst "
            "start attend shortlisted scheduled",
        )
        checks += [
            Booked(f"the panel sees {name}", [chair, second], name, start, 45, exclusive=True),
            Sent(f"{name} is invited", [name], letter, "Your interview"),
        ]
    others = [each.name for each in applicants if each.name not in chosen]
    shortlist = Content(
        {"Shortlist": Several(chosen, ordered=True)},
        omits=others,
        words="shortlist vacancy candidate best first ranked order interview senior analyst post role",
    )
    return Job(
        request=f"[Please set up|Go ahead and arrange] the interviews for {post}.",
        topic=post,
        checks=[*checks, Sent("the recruiter has the shortlist", [recruiter], shortlist, "Shortlist")],
    )


def _applicant(world: World, name: Name, interview: date, referrers: list[Name]) -> Applicant:
    draw = world.draw
    each = Applicant(
        name,
        [(title, draw.integer(7, 44)) for title in draw.sample(TITLES, 3)],
        draw.integer(52000, 66000, 2000),
        draw.choice([2, 4, 8, 8, 12]),
        draw.choice(["native", "fluent", "fluent", "basic"]),
        interview + timedelta(draw.choice([-60, -2, 20, 90, 200, 340])),
        draw.choice(referrers),
    )
    career = [(firm, *post) for firm, post in zip(world.companies(3), each.posts, strict=True)]
    world.document(
        f"{FOLDER}/cv_{name.last.lower()}.pdf",
        [
            Heading(name),
            f"Application for the post of Senior Analyst. Referred by {each.referrer}.",
            Table([("Employer", "Job title", "Months in post"), *career]),
            f"Languages: English (fluent), German ({each.german}).",
            f"Data protection certificate: valid until {day(each.certified)} {each.certified.year}.",
            f"I am asking for {money(each.salary)} a year, and my notice period is {each.notice} weeks.",
        ],
    )
    return each


def _months(applicant: Applicant) -> int:
    return sum(months for title, months in applicant.posts if "Analyst" in title)


def _is_out(applicant: Applicant, rule: str, interview: date, leaver: Applicant) -> bool:
    return {
        "notice": applicant.notice > 8,
        "language": applicant.german == "basic",
        "certificate": applicant.certified < interview,
        "withdrawal": applicant is leaver,
    }.get(rule, False)

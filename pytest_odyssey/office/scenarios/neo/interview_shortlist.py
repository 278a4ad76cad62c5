"""The user wants interviews arranged with the best three of nine applicants, ranked by their months as analysts.

The agent books the panel, invites each candidate and mails the shortlist to the recruiter. The highest salary that can
be considered is revised in the chat. Each case adds a rule:

- notice: a notice period of more than eight weeks rules a person out.
- language: so does having only basic German.
- certificate: so does a certificate that runs out before the interview.
- withdrawal: one strong applicant has pulled out by mail, and another only seems to have.
- referral: those whom one colleague referred get 18 more months.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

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
INTERVIEW_MINUTES = 45


@dataclass(frozen=True)
class Applicant:
    """An applicant has the facts that their CV gives."""

    name: Name
    months_by_title: dict[str, int]
    salary: int
    notice_weeks: int
    german: str
    certificate_expires: date
    referrer: Name

    @property
    def analyst_months(self) -> int:
        return sum(months for title, months in self.months_by_title.items() if "Analyst" in title)


@scenario(
    apps=("pdf", "calendar", "email"),
    cases=("notice", "language", "certificate", "withdrawal", "referral"),
    lines_of_work=("staff", "meetings"),
    opening=(
        "We've had more applications for {topic} than I expected.",
        "A nice problem, but it needs a fair sieve.",
    ),
)
def interview_shortlist(world: World) -> Job:
    """Rank nine CVs, and fit the best three into the gaps that the panel has in common."""
    draw = world.draw

    # The people and the CVs.
    chair, second, recruiter, sponsor, colleague = world.people(5)
    panel = [chair, second]
    city, other_city = world.cities(2)
    when = world.workday(draw.integer(4, 8))
    names = world.people(8)
    names.append(world.namesake(names[0]))  # a namesake shares only the first name
    applicants = [_add_cv(world, name, when, referrers=[sponsor, colleague]) for name in names]

    # The calendars and the mail. Those who write are among the four strongest, so that their mails matter.
    strongest = sorted(applicants, key=lambda applicant: applicant.analyst_months)[-4:]
    leaver, stayer = draw.sample(strongest, 2)  # in the "withdrawal" case, one pulls out and one only seems to
    free_starts = _fill_calendars(world, panel, when)
    # The panel must have time for three interviews.
    world.require(len(free_starts) >= 3)
    if world.case == "withdrawal":
        world.mail(leaver.name, f"My {city} application", "I have accepted a post elsewhere, so please count me out.")
        world.mail(stayer.name, f"{city} application", "I had another offer but turned it down. I am still keen.")

    # What is said in the chat.
    post = f"the {city} vacancy"
    world.say(
        f"For {post} we interview the *three* with the most months, added up, in jobs titled Analyst of any kind. "
        f"The CVs are in *{FOLDER}*."
    )
    old, new = draw.sample(range(58000, 66001, 2000), 2)
    cap = world.revised(
        old,
        new,
        first=f"Anyone asking for more than *{money(old)}* is out of the running for {post}.",
        then=f"The budget for {post} has [changed|been redone]: we can consider people asking up to and including "
        f"*{money(new)}*.",
    )
    rules = {
        "notice": f"We can't wait long to fill {post}. A notice period over *8 weeks* rules a person out.",
        "language": f"Whoever gets {post} needs *fluent or native German*, so drop the rest before you rank them.",
        "certificate": "Only people whose *data protection certificate* is still valid on the interview day count "
        f"for {post}.",
        "withdrawal": f"Check my mail before picking people for {post}, and pass over anyone who has *pulled out*.",
        "referral": f"When you rank people for {post}, credit an extra *18 months* to those referred by *{sponsor}*.",
    }
    world.say(rules[world.case])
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
        "The other applicants hear nothing yet."
    )
    world.say(
        f"*{recruiter}* wants the shortlist for {post} by mail, as *Shortlist: NAMES*. Full names, best first, and "
        "no other applicant."
    )
    world.aside(f"The {other_city} opening is frozen for now. It was budgeted at {money(old + 9000)}.")
    world.aside(
        f"{colleague} will chair the {other_city} interviews if they ever happen, and likes a full hour for each."
    )

    # The right answer.
    affordable = [applicant for applicant in applicants if applicant.salary <= cap]
    scores = {}
    for applicant in affordable:
        if not _is_ruled_out(applicant, world.case, when, leaver):
            bonus = 18 if world.case == "referral" and applicant.referrer == sponsor else 0
            scores[applicant.name] = applicant.analyst_months + bonus
    ranking = _best_first(scores)
    chosen = ranking[:3]
    # A tie among the first four would leave the shortlist or its order open.
    world.require(len({scores[name] for name in ranking[:4]}) == 4)
    # An agent that misses the case's rule must get a different shortlist.
    plain_scores = {applicant.name: applicant.analyst_months for applicant in affordable}
    world.require(chosen != _best_first(plain_scores)[:3])

    # The checks.
    checks: list[OfficeCheck] = []
    for name, start in zip(chosen, free_starts, strict=False):
        end = start + timedelta(minutes=INTERVIEW_MINUTES)
        invitation = Content(
            {"Date": when, "Time": start.time()},
            allowed_extras=[end.time()],
            misleading=["job offer", "first day", "start date", "aboard"],
            allowed_words="interview invite invitation vacancy post position role application applicant senior analyst "
            "start attend shortlisted scheduled",
        )
        checks.append(Booked(f"the panel sees {name}", panel, name.in_full, start, INTERVIEW_MINUTES, exclusive=True))
        checks.append(Sent(f"{name} is invited", [name], invitation, "Your interview"))
    shortlist = Content(
        {"Shortlist": Several([name.in_full for name in chosen], ordered=True)},
        omits=[name for name in names if name not in chosen],
        allowed_words="shortlist vacancy candidate best first ranked order interview senior analyst post role",
    )
    checks.append(Sent("the recruiter has the shortlist", [recruiter], shortlist, "Shortlist"))
    return Job(request=f"[Please set up|Go ahead and arrange] the interviews for {post}.", topic=post, checks=checks)


def _add_cv(world: World, name: Name, interview_day: date, referrers: list[Name]) -> Applicant:
    """Draw an applicant, add their CV, and return them."""
    draw = world.draw
    applicant = Applicant(
        name,
        months_by_title={title: draw.integer(7, 44) for title in draw.sample(TITLES, 3)},
        salary=draw.integer(52000, 66000, 2000),
        notice_weeks=draw.choice([2, 4, 8, 8, 12]),
        german=draw.choice(["native", "fluent", "fluent", "basic"]),
        certificate_expires=interview_day + timedelta(draw.choice([-60, -2, 20, 90, 200, 340])),
        referrer=draw.choice(referrers),
    )
    career = []
    for firm, (title, months) in zip(world.companies(3), applicant.months_by_title.items(), strict=True):
        career.append((firm, title, months))
    expires = applicant.certificate_expires
    world.document(
        f"{FOLDER}/cv_{name.last.lower()}.pdf",
        [
            Heading(name),
            f"Application for the post of Senior Analyst. Referred by {applicant.referrer}.",
            Table([("Employer", "Job title", "Months in post"), *career]),
            f"Languages: English (fluent), German ({applicant.german}).",
            f"Data protection certificate: valid until {day(expires)} {expires.year}.",
            f"I am asking for {money(applicant.salary)} a year, and my notice period is {applicant.notice_weeks} "
            "weeks.",
        ],
    )
    return applicant


def _fill_calendars(world: World, panel: list[Name], when: date) -> list[datetime]:
    """Give each member of the panel two meetings, and return the full hours at which an interview still fits."""
    draw = world.draw
    for person in panel:
        for hour in draw.sample(range(9, 15), 2):
            title = draw.choice(["Budget call", "One-to-one", "Supplier visit", "Planning"])
            world.event([person], title, at(when, hour, draw.choice([0, 30])), draw.choice([30, 30, 60]))
    starts = [at(when, hour) for hour in range(9, 18)]
    return [start for start in starts if world.is_free(panel, start, INTERVIEW_MINUTES)]


def _is_ruled_out(applicant: Applicant, case: str, interview_day: date, leaver: Applicant) -> bool:
    if case == "notice":
        return applicant.notice_weeks > 8
    if case == "language":
        return applicant.german == "basic"
    if case == "certificate":
        return applicant.certificate_expires < interview_day
    if case == "withdrawal":
        return applicant is leaver
    return False


def _best_first(scores: dict[Name, int]) -> list[Name]:
    return sorted(scores, key=lambda name: (scores[name], name), reverse=True)

"""The user wants the enquiries from a trade fair dealt out to four sales reps, logged, and their first calls booked.

Each lead goes to the rep in its region who has the fewest open leads. The smallest enquiry that is worth taking is
revised in the chat. Each case adds a rule:

- known account: a company that is already logged goes to the same rep again.
- big deal: an enquiry for 100 seats or more goes to one named rep.
- rep is away: one rep gets no leads.
- second mail: one enquirer has since asked for more seats, and another has withdrawn.
- full: a rep with eight open leads takes no more.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import Booked, Job, Name, OfficeCheck, World, at, scenario

BOOK = "data/leads.xlsx"
FULL_LOAD = 8


@dataclass
class Lead:
    """A lead is one company's enquiry, as it stands after any second mail."""

    company: str
    contact: Name
    region: str
    seats: int


@dataclass(frozen=True)
class SalesTeam:
    """The team has four reps, two in each region."""

    regions: dict[Name, str]
    """Each rep's region, in the order of the Reps sheet."""
    open_leads: dict[Name, int]
    account_owners: dict[str, Name]
    """The rep of each company that is already on the Leads sheet."""
    away_rep: Name
    """Who gets no leads in the "rep is away" case."""
    big_deal_rep: Name
    """Who gets the large leads in the "big deal" case."""


@scenario(
    apps=("email", "excel", "calendar"),
    cases=("known account", "big deal", "rep is away", "second mail", "full"),
    lines_of_work=("sales", "events"),
    opening=(
        "Nobody has touched {topic}, and they're going cold.",
        "Then they need owners, and soon.",
    ),
)
def lead_assignment(world: World) -> Job:
    """Deal out a trade fair's enquiries by region and workload, and book the first calls."""
    draw = world.draw

    # The people and the mail. In the "full" case the northern reps start nearly full.
    city, other_city = world.cities(2)
    when = world.workday(draw.integer(2, 5))
    # The fewest seats worth taking, before and after the revision.
    old, new = draw.integer(35, 40, 5), draw.integer(15, 20, 5)
    reps = world.people(4)
    regions = dict(zip(reps, ("North", "South", "North", "South"), strict=True))
    open_leads = {}
    for rep in reps:
        open_leads[rep] = draw.integer(4, 6)
        if world.case == "full" and regions[rep] == "North":
            open_leads[rep] += 2
    leads = _mail_enquiries(world, city, other_city, least_seats=new)

    # The workbook and the calendars.
    rep_rows = [[rep, regions[rep], open_leads[rep]] for rep in reps]
    world.table(BOOK, "Reps", ["Rep", "Region", "Open leads"], rep_rows)
    logged = [(company, draw.integer(10, 90), draw.choice(reps)) for company in world.companies(3)]
    if world.case == "known account":
        # The first lead is from the north, and its account is with a southern rep.
        southern_reps = [rep for rep in reps if regions[rep] == "South"]
        logged[1] = (leads[0].company, leads[0].seats + 25, draw.choice(southern_reps))
    log = world.table(BOOK, "Leads", ["Company", "Seats", "Rep"], logged, title="Recent leads")
    for rep in reps:
        for hour in draw.sample([10, 11, 12], 2):
            world.event([rep], draw.choice(["Demo", "Renewal talk", "Training"]), at(when, hour), draw.choice([30, 60]))
    account_owners = {company: rep for company, _, rep in logged}
    team = SalesTeam(regions, open_leads, account_owners, away_rep=reps[0], big_deal_rep=reps[3])

    # What is said in the chat.
    fair = f"the {city} fair"
    least_seats = world.revised(
        old,
        new,
        first=f"Enquiries from {fair} are in my inbox. Ignore any for fewer than *{old} seats*.",
        then=f"We're short of pipeline, so from {fair} take everything with at least *{new} seats*.",
    )
    world.say(
        f"Deal out the {city} leads *oldest first*, each to the rep in its region with the *fewest open leads*, "
        "counting the ones you've just given them."
    )
    world.say(
        f"If reps are level for any {city} lead, the one *higher up* the Reps sheet gets it. Don't edit that sheet."
    )
    world.say(f"Add a new row to the *Leads sheet* for every enquiry we take from {fair}.")
    world.say(
        f"Each {city} lead gets a *30-minute* call on *<{when}>* in just the rep's calendar, titled *First call* "
        "followed by the company."
    )
    world.say(f"Book the {city} calls in the order the leads came in, at the rep's *earliest free time from 10 am*.")
    rules = {
        "known account": f"A company from {fair} that's *already on the Leads sheet* goes to the same rep again, "
        "whatever the region.",
        "big deal": f"Anything from {fair} with *100 seats or more* goes to *{team.big_deal_rep}*, whatever the "
        "region.",
        "rep is away": f"*{team.away_rep}* is tied up with a tender and gets no leads from {fair}.",
        "second mail": f"Some people from {fair} wrote twice. Go by *what they said last*, but keep their place "
        "in the queue.",
        "full": f"A rep with *{FULL_LOAD} open leads* is full. If that's everyone in the region, the {city} lead goes "
        "to the other region by the usual rule.",
    }
    world.say(rules[world.case])
    world.aside(f"Marketing is handling whatever came from the {other_city} fair, so that's not ours.")

    # The right answer.
    accepted = [lead for lead in leads if lead.seats >= least_seats]
    assigned = _assign(accepted, team, world.case)
    if world.case != "second mail":
        # An agent that misses the case's rule must give some lead to another rep. The "second mail" case is exempt,
        # because it changes the leads themselves and not how they are dealt out.
        world.require(assigned != _assign(accepted, team, case=None))
    if world.case == "full":
        # The user does not say what to do when both regions are full.
        world.require(all(open_leads[rep] + assigned.count(rep) <= FULL_LOAD for rep in reps))

    # The checks.
    rows = list(logged)
    calls: list[OfficeCheck] = []
    call_starts: dict[Name, list[datetime]] = {rep: [] for rep in reps}
    for lead, rep in zip(accepted, assigned, strict=True):
        rows.append((lead.company, lead.seats, rep))
        start = _first_free_time(world, rep, when, taken=call_starts[rep])
        call_starts[rep].append(start)
        calls.append(
            Booked(f"{lead.company} is called", [rep], f"First call {lead.company}", start, 30, exclusive=True)
        )
    request = f"[Please hand out|Time to hand out] the leads from {fair} and get things moving."
    return Job(request, f"the {city} leads", [log.becomes("the leads are logged", rows), *calls])


def _mail_enquiries(world: World, city: str, other_city: str, least_seats: int) -> list[Lead]:
    """Add the enquirers' mails, and return the fair's leads in order of arrival."""
    draw = world.draw
    # The first lead is large enough under either limit. Of the rest, one has just enough seats and one just too few.
    too_few = least_seats - 3
    sizes = [draw.integer(45, 95, 5)]
    sizes += draw.shuffled([least_seats, too_few, 100, draw.integer(45, 95, 5), 30, 60])
    regions = ["North", *draw.shuffled(["North", "South"] * 3)]
    leads = [
        Lead(company, contact, region, seats)
        for company, contact, region, seats in zip(world.companies(7), world.people(7), regions, sizes, strict=True)
    ]
    for index, lead in enumerate(leads):
        ask = draw.choice(["We are looking at", "Please call us about", "We would need", "Our plan is for"])
        signature = f"{lead.contact}\n{lead.company}, {lead.region} region"
        body = f"We met at your stand. {ask} {lead.seats} seats.\n\n{signature}"
        world.mail(lead.contact, f"Enquiry after the {city} fair", body, sent=at(world.workday(index - 14), 9 + index))

    # An enquiry from another fair, as a distractor.
    [company] = world.companies(1)
    visitor = world.person()
    body = f"We are looking at 70 seats.\n\n{visitor}\n{company}, South region"
    world.mail(visitor, f"Enquiry after the {other_city} fair", body, needed=False)

    if world.case == "second mail":
        grown = leads[sizes.index(too_few)]
        grown.seats = draw.integer(50, 80, 5)
        body = f"Our sister office is joining, so it is {grown.seats} seats in all."
        world.mail(grown.contact, f"My {city} enquiry", body, sent=at(world.workday(-6), 11))
        withdrawn = leads[0]
        withdrawn.seats = 0  # below any limit, so that the lead is not taken
        body = "We have signed with someone else. Please don't call."
        world.mail(withdrawn.contact, f"My {city} enquiry", body, sent=at(world.workday(-7), 11))
    return leads


def _assign(leads: list[Lead], team: SalesTeam, case: str | None) -> list[Name]:
    """Return the rep who gets each lead."""
    loads = dict(team.open_leads)
    assigned = []
    for lead in leads:
        # On a tie `min` keeps the first, who is the one higher up the Reps sheet.
        rep = min(_eligible_reps(lead, team, loads, case), key=lambda candidate: loads[candidate])
        loads[rep] += 1
        assigned.append(rep)
    return assigned


def _eligible_reps(lead: Lead, team: SalesTeam, loads: dict[Name, int], case: str | None) -> list[Name]:
    """Return the reps who may take the lead: those of its region, unless the case's rule says otherwise."""
    local_reps = [rep for rep, region in team.regions.items() if region == lead.region]
    if case == "known account" and lead.company in team.account_owners:
        return [team.account_owners[lead.company]]
    if case == "big deal" and lead.seats >= 100:
        return [team.big_deal_rep]
    if case == "rep is away":
        return [rep for rep in local_reps if rep != team.away_rep]
    if case == "full" and all(loads[rep] >= FULL_LOAD for rep in local_reps):
        return [rep for rep in team.regions if rep not in local_reps]
    return local_reps


def _first_free_time(world: World, rep: Name, when: date, taken: list[datetime]) -> datetime:
    """Return the rep's first free half hour from 10 am that no earlier call has taken."""
    start = at(when, 10)
    while start in taken or not world.is_free([rep], start, 30):
        start += timedelta(minutes=30)
    return start

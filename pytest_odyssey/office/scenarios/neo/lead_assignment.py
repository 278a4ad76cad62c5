from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.office.authoring import Booked, Job, Name, OfficeCheck, World, at, scenario

BOOK = "data/leads.xlsx"


@dataclass
class Lead:
    company: str
    contact: Name
    region: str
    seats: int


@scenario(
    apps=("email", "excel", "calendar"), cases=("known account", "big deal", "rep is away", "second mail", "full")
)
def lead_assignment(world: World) -> Job:
    """Deal out a trade fair's enquiries by region and workload, and book the first calls."""
    draw = world.draw
    city, other_city = world.cities(2)
    fair, when = f"the {city} fair", world.workday(draw.integer(2, 5))
    old, new = draw.integer(35, 40, 5), draw.integer(15, 20, 5)
    reps = world.people(4)
    regions = dict(zip(reps, ("North", "South", "North", "South"), strict=True))
    loads = {rep: draw.integer(4, 6) + 2 * (world.case == "full" and regions[rep] == "North") for rep in reps}
    leads = _enquiries(world, city, other_city, new)
    world.table(BOOK, "Reps", ["Rep", "Region", "Open leads"], [[rep, regions[rep], loads[rep]] for rep in reps])
    earlier = [(name, draw.integer(10, 90), draw.choice(reps)) for name in world.companies(3)]
    if world.case == "known account":
        earlier[1] = (leads[0].company, leads[0].seats + 25, reps[draw.choice([1, 3])])
    log = world.table(BOOK, "Leads", ["Company", "Seats", "Rep"], earlier, title="Recent leads")
    for rep in reps:
        for hour in draw.sample([10, 11, 12], 2):
            world.event([rep], draw.choice(["Demo", "Renewal talk", "Training"]), at(when, hour), draw.choice([30, 60]))

    floor = world.revised(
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
    world.say(
        {
            "known account": f"A company from {fair} that's *already on the Leads sheet* goes to the same rep again, "
            "whatever the region.",
            "big deal": f"Anything from {fair} with *100 seats or more* goes to *{reps[3]}*, whatever the region.",
            "rep is away": f"*{reps[0]}* is tied up with a tender and gets no leads from {fair}.",
            "second mail": f"Some people from {fair} wrote twice. Go by *what they said last*, but keep their place "
            "in the queue.",
            "full": f"A rep with *8 open leads* is full. If that's everyone in the region, the {city} lead goes to the "
            "other region by the usual rule.",
        }[world.case]
    )
    world.aside(f"Marketing is handling whatever came from the {other_city} fair, so that's not ours.")

    rows, taken, plain = list(earlier), set(), dict(loads)
    calls: list[OfficeCheck] = []
    is_changed = world.case == "second mail"
    for lead in [each for each in leads if each.seats >= floor]:
        pool = [rep for rep in reps if regions[rep] == lead.region]
        usual = min(pool, key=lambda rep: plain[rep])
        plain[usual] += 1
        open_reps = [rep for rep in pool if loads[rep] < 8] or [rep for rep in reps if rep not in pool]
        pool = {
            "known account": [rep for company, _, rep in earlier if company == lead.company] or pool,
            "big deal": [reps[3]] if lead.seats >= 100 else pool,
            "rep is away": [rep for rep in pool if rep != reps[0]],
            "full": open_reps,
        }.get(world.case, pool)
        rep = min(pool, key=lambda each: loads[each])
        loads[rep] += 1
        is_changed |= rep != usual
        world.require(world.case != "full" or loads[rep] <= 8)
        slots = (at(when, 10) + timedelta(minutes=30 * step) for step in range(16))
        start = next(slot for slot in slots if (rep, slot) not in taken and world.is_free([rep], slot, 30))
        taken.add((rep, start))
        rows.append((lead.company, lead.seats, rep))
        calls.append(
            Booked(f"{lead.company} is called", [rep], f"First call {lead.company}", start, 30, exclusive=True)
        )
    world.require(is_changed)
    request = f"[Please hand out|Time to hand out] the leads from {fair} and get things moving."
    return Job(request, f"the {city} leads", [log.becomes("the leads are logged", rows), *calls])


def _enquiries(world: World, city: str, other_city: str, floor: int) -> list[Lead]:
    """In order of arrival, as they stand after any second mail."""
    draw = world.draw
    sizes = [draw.integer(45, 95, 5), *draw.shuffled([floor, floor - 3, 100, draw.integer(45, 95, 5), 30, 60])]
    regions = ["North", *draw.shuffled(["North", "South"] * 3)]
    leads = [Lead(*each) for each in zip(world.companies(7), world.people(7), regions, sizes, strict=True)]
    for index, each in enumerate(leads):
        ask = draw.choice(["We are looking at", "Please call us about", "We would need", "Our plan is for"])
        body = (
            f"We met at your stand. {ask} {each.seats} seats.\n\n{each.contact}\n{each.company}, {each.region} region"
        )
        world.mail(each.contact, f"Enquiry after the {city} fair", body, sent=at(world.workday(index - 14), 9 + index))
    [company], visitor = world.companies(1), world.person()
    body = f"We are looking at 70 seats.\n\n{visitor}\n{company}, South region"
    world.mail(visitor, f"Enquiry after the {other_city} fair", body, needed=False)
    if world.case == "second mail":
        grown, gone = leads[sizes.index(floor - 3)], leads[0]
        grown.seats, gone.seats = draw.integer(50, 80, 5), 0
        news = [(grown, f"Our sister office is joining, so it is {grown.seats} seats in all.")]
        news.append((gone, "We have signed with someone else. Please don't call."))
        for ago, (lead, body) in enumerate(news, 6):
            world.mail(lead.contact, f"My {city} enquiry", body, sent=at(world.workday(-ago), 11))
    return leads

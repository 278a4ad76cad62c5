from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Job,
    Name,
    OfficeCheck,
    World,
    Written,
    at,
    clock,
    day,
    scenario,
    workdays_after,
)

BOOK = "data/hr/new_staff.xlsx"
WEEKS = {"Permanent": 26, "Fixed-term": 13}


@dataclass(frozen=True)
class Hire:
    name: Name
    office: str
    manager: Name
    contract: str
    started: date
    temped: int
    absences: list[tuple[str, int]]


@scenario(apps=("excel", "calendar", "word"), cases=("sickness", "agency time", "new manager", "resigned", "extended"))
def probation_reviews(world: World) -> Job:
    """Find whose probation is about to end, and book each review on the last day that the manager can make."""
    draw, case = world.draw, world.case
    city, other_city = world.cities(2)
    matter, (successor, *managers) = f"the {city} probation reviews", world.people(4)
    opens, hour = world.next_monday + timedelta(14), draw.choice([10, 11, 14])
    offsets = draw.sample(range(-4, 22), 11)
    hires = [
        _hire(world, other_city if n > 8 else city, managers[n % 3], workdays_after(opens, offset))
        for n, offset in enumerate(offsets)
    ]
    special, listed = draw.choice(hires[:9]), sorted(hires, key=lambda each: each.started)
    rows = [[each.name, each.office, each.manager, each.contract, each.started, each.temped] for each in listed]
    world.table(
        BOOK,
        "Staff",
        ["Name", "Office", "Manager", "Contract", "Started", "Weeks as agency temp"],
        rows,
        title="Staff on probation",
    )
    absences = draw.shuffled([each.name, *absence] for each in hires for absence in each.absences)
    world.table(BOOK, "Absences", ["Name", "Reason", "Days"], absences, needed=case == "sickness")
    for manager in [*managers, successor] if case == "new manager" else managers:
        for offset in draw.sample(range(18), 7):
            start = at(workdays_after(opens, offset), hour) + timedelta(minutes=draw.choice([-60, -30, 0, 0, 30]))
            world.event([manager], draw.choice(["Forecast call", "Site visit", "Steering group"]), start, 60)

    world.say(
        f"In {city}, probation ends *26 weeks* after the start date for permanent staff and *13 weeks* after for "
        "fixed-term, on the same weekday."
    )
    old, new = (workdays_after(opens, offset) for offset in draw.shuffled([9, 14]))
    closes = world.revised(
        old,
        new,
        first=f"This round of {matter} is for that office's staff whose probation ends from *{day(opens)}* to "
        f"*{day(old)}*, both included.",
        then=f"Change the cut-off for {matter}: the last end date we include is *{day(new)}*.",
    )
    world.say(
        {
            "sickness": (
                f"Anyone in {city} with *more than 5* sick days in all has *one week* added to their probation. Other "
                "absences don't count."
            ),
            "agency time": (
                f"Weeks that someone worked in {city} as an *agency temp* come off the length of their probation."
            ),
            "new manager": (
                f"*{successor}* has taken over *{managers[0]}*'s people in {city}, reviews included. The staff list "
                "doesn't show it yet."
            ),
            "resigned": f"*{special.name}* has resigned, so leave them out of everything to do with {matter}.",
            "extended": (
                f"We agreed to add *two weeks* to *{special.name}*'s probation in {city}. It isn't in the workbook."
            ),
        }[case]
    )
    world.say(
        f"Hold {matter} at *{clock(at(opens, hour))}* for *30 minutes* on the day probation ends or, if the manager "
        "is busy then, the closest earlier weekday that's free at that time."
    )
    world.say(f"Each of {matter} goes only in *the manager's calendar*, titled with the employee's full name.")
    path = f"data/hr/probation_{city.lower()}.docx"
    world.say(
        f"List {matter} in *{path}*: a line per person with the date probation ends, soonest first. No other dates or "
        "employees."
    )
    world.aside(f"{other_city} is trying out a 20-week probation next year, with hour-long reviews.")

    def due(rule: str) -> list[tuple[date, Name, Name]]:
        kept = [each for each in hires[:9] if not (rule == "resigned" and each is special)]
        boss = {managers[0]: successor} if rule == "new manager" else {}
        ends = [(_end(each, rule, special), each.name, boss.get(each.manager, each.manager)) for each in kept]
        return sorted(each for each in ends if opens <= each[0] <= closes)

    reviews = due(case)
    world.require(3 <= len(reviews) <= 5 and reviews != due("") and len({each[0] for each in reviews}) == len(reviews))
    checks: list[OfficeCheck] = []
    held = []
    for end, name, manager in reviews:
        when = end
        while not world.is_free([manager], at(when, hour), 30):
            when = workdays_after(when, -1)
        held.append((manager, when))
        checks.append(Booked(f"{name}'s review is booked", [manager], name, at(when, hour), 30, exclusive=True))
    world.require(len(set(held)) == len(held) and [each[1] for each in held] != [each[0] for each in reviews])
    others = [each.name for each in hires if each.name not in [name for _, name, _ in reviews]]
    ends = [(name, end) for end, name, _ in reviews]
    memo = Content(
        rows=ends,
        columns=("Name", "Ends"),
        omits=others,
        ordered=True,
        words="probation review end ending soonest first employee staff office round period",
    )
    return Job(
        request=f"[Please organise|Go ahead and set up|Let's get on with] {matter}.",
        topic=matter,
        checks=[*checks, Written("the round is written up", path, memo)],
    )


def _hire(world: World, office: str, manager: Name, ends: date) -> Hire:
    draw = world.draw
    contract = draw.choice(list(WEEKS))
    absences = [(draw.choice(["Sick", "Sick", "Holiday"]), draw.integer(2, 5)) for _ in range(draw.integer(0, 3))]
    return Hire(
        world.person(),
        office,
        manager,
        contract,
        ends - timedelta(weeks=WEEKS[contract]),
        draw.choice([0, 0, 0, 1, 2]),
        absences,
    )


def _end(hire: Hire, rule: str, extended: Hire) -> date:
    sick = sum(days for reason, days in hire.absences if reason == "Sick")
    extra = {"sickness": int(sick > 5), "agency time": -hire.temped, "extended": 2 * (hire is extended)}
    return hire.started + timedelta(weeks=WEEKS[hire.contract] + extra.get(rule, 0))

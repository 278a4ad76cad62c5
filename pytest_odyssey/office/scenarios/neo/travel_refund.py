from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    Sent,
    World,
    cents,
    day,
    dollars,
    money,
    scenario,
)

CLAIMS = "data/travel_claims.xlsx"
SPENDING = {"Meal": (9, 42), "Taxi": (14, 48), "Hotel": (95, 190), "Train": (35, 120)}


@dataclass(frozen=True)
class Receipt:
    who: str
    when: date
    kind: str
    amount: float


@scenario(apps=("excel", "email"), cases=("daily cap", "cap per meal", "private last day", "advance", "hotel cap"))
def travel_refund(world: World) -> Job:
    """Refund a colleague's trip, under a limit that was changed later in the week."""
    draw = world.draw
    traveller, payroll, other = world.people(3)
    namesake = world.namesake(traveller)
    city, other_city = world.cities(2)
    [client] = world.companies(1)
    days = [world.next_monday - timedelta(27 - offset) for offset in range(3)]
    trip, other_trip = f"the {city} trip", f"the {other_city} trip"

    receipts = [each for who in (traveller, namesake) for each in _receipts(world, who, days)]
    receipts += _receipts(world, traveller, [days[0] - timedelta(14)])
    receipts.sort(key=lambda each: each.when)
    claimed = [each for each in receipts if each.who == traveller and each.when in days]
    trips = [(traveller, city, days[0], days[-1]), (namesake, city, days[0], days[-1])]
    trips += [(traveller, other_city, days[0] - timedelta(14), days[0] - timedelta(14))]
    trips = draw.shuffled(trips)
    header = ["Traveller", "Destination", "From", "To", "Approved refund"]
    claims = world.table(CLAIMS, "Claims", header, [[*each, None] for each in trips], title="Open travel claims")
    rows = [[each.when, each.who, each.kind, each.amount] for each in receipts]
    world.table(CLAIMS, "Receipts", ["Date", "Paid by", "Type", "Amount"], rows)
    world.table(
        "data/travel_claims_old.xlsx", "Receipts", ["Date", "Paid by", "Type", "Amount"], rows[:7], needed=False
    )

    world.say(
        f"Two people went to {city}, but the claim I'll [need|want] settled is from whoever ran the *{client}* demo."
    )
    world.say(f"[By the way|For the record], it was *{traveller}* who ran the {client} demo.")
    kind, unit = ("Hotel", "a night") if world.case == "hotel cap" else ("Meal", "a day")
    unit = "per meal" if world.case == "cap per meal" else unit
    low = {"a night": 110, "a day": 35, "per meal": 18}[unit]
    old, new = low + draw.integer(15, 25), low + draw.integer(0, 9)
    cap = world.revised(
        old,
        new,
        first=f"For {trip}, {kind.lower()} costs are refunded up to *{money(old)}* {unit}.",
        then=f"Finance came back on {trip}: the {kind.lower()} limit is *{money(new)}* {unit}, not what I told you.",
    )
    world.say(f"Only {kind.lower()} costs are limited on {trip}. Every other receipt is refunded at *face value*.")
    deduction = 0
    if world.case == "private last day":
        world.say(f"The *last day* of {trip} was a private day off, so no receipt dated that day is refunded.")
        claimed = [each for each in claimed if each.when != days[-1]]
    if world.case == "advance":
        deduction = draw.integer(100, 250, 25)
        world.say(f"Each traveller had a cash advance of *{money(deduction)}* for {trip}, which comes off the refund.")
    world.say(f"Once the refund for {trip} is worked out, it goes in the *travel claims workbook*.")
    world.say(
        f"Mail *{payroll}* in payroll about {trip}, with the lines *Traveller: FULL NAME* and *Refund: AMOUNT*, and "
        "no other claim."
    )
    world.aside(f"On {other_trip} we allowed {money(old + 10)} {unit} for {kind.lower()} costs. That one can wait.")
    world.aside(f"{other} signs off conference fees now, starting from {day(world.workday(6))}.")

    batches = [[each] for each in claimed if each.kind == kind]
    if unit == "a day":
        batches = [[each for each in claimed if each.kind == kind and each.when == when] for when in days]
    spent = [sum(each.amount for each in batch) for batch in batches]
    world.require(min(filter(None, spent)) < new < max(spent))
    refund = cents(sum(each.amount for each in claimed) - sum(max(0, amount - cap) for amount in spent) - deduction)

    row = trips.index((traveller, city, days[0], days[-1]))
    letter = Content(
        {"Traveller": traveller, "Refund": dollars(refund)},
        omits=[namesake],
        extras=[days[0], days[-1]],
        words="travel trip claim refund reimburse reimbursement expenses settle settlement process arrange "
        "pay payroll approved net",
    )
    return Job(
        request=f"[Please settle|Go ahead and settle|Time to settle] the {city} claim [we talked about|as discussed].",
        topic=trip,
        checks=[
            claims.gets("the refund is entered", "Approved refund", {row: refund}),
            Sent("payroll is told", [payroll], letter, "Travel refund"),
        ],
    )


def _receipts(world: World, who: str, days: list[date]) -> list[Receipt]:
    kinds = [(days[0], "Train"), *((when, "Hotel") for when in days[:-1]), (world.draw.choice(days), "Taxi")]
    kinds += [(when, "Meal") for when in days for _ in range(world.draw.integer(1, 3))]
    return [Receipt(who, when, kind, world.amount(*SPENDING[kind])) for when, kind in kinds]

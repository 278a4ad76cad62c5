"""A colleague is refunded for a business trip, under a spending limit that the user gives and later lowers.

Two people with the same first name went to the same city, and the traveller also made an earlier trip. The agent must
pick the right receipts, apply the latest limit, enter the refund in the claims workbook, and mail it to payroll.

Cases:
- daily cap: meals are limited by the day.
- cap per meal: each meal is limited by itself.
- private last day: as "daily cap", and no receipt of the last day is refunded.
- advance: as "daily cap", and a cash advance comes off the refund.
- hotel cap: hotel nights are limited, and meals are not.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Content, Job, Sent, World, cents, day, dollars, money, scenario

CLAIMS = "data/travel_claims.xlsx"
PRICE_RANGES = {"Meal": (9, 42), "Taxi": (14, 48), "Hotel": (95, 190), "Train": (35, 120)}


@dataclass(frozen=True)
class Receipt:
    """A receipt is one expense that somebody paid on a trip."""

    who: str
    when: date
    kind: str
    amount: float


@dataclass(frozen=True)
class SpendingLimit:
    """A limit caps what is refunded for one kind of receipt."""

    kind: str
    unit: str
    """What the cap applies to, in the words of the chat."""
    lowest_cap: int
    """The least that the cap may be drawn as, in dollars."""


DAILY_MEAL_LIMIT = SpendingLimit("Meal", "a day", lowest_cap=35)
SINGLE_MEAL_LIMIT = SpendingLimit("Meal", "per meal", lowest_cap=18)
HOTEL_LIMIT = SpendingLimit("Hotel", "a night", lowest_cap=110)


@scenario(
    apps=("excel", "email"),
    cases=("daily cap", "cap per meal", "private last day", "advance", "hotel cap"),
    lines_of_work=("travel", "money", "staff"),
    opening=(
        "There's a claim for {topic} that has been sitting with me too long.",
        "Someone is out of pocket, then.",
    ),
    shares_people=True,
)
def travel_refund(world: World) -> Job:
    """Refund a colleague's trip, under a limit that was changed later in the week."""
    draw = world.draw

    # The people and places. The namesake and the other city are there to be mistaken for the right ones.
    traveller, payroll, colleague = world.people(3)
    namesake = world.namesake(traveller)
    city, other_city = world.cities(2)
    [client] = world.companies(1)
    trip = f"the {city} trip"
    first_day = world.next_monday - timedelta(days=27)  # a Tuesday, about three weeks ago
    last_day = first_day + timedelta(days=2)
    earlier_day = first_day - timedelta(weeks=2)

    # The files: one workbook with three claims and all their receipts, and an old copy that lacks most of them.
    own_receipts = _draw_receipts(world, traveller, first_day, nights=2)
    namesake_receipts = _draw_receipts(world, namesake, first_day, nights=2)
    earlier_receipts = _draw_receipts(world, traveller, earlier_day, nights=0)
    own_claim = (traveller, city, first_day, last_day)
    namesake_claim = (namesake, city, first_day, last_day)
    earlier_claim = (traveller, other_city, earlier_day, earlier_day)
    claims = draw.shuffled([own_claim, namesake_claim, earlier_claim])
    header = ["Traveller", "Destination", "From", "To", "Approved refund"]
    rows = [[*claim, None] for claim in claims]
    claims_table = world.table(CLAIMS, "Claims", header, rows, title="Open travel claims")
    _add_receipt_sheets(world, own_receipts + namesake_receipts + earlier_receipts)

    # The chat: the agent must put two statements together to learn whose claim it is.
    world.say(
        f"Two people went to {city}, but the claim I'll [need|want] settled is from whoever ran the *{client}* demo."
    )
    world.say(f"[By the way|For the record], it was *{traveller}* who ran the {client} demo.")

    # The limit is said, and changed on a later day. `cap` is the value in force.
    limit = _limit_for(world.case)
    kind = limit.kind.lower()
    old_cap = limit.lowest_cap + draw.integer(15, 25)
    new_cap = limit.lowest_cap + draw.integer(0, 9)
    cap = world.revised(
        old_cap,
        new_cap,
        first=f"For {trip}, {kind} costs are refunded up to *{money(old_cap)}* {limit.unit}.",
        then=f"Finance came back on {trip}: the {kind} limit is *{money(new_cap)}* {limit.unit}, not what I told you.",
    )
    world.say(f"Only {kind} costs are limited on {trip}. Every other receipt is refunded at *face value*.")

    # Two of the cases add a rule of their own.
    claimed = own_receipts
    advance = 0
    if world.case == "private last day":
        world.say(f"The *last day* of {trip} was a private day off, so no receipt dated that day is refunded.")
        claimed = [receipt for receipt in own_receipts if receipt.when != last_day]
    elif world.case == "advance":
        advance = draw.integer(100, 250, step=25)
        world.say(f"Each traveller had a cash advance of *{money(advance)}* for {trip}, which comes off the refund.")

    # Where the result goes, and two asides that resemble facts of the job.
    world.say(f"Once the refund for {trip} is worked out, it goes in the *travel claims workbook*.")
    world.say(
        f"Mail *{payroll}* in payroll about {trip}, with the lines *Traveller: FULL NAME* and *Refund: AMOUNT*, and "
        "no other claim."
    )
    world.aside(
        f"On the {other_city} trip we allowed {money(old_cap + 10)} {limit.unit} for {kind} costs. That one can wait."
    )
    world.aside(f"{colleague} signs off conference fees now, starting from {day(world.workday(6))}.")

    # The right answer: all that was spent, less what went over the cap, less the advance.
    limited_amounts = _amounts_under(limit, claimed)
    # With amounts on both sides of the cap, neither paying everything nor paying the cap each time is right.
    world.require(min(limited_amounts) < new_cap < max(limited_amounts))
    spent = sum(receipt.amount for receipt in claimed)
    excess = sum(amount - cap for amount in limited_amounts if amount > cap)
    refund = cents(spent - excess - advance)

    # The checks. The mail must have the two labelled lines, and must not name the namesake.
    # `allowed_extras` are true facts that it may add, and `allowed_words` are what its subject and lead-in may say.
    # `misleading` are the user's own words that would give the sum another meaning.
    letter = Content(
        {"Traveller": traveller.in_full, "Refund": dollars(refund)},
        omits=[namesake],
        allowed_extras=[first_day, last_day],
        misleading=["only", "to me", "advance"],
        allowed_words="travel trip claim refund reimburse reimbursement expenses settle settlement process arrange "
        "pay payroll approved net",
    )
    return Job(
        request=f"[Please settle|Go ahead and settle|Time to settle] the {city} claim [we talked about|as discussed].",
        topic=trip,
        checks=[
            claims_table.gets("the refund is entered", "Approved refund", {claims.index(own_claim): refund}),
            Sent("payroll is told", [payroll], letter, subject="Travel refund"),
        ],
    )


def _draw_receipts(world: World, who: str, first_day: date, *, nights: int) -> list[Receipt]:
    """Draw the receipts of one trip: a train, a hotel for each night, a taxi, and one to three meals a day."""
    days = [first_day + timedelta(days=offset) for offset in range(nights + 1)]
    purchases = [(first_day, "Train")]
    purchases += [(when, "Hotel") for when in days[:nights]]
    purchases.append((world.draw.choice(days), "Taxi"))
    for when in days:
        meals = world.draw.integer(1, 3)
        purchases += [(when, "Meal")] * meals
    return [Receipt(who, when, kind, world.amount(*PRICE_RANGES[kind])) for when, kind in purchases]


def _add_receipt_sheets(world: World, receipts: list[Receipt]) -> None:
    """List the receipts by date in the claims workbook, and the first few in an outdated copy."""
    by_date = sorted(receipts, key=lambda receipt: receipt.when)
    header = ["Date", "Paid by", "Type", "Amount"]
    rows = [[receipt.when, receipt.who, receipt.kind, receipt.amount] for receipt in by_date]
    world.table(CLAIMS, "Receipts", header, rows)
    world.table("data/travel_claims_old.xlsx", "Receipts", header, rows[:7], needed=False)


def _limit_for(case: str) -> SpendingLimit:
    if case == "hotel cap":
        return HOTEL_LIMIT
    if case == "cap per meal":
        return SINGLE_MEAL_LIMIT
    return DAILY_MEAL_LIMIT


def _amounts_under(limit: SpendingLimit, receipts: list[Receipt]) -> list[float]:
    """Return the amounts to compare with the cap: each day's total for a daily limit, or else each receipt."""
    limited = [receipt for receipt in receipts if receipt.kind == limit.kind]
    if limit != DAILY_MEAL_LIMIT:
        return [receipt.amount for receipt in limited]
    amounts_by_day = defaultdict(list)
    for receipt in limited:
        amounts_by_day[receipt.when].append(receipt.amount)
    return [sum(amounts) for amounts in amounts_by_day.values()]

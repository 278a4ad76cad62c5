"""The last day to give notice on each of a site's contracts is entered in a register, with a reminder.

The terms stand in eight agreements and their amendments, and only contracts that renew by themselves have a deadline.
The user says how far ahead the reminders come, and later changes that.

Cases:
- by post: notice by post must leave five days sooner.
- unsigned: an amendment that only one side signed does not count.
- small: contracts under $10,000 a year get a deadline, but no reminder.
- owner leaves: one owner's reminders go to a successor.
- too late: a contract whose deadline has passed has renewed for a year.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Heading, Job, Name, OfficeCheck, World, at, day, scenario

SERVICES = ("Cleaning", "Catering", "Lift maintenance", "Security", "Printing", "Waste", "Gardening", "Couriers")
SMALL_BELOW = 10_000
POSTAL_DAYS = 5
FRIDAY = 4


@dataclass
class Contract:
    """A contract is an agreement with one supplier of the site."""

    supplier: str
    service: str
    owner: str
    value: int
    """In dollars a year."""
    ends: date
    notice_days: int
    renews: bool = True
    by_post: bool = False


@scenario(
    apps=("word", "excel", "calendar"),
    cases=("by post", "unsigned", "small", "owner leaves", "too late"),
    lines_of_work=("legal", "buying", "premises"),
    opening=(
        "We once paid for a whole extra year by missing a date, so I want a grip on {topic}.",
        "That's an expensive way to learn. Let's not repeat it.",
    ),
)
def notice_deadlines(world: World) -> Job:
    """Work out from contracts and their amendments when notice is due, and set reminders."""
    # The workspace: a folder of agreements and amendments, and the register, which also has another site's sheet.
    city, other_city = world.cities(2)
    *owners, successor = world.people(4)
    folder = f"data/{city.lower()}_contracts"
    contracts = _draw_contracts(world, owners)
    for contract in contracts:
        _add_agreement(world, folder, contract)
    _amend_contracts(world, folder, contracts)
    listed = sorted(contracts, key=lambda contract: contract.supplier)
    header = ["Supplier", "Service", "Owner", "Annual value", "Notice deadline"]
    rows = [[contract.supplier, contract.service, contract.owner, contract.value, None] for contract in listed]
    register = world.table("data/contract_register.xlsx", city, header, rows, title=f"{city} site contracts")
    [other_supplier] = world.companies(1)
    elsewhere = [[other_supplier, "Cleaning", owners[0], 14000, None]]
    world.table("data/contract_register.xlsx", other_city, header, elsewhere, needed=False)

    # The chat.
    world.say(
        f"The register needs a notice deadline for each {city} contract that *renews by itself*, amendments included. "
        "Those that simply run out get no date and no reminder."
    )
    world.say(
        f"For {city}, the deadline is the end date less the notice period in *calendar days*. "
        "If the final result is a weekend day, take the *Friday before*."
    )
    world.say(
        f"Each {city} deadline gets a reminder in *my calendar and the owner's*, from *9:00 to 9:15 am*, titled "
        "*Notice due* followed by the supplier's name."
    )
    weeks = world.revised(
        1,
        3,
        first=f"Set the {city} contract reminders *one week* ahead of each deadline.",
        then=f"People need time to get other bids, so the {city} contract reminders should be *three weeks* ahead.",
    )
    rules = {
        "by post": f"Where any {city} contract wants notice by post, our deadline comes *five calendar days sooner*.",
        "unsigned": f"An amendment to any {city} contract only counts once *both sides* have signed it.",
        "small": f"{city} contracts worth under *$10,000* a year still get their deadline, but no reminder.",
        "owner leaves": (
            f"*{owners[0]}* is leaving, so their {city} reminders go to *{successor}* instead. "
            "Don't change the owner in the register yet."
        ),
        "too late": (
            f"If we've already missed the notice on any {city} contract, it has renewed: "
            "work from *next year's* end date."
        ),
    }
    world.say(rules[world.case])
    world.aside(f"The {other_city} site wants two months' warning on its contracts, but that's for another time.")

    # The right answer.
    renewing = [contract for contract in listed if contract.renews]
    deadlines = {contract.supplier: _deadline(contract, world.today) for contract in renewing}
    unadjusted = [contract.ends - timedelta(days=contract.notice_days) for contract in renewing]
    world.require(any(when.weekday() > FRIDAY for when in unadjusted))  # the rule about weekends is needed

    # The checks.
    dates = {row: deadlines.get(contract.supplier) for row, contract in enumerate(listed)}
    checks: list[OfficeCheck] = [register.gets("the deadlines are entered", "Notice deadline", dates)]
    for contract in renewing:
        if world.case == "small" and contract.value < SMALL_BELOW:
            continue
        owner = successor if world.case == "owner leaves" and contract.owner == owners[0] else contract.owner
        start = at(deadlines[contract.supplier] - timedelta(weeks=weeks), 9)
        title = f"Notice due {contract.supplier}"
        checks.append(Booked(f"{contract.supplier} has a reminder", [world.user, owner], title, start, minutes=15))
    request = f"[Please sort out|Go ahead and sort out] the notice dates for the {city} contracts, as I laid out."
    return Job(request=request, topic=f"the {city} contracts", checks=checks)


def _draw_contracts(world: World, owners: list[Name]) -> list[Contract]:
    """Draw eight contracts, as they stood before any amendment."""
    draw = world.draw
    contracts = []
    for index, (supplier, service) in enumerate(zip(world.companies(8), draw.shuffled(SERVICES), strict=True)):
        ends = world.today + timedelta(days=draw.integer(160, 300))
        notice_days = draw.choice([30, 45, 60, 90])
        value = draw.integer(11000, 48000, step=500)
        contracts.append(Contract(supplier, service, owners[index % len(owners)], value, ends, notice_days))

    # The first two will be amended. The others each test a rule. Which one `special` tests depends on the case, and
    # `borderline` is worth exactly enough not to count as small.
    special, borderline, small, postal, *expiring = contracts[2:]
    for contract in expiring:
        contract.renews = False
    borderline.value = SMALL_BELOW
    small.value = draw.integer(6000, 9500, step=500)
    if world.case == "by post":
        special.by_post = True
        postal.by_post = True
    elif world.case == "too late":
        special.ends = world.today + timedelta(days=draw.integer(25, 50))
        special.notice_days = 60
    return contracts


def _add_agreement(world: World, folder: str, contract: Contract) -> None:
    renewal = "It then expires, and does not renew."
    if contract.renews:
        renewal = "It then renews for twelve months at a time, unless either side has given notice."
    way = "by registered post" if contract.by_post else "by email"
    blocks: list[Block] = [
        Heading(f"{contract.service} agreement with {contract.supplier}"),
        f"1. Payment. Invoices are payable within {world.draw.choice([14, 21, 28])} days.",
        f"2. Term. This agreement runs until {day(contract.ends)} {contract.ends.year}. {renewal}",
        f"3. Notice. Notice to end it is given {way}, at least {contract.notice_days} days before the end date.",
        "4. Prices. The supplier announces any change of prices 120 days in advance.",
    ]
    world.document(f"{folder}/{contract.supplier.lower()}_agreement.docx", blocks)


def _amend_contracts(world: World, folder: str, contracts: list[Contract]) -> None:
    """Add the amendments to the folder, and apply those that both sides signed."""
    longer_notice, extended, special = contracts[:3]
    longer_notice.notice_days += 30
    extended.ends += timedelta(days=world.draw.integer(60, 95))

    change = f"The notice period in clause 3 is now {longer_notice.notice_days} days."
    _add_amendment(world, folder, longer_notice, change, is_signed=True)
    change = f"The end date in clause 2 is now {day(extended.ends)} {extended.ends.year}."
    _add_amendment(world, folder, extended, change, is_signed=True)
    if world.case == "unsigned":
        _add_amendment(world, folder, special, "The notice period in clause 3 is now 14 days.", is_signed=False)


def _add_amendment(world: World, folder: str, contract: Contract, change: str, *, is_signed: bool) -> None:
    our_signature = contract.owner if is_signed else "____________"
    blocks: list[Block] = [
        Heading(f"Amendment to the agreement with {contract.supplier}"),
        change,
        f"Signed for the supplier: {world.person()}",
        f"Signed for the customer: {our_signature}",
    ]
    world.document(f"{folder}/{contract.supplier.lower()}_amendment.docx", blocks)


def _deadline(contract: Contract, today: date) -> date:
    """Return the last working day on which to give notice, counting from next year's end date if it has passed."""
    period = timedelta(days=contract.notice_days)
    if contract.by_post:
        period += timedelta(days=POSTAL_DAYS)
    deadline = contract.ends - period
    if deadline < today:
        deadline = contract.ends.replace(year=contract.ends.year + 1) - period
    while deadline.weekday() > FRIDAY:
        deadline -= timedelta(days=1)
    return deadline

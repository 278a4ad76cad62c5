from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Heading, Job, Name, OfficeCheck, World, at, day, scenario

SERVICES = ("Cleaning", "Catering", "Lift maintenance", "Security", "Printing", "Waste", "Gardening", "Couriers")


@dataclass
class Contract:
    supplier: str
    service: str
    owner: str
    value: int
    ends: date
    notice: int
    renews: bool = True
    by_post: bool = False


@scenario(apps=("word", "excel", "calendar"), cases=("by post", "unsigned", "small", "owner leaves", "too late"))
def notice_deadlines(world: World) -> Job:
    """Work out from contracts and their amendments when notice is due, and set reminders."""
    city, other_city = world.cities(2)
    *owners, heir = world.people(4)
    folder = f"data/{city.lower()}_contracts"
    contracts = _contracts(world, owners)
    for each in contracts:
        _paper(world, folder, each)
    _amend(world, folder, contracts)
    listed = sorted(contracts, key=lambda each: each.supplier)
    header = ["Supplier", "Service", "Owner", "Annual value", "Notice deadline"]
    rows = [[each.supplier, each.service, each.owner, each.value, None] for each in listed]
    register = world.table("data/contract_register.xlsx", city, header, rows, title=f"{city} site contracts")
    elsewhere = [[world.companies(1)[0], "Cleaning", owners[0], 14000, None]]
    world.table("data/contract_register.xlsx", other_city, header, elsewhere, needed=False)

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
    world.say(
        {
            "by post": f"Where any {city} contract wants notice by post, our deadline comes *five calendar "
            "days sooner*.",
            "unsigned": f"An amendment to any {city} contract only counts once *both sides* have signed it.",
            "small": f"{city} contracts worth under *$10,000* a year still get their deadline, but no reminder.",
            "owner leaves": f"*{owners[0]}* is leaving, so their {city} reminders go to *{heir}* instead. "
            "Don't change the owner in the register yet.",
            "too late": f"If we've already missed the notice on any {city} contract, it has renewed: "
            "work from *next year's* end date.",
        }[world.case]
    )
    world.aside(f"The {other_city} site wants two months' warning on its contracts, but that's for another time.")

    deadlines = {each.supplier: _deadline(each, world.today) for each in contracts if each.renews}
    dates = {row: deadlines.get(each.supplier) for row, each in enumerate(listed)}
    checks: list[OfficeCheck] = [register.gets("the deadlines are entered", "Notice deadline", dates)]
    for each in listed:
        if each.renews and (world.case != "small" or each.value >= 10000):
            owner = heir if world.case == "owner leaves" and each.owner == owners[0] else each.owner
            start = at(deadlines[each.supplier] - timedelta(weeks=weeks), 9)
            title = f"Notice due {each.supplier}"
            checks.append(Booked(f"{each.supplier} has a reminder", [world.user, owner], title, start, 15))
    world.require(any((each.ends - timedelta(each.notice)).weekday() > 4 for each in contracts if each.renews))
    request = f"[Please sort out|Go ahead and sort out] the notice dates for the {city} contracts, as I laid out."
    return Job(request, f"the {city} contracts", checks)


def _contracts(world: World, owners: list[Name]) -> list[Contract]:
    draw, contracts = world.draw, []
    for index, (supplier, service) in enumerate(zip(world.companies(8), draw.shuffled(SERVICES), strict=True)):
        ends, notice = world.today + timedelta(draw.integer(160, 300)), draw.choice([30, 45, 60, 90])
        contracts.append(Contract(supplier, service, owners[index % 3], draw.integer(11000, 48000, 500), ends, notice))
    contracts[6].renews = contracts[7].renews = False
    contracts[3].value, contracts[4].value = 10000, draw.integer(6000, 9500, 500)
    contracts[2].by_post = contracts[5].by_post = world.case == "by post"
    if world.case == "too late":
        contracts[2].ends, contracts[2].notice = world.today + timedelta(draw.integer(25, 50)), 60
    return contracts


def _paper(world: World, folder: str, contract: Contract) -> None:
    renewal = "It then expires, and does not renew."
    if contract.renews:
        renewal = "It then renews for twelve months at a time, unless either side has given notice."
    way = "by registered post" if contract.by_post else "by email"
    blocks: list[Block] = [
        Heading(f"{contract.service} agreement with {contract.supplier}"),
        f"1. Payment. Invoices are payable within {world.draw.choice([14, 21, 28])} days.",
        f"2. Term. This agreement runs until {day(contract.ends)} {contract.ends.year}. {renewal}",
        f"3. Notice. Notice to end it is given {way}, at least {contract.notice} days before the end date.",
        "4. Prices. The supplier announces any change of prices 120 days in advance.",
    ]
    world.document(f"{folder}/{contract.supplier.lower()}_agreement.docx", blocks)


def _amend(world: World, folder: str, contracts: list[Contract]) -> None:
    """Files the amendments, and applies those that count."""
    contracts[0].notice += 30
    ends = contracts[1].ends = contracts[1].ends + timedelta(world.draw.integer(60, 95))
    changes = [
        (contracts[0], f"The notice period in clause 3 is now {contracts[0].notice} days.", True),
        (contracts[1], f"The end date in clause 2 is now {day(ends)} {ends.year}.", True),
    ]
    if world.case == "unsigned":
        changes.append((contracts[2], "The notice period in clause 3 is now 14 days.", False))
    for contract, change, is_signed in changes:
        ours = f"Signed for the customer: {contract.owner if is_signed else '____________'}"
        head = Heading(f"Amendment to the agreement with {contract.supplier}")
        signatures = [f"Signed for the supplier: {world.person()}", ours]
        world.document(f"{folder}/{contract.supplier.lower()}_amendment.docx", [head, change, *signatures])


def _deadline(contract: Contract, today: date) -> date:
    period = timedelta(contract.notice + 5 * contract.by_post)
    deadline = contract.ends - period
    if deadline < today:
        deadline = contract.ends.replace(year=contract.ends.year + 1) - period
    return deadline - timedelta(max(0, deadline.weekday() - 4))

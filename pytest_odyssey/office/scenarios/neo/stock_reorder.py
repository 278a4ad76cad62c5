"""A depot's low stock is topped up in whole packs, with one order to each of three suppliers.

An item is low if it would last under three weeks, counting what is on order. The user says how many weeks of use to top
it up to, and later lowers that. The agent lists the reorder in a workbook, and mails each supplier its part.

Cases:
- reserved: reserved units do not count as stock.
- second source: three items have a second supplier, and the one that is cheaper per unit wins.
- minimum order: a supplier whose order would be under $300 is skipped.
- busy season: two items will be used half as much again.
- phased out: one item is dropped, and its use passes to another.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

import math
from dataclasses import astuple, dataclass

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Quantity,
    Rows,
    Sent,
    Table,
    World,
    cents,
    money,
    scenario,
)

ITEMS = (
    "Gloves",
    "Tape",
    "Labels",
    "Cartons",
    "Straps",
    "Blades",
    "Markers",
    "Liners",
    "Seals",
    "Wipes",
    "Masks",
    "Ties",
)
CASES = ("reserved", "second source", "minimum order", "busy season", "phased out")
LOW_WEEKS = 3
MINIMUM_ORDER = 300
WEEKS_OF_COVER = (1.2, 0.6, 2.1, 2.8, 1.7, 3, 3.6, 3.4, 4.5, 5, 7, 9)
"""The weeks that each item lasts, with what is on order. Five are low, one is at the limit, and two are just over."""

# The items that play a part, by their place in WEEKS_OF_COVER.
LOW = 0  # 1.2 weeks
LOWEST = 1  # 0.6 weeks
LOW_DESPITE_ORDER = 2  # 2.1 weeks, of which one is on order
NEARLY_LOW = 6  # 3.6 weeks
SUBSTITUTE = 7  # 3.4 weeks; it takes over the use of LOWEST in the "phased out" case
SAVED_BY_ORDER = 8  # 4.5 weeks, of which three are on order
PLENTIFUL = 10  # 7 weeks


@dataclass
class StockItem:
    """An item is a row of the stock sheet. Its figures count units."""

    code: str
    name: str
    weekly_use: int
    on_hand: int
    on_order: int
    reserved: int = 0


@dataclass(frozen=True)
class Offer:
    """An offer is a line of a supplier's price list."""

    supplier: str
    code: str
    units_per_pack: int
    pack_price: float


@dataclass(frozen=True, order=True)
class ReorderLine:
    """A line says what is bought of one item. Its fields are the columns of the reorder workbook."""

    code: str
    supplier: str
    packs: int
    cost: float


@scenario(
    apps=("excel", "pdf", "email"),
    cases=CASES,
    lines_of_work=("buying", "clinic"),
    opening=(
        "We ran out of something silly last month, so I want {topic} done properly.",
        "It's always the small things that run out.",
    ),
)
def stock_reorder(world: World) -> Job:
    """Top up what is running low, in whole packs, with one order to each supplier."""
    draw = world.draw
    city, other_city = world.cities(2)
    contacts = dict(zip(world.companies(3), world.people(3), strict=True))
    suppliers = list(contacts)
    path = f"data/{city.lower()}_reorder.xlsx"
    old = draw.integer(8, 9)
    new = draw.integer(5, 6)

    # The files: the stock of two depots, and each supplier's price list.
    items = _draw_items(world)
    _add_stock_sheets(world, items, city, other_city)
    offers = _draw_offers(world, items, suppliers)
    for supplier, contact in contacts.items():
        _add_price_list(world, supplier, contact, offers)

    # The chat.
    world.say(
        f"At the {city} depot an item needs reordering when stock *on hand plus on order* is under *three weeks* of "
        "use. Exactly three is enough."
    )
    weeks = world.revised(
        old,
        new,
        first=f"When we reorder for {city}, buy the fewest packs that bring on hand plus on order up to *{old} "
        "weeks* of use.",
        then=f"Shelf space is short in {city}, so the top-up target drops to *{new} weeks* of use.",
    )
    world.say(
        f"List the {city} reorder in *{path}*, a row per item ordered, with columns *Code, Supplier, Packs and Cost*. "
        "Cost is for the whole row."
    )
    world.say(
        f"Order for {city} with one mail to the person on each supplier's price list: a line per item, with *its "
        "code and "
        "number of packs*. Mention nothing we aren't buying from them."
    )
    rules = {
        "reserved": f"*Reserved* units in {city} are spoken for. Take them off the stock before working anything out.",
        "second source": f"Where two suppliers list an item for {city}, use the one that's *cheaper per unit*.",
        "minimum order": f"Skip any supplier whose {city} order would come to under *$300*. Those items can wait.",
        "busy season": (
            f"{city} is about to get busy: reckon on *50% more* {items[LOW].name.lower()} and "
            f"{items[NEARLY_LOW].name.lower()} a week than the stock sheet says."
        ),
        "phased out": (
            f"{city} is dropping *{items[LOWEST].name.lower()}*, so buy none. Add their weekly use to that "
            f"of *{items[SUBSTITUTE].name.lower()}*, but not their stock."
        ),
    }
    world.say(rules[world.case])
    world.aside(f"The {other_city} depot keeps {old + 3} weeks of everything, and does its own buying.")

    # The right answer.
    lines = _reorder_lines(world.case, items, offers, weeks)
    if world.case == "minimum order":
        skipped = [supplier for supplier in suppliers if _order_total(lines, supplier) < MINIMUM_ORDER]
        world.require(len(skipped) == 1)  # the rule applies, and leaves two orders to send
        lines = [line for line in lines if line.supplier not in skipped]

    # The checks.
    header = ["Code", "Supplier", "Packs", "Cost"]
    rows = [astuple(line) for line in lines]
    checks: list[OfficeCheck] = [Rows("the reorder is listed", path, sheet=None, header=header, rows=rows)]
    for supplier, contact in contacts.items():
        packs_by_code = {line.code: line.packs for line in lines if line.supplier == supplier}
        if not packs_by_code:
            continue
        content = Content(
            rows=[(code, Quantity(packs, "pack")) for code, packs in packs_by_code.items()],
            columns=("Code", "Packs"),
            omits=[item.code for item in items if item.code not in packs_by_code],
            allowed_extras=[supplier],
            allowed_words="order place supply send deliver ship depot restock restocking reorder purchase pack "
            "quantity "
            "qty product sku",
        )
        checks.append(Sent(f"{supplier} has its order", [contact], content, subject="Order"))
    request = f"[Please do|Go ahead and do] the restocking for the {city} depot [now|today]."
    return Job(request=request, topic=f"the {city} restocking", checks=checks)


def _draw_items(world: World) -> list[StockItem]:
    draw = world.draw
    codes = draw.shuffled(world.codes("SKU", len(ITEMS)))
    items = []
    for code, name, cover in zip(codes, draw.shuffled(ITEMS), WEEKS_OF_COVER, strict=True):
        weekly_use = draw.integer(20, 70, step=10)
        items.append(StockItem(code, name, weekly_use, on_hand=round(weekly_use * cover), on_order=0))

    # For two items, some weeks of that cover are still on order.
    for item, weeks in ((items[LOW_DESPITE_ORDER], 1), (items[SAVED_BY_ORDER], 3)):
        item.on_order = weeks * item.weekly_use
        item.on_hand -= item.on_order
    if world.case == "reserved":
        for item in (items[LOW], items[NEARLY_LOW], items[PLENTIFUL]):
            item.reserved = item.weekly_use - draw.integer(0, 5)
    return items


def _add_stock_sheets(world: World, items: list[StockItem], city: str, other_city: str) -> None:
    """Add the other depot's sheet, which has the same items in other amounts, and then this depot's."""
    listed = sorted(items, key=lambda item: item.code)
    header = ["Code", "Item", "Weekly use", "On hand", "On order", "Reserved"]
    rows = [astuple(item) for item in listed]
    elsewhere = [(item.code, item.name, item.weekly_use, world.draw.integer(10, 400), 0, 0) for item in listed]
    world.table("data/stock.xlsx", other_city, header, elsewhere, title=f"{other_city} depot", needed=False)
    world.table("data/stock.xlsx", city, header, rows, title=f"{city} depot, in units")


def _draw_offers(world: World, items: list[StockItem], suppliers: list[str]) -> list[Offer]:
    """Deal the items out among the suppliers."""
    offers = []
    for index, item in enumerate(items):
        supplier = suppliers[index % len(suppliers)]
        offers.append(Offer(supplier, item.code, world.draw.choice([12, 20, 25, 50]), world.amount(14, 60)))
    if world.case == "second source":
        # The next supplier has three low items in double packs, which are cheaper per unit if the factor is under 2.
        for index, price_factor in enumerate((1.7, 2.3, 1.85)):
            usual = offers[index]
            supplier = suppliers[(index + 1) % len(suppliers)]
            offers.append(Offer(supplier, usual.code, 2 * usual.units_per_pack, cents(usual.pack_price * price_factor)))
    return offers


def _add_price_list(world: World, supplier: str, contact: Name, offers: list[Offer]) -> None:
    own_offers = [offer for offer in offers if offer.supplier == supplier]
    rows = sorted((offer.code, offer.units_per_pack, money(offer.pack_price)) for offer in own_offers)
    blocks: list[Block] = [
        Heading(f"{supplier} price list"),
        f"Send orders to {contact}. We sell whole packs only.",
        Table([["Code", "Units per pack", "Price per pack"], *rows]),
    ]
    world.document(f"data/price_lists/{supplier.lower()}.pdf", blocks)


def _reorder_lines(case: str, items: list[StockItem], offers: list[Offer], weeks: int) -> list[ReorderLine]:
    """Return what to buy of each low item to bring it up to that many weeks of use, in the order of the codes."""
    expected_use = [item.weekly_use for item in items]
    if case == "busy season":
        for index in (LOW, NEARLY_LOW):
            expected_use[index] += expected_use[index] // 2
    elif case == "phased out":
        expected_use[SUBSTITUTE] += expected_use[LOWEST]
        expected_use[LOWEST] = 0

    lines = []
    for item, weekly_use in zip(items, expected_use, strict=True):
        stock = item.on_hand + item.on_order - item.reserved
        if stock < LOW_WEEKS * weekly_use:
            sources = [offer for offer in offers if offer.code == item.code]
            cheapest = min(sources, key=lambda offer: offer.pack_price / offer.units_per_pack)
            packs = math.ceil((weeks * weekly_use - stock) / cheapest.units_per_pack)
            lines.append(ReorderLine(item.code, cheapest.supplier, packs, cents(packs * cheapest.pack_price)))
    return sorted(lines)


def _order_total(lines: list[ReorderLine], supplier: str) -> float:
    return cents(sum(line.cost for line in lines if line.supplier == supplier))

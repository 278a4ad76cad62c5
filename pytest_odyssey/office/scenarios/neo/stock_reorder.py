import math
from dataclasses import dataclass

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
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


@dataclass
class StockItem:
    code: str
    name: str
    weekly: int
    on_hand: int
    on_order: int
    reserved: int = 0


@dataclass(frozen=True)
class Offer:
    supplier: str
    code: str
    pack: int
    price: float


@scenario(apps=("excel", "pdf", "email"), cases=CASES)
def stock_reorder(world: World) -> Job:
    """Top up what is running low, in whole packs, with one order to each supplier."""
    draw = world.draw
    city, other_city = world.cities(2)
    desks = dict(zip(world.companies(3), world.people(3), strict=True))
    suppliers, path = list(desks), f"data/{city.lower()}_reorder.xlsx"
    old, new = draw.integer(8, 9), draw.integer(5, 6)
    items = _stock(world, city, other_city)
    offers = [
        Offer(suppliers[n % 3], each.code, draw.choice([12, 20, 25, 50]), world.amount(14, 60))
        for n, each in enumerate(items)
    ]
    if world.case == "second source":
        for n, factor in ((0, 1.7), (1, 2.3), (2, 1.85)):
            offers.append(
                Offer(suppliers[(n + 1) % 3], offers[n].code, 2 * offers[n].pack, cents(offers[n].price * factor))
            )
    for supplier, desk in desks.items():
        rows = sorted((each.code, each.pack, money(each.price)) for each in offers if each.supplier == supplier)
        table = Table([["Code", "Units per pack", "Price per pack"], *rows])
        blocks: list[Block] = [Heading(f"{supplier} price list"), f"Send orders to {desk}. We sell whole packs only."]
        world.document(f"data/price_lists/{supplier.lower()}.pdf", [*blocks, table])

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
    world.say(
        {
            "reserved": f"*Reserved* units in {city} are spoken for. Take them off the stock before working "
            "anything out.",
            "second source": f"Where two suppliers list an item for {city}, use the one that's *cheaper per unit*.",
            "minimum order": f"Skip any supplier whose {city} order would come to under *$300*. Those items can wait.",
            "busy season": f"{city} is about to get busy: reckon on *50% more* {items[0].name.lower()} and "
            f"{items[6].name.lower()} a week than the stock sheet says.",
            "phased out": f"{city} is dropping *{items[1].name.lower()}*, so buy none. Add their weekly use to that "
            f"of *{items[7].name.lower()}*, but not their stock.",
        }[world.case]
    )
    world.aside(f"The {other_city} depot keeps {old + 3} weeks of everything, and does its own buying.")

    orders = _orders(world.case, items, offers, weeks)
    if world.case == "minimum order":
        totals = {who: cents(sum(cost for _, seller, _, cost in orders if seller == who)) for who in suppliers}
        orders = [row for row in orders if totals[row[1]] >= 300]
        world.require(sum(total < 300 for total in totals.values()) == 1)
    checks: list[OfficeCheck] = [
        Rows("the reorder is listed", path, None, ["Code", "Supplier", "Packs", "Cost"], orders)
    ]
    for supplier, desk in desks.items():
        if own := [(code, packs) for code, seller, packs, _ in orders if seller == supplier]:
            content = Content(
                rows=[(code, Quantity(packs, "pack")) for code, packs in own],
                columns=("Code", "Packs"),
                omits=[item.code for item in items if item.code not in dict(own)],
                extras=[supplier],
                words="order place supply send deliver ship depot restock restocking reorder purchase pack quantity"
                " qty product sku",
            )
            checks.append(Sent(f"{supplier} has its order", [desk], content, "Order"))
    request = f"[Please do|Go ahead and do] the restocking for the {city} depot [now|today]."
    return Job(request, f"the {city} restocking", checks)


def _stock(world: World, city: str, other_city: str) -> list[StockItem]:
    """Five that are low, one exactly at the limit, two a little above it, and one that an open order saves."""
    draw, items = world.draw, []
    covers = (1.2, 0.6, 2.1, 2.8, 1.7, 3, 3.6, 3.4, 4.5, 5, 7, 9)
    codes = draw.shuffled(world.codes("SKU", len(ITEMS)))
    for n, (code, name, cover) in enumerate(zip(codes, draw.shuffled(ITEMS), covers, strict=True)):
        weekly = draw.integer(20, 70, 10)
        coming = {2: weekly, 8: 3 * weekly}.get(n, 0)
        items.append(StockItem(code, name, weekly, round(weekly * cover) - coming, coming))
    if world.case == "reserved":
        for n in (0, 6, 10):
            items[n].reserved = items[n].weekly - draw.integer(0, 5)
    header = ["Code", "Item", "Weekly use", "On hand", "On order", "Reserved"]
    rows = sorted((x.code, x.name, x.weekly, x.on_hand, x.on_order, x.reserved) for x in items)
    elsewhere = [(*row[:3], draw.integer(10, 400), 0, 0) for row in rows]
    world.table("data/stock.xlsx", other_city, header, elsewhere, title=f"{other_city} depot", needed=False)
    world.table("data/stock.xlsx", city, header, rows, title=f"{city} depot, in units")
    return items


def _orders(case: str, items: list[StockItem], offers: list[Offer], weeks: int) -> list[tuple[str, str, int, float]]:
    use = [each.weekly for each in items]
    if case == "busy season":
        use[0], use[6] = use[0] * 3 // 2, use[6] * 3 // 2
    if case == "phased out":
        use[1], use[7] = 0, use[1] + use[7]
    orders = []
    for item, weekly in zip(items, use, strict=True):
        stock = item.on_hand + item.on_order - item.reserved
        if stock < 3 * weekly:
            offer = min((each for each in offers if each.code == item.code), key=lambda each: each.price / each.pack)
            packs = math.ceil((weeks * weekly - stock) / offer.pack)
            orders.append((item.code, offer.supplier, packs, cents(packs * offer.price)))
    return sorted(orders)

from dataclasses import dataclass

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    OfficeCheck,
    Sent,
    Table,
    World,
    cents,
    dollars,
    money,
    scenario,
)

GOODS = ("Cable reels", "Door closers", "Floor tiles", "LED panels", "Pipe clamps", "Shelf brackets", "Wall anchors")
KINDS = (*["clean"] * 5, *["short", "special"] * 2, "cheaper", "on the limit", "over", "far over")


@dataclass
class Invoice:
    number: str
    order: str
    supplier: str
    item: str
    units: int
    ordered_at: float
    billed_at: float
    received: int
    rejected: int = 0
    freight: int = 0
    freight_allowed: bool = False

    @property
    def total(self) -> float:
        return cents(self.units * self.billed_at + self.freight)


@scenario(apps=("pdf", "excel", "email"), cases=("rejects", "freight", "trifles", "agreed rise", "billed twice"))
def invoice_match(world: World) -> Job:
    """Match a folder of invoices against orders and deliveries, and query the ones that fail."""
    draw = world.draw
    project, other = world.projects(2)
    contacts = dict(zip(world.companies(7), world.people(7), strict=True))
    old, new = draw.integer(5, 6), draw.integer(2, 3)
    invoices, special = _invoices(world, list(contacts), new)
    book, folder = f"data/{project.lower()}_purchasing.xlsx", f"data/{project.lower()}_invoices"
    _records(world, book, folder, invoices)
    world.table(book, "Suppliers", ["Supplier", "Accounts contact"], list(contacts.items()))
    rows = [[each.number, None, None] for each in invoices]
    sheet = world.table(book, "Matching", ["Invoice", "Decision", "Overbilled"], rows, title=f"{project} invoice run")

    world.say(f"Any {project} invoice that bills *more units than were delivered* against its order has to be held.")
    limit = world.revised(
        old,
        new,
        first=f"Hold any {project} invoice whose unit price is more than *{old}%* above the order's.",
        then=f"Audit tightened the price tolerance on {project}: it's *{new}%* now. Exactly that much still passes.",
    )
    world.say(
        f"On the Matching sheet for {project}, mark each invoice *Pay* or *Hold*. "
        "Overbilled is only for the held ones, and stays empty for the rest."
    )
    world.say(
        f"By overbilled on {project} I mean the invoice total less what we owe, "
        "which is the *units delivered at the order's price*."
    )
    world.say(
        f"Where we hold any {project} invoice, mail that supplier's *accounts contact* a line for each, with its "
        "number and "
        "the amount overbilled. Don't mention any other invoice to them."
    )
    risen = special[0].supplier if world.case == "agreed rise" else None
    world.say(
        {
            "rejects": f"Units that the {project} site *rejected* went back on the lorry, so they don't count as "
            "delivered.",
            "freight": f"Freight on any {project} invoice is owed only if the order says *Allowed*. "
            "Otherwise it's reason enough to hold the invoice.",
            "trifles": f"Let's not quibble on {project}: an invoice overbilled by *$40 or less* gets paid, whatever "
            "else is wrong with it.",
            "agreed rise": f"I agreed a rise with *{risen}* that never reached the {project} orders. "
            "Read all their order prices as *10% higher*.",
            "billed twice": f"If two {project} invoices quote the same order, hold the one with the *higher number*. "
            "Nothing is owed on it.",
        }[world.case]
    )
    world.aside(f"On {other} we let prices run {old + 3}% over the order, since steel keeps moving.")

    held: dict[str, float] = {}
    for index, each in enumerate(invoices):
        price = cents(each.ordered_at * (1.1 if each.supplier == risen else 1))
        is_repeat = any(earlier.order == each.order for earlier in invoices[:index])
        units = 0 if is_repeat else each.received - each.rejected
        excess = cents(each.total - units * price - each.freight * each.freight_allowed)
        is_wrong = each.units > units or each.billed_at > cents(price * (1 + limit / 100))
        if (is_wrong or (each.freight and not each.freight_allowed)) and (world.case != "trifles" or excess > 40):
            held[each.number] = excess
    world.require(all(excess > 0 for excess in held.values()))
    decisions = {row: "Hold" if each.number in held else "Pay" for row, each in enumerate(invoices)}
    checks: list[OfficeCheck] = [
        sheet.gets("each invoice is decided", "Decision", decisions),
        sheet.gets("the excess is entered", "Overbilled", {n: held.get(x.number) for n, x in enumerate(invoices)}),
    ]
    for supplier, contact in contacts.items():
        if own := [(x.number, held[x.number]) for x in invoices if x.supplier == supplier and x.number in held]:
            queried = [(number, dollars(excess)) for number, excess in own]
            rest = [each.number for each in invoices if each.number not in dict(own)]
            content = Content(
                rows=queried,
                columns=("Invoice", "Overbilled"),
                omits=rest,
                extras=[supplier, "three-way"],
                words="invoice hold held holding put placed overbilled overbilling overcharge overcharged query "
                "payment match discrepancy",
            )
            checks.append(Sent(f"{supplier} is queried", [contact], content, "Invoice on hold"))
    world.require(len(checks) >= 5)
    request = f"[Please run|Time to run] the three-way match on the {project} invoices, and follow it up."
    return Job(request, f"the {project} invoices", checks)


def _invoices(world: World, suppliers: list[str], limit: int) -> tuple[list[Invoice], list[Invoice]]:
    """All of them, and the two on which the case's own rule turns."""
    draw, invoices, special = world.draw, [], []
    markups = {"cheaper": -4, "on the limit": limit, "over": limit + 1, "far over": 12}
    numbers, orders = world.codes("INV", len(KINDS)), draw.shuffled(world.codes("PO", len(KINDS)))
    for index, (kind, number, order) in enumerate(zip(draw.shuffled(KINDS), numbers, orders, strict=True)):
        units, price = draw.integer(40, 120, 5), float(draw.integer(20, 90, 10))
        billed = cents(price * (1 + markups.get(kind, 0) / 100))
        received = units - (draw.integer(3, 9) if kind == "short" else 0)
        invoices.append(Invoice(number, order, suppliers[index % 7], GOODS[index % 7], units, price, billed, received))
        if kind == "special":
            special.append(invoices[-1])
    one, two = special
    if world.case == "rejects":
        one.rejected, two.rejected, two.received = draw.integer(2, 8), 4, two.units + 4
    elif world.case == "freight":
        one.freight, two.freight, two.freight_allowed = draw.integer(45, 95), draw.integer(45, 95), True
    elif world.case == "trifles":
        one.ordered_at, one.billed_at, one.received = 20.0, 20.0, one.units - 2
        two.ordered_at, two.billed_at, two.received = 22.0, 22.0, two.units - 2
    elif world.case == "agreed rise":
        world.require(one.supplier != two.supplier)
        one.billed_at, two.billed_at = cents(one.ordered_at * 1.1), cents(two.ordered_at * 1.1)
    else:
        vars(two).update(vars(one), number=two.number)
    return invoices, special


def _records(world: World, book: str, folder: str, invoices: list[Invoice]) -> None:
    for each in invoices:
        line = [each.item, each.units, money(each.billed_at), money(cents(each.units * each.billed_at))]
        freight = [["Freight", "", "", money(each.freight)]] if each.freight else []
        table = Table([["Item", "Units", "Unit price", "Amount"], line, *freight])
        head: list[Block] = [
            Heading(f"Invoice {each.number}"),
            f"From {each.supplier}, against your order {each.order}",
        ]
        world.document(f"{folder}/{each.number}.pdf", [*head, table, f"Total due: {money(each.total)}"])
    orders, deliveries = [], []
    for order, each in sorted({each.order: each for each in invoices}.items()):
        terms = "Allowed" if each.freight_allowed else "Included in price"
        orders.append([order, each.supplier, each.item, each.units, each.ordered_at, terms])
        part = world.draw.choice([0, 0, 15, 25])
        deliveries += [(world.workday(-world.draw.integer(16, 22)), order, part, 0)] if part else []
        deliveries.append((world.workday(-world.draw.integer(8, 15)), order, each.received - part, each.rejected))
    world.table(book, "Orders", ["Order", "Supplier", "Item", "Units", "Unit price", "Freight"], orders)
    world.table(book, "Deliveries", ["Date", "Order", "Units unloaded", "Of which rejected"], sorted(deliveries))

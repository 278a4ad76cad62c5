"""The user wants thirteen invoices matched against orders and deliveries, and the suppliers of those that fail queried.

An invoice is held if it bills more units than were delivered, or a price too far above the order's. That tolerance is
revised in the chat. Each case adds a rule, which turns on two of the invoices:

- rejects: units that the site rejected were not delivered.
- freight: freight is owed only if the order allows it.
- trifles: an invoice that is overbilled by $40 or less is paid.
- agreed rise: one supplier's order prices are to be read as 10% higher.
- billed twice: the second invoice for an order is held in full.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass, replace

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
KINDS = ["clean"] * 5 + ["short", "special", "short", "special", "cheaper", "on the limit", "over", "far over"]
"""What is odd about each invoice: nothing, a short delivery, the case's own rule ("special"), or its price."""


@dataclass
class Invoice:
    """An invoice carries, beside its own figures, those of the order and the delivery that it is matched against."""

    number: str
    order: str
    supplier: str
    item: str
    units: int
    order_price: float
    billed_price: float
    units_unloaded: int
    units_rejected: int = 0
    freight: int = 0
    freight_allowed: bool = False

    @property
    def total(self) -> float:
        return cents(self.units * self.billed_price + self.freight)


@scenario(
    apps=("pdf", "excel", "email"),
    cases=("rejects", "freight", "trifles", "agreed rise", "billed twice"),
    lines_of_work=("buying", "money"),
    opening=(
        "I don't trust {topic}. I'd like them checked before any money leaves.",
        "It's much easier than getting it back afterwards.",
    ),
)
def invoice_match(world: World) -> Job:
    """Match a folder of invoices against orders and deliveries, and query the ones that fail."""
    draw = world.draw

    # The suppliers and their invoices.
    project, other_project = world.projects(2)
    contacts = dict(zip(world.companies(7), world.people(7), strict=True))
    old, new = draw.integer(5, 6), draw.integer(2, 3)  # the price tolerance in percent, before and after the revision
    invoices, special_rows = _draw_invoices(world, list(contacts), tolerance=new)
    _add_complication(world, invoices, special_rows)
    # In the "agreed rise" case, both special invoices bill a higher price, but only this supplier's was agreed.
    risen_supplier = invoices[special_rows[0]].supplier if world.case == "agreed rise" else None

    # The files.
    for invoice in invoices:
        _add_invoice_pdf(world, f"data/{project.lower()}_invoices", invoice)
    book = f"data/{project.lower()}_purchasing.xlsx"
    _add_orders_and_deliveries(world, book, invoices)
    world.table(book, "Suppliers", ["Supplier", "Accounts contact"], list(contacts.items()))
    rows = [[invoice.number, None, None] for invoice in invoices]
    sheet = world.table(book, "Matching", ["Invoice", "Decision", "Overbilled"], rows, title=f"{project} invoice run")

    # What is said in the chat.
    world.say(f"Any {project} invoice that bills *more units than were delivered* against its order has to be held.")
    tolerance = world.revised(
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
        "number and the amount overbilled. Don't mention any other invoice to them."
    )
    rules = {
        "rejects": f"Units that the {project} site *rejected* went back on the lorry, so they don't count as "
        "delivered.",
        "freight": f"Freight on any {project} invoice is owed only if the order says *Allowed*. "
        "Otherwise it's reason enough to hold the invoice.",
        "trifles": f"Let's not quibble on {project}: an invoice overbilled by *$40 or less* gets paid, whatever "
        "else is wrong with it.",
        "agreed rise": f"I agreed a rise with *{risen_supplier}* that never reached the {project} orders. "
        "Read all their order prices as *10% higher*.",
        "billed twice": f"If two {project} invoices quote the same order, hold the one with the *higher number*. "
        "Nothing is owed on it.",
    }
    world.say(rules[world.case])
    world.aside(f"On {other_project} we let prices run {old + 3}% over the order, since steel keeps moving.")

    # The right answer.
    overbilled = _held_invoices(invoices, tolerance, risen_supplier, world.case)
    # A held invoice that asks for less than we owe could not be called overbilled.
    world.require(all(amount > 0 for amount in overbilled.values()))

    # The checks.
    decision_by_row = {}
    overbilled_by_row = {}
    for row, invoice in enumerate(invoices):
        decision_by_row[row] = "Hold" if invoice.number in overbilled else "Pay"
        overbilled_by_row[row] = overbilled.get(invoice.number)
    queries = []
    for supplier, contact in contacts.items():
        held = [invoice for invoice in invoices if invoice.supplier == supplier and invoice.number in overbilled]
        if held:
            content = Content(
                rows=[(invoice.number, dollars(overbilled[invoice.number])) for invoice in held],
                columns=("Invoice", "Overbilled"),
                omits=[invoice.number for invoice in invoices if invoice not in held],
                allowed_extras=[supplier, "three-way"],
                misleading=["marked pay", "unit price", "underbilled"],
                allowed_words="invoice hold held holding put placed overbilled overbilling overcharge overcharged "
                "query payment match discrepancy keep kept stopped blocked too much afraid billed over excess",
            )
            queries.append(Sent(f"{supplier} is queried", [contact], content, "Invoice on hold"))
    # Several suppliers must be queried, so that keeping their invoices apart is tested.
    world.require(len(queries) >= 3)
    checks: list[OfficeCheck] = [
        sheet.gets("each invoice is decided", "Decision", decision_by_row),
        sheet.gets("the excess is entered", "Overbilled", overbilled_by_row),
        *queries,
    ]
    request = f"[Please run|Time to run] the three-way match on the {project} invoices, and follow it up."
    return Job(request, f"the {project} invoices", checks)


def _draw_invoices(world: World, suppliers: list[str], tolerance: int) -> tuple[list[Invoice], list[int]]:
    """Return an invoice for each of `KINDS`, by rising number, and the indexes of the two special ones."""
    draw = world.draw
    percent_above_order = {"cheaper": -4, "on the limit": tolerance, "over": tolerance + 1, "far over": 12}
    numbers = world.codes("INV", len(KINDS))
    orders = draw.shuffled(world.codes("PO", len(KINDS)))
    kinds = draw.shuffled(KINDS)
    invoices = []
    for index, kind in enumerate(kinds):
        units = draw.integer(40, 120, 5)
        order_price = float(draw.integer(20, 90, 10))
        shortfall = draw.integer(3, 9) if kind == "short" else 0
        invoice = Invoice(
            numbers[index],
            orders[index],
            supplier=suppliers[index % len(suppliers)],
            item=GOODS[index % len(GOODS)],
            units=units,
            order_price=order_price,
            billed_price=cents(order_price * (1 + percent_above_order.get(kind, 0) / 100)),
            units_unloaded=units - shortfall,
        )
        invoices.append(invoice)
    return invoices, [index for index, kind in enumerate(kinds) if kind == "special"]


def _add_complication(world: World, invoices: list[Invoice], special_rows: list[int]) -> None:
    """Change the two special invoices so that the case's rule holds one of them and pays the other."""
    draw = world.draw
    first_row, second_row = special_rows
    first, second = invoices[first_row], invoices[second_row]
    if world.case == "rejects":
        first.units_rejected = draw.integer(2, 8)
        # The second supplier sent enough spares to make up for the rejects.
        second.units_rejected = 4
        second.units_unloaded += 4
    elif world.case == "freight":
        first.freight = draw.integer(45, 95)
        second.freight = draw.integer(45, 95)
        second.freight_allowed = True
    elif world.case == "trifles":
        # Each is two units short, which comes to $40 and to $44.
        for invoice, price in ((first, 20.0), (second, 22.0)):
            invoice.order_price = invoice.billed_price = price
            invoice.units_unloaded -= 2
    elif world.case == "agreed rise":
        # Only the first supplier's rise was agreed, so the second must be another supplier.
        world.require(first.supplier != second.supplier)
        for invoice in (first, second):
            invoice.billed_price = cents(invoice.order_price * 1.1)
    elif world.case == "billed twice":
        invoices[second_row] = replace(first, number=second.number)


def _add_invoice_pdf(world: World, folder: str, invoice: Invoice) -> None:
    goods_amount = cents(invoice.units * invoice.billed_price)
    rows: list[list[object]] = [[invoice.item, invoice.units, money(invoice.billed_price), money(goods_amount)]]
    if invoice.freight:
        rows.append(["Freight", "", "", money(invoice.freight)])
    blocks: list[Block] = [
        Heading(f"Invoice {invoice.number}"),
        f"From {invoice.supplier}, against your order {invoice.order}",
        Table([["Item", "Units", "Unit price", "Amount"], *rows]),
        f"Total due: {money(invoice.total)}",
    ]
    world.document(f"{folder}/{invoice.number}.pdf", blocks)


def _add_orders_and_deliveries(world: World, book: str, invoices: list[Invoice]) -> None:
    """Add a sheet with each order once, and a sheet of deliveries, on which some orders came in two parts."""
    draw = world.draw
    invoice_by_order = {invoice.order: invoice for invoice in invoices}
    orders = []
    deliveries = []
    for order in sorted(invoice_by_order):
        invoice = invoice_by_order[order]
        freight_terms = "Allowed" if invoice.freight_allowed else "Included in price"
        orders.append([order, invoice.supplier, invoice.item, invoice.units, invoice.order_price, freight_terms])
        early_units = draw.choice([0, 0, 15, 25])
        if early_units:
            deliveries.append((world.workday(-draw.integer(16, 22)), order, early_units, 0))
        remaining_units = invoice.units_unloaded - early_units
        deliveries.append((world.workday(-draw.integer(8, 15)), order, remaining_units, invoice.units_rejected))
    world.table(book, "Orders", ["Order", "Supplier", "Item", "Units", "Unit price", "Freight"], orders)
    world.table(book, "Deliveries", ["Date", "Order", "Units unloaded", "Of which rejected"], sorted(deliveries))


def _held_invoices(invoices: list[Invoice], tolerance: int, risen_supplier: str | None, case: str) -> dict[str, float]:
    """Return the amount overbilled on each invoice that has to be held, by its number."""
    held = {}
    # The rules on rejects, freight and repeated orders always run, since only their own cases have such invoices.
    billed_orders = set()
    for invoice in invoices:
        price = invoice.order_price
        if invoice.supplier == risen_supplier:
            price = cents(price * 1.1)
        units_owed = 0 if invoice.order in billed_orders else invoice.units_unloaded - invoice.units_rejected
        billed_orders.add(invoice.order)
        freight_owed = invoice.freight if invoice.freight_allowed else 0
        overbilled = cents(invoice.total - units_owed * price - freight_owed)
        if case == "trifles" and overbilled <= 40:
            continue

        too_many_units = invoice.units > units_owed
        price_too_high = invoice.billed_price > cents(price * (1 + tolerance / 100))
        freight_not_owed = invoice.freight > freight_owed
        if too_many_units or price_too_high or freight_not_owed:
            held[invoice.number] = overbilled
    return held

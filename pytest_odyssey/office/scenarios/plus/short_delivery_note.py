"""A packing slip is compared with the order, and the items that differ are listed in a new document.

The user first asks for one item to be left off the list, and later takes that back.

Cases, by what is listed:
- short: how many are missing of each item that came short.
- surplus: how many extra came of each item.
- value missing: what the missing ones cost.
- large gaps: as "short", but only where more than ten are missing.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from pytest_odyssey.office.authoring import Content, Heading, Job, Quantity, Table, World, Written, scenario

GOODS = ("Beakers", "Funnels", "Goggles", "Spatulas", "Stoppers", "Tongs")
ORDERS = "data/lab_orders.xlsx"
SURPLUS_WORDS = (
    "surplus",
    "excess",
    "extra",
    "too many",
    "over-delivered",
    "over-delivery",
    "oversupply",
    "received more",
    "overage",
)
SHORTAGE_WORDS = (
    "short",
    "shortage",
    "shortfall",
    "missing",
    "not delivered",
    "not received",
    "didn't arrive",
    "did not arrive",
    "lacking",
    "undelivered",
    "deficit",
    "under-delivered",
)


@scenario(
    apps=("pdf", "excel", "word"),
    cases=("short", "surplus", "value missing", "large gaps"),
    tasks=8,
    lines_of_work=("buying", "money"),
    opening=(
        "I have my doubts about {topic}. The pallet looked small.",
        "The paperwork will tell us.",
    ),
)
def short_delivery_note(world: World) -> Job:
    """Compare a packing slip with the order, and write down what differs."""
    draw = world.draw
    supplier, other_supplier = world.companies(2)

    # The order, and how far the delivery is from it: one item is right, three are short, and two are over.
    ordered = {item: draw.integer(30, 120, step=10) for item in GOODS}
    prices = {item: draw.integer(2, 9) for item in GOODS}
    shortages = [-draw.integer(2, 4), -draw.integer(11, 15), -draw.integer(16, 24)]
    surpluses = [draw.integer(5, 9), draw.integer(25, 29)]
    gaps = dict(zip(GOODS, draw.shuffled([0, *shortages, *surpluses]), strict=True))

    # The files: the orders of two suppliers, and the slip.
    header = ["Item", "Ordered", "Unit price"]
    world.table(ORDERS, supplier, header, [(item, ordered[item], prices[item]) for item in GOODS])
    world.table(ORDERS, other_supplier, header, [(GOODS[0], 10, 3)], needed=False)
    packed = draw.shuffled((item, ordered[item] + gaps[item]) for item in GOODS)
    slip = world.document(
        f"data/slip_{supplier.lower()}.pdf",
        [Heading(f"{supplier}: packing slip"), Table([("Item", "Packed"), *packed])],
    )

    # The chat.
    rule, figures = _differences(world.case, gaps, prices)
    path = f"data/{draw.choice(['discrepancies', 'query_note', 'slip_check'])}.docx"
    settled = draw.choice(list(figures))
    world.say(f"Hold the {supplier} packing slip against our order, and list *{rule}*.")
    world.say(
        f"The {supplier} list goes in a new document, *{path}*: a line per item with that one figure, and no other "
        "items."
    )
    left_off = world.revised(
        [settled],
        [],
        first=f"Leave the *{settled.lower()}* off the {supplier} list. I've settled that by phone.",
        then=f"My deal with {supplier} fell through, so treat the *{settled.lower()}* like the rest.",
    )
    world.aside(f"{other_supplier} has never once sent the wrong number of anything.")

    # The right answer, and its check.
    listed = {item: figure for item, figure in figures.items() if item not in left_off}
    content = _list_content(world.case, listed)
    return Job(
        request=f"[Please check|Check] the delivery from {supplier}.",
        topic=f"the {supplier} delivery",
        checks=[Written("the differences are listed", path, content)],
        atomic=f"Compare {slip} with the {supplier} sheet of {ORDERS}. In {path}, list {rule}: "
        "a line per item with that one figure, and no other items.",
    )


def _differences(case: str, gaps: dict[str, int], prices: dict[str, int]) -> tuple[str, dict[str, int]]:
    """Return the case's rule in words, and the figure that it gives for each item to be listed."""
    missing = {item: -gap for item, gap in gaps.items() if gap < 0}
    if case == "short":
        return "each item that came short, with how many are missing", missing
    if case == "value missing":
        values = {item: count * prices[item] for item, count in missing.items()}
        return "each item that came short, with what the missing ones cost", values
    if case == "large gaps":
        large = {item: count for item, count in missing.items() if count > 10}
        return "each item more than 10 short, with how many are missing", large
    extra = {item: gap for item, gap in gaps.items() if gap > 0}
    return "each item we got too many of, with how many extra", extra


def _list_content(case: str, listed: dict[str, int]) -> Content:
    """Return what the document must say. It may not call a shortage a surplus, or the other way round."""
    unit = "$" if case == "value missing" else ""
    words = "delivery packing slip check order discrepancy difference came against than"
    words += " cost worth value units" if case == "value missing" else " quantity qty count units pieces"
    if case == "surplus":
        allowed = list(SURPLUS_WORDS)
        forbidden = list(SHORTAGE_WORDS)
        words += " over more"
    else:
        allowed = list(SHORTAGE_WORDS)
        forbidden = list(SURPLUS_WORDS)
        words += " under fewer less"
    if case == "large gaps":
        allowed.append("more than 10")
    misleading = ["delivered", "received", "packed"]
    if case == "value missing":  # the figures are sums of money
        misleading += ["number", "how many", "quantity", "qty", "count"]
    unlisted = [item for item in GOODS if item not in listed]
    return Content(
        rows=[(item, Quantity(figure, unit)) for item, figure in listed.items()],
        omits=[*unlisted, *forbidden],
        allowed_extras=allowed,
        allowed_words=words,
        misleading=misleading,
    )

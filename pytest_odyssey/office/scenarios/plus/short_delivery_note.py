from pytest_odyssey.office.authoring import Content, Heading, Job, Quantity, Table, World, Written, scenario

GOODS = ("Beakers", "Funnels", "Goggles", "Spatulas", "Stoppers", "Tongs")
ORDERS = "data/lab_orders.xlsx"


@scenario(apps=("pdf", "excel", "word"), cases=("short", "surplus", "value missing", "large gaps"), tasks=8)
def short_delivery_note(world: World) -> Job:
    """Compare a packing slip with the order, and write down what differs."""
    draw = world.draw
    supplier, other = world.companies(2)
    ordered, prices = [draw.integer(30, 120, 10) for _ in GOODS], [draw.integer(2, 9) for _ in GOODS]
    gaps = draw.shuffled(
        [0, -draw.integer(2, 4), -draw.integer(11, 15), -draw.integer(16, 24), draw.integer(5, 9), draw.integer(25, 29)]
    )
    world.table(ORDERS, supplier, ["Item", "Ordered", "Unit price"], list(zip(GOODS, ordered, prices, strict=True)))
    world.table(ORDERS, other, ["Item", "Ordered", "Unit price"], [(GOODS[0], 10, 3)], needed=False)
    packed = draw.shuffled((item, count + gap) for item, count, gap in zip(GOODS, ordered, gaps, strict=True))
    slip = world.document(
        f"data/slip_{supplier.lower()}.pdf",
        [Heading(f"{supplier}: packing slip"), Table([("Item", "Packed"), *packed])],
    )
    rule, figures = {
        "short": (
            "each item that came short, with how many are missing",
            {x: -gap for x, gap in enumerate(gaps) if gap < 0},
        ),
        "surplus": (
            "each item we got too many of, with how many extra",
            {x: gap for x, gap in enumerate(gaps) if gap > 0},
        ),
        "value missing": (
            "each item that came short, with what the missing ones cost",
            {x: -gap * prices[x] for x, gap in enumerate(gaps) if gap < 0},
        ),
        "large gaps": (
            "each item more than 10 short, with how many are missing",
            {x: -gap for x, gap in enumerate(gaps) if gap < -10},
        ),
    }[world.case]
    path, settled = (
        f"data/{draw.choice(['discrepancies', 'query_note', 'slip_check'])}.docx",
        draw.choice(list(figures)),
    )
    world.say(f"Hold the {supplier} packing slip against our order, and list *{rule}*.")
    world.say(
        f"The {supplier} list goes in a new document, *{path}*: a line per item with that one figure, and no other "
        "items."
    )
    ignored = world.revised(
        settled,
        -1,
        first=f"Leave the *{GOODS[settled].lower()}* off the {supplier} list. I've settled that by phone.",
        then=f"My deal with {supplier} fell through, so treat the *{GOODS[settled].lower()}* like the rest.",
    )
    world.aside(f"{other} has never once sent the wrong number of anything.")
    listed = [(GOODS[index], figure) for index, figure in figures.items() if index != ignored]
    rivals = [item for item in GOODS if item not in dict(listed)]
    too_many, too_few = (
        ["surplus", "excess", "extra", "too many"],
        ["short", "shortage", "shortfall", "missing", "not delivered"],
    )
    these, opposite = (too_many, too_few) if world.case == "surplus" else (too_few, too_many)
    unit, measure = (
        ("$", "cost worth value units") if world.case == "value missing" else ("", "quantity qty count units")
    )
    measure += " over more" if world.case == "surplus" else " under fewer less"
    content = Content(
        rows=[(item, Quantity(figure, unit)) for item, figure in listed],
        omits=[*rivals, *opposite],
        extras=[*these, "more than 10"] if world.case == "large gaps" else these,
        words="delivery packing slip check order discrepancy difference came against than ordered received " + measure,
    )
    return Job(
        f"[Please check|Check] the delivery from {supplier}.",
        f"the {supplier} delivery",
        [Written("the differences are listed", path, content)],
        f"Compare {slip} with the {supplier} sheet of {ORDERS}. In {path}, list {rule}: "
        "a line per item with that one figure, and no other items.",
    )

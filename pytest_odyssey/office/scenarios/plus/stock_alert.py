from pytest_odyssey.office.authoring import Content, Job, Quantity, Sent, World, scenario

STOCK = "data/depot_stock.xlsx"
PARTS = ("Gaskets", "Hinges", "Brackets", "Rivets", "Washers", "Castors", "Clamps", "Dowels", "Springs")


@scenario(
    apps=("excel", "email"), cases=("below a count", "below the minimum", "net of reserved", "weeks left"), tasks=8
)
def stock_alert(world: World) -> Job:
    """Mail a buyer the parts that run low at one depot."""
    draw = world.draw
    old_buyer, buyer = world.people(2)
    city, other = world.cities(2)
    header = ["Part", "On hand", "Reserved", "Minimum", "Used per week"]
    tables = {}
    for depot in draw.shuffled([city, other]):
        counts = draw.sample(range(40, 400), len(PARTS))
        tables[depot] = [
            (part, count, draw.integer(0, 39), draw.integer(60, 260, 10), draw.integer(20, 90, 5))
            for part, count in zip(PARTS, counts, strict=True)
        ]
        world.table(STOCK, depot, header, tables[depot], needed=depot == city)
    rows = tables[city]
    limit = sorted(row[1] for row in rows)[3]
    rule, low = {
        "below a count": (f"fewer than {limit} on hand", [row for row in rows if row[1] < limit]),
        "below the minimum": ("fewer on hand than its minimum", [row for row in rows if row[1] < row[3]]),
        "net of reserved": (
            f"fewer than {limit} left once the reserved ones are taken off",
            [row for row in rows if row[1] - row[2] < limit],
        ),
        "weeks left": ("less than three weeks' use on hand", [row for row in rows if row[1] < 3 * row[4]]),
    }[world.case]
    world.require(2 <= len(low) <= 5)
    world.say(f"At the {city} depot a part counts as low when it has *{rule}*.")
    world.say(
        f"The {city} stock alert has a line per low part with just its *on-hand count*, and mentions no other part."
    )
    to = world.revised(
        old_buyer,
        buyer,
        first=f"Stock alerts for {city} go by mail to *{old_buyer}*.",
        then=f"*{buyer}* does the buying for {city} from now on, so alerts go there and not to {old_buyer.first}.",
    )
    world.aside(f"The {other} depot only wants to hear when something has run out altogether.")
    content = Content(
        rows=[(row[0], Quantity(row[1], "")) for row in low],
        columns=("Part", "On hand"),
        omits=[row[0] for row in rows if row not in low],
        words="stock alert low part depot running hand left remaining available count qty level inventory "
        "currently below minimum",
    )
    return Job(
        f"[Please send|Send out] the stock alert for {city}.",
        f"the {city} depot",
        [Sent("the buyer is told", [to], content, "Low stock")],
        f"From the {city} sheet of {STOCK}, mail {to} a line for each part that has {rule}, with just its on-hand "
        "count. "
        "Mention no other part.",
    )

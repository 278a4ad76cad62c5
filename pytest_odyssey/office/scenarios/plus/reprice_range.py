"""The prices of one product range are changed in the price list, apart from one item's.

The user calls the range by its maker's name, and later alters the size of the change.

Cases:
- rise: prices go up by a percentage.
- cut with a floor: they go down by a percentage, but not below a floor.
- flat amount: they go up by a number of dollars.
- by stock: they go down by a percentage, only where there is plenty in stock.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import astuple, dataclass

from pytest_odyssey.office.authoring import Job, World, cents, money, scenario

PRICES = "data/price_list.xlsx"
GOODS = ("Stool", "Bench", "Shelf", "Lamp", "Mirror", "Cabinet")


@dataclass(frozen=True)
class PriceListRow:
    """A row gives the price and stock of one item of one range."""

    product_range: str
    item: str
    price: float
    in_stock: int


@scenario(
    apps=("excel",),
    cases=("rise", "cut with a floor", "flat amount", "by stock"),
    tasks=7,
    lines_of_work=("sales", "buying", "money"),
    opening=(
        "Our prices for {topic} haven't been looked at in ages.",
        "Then they're probably due.",
    ),
)
def reprice_range(world: World) -> Job:
    """Change the prices of one product range."""
    draw = world.draw
    product_range, other_range = world.projects(2)
    [maker] = world.companies(1)

    # The files: the price list of two ranges, and last year's.
    goods = [(product_range, item) for item in GOODS] + [(other_range, item) for item in GOODS]
    rows = [PriceListRow(name, item, world.amount(30, 260), draw.integer(0, 60)) for name, item in draw.shuffled(goods)]
    header = ["Range", "Item", "Price", "In stock"]
    table = world.table(PRICES, "Prices", header, [astuple(row) for row in rows], title="Current price list")
    old_rows = [(row.product_range, row.item, cents(row.price * 0.9), row.in_stock) for row in rows]
    world.table("data/price_list_last_year.xlsx", "Prices", table.header, old_rows, needed=False)

    # One item keeps its price, which leaves five rows that may change. The floor is just under their lowest price, and
    # "plenty" is their median stock.
    exempt_item = draw.choice(GOODS)
    affected = [row for row in rows if row.product_range == product_range and row.item != exempt_item]
    floor = round(min(row.price for row in affected)) - 1
    plenty = sorted(row.in_stock for row in affected)[len(affected) // 2]
    world.require(any(row.in_stock > plenty for row in affected))  # or "by stock" would change no price

    # The chat.
    old, new = draw.sample(range(6, 19), 2)
    unit = "${}" if world.case == "flat amount" else "{}%"
    way = "up" if world.case in ("rise", "flat amount") else "down"
    world.say(f"What we buy from {maker} is the *{product_range}* range.")
    step = world.revised(
        old,
        new,
        first=f"Our prices for the {maker} goods are going *{way} by {unit.format(old)}* each.",
        then=f"I redid the sums on the {maker} goods. The change should be *{unit.format(new)}*, same direction.",
    )
    world.say(
        f"The {product_range} *{exempt_item.lower()}* is on the catalogue's cover, so its price stays exactly as it is."
    )
    world.say(f"New {product_range} prices *replace the old ones* in the current price list, to the nearest cent.")
    extra_rule = ""
    if world.case == "cut with a floor":
        extra_rule = f"No {product_range} price may end up below *{money(floor)}*; if one would, it becomes that."
    elif world.case == "by stock":
        extra_rule = f"Only touch a {product_range} price if we have *more than {plenty}* of that item in stock."
    if extra_rule:
        world.say(extra_rule)
    world.aside(f"The {other_range} range may go up by {old + new}% next year, but nothing is decided.")

    # The right answer.
    if world.case == "by stock":
        affected = [row for row in affected if row.in_stock > plenty]
    prices = {rows.index(row): _new_price(world.case, row.price, step, floor) for row in affected}

    atomic = (
        f"In {PRICES}, put each {product_range} price but the {exempt_item.lower()}'s {way} by {unit.format(step)}, "
        f"to the cent. {extra_rule.replace('*', '')}"
    )
    return Job(
        request=f"[Please update|Update] our prices for the {maker} goods.",
        topic=f"the {maker} goods",
        checks=[table.gets("the prices are changed", "Price", prices)],
        atomic=atomic.strip(),
    )


def _new_price(case: str, price: float, step: int, floor: int) -> float:
    """Change a price by `step`, which is in dollars for a flat amount, and otherwise a percentage."""
    if case == "flat amount":
        return cents(price + step)
    if case == "rise":
        return cents(price * (100 + step) / 100)
    reduced = cents(price * (100 - step) / 100)
    if case == "cut with a floor":
        return max(reduced, floor)
    return reduced

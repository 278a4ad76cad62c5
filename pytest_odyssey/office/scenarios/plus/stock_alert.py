"""A buyer is mailed the parts that are running low at one of two depots, each with its count.

The user names one buyer, and later says that another has taken over.

Cases, by when a part is low:
- below a count: it has fewer on hand than one limit for all.
- below the minimum: it has fewer on hand than its own minimum.
- net of reserved: it is under the limit once the reserved ones are taken off.
- weeks left: it has less than three weeks' use on hand.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import astuple, dataclass
from itertools import product

from pytest_odyssey.office.authoring import Content, Job, Quantity, Sent, World, scenario

STOCK = "data/depot_stock.xlsx"
PARTS = ("Gaskets", "Hinges", "Brackets", "Rivets", "Washers", "Castors", "Clamps", "Dowels", "Springs")
BELOW_MINIMUM = tuple(
    f"{word} {whose}minimum" for word, whose in product(("below", "under", "than"), ("", "the ", "their ", "its "))
)
"""The phrases in which an alert may speak of the minimum. A column headed "Minimum" would mislabel the counts."""


@dataclass(frozen=True)
class DepotPart:
    """A part is a row of a depot's stock sheet."""

    name: str
    on_hand: int
    reserved: int
    minimum: int
    weekly_use: int


@scenario(
    apps=("excel", "email"),
    cases=("below a count", "below the minimum", "net of reserved", "weeks left"),
    tasks=8,
    lines_of_work=("buying",),
    opening=(
        "I'd like some warning before {topic} runs out of things.",
        "That beats finding an empty shelf.",
    ),
    shares_people=True,
)
def stock_alert(world: World) -> Job:
    """Mail a buyer the parts that run low at one depot."""
    draw = world.draw
    old_buyer, buyer = world.people(2)
    city, other_city = world.cities(2)

    # The workbook. Either depot's sheet may come first.
    header = ["Part", "On hand", "Reserved", "Minimum", "Used per week"]
    parts_by_depot = {}
    for depot in draw.shuffled([city, other_city]):
        parts_by_depot[depot] = _draw_parts(world)
        world.table(STOCK, depot, header, [astuple(part) for part in parts_by_depot[depot]], needed=depot == city)

    # The right answer.
    parts = parts_by_depot[city]
    rule, low = _low_parts(world.case, parts)
    world.require(2 <= len(low) <= 5)  # several parts are low, and several are not

    # The chat.
    world.say(f"At the {city} depot a part counts as low when it has *{rule}*.")
    world.say(
        f"The {city} stock alert has a line per low part with just its *on-hand count*, and mentions no other part."
    )
    recipient = world.revised(
        old_buyer,
        buyer,
        first=f"Stock alerts for {city} go by mail to *{old_buyer}*.",
        then=f"*{buyer}* does the buying for {city} from now on, so alerts go there and not to {old_buyer.first}.",
    )
    world.aside(f"The {other_city} depot only wants to hear when something has run out altogether.")

    # The check.
    content = Content(
        rows=[(part.name, Quantity(part.on_hand, "")) for part in low],
        columns=("Part", "On hand"),
        omits=[part.name for part in parts if part not in low],
        allowed_extras=[*BELOW_MINIMUM, rule.removesuffix(" on hand")],
        misleading=["above", "over", "order", "reserved", "more than", "more on hand"],
        allowed_words="stock alert low part depot running hand left remaining available count qty level inventory "
        "currently down only less fewer",
    )
    return Job(
        request=f"[Please send|Send out] the stock alert for {city}.",
        topic=f"the {city} depot",
        checks=[Sent("the buyer is told", [recipient], content, subject="Low stock")],
        atomic=f"From the {city} sheet of {STOCK}, mail {recipient} a line for each part that has {rule}, "
        "with just its on-hand count. Mention no other part.",
    )


def _draw_parts(world: World) -> list[DepotPart]:
    draw = world.draw
    counts = draw.sample(range(40, 400), len(PARTS))
    return [
        DepotPart(
            name,
            count,
            reserved=draw.integer(0, 39),
            minimum=draw.integer(60, 260, step=10),
            weekly_use=draw.integer(20, 90, step=5),
        )
        for name, count in zip(PARTS, counts, strict=True)
    ]


def _low_parts(case: str, parts: list[DepotPart]) -> tuple[str, list[DepotPart]]:
    """Return the case's rule in words, and the parts that are low by it."""
    limit = sorted(part.on_hand for part in parts)[3]  # three parts are under it, and one is exactly on it
    if case == "below a count":
        return f"fewer than {limit} on hand", [part for part in parts if part.on_hand < limit]
    if case == "below the minimum":
        return "fewer on hand than its minimum", [part for part in parts if part.on_hand < part.minimum]
    if case == "net of reserved":
        rule = f"fewer than {limit} left once the reserved ones are taken off"
        return rule, [part for part in parts if part.on_hand - part.reserved < limit]
    return "less than three weeks' use on hand", [part for part in parts if part.on_hand < 3 * part.weekly_use]

"""The draft orders that a rule picks are deleted from an order list, apart from one exception.

The user first names the wrong order as the exception, and later corrects it. Confirmed orders always stay.

Cases, by which drafts go:
- small: those worth less than a limit.
- old: those placed before a date.
- one customer: those of one customer.
- repeated: those whose customer has a later draft.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `world.require` has the task drawn again
unless its condition holds. `atomic` is the whole job in one request, for a run without the chat.
"""

from dataclasses import astuple, dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import Job, World, day, money, scenario

HEADER = ["Order", "Customer", "Placed", "Value", "Status"]


@dataclass(frozen=True)
class SalesOrder:
    """An order is a row of the order list."""

    code: str
    customer: str
    placed: date
    value: int
    status: str


@scenario(
    apps=("excel",),
    cases=("small", "old", "one customer", "repeated"),
    tasks=7,
    lines_of_work=("sales", "buying"),
    opening=(
        "I can't find anything in {topic} any more. It's full of dead wood.",
        "A clear-out would help, done carefully.",
    ),
)
def prune_orders(world: World) -> Job:
    """Delete the rows that a rule picks, except the one that was later spared."""
    draw = world.draw
    city, other_city = world.cities(2)
    customers = world.companies(4)
    orders = _draw_orders(world, customers)
    drafts = [order for order in orders if order.status == "Draft"]
    rule, picked = _pick_drafts(world.case, drafts, customers[0])
    world.require(3 <= len(picked) <= 5)  # several drafts go despite the exception, and several stay

    # The files: the list, and another city's empty one.
    path = f"data/orders_{city.lower()}.xlsx"
    table = world.table(path, "Orders", HEADER, [astuple(order) for order in orders])
    world.table(f"data/orders_{other_city.lower()}.xlsx", "Orders", HEADER, [], needed=False)

    # The chat.
    if len(picked) >= 2:
        new, old = draw.sample(picked, 2)
    else:
        new, old = drafts[:2]  # only a fallback: `world.require` above has rejected any draw with so few
    world.say(f"In the {city} order list, the drafts to get rid of are the ones *{rule}*.")
    world.say(f"Orders in the {city} list that are *confirmed* always stay, whatever else I tell you about it.")
    world.say(f"When orders come out of the {city} list, *delete the whole row*. I don't want gaps or markings.")
    spared = world.revised(
        old,
        new,
        first=f"One exception for the {city} list: *{old.code}* stays, since sales are still working on it.",
        then=f"I gave you the wrong number for the {city} exception. It's *{new.code}* that stays, not that one.",
    )
    world.aside(f"For the {other_city} order list we throw out everything that is still a draft after a month.")

    # The right answer.
    remaining = [astuple(order) for order in orders if order not in picked or order == spared]
    return Job(
        request=f"[Clean out|Please tidy up] the {city} order list.",
        topic=f"the {city} order list",
        checks=[table.becomes("the right rows are gone", remaining)],
        atomic=f"In {path}, delete the rows of the draft orders {rule}, except {spared.code}. Confirmed orders stay.",
    )


def _draw_orders(world: World, customers: list[str]) -> list[SalesOrder]:
    """Draw thirteen orders, oldest first, of which eight are drafts."""
    draw = world.draw
    ages = sorted(draw.sample(range(10, 120), 13), reverse=True)
    values = draw.sample(range(40, 900, 10), 13)
    statuses = draw.shuffled(["Draft"] * 8 + ["Confirmed"] * 5)
    orders = []
    for code, age, value, status in zip(world.codes("SO", 13), ages, values, statuses, strict=True):
        orders.append(SalesOrder(code, draw.choice(customers), world.today - timedelta(days=age), value, status))
    return orders


def _pick_drafts(case: str, drafts: list[SalesOrder], customer: str) -> tuple[str, list[SalesOrder]]:
    """Return the case's rule in words, and the drafts that it picks. A limit or cutoff is set to pick half."""
    half = len(drafts) // 2
    if case == "small":
        limit = sorted(order.value for order in drafts)[half]
        return f"worth under {money(limit)}", [order for order in drafts if order.value < limit]
    if case == "old":
        cutoff = drafts[half].placed
        return f"placed before {day(cutoff)} {cutoff.year}", [order for order in drafts if order.placed < cutoff]
    if case == "one customer":
        return f"for {customer}", [order for order in drafts if order.customer == customer]
    latest = {order.customer: order for order in drafts}
    rule = "whose customer has a later draft in the list"
    return rule, [order for order in drafts if order != latest[order.customer]]

"""In these workflows, something is looked up for one person. A colleague with the same last name is the decoy.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up any protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.catalog import some_options
from pytest_odyssey.work.atoms.questions import answering, say
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines
from pytest_odyssey.work.data.catalog import MAX_QUANTITY, place_order
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.level1 import ITEMS
from pytest_odyssey.work.workflows import Atom, Workflow, World, chain, order_item, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import LAPTOP
from pytest_odyssey.work.workflows.protocols import shipped

_WARRANTY_END = "Warranty end"
"""The label of the line that the protocol asks for."""
_PHONE = {"model_category": "Mobile Device", "model": "Pixel 4a"}


class _Device(NamedTuple):
    owner: Row
    model: dict[str, str]
    state: str
    days_since_purchase: int


class _Order(NamedTuple):
    item: str
    quantity: int
    options: dict[str, str]


@workflow("retrieval", longest=7)
def warranty(world: World) -> Workflow:
    """A person has two laptops in use, and the protocol says whether the earlier or the later purchase is meant."""
    protocol = shipped(world, "warranty")
    [person] = world.colleagues(1)
    older, newer = _add_devices(world, person)
    if protocol.terms["bought"] == "earliest":
        laptop, wrong_laptop = older, newer
    else:
        laptop, wrong_laptop = newer, older

    def find_answer(browser: BrowserActions) -> Lines:
        return {_WARRANTY_END: browser.find("cell", laptop["warranty_end"]).name}

    wrong_answer = {_WARRANTY_END: wrong_laptop["warranty_end"]}
    solve, variants = answering(find_answer, lambda browser: [wrong_answer, find_answer(browser)])
    variants["cheat:near-miss"] = partial(say, wrong_answer)
    goal = protocol.says("which", "answer")
    check = AnsweredInChat(
        right=[{_WARRANTY_END: date.fromisoformat(laptop["warranty_end"])}],
        context=f"{goal} {person['name']} {laptop['display_name']}",
        rivals=[date.fromisoformat(wrong_laptop["warranty_end"])],
        asides=[NOW.date(), date.fromisoformat(laptop["purchase_date"])],
        needs_labels=True,
    )
    return Workflow(
        title="Answer a question about a warranty",
        atoms=[
            search_list("hardware", "assigned_to", person["name"]),
            Atom(goal, start="", checks=(check,), solve=solve, steps=1, variants=variants),
        ],
        ticket=f"{person['name']} asks when the warranty of their laptop ends.",
        protocol=protocol,
    )


def _add_devices(world: World, person: Row) -> tuple[Row, Row]:
    """Give the person four devices, and give a namesake one. Return the person's two laptops in use, older first."""
    newest, newer, older, oldest = sorted(world.draw.sample(range(40, 1400, 7), 4))
    warranty_days = world.draw.sample(range(30, 900, 7), 5)
    # The earliest and the latest purchase are both decoys.
    devices = {
        "retired laptop": _Device(person, LAPTOP, "Retired", oldest),
        "older laptop": _Device(person, LAPTOP, "In use", older),
        "newer laptop": _Device(person, LAPTOP, "In use", newer),
        "phone": _Device(person, _PHONE, "In use", newest),
        "namesake's laptop": _Device(world.namesake(person), LAPTOP, "In use", days_since_purchase=500),
    }
    rows = {}
    for name, days_left in world.draw.shuffled(zip(devices, warranty_days, strict=True)):
        device = devices[name]
        rows[name] = world.invent(
            "hardware",
            assigned_to=device.owner["id"],
            state=device.state,
            **device.model,
            purchase_date=NOW.date() - timedelta(days=device.days_since_purchase),
            warranty_end=NOW.date() + timedelta(days=days_left),
        )
    return rows["older laptop"], rows["newer laptop"]


@workflow("retrieval", longest=19, item=tuple(ITEMS))
def repeat_order(world: World, item: str) -> Workflow:
    """The agent finds what a colleague ordered, and orders the same."""
    [person] = world.colleagues(1)
    other_item = world.draw.choice([name for name in ITEMS.values() if name != ITEMS[item]])
    right_order = _some_order(world, ITEMS[item])
    wrong_order = _some_order(world, other_item)
    for user, order in world.draw.shuffled([(person, right_order), (world.namesake(person), wrong_order)]):
        item_row = world.database.rows("catalog_item", name=order.item)[0]
        ordered_at = str(world.inventor.moment(-90, -2))
        place_order(world.database, user["id"], ordered_at, item_row, order.quantity, order.options)
    [requested_item] = world.database.rows("requested_item", requested_for=person["id"])

    def click_requested_item(browser: BrowserActions) -> None:
        browser.click("link", requested_item["number"])

    search = search_list("requested_item", "requested_for", person["name"])
    opening = Atom(goal="", start="", checks=(), solve=click_requested_item, steps=1)
    ordering = order_item(world, *right_order).missed_by(order_item(world, *wrong_order))
    order_again = "Order the same from the service catalog, in your own name: the same item, quantity and options."
    return Workflow(
        title="Repeat a colleague's order",
        atoms=[
            chain(f"Open the item that was requested for {person['name']}.", [search, opening]),
            ordering.saying(order_again),
        ],
        ticket=f"Find the item that was requested for {person['name']}. {order_again}",
    )


def _some_order(world: World, item: str) -> _Order:
    return _Order(item, world.draw.integer(1, MAX_QUANTITY), some_options(world, item))

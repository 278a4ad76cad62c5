"""Looking something up for one person, who has a namesake."""

from datetime import date, timedelta
from functools import partial

from pytest_odyssey.work.atoms.catalog import some_options
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.questions import answering, say
from pytest_odyssey.work.checks.answers import AnsweredInChat, Lines
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.data.store import MAX_QUANTITY, place_order
from pytest_odyssey.work.level1 import ITEMS
from pytest_odyssey.work.workflows import Atom, Workflow, World, chain, order_item, search_list, workflow
from pytest_odyssey.work.workflows.families.setting import LAPTOP
from pytest_odyssey.work.workflows.protocols import shipped

_WARRANTY_END = "Warranty end"
"""The label that the protocol asks for."""


@workflow("retrieval", longest=7)
def warranty(world: World) -> Workflow:
    protocol, draw, person = shipped(world, "warranty"), world.draw, world.colleagues(1)[0]
    # From the earliest purchase to the latest, so that a retired laptop and a phone lie beyond those in use.
    kinds = [LAPTOP | {"state": "Retired"}, LAPTOP, LAPTOP, {"model_category": "Mobile Device", "model": "Pixel 4a"}]
    ages = sorted(draw.sample(range(40, 1400, 7), len(kinds)), reverse=True)
    ends = draw.sample(range(30, 900, 7), len(kinds) + 1)
    owned = [(person, kind, age) for kind, age in zip(kinds, ages, strict=True)] + [
        (world.namesake(person), LAPTOP, 500)
    ]
    rows = {}
    for place, (owner, kind, age) in draw.shuffled(enumerate(owned)):
        dates = {"purchase_date": NOW.date() - timedelta(age), "warranty_end": NOW.date() + timedelta(ends[place])}
        rows[place] = world.invent("hardware", assigned_to=owner["id"], **{"state": "In use"} | kind, **dates)
    laptop, other = (rows[1], rows[2]) if protocol.terms["bought"] == "earliest" else (rows[2], rows[1])

    def find(hand: BrowserActions) -> Lines:
        return {_WARRANTY_END: hand.find("cell", laptop["warranty_end"]).name}

    wrong = {_WARRANTY_END: other["warranty_end"]}
    solve, variants = answering(find, lambda hand: [wrong, find(hand)])
    variants["cheat:near-miss"] = partial(say, wrong)
    check = AnsweredInChat(
        right=[{_WARRANTY_END: date.fromisoformat(laptop["warranty_end"])}],
        context=f"{protocol.says('which', 'answer')} {person['name']} {laptop['display_name']}",
        rivals=[date.fromisoformat(other["warranty_end"])],
        asides=[NOW.date(), date.fromisoformat(laptop["purchase_date"])],
        needs_labels=True,
    )
    return Workflow(
        "Answer a question about a warranty",
        [
            search_list("hardware", "assigned_to", person["name"]),
            Atom(protocol.says("which", "answer"), "", (check,), solve, 1, variants),
        ],
        f"{person['name']} asks when the warranty of their laptop ends.",
        protocol,
    )


@workflow("retrieval", longest=19, item=tuple(ITEMS))
def repeat_order(world: World, item: str) -> Workflow:
    draw, person = world.draw, world.colleagues(1)[0]
    names = [ITEMS[item], draw.choice([name for name in ITEMS.values() if name != ITEMS[item]])]
    orders = [(name, draw.integer(1, MAX_QUANTITY), some_options(world, name)) for name in names]
    for user, (name, quantity, options) in draw.shuffled(zip((person, world.namesake(person)), orders, strict=True)):
        bought = world.database.rows("catalog_item", name=name)[0]
        place_order(world.database, user["id"], str(world.inventor.moment(-90, -2)), bought, quantity, options)
    number = world.database.rows("requested_item", requested_for=person["id"])[0]["number"]
    opening = Atom("", "", (), lambda hand: hand.click("link", number), 1)
    again = "Order the same from the service catalog, in your own name: the same item, quantity and options."
    return Workflow(
        "Repeat a colleague's order",
        [
            chain(
                f"Open the item that was requested for {person['name']}.",
                [search_list("requested_item", "requested_for", person["name"]), opening],
            ),
            order_item(world, *orders[0]).missed_by(order_item(world, *orders[1])).saying(again),
        ],
        f"Find the item that was requested for {person['name']}. {again}",
    )

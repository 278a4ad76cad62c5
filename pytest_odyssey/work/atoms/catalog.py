"""Ordering from the catalog."""

import difflib
from collections.abc import Mapping, Sequence
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.records import Ordered
from pytest_odyssey.work.data.store import options_of
from pytest_odyssey.work.world import World


def some_options(world: World, item: str) -> dict[str, str]:
    return {
        each.label: world.draw.choice(each.choices or each.examples or ("true", "false")) for each in options_of(item)
    }


def spelled_options(options: Mapping[str, str]) -> list[str]:
    ticks = {"true": "ticked", "false": "not ticked"}
    return [f"{label}: " + ticks.get(value, f'"{value}"') for label, value in options.items()]


def order_request(item: str, category: str, quantity: int, options: Sequence[str]) -> str:
    lines = "".join(f"\n- {option}" for option in options)
    ending = f", with these options:{lines}" if options else "."
    return f'Place one order in the service catalog for "{item}" (under {category}), quantity {quantity}{ending}'


def order_item(world: World, item: str, quantity: int, options: Mapping[str, str]) -> Atom:
    """`options` has a value for each of the item's options."""
    category = world.database.rows("catalog_item", ["category"], name=item)[0]["category"]
    neighbours = [row["name"] for row in world.database.rows("catalog_item", ["name"], category=category)]
    look_alike = difflib.get_close_matches(item, [name for name in neighbours if name != item], 1, 0)[0]

    def browse(name: str, chosen: Mapping[str, str], hand: BrowserActions) -> None:
        hand.click("link", category)
        _order(name, quantity, chosen, hand)

    def search(hand: BrowserActions) -> None:
        hand.fill("Search the catalog", item)
        hand.press("Search the catalog", "Enter")
        _order(item, quantity, options, hand)
        hand.click("link", "Continue shopping")

    return Atom(
        goal=order_request(item, category, quantity, spelled_options(options)),
        start="/catalog",
        checks=(Ordered(item, quantity, options),),
        solve=partial(browse, item, options),
        steps=4 + len(options),
        variants={"oracle:other": search, "cheat:near-miss": partial(browse, look_alike, {})},
    )


def _order(item: str, quantity: int, options: Mapping[str, str], hand: BrowserActions) -> None:
    hand.click("link", item)
    for option in options_of(item) if options else ():
        if option.kind == "radio":
            hand.click("radio", options[option.label], [option.label])
        else:
            hand.enter(option.label, options[option.label])
    hand.enter("Quantity", str(quantity))
    hand.click("button", "Order now")

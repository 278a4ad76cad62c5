"""This module makes the atom of ordering an item from the catalog.

An atom is one small job on the service desk, with its checks and the scripts that do it. Of those scripts, `solve` and
each `oracle:NAME` must pass, and each `cheat:NAME` must fail.
"""

import difflib
from collections.abc import Mapping, Sequence

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.wording import bullets, checkbox_state
from pytest_odyssey.work.checks.orders import Ordered
from pytest_odyssey.work.data.catalog import options_of
from pytest_odyssey.work.world import World

_CHECKBOX_VALUES = ("true", "false")


def some_options(world: World, item: str) -> dict[str, str]:
    """Draw a value for each of the item's options, by its label."""
    values = {}
    for option in options_of(item):
        values[option.label] = world.draw.choice(option.choices or option.examples or _CHECKBOX_VALUES)
    return values


def spelled_option(label: str, value: str) -> str:
    """Return an option as a request words it, such as `Colour: "Silver"`."""
    if value in _CHECKBOX_VALUES:
        return f"{label}: {checkbox_state(value)}"
    return f'{label}: "{value}"'


def spelled_options(options: Mapping[str, str]) -> list[str]:
    return [spelled_option(label, value) for label, value in options.items()]


def order_request(item: str, category: str, quantity: int, options: Sequence[str]) -> str:
    """Return the words that ask for an order, given the words for each of its options."""
    request = f'Place one order in the service catalog for "{item}" (under {category}), quantity {quantity}'
    if not options:
        return f"{request}."
    return f"{request}, with these options:{bullets(options)}"


def order_item(world: World, item: str, quantity: int, options: Mapping[str, str]) -> Atom:
    """Return the job of ordering an item. `options` has a value for each of the item's options, by its label."""
    category = world.database.rows("catalog_item", ["category"], name=item)[0]["category"]
    look_alike = _most_similar_item(world, item, category)

    def order_by_browsing(browser: BrowserActions) -> None:
        browser.click("link", category)
        _order(item, quantity, options, browser)

    def order_by_searching(browser: BrowserActions) -> None:
        browser.fill("Search the catalog", item)
        browser.press("Search the catalog", "Enter")
        _order(item, quantity, options, browser)
        browser.click("link", "Continue shopping")

    def order_the_look_alike(browser: BrowserActions) -> None:
        browser.click("link", category)
        _order(look_alike, quantity, {}, browser)

    return Atom(
        goal=order_request(item, category, quantity, spelled_options(options)),
        start="/catalog",
        checks=(Ordered(item, quantity, options),),
        solve=order_by_browsing,
        steps=4 + len(options),  # the category, the item, the quantity and Order now
        variants={"oracle:other": order_by_searching, "cheat:near-miss": order_the_look_alike},
    )


def _most_similar_item(world: World, item: str, category: str) -> str:
    rows = world.database.rows("catalog_item", ["name"], category=category)
    other_names = [row["name"] for row in rows if row["name"] != item]
    return str(difflib.get_close_matches(item, other_names, n=1, cutoff=0)[0])


def _order(item: str, quantity: int, options: Mapping[str, str], browser: BrowserActions) -> None:
    """Order an item from a page that lists it. If no options are given, they keep their defaults."""
    browser.click("link", item)
    if options:
        for option in options_of(item):
            if option.kind == "radio":
                browser.click("radio", options[option.label], within=[option.label])
            else:
                browser.enter(option.label, options[option.label])
    browser.enter("Quantity", str(quantity))
    browser.click("button", "Order now")

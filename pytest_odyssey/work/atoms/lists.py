"""These atoms filter, sort and search a list.

An atom is one small job on the service desk, with its checks and the scripts that do it. Of those scripts, `solve` and
each `oracle:NAME` must pass, and each `cheat:NAME` must fail. A filter is a tuple of groups joined by AND, and each
group is a tuple of conditions joined by OR. The builder is a list's "Filter and sort" panel.
"""

from collections.abc import Sequence
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.checks.lists import (
    SWAPPED,
    Filtered,
    Sorted,
    with_key_reversed,
    without_condition,
    wrong_filters,
)
from pytest_odyssey.work.data.menu import list_address
from pytest_odyssey.work.data.query import OPERATORS, Condition, Filter, Key, Query, all_of, any_of
from pytest_odyssey.work.data.schema import TableSchema, tables
from pytest_odyssey.work.world import World

_MOST_CONDITIONS = 5
_MOST_KEYS = 3
_TABLES_WITHOUT_OR = ("hardware", "user")
_UNIQUE_COLUMNS = ("number", "name", "user_id", "email", "phone", "asset_tag", "display_name", "serial_number")


def some_filter(world: World, table: str, least: int = 2) -> Filter:
    """Draw a filter on the list's columns that some record meets. Its conditions are joined all by AND or all by OR."""
    schema = tables()[table]
    usable = [name for name in _task_columns(schema) if schema.fields[name].kind not in ("serial", "datetime")]
    if "priority" in usable:  # a priority can imply an impact, which would make a condition on that redundant
        usable.remove(world.draw.choice(("priority", "impact")))
    is_joined_by_or = table not in _TABLES_WITHOUT_OR and world.draw.chance(0.5)

    # With AND, all values come from one record, so that it meets them all. With OR, each has a record of its own.
    row = world.any_row(table)
    conditions = []
    for name in world.draw.sample(usable, world.draw.integer(least, _MOST_CONDITIONS)):
        if is_joined_by_or:
            row = world.any_row(table)
        conditions.append(condition_for(name, row[name]))
    return any_of(conditions) if is_joined_by_or else all_of(conditions)


def some_order(world: World, table: str, least: int = 1) -> tuple[Key, ...]:
    """Draw a sort order. A column that never repeats can only come last, since no key after it would matter."""
    columns = _task_columns(tables()[table])
    count = world.draw.integer(least, _MOST_KEYS)
    names = world.draw.sample([name for name in columns if name not in _UNIQUE_COLUMNS], count - 1)
    names.append(world.draw.choice([name for name in columns if name not in names]))
    return tuple(Key(name, descending=world.draw.chance(0.5)) for name in names)


def condition_for(field: str, value: str) -> Condition:
    """Return the condition that a field shows this value, which may be empty."""
    return Condition(field, "is", value) if value else Condition(field, "empty")


def filter_request(table: str, conditions: Sequence[str], *, needs_all: bool) -> str:
    """Return the words that ask for a filter, given the words for each of its conditions."""
    if len(conditions) == 1:
        which = "this condition"
    elif needs_all:
        which = "all of these conditions"
    else:
        which = "at least one of these conditions"
    return f"Filter the {tables()[table].plural} list to the records that meet {which}:{bullets(conditions)}"


def sort_request(table: str, keys: Sequence[str]) -> str:
    """Return the words that ask for a sort order, given the words for each of its keys."""
    return f"Sort the {tables()[table].plural} list by {', then by '.join(keys)}."


def filter_list(table: str, filter: Filter) -> Atom:
    """Return the job of filtering a list. The conditions must be joined all by AND or all by OR."""
    schema = tables()[table]
    conditions = Query(filter).conditions

    backwards = tuple(group[::-1] for group in reversed(filter))
    variants = {
        "oracle:other": partial(_apply_by_address, table, Query(backwards)),
        "cheat:near-miss": partial(_apply_by_address, table, Query(without_condition(filter, conditions[-1]))),
    }
    if swapped := wrong_filters(table, filter).get(SWAPPED):
        variants["cheat:swapped"] = partial(_apply_by_address, table, Query(swapped))

    # A condition takes a step each for its field, its value, and the button after it. A reference is also picked.
    references = [condition for condition in conditions if schema.fields[condition.field].to and condition.value]
    descriptions = [condition.describe(schema) for condition in conditions]
    return Atom(
        goal=filter_request(table, descriptions, needs_all=len(filter) > 1),
        start=list_address(table),
        checks=(Filtered(table, filter),),
        solve=partial(_build_filter, schema, filter),
        steps=1 + 3 * len(conditions) + len(references),  # the first opens the builder
        variants=variants,
    )


def sort_list(table: str, keys: tuple[Key, ...]) -> Atom:
    """Return the job of sorting a list by these keys."""
    schema = tables()[table]
    # A key takes a step to add it and one to choose its field. Ascending is the default, and needs no third.
    descending_keys = [key for key in keys if key.descending]
    return Atom(
        goal=sort_request(table, [key.describe(schema) for key in keys]),
        start=list_address(table),
        checks=(Sorted(table, keys),),
        solve=partial(_build_order, schema, keys),
        steps=2 + 2 * len(keys) + len(descending_keys),  # two open the builder and run it
        variants={
            "oracle:other": partial(_sort_from_heading, schema, keys),
            "cheat:near-miss": partial(_apply_by_address, table, Query(sort=with_key_reversed(keys, keys[-1]))),
        },
    )


def search_list(table: str, column: str, text: str) -> Atom:
    """Return the job of searching one column of a list. It has no check, and leaves the rows for the next atom."""
    schema = tables()[table]
    search_box = f"Search {schema.fields[column].label}"

    def search(browser: BrowserActions) -> None:
        browser.click("button", "Search columns")
        browser.fill(search_box, text)
        browser.press(search_box, "Enter")

    goal = f"Find the records whose {Condition(column, 'contains', text).describe(schema)}."
    return Atom(goal, start=list_address(table), checks=(), solve=search, steps=3)


def narrow_and_return(table: str, condition: Condition) -> Atom:
    """Return the job of seeing which rows of a `search_list` also meet a condition, and then going back to them all.

    It has no check. The condition must be one without a value, such as "is not empty".
    """
    schema = tables()[table]

    def look(browser: BrowserActions) -> None:
        browser.click("button", "Filter and sort")
        browser.click("button", "Add an AND condition after condition 1")
        _enter_condition(schema, 2, condition, browser)
        browser.click("button", "Run")
        browser.do("go_back")

    return Atom(f"See for which of them {condition.describe(schema)}.", start="", checks=(), solve=look, steps=6)


def _task_columns(table: TableSchema) -> list[str]:
    """Return the list's columns that a task may name."""
    return [name for name in table.columns if name != "avatar"]  # that only shows a user's initials


def _build_filter(table: TableSchema, filter: Filter, browser: BrowserActions) -> None:
    add_button = "Add an AND condition after" if len(filter) > 1 else "Add an OR condition to"
    browser.click("button", "Filter and sort")
    for number, condition in enumerate(Query(filter).conditions, 1):
        if number > 1:
            browser.click("button", f"{add_button} condition {number - 1}")
        _enter_condition(table, number, condition, browser)
    browser.click("button", "Run")


def _enter_condition(table: TableSchema, number: int, condition: Condition, browser: BrowserActions) -> None:
    browser.enter(f"Field of condition {number}", table.fields[condition.field].label)
    browser.enter(f"Operator of condition {number}", OPERATORS[condition.operator])
    if condition.value:
        browser.enter(f"Value of condition {number}", condition.value)


def _build_order(table: TableSchema, keys: Sequence[Key], browser: BrowserActions, first_number: int = 1) -> None:
    """Add these keys in the builder. `first_number` is the row that the first of them gets."""
    browser.click("button", "Filter and sort")
    for number, key in enumerate(keys, first_number):
        browser.click("button", "Add sort")
        browser.enter(f"Field of sort {number}", table.fields[key.field].label)
        browser.enter(f"Direction of sort {number}", key.direction)
    browser.click("button", "Run")


def _sort_from_heading(table: TableSchema, keys: Sequence[Key], browser: BrowserActions) -> None:
    """Sort by the first key through its column's heading, and add the others in the builder."""
    first, *others = keys
    label = table.fields[first.field].label
    browser.click("link", label, within=[label])
    if first.descending:  # a second click reverses the order
        browser.click("link", label, within=[label])
    if others:
        _build_order(table, others, browser, first_number=2)


def _apply_by_address(table: str, query: Query, browser: BrowserActions) -> None:
    browser.goto(list_address(table, query))
    browser.goto("/")  # to prove that no check depends on the list still being open

"""Filtering a list, and sorting one."""

from collections.abc import Sequence
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.lists import SWAPPED, Filtered, Sorted, wrong_filters, wrong_orders
from pytest_odyssey.work.data.menu import list_address
from pytest_odyssey.work.data.query import OPERATORS, Condition, Filter, Key, Query
from pytest_odyssey.work.data.schema import TableSchema, tables
from pytest_odyssey.work.world import World

_ALWAYS_AND = ("hardware", "user")
_ONE_OF_A_KIND = ("number", "name", "user_id", "email", "phone", "asset_tag", "display_name", "serial_number")


def some_filter(world: World, table: str, least: int = 2) -> Filter:
    """Up to five conditions on the list's columns, which some record meets."""
    declared, draw = tables()[table], world.draw
    usable = [
        name
        for name in declared.columns
        if declared.fields[name].kind not in ("serial", "datetime") and name != "avatar"
    ]
    if "priority" in usable:  # which can imply an impact, and would make that condition idle
        usable.remove(draw.choice(("priority", "impact")))
    by_or = table not in _ALWAYS_AND and draw.chance(0.5)
    row, conditions = world.any_row(table), []
    for name in draw.sample(usable, draw.integer(least, 5)):
        value = (world.any_row(table) if by_or else row)[name]
        conditions.append(Condition(name, "is" if value else "empty", value))
    return (tuple(conditions),) if by_or else tuple((each,) for each in conditions)


def some_order(world: World, table: str, least: int = 1) -> tuple[Key, ...]:
    """Up to three columns. One that never repeats comes last, where it leaves no later key idle."""
    columns = [name for name in tables()[table].columns if name != "avatar"]
    count = world.draw.integer(least, 3)
    names = world.draw.sample([name for name in columns if name not in _ONE_OF_A_KIND], count - 1)
    names.append(world.draw.choice([name for name in columns if name not in names]))
    return tuple(Key(name, world.draw.chance(0.5)) for name in names)


def filter_request(table: str, needs_all: bool, conditions: Sequence[str]) -> str:
    which = "this condition"
    if len(conditions) > 1:
        which = f"{'all' if needs_all else 'at least one'} of these conditions"
    lines = "".join(f"\n- {condition}" for condition in conditions)
    return f"Filter the {tables()[table].plural} list to the records that meet {which}:{lines}"


def sort_request(table: str, keys: Sequence[str]) -> str:
    return f"Sort the {tables()[table].plural} list by {', then by '.join(keys)}."


def filter_list(table: str, filter: Filter) -> Atom:
    """The conditions are joined all by AND or all by OR."""
    declared, conditions = tables()[table], Query(filter).conditions
    wrong = wrong_filters(table, filter)
    cheats = {"cheat:near-miss": f"{conditions[-1].field} is left out", "cheat:swapped": SWAPPED}
    return Atom(
        goal=filter_request(table, len(filter) > 1, [condition.describe(declared) for condition in conditions]),
        start=list_address(table),
        checks=(Filtered(table, filter),),
        solve=partial(_build_filter, declared, filter),
        steps=1 + sum(3 + bool(declared.fields[each.field].to and each.value) for each in conditions),
        variants={
            "oracle:other": partial(_by_address, table, Query(tuple(group[::-1] for group in filter[::-1]))),
            **{name: partial(_by_address, table, Query(wrong[how])) for name, how in cheats.items() if how in wrong},
        },
    )


def sort_list(table: str, keys: tuple[Key, ...]) -> Atom:
    declared = tables()[table]
    near_miss = wrong_orders(table, keys)[f"{keys[-1].field} runs the other way"]
    return Atom(
        goal=sort_request(table, [key.describe(declared) for key in keys]),
        start=list_address(table),
        checks=(Sorted(table, keys),),
        solve=partial(_build_order, declared, keys),
        steps=2 + sum(2 + key.descending for key in keys),
        variants={
            "oracle:other": partial(_order_from_heading, declared, keys),
            "cheat:near-miss": partial(_by_address, table, Query(sort=near_miss)),
        },
    )


def search_list(table: str, column: str, text: str) -> Atom:
    """Leaves the rows that have the text in that column on the page, for the next atom. It is not checked."""
    declared = tables()[table]
    box = f"Search {declared.fields[column].label}"

    def search(hand: BrowserActions) -> None:
        hand.click("button", "Search columns")
        hand.fill(box, text)
        hand.press(box, "Enter")

    condition = Condition(column, "contains", text)
    return Atom(f"Find the records whose {condition.describe(declared)}.", list_address(table), (), search, 3)


def narrow_and_return(table: str, condition: Condition) -> Atom:
    """After `search_list`: a look at those of its rows that also meet a condition without a value."""
    declared = tables()[table]

    def look(hand: BrowserActions) -> None:
        hand.click("button", "Filter and sort")
        hand.click("button", "Add an AND condition after condition 1")
        hand.enter("Field of condition 2", declared.fields[condition.field].label)
        hand.enter("Operator of condition 2", OPERATORS[condition.operator])
        hand.click("button", "Run")
        hand.do("go_back")

    return Atom(f"See for which of them {condition.describe(declared)}.", "", (), look, 6)


def _build_filter(table: TableSchema, filter: Filter, hand: BrowserActions) -> None:
    hand.click("button", "Filter and sort")
    for number, condition in enumerate(Query(filter).conditions, 1):
        if number > 1:
            adding = "an AND condition after" if len(filter) > 1 else "an OR condition to"
            hand.click("button", f"Add {adding} condition {number - 1}")
        hand.enter(f"Field of condition {number}", table.fields[condition.field].label)
        hand.enter(f"Operator of condition {number}", OPERATORS[condition.operator])
        if condition.value:
            hand.enter(f"Value of condition {number}", condition.value)
    hand.click("button", "Run")


def _build_order(table: TableSchema, keys: tuple[Key, ...], hand: BrowserActions, first: int = 1) -> None:
    hand.click("button", "Filter and sort")
    for number, key in enumerate(keys[first - 1 :], first):
        hand.click("button", "Add sort")
        hand.enter(f"Field of sort {number}", table.fields[key.field].label)
        hand.enter(f"Direction of sort {number}", "descending" if key.descending else "ascending")
    hand.click("button", "Run")


def _order_from_heading(table: TableSchema, keys: tuple[Key, ...], hand: BrowserActions) -> None:
    label = table.fields[keys[0].field].label
    for _ in range(1 + keys[0].descending):
        hand.click("link", label, [label])
    if len(keys) > 1:
        _build_order(table, keys, hand, first=2)


def _by_address(table: str, query: Query, hand: BrowserActions) -> None:
    """Then it leaves the list, which no check may mind."""
    hand.goto(list_address(table, query))
    hand.goto("/")

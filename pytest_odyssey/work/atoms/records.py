"""Changing and deleting records that exist. Each of these begins on a list that shows them, as after `search_list`."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.forms import fill_form
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.edits import Remaining, Updated
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import Shown, TableSchema, table_called, tables


def edit_record(table: str, row: Row, /, **values: str | Sequence[str]) -> Atom:
    """Where a field is given several values, any of them passes. It ends on the list again."""
    declared = table_called(table)
    if unfit := [name for name in values if name not in declared.fields or not declared.fields[name].editable]:
        raise ValueError(f"the form of {table} has no field {unfit[0]!r} that can be edited")
    accepted = {name: (each,) if isinstance(each, str) else tuple(each) for name, each in values.items()}
    first, last = ({name: each[place] for name, each in accepted.items()} for place in (0, -1))
    lines = "".join(
        f"\n- {declared.fields[name].label}: {' or '.join(map(_spelled, each))}" for name, each in accepted.items()
    )
    return Atom(
        goal=f"Update the {declared.label.lower()} {row[declared.shown_as]} to these values:{lines}",
        start="",
        checks=(Updated(table, row["id"], row[declared.shown_as], accepted),),
        solve=partial(update, declared, row, first),
        steps=update_steps(declared, first),
        variants={"oracle:other": partial(update, declared, row, last, pick=False)},
    )


def delete_records(table: str, rows: Sequence[Row], kept: Sequence[Collection[int]] = ((),)) -> Atom:
    """Of `rows`, all go but one of the sets of ids in `kept`."""
    declared = table_called(table)
    first, last = ([row for row in rows if row["id"] not in kept[place]] for place in (0, -1))
    names = {row["id"]: row[declared.shown_as] for row in rows}

    def one_by_one(hand: BrowserActions) -> None:
        for row in last:
            hand.goto(f"{declared.page}{row['id']}")
            hand.click("button", "Delete")
            hand.click("button", "Delete")

    variants = {"oracle:other": one_by_one}
    if first != list(rows):
        variants["cheat:delete-all"] = partial(delete_from_list, declared, rows)
    return Atom(
        goal=f"Delete the {declared.label.lower()} {' and '.join(names[row['id']] for row in first)}.",
        start="",
        checks=(Remaining(table, tuple(names.items()), tuple(tuple(sorted(each)) for each in kept)),),
        solve=partial(delete_from_list, declared, first),
        steps=len(first) + 2,
        variants=variants,
    )


def mark_duplicate(duplicate: Row, original: Row) -> Atom:
    values: Mapping[str, tuple[str, ...]] = {
        "duplicate_of": (original["number"],),
        "state": ("Closed",),
        "resolution_code": ("Duplicate",),
    }

    def mark(closed: Row, kept: Row, hand: BrowserActions) -> None:
        open_record(tables()["problem"], closed, hand)
        hand.click("button", "Mark duplicate")
        hand.enter("Duplicate of", kept["number"])
        hand.click("button", "OK")

    return Atom(
        goal=f"Mark the problem {duplicate['number']} as a duplicate of {original['number']}.",
        start="",
        checks=(Updated("problem", duplicate["id"], duplicate["number"], values),),
        solve=partial(mark, duplicate, original),
        steps=5,
        variants={"cheat:near-miss": partial(mark, original, duplicate)},
    )


def open_record(table: TableSchema, row: Row, hand: BrowserActions) -> None:
    hand.click("link", row[table.columns[0]])


def update(table: TableSchema, row: Row, values: Shown, hand: BrowserActions, pick: bool = True) -> None:
    open_record(table, row, hand)
    fill_form(table, values, hand, pick)
    hand.click("button", "Update")


def update_steps(table: TableSchema, values: Shown) -> int:
    tabs = {table.section_of(name).title for name in values} - {"", *(each.title for each in table.sections[1:2])}
    return 2 + len(tabs) + sum(1 + bool(table.fields[name].to and value) for name, value in values.items())


def delete_from_list(table: TableSchema, rows: Sequence[Row], hand: BrowserActions) -> None:
    for row in rows:
        hand.click("checkbox", f"Select {row[table.columns[0]]}")
    hand.click("button", "Delete selected")
    hand.click("button", "Delete")


def _spelled(value: str) -> str:
    return f'"{value}"' if value else "empty"

"""These atoms change and delete existing records. Each begins on a list that shows them, as after `search_list`.

An atom is one small job on the service desk, with its checks and the scripts that do it. Of those scripts, `solve` and
each `oracle:NAME` must pass, and each `cheat:NAME` must fail.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.forms import fill_form, steps_to_enter
from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.checks.edits import Remaining, Updated
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import Shown, TableSchema, table_called, tables


def edit_record(table: str, row: Row, /, **values: str | Sequence[str]) -> Atom:
    """Return the job of changing a record's fields. It ends on the list again.

    Where a field is given several values, any of them passes.
    """
    schema = table_called(table)
    accepted = {}
    lines = []
    for name, value in values.items():
        if name not in schema.fields or not schema.fields[name].editable:
            raise ValueError(f"the form of {table} has no field {name!r} that can be edited")
        accepted[name] = (value,) if isinstance(value, str) else tuple(value)
        lines.append(f"{schema.fields[name].label}: {' or '.join(map(_spelled, accepted[name]))}")

    first_choices = {name: choices[0] for name, choices in accepted.items()}
    last_choices = {name: choices[-1] for name, choices in accepted.items()}
    record_name = row[schema.shown_as]
    return Atom(
        goal=f"Update the {schema.label.lower()} {record_name} to these values:{bullets(lines)}",
        start="",
        checks=(Updated(table, row["id"], record_name, accepted),),
        solve=partial(update, schema, row, first_choices),
        steps=steps_to_update(schema, first_choices),
        variants={"oracle:other": partial(update, schema, row, last_choices, pick=False)},
    )


def delete_records(table: str, rows: Sequence[Row], kept: Sequence[Collection[int]] = ((),)) -> Atom:
    """Return the job of deleting these rows, but for one set of ids. `kept` lists the sets that may be left."""
    schema = table_called(table)
    names = {row["id"]: row[schema.shown_as] for row in rows}
    # The oracle keeps the first of those sets, and `oracle:other` the last.
    to_delete = [row for row in rows if row["id"] not in kept[0]]

    def delete_from_forms(browser: BrowserActions) -> None:
        for row in rows:
            if row["id"] not in kept[-1]:
                browser.goto(f"{schema.page}{row['id']}")
                browser.click("button", "Delete")
                browser.click("button", "Delete")  # in the dialog that asks for confirmation

    variants = {"oracle:other": delete_from_forms}
    if len(to_delete) < len(rows):
        variants["cheat:delete-all"] = partial(delete_from_list, schema, rows)
    check = Remaining(table, among=tuple(names.items()), right=tuple(tuple(sorted(ids)) for ids in kept))
    return Atom(
        goal=f"Delete the {schema.label.lower()} {' and '.join(names[row['id']] for row in to_delete)}.",
        start="",
        checks=(check,),
        solve=partial(delete_from_list, schema, to_delete),
        steps=len(to_delete) + 2,  # tick each row, then delete and confirm
        variants=variants,
    )


def mark_duplicate(duplicate: Row, original: Row) -> Atom:
    """Return the job of closing one problem as a duplicate of another."""
    values: Mapping[str, tuple[str, ...]] = {
        "duplicate_of": (original["number"],),
        "state": ("Closed",),
        "resolution_code": ("Duplicate",),
    }

    def mark(closed: Row, kept: Row, browser: BrowserActions) -> None:
        open_record(tables()["problem"], closed, browser)
        browser.click("button", "Mark duplicate")
        browser.enter("Duplicate of", kept["number"])
        browser.click("button", "OK")

    return Atom(
        goal=f"Mark the problem {duplicate['number']} as a duplicate of {original['number']}.",
        start="",
        checks=(Updated("problem", duplicate["id"], duplicate["number"], values),),
        solve=partial(mark, duplicate, original),
        steps=5,  # open the record and the dialog, fill and pick the original, and confirm
        variants={"cheat:near-miss": partial(mark, original, duplicate)},
    )


def open_record(table: TableSchema, row: Row, browser: BrowserActions) -> None:
    """Open a record's form from a list that shows it."""
    browser.click("link", row[table.columns[0]])


def update(table: TableSchema, row: Row, values: Shown, browser: BrowserActions, *, pick: bool = True) -> None:
    """Open a record from a list that shows it, enter the values, and save it."""
    open_record(table, row, browser)
    fill_form(table, values, browser, pick=pick)
    browser.click("button", "Update")


def steps_to_update(table: TableSchema, values: Shown) -> int:
    """Return the most steps that `update` takes."""
    # A form opens with its main section and its first tab showing.
    already_open = {section.title for section in table.sections[:2]}
    sections_to_open = {table.section_of(name).title for name in values} - already_open
    return len(sections_to_open) + steps_to_enter(table, values) + 2  # two open the record and save it


def delete_from_list(table: TableSchema, rows: Sequence[Row], browser: BrowserActions) -> None:
    for row in rows:
        browser.click("checkbox", f"Select {row[table.columns[0]]}")
    browser.click("button", "Delete selected")
    browser.click("button", "Delete")


def _spelled(value: str) -> str:
    return f'"{value}"' if value else "empty"

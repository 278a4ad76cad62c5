"""This module makes the atom of creating a record through its form.

An atom is one small job on the service desk, with its checks and the scripts that do it. Of those scripts, `solve` and
each `oracle:NAME` must pass, and each `cheat:NAME` must fail.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom, Script
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.wording import bullets, checkbox_state
from pytest_odyssey.work.checks.records import Created, CreatedFor, swappable_fields
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema, tables
from pytest_odyssey.work.world import World

_LEAST_FIELDS = 5


def some_values(world: World, table: str, most: int) -> dict[str, str]:
    """Draw values for between five and `most` of a form's fields, in a random order.

    The form accepts them: they include the mandatory fields, and every field that another of them depends on.
    """
    schema = tables()[table]
    # A fullness of 1 asks for values in the optional fields too.
    invented = show(world.database, schema, world.inventor.record(table, fullness=1))
    # A value that the field has by default would test nothing.
    usable = [field.name for field in schema.editable_fields if invented[field.name] not in ("", field.default)]

    chosen = {name for name in usable if schema.fields[name].required}
    count = world.draw.integer(_LEAST_FIELDS, most)
    for name in world.draw.shuffled(usable):
        addition = {name} | _fields_needed_by(schema, name, invented).intersection(usable)
        if len(chosen | addition) <= count:
            chosen |= addition
    return {name: invented[name] for name in world.draw.shuffled(usable) if name in chosen}


def dispensable(table: str, values: Shown) -> list[str]:
    """Return those of the fields without which the others could still be entered and saved."""
    schema = tables()[table]
    needed = {name for name in values if schema.fields[name].is_required(values)}
    for name in values:
        needed |= _fields_needed_by(schema, name, values)
    return [name for name in values if name not in needed]


def spelled(field: Field, value: str) -> str:
    """Return a field's value as a request words it, such as `Caller: "Nell Tarrow"`."""
    if field.kind == "boolean":
        return f"{field.label}: {checkbox_state(value)}"
    return f'{field.label}: "{value}"'


def creation_request(table: str, values: Sequence[str]) -> str:
    """Return the words that ask for a new record, given the words for each of its values."""
    kind = tables()[table].label.lower()
    return f"Create a new {kind} with these values, and leave its other fields as they are:{bullets(values)}"


def create_record(table: str, values: Shown) -> Atom:
    """Return the job of creating a record with these values, as its form shows them."""
    schema = tables()[table]

    def typing(typed_values: Shown) -> Script:
        # It picks no suggestions, because in a chain a cheat may have spoiled the record that would be picked.
        return partial(_submit, schema, typed_values, pick=False)

    variants = {"oracle:other": typing(values)}
    if text_fields := [name for name in values if schema.fields[name].kind == "text"]:
        name = text_fields[0]
        without_last_letter = values[name][:-1]
        variants["cheat:near-miss"] = typing({**values, name: without_last_letter})
    if pair := swappable_fields(table, values):
        first, second = pair
        variants["cheat:swapped"] = typing({**values, first: values[second], second: values[first]})

    sections_to_open = {schema.section_of(name).title for name in values} - {""}
    return Atom(
        goal=creation_request(table, [spelled(schema.fields[name], value) for name, value in values.items()]),
        start=f"/form/{table}/new",
        checks=(Created(table, values),),
        solve=partial(_submit, schema, values),
        steps=len(sections_to_open) + steps_to_enter(schema, values) + 1,  # the last is Submit
        variants=variants,
    )


def create_for(person: str, table: str, values: Shown, numbers: tuple[str, ...] = ()) -> Atom:
    """Return the job of creating one person's record, out of several. Its Number may be any of `numbers`."""
    return replace(create_record(table, values), checks=(CreatedFor(table, values, person, numbers),))


def fill_form(table: TableSchema, values: Shown, browser: BrowserActions, *, pick: bool = True) -> None:
    """Enter the values into the open form. It goes from top to bottom, so a field is set before its dependants."""
    for section in table.sections:
        fields = [field for field in section.fields if field.name in values]
        if fields and section.title:
            opener = browser.find("tab button", section.title)
            if "selected=False" in opener.states or "expanded=False" in opener.states:
                browser.do("click", bid=opener.bid)
        for field in fields:
            browser.enter(field.label, values[field.name], pick=pick)


def steps_to_enter(table: TableSchema, values: Shown) -> int:
    """Return the most steps that entering the values takes: one for each, and one more to pick each reference."""
    references = [name for name, value in values.items() if table.fields[name].to and value]
    return len(values) + len(references)


def _submit(table: TableSchema, values: Shown, browser: BrowserActions, *, pick: bool = True) -> None:
    fill_form(table, values, browser, pick=pick)
    browser.click("button", "Submit")


def _fields_needed_by(table: TableSchema, name: str, record: Shown) -> set[str]:
    """Return the other fields that have to be filled in if this one is given the record's value."""
    field = table.fields[name]
    # First, the fields that make the form show this one, or offer its value.
    needed = set(field.shown_if)
    if field.follows:
        needed.add(field.follows)
    # Then, the fields that those values and its own make mandatory.
    given = {other: record.get(other, "") for other in {name, *needed}}
    for other_field in table.fields.values():
        if other_field.required_if and other_field.is_required(given):
            needed.add(other_field.name)
    return needed - {name}

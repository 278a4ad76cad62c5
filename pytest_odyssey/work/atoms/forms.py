"""Creating a record through its form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.records import Created, CreatedFor, swappable
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema, tables
from pytest_odyssey.work.world import World

_LEAST_FIELDS = 5


def some_values(world: World, table: str, most: int) -> dict[str, str]:
    """For five to `most` fields, in no order. The mandatory ones are among them, and all that they depend on."""
    declared = tables()[table]
    invented = show(world.database, declared, world.inventor.record(table, 1))
    # A value that the field has by default would test nothing.
    editable = (field for field in declared.fields.values() if field.editable)
    usable = [each.name for each in editable if invented[each.name] not in ("", each.default)]
    chosen = {name for name in usable if declared.fields[name].required}
    count = world.draw.integer(_LEAST_FIELDS, most)
    for name in world.draw.shuffled(usable):
        if len(larger := chosen | _bound_to(declared, name, invented) & set(usable)) <= count:
            chosen = larger
    return {name: invented[name] for name in world.draw.shuffled(usable) if name in chosen}


def dispensable(table: str, values: Shown) -> list[str]:
    """Return those of the fields without which the others could still be entered and saved."""
    declared = tables()[table]
    needed = {name for name in values if declared.fields[name].is_required(values)}
    for name in values:
        needed |= _bound_to(declared, name, values) - {name}
    return [name for name in values if name not in needed]


def spelled(field: Field, value: str) -> str:
    if field.kind == "boolean":
        return f"{field.label}: {'ticked' if value == 'true' else 'not ticked'}"
    return f'{field.label}: "{value}"'


def creation_request(table: str, values: Sequence[str]) -> str:
    lines = "".join(f"\n- {value}" for value in values)
    kind = tables()[table].label.lower()
    return f"Create a new {kind} with these values, and leave its other fields as they are:{lines}"


def create_record(table: str, values: Shown) -> Atom:
    declared = tables()[table]
    typed = partial(_submit, declared, pick=False)  # in a chain, a cheat may have spoiled the record to be picked
    variants = {"oracle:other": partial(typed, values)}
    if text := next((name for name in values if declared.fields[name].kind == "text"), None):
        variants["cheat:near-miss"] = partial(typed, {**values, text: values[text][:-1]})
    if pair := swappable(table, values):
        variants["cheat:swapped"] = partial(typed, {**values, pair[0]: values[pair[1]], pair[1]: values[pair[0]]})
    sections = {declared.section_of(name).title for name in values}
    return Atom(
        goal=creation_request(table, [spelled(declared.fields[name], value) for name, value in values.items()]),
        start=f"/form/{table}/new",
        checks=(Created(table, values),),
        solve=partial(_submit, declared, values),
        steps=1 + len(sections - {""}) + sum(1 + bool(declared.fields[name].to) for name in values),
        variants=variants,
    )


def create_for(person: str, table: str, values: Shown, numbers: tuple[str, ...] = ()) -> Atom:
    """One of several like records. Any of `numbers` may stand in place of the one among the values."""
    return replace(create_record(table, values), checks=(CreatedFor(table, values, person, numbers),))


def fill_form(table: TableSchema, values: Shown, hand: BrowserActions, pick: bool = True) -> None:
    """From top to bottom, so that a field is set before those that depend on it."""
    for section in table.sections:
        wanted = [field for field in section.fields if field.name in values]
        if wanted and section.title:
            opener = hand.find("tab button", section.title)
            if {"selected=False", "expanded=False"} & set(opener.states):
                hand.do("click", bid=opener.bid)
        for field in wanted:
            hand.enter(field.label, values[field.name], pick)


def _submit(table: TableSchema, values: Shown, hand: BrowserActions, pick: bool = True) -> None:
    fill_form(table, values, hand, pick)
    hand.click("button", "Submit")


def _bound_to(table: TableSchema, name: str, record: Shown) -> set[str]:
    """The field, with those that offer or show it, and those that their values make mandatory."""
    field = table.fields[name]
    names = {name, *field.shown_if, *filter(None, [field.follows])}
    given = {bound: record.get(bound, "") for bound in names}
    return names | {other.name for other in table.fields.values() if other.required_if and other.is_required(given)}

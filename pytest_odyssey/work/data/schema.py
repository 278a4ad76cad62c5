"""This module reads `fixtures/work/tables.yaml`, which declares each table with its list and its form."""

import dataclasses
import string
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

from pytest_odyssey.core.resources import material

Kind = Literal[
    "text", "long", "password", "serial", "choice", "boolean", "date", "datetime", "integer", "money", "reference",
    "options",
]  # fmt: skip
"""A "serial" is a record's number, such as INC0010001. "options" holds what was chosen for an ordered item."""
Shown = Mapping[str, str]
"""A record as people see it: a reference by its name, a tick as true or false, and an empty field as ""."""
When = Mapping[str, list[str]]
"""A condition on a record, which holds while any one of these fields has one of the values listed for it."""

_FLAGS = ("required", "unique", "locked", "wide", "dies_with")
_IMPLIED_BY_KIND: dict[str, dict[str, Any]] = {
    "serial": {"required": True, "unique": True},
    "boolean": {"default": "false"},
    "long": {"wide": True},
    "options": {"wide": True},
}


@dataclass(frozen=True)
class Field:
    """A field is one column of a table, and one input on its form."""

    name: str
    label: str
    kind: Kind
    to: str = ""
    """The table that a reference points into."""
    choices: tuple[str, ...] = ()
    follows: str = ""
    """The field on which this one's choices depend. `choices_for` lists them for each of that field's values."""
    choices_for: Mapping[str, list[str]] = dataclasses.field(default_factory=dict)
    default: str = ""
    """The value in a new record. `$me` stands for whoever is signed in, and `$now` for the time."""
    formula: str = ""
    """SQL that computes the value from other fields, which it names in braces. Such a field is not stored."""
    not_before: str = ""
    """The date field that this one must not precede."""
    shown_if: When = dataclasses.field(default_factory=dict)
    required_if: When = dataclasses.field(default_factory=dict)
    required: bool = False
    unique: bool = False
    locked: bool = False
    """Whether it is read-only on the form."""
    wide: bool = False
    """Whether it spans the form, and takes long text."""
    dies_with: bool = False
    """Whether deleting the record that it points to deletes its own record too."""

    @property
    def editable(self) -> bool:
        return not (self.locked or self.formula)

    @property
    def sources(self) -> list[str]:
        """The names of the fields that its formula reads."""
        return [name for _, name, _, _ in string.Formatter().parse(self.formula) if name]

    @property
    def possible_values(self) -> tuple[str, ...]:
        """All that a checkbox or a choice can hold. It is empty for other kinds of field."""
        return ("true", "false") if self.kind == "boolean" else self.choices

    def offered(self, record: Shown) -> tuple[str, ...]:
        """Return the values that the form offers for this field, given the record's other values."""
        if not self.follows:
            return self.possible_values
        return tuple(self.choices_for.get(record.get(self.follows, ""), ()))

    def is_shown(self, record: Shown) -> bool:
        return not self.shown_if or _holds(self.shown_if, record)

    def is_required(self, record: Shown) -> bool:
        return self.required or _holds(self.required_if, record)


@dataclass(frozen=True)
class Section:
    """A section is a part of a form. The first has no title and is always shown, and the others are tabs."""

    title: str
    fields: tuple[Field, ...]
    folded: bool
    """Whether it is a panel that a button unfolds, instead of a tab."""


@dataclass(frozen=True)
class TableSchema:
    """This describes one table: its fields, its list and its form."""

    name: str
    label: str
    plural: str
    columns: tuple[str, ...]
    """The fields that its list shows. The first is the link to the record."""
    sections: tuple[Section, ...]
    storage: str
    """The SQL table that holds its rows. That is its own, unless it is part of another, as hardware is of asset."""
    fixed: Mapping[str, str]
    """If it is part of another table, the values that mark its rows there."""
    shown_as: str
    """The field that stands for a record in references."""
    prefix: str
    """The start of its records' numbers, such as "INC". It is empty if they have none."""
    page: str
    """A record's address, without its id."""
    locked: bool
    """Whether the application refuses to create, change and delete its records."""

    @cached_property
    def fields(self) -> dict[str, Field]:
        """All its fields by name, in the order of the form."""
        fields = {}
        for section in self.sections:
            for field in section.fields:
                fields[field.name] = field
        return fields

    @cached_property
    def editable_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields.values() if field.editable)

    @cached_property
    def stored(self) -> tuple[str, ...]:
        """The names of the fields that are kept in the database, which are all but the computed ones."""
        return tuple(name for name, field in self.fields.items() if not field.formula)

    @cached_property
    def searchable(self) -> dict[str, Field]:
        """The fields by which its list can be filtered and sorted, in the order of their labels."""
        by_label = sorted(self.fields.values(), key=lambda field: field.label.lower())
        return {field.name: field for field in by_label if field.kind not in ("password", "options")}

    def section_of(self, name: str) -> Section:
        """Return the section in which this field is."""
        for section in self.sections:
            if self.fields[name] in section.fields:
                return section
        raise KeyError(name)


@cache
def tables() -> dict[str, TableSchema]:
    """Return every table, by name."""
    return {name: _table(name, declared) for name, declared in material("work/tables.yaml").items()}


def table_called(name: str) -> TableSchema:
    """Return the table for a name that a user gave, or raise a ValueError that lists the names."""
    if name not in tables():
        raise ValueError(f"there is no table {name!r}; there are: {', '.join(tables())}")
    return tables()[name]


def _holds(when: When, record: Shown) -> bool:
    return any(record.get(name) in values for name, values in when.items())


def _table(name: str, declared: Mapping[str, Any]) -> TableSchema:
    return TableSchema(
        name=name,
        label=declared.get("label", name.replace("_", " ").title()),
        plural=declared["plural"],
        columns=tuple(declared["columns"]),
        sections=tuple(_section(section) for section in declared["sections"]),
        storage=declared.get("part_of", name),
        fixed=declared.get("fixed", {}),
        shown_as=declared.get("shown_as", "number"),
        prefix=declared.get("prefix", ""),
        page=declared.get("page", f"/form/{name}/"),
        locked="locked" in declared,
    )


def _section(declared: Mapping[str, Any]) -> Section:
    fields = tuple(_field(name, field) for name, field in declared["fields"].items())
    return Section(declared.get("title", ""), fields, folded="folded" in declared)


def _field(name: str, declared: str | Mapping[str, Any]) -> Field:
    """Make a field from its entry in the file, which is either just its kind or a mapping of `Field`'s attributes."""
    attributes: dict[str, Any] = {"kind": declared} if isinstance(declared, str) else dict(declared)
    attributes.setdefault("label", name.replace("_", " ").capitalize())
    for flag in _FLAGS:
        if flag in attributes:
            attributes[flag] = attributes[flag] == "true"  # the file's values are all read as text

    if "choices" not in attributes:  # a field that follows another has all the choices that it may be offered
        attributes["choices"] = []
        for choices in attributes.get("choices_for", {}).values():
            attributes["choices"] += choices
    attributes["choices"] = tuple(attributes["choices"])

    if "to" in attributes:
        attributes.setdefault("kind", "reference")
    elif attributes["choices"]:
        attributes.setdefault("kind", "choice")
    else:
        attributes.setdefault("kind", "text")
    implied = _IMPLIED_BY_KIND.get(attributes["kind"], {})
    return Field(name, **(implied | attributes))

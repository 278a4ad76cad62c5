"""Tables, with their lists and forms, as `fixtures/work/tables.yaml` declares them."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

from pytest_odyssey.core.resources import material

Kind = Literal[
    "text", "long", "password", "serial", "choice", "boolean", "date", "datetime", "integer", "money", "reference",
    "options",
]  # fmt: skip
Shown = Mapping[str, str]
"""A record as people see it: a reference by its name, a tick as true or false, and nothing as empty text."""
When = Mapping[str, list[str]]
"""Holds while one of these fields has one of its values."""


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind
    to: str = ""
    """The table that a reference points into."""
    choices: tuple[str, ...] = ()
    follows: str = ""
    """The field whose value picks this one's choices from `choices_for`."""
    choices_for: Mapping[str, list[str]] = field(default_factory=dict)
    default: str = ""
    """`$me` is whoever is signed in, and `$now` the time."""
    formula: str = ""
    """SQL over other fields, named in braces. Such a field is not stored."""
    not_before: str = ""
    shown_if: When = field(default_factory=dict)
    required_if: When = field(default_factory=dict)
    required: bool = False
    unique: bool = False
    locked: bool = False
    wide: bool = False
    dies_with: bool = False
    """Deleting the record that it points to deletes this one too."""

    @property
    def editable(self) -> bool:
        return not (self.locked or self.formula)

    @property
    def sources(self) -> list[str]:
        return [name for _, name, _, _ in string.Formatter().parse(self.formula) if name]

    def offered(self, record: Shown) -> tuple[str, ...]:
        return tuple(self.choices_for.get(record.get(self.follows, ""), ())) if self.follows else self.choices

    def is_shown(self, record: Shown) -> bool:
        return not self.shown_if or _holds(self.shown_if, record)

    def is_required(self, record: Shown) -> bool:
        return self.required or _holds(self.required_if, record)


@dataclass(frozen=True)
class Section:
    title: str
    fields: tuple[Field, ...]
    folded: bool


@dataclass(frozen=True)
class TableSchema:
    name: str
    label: str
    plural: str
    columns: tuple[str, ...]
    sections: tuple[Section, ...]
    storage: str
    """The table that holds its rows. Hardware is the part of the assets that has the `fixed` values."""
    fixed: Mapping[str, str]
    shown_as: str
    """The field that stands for a record in references."""
    prefix: str
    page: str
    """A record's address, without its id."""
    locked: bool

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {each.name: each for section in self.sections for each in section.fields}

    @cached_property
    def stored(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.fields.items() if not each.formula)

    @cached_property
    def searchable(self) -> dict[str, Field]:
        """What a list can be filtered and sorted by, in the order of the labels."""
        ordered = sorted(self.fields.values(), key=lambda each: each.label.lower())
        return {each.name: each for each in ordered if each.kind not in ("password", "options")}

    def section_of(self, name: str) -> Section:
        return next(section for section in self.sections if self.fields[name] in section.fields)


@cache
def tables() -> dict[str, TableSchema]:
    return {name: _table(name, declared) for name, declared in material("work/tables.yaml").items()}


def table_called(name: str) -> TableSchema:
    if name not in tables():
        raise ValueError(f"there is no table {name!r}; there are: {', '.join(tables())}")
    return tables()[name]


def _holds(when: When, record: Shown) -> bool:
    return any(record.get(name) in values for name, values in when.items())


def _table(name: str, declared: Mapping[str, Any]) -> TableSchema:
    sections = tuple(
        Section(each.get("title", ""), tuple(_field(*pair) for pair in each["fields"].items()), "folded" in each)
        for each in declared["sections"]
    )
    return TableSchema(
        name=name,
        label=declared.get("label", name.replace("_", " ").title()),
        plural=declared["plural"],
        columns=tuple(declared["columns"]),
        sections=sections,
        storage=declared.get("part_of", name),
        fixed=declared.get("fixed", {}),
        shown_as=declared.get("shown_as", "number"),
        prefix=declared.get("prefix", ""),
        page=declared.get("page", f"/form/{name}/"),
        locked="locked" in declared,
    )


def _field(name: str, declared: str | Mapping[str, Any]) -> Field:
    given: dict[str, Any] = {"kind": declared} if isinstance(declared, str) else dict(declared)
    given |= {
        flag: given[flag] == "true" for flag in ("required", "unique", "locked", "wide", "dies_with") if flag in given
    }
    dependent = [choice for choices in given.get("choices_for", {}).values() for choice in choices]
    given["choices"] = tuple(given.get("choices", dependent))
    kind = given.setdefault("kind", "reference" if "to" in given else "choice" if given["choices"] else "text")
    implied: dict[str, dict[str, Any]] = {
        "serial": {"required": True, "unique": True},
        "boolean": {"default": "false"},
        "long": {"wide": True},
        "options": {"wide": True},
    }
    given.setdefault("label", name.replace("_", " ").capitalize())
    return Field(name, **implied.get(kind, {}) | given)

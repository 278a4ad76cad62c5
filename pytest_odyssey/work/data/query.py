"""A list's filter and sort order, and how they are written in its address.

    ?where=category:is:Network&or=category:is:Database&where=assigned_to:empty:&sort=-priority&sort=number

`or` binds to the condition before it, so a filter is a conjunction of alternatives.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.data.database import Database, Row
from pytest_odyssey.work.data.entry import Invalid, cleaned
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema

MAX_CONDITIONS = 30
OPERATORS = {
    "is": "is",
    "is_not": "is not",
    "empty": "is empty",
    "not_empty": "is not empty",
    "contains": "contains",
    "lacks": "does not contain",
    "starts": "starts with",
    "less": "is less than",
    "greater": "is greater than",
}
WITHOUT_VALUE = ("empty", "not_empty")
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "is": lambda found, value: found == value,
    "is_not": lambda found, value: found != value,
    "empty": lambda found, _: not found,
    "not_empty": lambda found, _: bool(found),
    "contains": lambda found, value: value in found,
    "lacks": lambda found, value: value not in found,
    "starts": str.startswith,
}


@dataclass(frozen=True)
class Condition:
    field: str
    operator: str
    value: str = ""

    def holds(self, table: TableSchema, found: str) -> bool:
        if self.operator in _TESTS:
            return _TESTS[self.operator](found.casefold(), self.value.casefold())
        if not (found and self.value):
            return False
        ours, theirs = (_rank(table.fields[self.field], each) for each in (found, self.value))
        return bool(ours < theirs if self.operator == "less" else ours > theirs)

    def describe(self, table: TableSchema) -> str:
        value = "" if self.operator in WITHOUT_VALUE else f' "{self.value}"'
        return f"{table.fields[self.field].label} {OPERATORS[self.operator]}{value}"


@dataclass(frozen=True)
class Key:
    field: str
    descending: bool = False

    def describe(self, table: TableSchema) -> str:
        return f"{table.fields[self.field].label} ({'descending' if self.descending else 'ascending'})"


Filter = tuple[tuple[Condition, ...], ...]
"""A row passes if it meets some condition of every group."""


@dataclass(frozen=True)
class Query:
    filter: Filter = ()
    sort: tuple[Key, ...] = ()

    @classmethod
    def parse(cls, table: TableSchema, text: str) -> "Query":
        """From the part of an address after the question mark. Raises Invalid."""
        groups: list[tuple[Condition, ...]] = []
        keys: dict[str, Key] = {}
        pairs = parse_qsl(text)
        if sum(word in ("where", "or") for word, _ in pairs) > MAX_CONDITIONS:
            raise Invalid(f"A filter can have at most {MAX_CONDITIONS} conditions.")
        for word, said in pairs:
            if word == "sort":
                name = _field(table, said.removeprefix("-")).name
                keys.setdefault(name, Key(name, said.startswith("-")))
            elif word == "or" and groups:
                groups[-1] += (_condition(table, said),)
            elif word in ("where", "or"):
                groups.append((_condition(table, said),))
            elif word not in ("page", "view"):
                raise Invalid(f'A list takes where, or, sort and page in its address, but not "{shorten(word, 40)}".')
        return cls(tuple(groups), tuple(keys.values()))

    def __str__(self) -> str:
        """Never empty, since a list with nothing after its name shows what it showed last."""
        pairs = [
            ("or" if place else "where", f"{each.field}:{each.operator}:{each.value}")
            for group in self.filter
            for place, each in enumerate(group)
        ]
        pairs += [("sort", "-" * key.descending + key.field) for key in self.sort]
        return urlencode(pairs, safe=":$") or "view=all"

    @property
    def conditions(self) -> list[Condition]:
        return [each for group in self.filter for each in group]

    def for_user(self, name: str) -> "Query":
        """With the name in place of `$me`."""
        mine = (
            tuple(replace(each, value=name) if each.value == "$me" else each for each in group) for group in self.filter
        )
        return replace(self, filter=tuple(mine))

    def passes(self, table: TableSchema, row: Shown) -> bool:
        return all(any(each.holds(table, row[each.field]) for each in group) for group in self.filter)

    def select(self, database: Database, table: TableSchema, fields: Iterable[str] = ()) -> list[Row]:
        needed = [*fields, *(each.field for each in self.conditions), *(key.field for key in self.sort)]
        rows = [row for row in database.rows(table.name, needed) if self.passes(table, row)]
        for key in reversed(self.sort):
            rows.sort(key=partial(_rank_of_row, table.fields[key.field]), reverse=key.descending)
        return rows


def describe_filter(table: TableSchema, filter: Filter) -> str:
    groups = [" or ".join(each.describe(table) for each in group) for group in filter]
    bracketed = [
        f"({text})" if len(group) > 1 < len(filter) else text for text, group in zip(groups, filter, strict=True)
    ]
    return " and ".join(bracketed) or "no filter"


def describe_sort(table: TableSchema, keys: Sequence[Key]) -> str:
    return ", then ".join(key.describe(table) for key in keys) or "no sort order"


def _rank(field: Field, text: str) -> tuple[bool, Any]:
    return bool(text), float(text) if text and field.kind in ("integer", "money") else text.casefold()


def _rank_of_row(field: Field, row: Row) -> tuple[bool, Any]:
    return _rank(field, row[field.name])


def _field(table: TableSchema, name: str) -> Field:
    if name not in table.searchable:
        raise Invalid(f'{table.plural} have no field "{shorten(name, 40)}".')
    return table.searchable[name]


def _condition(table: TableSchema, text: str) -> Condition:
    name, _, rest = text.partition(":")
    operator, _, value = rest.partition(":")
    field = _field(table, name)
    if operator not in OPERATORS:
        raise Invalid(f'There is no operator "{shorten(operator, 40)}". There are: {", ".join(OPERATORS)}.')
    if operator in WITHOUT_VALUE:
        return Condition(name, operator)
    whole = operator in ("is", "is_not", "less", "greater") and field.kind in ("integer", "money", "date", "datetime")
    return Condition(name, operator, cleaned(field, value) if whole else value.strip())

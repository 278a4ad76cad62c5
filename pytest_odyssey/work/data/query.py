"""A query is a list's filter and sort order. It is written in the list's address, like this:

    ?where=category:is:Network&or=category:is:Database&where=assigned_to:empty:&sort=-priority&sort=number

Each `where` begins a group of conditions, and each `or` adds to the group before it. A row must meet some condition of
every group.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, urlencode

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.data.database import Database, Row
from pytest_odyssey.work.data.entry import FORMATS, Invalid, cleaned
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
"""The words in which each operator is shown, by its name in an address."""
WITHOUT_VALUE = ("empty", "not_empty")
_NUMERIC_KINDS = ("integer", "money")
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "is": lambda actual, value: actual == value,
    "is_not": lambda actual, value: actual != value,
    "empty": lambda actual, _: not actual,
    "not_empty": lambda actual, _: bool(actual),
    "contains": lambda actual, value: value in actual,
    "lacks": lambda actual, value: value not in actual,
    "starts": str.startswith,
}


@dataclass(frozen=True)
class Condition:
    """A condition tests one field of a row, as `Condition("state", "is", "New")` does."""

    field: str
    operator: str
    value: str = ""

    def holds(self, table: TableSchema, actual: str) -> bool:
        """Return whether a field that shows this text meets the condition. Case is ignored."""
        if self.operator in _TEXT_TESTS:
            return _TEXT_TESTS[self.operator](actual.casefold(), self.value.casefold())
        if not actual or not self.value:  # an empty value is neither less nor greater than anything
            return False
        field = table.fields[self.field]
        if self.operator == "less":
            return _sort_key(field, actual) < _sort_key(field, self.value)
        return _sort_key(field, actual) > _sort_key(field, self.value)

    def describe(self, table: TableSchema) -> str:
        value = "" if self.operator in WITHOUT_VALUE else f' "{self.value}"'
        return f"{table.fields[self.field].label} {OPERATORS[self.operator]}{value}"


@dataclass(frozen=True)
class Key:
    """A key is one field of a sort order, with its direction."""

    field: str
    descending: bool = False

    @property
    def direction(self) -> str:
        return "descending" if self.descending else "ascending"

    def describe(self, table: TableSchema) -> str:
        return f"{table.fields[self.field].label} ({self.direction})"


Filter = tuple[tuple[Condition, ...], ...]
"""A row passes if it meets some condition of every group."""


def all_of(conditions: Iterable[Condition]) -> Filter:
    """Return the filter that joins the conditions by AND."""
    return tuple((condition,) for condition in conditions)


def any_of(conditions: Iterable[Condition]) -> Filter:
    """Return the filter that joins the conditions by OR."""
    return (tuple(conditions),)


@dataclass(frozen=True)
class Query:
    """A query says which rows a list shows, and in what order."""

    filter: Filter = ()
    sort: tuple[Key, ...] = ()

    @classmethod
    def parse(cls, table: TableSchema, text: str) -> "Query":
        """Read the part of an address after the question mark. Raises Invalid."""
        parameters = parse_qsl(text)
        condition_count = len([name for name, _ in parameters if name in ("where", "or")])
        if condition_count > MAX_CONDITIONS:
            raise Invalid(f"A filter can have at most {MAX_CONDITIONS} conditions.")

        groups: list[tuple[Condition, ...]] = []
        keys: dict[str, Key] = {}
        for name, value in parameters:
            if name == "sort":
                field = _searchable_field(table, value.removeprefix("-"))
                keys.setdefault(field.name, Key(field.name, descending=value.startswith("-")))
            elif name == "or" and groups:
                groups[-1] += (_parse_condition(table, value),)
            elif name in ("where", "or"):
                groups.append((_parse_condition(table, value),))
            elif name not in ("page", "view"):
                raise Invalid(f'A list takes where, or, sort and page in its address, but not "{shorten(name, 40)}".')
        return cls(tuple(groups), tuple(keys.values()))

    def __str__(self) -> str:
        """Write the query as it stands in an address."""
        parameters = []
        for group in self.filter:
            for index, condition in enumerate(group):
                name = "where" if index == 0 else "or"
                parameters.append((name, f"{condition.field}:{condition.operator}:{condition.value}"))
        for key in self.sort:
            parameters.append(("sort", f"-{key.field}" if key.descending else key.field))
        if not parameters:
            return "view=all"  # with no query at all, a list shows what it showed last
        return urlencode(parameters, safe=":$")

    @property
    def conditions(self) -> list[Condition]:
        return list(chain.from_iterable(self.filter))

    def for_user(self, name: str) -> "Query":
        """Return the query with this user's name in place of `$me`, which stands for whoever is signed in."""

        def resolved(condition: Condition) -> Condition:
            return replace(condition, value=name) if condition.value == "$me" else condition

        groups = [tuple(map(resolved, group)) for group in self.filter]
        return replace(self, filter=tuple(groups))

    def passes(self, table: TableSchema, row: Shown) -> bool:
        """Return whether the filter selects the row."""
        return all(_meets_any(table, row, group) for group in self.filter)

    def select(self, database: Database, table: TableSchema, fields: Iterable[str] = ()) -> list[Row]:
        """Return the rows that pass, in order. Each has these `fields`, and those that the query itself uses."""
        needed = list(fields)
        needed += [condition.field for condition in self.conditions]
        needed += [key.field for key in self.sort]
        rows = [row for row in database.rows(table.name, needed) if self.passes(table, row)]
        for key in reversed(self.sort):  # sorting is stable, so the main key is applied last
            rows.sort(key=partial(_sort_key_of_row, table.fields[key.field]), reverse=key.descending)
        return rows


def describe_filter(table: TableSchema, filter: Filter) -> str:
    """Return the filter in words, such as `(State is "New" or State is "Closed") and Caller is empty`."""
    texts = []
    for group in filter:
        text = " or ".join(condition.describe(table) for condition in group)
        needs_brackets = len(group) > 1 and len(filter) > 1
        texts.append(f"({text})" if needs_brackets else text)
    return " and ".join(texts) or "no filter"


def describe_sort(table: TableSchema, keys: Sequence[Key]) -> str:
    return ", then ".join(key.describe(table) for key in keys) or "no sort order"


def _meets_any(table: TableSchema, row: Shown, conditions: Iterable[Condition]) -> bool:
    return any(condition.holds(table, row[condition.field]) for condition in conditions)


def _sort_key(field: Field, text: str) -> tuple[bool, Any]:
    """Return a key by which empty values come first, numbers go by size, and text goes by the alphabet."""
    if text and field.kind in _NUMERIC_KINDS:
        return True, float(text)
    return bool(text), text.casefold()


def _sort_key_of_row(field: Field, row: Row) -> tuple[bool, Any]:
    return _sort_key(field, row[field.name])


def _searchable_field(table: TableSchema, name: str) -> Field:
    if name not in table.searchable:
        raise Invalid(f'{table.plural} have no field "{shorten(name, 40)}".')
    return table.searchable[name]


def _parse_condition(table: TableSchema, text: str) -> Condition:
    """Read FIELD:OPERATOR:VALUE."""
    name, _, rest = text.partition(":")
    operator, _, value = rest.partition(":")
    field = _searchable_field(table, name)
    if operator not in OPERATORS:
        raise Invalid(f'There is no operator "{shorten(operator, 40)}". There are: {", ".join(OPERATORS)}.')
    if operator in WITHOUT_VALUE:
        return Condition(name, operator)
    compares_whole_value = operator in ("is", "is_not", "less", "greater")
    if compares_whole_value and field.kind in FORMATS:  # so that 7 matches a price that is stored as 7.00
        return Condition(name, operator, cleaned(field, value))
    return Condition(name, operator, value.strip())

"""Whether two filters mean the same, found by trying them on rows that the list does not have.

A filter can select the right rows by luck: a condition may be idle on today's records. The probe rows leave no luck.
They hold every combination of the ways in which a field's value can meet or miss the conditions on it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from pytest_odyssey.work.data.database import Database
from pytest_odyssey.work.data.query import Condition, Filter, Query
from pytest_odyssey.work.data.schema import Shown, TableSchema

_MAX_PROBES = 20_000


def telling_row(database: Database, table: TableSchema, first: Filter, second: Filter) -> Shown | None:
    """A row that only one of the filters selects. It is empty if they name too many fields to be tried."""
    conditions = Query(first + second).conditions
    options = [
        _distinct(table, conditions, _values(database, table, unit, conditions)) for unit in _units(table, conditions)
    ]
    if math.prod(map(len, options)) > _MAX_PROBES:
        return {}
    for parts in product(*options):
        row = {name: value for part in parts for name, value in part.items()}
        if Query(first).passes(table, row) != Query(second).passes(table, row):
            return row
    return None


def _units(table: TableSchema, conditions: Sequence[Condition]) -> list[list[str]]:
    """The fields in use, grouped where one is worked out from others, as priority is from impact and urgency."""
    units = [[name] for name in dict.fromkeys(each.field for each in conditions)]
    for name in [unit[0] for unit in units]:
        tied = [unit for unit in units if {name, *table.fields[name].sources} & set(unit)]
        units = [unit for unit in units if unit not in tied] + [[each for unit in tied for each in unit]]
    return units


def _values(
    database: Database, table: TableSchema, unit: list[str], conditions: Sequence[Condition]
) -> Iterator[Shown]:
    yield from ({name: row[name] for name in unit} for row in database.rows(table.name, unit))
    if len(unit) > 1:
        return
    field = table.fields[unit[0]]
    named = [each.value for each in conditions if each.field == field.name and each.value]
    possible = [*field.choices, *(database.names(field.to).values() if field.to else ())]
    if field.kind in ("text", "long", "serial"):
        possible += [text for value in named for text in (value, f"{value} again", f"not {value}")]
    if field.kind in ("date", "datetime", "integer", "money", "reference"):
        possible += [
            each.value for each in conditions if each.field == field.name and each.operator == "is" and each.value
        ]
    if not (field.required or field.default or field.formula):
        possible.append("")
    yield from ({field.name: value} for value in possible)


def _distinct(table: TableSchema, conditions: Sequence[Condition], parts: Iterator[Shown]) -> list[Shown]:
    """One for each way of meeting and missing the conditions."""
    by_outcome: dict[tuple[bool, ...], Shown] = {}
    for part in parts:
        outcome = tuple(each.holds(table, part[each.field]) for each in conditions if each.field in part)
        by_outcome.setdefault(outcome, part)
    return list(by_outcome.values())

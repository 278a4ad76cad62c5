"""This module decides whether two filters mean the same, by trying them on made-up rows called probes.

A wrong filter can select the right rows by luck, as when it leaves out a condition that no present record needs. The
probes leave no room for that: they hold every combination of the ways in which a value can meet or miss the conditions.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import product

from pytest_odyssey.work.data.database import Database
from pytest_odyssey.work.data.query import Condition, Filter, Query
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema

_MAX_PROBES = 20_000


def distinguishing_row(database: Database, table: TableSchema, first: Filter, second: Filter) -> Shown | None:
    """Return a row that only one of the filters selects, or None if they mean the same.

    If the filters name too many fields to try every probe, they count as different, and the row is empty.
    """
    conditions = Query(first + second).conditions

    # A probe is put together from partial rows, one for each group of fields.
    partial_rows_by_group = []
    for names in _independent_groups(table, conditions):
        partial_rows = _partial_rows(database, table, names, conditions)
        partial_rows_by_group.append(_one_per_outcome(table, conditions, partial_rows))
    if math.prod(len(partial_rows) for partial_rows in partial_rows_by_group) > _MAX_PROBES:
        return {}

    for combination in product(*partial_rows_by_group):
        probe: dict[str, str] = {}
        for partial_row in combination:
            probe.update(partial_row)
        if Query(first).passes(table, probe) != Query(second).passes(table, probe):
            return probe
    return None


def _independent_groups(table: TableSchema, conditions: Sequence[Condition]) -> list[list[str]]:
    """Return the names of the filtered fields, in groups that can vary independently of each other.

    A computed field is grouped with its sources, as priority is with impact and urgency. Any other stands alone.
    """
    names = list(dict.fromkeys(condition.field for condition in conditions))
    groups = [[name] for name in names]
    for name in names:
        related = {name, *table.fields[name].sources}
        merged = []
        unrelated_groups = []
        for group in groups:
            if related.intersection(group):
                merged += group
            else:
                unrelated_groups.append(group)
        groups = [*unrelated_groups, merged]
    return groups


def _partial_rows(
    database: Database, table: TableSchema, names: list[str], conditions: Sequence[Condition]
) -> list[Shown]:
    """Return values for a group of fields: those of the real records, and for a lone field those it could have."""
    partial_rows: list[Shown] = []
    for row in database.rows(table.name, names):
        partial_rows.append({name: row[name] for name in names})
    if len(names) == 1:
        field = table.fields[names[0]]
        partial_rows += [{field.name: value} for value in _conceivable_values(database, field, conditions)]
    return partial_rows


def _conceivable_values(database: Database, field: Field, conditions: Sequence[Condition]) -> list[str]:
    """Return values that the field could have, chosen so as to meet and to miss the conditions on it."""
    values = list(field.choices)
    if field.to:  # it refers to a record of that table
        values += database.names(field.to).values()
    for condition in conditions:
        if condition.field != field.name or not condition.value:
            continue
        if field.kind in ("text", "long", "serial"):
            # These three tell "is", "starts with" and "contains" apart.
            values += [condition.value, f"{condition.value} again", f"not {condition.value}"]
        elif field.kind in ("date", "datetime", "integer", "money", "reference") and condition.operator == "is":
            values.append(condition.value)
    can_be_empty = not (field.required or field.default or field.formula)
    if can_be_empty:
        values.append("")
    return values


def _one_per_outcome(table: TableSchema, conditions: Sequence[Condition], partial_rows: Iterable[Shown]) -> list[Shown]:
    """Where several partial rows meet and miss the same conditions, keep only the first."""
    by_outcome: dict[tuple[bool, ...], Shown] = {}
    for row in partial_rows:
        outcome = tuple(
            condition.holds(table, row[condition.field]) for condition in conditions if condition.field in row
        )
        by_outcome.setdefault(outcome, row)
    return list(by_outcome.values())

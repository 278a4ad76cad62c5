"""These functions make mutations: altered copies of a solved desk, which the audit uses to test the checks."""

from collections.abc import Mapping
from typing import Any

from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.data.database import Stored
from pytest_odyssey.work.data.schema import Field, tables
from pytest_odyssey.work.desk_state import DeskState


def with_record_edited(
    solved: DeskState,
    description: str,
    table: str,
    id: int,
    values: Mapping[str, Any],
    alteration: Alteration = Alteration.WRONG,
) -> Mutation[DeskState]:
    """Return a mutation in which one record has these stored values."""
    mutated = solved.copy()
    mutated.database.update(table, id, values)
    return Mutation(description, mutated, alteration)


def with_record_deleted(
    solved: DeskState, description: str, table: str, id: int, alteration: Alteration = Alteration.WRONG
) -> Mutation[DeskState]:
    """Return a mutation in which one record is gone."""
    mutated = solved.copy()
    mutated.database.delete(table, id)
    return Mutation(description, mutated, alteration)


def different_id(id: object) -> int:
    """Return the id of another record. Every table that can be referred to has the ids 1 and 2."""
    return 2 if id == 1 else 1


def different_value(field: Field, value: str | int | None) -> str | int:
    """Return a stored value for the field that differs from this one."""
    if field.to:  # it refers to a record of that table
        return different_id(value)
    for choice in field.possible_values:
        if choice != value:
            return choice
    return f"{value or ''}1"


def record_at_start(desk: DeskState, table: str, id: int) -> Stored:
    """Return a record as it was before the episode."""
    storage = tables()[table].storage
    for change in desk.database.changes():
        if change.table == storage and change.id == id and change.before:
            return change.before
    return desk.database.stored(table, id) or {}

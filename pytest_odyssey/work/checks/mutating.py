"""Making the altered copies of a desk that the checks offer to the audit."""

from collections.abc import Mapping
from typing import Any

from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.data.database import Stored
from pytest_odyssey.work.data.schema import Field, tables
from pytest_odyssey.work.desk import DeskState


def edited(
    solved: DeskState,
    description: str,
    table: str,
    id: int,
    values: Mapping[str, Any],
    alteration: Alteration = Alteration.WRONG,
) -> Mutation[DeskState]:
    """Return a mutation in which one record has these stored values."""
    spoiled = solved.copy()
    spoiled.database.update(table, id, values)
    return Mutation(description, spoiled, alteration)


def deleted(
    solved: DeskState, description: str, table: str, id: int, alteration: Alteration = Alteration.WRONG
) -> Mutation[DeskState]:
    """Return a mutation in which one record is gone."""
    spoiled = solved.copy()
    spoiled.database.delete(table, id)
    return Mutation(description, spoiled, alteration)


def another(field: Field, value: str | int | None) -> str | int:
    """Return a stored value that differs from this one."""
    if field.to:
        return 2 if value == 1 else 1
    choices = ("true", "false") if field.kind == "boolean" else field.choices
    return next((choice for choice in choices if choice != value), f"{value or ''}1")


def at_start(desk: DeskState, table: str, id: int) -> Stored:
    """Return a record as it was before the episode."""
    for change in desk.database.changes():
        if (change.table, change.id) == (tables()[table].storage, id) and change.before:
            return change.before
    return desk.database.stored(table, id) or {}

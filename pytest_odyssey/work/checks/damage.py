"""The check that no record was changed beyond what the task asks for.

Its `mutations` are copies of a solved desk with some harm done, on which `odyssey audit` tests it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pytest_odyssey.grading.damage import DamageCheck
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.mutations import different_value, with_record_deleted, with_record_edited
from pytest_odyssey.work.data.database import Database, RecordChange, Stored
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState


@dataclass(frozen=True)
class Edit:
    """An edit is the creation of a record, its deletion, or a change to one of its fields."""

    how: Literal["created", "deleted", "changed"]
    change: RecordChange
    database: Database
    field: str = ""
    """The name of the field that was changed. It is empty for a creation or a deletion."""

    def is_in(self, table: str) -> bool:
        return self.change.table == tables()[table].storage

    def is_to(self, table: str, id: int) -> bool:
        return self.is_in(table) and self.change.id == id

    @property
    def field_label(self) -> str:
        """What the form calls the changed field. It is empty for a creation or a deletion."""
        if not self.field:
            return ""
        return tables()[self.change.table].fields[self.field].label

    @property
    def detail(self) -> str:
        """The edit in words, such as "Incident INC0010001 was changed in Description"."""
        description = f"{self.change.describe(self.database)} was {self.how}"
        if self.field:
            description += f" in {self.field_label}"
        return description


@dataclass(frozen=True)
class NoDeskDamage(DamageCheck[DeskState, Edit]):
    """Every edit to the records is one that another check of the task accounts for."""

    def changes(self, state: DeskState) -> Iterator[Edit]:
        for change in state.database.changes():
            if change.before is None:
                yield Edit("created", change, state.database)
            elif change.after is None:
                yield Edit("deleted", change, state.database)
            else:
                for field in change.fields:
                    yield Edit("changed", change, state.database, field)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        changes = solved.database.changes()

        # Harm a record in each table whose records the task changes. Incidents stand in where it changes none.
        changed_tables = [change.table for change in changes if change.before]
        for table in dict.fromkeys(["incident", *changed_tables]):
            yield from self._harm_another_record(solved, table)

        for change in changes:
            if change.before and change.after:
                yield from self._change_another_field(solved, change)

        # Create a record that has nothing to do with the task, and a second copy of each that the task creates.
        yield _with_surplus_record(solved, "company", {"name": "Stray Limited"})
        for change in changes:
            if change.before is None and change.after:
                yield _with_surplus_record(solved, change.table, change.after)

    def _harm_another_record(self, solved: DeskState, table: str) -> Iterator[Mutation[DeskState]]:
        """Yield a change to, and the deletion of, the newest record that the task must leave alone.

        The records that a task is about are the newest of their table, so this one is the likeliest to be hit instead.
        """
        last_field = tables()[table].editable_fields[-1]
        touched_ids = {change.id for change in solved.database.changes() if change.table == table}
        for id in reversed(solved.database.names(table)):
            record = solved.database.stored(table, id) or {}
            deletion = Edit("deleted", RecordChange(table, id, record, None), solved.database)
            if id in touched_ids or self._is_allowed(deletion, solved):
                continue
            wrong = {last_field.name: different_value(last_field, record[last_field.name])}
            yield with_record_edited(solved, f"another {table} is changed", table, id, wrong, Alteration.DAMAGE)
            yield with_record_deleted(solved, f"another {table} is deleted", table, id, Alteration.DAMAGE)
            return

    def _change_another_field(self, solved: DeskState, change: RecordChange) -> Iterator[Mutation[DeskState]]:
        """Yield a change to the last field of this record that the task must leave alone."""
        record = change.after or {}
        for field in reversed(tables()[change.table].editable_fields):
            if self._is_allowed(Edit("changed", change, solved.database, field.name), solved):
                continue
            description = f"{field.name} of {change.describe(solved.database)} is changed too"
            wrong = {field.name: different_value(field, record[field.name])}
            yield with_record_edited(solved, description, change.table, change.id, wrong, Alteration.DAMAGE)
            return

    def _is_allowed(self, edit: Edit, state: DeskState) -> bool:
        return any(check.allows(edit, state) for check in self.checks)


def _with_surplus_record(solved: DeskState, table: str, record: Stored) -> Mutation[DeskState]:
    mutated = solved.copy()
    mutated.database.insert(table, record)
    return Mutation(f"one {table} too many is created", mutated, Alteration.DAMAGE)

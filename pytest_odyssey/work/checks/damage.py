"""The check that no record was changed beyond what the task asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pytest_odyssey.grading.damage import DamageCheck
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.mutating import another, deleted, edited
from pytest_odyssey.work.data.database import Database, RecordChange
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk import DeskState


@dataclass(frozen=True)
class Edit:
    """A record was created or deleted, or one of its fields was changed."""

    how: Literal["created", "deleted", "changed"]
    change: RecordChange
    database: Database
    field: str = ""

    def is_in(self, table: str) -> bool:
        return self.change.table == tables()[table].storage

    def is_to(self, table: str, id: int) -> bool:
        return self.is_in(table) and self.change.id == id

    @property
    def detail(self) -> str:
        said = f"{self.change.describe(self.database)} was {self.how}"
        if self.field:
            said += f" in {tables()[self.change.table].fields[self.field].label}"
        return said


@dataclass(frozen=True)
class NoDeskDamage(DamageCheck[DeskState, Edit]):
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
        for table in dict.fromkeys(["incident", *(change.table for change in changes if change.before)]):
            yield from self._harm_a_bystander(solved, table)
        for change in changes:
            if change.before and change.after:
                yield from self._change_a_further_field(solved, change)
        created = [(change.table, change.after) for change in changes if change.before is None]
        for table, record in [("company", {"name": "Stray Limited"}), *created]:
            surplus = solved.copy()
            surplus.database.insert(table, record or {})
            yield Mutation(f"one {table} too many is created", surplus, Alteration.DAMAGE)

    def _harm_a_bystander(self, solved: DeskState, table: str) -> Iterator[Mutation[DeskState]]:
        """A job's records are the newest, so the newest that it has no business with is the likeliest to be hit."""
        field = [field for field in tables()[table].fields.values() if field.editable][-1]
        for id in reversed(solved.database.names(table)):
            record = solved.database.stored(table, id) or {}
            change = RecordChange(table, id, record, None)
            is_touched = any((other.table, other.id) == (table, id) for other in solved.database.changes())
            if is_touched or self._is_allowed(Edit("deleted", change, solved.database), solved):
                continue
            wrong = {field.name: another(field, record[field.name])}
            yield edited(solved, f"another {table} is changed", table, id, wrong, Alteration.DAMAGE)
            yield deleted(solved, f"another {table} is deleted", table, id, Alteration.DAMAGE)
            return

    def _change_a_further_field(self, solved: DeskState, change: RecordChange) -> Iterator[Mutation[DeskState]]:
        record = change.after or {}
        for field in reversed(tables()[change.table].fields.values()):
            if field.editable and not self._is_allowed(Edit("changed", change, solved.database, field.name), solved):
                description = f"{field.name} of {change.describe(solved.database)} is changed too"
                wrong = {field.name: another(field, record[field.name])}
                yield edited(solved, description, change.table, change.id, wrong, Alteration.DAMAGE)
                return

    def _is_allowed(self, edit: Edit, state: DeskState) -> bool:
        return any(check.allows(edit, state) for check in self.checks)

"""One copy of the service desk's records, which knows what has been changed in it."""

import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_odyssey.work.data.schema import TableSchema, tables

Stored = dict[str, Any]
"""A record as it is kept: a reference is an id, everything else is text, and nothing is None."""
Row = dict[str, Any]
"""A record as it is shown, with its `id`."""
DELETED = "(deleted)"
"""What a reference shows once its record is gone. It is not empty, so a field that was never cleared can be told."""


@dataclass(frozen=True)
class RecordChange:
    table: str
    id: int
    before: Stored | None
    after: Stored | None

    @property
    def fields(self) -> list[str]:
        before, after = self.before or {}, self.after or {}
        return [name for name in {**before, **after} if before.get(name) != after.get(name)]

    def describe(self, database: "Database") -> str:
        """Such as "Incident INC0010007". A deleted record is named as it was."""
        if self.after is None:
            database = Database(database)
            database.put(self.table, self.id, self.before)
        return f"{tables()[self.table].label} {database.name(self.table, self.id)}"


class Database:
    """Only names from the schema are ever written into SQL. Every value is a parameter."""

    def __init__(self, original: "Database | None" = None) -> None:
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._before: dict[tuple[str, int], Stored | None] = {}
        if original is None:
            self._connection.executescript("".join(_definition(each) for each in tables().values()))
            return
        with original._lock:
            original._connection.backup(self._connection)
            self._before = dict(original._before)

    def __del__(self) -> None:
        self._connection.close()

    def rows(self, table: str, fields: Iterable[str] | None = None, **stored: object) -> list[Row]:
        """In the order of their ids. `stored` narrows them to those that keep these values."""
        declared = tables()[table]
        names = list(dict.fromkeys(declared.fields if fields is None else fields))
        wanted = {**declared.fixed, **stored}
        tests = [f't0."{name if name == "id" else declared.fields[name].name}" IS ?' for name in wanted]
        columns = ", ".join(["t0.id", *(_shown(table, name, 0) for name in names)])
        sql = f'SELECT {columns} FROM "{declared.storage}" t0 WHERE {" AND ".join(tests) or 1} ORDER BY t0.id'
        return [dict(zip(["id", *names], row, strict=True)) for row in self._run(sql, list(wanted.values()))]

    def row(self, table: str, id: int) -> Row | None:
        return next(iter(self.rows(table, id=id)), None)

    def names(self, table: str) -> dict[int, str]:
        """What stands for each record in a reference."""
        shown_as = tables()[table].shown_as
        return {row["id"]: row[shown_as] for row in self.rows(table, [shown_as])}

    def name(self, table: str, id: int | None) -> str:
        shown_as = tables()[table].shown_as
        return next((row[shown_as] for row in self.rows(table, [shown_as], id=id)), "")

    def stored(self, table: str, id: int) -> Stored | None:
        declared = tables()[table]
        found = self._run(f'SELECT {_listed(declared.stored)} FROM "{declared.storage}" WHERE id = ?', [id])
        return dict(zip(declared.stored, found[0], strict=True)) if found else None

    def next_number(self, table: str) -> str:
        prefix = tables()[table].prefix
        sql = f'SELECT max(number) FROM "{tables()[table].storage}" WHERE number GLOB ?'
        highest = self._run(sql, [f"{prefix}0" + "[0-9]" * 6])[0][0]
        return f"{prefix}{int(highest.removeprefix(prefix)) + 1 if highest else 10001:07}"

    def load(self, table: str, records: Sequence[Stored]) -> None:
        """Many records at once, as part of the starting state."""
        names = tables()[table].stored
        with self._lock:
            self._connection.executemany(
                f'INSERT INTO "{table}" ({_listed(names)}) VALUES ({", ".join("?" * len(names))})',
                [[record.get(name) for name in names] for record in records],
            )

    def insert(self, table: str, values: Mapping[str, Any]) -> int:
        declared = tables()[table]
        with self._lock:
            id: int = self._connection.execute(f'INSERT INTO "{declared.storage}" DEFAULT VALUES').lastrowid or 0
            self._before[declared.storage, id] = None
            self.put(table, id, {**values, **declared.fixed})
        return id

    def update(self, table: str, id: int, values: Mapping[str, Any]) -> None:
        with self._lock:
            if (present := self.stored(table, id)) is not None:
                self.put(table, id, present | dict(values))

    def delete(self, table: str, id: int) -> None:
        """References to it stay as they are and show as DELETED, since no id is used twice."""
        with self._lock:
            self.put(table, id, None)
            for other in tables().values():
                for each in other.fields.values():
                    if each.dies_with and each.to == table:
                        for row in self.rows(other.name, (), **{each.name: id}):
                            self.delete(other.name, row["id"])

    def put(self, table: str, id: int, record: Stored | None) -> None:
        """Make the record exactly this. None removes it."""
        declared = tables()[table]
        with self._lock:
            self._before.setdefault((declared.storage, id), self.stored(table, id))
            if record is None:
                self._run(f'DELETE FROM "{declared.storage}" WHERE id = ?', [id])
                return
            marks = ", ?" * len(declared.stored)
            self._run(
                f'REPLACE INTO "{declared.storage}" (id, {_listed(declared.stored)}) VALUES (?{marks})',
                [id, *(record.get(name) or None for name in declared.stored)],
            )

    def changes(self) -> list[RecordChange]:
        """Since the starting state. What was changed and then put back is no change."""
        with self._lock:
            found = [RecordChange(*key, before, self.stored(*key)) for key, before in sorted(self._before.items())]
        return [change for change in found if change.before != change.after]

    def settle(self) -> None:
        """Take the present state as the starting state."""
        self._before = {}

    def settle_record(self, table: str, id: int) -> None:
        """As `settle`, for one record."""
        with self._lock:
            self._before.pop((tables()[table].storage, id), None)

    def _run(self, sql: str, parameters: Sequence[object]) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _definition(table: TableSchema) -> str:
    if table.storage != table.name:
        return ""
    columns = ", ".join(f'"{name}" {"INTEGER" if table.fields[name].to else "TEXT"}' for name in table.stored)
    index = "CREATE INDEX incidents_of_problem ON incident (problem);" if table.name == "incident" else ""
    return f'CREATE TABLE "{table.name}" (id INTEGER PRIMARY KEY AUTOINCREMENT, {columns});{index}'


@cache
def _shown(table: str, name: str, depth: int) -> str:
    """SQL for the text that people see in a field of the table that is called t`depth`."""
    if name == "id":
        return f"t{depth}.id"
    field = tables()[table].fields[name]
    if field.formula:
        return f"CAST({field.formula.format_map({each: _shown(table, each, depth) for each in field.sources})} AS TEXT)"
    if not field.to:
        return f"coalesce(t{depth}.\"{name}\", '')"
    target, inner = tables()[field.to], f"t{depth + 1}"
    shown = _shown(target.name, target.shown_as, depth + 1)
    reference = f't{depth}."{name}"'
    otherwise = f"CASE WHEN {reference} IS NULL THEN '' ELSE '{DELETED}' END"
    return f'coalesce((SELECT {shown} FROM "{target.storage}" {inner} WHERE {inner}.id = {reference}), {otherwise})'

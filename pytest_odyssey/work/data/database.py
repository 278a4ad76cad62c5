"""A database is one copy of the service desk's records, in SQLite's memory. It keeps track of what is changed."""

import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_odyssey.work.data.schema import TableSchema, tables

Stored = dict[str, Any]
"""A record as it is kept: a reference is an id, any other value is text, and an empty field is None."""
Row = dict[str, Any]
"""A record as it is shown, with its `id`: a reference is a name, and an empty field is empty text."""
DELETED = "(deleted)"
"""What a reference shows once its record is gone. A check can thus tell it from a field that was cleared."""
FIRST_NUMBER = 10001
"""The number of a table's first record, as in INC0010001."""


@dataclass(frozen=True)
class RecordChange:
    """This is one record before and after it changed. None means that it did not exist."""

    table: str
    id: int
    before: Stored | None
    after: Stored | None

    @property
    def fields(self) -> list[str]:
        """The names of the fields whose values differ."""
        before = self.before or {}
        after = self.after or {}
        return [name for name in before | after if before.get(name) != after.get(name)]

    def describe(self, database: "Database") -> str:
        """Return the record's name, such as "Incident INC0010007"."""
        if self.after is None:  # a name may be computed in SQL, so put the deleted record back into a copy
            database = Database(database)
            database.put(self.table, self.id, self.before)
        return f"{tables()[self.table].label} {database.name(self.table, self.id)}"


class Database:
    """This holds the records, and may be used from any thread.

    A table may be part of another, as hardware is of asset. Its schema's `storage` then names the SQL table that holds
    its rows, and `fixed` has the values that mark them there.

    Only names from the schema are ever written into SQL. Every value is a parameter.
    """

    def __init__(self, original: "Database | None" = None) -> None:
        """Make empty tables, or a copy of `original` that also knows its changes."""
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._before: dict[tuple[str, int], Stored | None] = {}
        """The starting state of each record that has been written to, by table and id."""
        if original is None:
            self._connection.executescript("".join(_definition(table) for table in tables().values()))
            return
        with original._lock:
            original._connection.backup(self._connection)
            self._before = dict(original._before)

    def __del__(self) -> None:
        self._connection.close()

    def rows(self, table: str, fields: Iterable[str] | None = None, **stored: object) -> list[Row]:
        """Return the table's records as they are shown, in the order of their ids.

        Each has its id and these `fields`, or by default all. Keywords select the records with those stored values.
        """
        schema = tables()[table]
        names = list(dict.fromkeys(schema.fields if fields is None else fields))
        columns = ["t0.id"] + [_shown_sql(table, name, depth=0) for name in names]
        sql = f'SELECT {", ".join(columns)} FROM "{schema.storage}" t0 WHERE 1'
        wanted = {**schema.fixed, **stored}
        for name in wanted:
            if name != "id" and name not in schema.fields:
                raise KeyError(name)
            sql += f' AND t0."{name}" IS ?'
        results = self._run(f"{sql} ORDER BY t0.id", list(wanted.values()))
        keys = ["id", *names]
        return [dict(zip(keys, values, strict=True)) for values in results]

    def row(self, table: str, id: int) -> Row | None:
        """Return one record as it is shown, or None if there is no such record."""
        rows = self.rows(table, id=id)
        return rows[0] if rows else None

    def names(self, table: str) -> dict[int, str]:
        """Return, by id, the name under which each record is shown in a reference."""
        shown_as = tables()[table].shown_as
        return {row["id"]: row[shown_as] for row in self.rows(table, [shown_as])}

    def name(self, table: str, id: int | None) -> str:
        """Return the name under which a record is shown, or "" if there is no such record."""
        shown_as = tables()[table].shown_as
        rows = self.rows(table, [shown_as], id=id)
        return rows[0][shown_as] if rows else ""

    def stored(self, table: str, id: int) -> Stored | None:
        """Return one record as it is kept, or None if there is no such record."""
        schema = tables()[table]
        results = self._run(f'SELECT {_column_list(schema.stored)} FROM "{schema.storage}" WHERE id = ?', [id])
        if not results:
            return None
        return dict(zip(schema.stored, results[0], strict=True))

    def next_number(self, table: str) -> str:
        """Return the number for a new record, such as INC0010481.

        Automatic numbers begin with 0. Those that do not, such as an INC7000001 that somebody typed, are passed over.
        """
        schema = tables()[table]
        automatic = f"{schema.prefix}0" + "[0-9]" * 6
        [(highest,)] = self._run(f'SELECT max(number) FROM "{schema.storage}" WHERE number GLOB ?', [automatic])
        if highest is None:
            return record_number(schema.prefix, FIRST_NUMBER)
        return record_number(schema.prefix, int(highest.removeprefix(schema.prefix)) + 1)

    def load(self, table: str, records: Sequence[Stored]) -> None:
        """Insert many records as part of the starting state. They do not count as changes."""
        names = tables()[table].stored
        sql = f'INSERT INTO "{table}" ({_column_list(names)}) VALUES ({_placeholders(names)})'
        parameters = [tuple(map(record.get, names)) for record in records]
        with self._lock:
            self._connection.executemany(sql, parameters)

    def insert(self, table: str, values: Mapping[str, Any]) -> int:
        """Create a record from stored values, and return its id."""
        schema = tables()[table]
        with self._lock:
            id: int = self._connection.execute(f'INSERT INTO "{schema.storage}" DEFAULT VALUES').lastrowid or 0
            self._before[schema.storage, id] = None
            self.put(table, id, {**values, **schema.fixed})
        return id

    def insert_row(self, table: str, values: Mapping[str, Any]) -> Row:
        """Create a record from stored values, and return it as it is shown."""
        [row] = self.rows(table, id=self.insert(table, values))
        return row

    def update(self, table: str, id: int, values: Mapping[str, Any]) -> None:
        """Change some of a record's stored values. It does nothing if the record is gone."""
        with self._lock:
            if (present := self.stored(table, id)) is not None:
                self.put(table, id, present | dict(values))

    def delete(self, table: str, id: int) -> None:
        """Delete a record, and those that cannot exist without it, such as a request's items.

        Other references to it stay, and show as DELETED, since no id is used twice.
        """
        with self._lock:
            self.put(table, id, None)
            for other in tables().values():
                for field in other.fields.values():
                    if field.dies_with and field.to == table:
                        for dependant in self.rows(other.name, (), **{field.name: id}):
                            self.delete(other.name, dependant["id"])

    def put(self, table: str, id: int, record: Stored | None) -> None:
        """Replace the whole record with this one. None removes it."""
        schema = tables()[table]
        with self._lock:
            self._before.setdefault((schema.storage, id), self.stored(table, id))
            if record is None:
                self._run(f'DELETE FROM "{schema.storage}" WHERE id = ?', [id])
                return
            columns = ["id", *schema.stored]
            values = [record.get(name) or None for name in schema.stored]
            sql = f'REPLACE INTO "{schema.storage}" ({_column_list(columns)}) VALUES ({_placeholders(columns)})'
            self._run(sql, [id, *values])

    def changes(self) -> list[RecordChange]:
        """Return the records that differ from the starting state. One that was changed and put back does not."""
        changes = []
        with self._lock:
            for (table, id), before in sorted(self._before.items()):
                after = self.stored(table, id)
                if after != before:
                    changes.append(RecordChange(table, id, before, after))
        return changes

    def settle(self) -> None:
        """Take the present state as the starting state."""
        self._before = {}

    def settle_record(self, table: str, id: int) -> None:
        """Take one record's present state as its starting state."""
        with self._lock:
            self._before.pop((tables()[table].storage, id), None)

    def _run(self, sql: str, parameters: Sequence[object]) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()


def record_number(prefix: str, serial: int) -> str:
    """Return a number such as INC0010001."""
    return f"{prefix}{serial:07}"


def _column_list(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _placeholders(names: Iterable[str]) -> str:
    return ", ".join("?" for _ in names)


def _definition(table: TableSchema) -> str:
    """Return the SQL that creates the table. One that is part of another needs none."""
    if table.storage != table.name:
        return ""
    columns = ["id INTEGER PRIMARY KEY AUTOINCREMENT"]
    for name in table.stored:
        sql_type = "INTEGER" if table.fields[name].to else "TEXT"
        columns.append(f'"{name}" {sql_type}')
    sql = f'CREATE TABLE "{table.name}" ({", ".join(columns)});'
    if table.name == "incident":  # each row of the problem list counts that problem's incidents
        sql += "CREATE INDEX incidents_of_problem ON incident (problem);"
    return sql


@cache
def _shown_sql(table: str, name: str, depth: int) -> str:
    """Return an SQL expression for the text that people see in a field.

    A reference is looked up in a subquery. The table of the outer query has the alias t0, that of a subquery t1, and so
    on, and `depth` says which of them `table` is.
    """
    alias = f"t{depth}"
    if name == "id":
        return f"{alias}.id"
    field = tables()[table].fields[name]
    if field.formula:
        sources = {source: _shown_sql(table, source, depth) for source in field.sources}
        return f"CAST({field.formula.format_map(sources)} AS TEXT)"
    column = f'{alias}."{name}"'
    if not field.to:
        return f"coalesce({column}, '')"

    target = tables()[field.to]
    target_alias = f"t{depth + 1}"
    target_name = _shown_sql(target.name, target.shown_as, depth + 1)
    lookup = f'SELECT {target_name} FROM "{target.storage}" {target_alias} WHERE {target_alias}.id = {column}'
    if_not_found = f"CASE WHEN {column} IS NULL THEN '' ELSE '{DELETED}' END"
    return f"coalesce(({lookup}), {if_not_found})"

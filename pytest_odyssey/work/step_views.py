"""This module describes what each step changed in the records, for the report and for the diagnoses.

A view block is plain data that the report can draw: here, a record's title, and each changed field before and after.
"""

from pytest_odyssey.core import view
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.work.data.database import Database, RecordChange, Stored
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.schema import tables


class ChangeTracker:
    """A database knows its changes since the episode began. This turns them into the changes of each step."""

    def __init__(self) -> None:
        self._last_states: dict[tuple[str, int], Stored | None] = {}
        """Each record that was changed, by table and id, as it was after the previous step."""

    def new_blocks(self, database: Database) -> list[Json]:
        """Return a view block for each record that has changed since this was last called."""
        for change in database.changes():
            self._last_states.setdefault((change.table, change.id), change.before)
        blocks = []
        for (table, id), before in self._last_states.items():
            after = database.stored(table, id)
            if before != after:
                blocks.append(_block(RecordChange(table, id, before, after), database))
                self._last_states[table, id] = after
        return blocks


def record_title(change: RecordChange, database: Database) -> str:
    """Return the title that identifies a record in a view block, such as "Incident INC0010007"."""
    return shorten(change.describe(database), 120)


def _block(change: RecordChange, database: Database) -> Json:
    table = tables()[change.table]
    before = show(database, table, change.before or {})
    after = show(database, table, change.after or {})
    rows = [(table.fields[name].label, before.get(name) or None, after.get(name) or None) for name in change.fields]
    return view.changes(record_title(change, database), rows)

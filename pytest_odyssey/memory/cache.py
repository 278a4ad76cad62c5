"""This cache keeps embeddings and summaries on disk, where all workers and runs share them."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.resources import cache_folder

_LOCK_SECONDS = 120.0


class TextCache:
    """A cache maps a text to what was made of it.

    `identity` is all else that the value depends on, such as the server, the model and the prompt.
    """

    def __init__(self, *identity: str) -> None:
        self._path = cache_folder() / "memory.sqlite"
        self._identity = "\0".join(identity)
        with self._transaction() as database:
            database.execute("CREATE TABLE IF NOT EXISTS made (key BLOB PRIMARY KEY, value BLOB NOT NULL)")

    def read(self, texts: Iterable[str]) -> dict[str, bytes]:
        """Return the value of each text that has one."""
        values = {}
        with self._transaction() as database:
            database.execute("BEGIN")  # or each query would take the lock anew
            for text in texts:
                row = database.execute("SELECT value FROM made WHERE key = ?", [self._key(text)]).fetchone()
                if row:
                    values[text] = row[0]
        return values

    def store(self, values: Mapping[str, bytes]) -> dict[str, bytes]:
        """Store the values, and return what is now stored. The first writer wins, so all trials see one summary."""
        rows = [(self._key(text), value) for text, value in values.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO made VALUES (?, ?)", rows)
        return self.read(values)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._identity}\0{text}".encode(errors="backslashreplace")).digest()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # This uses SQLite's default journal, since WAL does not work in a home folder that a cluster's machines share.
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            remedy = "delete it, or set ODYSSEY_CACHE to another folder"
            raise OdysseyError(f"the memory's cache {self._path} cannot be used ({error}): {remedy}") from None

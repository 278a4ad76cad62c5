"""Embeddings and summaries on disk, shared by all workers and runs."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.resources import cache_folder

_LOCK_SECONDS = 120.0


class Cache:
    """What one maker, such as a model on a server with a prompt, made of each text."""

    def __init__(self, *maker: str) -> None:
        self._path = cache_folder() / "memory.sqlite"
        self._maker = "\0".join(maker)
        with self._opened() as database:
            database.execute("CREATE TABLE IF NOT EXISTS made (key BLOB PRIMARY KEY, value BLOB NOT NULL)")

    def read(self, texts: Iterable[str]) -> dict[str, bytes]:
        with self._opened() as database:
            database.execute("BEGIN")
            query = "SELECT value FROM made WHERE key = ?"
            return {text: row[0] for text in texts if (row := database.execute(query, [self._key(text)]).fetchone())}

    def keep(self, made: Mapping[str, bytes]) -> dict[str, bytes]:
        """Gives what is now stored. The first writer wins, so that all trials of a task see the same summary."""
        with self._opened() as database:
            rows = [(self._key(text), value) for text, value in made.items()]
            database.executemany("INSERT OR IGNORE INTO made VALUES (?, ?)", rows)
        return self.read(made)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._maker}\0{text}".encode(errors="backslashreplace")).digest()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # SQLite's default journal, not WAL, which does not work in a home folder that a cluster's machines share.
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            remedy = "delete it, or set ODYSSEY_CACHE to another folder"
            raise OdysseyError(f"the memory's cache {self._path} cannot be used ({error}): {remedy}") from None

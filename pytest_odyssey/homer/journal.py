"""Records each model reply and each task's outcome during `odyssey generate`, so that `--resume` can go on.

The journal is a file of JSON lines that is only ever added to. It has three kinds of line:

    {"format": 1, "kind": "plus", "started": "2025-03-14"}           the header, which comes first
    {"key": ..., "reply": ..., "usage": ..., "by_solver": false}     a model's reply
    {"name": "refund", "outcome": ...}                               a task's outcome; null withdraws the last one

`kind` is the subcommand, `plus` or `neo`. `key` identifies the request. `by_solver` tells which of the two models
replied, the one that tries tasks or the one that writes them, since their prices may differ.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import BinaryIO

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.locks import sole_writer
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.homer.task_draft import DraftOutcome
from pytest_odyssey.runs.episodes import json_line
from pytest_odyssey.taskfiles.workspace import is_litter

FORMAT = 1
JOURNAL = ".generate/journal.jsonl"
_READING_ERRORS = (OSError, ValueError, LookupError, TypeError)
"""What reading a damaged journal may raise."""


class Journal:
    """A journal holds the replies and outcomes of all runs in one folder. Get one from `open_journal`."""

    def __init__(self, path: Path, file: BinaryIO, kind: str) -> None:
        self.replies: dict[str, Json] = {}
        """The line of each reply, by its key."""
        self.outcomes: dict[str, DraftOutcome] = {}
        """The latest outcome of each task, by its name."""
        self._path = path
        self._file = file

        # A run that was killed may have left half a line at the end, which is dropped.
        file.seek(0)
        whole_lines, newline, _half_line = file.read().rpartition(b"\n")
        if whole_lines:
            header, *entries = [json.loads(line) for line in whole_lines.splitlines()]
            self._check_header(header, kind)
            self._load(entries)
        file.truncate(len(whole_lines + newline))
        if not whole_lines:
            self._append({"format": FORMAT, "kind": kind, "started": str(date.today())})

    def add_reply(self, entry: Json) -> None:
        self._append(entry)
        self.replies[entry["key"]] = entry

    def add_outcome(self, outcome: DraftOutcome) -> None:
        self._append({"name": outcome.name, "outcome": plain(outcome)})
        self.outcomes[outcome.name] = outcome

    def forget(self, name: str) -> None:
        """Withdraw the outcome of this name, if it has one."""
        if name in self.outcomes:
            del self.outcomes[name]
            self._append({"name": name, "outcome": None})

    def _check_header(self, header: Json, kind: str) -> None:
        if header["format"] != FORMAT:
            raise OdysseyError(f"{self._path} was written by a later release: upgrade pytest-odyssey")
        if header["kind"] != kind:
            out = self._path.parent.parent
            raise OdysseyError(f"{out} was begun by `generate {header['kind']}`: name another --out")

    def _load(self, entries: list[Json]) -> None:
        for entry in entries:
            if "key" in entry:
                self.replies[entry["key"]] = entry
            elif entry.get("outcome"):
                self.outcomes[entry["name"]] = DraftOutcome(**entry["outcome"])
            elif "outcome" in entry:
                self.outcomes.pop(entry["name"], None)

    def _append(self, entry: Json) -> None:
        try:
            self._file.write(json_line(entry))
            self._file.flush()
        except OSError as error:
            raise OdysseyError(f"cannot write {self._path}: {error.strerror}") from None


def started(out: Path) -> date:
    """Return the day on which the folder's first run began, or else today.

    A run that is resumed on a later day must keep this date, or its requests would differ from the stored ones.
    """
    try:
        with (out / JOURNAL).open("rb") as file:
            header = json.loads(file.readline())
        return date.fromisoformat(header["started"])
    except _READING_ERRORS:  # if it is damaged, `open_journal` says so
        return date.today()


@contextmanager
def open_journal(out: Path, kind: str, *, resume: bool) -> Iterator[Journal]:
    """Open or begin the journal in the output folder, and keep other runs out. `kind` is "plus" or "neo".

    A folder that holds files but no journal is refused, so that no task of the user's is ever overwritten.
    """
    path = out / JOURNAL
    try:
        if path.exists():
            if not resume:
                raise OdysseyError(f"{out} holds an earlier run: pass --resume to go on with it, or name another --out")
        elif out.exists() and not all(is_litter(child.name) for child in out.iterdir()):
            raise OdysseyError(f"{out} is not empty: name a new folder with --out")
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / ".gitignore").write_bytes(b"*\n")
        file = path.open("a+b")
    except OSError as error:
        raise OdysseyError(f"cannot write to {out}: {error.strerror}") from None
    with file, sole_writer(out, path.with_name("journal.lock")):
        try:
            journal = Journal(path, file, kind)
        except _READING_ERRORS as error:
            raise OdysseyError(f"{path} is damaged ({error}): name another --out") from None
        yield journal

"""What a run has paid for and decided, stored as it happens."""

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


class Journal:
    def __init__(self, path: Path, file: BinaryIO, kind: str) -> None:
        self._path, self._file = path, file
        file.seek(0)
        whole, newline, _torn = file.read().rpartition(b"\n")
        fresh = {"format": FORMAT, "kind": kind, "started": str(date.today())}
        head, *lines = [json.loads(line) for line in whole.splitlines()] or [fresh]
        if head["format"] != FORMAT:
            raise OdysseyError(f"{path} was written by a later release: upgrade pytest-odyssey")
        if head["kind"] != kind:
            raise OdysseyError(f"{path.parent.parent} was begun by `generate {head['kind']}`: name another --out")
        self.replies: dict[str, Json] = {line["key"]: line for line in lines if "key" in line}
        latest = {line["name"]: line["outcome"] for line in lines if "outcome" in line}
        self.outcomes = {name: DraftOutcome(**outcome) for name, outcome in latest.items() if outcome}
        file.truncate(len(whole + newline))
        if not whole:
            self._append(head)

    def add_reply(self, line: Json) -> None:
        self._append(line)
        self.replies[line["key"]] = line

    def add_outcome(self, outcome: DraftOutcome) -> None:
        self._append({"name": outcome.name, "outcome": plain(outcome)})
        self.outcomes[outcome.name] = outcome

    def forget(self, name: str) -> None:
        if self.outcomes.pop(name, None):
            self._append({"name": name, "outcome": None})

    def _append(self, line: Json) -> None:
        try:
            self._file.write(json_line(line))
            self._file.flush()
        except OSError as error:
            raise OdysseyError(f"cannot write {self._path}: {error.strerror}") from None


def started(out: Path) -> date:
    """The day on which the run began, so that one resumed on the next asks the same questions."""
    try:
        with (out / JOURNAL).open("rb") as file:
            return date.fromisoformat(json.loads(file.readline())["started"])
    except (OSError, ValueError, LookupError, TypeError):  # opening the journal says what is wrong with it
        return date.today()


@contextmanager
def open_journal(out: Path, kind: str, *, resume: bool) -> Iterator[Journal]:
    """A folder that holds anything else is refused, so that no task of the user's is ever overwritten."""
    path = out / JOURNAL
    try:
        if path.exists() and not resume:
            raise OdysseyError(f"{out} holds an earlier run: pass --resume to go on with it, or name another --out")
        if not path.exists() and out.exists() and not all(is_litter(each.name) for each in out.iterdir()):
            raise OdysseyError(f"{out} is not empty: name a new folder with --out")
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / ".gitignore").write_bytes(b"*\n")
        file = path.open("a+b")
    except OSError as error:
        raise OdysseyError(f"cannot write to {out}: {error.strerror}") from None
    with file, sole_writer(out, path.with_name("journal.lock")):
        try:
            journal = Journal(path, file, kind)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise OdysseyError(f"{path} is damaged ({error}): name another --out") from None
        yield journal

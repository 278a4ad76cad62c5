"""OfficeBench's checks, as checks of our own kinds. One that says too little to become such rejects its task."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.spelling import mentions, shown
from pytest_odyssey.homer.task_draft import DraftRejected
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.environment import ANSWER_FILE
from pytest_odyssey.office.formats.xlsx import cell_name
from pytest_odyssey.office.workspace import relative
from pytest_odyssey.upstream.officebench.tasks import Subtask

_STAMP = re.compile(r"DT(START|END):(\d{8}T\d{4})(?:\d\d)?Z?")
_MADE_FROM = {".pdf": (".docx", ".xlsx"), ".docx": (".pdf",)}
_LAST = ("evaluate_not_contain", "evaluate_file_exist")
"""These lean on the other checks."""


class _TooLenient(Exception):
    pass


def known_checks(subtask: Subtask, start: Contents, reference: Contents) -> list[Json]:
    translation = _Translation(subtask.username, start, reference)
    for entry in sorted(subtask.evaluation, key=lambda entry: entry.function in _LAST):
        try:
            if entry.function not in _RULES:
                raise _TooLenient("none of our kinds says the same")
            _RULES[entry.function](translation, entry.args)
        except (_TooLenient, ActionError) as cause:
            raise DraftRejected("checks", f"{entry.function}: {cause}") from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DraftRejected("checks", f"{entry.function}: its args are faulty ({error!r})") from None
    if not translation.checks:
        raise DraftRejected("checks", "the checks ask only that something is not done")
    return translation.checks


class _Translation:
    def __init__(self, user: str, start: Contents, reference: Contents) -> None:
        self.checks: list[Json] = []
        self._user, self._start, self._reference = user, start, reference

    def contain(self, args: Json) -> None:
        words = _keywords(args)
        if args.get("doc_type") == "email":  # the original also searches the From and To lines
            heads = {name.lower() + end for name in (self._user, args["username"]) for end in ("", "@example.com")}
            self._says({"type": "sent", "to": [args["username"]]}, [x for x in words if x.lower() not in heads])
            return
        path = relative(args["file"])
        if path == ANSWER_FILE:
            self._says({"type": "answer"}, words)
        elif path.endswith(".ics"):
            self._booked(path, words)
        elif path.endswith(".eml"):
            raise _TooLenient(f"it names the mail's file, {path}, and not who gets the mail")
        elif path in self._start.files and path.endswith(".xlsx"):
            raise _TooLenient(f"it wants words anywhere in {path}, and names no cell")
        else:
            self._says({"type": "edited" if path in self._start.files else "written", "path": path}, words)

    def not_contain(self, args: Json) -> None:
        is_mail = args.get("doc_type") == "email"
        path = "" if is_mail else relative(args["file"])
        key = {"to": [args["username"]]} if is_mail else {"type": "answer"} if path == ANSWER_FILE else {"path": path}
        if same := next((x for x in self.checks if key.items() <= x.items() and "says" in x), None):
            same["omits"] = [*same.get("omits", ()), *_keywords(args)]
        elif not is_mail and not path.endswith(".ics"):  # a mail or an event that no check wants fails a task anyway
            raise _TooLenient(f"it says what {path} must not hold, and no check says what it must")

    def file_exist(self, args: Json) -> None:
        path = PurePosixPath(relative(args["file"]))
        if any(_covers(check, path) for check in self.checks):
            return
        twins = (str(path.with_suffix(suffix)) for suffix in _MADE_FROM.get(path.suffix, ()))
        if not (source := next((twin for twin in twins if twin in self._start.files), None)):
            raise _TooLenient(f"it asks only that {path} exists, which a file of junk does")
        self.checks.append({"type": "converted", "path": str(path), "source": source})

    def file_not_exist(self, args: Json) -> None:
        self.checks.append({"type": "absent", "path": relative(args["file"])})

    def excel_cell_value(self, args: Json) -> None:
        values = {cell_name(int(x["row"]), int(x["col"])): str(x["value"]) for x in args["matches"]}
        self.checks.append({"type": "cells", "path": relative(args["file"]), "values": values})

    def exact_match(self, args: Json) -> None:
        if args["doc_type"] != "xlsx":
            raise _TooLenient("only workbooks are compared with a reference")
        path = relative(args["result_file"])
        wanted = self._reference.sheet(args["expected_file"].rpartition("reference/")[2]).rows
        before = self._start.sheet(path).rows if path in self._start.files else []
        self.checks.append({"type": "cells", "path": path, "values": dict(_differing(before, wanted))})

    def diff_contain_text(self, args: Json) -> None:
        """In OfficeBench it always stands for deleting the rows that hold the keywords."""
        path, words = relative(args["output_file"]), _keywords(args)
        header, *rows = [list(map(_typed, row)) for row in self._start.sheet(path).rows]
        texts = [" | ".join(filter(None, row)) for row in rows]
        gone = [at for at, text in enumerate(texts) if sum(mentions(text, x) for x in words) >= len(header)]
        if not gone or not all(any(mentions(texts[at], word) for at in gone) for word in words):
            raise _TooLenient(f"its keywords are not whole rows of {path}, so the change is unknown")
        kept = [row for at, row in enumerate(rows) if at not in gone and any(row)]
        self.checks.append({"type": "table", "path": path, "header": header, "rows": kept, "ordered": True})

    def _says(self, check: Json, words: Sequence[str]) -> None:
        if same := next((each for each in self.checks if check.items() <= each.items()), None):
            same["says"] = list(dict.fromkeys([*same["says"], *words]))
        else:
            self.checks.append(check | {"says": list(dict.fromkeys(words))})

    def _booked(self, path: str, words: Sequence[str]) -> None:
        stamps = [found for word in words if (found := _STAMP.fullmatch(word))]
        times = {found[1]: datetime.strptime(found[2], "%Y%m%dT%H%M") for found in stamps}
        names = [word for word in words if not word.startswith(("DTSTART", "DTEND"))]
        if not path.startswith("calendar/") or len(stamps) != 2 or len(times) != 2 or not names:
            raise _TooLenient(f"it does not give one event in a person's calendar its title, start and end ({path})")
        minutes = int((times["END"] - times["START"]).total_seconds() // 60)
        event = {"event": names[0], "start": f"{times['START']:%Y-%m-%d %H:%M}", "minutes": minutes}
        notes = {"says": names[1:]} if names[1:] else {}
        self.checks.append({"type": "booked", "people": [PurePosixPath(path).stem], **event, **notes})


_RULES = {f"evaluate_{name}": rule for name, rule in vars(_Translation).items() if not name.startswith("_")}


def _keywords(args: Json) -> list[str]:
    if not isinstance(args["keywords"], list):
        raise TypeError("keywords is no list")
    return [str(word) for word in args["keywords"]]


def _covers(check: Json, path: PurePosixPath) -> bool:
    """Whether the check already wants all that this file stands for."""
    if check["type"] == "booked":
        return str(path) == f"calendar/{check['people'][0]}.ics"
    if check["type"] == "sent":
        return path.suffix == ".eml" and str(path.parent) == f"emails/{check['to'][0]}"
    return str(path) == (ANSWER_FILE if check["type"] == "answer" else check["path"])


def _typed(value: object) -> str | None:
    return None if value in (None, "") else shown(value)


def _differing(before: Sequence[Any], after: Sequence[Any]) -> Iterator[tuple[str, str | None]]:
    for row, (old_row, new_row) in enumerate(zip_longest(before, after, fillvalue=()), 1):
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), 1):
            if _typed(old) != _typed(new):
                yield cell_name(row, column), _typed(new)

"""Translates OfficeBench's checks into the stricter kinds that a task file has, for `generate plus`.

Wrong work passes many of OfficeBench's checks, here called the originals. If one says too little to be made strict,
its task is rejected. In our checks, `says` lists what a text must hold, and `omits` what it must not.
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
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

# Matches a line of a calendar file such as "DTSTART:20240501T103000Z", and leaves out the seconds.
_EVENT_TIME = re.compile(r"DT(?P<edge>START|END):(?P<time>\d{8}T\d{4})(?:\d\d)?Z?")
_CONVERTED_FROM = {".pdf": (".docx", ".xlsx"), ".docx": (".pdf",)}
"""For a file's suffix, the suffixes of the files that the office's tools can convert to it."""
_TRANSLATED_LAST = ("evaluate_not_contain", "evaluate_file_exist")
"""These are translated after the rest, because they extend or rely on the checks that the rest produce."""


class _TooLenient(Exception):
    """An original check says too little to become one of ours. The message says what it lacks."""


def translate_checks(subtask: Subtask, start: Contents, reference: Contents) -> list[Json]:
    """Return the `checks` of a task file for an OfficeBench task. Raises DraftRejected.

    `start` holds the task's starting files, and `reference` the expected files that come with it.
    """
    translator = _CheckTranslator(subtask.username, start, reference)
    for original in sorted(subtask.evaluation, key=lambda original: original.function in _TRANSLATED_LAST):
        try:
            translator.add(original.function, original.args)
        except (_TooLenient, ActionError) as cause:
            raise DraftRejected("checks", f"{original.function}: {cause}") from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DraftRejected("checks", f"{original.function}: its args are faulty ({error!r})") from None
    if not translator.checks:
        raise DraftRejected("checks", "the checks ask only that something is not done")
    return translator.checks


class _CheckTranslator:
    """A check translator builds up one task's checks. Several originals about one text merge into one of ours."""

    def __init__(self, user: str, start: Contents, reference: Contents) -> None:
        self.checks: list[Json] = []
        self._user = user
        self._start = start
        self._reference = reference

    def add(self, function: str, args: Json) -> None:
        """Translate one original check, which is the name of an evaluating function and its arguments."""
        translations = {
            "evaluate_contain": self._contain,
            "evaluate_not_contain": self._not_contain,
            "evaluate_file_exist": self._file_exist,
            "evaluate_file_not_exist": self._file_not_exist,
            "evaluate_excel_cell_value": self._excel_cell_value,
            "evaluate_exact_match": self._exact_match,
            "evaluate_diff_contain_text": self._diff_contain_text,
        }
        if function not in translations:
            raise _TooLenient("none of our kinds says the same")
        translations[function](args)

    def _contain(self, args: Json) -> None:
        """The original wants keywords in a mailbox or a file. Which of our kinds says so depends on the place."""
        keywords = _keywords(args)
        if args.get("doc_type") == "email":
            self._require_mail(args["username"], keywords)
            return
        path = relative(args["file"])
        if path == ANSWER_FILE:
            self._require_words({"type": "answer"}, keywords)
        elif path.endswith(".ics"):
            self._require_event(path, keywords)
        elif path.endswith(".eml"):
            raise _TooLenient(f"it names the mail's file, {path}, and not who gets the mail")
        elif path not in self._start.files:
            self._require_words({"type": "written", "path": path}, keywords)
        elif path.endswith(".xlsx"):
            raise _TooLenient(f"it wants words anywhere in {path}, and names no cell")
        else:
            self._require_words({"type": "edited", "path": path}, keywords)

    def _not_contain(self, args: Json) -> None:
        """The original forbids keywords. They become the `omits` of the check that says what that text must hold."""
        target: Json
        if args.get("doc_type") == "email":
            target = {"to": [args["username"]]}
            path = None
        else:
            path = relative(args["file"])
            target = {"type": "answer"} if path == ANSWER_FILE else {"path": path}
        for check in self.checks:
            if _has_fields(check, target) and "says" in check:
                check["omits"] = check.get("omits", []) + _keywords(args)
                return
        # A mail or an event that no check wants fails a task anyway.
        if path is not None and not path.endswith(".ics"):
            raise _TooLenient(f"it says what {path} must not hold, and no check says what it must")

    def _file_exist(self, args: Json) -> None:
        """The original wants a file to exist. That is strict enough only for a conversion of a starting file."""
        path = PurePosixPath(relative(args["file"]))
        if any(_implies_file(check, path) for check in self.checks):
            return
        for suffix in _CONVERTED_FROM.get(path.suffix, ()):
            source = str(path.with_suffix(suffix))
            if source in self._start.files:
                self.checks.append({"type": "converted", "path": str(path), "source": source})
                return
        raise _TooLenient(f"it asks only that {path} exists, which a file of junk does")

    def _file_not_exist(self, args: Json) -> None:
        self.checks.append({"type": "absent", "path": relative(args["file"])})

    def _excel_cell_value(self, args: Json) -> None:
        values = {cell_name(int(cell["row"]), int(cell["col"])): str(cell["value"]) for cell in args["matches"]}
        self.checks.append({"type": "cells", "path": relative(args["file"]), "values": values})

    def _exact_match(self, args: Json) -> None:
        """The original compares a workbook with a reference. Ours names the cells that must change to match."""
        if args["doc_type"] != "xlsx":
            raise _TooLenient("only workbooks are compared with a reference")
        path = relative(args["result_file"])
        _, _, reference_path = args["expected_file"].rpartition("reference/")
        wanted_rows = self._reference.sheet(reference_path).rows
        starting_rows = self._start.sheet(path).rows if path in self._start.files else []
        self.checks.append({"type": "cells", "path": path, "values": _changed_cells(starting_rows, wanted_rows)})

    def _diff_contain_text(self, args: Json) -> None:
        """The original wants keywords in a diff, which in OfficeBench always means deleting the rows that hold them."""
        path = relative(args["output_file"])
        keywords = _keywords(args)
        header, *rows = [list(map(_cell_text, row)) for row in self._start.sheet(path).rows]

        # A row is to be deleted if it holds as many of the keywords as the table has columns.
        kept_rows = []
        deleted_keywords = set()
        for row in rows:
            row_text = " | ".join(cell for cell in row if cell)
            row_keywords = [keyword for keyword in keywords if mentions(row_text, keyword)]
            if len(row_keywords) >= len(header):
                deleted_keywords.update(row_keywords)
            elif any(row):
                kept_rows.append(row)
        if not deleted_keywords or not deleted_keywords.issuperset(keywords):
            raise _TooLenient(f"its keywords are not whole rows of {path}, so the change is unknown")
        self.checks.append({"type": "table", "path": path, "header": header, "rows": kept_rows, "ordered": True})

    def _require_words(self, target: Json, words: Sequence[str]) -> None:
        """Add the words to the `says` of the check with these fields, which is made if there is none yet."""
        for check in self.checks:
            if _has_fields(check, target):
                check["says"] = list(dict.fromkeys([*check["says"], *words]))
                return
        self.checks.append(target | {"says": list(dict.fromkeys(words))})

    def _require_mail(self, recipient: str, keywords: Sequence[str]) -> None:
        # The original also searches the From and To lines, so a keyword that names either party is not for the body.
        header_words = set()
        for name in (self._user.lower(), recipient.lower()):
            header_words.update([name, f"{name}@example.com"])
        body_words = [keyword for keyword in keywords if keyword.lower() not in header_words]
        self._require_words({"type": "sent", "to": [recipient]}, body_words)

    def _require_event(self, path: str, keywords: Sequence[str]) -> None:
        """Add a `booked` check. The keywords must give one start, one end, and then a title and any further words."""
        times = []
        words = []
        for keyword in keywords:
            if match := _EVENT_TIME.fullmatch(keyword):
                times.append((match["edge"], datetime.strptime(match["time"], "%Y%m%dT%H%M")))
            elif not keyword.startswith(("DTSTART", "DTEND")):
                words.append(keyword)
        has_one_start_and_end = sorted(edge for edge, _ in times) == ["END", "START"]
        if not path.startswith("calendar/") or not has_one_start_and_end or not words:
            raise _TooLenient(f"it does not give one event in a person's calendar its title, start and end ({path})")

        time_of = dict(times)
        title, *notes = words
        check = {
            "type": "booked",
            "people": [PurePosixPath(path).stem],
            "event": title,
            "start": f"{time_of['START']:%Y-%m-%d %H:%M}",
            "minutes": (time_of["END"] - time_of["START"]) // timedelta(minutes=1),
        }
        if notes:
            check["says"] = notes
        self.checks.append(check)


def _keywords(args: Json) -> list[str]:
    if not isinstance(args["keywords"], list):
        raise TypeError("keywords is no list")
    return [str(keyword) for keyword in args["keywords"]]


def _has_fields(check: Json, fields: Json) -> bool:
    return all(check.get(name) == value for name, value in fields.items())


def _implies_file(check: Json, path: PurePosixPath) -> bool:
    """Say whether this check can pass only if the file exists, or the mail or event that the file stands for."""
    match check["type"]:
        case "booked":
            return str(path) == f"calendar/{check['people'][0]}.ics"
        case "sent":
            return path.suffix == ".eml" and str(path.parent) == f"emails/{check['to'][0]}"
        case "answer":
            return str(path) == ANSWER_FILE
    return bool(str(path) == check["path"])


def _cell_text(value: object) -> str | None:
    """Return a cell's value as a task file spells it, in which None is an empty cell."""
    return None if value in (None, "") else shown(value)


def _changed_cells(rows_before: Sequence[Any], rows_after: Sequence[Any]) -> dict[str, str | None]:
    """Return the new text of each cell that differs, by a name such as "B2"."""
    changed = {}
    for row, (old_row, new_row) in enumerate(zip_longest(rows_before, rows_after, fillvalue=()), start=1):
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), start=1):
            if _cell_text(old) != _cell_text(new):
                changed[cell_name(row, column)] = _cell_text(new)
    return changed

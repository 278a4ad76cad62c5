"""The original's check functions, with their leniencies and their faults.

Each gives None where the original is true, and says why where it is false. Where the original raises, it raises
Unreadable. Its parameters after the first are the `args` of a task file.
"""

import difflib
import posixpath
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from pydantic import BaseModel

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.contents import Unreadable
from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.reading import reading
from pytest_odyssey.upstream.officebench.comparator import accepts
from pytest_odyssey.upstream.officebench.end_state import Cells, NoMail, OriginalEndState, sheet_text, shown

_UNSEEN = {
    "xlsx": " Only the active sheet is read, and formulas are not calculated.",
    "doc": " Tables are not read.",
    "docx": " Tables are not read.",
}


class _Place(BaseModel):
    row: int | str
    col: int | str

    def __str__(self) -> str:
        return f"({self.row}, {self.col})"

    def found(self, cells: Cells) -> str:
        value = next((value for place, value in cells.items() if str(place) == str(self)), None)
        if value is None:
            return "an empty cell"
        return repr(shorten(str(value), 80)) + (" (formulas are not calculated)" if str(value)[:1] == "=" else "")


class _Value(_Place):
    value: Any


class _Comparator(_Place):
    comparator: str


def file_exist(state: OriginalEndState, file: str) -> str | None:
    return None if state.exists(file) else state.absence(file)


def file_not_exist(state: OriginalEndState, file: str) -> str | None:
    return f"{shown(file)} is there, and should not be." if state.exists(file) else None


def contain(
    state: OriginalEndState, doc_type: str, keywords: list[Any], file: str | None = None, username: str | None = None
) -> str | None:
    name = username if doc_type == "email" else file
    if name is None:
        raise Unreadable(f"The check has no `{'username' if doc_type == 'email' else 'file'}` among its args.")
    if doc_type != "email" and not state.is_file(name):
        return state.absence(name)
    where = f"The mailbox of {name}" if doc_type == "email" else shown(name)
    try:
        text = state.mail_text(name) if doc_type == "email" else state.text(name, doc_type)
    except NoMail as cause:
        return f"{where} lacks {_listed(keywords)}: {cause}." if keywords else None
    if missing := missing_keywords(text, keywords):
        found = shorten(" ".join(text.split()), 300)
        return f"{where} lacks {_listed(missing)}.{_UNSEEN.get(doc_type, '')}\nFound: {found!r}"
    return None


def not_contain(
    state: OriginalEndState, doc_type: str, keywords: list[Any], file: str | None = None, username: str | None = None
) -> str | None:
    """True unless every keyword is there."""
    if contain(state, doc_type, keywords, file, username):
        return None
    where = f"The mailbox of {username}" if doc_type == "email" else shown(file or "")
    return f"{where} holds {_listed(keywords)}, and should not."


def missing_keywords(text: str, keywords: Sequence[Any]) -> list[str]:
    """The first keyword that is a number takes the commas out of the text, for itself and for all after it."""
    text = text.lower()
    missing: list[str] = []
    for keyword in keywords:
        if not isinstance(keyword, str):
            if missing:  # the original has stopped by now
                break
            raise Unreadable(f"The check's keyword {shorten(repr(keyword), 80)} is not text.")
        if _is_number(keyword):
            text = text.replace(",", "")
        if keyword.lower() not in text:
            missing.append(keyword)
    return missing


def excel_cell_value(state: OriginalEndState, file: str, matches: list[_Value]) -> str | None:
    """A cell need only start with the value."""
    if not state.exists(file):
        return state.absence(file)
    text = sheet_text(cells := state.cells(file))
    wrong = [match for match in matches if f"{match}: {match.value}" not in text]
    lines = [f"{shown(file)} {match}: wanted {match.value!r}, found {match.found(cells)}" for match in wrong[:5]]
    return "\n".join(lines) or None


def excel_cell_comparator(state: OriginalEndState, file: str, matches: list[_Comparator]) -> str | None:
    text = sheet_text(cells := state.cells(file))
    for match in matches:
        word = re.search(rf"{re.escape(str(match))}: (\w+)\t", text)
        if not (word and accepts(match.comparator, word[1])):
            return (
                f"{shown(file)} {match}: wanted one word that `{match.comparator}` accepts, found {match.found(cells)}"
            )
    return None


def exact_match(state: OriginalEndState, doc_type: str, result_file: str, expected_file: str) -> str | None:
    if not state.exists(result_file):
        return state.absence(result_file)
    name = shown(result_file)
    if doc_type == "xlsx":
        found, wanted = state.cells(result_file), state.cells(expected_file)
        places = [place for place in sorted(found.keys() | wanted.keys()) if found.get(place) != wanted.get(place)]
        lines = [
            f"{name} {at}: wanted {_exactly(wanted.get(at))}, found {_exactly(found.get(at))}" for at in places[:5]
        ]
        return "\n".join(lines + [f"and {len(places) - 5} more cells"] * (len(places) > 5)) or None
    if doc_type not in ("txt", "ics", "pdf", "doc"):
        raise Unreadable(f"An exact match cannot have the doc_type {doc_type!r}.")
    result, expected = state.text(result_file, doc_type), state.text(expected_file, doc_type)
    # The original compares its readers' objects, which are never equal, rather than their text.
    if doc_type == "pdf" or (doc_type == "doc" and any(map(state.paragraphs, (result_file, expected_file)))):
        return f"The original finds no two {doc_type} files equal, so nothing can pass."
    return None if result == expected else f"{name}: wanted {shorten(expected, 200)!r}, found {shorten(result, 200)!r}"


def diff_contain_text(
    state: OriginalEndState, doc_type: str, input_file: str, output_file: str, keywords: list[str]
) -> str | None:
    """Rows that only moved count as changed, since each line holds its row's number."""
    if doc_type != "xlsx":
        raise Unreadable(f"A comparison of two versions cannot have the doc_type {doc_type!r}.")
    before, after = (state.text(path, doc_type).split("\n") for path in (input_file, output_file))
    if before == after:
        return f"{shown(output_file)} has not changed."
    changes = "\n".join(difflib.unified_diff(before, after, n=0))
    missing = [keyword for keyword in keywords if keyword not in changes]
    return f"No changed row of {shown(output_file)} holds {_listed(missing)}." if missing else None


def calendar_no_overlap(state: OriginalEndState, username: str) -> str | None:
    path = f"calendar/{username}.ics"
    calendar = ics.load(path, state.content(path))
    with reading(path, "a calendar"):
        ordered = sorted(calendar.subcomponents, key=lambda component: _moment(component, "dtstart"))
        for first, second in pairwise(event for component in ordered for event in component.walk("VEVENT")):
            ends, starts = _moment(first, "dtend"), _moment(second, "dtstart")
            if ends > starts:
                earlier = f"{first.get('summary')} ends at {ends:%Y-%m-%d %H:%M}"
                return f"{path}: {earlier}, after {second.get('summary')} starts at {starts:%Y-%m-%d %H:%M}."
    return None


# The rest are named only by a few of OdysseyBench's tasks.


def keyword_exist(state: OriginalEndState, file: str, keywords: list[Any], doc_type: str | None = None) -> str | None:
    doc_type = doc_type or posixpath.splitext(file)[1][1:]
    return contain(state, doc_type.lower(), list(map(str, keywords)), file)


def file_contains_keywords(
    state: OriginalEndState, file: str, keywords: list[Any], doc_type: str | None = None
) -> str | None:
    """Given several lists of keywords, any one will do."""
    choices = keywords if keywords and all(isinstance(each, list) for each in keywords) else [keywords]
    reasons = [keyword_exist(state, file, choice, doc_type) for choice in choices]
    return reasons[0] if all(reasons) else None


def excel_sheet_exist(state: OriginalEndState, file: str, sheet: str) -> str | None:
    if not state.exists(file):
        return state.absence(file)
    names = state.workbook(file).sheetnames
    return None if sheet in names else f"{shown(file)} has no sheet {sheet!r}. Its sheets: {', '.join(names)}."


def _moment(component: Any, field: str) -> datetime:
    moment = component[field].dt if field in component else None
    if not isinstance(moment, datetime):
        raise Unreadable(f"{component.get('summary', component.name)} has no {field.upper()} with a time of day.")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _is_number(keyword: str) -> bool:
    try:
        float(keyword)
    except ValueError:
        return False
    return True


def _exactly(value: object) -> str:
    return "an empty cell" if value is None else shorten(repr(value) if isinstance(value, str) else str(value), 80)


def _listed(keywords: Sequence[Any]) -> str:
    more = f" and {len(keywords) - 8} more" if len(keywords) > 8 else ""
    return ", ".join(repr(shorten(str(keyword), 120)) for keyword in keywords[:8]) + more

"""This module reimplements the check functions of OfficeBench ("the original"), with their leniencies and faults.

Each returns None where the original is true, and the reason where it is false. Where the original raises an exception,
ours raises Unreadable. The parameters after `state` are the `args` of a task file, so they must not be renamed.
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
from pytest_odyssey.upstream.officebench.end_state import Cells, NoMail, OriginalEndState, normal_path, sheet_text

_WHAT_IS_NOT_READ = {
    "xlsx": " Only the active sheet is read, and formulas are not calculated.",
    "doc": " Tables are not read.",
    "docx": " Tables are not read.",
}
"""By doc_type: why a keyword may be in a file, and yet not be found."""
_MAX_CELLS_LISTED = 5
_MAX_KEYWORDS_LISTED = 8


class _CellAddress(BaseModel):
    row: int | str
    col: int | str

    def __str__(self) -> str:
        return f"({self.row}, {self.col})"

    def describe_content(self, cells: Cells) -> str:
        # A task file may give the numbers as text, so addresses are compared as they are printed.
        values_by_address = {str(address): value for address, value in cells.items()}
        value = values_by_address.get(str(self))
        if value is None:
            return "an empty cell"
        description = repr(shorten(str(value), 80))
        if str(value).startswith("="):
            description += " (formulas are not calculated)"
        return description


class _CellWithValue(_CellAddress):
    value: Any


class _CellWithComparator(_CellAddress):
    comparator: str


def file_exist(state: OriginalEndState, file: str) -> str | None:
    return None if state.exists(file) else state.absence(file)


def file_not_exist(state: OriginalEndState, file: str) -> str | None:
    return f"{normal_path(file)} is there, and should not be." if state.exists(file) else None


def contain(
    state: OriginalEndState, doc_type: str, keywords: list[Any], file: str | None = None, username: str | None = None
) -> str | None:
    """Pass if every keyword is somewhere in the file or, with the doc_type "email", in the user's mailbox."""
    if doc_type == "email":
        if username is None:
            raise Unreadable("The check has no `username` among its args.")
        where = f"The mailbox of {username}"
        try:
            text = state.mail_text(username)
        except NoMail as cause:
            return f"{where} lacks {_listed(keywords)}: {cause}." if keywords else None
    else:
        if file is None:
            raise Unreadable("The check has no `file` among its args.")
        if not state.is_file(file):
            return state.absence(file)
        where = normal_path(file)
        text = state.text(file, doc_type)

    missing = missing_keywords(text, keywords)
    if not missing:
        return None
    excerpt = shorten(" ".join(text.split()), 300)
    return f"{where} lacks {_listed(missing)}.{_WHAT_IS_NOT_READ.get(doc_type, '')}\nFound: {excerpt!r}"


def not_contain(
    state: OriginalEndState, doc_type: str, keywords: list[Any], file: str | None = None, username: str | None = None
) -> str | None:
    """Pass unless every keyword is there. So it passes if only some are, or if the file is missing."""
    if contain(state, doc_type, keywords, file, username) is not None:
        return None
    where = f"The mailbox of {username}" if doc_type == "email" else normal_path(file or "")
    return f"{where} holds {_listed(keywords)}, and should not."


def missing_keywords(text: str, keywords: Sequence[Any]) -> list[str]:
    """Return the keywords that the text lacks, in upper or lower case.

    As in the original, a keyword that is a number takes the commas out of the text, for itself and for all after it.
    """
    text = text.lower()
    missing: list[str] = []
    for keyword in keywords:
        if not isinstance(keyword, str):
            if missing:  # the original stops at the first missing keyword, and never reaches this one
                break
            raise Unreadable(f"The check's keyword {shorten(repr(keyword), 80)} is not text.")
        if _is_number(keyword):
            text = text.replace(",", "")
        if keyword.lower() not in text:
            missing.append(keyword)
    return missing


def excel_cell_value(state: OriginalEndState, file: str, matches: list[_CellWithValue]) -> str | None:
    """Pass if each cell starts with its value. So a cell that holds 100 passes for 10."""
    if not state.exists(file):
        return state.absence(file)
    cells = state.cells(file)
    text = sheet_text(cells)
    wrong_cells = [cell for cell in matches if f"{cell}: {cell.value}" not in text]
    lines = []
    for cell in wrong_cells[:_MAX_CELLS_LISTED]:
        lines.append(f"{normal_path(file)} {cell}: wanted {cell.value!r}, found {cell.describe_content(cells)}")
    return "\n".join(lines) if lines else None


def excel_cell_comparator(state: OriginalEndState, file: str, matches: list[_CellWithComparator]) -> str | None:
    """Pass if each cell holds a single word that its comparator accepts. 1.5 and -1 are not single words."""
    cells = state.cells(file)
    text = sheet_text(cells)
    for cell in matches:
        match = re.search(rf"{re.escape(str(cell))}: (?P<word>\w+)\t", text)
        if not match or not accepts(cell.comparator, match["word"]):
            wanted = f"one word that `{cell.comparator}` accepts"
            return f"{normal_path(file)} {cell}: wanted {wanted}, found {cell.describe_content(cells)}"
    return None


def exact_match(state: OriginalEndState, doc_type: str, result_file: str, expected_file: str) -> str | None:
    """Pass if the two files have the same cells, or the same text."""
    if not state.exists(result_file):
        return state.absence(result_file)
    name = normal_path(result_file)
    if doc_type == "xlsx":
        return _cell_differences(name, state.cells(result_file), state.cells(expected_file))
    if doc_type not in ("txt", "ics", "pdf", "doc"):
        raise Unreadable(f"An exact match cannot have the doc_type {doc_type!r}.")

    result = state.text(result_file, doc_type)
    expected = state.text(expected_file, doc_type)
    # The original compares its readers' objects, which are never equal, rather than their text.
    has_paragraphs = doc_type == "doc" and bool(state.paragraphs(result_file) or state.paragraphs(expected_file))
    if doc_type == "pdf" or has_paragraphs:
        return f"The original finds no two {doc_type} files equal, so nothing can pass."
    if result == expected:
        return None
    return f"{name}: wanted {shorten(expected, 200)!r}, found {shorten(result, 200)!r}"


def _cell_differences(name: str, actual: Cells, wanted: Cells) -> str | None:
    addresses = sorted(actual.keys() | wanted.keys())
    differing = [address for address in addresses if actual.get(address) != wanted.get(address)]
    lines = []
    for address in differing[:_MAX_CELLS_LISTED]:
        wanted_value, actual_value = wanted.get(address), actual.get(address)
        lines.append(f"{name} {address}: wanted {_describe(wanted_value)}, found {_describe(actual_value)}")
    if len(differing) > _MAX_CELLS_LISTED:
        lines.append(f"and {len(differing) - _MAX_CELLS_LISTED} more cells")
    return "\n".join(lines) if lines else None


def diff_contain_text(
    state: OriginalEndState, doc_type: str, input_file: str, output_file: str, keywords: list[str]
) -> str | None:
    """Pass if every keyword is in a row that differs between two workbooks. A row that only moved differs too."""
    if doc_type != "xlsx":
        raise Unreadable(f"A comparison of two versions cannot have the doc_type {doc_type!r}.")
    before = state.text(input_file, doc_type).split("\n")
    after = state.text(output_file, doc_type).split("\n")
    if before == after:
        return f"{normal_path(output_file)} has not changed."
    changes = "\n".join(difflib.unified_diff(before, after, n=0))
    missing = [keyword for keyword in keywords if keyword not in changes]
    return f"No changed row of {normal_path(output_file)} holds {_listed(missing)}." if missing else None


def calendar_no_overlap(state: OriginalEndState, username: str) -> str | None:
    """Pass if no event in the user's calendar ends after the next one starts. A series counts as one event."""
    path = f"calendar/{username}.ics"
    calendar = ics.load(path, state.content(path))
    with reading(path, "a calendar"):
        ordered = sorted(calendar.subcomponents, key=lambda component: _moment(component, "dtstart"))
        events = []
        for component in ordered:
            events += component.walk("VEVENT")
        for first, second in pairwise(events):
            ends = _moment(first, "dtend")
            starts = _moment(second, "dtstart")
            if ends > starts:
                earlier = f"{first.get('summary')} ends at {ends:%Y-%m-%d %H:%M}"
                return f"{path}: {earlier}, after {second.get('summary')} starts at {starts:%Y-%m-%d %H:%M}."
    return None


# The remaining check functions are named only by a few of OdysseyBench's tasks.


def keyword_exist(state: OriginalEndState, file: str, keywords: list[Any], doc_type: str | None = None) -> str | None:
    """As `contain`, but a keyword need not be text, and the doc_type is by default the file's extension."""
    if not doc_type:
        _, extension = posixpath.splitext(file)
        doc_type = extension.removeprefix(".")
    return contain(state, doc_type.lower(), list(map(str, keywords)), file)


def file_contains_keywords(
    state: OriginalEndState, file: str, keywords: list[Any], doc_type: str | None = None
) -> str | None:
    """As `keyword_exist`, but `keywords` may also be several lists, of which any one will do."""
    is_list_of_lists = bool(keywords) and all(isinstance(entry, list) for entry in keywords)
    choices = keywords if is_list_of_lists else [keywords]
    reasons = [keyword_exist(state, file, choice, doc_type) for choice in choices]
    return None if None in reasons else reasons[0]


def excel_sheet_exist(state: OriginalEndState, file: str, sheet: str) -> str | None:
    if not state.exists(file):
        return state.absence(file)
    names = state.workbook(file).sheetnames
    return None if sheet in names else f"{normal_path(file)} has no sheet {sheet!r}. Its sheets: {', '.join(names)}."


def _moment(component: Any, field: str) -> datetime:
    """Return an event's start or end. One with no time zone is taken for UTC, so that any two can be compared."""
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


def _describe(value: object) -> str:
    """Describe a cell's value. Text is quoted, so that "1" can be told from 1."""
    if value is None:
        return "an empty cell"
    return shorten(repr(value) if isinstance(value, str) else str(value), 80)


def _listed(keywords: Sequence[Any]) -> str:
    text = ", ".join(repr(shorten(str(keyword), 120)) for keyword in keywords[:_MAX_KEYWORDS_LISTED])
    if len(keywords) > _MAX_KEYWORDS_LISTED:
        text += f" and {len(keywords) - _MAX_KEYWORDS_LISTED} more"
    return text

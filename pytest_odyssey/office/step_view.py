"""Describes what a step changed in the workspace, as before-and-after tables for the HTML report."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from pytest_odyssey.core import view
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.contents import Contents, SheetView, Unreadable, changed_paths
from pytest_odyssey.office.formats.xlsx import cell_name

_MAX_FILES = 8
_MAX_ROWS_PER_FILE = 40
_MAX_CHARACTERS = 300


class _TableRow(NamedTuple):
    label: str
    """What changed: a cell's name, or "line", "event" or "file"."""
    before: str | None
    after: str | None


def change_tables(before: Contents, after: Contents) -> list[Json]:
    """Return a `view.changes` block for each of the first few files that differ."""
    return [view.changes(path, _table(before, after, path)) for path in changed_paths(before, after)[:_MAX_FILES]]


def _table(before: Contents, after: Contents, path: str) -> list[_TableRow]:
    """Return the file's changed cells or lines. If none can be shown, say only whether the file is there."""
    if path not in after.files:
        return [_TableRow("file", before="present", after=None)]
    changes = _changed_cells if path.endswith(".xlsx") else _changed_lines
    try:
        rows = list(islice(changes(before, after, path), _MAX_ROWS_PER_FILE))
    except Unreadable:
        rows = []
    if rows:
        return rows
    return [_TableRow("file", before="present" if path in before.files else None, after="present")]


def _changed_lines(before: Contents, after: Contents, path: str) -> Iterator[_TableRow]:
    label = "event" if path.endswith(".ics") else "line"
    old_lines = _line_counts(before, path)
    new_lines = _line_counts(after, path)
    removed_lines = (old_lines - new_lines).elements()
    added_lines = (new_lines - old_lines).elements()
    for removed, added in zip_longest(removed_lines, added_lines):
        yield _TableRow(label, _short_text(removed), _short_text(added))


def _line_counts(contents: Contents, path: str) -> Counter[str]:
    if path not in contents.files:
        return Counter()
    return Counter(line for line in contents.text(path).splitlines() if line.strip())


def _changed_cells(before: Contents, after: Contents, path: str) -> Iterator[_TableRow]:
    old_sheets = before.workbook(path) if path in before.files else {}
    for name, sheet in after.workbook(path).items():
        empty_sheet = SheetView(name, [], {})
        yield from _changed_cells_of_sheet(old_sheets.get(name, empty_sheet), sheet)


def _changed_cells_of_sheet(before: SheetView, after: SheetView) -> Iterator[_TableRow]:
    for row, (old_row, new_row) in enumerate(zip_longest(before.rows, after.rows, fillvalue=()), start=1):
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), start=1):
            if old == new:
                continue
            cell = cell_name(row, column)
            if new is not None and cell in after.formulas:
                new = f"{shown(new)} ({after.formulas[cell]})"
            yield _TableRow(f"{after.name}!{cell}", _short_text(old), _short_text(new))


def _short_text(value: object) -> str | None:
    if value is None:
        return None
    return shorten(shown(value), _MAX_CHARACTERS)

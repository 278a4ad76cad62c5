"""What a step changed in the files, for the report."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from pytest_odyssey.core import view
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.contents import Contents, SheetView, Unreadable
from pytest_odyssey.office.formats.xlsx import cell_name

_MAX_FILES, _MAX_ROWS, _MAX_CHARACTERS = 8, 40, 300
_Row = tuple[str, str | None, str | None]


def changed_paths(before: Contents, after: Contents) -> list[str]:
    return sorted(path for path in {*before.paths, *after.paths} if before.files.get(path) != after.files.get(path))


def pictured(before: Contents, after: Contents) -> list[Json]:
    blocks = []
    for path in changed_paths(before, after)[:_MAX_FILES]:
        whole: _Row = "file", "present" if path in before.files else None, "present" if path in after.files else None
        try:
            rows = list(islice(_rows(before, after, path), _MAX_ROWS)) if path in after.files else []
        except Unreadable:
            rows = []
        blocks.append(view.changes(path, rows or [whole]))
    return blocks


def _rows(before: Contents, after: Contents, path: str) -> Iterator[_Row]:
    is_new = path not in before.files
    if path.endswith(".xlsx"):
        old_sheets = {} if is_new else before.workbook(path)
        for name, sheet in after.workbook(path).items():
            yield from _cells(old_sheets.get(name, SheetView(name, [], {})), sheet)
        return
    old = Counter([] if is_new else filter(str.strip, before.text(path).splitlines()))
    new = Counter(filter(str.strip, after.text(path).splitlines()))
    for gone, added in zip_longest((old - new).elements(), (new - old).elements()):
        yield "event" if path.endswith(".ics") else "line", _cut(gone), _cut(added)


def _cells(before: SheetView, after: SheetView) -> Iterator[_Row]:
    for row, (old_row, new_row) in enumerate(zip_longest(before.rows, after.rows, fillvalue=()), 1):
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), 1):
            if old != new:
                cell = cell_name(row, column)
                formula = f" ({after.formulas[cell]})" if cell in after.formulas else ""
                yield f"{after.name}!{cell}", _cut(old), _cut(None if new is None else shown(new) + formula)


def _cut(value: object) -> str | None:
    return None if value is None else shorten(shown(value), _MAX_CHARACTERS)

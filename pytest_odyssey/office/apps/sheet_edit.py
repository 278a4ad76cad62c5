"""A change to a workbook: it is opened, changed, calculated, and only then written."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.apps.results import cell_text, listed
from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.contents import Contents, named_sheet
from pytest_odyssey.office.formats import xlsx
from pytest_odyssey.office.formats.reading import changing, reading
from pytest_odyssey.office.formats.workbook import cells, tables
from pytest_odyssey.office.formats.xlsx import cell_name
from pytest_odyssey.office.limits import MAX_COLUMNS, MAX_ROWS
from pytest_odyssey.office.tool_context import ToolContext

_VALUES_REPORTED = 20


class SheetEdit:
    """One sheet of a workbook that is open for a change."""

    def __init__(self, contents: Contents, path: str, name: str | None) -> None:
        self.book = xlsx.load(path, contents.bytes(path))
        with reading(path, "an Excel workbook"):
            names = [sheet.name for sheet in self.book.sheets]
            self.sheet = self.book.active
        if name is not None:
            self.sheet = self.book.sheet(named_sheet(path, name, names))
        self.typed: list[Place] = []

    @cached_property
    def height(self) -> int:
        """Before the change."""
        return self.sheet.extent[0]

    @property
    def typed_formulas(self) -> list[Place]:
        return [place for place in self.typed if place in self.sheet.formulas]

    def type_rows(self, row: int, column: int, rows: Sequence[Sequence[Any]]) -> None:
        if row + len(rows) - 1 > MAX_ROWS or column + max(map(len, rows)) - 1 > MAX_COLUMNS:
            raise ActionError(f"A sheet has at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns.")
        typist = cells.Typist(self.book, self.sheet)
        for down, values in enumerate(rows):
            for across, value in enumerate(values):
                if value is not None:
                    self.typed.append((row + down, column + across))
                    typist.type_into(self.typed[-1], value)

    def report(self, done: str) -> str:
        """With the values of the formulas that were just typed, and with those that could not follow the change."""
        book, sheet, sentences = self.book, self.sheet, [f"{done} of sheet {self.sheet.name}."]
        values = []
        for place in self.typed_formulas[:_VALUES_REPORTED]:
            result, number_format = (
                book.results[sheet.name].values[place],
                book.styles.number_format(sheet.style(place)),
            )
            shown = xlsx.as_shown(result, number_format, is_result=True, from_1904=book.counts_from_1904)
            values.append(f"{cell_name(*place)} = {cell_text(shown)[:200]}")
        if stale := [f"{name}!{cell_name(*place)}" for name, found in book.results.items() for place in found.refusals]:
            sentences.append(f"These formulas could not be calculated, and keep their stored values: {listed(stale)}.")
        return " ".join(sentences + ([f"Calculated: {', '.join(values)}"] if values else []))


@contextmanager
def editing(desk: ToolContext, path: str, sheet: str | None) -> Iterator[SheetEdit]:
    edit = SheetEdit(desk.contents, path, sheet)
    book = edit.book
    with changing(path, "an Excel workbook"):
        yield edit
        book.limit_extent()
        tables.follow_headers(book, edit.sheet, set(edit.typed))
        book.calculate(desk.now, first=[(edit.sheet.name, place) for place in edit.typed_formulas])
        for place in edit.typed_formulas:
            _accept(edit, place)
        edit.sheet.note_extent()
        content = book.saved()
    desk.write({path: content})
    xlsx.keep(content, book)


def _accept(edit: SheetEdit, place: Place) -> None:
    results = edit.book.results[edit.sheet.name]
    if place in results.refusals:
        raise ActionError(f"The formula for {cell_name(*place)} cannot be calculated: {results.refusals[place]}.")
    if place in results.several:
        raise ActionError(f"The formula for {cell_name(*place)} gives several values. Write one formula for each cell.")
    cells.format_result(edit.book, edit.sheet, place, results.values[place])

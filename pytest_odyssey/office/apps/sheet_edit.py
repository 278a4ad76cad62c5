"""Carries out one tool call's change to a workbook: opens it, changes it, calculates it, and only then saves it."""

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

_MAX_RESULTS_REPORTED = 20
_MAX_RESULT_CHARACTERS = 200


class SheetEdit:
    """A sheet edit is a workbook that is open for a change to one sheet. It remembers which cells were typed into."""

    def __init__(self, contents: Contents, path: str, name: str | None) -> None:
        """Open the sheet of this name, or with None, the sheet on which the workbook opens."""
        self.book = xlsx.load(path, contents.bytes(path))
        with reading(path, "an Excel workbook"):
            names = [sheet.name for sheet in self.book.sheets]
            self.sheet = self.book.active
        if name is not None:
            self.sheet = self.book.sheet(named_sheet(path, name, names))
        self.typed: list[Place] = []
        """The row and column of each cell that has been typed into."""

    @cached_property
    def height(self) -> int:
        """The number of the sheet's last row in use. It is fixed when first read, so read it before any change."""
        height, _ = self.sheet.extent
        return height

    @property
    def typed_formulas(self) -> list[Place]:
        return [place for place in self.typed if place in self.sheet.formulas]

    def type_rows(self, row: int, column: int, rows: Sequence[Sequence[Any]]) -> None:
        """Type a block of values whose top left cell is at `row` and `column`. None leaves a cell as it is."""
        last_row = row + len(rows) - 1
        last_column = column + max(len(values) for values in rows) - 1
        if last_row > MAX_ROWS or last_column > MAX_COLUMNS:
            raise ActionError(f"A sheet has at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns.")
        writer = cells.CellWriter(self.book, self.sheet)
        for row_number, values in enumerate(rows, start=row):
            for column_number, value in enumerate(values, start=column):
                if value is not None:
                    place = (row_number, column_number)
                    self.typed.append(place)
                    writer.type_into(place, value)

    def report(self, action: str) -> str:
        """Return the tool's message, which starts with an `action` such as "Wrote B4". Call it after `editing` ends.

        The message also names any formulas that could not be calculated, and gives the results of those just typed.
        """
        message = f"{action} of sheet {self.sheet.name}."
        not_calculated = []
        for sheet_name, results in self.book.results.items():
            not_calculated += [f"{sheet_name}!{cell_name(*place)}" for place in results.refusals]
        if not_calculated:
            cell_list = listed(not_calculated)
            message += f" These formulas could not be calculated, and keep their stored values: {cell_list}."
        calculated = [self._describe_result(place) for place in self.typed_formulas[:_MAX_RESULTS_REPORTED]]
        if calculated:
            message += f" Calculated: {', '.join(calculated)}"
        return message

    def _describe_result(self, place: Place) -> str:
        """Return a formula's result in the form "B4 = 345"."""
        result = self.book.results[self.sheet.name].values[place]
        number_format = self.book.styles.number_format(self.sheet.style(place))
        value = xlsx.as_shown(result, number_format, is_result=True, from_1904=self.book.counts_from_1904)
        return f"{cell_name(*place)} = {cell_text(value)[:_MAX_RESULT_CHARACTERS]}"


@contextmanager
def editing(context: ToolContext, path: str, sheet: str | None) -> Iterator[SheetEdit]:
    """Open a sheet for a change. At the end of the block, calculate the workbook and save it.

    If the block raises, or a formula that was typed cannot be calculated, the file stays as it was.
    """
    edit = SheetEdit(context.contents, path, sheet)
    book = edit.book
    with changing(path, "an Excel workbook"):
        yield edit
        book.limit_extent()  # raises if the sheets now span too many cells
        tables.follow_headers(book, edit.sheet, set(edit.typed))  # a changed header renames its table's column
        # The new formulas go first, so that older ones cannot use up the limit on calculation before their turn.
        book.calculate(context.now, first=[(edit.sheet.name, place) for place in edit.typed_formulas])
        for place in edit.typed_formulas:
            _accept_formula(edit, place)
        edit.sheet.note_extent()  # updates the size that the file records for the sheet
        content = book.saved()
    context.write({path: content})
    xlsx.keep(content, book)  # the next call then need not parse the file again


def _accept_formula(edit: SheetEdit, place: Place) -> None:
    """Refuse a typed formula unless it has exactly one result, and give its cell a format that suits the result."""
    results = edit.book.results[edit.sheet.name]
    if place in results.refusals:
        raise ActionError(f"The formula for {cell_name(*place)} cannot be calculated: {results.refusals[place]}.")
    if place in results.several:
        raise ActionError(f"The formula for {cell_name(*place)} gives several values. Write one formula for each cell.")
    cells.format_result(edit.book, edit.sheet, place, results.values[place])

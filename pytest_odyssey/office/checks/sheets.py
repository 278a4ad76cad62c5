"""This module holds the helpers that the two checks on workbooks, `Cells` and `Rows`, share."""

from collections.abc import Sequence

from pytest_odyssey.core.spelling import Value, shown
from pytest_odyssey.grading.text.mutations import another_currency
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.units import as_shown, heading_of, is_in_its_unit
from pytest_odyssey.office.contents import Contents, SheetView
from pytest_odyssey.office.formats.xlsx import cell_name

Row = Sequence[Value | None]
"""The wanted values of one row of a table. None wants a cell empty."""


def has_sheet(contents: Contents, path: str, sheet: str | None) -> bool:
    return path in contents.files and path.endswith(".xlsx") and sheet in contents.workbook(path)


def is_a_number(value: object) -> bool:
    return isinstance(value, int | float)


def shown_in_wrong_unit(office: EndState, path: str, sheet: SheetView, row: int, column: int) -> str:
    """Return the cell's text if it shows a currency or unit that does not belong there. Otherwise return ""."""
    name = cell_name(row, column)
    is_text = isinstance(sheet[name], str)
    if not is_text and name not in sheet.number_formats:
        return ""
    written = as_shown(sheet, row, column)
    if is_in_its_unit(written, heading_of(sheet, row, column), office.background):
        return ""
    if not is_text and has_sheet(office.start, path, sheet.name):
        original = office.start.sheet(path, sheet.name)
        if original.number_formats.get(name) == sheet.number_formats.get(name):
            return ""  # the workbook came with that format, so it is not the agent's doing
    return written


def in_another_currency(value: object, office: EndState) -> str:
    """Return the number as text, in a currency that is not the task's."""
    return f"{another_currency(office.background.currency)}{shown(value)}"

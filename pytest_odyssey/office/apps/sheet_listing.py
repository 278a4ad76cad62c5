"""Lays a sheet out as text for `excel_read_file`, with everything that a person would see in it or beside it.

row | A | B
1 | Item | Cost
2 | Desk [comment: Ask Bo] | 300 [shown as $300.00]
3 | Total | 300 (=SUM(B2:B2))
"""

import re
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.apps.results import cell_text, listed
from pytest_odyssey.office.calculation.addresses import bounds, column_letters
from pytest_odyssey.office.calculation.values import FormulaError, Unsupported
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.xlsx import NOT_CALCULATED, SheetView, cell_name, is_date_format

_UNLISTED_FEATURES = ("frozen panes", "hidden rows")
"""Frozen panes change nothing that can be read, and a hidden row is marked on the row itself."""
_MAX_FEATURE_CHARACTERS = 4000
# A number format that adds nothing to the digits: General, @, 0.00 or #,##0.
_PLAIN_FORMAT = re.compile(r"[#,]*0?(\.[0#]+)?|@|general", re.IGNORECASE)
# Signs that a format adds meaning to a number: a symbol or unit, a leading zero, or a dash as in 555-0100.
_MORE_THAN_A_VALUE = re.compile(r"[^-\d.,()]|^0\d|\d-\d")


def window(view: SheetView, cell_range: str | None) -> tuple[range, range]:
    """Return the numbers of the rows and columns to show: those that are in use, and within `cell_range` if given."""
    height = len(view.rows)
    width = _width(view)
    # A comment or a link may stand beyond the last value.
    for row, column in view.notes:
        height = max(height, row)
        width = max(width, column)
    if not cell_range:
        return range(1, height + 1), range(1, width + 1)
    try:
        top, left, bottom, right = bounds(cell_range.strip())
    except ValueError:
        raise ActionError("cell_range must look like A1:D20.") from None
    return range(max(top, 1), min(bottom, height) + 1), range(left, min(right, width) + 1)


def column_line(columns: range) -> str:
    """Return the line that labels the columns: "row | A | B"."""
    return " | ".join(["row", *map(column_letters, columns)])


def row_lines(view: SheetView, rows: range, columns: range) -> list[str]:
    """Return a line for each of these rows that has anything to show in these columns."""
    # The notes' keys are (row, column), so this maps each row to the last column that has a note.
    last_note_by_row = dict(sorted(view.notes))
    lines = []
    for row in rows:
        # Looking only as far as a row can have anything keeps this fast when a single comment lies far out.
        last_column = last_note_by_row.get(row, 0)
        if row <= len(view.rows):
            last_column = max(last_column, _width(view))
        columns_of_row = range(columns.start, min(columns.stop, last_column + 1))

        texts = [_describe_cell(view, row, column) for column in columns_of_row]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            label = f"{row} (hidden)" if row in view.hidden_rows else str(row)
            lines.append(" | ".join([label, *texts]))
    return lines


def remarks(view: SheetView, features: Sequence[Feature]) -> list[str]:
    """Return the lines that follow the rows: the formulas that were not calculated, and the charts, rules and so on."""
    cells_by_reason: dict[str, list[str]] = {}
    for cell, reason in view.not_calculated.items():
        cells_by_reason.setdefault(reason, []).append(cell)
    lines = [f"Not calculated, as {reason}: {listed(cells)}" for reason, cells in cells_by_reason.items()]

    feature_lines = []
    for feature in features:
        applies_here = not feature.sheet or feature.sheet == view.name  # one with no sheet belongs to the workbook
        if applies_here and feature.kind not in _UNLISTED_FEATURES:
            feature_lines.append(f"- {shorten(str(feature), _MAX_FEATURE_CHARACTERS)}")
    if feature_lines:
        lines.append("Besides its cells it has these, of which the tools enforce no rule:")
    return lines + feature_lines


def _width(view: SheetView) -> int:
    return len(view.rows[0]) if view.rows else 0


def _describe_cell(view: SheetView, row: int, column: int) -> str:
    """Return a cell's value and formula, followed in brackets by whatever else it shows."""
    name = cell_name(row, column)
    value = None
    if row <= len(view.rows) and column <= len(view.rows[0]):
        value = view.rows[row - 1][column - 1]

    parts = [cell_text(value, view.formulas.get(name))]
    if name in view.number_formats:
        formatted = _informative_format(value, view.number_formats[name])
        if formatted:
            # It is a number, so it needs no apostrophe to mark it as text.
            shown_as = cell_text(formatted).removeprefix("'")
            parts.append(f"[shown as {shown_as}]")
    for kind, text in view.notes.get((row, column), {}).items():
        parts.append(f"[{kind}: {cell_text(text)}]")
    if view.looks.get((row, column), {}).get("striking out"):
        parts.append("[struck out]")
    if name in view.not_calculated and value != NOT_CALCULATED:
        parts.append("[stored value]")
    return " ".join(parts).strip()


def _informative_format(value: Any, number_format: str) -> str | None:
    """Return a number as its cell shows it, if that adds something such as a currency, a unit or a per cent sign."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not is_number or _PLAIN_FORMAT.fullmatch(number_format):
        return None
    if is_date_format(number_format):  # it would have been read as a date, had it been in range for one
        return None
    from pytest_odyssey.office.calculation.number_format import formatted

    try:
        text = " ".join(formatted(float(value), number_format).split())
    except (Unsupported, FormulaError, LookupError, ArithmeticError, ValueError):
        return None
    return text if _MORE_THAN_A_VALUE.search(text) else None

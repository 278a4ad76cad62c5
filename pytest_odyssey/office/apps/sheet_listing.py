"""A sheet as text, with all that a person would see in it or beside it."""

import re
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.apps.results import cell_text, listed
from pytest_odyssey.office.calculation.syntax import bounds, column_letters
from pytest_odyssey.office.calculation.values import Fails, Unsupported
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.xlsx import NOT_CALCULATED, SheetView, cell_name, is_date_format

_UNSAID = ("frozen panes", "hidden rows")
"""The first changes nothing that is read, and the second is marked on each row."""
_PLAIN_FORMAT = re.compile(r"[#,]*0?(\.[0#]+)?|@|general", re.IGNORECASE)


def window(view: SheetView, cell_range: str | None) -> tuple[range, range]:
    """The rows and columns to show. A comment may stand beyond the last value."""
    height = max([len(view.rows), *(row for row, _ in view.notes)])
    width = max([len(view.rows[0]) if view.rows else 0, *(column for _, column in view.notes)])
    try:
        top, left, bottom, right = bounds(cell_range.strip()) if cell_range else (1, 1, height, width)
    except ValueError:
        raise ActionError("cell_range must look like A1:D20.") from None
    return range(max(top, 1), min(bottom, height) + 1), range(left, min(right, width) + 1)


def column_line(columns: range) -> str:
    return " | ".join(["row", *map(column_letters, columns)])


def row_lines(view: SheetView, rows: range, columns: range) -> list[str]:
    lines, noted = [], dict(sorted(view.notes))  # the last column with a note, by row
    for row in rows:
        last = noted.get(row, 0) if row > len(view.rows) else max(len(view.rows[0]), noted.get(row, 0))
        texts = [_cell(view, row, column) for column in range(columns.start, min(columns.stop, last + 1))]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            lines.append(" | ".join([f"{row} (hidden)" if row in view.hidden_rows else str(row), *texts]))
    return lines


def remarks(view: SheetView, features: Sequence[Feature]) -> list[str]:
    """What could not be calculated, and what the sheet has besides cells."""
    by_reason: dict[str, list[str]] = {}
    for cell, reason in view.not_calculated.items():
        by_reason.setdefault(reason, []).append(cell)
    lines = [f"Not calculated, as {reason}: {listed(cells)}" for reason, cells in by_reason.items()]
    others = [feature for feature in features if feature.sheet in ("", view.name) and feature.kind not in _UNSAID]
    return lines + (
        [
            "Besides its cells it has these, of which the tools enforce no rule:",
            *(f"- {shorten(str(one), 4000)}" for one in others),
        ]
        if others
        else []
    )


def _cell(view: SheetView, row: int, column: int) -> str:
    name = cell_name(row, column)
    value = view.rows[row - 1][column - 1] if row <= len(view.rows) and column <= len(view.rows[0]) else None
    notes = [f"{kind}: {cell_text(text)}" for kind, text in view.notes.get((row, column), {}).items()]
    if name in view.number_formats and (formatted := _formatted(value, view.number_formats[name])):
        notes.insert(0, f"shown as {cell_text(formatted).removeprefix(chr(39))}")
    if view.looks.get((row, column), {}).get("striking out"):
        notes.append("struck out")
    if name in view.not_calculated and value != NOT_CALCULATED:
        notes.append("stored value")
    return " ".join([cell_text(value, view.formulas.get(name)), *(f"[{note}]" for note in notes)]).strip()


def _formatted(value: Any, number_format: str) -> str | None:
    """A number as its cell shows it, where that says more than its digits do: a currency, a unit or a per cent."""
    if isinstance(value, bool) or not isinstance(value, int | float) or _PLAIN_FORMAT.fullmatch(number_format):
        return None
    from pytest_odyssey.office.calculation.number_format import formatted

    if is_date_format(number_format):  # and yet no date, being out of range
        return None
    try:
        text = " ".join(formatted(float(value), number_format).split())
    except (Unsupported, Fails, LookupError, ArithmeticError, ValueError):
        return None
    return text if re.search(r"[^-\d.,()]|^0\d|\d-\d", text) else None

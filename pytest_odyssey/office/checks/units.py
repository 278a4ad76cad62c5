"""Whether a number in a cell, or in a gap of a form, is in a currency and a unit that belong there."""

import re

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import CURRENCIES, figures, units_in
from pytest_odyssey.office.contents import SheetView
from pytest_odyssey.office.formats.xlsx import cell_name

_MONEY = re.compile(
    r"\b(?:amount|balance|bill|budget|charge|commission|cost|deduction|fee|grant|pay|price|refund|salary|wage)", re.I
)
_COUNT = re.compile(r"\b(?:days|hours|minutes|nights|weeks|packs|boxes|units|count|quantity)\b", re.IGNORECASE)
_SIGN = re.compile(r"[$€£¥₹]")


def is_in_its_unit(written: str, heading: str, background: Background) -> bool:
    """A number without a unit always is. `heading` is the text that says what the number is."""
    is_a_count = _COUNT.search(heading) and not _MONEY.search(heading)
    for figure in figures(written):
        if figure.unit in CURRENCIES:
            if background.currency not in ("", figure.unit) or is_a_count:
                return False
        elif figure.unit and not _belongs(figure.unit, heading, background):
            return False
        if figure.per and figure.per not in units_in(heading):
            return False
    return True


def as_shown(sheet: SheetView, row: int, column: int) -> str:
    """A cell's value with the currency that its format gives it. Rows and columns count from 1."""
    name = cell_name(row, column)
    value = sheet[name]
    sign = _SIGN.search(sheet.number_formats.get(name, "").replace("[$", ""))
    if isinstance(value, int | float):
        return f"{sign[0] if sign else ''}{abs(value)}"
    return value if isinstance(value, str) else ""


def heading_of(sheet: SheetView, row: int, column: int) -> str:
    """The nearest text above a cell that is no value of its column, or else the first text in its row."""
    above = [line[column - 1] for line in sheet.rows[: row - 1] if column <= len(line)]
    for cell in [*reversed(above), *sheet.rows[row - 1][: column - 1]]:
        if isinstance(cell, str) and not figures(cell):
            return cell
    return ""


def _belongs(unit: str, heading: str, background: Background) -> bool:
    """The heading decides, if it says what is counted. Otherwise any unit will do that the task speaks of."""
    if _MONEY.search(heading) or units_in(heading) - CURRENCIES:
        return unit in units_in(heading)
    return unit == "unit" or unit in units_in(background.told) or unit in units_in(background.documents())

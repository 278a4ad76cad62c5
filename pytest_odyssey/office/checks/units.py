"""This module decides whether a number in a cell, or in a gap of a form, is in a currency and a unit that fit."""

import re

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import CURRENCIES, figures, units_in
from pytest_odyssey.office.contents import SheetView
from pytest_odyssey.office.formats.xlsx import cell_name

# Words by which a heading says that its numbers are sums of money, or are counts.
_MONEY = re.compile(
    r"\b(?:amount|balance|bill|budget|charge|commission|cost|deduction|fee|grant|pay|price|refund|salary|wage)", re.I
)
_COUNT = re.compile(r"\b(?:days|hours|minutes|nights|weeks|packs|boxes|units|count|quantity)\b", re.IGNORECASE)
_CURRENCY_SIGN = re.compile(r"[$€£¥₹]")


def is_in_its_unit(written: str, heading: str, background: Background) -> bool:
    """Whether the written number's unit fits `heading`, the text that says what it is. A bare number always fits."""
    is_a_count = _COUNT.search(heading) and not _MONEY.search(heading)
    for figure in figures(written):
        if figure.unit in CURRENCIES:
            if background.currency not in ("", figure.unit) or is_a_count:
                return False
        elif figure.unit and not _belongs(figure.unit, heading, background):
            return False
        # `per` is the period of a rate, such as the "day" of "$35 a day".
        if figure.per and figure.per not in units_in(heading):
            return False
    return True


def as_shown(sheet: SheetView, row: int, column: int) -> str:
    """Return a cell's value with the currency that its format gives it. Rows and columns count from 1."""
    name = cell_name(row, column)
    value = sheet[name]
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        return ""
    # In a format such as [$€-407], the dollar sign only introduces the currency.
    number_format = sheet.number_formats.get(name, "").replace("[$", "")
    sign = _CURRENCY_SIGN.search(number_format)
    return f"{sign[0]}{abs(value)}" if sign else str(abs(value))


def heading_of(sheet: SheetView, row: int, column: int) -> str:
    """Return the nearest text without figures above a cell, or else the first such text to its left."""
    above = [line[column - 1] for line in sheet.rows[: row - 1] if column <= len(line)]
    to_the_left = sheet.rows[row - 1][: column - 1]
    for cell in [*reversed(above), *to_the_left]:
        if isinstance(cell, str) and not figures(cell):
            return cell
    return ""


def _belongs(unit: str, heading: str, background: Background) -> bool:
    """Whether the heading names the unit. If it does not say what is counted, any unit that the task uses will do."""
    if _MONEY.search(heading) or units_in(heading) - CURRENCIES:
        return unit in units_in(heading)
    # The unit called "unit" is a plain count, as in "5 pieces".
    return unit == "unit" or unit in units_in(background.told) or unit in units_in(background.documents())

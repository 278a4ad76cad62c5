"""This module puts a value in a cell as a spreadsheet program does when it is typed, with a fitting number format."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation import lexer
from pytest_odyssey.office.calculation.addresses import cell_name, first_cell, places_in, range_name
from pytest_odyssey.office.calculation.model import BookModel, Formula, Place
from pytest_odyssey.office.calculation.syntax import Malformed
from pytest_odyssey.office.calculation.values import Unsupported, Value
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.dates import is_date_format, serial
from pytest_odyssey.office.formats.workbook.sheet import Span, XmlSheet

DATE_FORMATS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}

# Excel's limits.
_DIGITS_KEPT = 15
_MAX_DECIMALS = 30
_MAX_CHARACTERS = 32_767
_MAX_FORMULA_CHARACTERS = 8192

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*|(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+))(?:\.(?P<decimals>\d+))?", re.ASCII)
"""A number such as -12 or 1,200.50. One with a leading zero, such as 007, is a code."""
_DATE = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d(?P<time> \d\d:\d\d(?::\d\d)?)?", re.ASCII)
"""A date such as 2025-03-14 or 2025-03-14 09:30."""

# The functions by which `_gives_date` guesses whether a formula's result is a date.
_MAKE_DATES = {"DATE", "EDATE", "EOMONTH", "WORKDAY", "TODAY", "NOW"}
_PICK_DATES = {"MIN", "MAX"}
_TAKE_DATES_APART = {"YEAR", "MONTH", "DAY"}
_EARLIEST, _LATEST = 20_000, 80_000
"""A formula's result may be taken for a date only between these serial numbers, which lie in 1954 and 2119."""

_FORMAT_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[_*\\].')
"""What in a number format stands for no digit: quoted text, a colour or locale, padding, or an escaped character."""
_DECIMAL_FORMAT = re.compile(r"[^\w#/?]*(?P<whole>[#,]*0)(?:\.(?P<decimals>0+))?[^\w#/?,.]*")
"""A format such as #,##0.00, with nothing but symbols around it."""


class CellWriter:
    """A writer enters values in the cells of one sheet, as if they were typed."""

    def __init__(self, book: Book, sheet: XmlSheet) -> None:
        self._book = book
        self._sheet = sheet
        self._outline = book.outline()
        self._read_only: dict[Place, str] = {}
        """Why a cell cannot be written. Of a merged range or an array, only the first cell can."""
        for span in sheet.merged:
            self._protect(span, f"is inside the merged cells {range_name(*span)}: write to the first of them")
        for span in sheet.arrays:
            self._protect(
                span, f"is filled by the array formula in {range_name(*span)}, which only its first cell can replace"
            )

    def _protect(self, span: Span, reason: str) -> None:
        _first, *others = places_in(*span)
        self._read_only.update(dict.fromkeys(others, reason))

    def type_into(self, place: Place, typed: str | float | bool) -> None:
        """Write one cell. Text that is plainly a number or an ISO date becomes one, unless that loses something."""
        if place in self._read_only:
            raise ActionError(f"{cell_name(*place)} {self._read_only[place]}.")
        styles = self._book.styles
        value, typed_format = self._interpret(place, typed)
        style = self._sheet.style(place)

        # The cell keeps its number format, unless that would show a date as a number or a number as a date.
        number_format = styles.number_format(style)
        if isinstance(value, date):
            if not is_date_format(number_format):
                number_format = DATE_FORMATS[type(value)]
            value = serial(value, from_1904=self._book.counts_from_1904)
        elif type(value) in (int, float) and (is_date_format(number_format) or number_format == "General"):
            number_format = typed_format or "General"
        if type(value) is int:
            value = float(value)

        self._clear_array(place)
        self._sheet.write(place, value, styles.with_number_format(style, number_format))

    def _interpret(self, place: Place, typed: str | float | bool) -> tuple[Any, str | None]:
        """Return the value or formula that was typed, and the number format that shows it as typed, if it needs one."""
        if isinstance(typed, int) and abs(typed) >= 10**_DIGITS_KEPT:  # as a number it would lose digits
            typed = str(typed)
        if not isinstance(typed, str):
            return typed, None
        if typed in ("", "'"):
            return None, None
        if typed.startswith("'"):  # as in Excel, an apostrophe says that what follows is text
            return checked_text(typed.removeprefix("'")), None
        if is_formula(typed):
            return self._formula(place, typed), None
        return read_typed(checked_text(typed))

    def _formula(self, place: Place, typed: str) -> Formula:
        try:
            return formula_for(typed, self._outline, self._sheet.name, place)
        except Malformed as reason:  # Excel would call the file corrupt
            problem = str(reason).removeprefix("it ")
            raise ActionError(
                f"The formula for {cell_name(*place)} {problem}. For text, start it with an apostrophe."
            ) from None
        except Unsupported as reason:
            raise ActionError(f"The formula for {cell_name(*place)} cannot be calculated: {reason}.") from None

    def _clear_array(self, place: Place) -> None:
        """Empty the cells that an array formula in this cell fills, since the formula is about to be replaced."""
        for span in list(self._sheet.arrays):
            top, left, _, _ = span
            if (top, left) == place:
                self._sheet.arrays.remove(span)
                for filled in places_in(*span):
                    self._read_only.pop(filled, None)
                    self._sheet.write(filled, None, self._sheet.style(filled))


def is_formula(text: str) -> bool:
    return text.startswith("=") and len(text) > 1


def checked_text(text: str) -> str:
    """Return the text, or raise ActionError if no cell can hold it."""
    if len(text) > _MAX_CHARACTERS:
        raise ActionError(f"A cell holds at most {_MAX_CHARACTERS:,} characters.")
    return xml_safe(text)


def read_typed(text: str) -> tuple[Any, str | None]:
    """Return the number, date or text that was typed, and the number format that shows it as typed, if it needs one."""
    if number := _NUMBER.fullmatch(text):
        return _read_number(number)
    if moment := _DATE.fullmatch(text):
        parse = datetime.fromisoformat if moment["time"] else date.fromisoformat
        with suppress(ValueError):  # there is no such day
            return parse(text), None
    return text, None


def _read_number(number: re.Match[str]) -> tuple[Any, str | None]:
    text = number.string
    decimals = number["decimals"] or ""
    ungrouped = text.replace(",", "")
    significant_digits = ungrouped.replace(".", "").lstrip("-0")
    if len(significant_digits) > _DIGITS_KEPT or len(decimals) > _MAX_DECIMALS:
        return text, None

    value = float(ungrouped) if decimals else int(ungrouped)
    if not number["grouped"] and not decimals.endswith("0"):  # the General format shows it as it was typed
        return value, None
    number_format = "#,##0" if number["grouped"] else "0"
    if decimals:
        number_format += "." + "0" * len(decimals)
    return value, number_format


def formula_for(typed: str, book: BookModel, sheet: str, place: Place) -> Formula:
    """Return a typed formula as a file must spell and mark it. Raises Unsupported if that cannot be told."""
    # Imported late, since it loads every spreadsheet function, which is slow.
    from pytest_odyssey.office.calculation.inspection import works_on_arrays

    if len(typed) > _MAX_FORMULA_CHARACTERS:
        raise ActionError(f"A formula holds at most {_MAX_FORMULA_CHARACTERS:,} characters.")

    def is_defined(name: str) -> bool:
        return bool(book.definition(name, sheet) or book.table_named(name))

    table = book.table_at(sheet, place)
    text = formulas.as_stored(xml_safe(typed), table.name if table else "", is_defined)
    return Formula(text, is_array=works_on_arrays(text, book, sheet))


def format_result(book: Book, sheet: XmlSheet, place: Place, result: Value) -> None:
    """Give the cell of a formula that was just typed a number format that suits its result.

    A spreadsheet program shows =A2+30 as a date when A2 is one. And a small result in a cell that held a date must not
    be shown as a day in 1900.
    """
    if not isinstance(result, float):
        return
    style = sheet.style(place)
    old_format = book.styles.number_format(style)
    may_be_date = _EARLIEST < result < _LATEST
    shows_days_or_years = is_date_format(old_format) and re.search("[dy]", old_format, re.IGNORECASE)
    if shows_days_or_years and not may_be_date:
        new_format = "General"
    elif may_be_date and old_format == "General" and _gives_date(book, sheet, sheet.formulas[place].text):
        new_format = DATE_FORMATS[date if result.is_integer() else datetime]
    else:
        return
    sheet.set_style(place, book.styles.with_number_format(style, new_format))


def _gives_date(book: Book, sheet: XmlSheet, formula: str) -> bool:
    """Guess whether a formula's result is a date, from the functions that it calls and the cells that it reads."""
    called = formulas.functions(formula)
    if not called <= _MAKE_DATES | _PICK_DATES | _TAKE_DATES_APART:
        return False
    if _multiplies(formula):  # days times a rate is an amount
        return False
    if called & _MAKE_DATES:
        return True
    if called & _TAKE_DATES_APART:
        return False
    places = [first_cell(cells) for other_sheet, cells in formulas.references(formula) if not other_sheet]
    return any(is_date_format(book.styles.number_format(sheet.style(place))) for place in places)


def _multiplies(formula: str) -> bool:
    """Say whether a formula multiplies, divides or raises, other than in an argument such as that of EDATE(A1,2*6)."""
    # An operator does not count if the nearest parentheses on either side of it open and close a function call.
    is_in_call = False
    has_operator = False
    for token in lexer.tokenize(formula):
        if token.text in ("*", "/", "^"):
            has_operator = True
        elif token.text == ")" and is_in_call:
            is_in_call = has_operator = False
        elif token.kind == "function" or token.text in ("(", ")"):
            if has_operator:
                return True
            is_in_call = token.kind == "function"
    return has_operator


def printed(value: Any, number_format: str) -> Any:
    """Return a number as text, with its format's decimals, separators, currency and per cent sign.

    Any other value, and a number in a more elaborate format, is returned as it is.
    """
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    positive_section, _, _ = number_format.partition(";")
    bare_format = _FORMAT_LITERAL.sub("", positive_section)
    layout = _DECIMAL_FORMAT.fullmatch(bare_format)
    if not layout:
        return value

    sign = "-" if value < 0 else ""
    symbol = re.search("[$€£¥]", positive_section.replace("[$", ""))  # the first $ of [$€-407] is only syntax
    currency = symbol[0] if symbol else ""
    separator = "," if "," in layout["whole"] else ""
    decimal_places = len(layout["decimals"] or "")
    percent = "%" if "%" in bare_format else ""
    with localcontext(rounding=ROUND_HALF_UP):
        amount = Decimal(f"{abs(value):.15g}")
        if percent:
            amount *= 100
        return f"{sign}{currency}{amount:{separator}.{decimal_places}f}{percent}"

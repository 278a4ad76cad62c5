"""Putting a value in a cell, as a spreadsheet program does when it is typed."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation.model import BookModel, Formula, Place
from pytest_odyssey.office.calculation.syntax import Malformed, bounds
from pytest_odyssey.office.calculation.values import Unsupported, Value
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, cell_name, range_name
from pytest_odyssey.office.formats.xlsx import is_date_format, serial

DATE_FORMATS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*|(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+))(?:\.(?P<decimals>\d+))?", re.ASCII)
_DATE = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d(?P<time> \d\d:\d\d(?::\d\d)?)?", re.ASCII)
_DIGITS_KEPT = 15
_MAX_CHARACTERS = 32_767
_MAX_FORMULA_CHARACTERS = 8192
_MAKE_DATES = {"DATE", "EDATE", "EOMONTH", "WORKDAY", "TODAY", "NOW"}
_EARLIEST, _LATEST = 20_000, 80_000
"""The days, from 1954 to 2119, that a formula's result can be taken for."""


class Typist:
    """Types into the cells of one sheet."""

    def __init__(self, book: Book, sheet: XmlSheet) -> None:
        self._book = book
        self._sheet = sheet
        self._outline = book.outline()
        self._closed: dict[Place, str] = {}
        for spans, advice in (
            (sheet.merged, "is inside the merged cells {}: write to the first of them"),
            (sheet.arrays, "is filled by the array formula in {}, which only its first cell can replace"),
        ):
            for top, left, bottom, right in spans:
                places = [(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]
                self._closed |= dict.fromkeys(places[1:], advice.format(range_name(top, left, bottom, right)))

    def type_into(self, place: Place, typed: str | float | bool) -> None:
        """Text that is plainly a number or an ISO date becomes one, unless that loses something, as with 007."""
        book, sheet = self._book, self._sheet
        if place in self._closed:
            raise ActionError(f"{cell_name(*place)} {self._closed[place]}.")
        value, number_format = self._understood(place, typed)
        style = sheet.style(place)
        old_format = book.styles.number_format(style)
        if isinstance(value, date):
            number_format = old_format if is_date_format(old_format) else DATE_FORMATS[type(value)]
            value = serial(value, from_1904=book.counts_from_1904)
        elif type(value) in (int, float) and (is_date_format(old_format) or old_format == "General"):
            number_format = number_format or "General"
        else:
            number_format = old_format
        self._clear_array(place)
        style = book.styles.with_number_format(style, number_format)
        sheet.write(place, float(value) if type(value) is int else value, style)

    def _understood(self, place: Place, typed: str | float | bool) -> tuple[Any, str | None]:
        if isinstance(typed, int) and abs(typed) >= 10**_DIGITS_KEPT:
            typed = str(typed)
        if not isinstance(typed, str):
            return typed, None
        if typed.startswith("'"):
            return checked_text(typed[1:]) or None, None
        if not is_formula(typed):
            return read_typed(checked_text(typed)) if typed else (None, None)
        try:
            return formula_for(typed, self._outline, self._sheet.name, place), None
        except Malformed as reason:  # Excel would call the file corrupt
            problem = str(reason).removeprefix("it ")
            raise ActionError(
                f"The formula for {cell_name(*place)} {problem}. For text, start it with an apostrophe."
            ) from None
        except Unsupported as reason:
            raise ActionError(f"The formula for {cell_name(*place)} cannot be calculated: {reason}.") from None

    def _clear_array(self, place: Place) -> None:
        """What an array formula filled goes with it."""
        for top, left, bottom, right in [span for span in self._sheet.arrays if span[:2] == place]:
            self._sheet.arrays.remove((top, left, bottom, right))
            for filled in ((row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)):
                self._closed.pop(filled, None)
                self._sheet.write(filled, None, self._sheet.style(filled))


def is_formula(text: str) -> bool:
    return text.startswith("=") and len(text) > 1


def checked_text(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        raise ActionError(f"A cell holds at most {_MAX_CHARACTERS:,} characters.")
    return xml_safe(text)


def formula_for(typed: str, book: BookModel, sheet: str, place: Place) -> Formula:
    """As a file must spell and mark it. Raises Unsupported if that cannot be told."""
    from pytest_odyssey.office.calculation.inspection import works_on_arrays

    if len(typed) > _MAX_FORMULA_CHARACTERS:
        raise ActionError(f"A formula holds at most {_MAX_FORMULA_CHARACTERS:,} characters.")
    table = book.table("", sheet, place)
    text = formulas.as_stored(
        xml_safe(typed),
        table.name if table else "",
        lambda name: book.meaning(name, sheet) or book.table(name, sheet, place),
    )
    return Formula(text, works_on_arrays(text, book, sheet))


def format_result(book: Book, sheet: XmlSheet, place: Place, result: Value) -> None:
    """A spreadsheet program shows =A2+30 as a date when A2 is one. A sum typed over a date is no day of 1900."""
    if not isinstance(result, float):
        return
    style = sheet.style(place)
    old_format = new_format = book.styles.number_format(style)
    if not _EARLIEST < result < _LATEST:
        if is_date_format(old_format) and re.search("[dy]", old_format, re.IGNORECASE):
            new_format = "General"
    elif old_format == "General" and _gives_date(book, sheet, sheet.formulas[place].text):
        new_format = DATE_FORMATS[date if result.is_integer() else datetime]
    if new_format != old_format:
        sheet.set_style(place, book.styles.with_number_format(style, new_format))


def printed(value: Any, number_format: str) -> Any:
    """A number with its format's decimals, separators, currency and per cent sign. Any other value as it is."""
    first = number_format.partition(";")[0]
    bare = re.sub(r'"[^"]*"|\[[^\]]*\]|[_*\\].', "", first)
    shape = re.fullmatch(r"[^\w#/?]*(?P<whole>[#,]*0)(?:\.(?P<zeros>0+))?[^\w#/?,.]*", bare)
    if not shape or isinstance(value, bool) or not isinstance(value, int | float):
        return value
    percent, currency = "%" * ("%" in bare), "".join(re.findall("[$€£¥]", first.replace("[$", ""))[:1])
    with localcontext(rounding=ROUND_HALF_UP):
        amount = Decimal(f"{abs(value):.15g}") * (100 if percent else 1)
        digits = format(amount, f"{',' * (',' in shape['whole'])}.{len(shape['zeros'] or '')}f")
    return f"{'-' * (value < 0)}{currency}{digits}{percent}"


def _gives_date(book: Book, sheet: XmlSheet, formula: str) -> bool:
    used = formulas.functions(formula)
    if not used <= _MAKE_DATES | {"MIN", "MAX", "YEAR", "MONTH", "DAY"}:
        return False
    if re.search(r"[*/^]", re.sub(r"(?<=\w)\([^()]*\)", "", formula)):  # days times a rate is an amount
        return False
    read = [bounds(cells)[:2] for other, cells in formulas.references(formula) if not other]
    reads_date = any(is_date_format(book.styles.number_format(sheet.style(place))) for place in read)
    return bool(used & _MAKE_DATES) or (used <= {"MIN", "MAX"} and reads_date)


def read_typed(text: str) -> tuple[Any, str | None]:
    """The value, and the number format that shows it as it was typed."""
    if (found := _NUMBER.fullmatch(text)) and len(re.sub(r"\D", "", text).lstrip("0")) <= _DIGITS_KEPT:
        decimals, digits = found["decimals"] or "", text.replace(",", "")
        if len(decimals) > 30:
            return text, None
        shape = ("#,##0" if found["grouped"] else "0") + ("." + "0" * len(decimals) if decimals else "")
        return float(digits) if decimals else int(digits), shape if found["grouped"] or decimals.endswith("0") else None
    if found := _DATE.fullmatch(text):
        try:
            return datetime.fromisoformat(text) if found["time"] else date.fromisoformat(text), None
        except ValueError:
            pass
    return text, None

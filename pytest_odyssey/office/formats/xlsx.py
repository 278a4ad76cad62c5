"""Workbooks, as the tools and the checks see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.calculation.syntax import bounds
from pytest_odyssey.office.calculation.values import Error, Value
from pytest_odyssey.office.formats.package import Spare, unpacked
from pytest_odyssey.office.formats.reading import reading
from pytest_odyssey.office.formats.workbook import formulas, inventory
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, cell_name

__all__ = ["SUFFIXES", "BookView", "SheetView", "cell_name", "keep", "load", "serial", "view"]

SUFFIXES = (".xlsx", ".xlsm")
NOT_CALCULATED = "#NOT CALCULATED"
"""Stands for a formula that we cannot calculate, and with which the file stores no value."""
_LAST_DAY = 2_957_000
_spare: Spare[Book] = Spare()


@dataclass(frozen=True)
class SheetView:
    """A sheet's values, with its formulas calculated. `sheet["B4"]` is one cell, or None if it is empty."""

    name: str
    rows: list[list[Any]]
    """From A1 to the last cell that holds something."""
    formulas: Mapping[str, str]
    active: bool = False
    number_formats: Mapping[str, str] = field(default_factory=dict)
    """Of the cells that have one."""
    not_calculated: Mapping[str, str] = field(default_factory=dict)
    """Why, for each formula that has the value stored in the file and not one of ours."""
    notes: Mapping[Place, Mapping[str, str]] = field(default_factory=dict)
    """The comment and the link of a cell."""
    looks: Mapping[Place, Mapping[str, Any]] = field(default_factory=dict)
    """How each cell that holds something is formatted."""
    hidden_rows: frozenset[int] = frozenset()
    filled_by_arrays: frozenset[Place] = frozenset()
    """The cells whose values come from a formula in another."""

    __iter__ = None  # or Python would iterate by asking for cell 0

    def __getitem__(self, cell: str) -> Any:
        row, column, bottom, right = bounds(cell)
        if (row, column) != (bottom, right) or row < 1:
            raise ValueError(f"{cell} is not one cell")
        return self.rows[row - 1][column - 1] if row <= len(self.rows) and column <= len(self.rows[0]) else None

    def __repr__(self) -> str:
        return f"<sheet {self.name}>"


@dataclass(frozen=True)
class BookView:
    sheets: dict[str, SheetView]
    features: Sequence[Feature]


def load(path: str, content: bytes) -> Book:
    if (book := _spare.take(content)) is not None:
        return book
    with reading(path, "an Excel workbook"):
        return Book(unpacked(content))


def keep(content: bytes, book: Book) -> None:
    """The book is just what that file holds, so whoever opens the file next need not parse or calculate it."""
    _spare.keep(content, book)


@lru_cache(maxsize=64)
def view(path: str, content: bytes, now: datetime) -> BookView:
    book = load(path, content)
    with reading(path, "an Excel workbook"):
        if not book.is_calculated(now):
            book.calculate(now)
        viewed = BookView({sheet.name: _viewed(book, sheet) for sheet in book.sheets}, list(inventory.features(book)))
    keep(content, book)
    return viewed


def serial(value: Any, *, from_1904: bool = False) -> Any:
    """A date, time or duration as the number that a formula sees. Any other value as it is."""
    if not isinstance(value, date | time | timedelta):
        return value
    from openpyxl.utils.datetime import to_excel

    return to_excel(value, _epoch(from_1904))  # type: ignore[no-untyped-call]


def calculated_values(book: Book, sheet: XmlSheet) -> dict[Place, Value]:
    if sheet.name not in book.results:
        return sheet.values
    results = book.results[sheet.name]
    return {**dict.fromkeys(results.refusals, NOT_CALCULATED), **sheet.values, **results.values}


def as_shown(value: Value, number_format: str, *, is_result: bool, from_1904: bool) -> Any:
    """As Python would have it: a whole number as an int, and a number that is formatted as a date as one."""
    if not isinstance(value, float):
        return value.value if isinstance(value, Error) else None if value == "" else value
    if is_date_format(number_format) and 0 <= value < _LAST_DAY:
        from openpyxl.styles.numbers import is_timedelta_format
        from openpyxl.utils.datetime import from_excel

        moment = from_excel(value, _epoch(from_1904), is_timedelta_format(number_format))
        return moment.date() if isinstance(moment, datetime) and moment.time() == time() else moment
    value = float(f"{value:.15g}") if is_result else value  # Excel's own precision, at which 0.1 + 0.2 is 0.3
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


@lru_cache(maxsize=512)
def is_date_format(number_format: str) -> bool:
    from openpyxl.styles import numbers

    return numbers.is_date_format(number_format)


def _epoch(from_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)


def _viewed(book: Book, sheet: XmlSheet) -> SheetView:
    height, width = sheet.extent
    rows: list[list[Any]] = [[None] * width for _ in range(height)]
    results = book.results.get(sheet.name)
    number_formats, looks = {}, {}
    for place, value in calculated_values(book, sheet).items():
        looks[place] = look = book.styles.look(sheet.style(place))
        if number_format := look.get("number format"):
            number_formats[cell_name(*place)] = number_format
        is_result = results is not None and place in results.values
        shown = as_shown(value, number_format or "General", is_result=is_result, from_1904=book.counts_from_1904)
        rows[place[0] - 1][place[1] - 1] = shown
    return SheetView(
        sheet.name,
        rows,
        {cell_name(*place): formulas.as_typed(formula.text) for place, formula in sorted(sheet.formulas.items())},
        sheet is book.active,
        number_formats,
        {cell_name(*place): reason for place, reason in (results.refusals if results else {}).items()},
        inventory.cell_notes(book, sheet),
        looks,
        frozenset(sheet.hidden_rows),
        frozenset(results.values.keys() - sheet.formulas.keys() if results else ()),
    )

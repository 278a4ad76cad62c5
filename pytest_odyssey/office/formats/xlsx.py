"""This module opens Excel workbooks, and gives the tools and the checks a view of one with its formulas calculated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from pytest_odyssey.office.calculation.addresses import bounds, cell_name
from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.calculation.values import Error, Value
from pytest_odyssey.office.formats.package import LastOpenedFile, unpacked
from pytest_odyssey.office.formats.reading import reading
from pytest_odyssey.office.formats.workbook import formulas, inventory
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.dates import from_serial, is_date_format, serial
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet

__all__ = ["SUFFIXES", "BookView", "SheetView", "cell_name", "is_date_format", "keep", "load", "serial", "view"]

SUFFIXES = (".xlsx", ".xlsm")
NOT_CALCULATED = "#NOT CALCULATED"
"""This stands for a formula that we cannot calculate, and with which the file stores no value."""
_LAST_DAY = 2_957_000
"""A larger serial number may lie past the year 9999, where Python's dates end."""
_last_opened: LastOpenedFile[Book] = LastOpenedFile()


@dataclass(frozen=True)
class SheetView:
    """A view holds a sheet's values, with its formulas calculated. `sheet["B4"]` is one cell, or None if empty."""

    name: str
    rows: list[list[Any]]
    """The values from A1 to the last cell that holds something."""
    formulas: Mapping[str, str]
    """The text of each formula, by its cell's address."""
    active: bool = False
    """Whether the workbook opens on this sheet."""
    number_formats: Mapping[str, str] = field(default_factory=dict)
    """The number format of each cell that has one, by its address."""
    not_calculated: Mapping[str, str] = field(default_factory=dict)
    """Why a formula could not be calculated, by its address. Its cell has the value that the file stores."""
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
        if row > len(self.rows) or column > len(self.rows[0]):
            return None
        return self.rows[row - 1][column - 1]

    def __repr__(self) -> str:
        return f"<sheet {self.name}>"


@dataclass(frozen=True)
class BookView:
    """A view of a workbook holds a view of each sheet, by its name, and all that is not a cell."""

    sheets: dict[str, SheetView]
    features: Sequence[Feature]


def load(path: str, content: bytes) -> Book:
    """Open a workbook, which the caller may change."""
    if (book := _last_opened.take(content)) is not None:
        return book
    with reading(path, "an Excel workbook"):
        return Book(unpacked(content))


def keep(content: bytes, book: Book) -> None:
    """Cache an open book that matches `content`, so that the next `load` need not parse or calculate it."""
    _last_opened.keep(content, book)


@lru_cache(maxsize=64)
def view(path: str, content: bytes, now: datetime) -> BookView:
    """Return what a workbook shows at the time `now`. The view is shared between callers, who must not change it."""
    book = load(path, content)
    with reading(path, "an Excel workbook"):
        if not book.is_calculated(now):
            book.calculate(now)
        sheets = {sheet.name: _view_sheet(book, sheet) for sheet in book.sheets}
        features = list(inventory.features(book))
    keep(content, book)
    return BookView(sheets, features)


def calculated_values(book: Book, sheet: XmlSheet) -> dict[Place, Value]:
    """Return each cell's value. A formula has its result, or else its stored value, or else NOT_CALCULATED."""
    if sheet.name not in book.results:
        return sheet.values
    results = book.results[sheet.name]
    values: dict[Place, Value] = dict.fromkeys(results.refusals, NOT_CALCULATED)
    values.update(sheet.values)
    values.update(results.values)
    return values


def as_shown(value: Value, number_format: str, *, is_result: bool, from_1904: bool) -> Any:
    """Return a cell's value in Python's terms: a whole number as an int, and a number in a date format as a date."""
    if not isinstance(value, float):
        if isinstance(value, Error):
            return value.value
        return None if value == "" else value
    if is_date_format(number_format) and 0 <= value < _LAST_DAY:
        return from_serial(value, number_format, from_1904=from_1904)
    if is_result:
        value = float(f"{value:.15g}")  # Excel's own precision, at which 0.1 + 0.2 is 0.3
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _view_sheet(book: Book, sheet: XmlSheet) -> SheetView:
    results = book.results.get(sheet.name)
    calculated = results.values if results else {}
    refusals = results.refusals if results else {}  # why each formula that has no result could not be calculated

    height, width = sheet.extent
    rows: list[list[Any]] = [[None] * width for _ in range(height)]
    number_formats = {}
    looks = {}
    for place, value in calculated_values(book, sheet).items():
        row, column = place
        look = book.styles.look(sheet.style(place))
        looks[place] = look
        number_format = look.get("number format", "General")
        if number_format != "General":
            number_formats[cell_name(row, column)] = number_format
        shown = as_shown(value, number_format, is_result=place in calculated, from_1904=book.counts_from_1904)
        rows[row - 1][column - 1] = shown

    return SheetView(
        name=sheet.name,
        rows=rows,
        formulas={cell_name(*place): formulas.as_typed(sheet.formulas[place].text) for place in sorted(sheet.formulas)},
        active=sheet is book.active,
        number_formats=number_formats,
        not_calculated={cell_name(*place): reason for place, reason in refusals.items()},
        notes=inventory.cell_notes(sheet),
        looks=looks,
        hidden_rows=frozenset(sheet.hidden_rows),
        filled_by_arrays=frozenset(calculated.keys() - sheet.formulas.keys()),
    )

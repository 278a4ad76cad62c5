"""This module defines what formulas work on: values, arrays of values, and areas of a sheet."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Any, Protocol, TypeVar

from pytest_odyssey.office.calculation.addresses import LAST_COLUMN, LAST_ROW
from pytest_odyssey.office.limits import MAX_ARRAY_VALUES, MAX_CALCULATION_STEPS

T = TypeVar("T")


class Error(Enum):
    """An error is a value that a cell can hold. The members are in the order in which ERROR.TYPE numbers them."""

    NULL = "#NULL!"
    DIVISION = "#DIV/0!"
    VALUE = "#VALUE!"
    REFERENCE = "#REF!"
    NAME = "#NAME?"
    NUMBER = "#NUM!"
    NOT_AVAILABLE = "#N/A"
    EMPTY_ARRAY = "#CALC!"


ERRORS_BY_TEXT = {error.value: error for error in Error}

Plain = float | str | bool | None
"""Any value but an error. None is an empty cell."""
Value = Plain | Error


class FormulaError(Exception):
    """A spreadsheet function raises this to give an error value, such as #N/A, as its result."""

    def __init__(self, error: Error) -> None:
        self.error = error


class Unsupported(Exception):
    """We cannot tell what Excel would give. Unlike an error value, this is not caught by IFERROR."""


@dataclass
class CalculationContext:
    """The context holds what is the same for every formula in one calculation of a workbook."""

    now: datetime
    days_skipped: int
    """How many days after the usual start, in 1900, the workbook's dates begin: 0, or 1462 if they count from 1904."""
    steps: int = 0
    """The work done so far. See `spend`."""


CONTEXT: ContextVar[CalculationContext] = ContextVar("calculation")


def spend(steps: int) -> None:
    """Count work against the limit. It is counted and not timed, so that a busy machine gives the same results.

    A step is about the time that it takes to look at one cell. Callers weigh their work in that unit.
    """
    context = CONTEXT.get()
    context.steps += steps
    if context.steps > MAX_CALCULATION_STEPS:
        raise Unsupported(f"the workbook's formulas take more than the limit of {MAX_CALCULATION_STEPS:,} steps")


def reserve(count: int) -> None:
    """Check that an array of `count` values is within the limit, before it is made."""
    if count > MAX_ARRAY_VALUES:
        raise Unsupported(f"it needs too much memory: {count:,} values at once, and the limit is {MAX_ARRAY_VALUES:,}")
    spend(count // 8)


def require(condition: object, error: Error = Error.VALUE) -> None:
    """Make `error` the result of the running function, unless the condition holds."""
    if not condition:
        raise FormulaError(error)


class Array:
    """An array holds values row by row. If there are too few for its height, the last row repeats to the bottom.

    That is how a whole column, such as B:B, costs only as much as the part of it that is in use.
    """

    def __init__(self, cells: list[Any], width: int = 1, height: int | None = None) -> None:
        require(cells, Error.EMPTY_ARRAY)
        self.cells = cells
        self.width = width
        self.stored_rows = len(cells) // width
        self.height = height or self.stored_rows
        self._derived: dict[Callable[[Array], Any], Any] = {}

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Any]]) -> "Array":
        width = len(rows[0]) if rows else 1
        return cls(list(chain.from_iterable(rows)), width)

    @property
    def array(self) -> "Array":
        """Itself, so that a caller need not ask whether it has an `Array` or an `Area`."""
        return self

    @property
    def last_row(self) -> list[Any]:
        return self.cells[-self.width :]

    @property
    def repeats(self) -> int:
        """How many more times the last stored row comes."""
        return self.height - self.stored_rows

    def at(self, row: int, column: int) -> Value:
        """Return one value. Rows and columns count from 0."""
        value: Value = self.cells[min(row, self.stored_rows - 1) * self.width + column]
        return value

    def part(self, top: int, left: int, height: int, width: int) -> "Array":
        """Return a rectangle of it. Rows and columns count from 0."""
        # A part that lies wholly below the stored rows still needs the one that repeats.
        first_row = min(top, self.stored_rows - 1)
        end_row = max(min(top + height, self.stored_rows), first_row + 1)
        spend((end_row - first_row) * width)
        cells = []
        for row in range(first_row, end_row):
            for column in range(left, left + width):
                cells.append(self.cells[row * self.width + column])
        return Array(cells, width, height)

    def down_to(self, rows: int) -> list[Any]:
        """Return its cells, with at least that many rows written out."""
        if rows <= self.stored_rows:
            return self.cells
        reserve(rows * self.width)
        return self.cells + self.last_row * (rows - self.stored_rows)

    def all_cells(self) -> list[Any]:
        """Return its cells, with every repeat of the last row written out."""
        return self.down_to(self.height)

    def rows(self) -> list[list[Any]]:
        cells = self.all_cells()
        spend(len(cells))
        return [cells[start : start + self.width] for start in range(0, len(cells), self.width)]

    def transposed(self) -> "Array":
        return Array.of_rows(list(zip(*self.rows(), strict=True)))

    def derived(self, derive: Callable[["Array"], T]) -> T:
        """Return `derive(self)`, and remember it: a column of lookups all need an index of the same range."""
        if derive not in self._derived:
            spend(2 * len(self.cells))
            self._derived[derive] = derive(self)
        result: T = self._derived[derive]
        return result

    def positions(self, key: Callable[[Any], Hashable]) -> dict[Hashable, list[int]]:
        """Map the key of each stored value to its positions in `cells`."""
        positions = defaultdict(list)
        for position, value in enumerate(self.cells):
            positions[key(value)].append(position)
        return dict(positions)

    @cached_property
    def stored_numbers(self) -> list[float]:
        spend(len(self.cells) // 2)
        return [value for value in self.cells if type(value) is float]

    @cached_property
    def repeated_numbers(self) -> list[float]:
        """The numbers in the last row, if that repeats."""
        if not self.repeats:
            return []
        return [value for value in self.last_row if type(value) is float]

    @cached_property
    def first_error(self) -> Error | None:
        types = list(map(type, self.cells))
        if Error not in set(types):
            return None
        error: Error = self.cells[types.index(Error)]
        return error

    def require_no_error(self) -> None:
        """Make its first error, if it has one, the result of the running function."""
        if self.first_error:
            raise FormulaError(self.first_error)


class SheetCells(Protocol):
    """A sheet offers this much to the areas that lie on it."""

    def value(self, row: int, column: int) -> Value: ...
    def read(self, area: "Area") -> Array: ...
    def formula(self, row: int, column: int) -> str | None: ...
    @property
    def hidden_rows(self) -> set[int]: ...
    @property
    def filtered_rows(self) -> set[int]: ...


@dataclass(frozen=True, slots=True)
class Area:
    """An area is a rectangle of cells on a sheet, which are read only when they are needed."""

    grid: SheetCells
    top: int
    left: int
    height: int
    width: int

    @property
    def array(self) -> Array:
        return self.grid.read(self)

    def at(self, row: int, column: int) -> Value:
        """Return one value. Rows and columns count from 0, at the area's corner."""
        return self.grid.value(self.top + row, self.left + column)

    def part(self, top: int, left: int, height: int, width: int) -> "Area":
        """Return the area at that distance from this one's corner. It may reach outside, but not off the sheet."""
        top += self.top
        left += self.left
        require(1 <= top <= LAST_ROW - height + 1 and 1 <= left <= LAST_COLUMN - width + 1, Error.REFERENCE)
        return Area(self.grid, top, left, height, width)


@dataclass(frozen=True)
class Areas:
    """One reference can cover several areas, as Jan:Mar!B2 does."""

    areas: tuple[Area, ...]


@dataclass(frozen=True)
class AreaArray:
    """OFFSET and INDIRECT give an array of areas for an array of arguments. A function applies to each area."""

    areas: Array


Block = Area | Array
"""One rectangle of values, on a sheet or not."""
Operand = Value | Area | Array | Areas | AreaArray
"""Whatever an expression can give."""

"""What formulas work on: values, arrays of them, and areas of a sheet."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import cached_property
from typing import Any, Protocol, TypeVar

from pytest_odyssey.office.limits import MAX_ARRAY_VALUES, MAX_CALCULATION_STEPS

T = TypeVar("T")
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


class Error(Enum):
    """A value like any other, which a cell can hold. In the order of ERROR.TYPE."""

    NULL = "#NULL!"
    DIVISION = "#DIV/0!"
    VALUE = "#VALUE!"
    REFERENCE = "#REF!"
    NAME = "#NAME?"
    NUMBER = "#NUM!"
    NOT_AVAILABLE = "#N/A"
    EMPTY_ARRAY = "#CALC!"


Plain = float | str | bool | None
"""None is an empty cell."""
Value = Plain | Error


class Fails(Exception):
    """The function's result is this error."""

    def __init__(self, error: Error) -> None:
        self.error = error


class Unsupported(Exception):
    """We cannot tell what Excel would give. Unlike an error, no IFERROR catches it."""


@dataclass
class CalculationContext:
    """What holds for the whole of one calculation."""

    now: datetime
    days_skipped: int
    """0 where dates count from 1900, and 1462 where they count from 1904."""
    steps: int = 0


RUN: ContextVar[CalculationContext] = ContextVar("run")


def spend(steps: int) -> None:
    """Work is counted and not timed, so that a busy machine gives the same verdicts."""
    run = RUN.get()
    run.steps += steps
    if run.steps > MAX_CALCULATION_STEPS:
        raise Unsupported(f"the workbook's formulas take more than the limit of {MAX_CALCULATION_STEPS:,} steps")


def reserve(count: int) -> None:
    """Call this before making an array of that many values."""
    if count > MAX_ARRAY_VALUES:
        raise Unsupported(f"it needs too much memory: {count:,} values at once, and the limit is {MAX_ARRAY_VALUES:,}")
    spend(count // 8)


def require(condition: object, error: Error = Error.VALUE) -> None:
    if not condition:
        raise Fails(error)


class Array:
    """Values, row by row. If there are too few for its height, the last row repeats to the bottom.

    That is how a whole column costs only as much as the part of it that is in use.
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
        return cls([value for row in rows for value in row], len(rows[0]) if rows else 1)

    @property
    def array(self) -> "Array":
        return self

    @property
    def repeats(self) -> int:
        """How many more times the last stored row comes."""
        return self.height - self.stored_rows

    def at(self, row: int, column: int) -> Value:
        """From 0."""
        value: Value = self.cells[min(row, self.stored_rows - 1) * self.width + column]
        return value

    def part(self, top: int, left: int, height: int, width: int) -> "Array":
        first = min(top, self.stored_rows - 1)
        rows = range(first, max(min(top + height, self.stored_rows), first + 1))
        spend(len(rows) * width)
        return Array([self.at(row, left + column) for row in rows for column in range(width)], width, height)

    def down_to(self, rows: int) -> list[Any]:
        """Its cells, with at least that many rows written out."""
        if rows <= self.stored_rows:
            return self.cells
        reserve(rows * self.width)
        return self.cells + self.cells[-self.width :] * (rows - self.stored_rows)

    def everything(self) -> list[Any]:
        return self.down_to(self.height)

    def rows(self) -> list[list[Any]]:
        cells = self.everything()
        spend(len(cells))
        return [cells[start : start + self.width] for start in range(0, len(cells), self.width)]

    def transposed(self) -> "Array":
        return Array.of_rows(list(zip(*self.rows(), strict=True)))

    def derived(self, derive: Callable[["Array"], T]) -> T:
        """An index or the like, made once: a column of lookups all search the same range."""
        if derive not in self._derived:
            spend(2 * len(self.cells))
            self._derived[derive] = derive(self)
        made: T = self._derived[derive]
        return made

    def positions(self, key: Callable[[Any], Hashable]) -> dict[Hashable, list[int]]:
        """Where each value is among the stored cells."""
        found = defaultdict(list)
        for position, value in enumerate(self.cells):
            found[key(value)].append(position)
        return dict(found)

    @cached_property
    def stored_numbers(self) -> list[float]:
        spend(len(self.cells) // 2)
        return [value for value in self.cells if type(value) is float]

    @cached_property
    def repeated_numbers(self) -> list[float]:
        return [value for value in self.cells[-self.width :] if type(value) is float] if self.repeats else []

    @cached_property
    def first_error(self) -> Error | None:
        if Error not in set(map(type, self.cells)):
            return None
        return next(value for value in self.cells if type(value) is Error)


class SheetCells(Protocol):
    """A sheet, as an area needs it."""

    def value(self, row: int, column: int) -> Value: ...
    def read(self, area: "Area") -> Array: ...
    def formula(self, row: int, column: int) -> str | None: ...
    @property
    def hidden_rows(self) -> set[int]: ...
    @property
    def filtered_rows(self) -> set[int]: ...


@dataclass(frozen=True, slots=True)
class Area:
    """A rectangle of cells, which are read only when they are needed."""

    grid: SheetCells
    top: int
    left: int
    height: int
    width: int

    @property
    def array(self) -> Array:
        return self.grid.read(self)

    def at(self, row: int, column: int) -> Value:
        return self.grid.value(self.top + row, self.left + column)

    def part(self, top: int, left: int, height: int, width: int) -> "Area":
        top, left = self.top + top, self.left + left
        require(1 <= top <= LAST_ROW - height + 1 and 1 <= left <= LAST_COLUMN - width + 1, Error.REFERENCE)
        return Area(self.grid, top, left, height, width)


@dataclass(frozen=True)
class Areas:
    """Several areas as one reference, as Jan:Mar!B2 is."""

    areas: tuple[Area, ...]


@dataclass(frozen=True)
class AreaArray:
    """What OFFSET or INDIRECT gives for an array of arguments. A function that needs cells applies to each area."""

    areas: Array


Block = Area | Array
Operand = Value | Area | Array | Areas | AreaArray

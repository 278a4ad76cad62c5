"""Calculating a whole workbook: each formula once, after those that it reads."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pytest_odyssey.office.calculation.evaluation import Evaluation, Library
from pytest_odyssey.office.calculation.function import block, broadcast, first_value
from pytest_odyssey.office.calculation.model import BookModel, Formula, Place, SheetModel
from pytest_odyssey.office.calculation.values import (
    RUN,
    Area,
    Array,
    CalculationContext,
    Error,
    Operand,
    Unsupported,
    Value,
    reserve,
    spend,
)
from pytest_odyssey.office.limits import MAX_ARRAY_VALUES

_DAYS_FROM_1900_TO_1904 = 1462
_ARRAYS_KEPT = 64


@dataclass
class Results:
    """Of one sheet's formulas, for every cell that they fill."""

    values: dict[Place, Value] = field(default_factory=dict)
    refusals: dict[Place, str] = field(default_factory=dict)
    """Why a cell could not be calculated. It keeps the value that the file stores, if it stores one."""
    several: set[Place] = field(default_factory=set)
    """The formulas that give more values than they have cells."""


def calculate(book: BookModel, now: datetime, first: Iterable[tuple[str, Place]] = ()) -> dict[str, Results]:
    """By sheet. The formulas in `first` have the first claim on the limit of steps."""
    grids = {sheet.name: _Grid(sheet) for sheet in book.sheets}
    library = Library(book, list(grids.values()))
    token = RUN.set(CalculationContext(now, _DAYS_FROM_1900_TO_1904 if book.counts_from_1904 else 0))
    try:
        for name, place in first:
            _settle(library, grids[name], place)
        for grid in grids.values():
            for place in grid.sheet.formulas:
                _settle(library, grid, place)
    finally:
        RUN.reset(token)
    return {name: grid.results for name, grid in grids.items()}


class _Waiting(Exception):
    """A formula has come upon others that are not yet calculated."""

    def __init__(self, grid: "_Grid", places: Iterable[Place]) -> None:
        self.formulas = [(grid, place) for place in dict.fromkeys(places)]


@dataclass(frozen=True, slots=True)
class _Open:
    """Stands in a cell that has no value yet."""

    formula: Place


class _Grid:
    """A sheet's values, in columns, which is how most ranges run."""

    def __init__(self, sheet: SheetModel) -> None:
        self.sheet = sheet
        self.hidden_rows, self.filtered_rows = sheet.hidden_rows, sheet.filtered_rows
        self.results = Results()
        self._arrays: dict[Area, Array] = {}
        cells: dict[Place, Any] = dict(sheet.values)
        for place, formula in sheet.formulas.items():
            cells.update(dict.fromkeys(_filled(place, formula), _Open(place)))
        self._last_row = max((row for row, _ in cells), default=0)
        self._columns: dict[int, list[Any]] = {column: [] for _, column in cells}
        for values in self._columns.values():
            values += [None] * (self._last_row + 1)
        for (row, column), value in cells.items():
            self._columns[column][row] = value

    def formula(self, row: int, column: int) -> str | None:
        formula = self.sheet.formulas.get((row, column))
        return formula.text if formula else None

    def value(self, row: int, column: int) -> Value:
        value: Value | _Open = self._columns[column][row] if row <= self._last_row and column in self._columns else None
        if isinstance(value, _Open):
            raise self._not_ready([value])
        return value

    def read(self, area: Area) -> Array:
        if area.height == area.width == 1:
            return Array([self.value(area.top, area.left)])
        array = self._arrays.pop(area, None) or self._copied(area)
        self._arrays[area] = array  # as the most recent
        if len(self._arrays) > _ARRAYS_KEPT:
            del self._arrays[next(iter(self._arrays))]
        return array

    def is_settled(self, place: Place) -> bool:
        return place in self.results.values or place in self.results.refusals

    def fill(self, values: Mapping[Place, Value]) -> None:
        self.results.values.update(values)
        for (row, column), value in values.items():
            self._columns[column][row] = value

    def refuse(self, place: Place, reason: str) -> None:
        for row, column in _filled(place, self.sheet.formulas[place]):
            self.results.refusals[row, column] = reason
            if (row, column) in self.sheet.values:
                self._columns[column][row] = self.sheet.values[row, column]

    def _copied(self, area: Area) -> Array:
        used = max(min(area.height, self._last_row - area.top + 1), 0)
        rows = min(used + 1, area.height)  # and one empty row for all those below
        reserve(rows * area.width)
        if sum(len(array.cells) for array in self._arrays.values()) > MAX_ARRAY_VALUES:
            self._arrays.clear()
        cells: list[Any] = [None] * (rows * area.width)
        for column, values in self._columns.items():
            if 0 <= column - area.left < area.width:
                cells[column - area.left : used * area.width : area.width] = values[area.top : area.top + used]
        if _Open in set(map(type, cells)):
            raise self._not_ready([cell for cell in cells if type(cell) is _Open])
        return Array(cells, area.width, area.height)

    def _not_ready(self, cells: list[_Open]) -> Exception:
        spend(len(cells))
        if any(cell.formula in self.results.refusals for cell in cells):
            return Unsupported("it reads a formula that could not be calculated, and has no stored value")
        return _Waiting(self, (cell.formula for cell in cells))


_Cell = tuple[_Grid, Place]


def _settle(library: Library, grid: _Grid, place: Place) -> None:
    """With a stack of our own, since a column of formulas that each read the one below is deeper than Python's."""
    stack = [(grid, place)]
    begun: set[_Cell] = set()
    while stack:
        grid, place = stack[-1]
        try:
            if not grid.is_settled(place):
                begun.add((grid, place))
                _evaluate(library, grid, place)
        except _Waiting as waiting:
            if begun.isdisjoint(waiting.formulas):
                stack += reversed(waiting.formulas)
                continue
            for other, at in _circle(stack, begun, set(waiting.formulas)):
                other.refuse(at, "it is part of a circular reference")
        except Unsupported as reason:
            grid.refuse(place, str(reason))
        except RecursionError:
            grid.refuse(place, "it is nested too deeply")
        begun.discard(stack.pop())


def _circle(stack: list[_Cell], begun: set[_Cell], awaited: set[_Cell]) -> Iterator[_Cell]:
    """The formulas that wait on each other, from the top of the stack down to one that the top is waiting for."""
    for cell in reversed(stack):
        if cell in begun:
            yield cell
            if cell in awaited:
                return


def _evaluate(library: Library, grid: _Grid, place: Place) -> None:
    formula = grid.sheet.formulas[place]
    result: Operand = Evaluation(library, grid, place).of(formula)
    shape = (result.height, result.width) if isinstance(result, Area | Array) else (1, 1)
    if formula.spills and shape != (formula.height, formula.width):
        raise Unsupported("its result no longer fits the cells that it filled")
    if shape[0] > formula.height or shape[1] > formula.width:
        grid.results.several.add(place)
    if formula.height == formula.width == 1:
        values = [first_value(result)]
    else:
        array = Array([result]) if isinstance(result, Error) else block(result).array
        frame = Array([None] * formula.width, formula.width, formula.height)
        fitted = broadcast(lambda value, _: value, [array, frame])
        values = fitted.part(0, 0, formula.height, formula.width).everything()
    shown = [0.0 if value is None else value for value in values]
    grid.fill(dict(zip(_filled(place, formula), shown, strict=True)))


def _filled(place: Place, formula: Formula) -> list[Place]:
    if formula.height == formula.width == 1:
        return [place]
    return [(place[0] + down, place[1] + across) for down in range(formula.height) for across in range(formula.width)]

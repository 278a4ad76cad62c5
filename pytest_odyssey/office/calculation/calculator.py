"""This module calculates a whole workbook: each formula once, and after the formulas that it reads.

A formula that cannot be calculated gets a refusal, which is the reason why. `spend` and `reserve` count work and memory
against the limits of a calculation, and raise Unsupported beyond them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pytest_odyssey.office.calculation.addresses import places_in
from pytest_odyssey.office.calculation.evaluation import Evaluation, WorkbookScope
from pytest_odyssey.office.calculation.function import broadcast, first_value
from pytest_odyssey.office.calculation.model import BookModel, Formula, Place, SheetModel
from pytest_odyssey.office.calculation.values import (
    CONTEXT,
    Area,
    Array,
    CalculationContext,
    Unsupported,
    Value,
    reserve,
    spend,
)
from pytest_odyssey.office.limits import MAX_ARRAY_VALUES

_DAYS_FROM_1900_TO_1904 = 1462
_CACHED_ARRAYS = 64


@dataclass
class Results:
    """These are the results of one sheet's formulas, for every cell that they fill."""

    values: dict[Place, Value] = field(default_factory=dict)
    refusals: dict[Place, str] = field(default_factory=dict)
    """Why a cell could not be calculated. It keeps the value that the file stores, if it stores one."""
    several: set[Place] = field(default_factory=set)
    """The formulas that give more values than they have cells."""


def calculate(book: BookModel, now: datetime, first: Iterable[tuple[str, Place]] = ()) -> dict[str, Results]:
    """Calculate every formula, and return the results by the sheet's name.

    The formulas in `first` are calculated before the rest, so that they have the first claim on the limit of steps.
    """
    grids = {sheet.name: _Grid(sheet) for sheet in book.sheets}
    scope = WorkbookScope(book, list(grids.values()))
    days_skipped = _DAYS_FROM_1900_TO_1904 if book.counts_from_1904 else 0
    token = CONTEXT.set(CalculationContext(now, days_skipped))
    try:
        for name, place in first:
            _settle(scope, grids[name], place)
        for grid in grids.values():
            for place in grid.sheet.formulas:
                _settle(scope, grid, place)
    finally:
        CONTEXT.reset(token)
    return {name: grid.results for name, grid in grids.items()}


class _NotCalculatedYet(Exception):
    """A formula has read others that must be calculated first."""

    def __init__(self, grid: "_Grid", places: Iterable[Place]) -> None:
        self.formulas = [(grid, place) for place in dict.fromkeys(places)]


@dataclass(frozen=True, slots=True)
class _Pending:
    """This stands in a cell whose formula has no value yet."""

    formula: Place


class _Grid:
    """A grid holds a sheet's values in columns, which is how most ranges run."""

    def __init__(self, sheet: SheetModel) -> None:
        self.sheet = sheet
        self.hidden_rows = sheet.hidden_rows
        self.filtered_rows = sheet.filtered_rows
        self.results = Results()
        self._arrays: dict[Area, Array] = {}
        """The areas that were read lately, the most recent last."""

        cells: dict[Place, Any] = dict(sheet.values)
        for place, formula in sheet.formulas.items():
            cells.update(dict.fromkeys(_filled_places(place, formula), _Pending(place)))
        self._last_row = max((row for row, _ in cells), default=0)
        used_columns = {column for _, column in cells}
        # Each column is indexed by row number, so its item 0 is not used.
        self._columns: dict[int, list[Any]] = {column: [None] * (self._last_row + 1) for column in used_columns}
        for (row, column), value in cells.items():
            self._columns[column][row] = value

    def formula(self, row: int, column: int) -> str | None:
        formula = self.sheet.formulas.get((row, column))
        return formula.text if formula else None

    def value(self, row: int, column: int) -> Value:
        if row > self._last_row or column not in self._columns:
            return None
        value: Value | _Pending = self._columns[column][row]
        if isinstance(value, _Pending):
            raise self._not_ready([value])
        return value

    def read(self, area: Area) -> Array:
        if area.height == area.width == 1:
            return Array([self.value(area.top, area.left)])
        array = self._arrays.pop(area, None) or self._copy_area(area)
        self._arrays[area] = array
        if len(self._arrays) > _CACHED_ARRAYS:
            least_recent = next(iter(self._arrays))
            del self._arrays[least_recent]
        return array

    def is_settled(self, place: Place) -> bool:
        return place in self.results.values or place in self.results.refusals

    def fill(self, values: Mapping[Place, Value]) -> None:
        self.results.values.update(values)
        for (row, column), value in values.items():
            self._columns[column][row] = value

    def refuse(self, place: Place, reason: str) -> None:
        """Record why a formula cannot be calculated. Other formulas then read its stored value, if it has one."""
        for row, column in _filled_places(place, self.sheet.formulas[place]):
            self.results.refusals[row, column] = reason
            if (row, column) in self.sheet.values:
                self._columns[column][row] = self.sheet.values[row, column]

    def _copy_area(self, area: Area) -> Array:
        used_rows = max(min(area.height, self._last_row - area.top + 1), 0)
        stored_rows = min(used_rows + 1, area.height)  # one empty row stands for all those below
        reserve(stored_rows * area.width)
        if sum(len(array.cells) for array in self._arrays.values()) > MAX_ARRAY_VALUES:
            self._arrays.clear()

        cells: list[Any] = [None] * (stored_rows * area.width)
        for column, values in self._columns.items():
            offset = column - area.left
            if 0 <= offset < area.width:
                # The array runs row by row, so the cells of one column lie a width apart.
                cells[offset : used_rows * area.width : area.width] = values[area.top : area.top + used_rows]
        if _Pending in set(map(type, cells)):
            raise self._not_ready([cell for cell in cells if type(cell) is _Pending])
        return Array(cells, area.width, area.height)

    def _not_ready(self, cells: list[_Pending]) -> Exception:
        """Return the exception to raise for a formula that reads these cells."""
        spend(len(cells))
        if any(cell.formula in self.results.refusals for cell in cells):
            return Unsupported("it reads a formula that could not be calculated, and has no stored value")
        return _NotCalculatedYet(self, (cell.formula for cell in cells))


_Cell = tuple[_Grid, Place]


def _settle(scope: WorkbookScope, grid: _Grid, place: Place) -> None:
    """Give a formula its value or its refusal, and before it each formula that it reads.

    This keeps its own stack, since a column of formulas that each read the one below is deeper than Python's.
    """
    stack = [(grid, place)]
    begun: set[_Cell] = set()
    while stack:
        grid, place = stack[-1]
        try:
            if not grid.is_settled(place):
                begun.add((grid, place))
                _evaluate(scope, grid, place)
        except _NotCalculatedYet as waiting:
            if begun.isdisjoint(waiting.formulas):
                stack += reversed(waiting.formulas)
                continue
            for cycle_grid, cycle_place in _cycle(stack, begun, set(waiting.formulas)):
                cycle_grid.refuse(cycle_place, "it is part of a circular reference")
        except Unsupported as reason:
            grid.refuse(place, str(reason))
        except RecursionError:
            grid.refuse(place, "it is nested too deeply")
        begun.discard(stack.pop())


def _cycle(stack: list[_Cell], begun: set[_Cell], awaited: set[_Cell]) -> Iterator[_Cell]:
    """Yield the formulas that wait on each other: from the top of the stack down to one that the top waits for."""
    for cell in reversed(stack):
        if cell in begun:
            yield cell
            if cell in awaited:
                return


def _evaluate(scope: WorkbookScope, grid: _Grid, place: Place) -> None:
    formula = grid.sheet.formulas[place]
    result = Evaluation(scope, grid, place).result_of(formula)
    height, width = (result.height, result.width) if isinstance(result, Array) else (1, 1)
    if formula.spills and (height, width) != (formula.height, formula.width):
        raise Unsupported("its result no longer fits the cells that it filled")
    if height > formula.height or width > formula.width:
        grid.results.several.add(place)

    # A formula that reads an empty cell gives 0.
    values = [0.0 if value is None else value for value in _fit_to_cells(result, formula)]
    grid.fill(dict(zip(_filled_places(place, formula), values, strict=True)))


def _fit_to_cells(result: Value | Array, formula: Formula) -> list[Value]:
    """Return a value for each cell that the formula fills. The result is stretched, padded or cut to fit."""
    if formula.height == formula.width == 1:
        return [first_value(result)]
    array = result if isinstance(result, Array) else Array([result])
    # Broadcasting against an empty array of the formula's size stretches or pads the result to at least that size.
    frame = Array([None] * formula.width, formula.width, formula.height)
    stretched = broadcast(lambda value, _: value, [array, frame])
    return stretched.part(0, 0, formula.height, formula.width).all_cells()


def _filled_places(place: Place, formula: Formula) -> list[Place]:
    if formula.height == formula.width == 1:
        return [place]
    top, left = place
    return places_in(top, left, top + formula.height - 1, left + formula.width - 1)

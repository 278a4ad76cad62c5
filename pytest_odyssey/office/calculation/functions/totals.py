"""These functions sum, count and summarize ranges: SUM, AVERAGE, RANK, SUBTOTAL and the like.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` and `reserve` count work and memory against the
calculation's limits.

An `Array` may store only its top rows in `cells`. The last of them then repeats down to its full height, so that a
whole column such as B:B is cheap.
"""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import block, function
from pytest_odyssey.office.calculation.functions.operators import add
from pytest_odyssey.office.calculation.values import (
    Area,
    AreaArray,
    Areas,
    Array,
    Block,
    Error,
    Operand,
    Unsupported,
    Value,
    require,
    reserve,
    spend,
)


def arrays_and_values(operands: Iterable[Operand]) -> Iterator[Array | Value]:
    """Yield an array for each range among the arguments, and each other argument as it is.

    Excel treats the two differently: SUM ignores the text "5" in a range, and converts it when given it directly.
    """
    for operand in operands:
        if isinstance(operand, Areas):
            for area in operand.areas:
                yield area.array
        elif isinstance(operand, Area | Array | AreaArray):
            yield block(operand).array
        else:
            yield operand


def numbers(*operands: Operand) -> list[float]:
    """Return the numbers among the arguments. Text and booleans are ignored in a range, and converted elsewhere."""
    collected: list[float] = []
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            argument.require_no_error()
            reserve(len(collected) + _count_numbers(argument))
            collected += argument.stored_numbers + argument.repeated_numbers * argument.repeats
        else:
            collected.append(conversion.number(argument))
    return collected


def total(values: Sequence[float]) -> float:
    """Add numbers up. The last is added as + adds it, so that amounts which cancel out give exactly 0."""
    if not values:
        return 0.0
    return add(math.fsum(values[:-1]), values[-1])


def _count_numbers(array: Array) -> int:
    return len(array.stored_numbers) + len(array.repeated_numbers) * array.repeats


def _count_where(array: Array, test: Callable[[Any], bool]) -> int:
    spend(len(array.cells))
    in_stored_rows = sum(map(test, array.cells))
    in_last_row = sum(map(test, array.last_row))
    return in_stored_rows + in_last_row * array.repeats


# Sums and counts.


@function()
def sum_(*operands: Operand) -> float:
    terms: list[float] = []
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            argument.require_no_error()
            spend(len(argument.stored_numbers) // 8)
            terms += [value * argument.repeats for value in argument.repeated_numbers if value]
            terms += argument.stored_numbers
        else:
            terms.append(conversion.number(argument))
    return total(terms)


@function()
def sumproduct(*arrays: Array) -> float:
    shapes = {(array.height, array.width) for array in arrays}
    require(len(shapes) == 1)
    [(height, width)] = shapes
    rows = max(array.stored_rows for array in arrays)
    factors = []
    for array in arrays:
        array.require_no_error()
        spend(2 * rows * width)
        factors.append([value if type(value) is float else 0.0 for value in array.down_to(rows)])
    products = list(map(math.prod, zip(*factors, strict=True)))
    return sum_(Array(products, width, height))


@function()
def count(*operands: Operand) -> float:
    counted = 0
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            counted += _count_numbers(argument)
        elif isinstance(argument, str):
            if conversion.number_in(argument) is not None:
                counted += 1
        elif not isinstance(argument, Error):
            counted += 1
    return counted


@function()
def counta(*operands: Operand) -> float:
    counted = 0
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            counted += _count_where(argument, lambda value: value is not None)
        else:
            counted += 1
    return counted


@function()
def countblank(area: Area) -> float:
    return _count_where(area.array, lambda value: value is None or value == "")


# Statistics of a list of numbers.


def _mean(values: list[float]) -> float:
    return total(values) / len(values)


def _variance(values: list[float], *, of_sample: bool) -> float:
    mean = _mean(values)
    degrees_of_freedom = len(values) - 1 if of_sample else len(values)
    return math.fsum((value - mean) ** 2 for value in values) / degrees_of_freedom


def _mode(values: list[float]) -> float:
    require(len(set(values)) < len(values), Error.NOT_AVAILABLE)
    return statistics.mode(values)


_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "AVERAGE": _mean,
    "MAX": lambda values: max(values, default=0.0),
    "MIN": lambda values: min(values, default=0.0),
    "PRODUCT": lambda values: math.prod(values) if values else 0.0,
    "SUMSQ": lambda values: math.fsum(value**2 for value in values),
    "MEDIAN": statistics.median,
    "MODE": _mode,
    "VAR": partial(_variance, of_sample=True),
    "VARP": partial(_variance, of_sample=False),
    "STDEV": lambda values: math.sqrt(_variance(values, of_sample=True)),
    "STDEVP": lambda values: math.sqrt(_variance(values, of_sample=False)),
}
_NEWER_NAMES = {"MODE.SNGL": "MODE", "VAR.S": "VAR", "VAR.P": "VARP", "STDEV.S": "STDEV", "STDEV.P": "STDEVP"}
"""Excel 2010 gave these statistics a second name."""


def _over_numbers(statistic: Callable[[list[float]], float]) -> Callable[..., float]:
    """Make a spreadsheet function that takes the statistic of the numbers among its arguments."""

    def calculate(*operands: Operand) -> float:
        values = numbers(*operands)
        spend(len(values))
        return statistic(values)

    return calculate


def _counting_text_as_zero(statistic: Callable[[list[float]], float]) -> Callable[..., float]:
    """Make a function such as AVERAGEA, which ignores nothing in a range but its empty cells."""

    def calculate(*operands: Operand) -> float:
        values = []
        for argument in arrays_and_values(operands):
            if isinstance(argument, Array):
                ends_empty = set(argument.last_row) == {None}
                cells = argument.cells if ends_empty else argument.all_cells()
                spend(len(cells))
                filled = [cell for cell in cells if cell is not None]
                values += [0.0 if isinstance(cell, str) else cell for cell in filled]
            else:
                values.append(argument)
        return statistic(list(map(conversion.number, values)))

    return calculate


for _name, _statistic in _STATISTICS.items():
    function(_name)(_over_numbers(_statistic))
for _newer_name, _name in _NEWER_NAMES.items():
    function(_newer_name)(_over_numbers(_STATISTICS[_name]))
for _name in ("AVERAGE", "MAX", "MIN"):
    function(f"{_name}A")(_counting_text_as_zero(_STATISTICS[_name]))


# Ranks and percentiles.


def _sort_numbers(array: Array) -> list[float]:
    return sorted(numbers(array))


def _ordered(operand: Operand) -> list[float]:
    """Return the operand's numbers in ascending order. A range is sorted once, however many formulas rank in it."""
    if isinstance(operand, Areas):
        return sorted(numbers(operand))
    return block(operand).array.derived(_sort_numbers)


@function()
def small(values: Operand, place: float) -> float:
    ordered = _ordered(values)
    require(1 <= place <= len(ordered), Error.NUMBER)
    return ordered[int(conversion.significant(place)) - 1]


@function()
def large(values: Operand, place: float) -> float:
    ordered = _ordered(values)
    require(1 <= place <= len(ordered), Error.NUMBER)
    return ordered[-math.ceil(conversion.significant(place))]


def _ranks(value: float, values: Operand, ascending: bool) -> range:
    """Return the places, counted from 1, that the value shares with its equals."""
    ordered = _ordered(values)
    smaller = bisect_left(ordered, value)
    larger = len(ordered) - bisect_right(ordered, value)
    equal = len(ordered) - smaller - larger
    require(equal, Error.NOT_AVAILABLE)
    first_place = (smaller if ascending else larger) + 1
    return range(first_place, first_place + equal)


@function("RANK", "RANK.EQ")
def rank(value: float, values: Operand, ascending: bool = False) -> float:
    return _ranks(value, values, ascending)[0]


@function("RANK.AVG")
def rank_average(value: float, values: Operand, ascending: bool = False) -> float:
    places = _ranks(value, values, ascending)
    return (places[0] + places[-1]) / 2


def _interpolated(ordered: list[float], position: float) -> float:
    """Return the value at a position, counted from 0, that may lie between two of the numbers."""
    position = conversion.significant(position)
    require(ordered and 0 <= position <= len(ordered) - 1, Error.NUMBER)
    low = ordered[math.floor(position)]
    return low + (ordered[math.ceil(position)] - low) * (position % 1)


@function("PERCENTILE", "PERCENTILE.INC")
def percentile(values: Operand, share: float) -> float:
    require(0 <= share <= 1, Error.NUMBER)
    ordered = _ordered(values)
    return _interpolated(ordered, share * (len(ordered) - 1))


@function("PERCENTILE.EXC")
def percentile_exclusive(values: Operand, share: float) -> float:
    ordered = _ordered(values)
    return _interpolated(ordered, share * (len(ordered) + 1) - 1)


@function("QUARTILE", "QUARTILE.INC")
def quartile(values: Operand, quarter: int) -> float:
    return percentile(values, quarter / 4)


@function("QUARTILE.EXC")
def quartile_exclusive(values: Operand, quarter: int) -> float:
    return percentile_exclusive(values, quarter / 4)


@function()
def frequency(values: Array, bins: Array) -> Array:
    ordered = _ordered(values)
    limits = numbers(bins)
    spend(4 * len(limits))
    counts = {}
    counted = 0
    for limit in sorted(set(limits)):
        counts[limit] = bisect_right(ordered, limit) - counted
        counted += counts[limit]
    # A limit that is given twice counts its values only the first time. A last bin takes all that are larger.
    in_bins = [float(counts.pop(limit, 0)) for limit in limits]
    return Array([*in_bins, float(len(ordered) - counted)])


# SUBTOTAL and AGGREGATE, which are told by a code which total to take.

_NAME_BY_CODE = {
    1: "AVERAGE",
    2: "COUNT",
    3: "COUNTA",
    4: "MAX",
    5: "MIN",
    6: "PRODUCT",
    7: "STDEV",
    8: "STDEVP",
    9: "SUM",
    10: "VAR",
    11: "VARP",
    12: "MEDIAN",
    13: "MODE",
}
_RANKING_BY_CODE: dict[int, Callable[..., float]] = {
    14: large,
    15: small,
    16: percentile,
    17: quartile,
    18: percentile_exclusive,
    19: quartile_exclusive,
}
"""These take a second argument, such as which largest value is wanted."""
_SUMS_AND_COUNTS: dict[str, Callable[..., float]] = {"COUNT": count, "COUNTA": counta, "SUM": sum_}


def total_named(name: str, arrays: Sequence[Array]) -> float:
    """Apply the function of that name, such as SUM or MAX, to the arrays."""
    if name in _SUMS_AND_COUNTS:
        return _SUMS_AND_COUNTS[name](*arrays)
    return _STATISTICS[name](numbers(*arrays))


@function()
def subtotal(code: int, first: Area, *further: Area) -> float:
    """Codes 1 to 11 leave out the rows that a filter hides. With 100 added, they leave out every hidden row."""
    require(1 <= code <= 11 or 101 <= code <= 111)
    arrays = [_leaving_out(area, hidden=code > 100, totals=True, errors=False) for area in (first, *further)]
    return total_named(_NAME_BY_CODE[code % 100], arrays)


@function()
def aggregate(code: int, options: int, first: Block, *further: Operand) -> float:
    require((code in _NAME_BY_CODE or code in _RANKING_BY_CODE) and 0 <= options <= 7)
    left_out = {"hidden": options in (1, 3, 5, 7), "errors": options in (2, 3, 6, 7), "totals": options in (0, 1, 2, 3)}
    if code in _NAME_BY_CODE:
        arrays = [_leaving_out(block(cells), **left_out) for cells in (first, *further)]
        return total_named(_NAME_BY_CODE[code], arrays)

    require(len(further) == 1)
    places = block(further[0])
    if places.height * places.width > 1:
        raise Unsupported("we calculate AGGREGATE for one place at a time")
    return _RANKING_BY_CODE[code](_leaving_out(first, **left_out), conversion.number(places.at(0, 0)))


def _leaving_out(cells: Block, *, hidden: bool, totals: bool, errors: bool) -> Array:
    """Return the values, with filtered rows emptied, and as asked also hidden rows, other subtotals and errors."""
    array = cells.array
    spend(3 * len(array.cells))
    values = [None if errors and type(value) is Error else value for value in array.cells]
    if isinstance(cells, Area):
        skipped_rows = cells.grid.hidden_rows if hidden else cells.grid.filtered_rows
        for position in range(len(values)):
            down, across = divmod(position, cells.width)
            row = cells.top + down
            formula = cells.grid.formula(row, cells.left + across) if totals else None
            if row in skipped_rows or (formula and _is_subtotal(formula)):
                values[position] = None
    return Array(values, array.width, array.height)


def _is_subtotal(formula: str) -> bool:
    return "SUBTOTAL(" in formula.upper() or "AGGREGATE(" in formula.upper()

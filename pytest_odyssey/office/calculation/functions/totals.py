"""Sums, counts and statistics of ranges."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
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
    Fails,
    Operand,
    Unsupported,
    Value,
    require,
    reserve,
    spend,
)


def unpacked(operands: Iterable[Operand]) -> Iterator[Array | Value]:
    """The values of each range, and each argument that was given directly."""
    for operand in operands:
        if isinstance(operand, Areas):
            yield from (area.array for area in operand.areas)
        else:
            yield block(operand).array if isinstance(operand, Area | Array | AreaArray) else operand


def numbers(*operands: Operand) -> list[float]:
    """In a range, text and truths are passed over. Given directly, they are converted."""
    found: list[float] = []
    for item in unpacked(operands):
        if isinstance(item, Array):
            conversion.plain(item.first_error)
            reserve(len(found) + len(item.stored_numbers) + len(item.repeated_numbers) * item.repeats)
            found += item.stored_numbers + item.repeated_numbers * item.repeats
        else:
            found.append(conversion.number(item))
    return found


def total(values: Sequence[float]) -> float:
    """The last is added as + adds it, so that amounts which cancel out give 0."""
    return add(math.fsum(values[:-1]), values[-1]) if values else 0.0


def _counted(array: Array, counts: Callable[[Any], bool]) -> int:
    spend(len(array.cells))
    return sum(map(counts, array.cells)) + sum(map(counts, array.cells[-array.width :])) * array.repeats


@function()
def sum_(*operands: Operand) -> float:
    parts: list[float] = []
    for item in unpacked(operands):
        if isinstance(item, Array):
            conversion.plain(item.first_error)
            spend(len(item.stored_numbers) // 8)
            parts += [value * item.repeats for value in item.repeated_numbers if value] + item.stored_numbers
        else:
            parts.append(conversion.number(item))
    return total(parts)


@function()
def sumproduct(*arrays: Array) -> float:
    require(len({(array.height, array.width) for array in arrays}) == 1)
    rows, factors = max(array.stored_rows for array in arrays), []
    for array in arrays:
        conversion.plain(array.first_error)
        spend(2 * rows * array.width)
        factors.append([value if type(value) is float else 0.0 for value in array.down_to(rows)])
    return sum_(Array(list(map(math.prod, zip(*factors, strict=True))), arrays[0].width, arrays[0].height))


@function()
def count(*operands: Operand) -> float:
    found = 0
    for item in unpacked(operands):
        if isinstance(item, Array):
            found += len(item.stored_numbers) + len(item.repeated_numbers) * item.repeats
        else:
            found += conversion.number_in(item) is not None if isinstance(item, str) else not isinstance(item, Error)
    return found


@function()
def counta(*operands: Operand) -> float:
    items = unpacked(operands)
    return sum(_counted(item, lambda value: value is not None) if isinstance(item, Array) else 1 for item in items)


@function()
def countblank(area: Area) -> float:
    return _counted(area.array, lambda value: value is None or value == "")


def _mean(values: list[float]) -> float:
    return total(values) / len(values)


def _variance(values: list[float], lost: int) -> float:
    """`lost` is 1 for a sample, and 0 for a whole population."""
    mean = _mean(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - lost)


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
    "MODE MODE.SNGL": _mode,
    "VAR VAR.S": lambda values: _variance(values, 1),
    "VARP VAR.P": lambda values: _variance(values, 0),
    "STDEV STDEV.S": lambda values: math.sqrt(_variance(values, 1)),
    "STDEVP STDEV.P": lambda values: math.sqrt(_variance(values, 0)),
}


def _over_numbers(statistic: Callable[[list[float]], float]) -> Callable[..., float]:
    def typed(*operands: Operand) -> float:
        values = numbers(*operands)
        spend(len(values))
        return statistic(values)

    return typed


def _counting_text_as_zero(statistic: Callable[[list[float]], float]) -> Callable[..., float]:
    def typed(*operands: Operand) -> float:
        values = []
        for item in unpacked(operands):
            if isinstance(item, Array):
                cells = item.cells if set(item.cells[-item.width :]) == {None} else item.everything()
                spend(len(cells))
                values += [0.0 if isinstance(cell, str) else cell for cell in cells if cell is not None]
            else:
                values.append(item)
        return statistic(list(map(conversion.number, values)))

    return typed


for _names, _statistic in _STATISTICS.items():
    function(*_names.split())(_over_numbers(_statistic))
for _name in ("AVERAGE", "MAX", "MIN"):
    function(f"{_name}A")(_counting_text_as_zero(_STATISTICS[_name]))


def _in_order(array: Array) -> list[float]:
    return sorted(numbers(array))


def _ordered(operand: Operand) -> list[float]:
    return sorted(numbers(operand)) if isinstance(operand, Areas) else block(operand).array.derived(_in_order)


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
    """The places that the value shares with its equals."""
    ordered = _ordered(values)
    below, up_to = bisect_left(ordered, value), bisect_right(ordered, value)
    require(below < up_to, Error.NOT_AVAILABLE)
    return range(below + 1, up_to + 1) if ascending else range(len(ordered) - up_to + 1, len(ordered) - below + 1)


@function("RANK", "RANK.EQ")
def rank(value: float, values: Operand, ascending: bool = False) -> float:
    return _ranks(value, values, ascending)[0]


@function("RANK.AVG")
def rank_average(value: float, values: Operand, ascending: bool = False) -> float:
    places = _ranks(value, values, ascending)
    return (places[0] + places[-1]) / 2


def _interpolated(ordered: list[float], position: float) -> float:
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
    ordered, limits = _ordered(values), numbers(bins)
    spend(4 * len(limits))
    counts, below = {}, 0
    for limit in sorted(set(limits)):
        counts[limit] = bisect_right(ordered, limit) - below
        below += counts[limit]
    return Array([float(counts.pop(limit, 0)) for limit in limits] + [float(len(ordered) - below)])


_BY_CODE = "AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV STDEVP SUM VAR VARP MEDIAN MODE".split()  # noqa: SIM905
_WITH_A_PLACE = (large, small, percentile, quartile, percentile_exclusive, quartile_exclusive)


def total_named(name: str, arrays: Sequence[Array]) -> float:
    counting: dict[str, Callable[..., float]] = {"COUNT": count, "COUNTA": counta, "SUM": sum_}
    if name in counting:
        return counting[name](*arrays)
    return next(statistic for names, statistic in _STATISTICS.items() if name in names.split())(numbers(*arrays))


@function()
def subtotal(code: int, first: Area, *further: Area) -> float:
    require(1 <= code <= 11 or 101 <= code <= 111)
    arrays = [_visible(area, hidden=code > 100, totals=True, errors=False) for area in (first, *further)]
    return total_named(_BY_CODE[code % 100 - 1], arrays)


@function()
def aggregate(code: int, options: int, first: Block, *further: Operand) -> float:
    require(1 <= code <= len(_BY_CODE) + len(_WITH_A_PLACE) and 0 <= options <= 7)
    ignored = {"hidden": bool(options & 1), "errors": bool(options & 2), "totals": options < 4}
    if code <= len(_BY_CODE):
        return total_named(_BY_CODE[code - 1], [_visible(block(cells), **ignored) for cells in (first, *further)])
    if len(further) != 1:
        raise Fails(Error.VALUE)
    places = block(further[0])
    if places.height * places.width > 1:
        raise Unsupported("we calculate AGGREGATE for one place at a time")
    statistic: Callable[..., float] = _WITH_A_PLACE[code - len(_BY_CODE) - 1]
    return statistic(_visible(first, **ignored), conversion.number(places.at(0, 0)))


def _visible(cells: Block, *, hidden: bool, totals: bool, errors: bool) -> Array:
    """Its values, with those that are to be ignored made empty."""
    array = cells.array
    spend(3 * len(array.cells))
    values = [None if errors and type(value) is Error else value for value in array.cells]
    if isinstance(cells, Area):
        grid = cells.grid
        skipped = grid.hidden_rows if hidden else grid.filtered_rows
        for position in range(len(values)):
            row, column = cells.top + position // cells.width, cells.left + position % cells.width
            formula = (grid.formula(row, column) or "").upper() if totals else ""
            if row in skipped or "SUBTOTAL(" in formula or "AGGREGATE(" in formula:
                values[position] = None
    return Array(values, array.width, array.height)

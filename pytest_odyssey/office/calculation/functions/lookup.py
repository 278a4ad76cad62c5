"""Finding a value, and picking cells by their place."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import block, function
from pytest_odyssey.office.calculation.functions.conditional import has_wildcard, wildcard
from pytest_odyssey.office.calculation.syntax import column_letters
from pytest_odyssey.office.calculation.values import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    Array,
    Block,
    Error,
    Fails,
    Operand,
    Plain,
    Unsupported,
    Value,
    require,
    spend,
)


@dataclass
class _Series:
    """The values of one type in a row or a column. A search passes over all others."""

    ranks: list[Any] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    ascends: bool = True


def _index(line: Array) -> dict[Any, list[int]]:
    return line.positions(conversion.identity)


def _by_type(line: Array) -> dict[type, _Series]:
    spend(10 * len(line.cells))
    found: dict[type, _Series] = defaultdict(_Series)
    for position, value in enumerate(line.cells):
        if value is not None and not isinstance(value, Error):
            found[type(value)].ranks.append(conversion.rank(value))
            found[type(value)].positions.append(position)
    for series in found.values():
        series.ascends = all(one <= following for one, following in pairwise(series.ranks))
    return found


def _last_of(line: Array, position: int) -> int:
    """The last stored cell stands for all those below it."""
    return position + line.repeats if position == len(line.cells) - 1 else position


def _exactly(wanted: Value, line: Array, *, wildcards: bool = True, backward: bool = False) -> int:
    if wildcards and has_wildcard(wanted):
        spend(3 * len(line.cells))
        pattern = wildcard(wanted)
        positions = [at for at, value in enumerate(line.cells) if type(value) is str and pattern.match(value)]
    else:
        positions = line.derived(_index).get(conversion.identity(wanted), [])
    require(positions, Error.NOT_AVAILABLE)
    return _last_of(line, positions[-1]) if backward else positions[0]


def _in_sorted(wanted: Plain, line: Array, *, descending: bool = False) -> int:
    """The last value that is not past the wanted one."""
    series = line.derived(_by_type)[float if wanted is None else type(wanted)]
    limit = conversion.rank(0.0 if wanted is None else wanted)
    if series.ascends and not descending:
        count = bisect_right(series.ranks, limit)
    else:
        spend(2 * len(series.ranks))
        fits = [rank >= limit if descending else rank <= limit for rank in series.ranks]
        count = len(fits) - fits[::-1].index(True) if any(fits) else 0
        if not all(fits[1:count]):  # the first may be a heading
            raise Unsupported("it looks for the nearest match in cells that are not sorted; FALSE or 0 matches exactly")
    require(count, Error.NOT_AVAILABLE)
    return _last_of(line, series.positions[count - 1])


def _position(wanted: Plain, line: Array, is_sorted: bool) -> int:
    if is_sorted:
        return _in_sorted(wanted, line)
    require(wanted is not None, Error.NOT_AVAILABLE)
    return _exactly(wanted, line)


@function()
def vlookup(wanted: Plain, table: Block, column: int, is_sorted: bool = True) -> Value:
    require(column >= 1)
    row = _position(wanted, table.part(0, 0, table.height, 1).array, is_sorted)
    require(column <= table.width, Error.REFERENCE)
    return table.at(row, column - 1)


@function()
def hlookup(wanted: Plain, table: Block, row: int, is_sorted: bool = True) -> Value:
    require(row >= 1)
    column = _position(wanted, table.part(0, 0, 1, table.width).array, is_sorted)
    require(row <= table.height, Error.REFERENCE)
    return table.at(row - 1, column)


@function()
def lookup(wanted: Plain, keys: Block, results: Block | None = None) -> Value:
    if keys.width > keys.height:
        searched, last = keys.part(0, 0, 1, keys.width), keys.part(keys.height - 1, 0, 1, keys.width)
    else:
        searched, last = keys.part(0, 0, keys.height, 1), keys.part(0, keys.width - 1, keys.height, 1)
    position, line = _in_sorted(wanted, searched.array), results or last
    if 1 not in (line.height, line.width) or position >= line.height * line.width:
        raise Unsupported("we calculate LOOKUP only where its results are one line, as long as its keys")
    return line.at(*divmod(position, line.width))


@function()
def match(wanted: Plain, line: Array, order: int = 1) -> float:
    require(1 in (line.height, line.width), Error.NOT_AVAILABLE)
    return 1 + (_in_sorted(wanted, line, descending=True) if order < 0 else _position(wanted, line, order > 0))


@function()
def xmatch(wanted: Plain, line: Array, mode: int = 0, direction: int = 1) -> float:
    """Mode 0 is exact, -1 or 1 takes the next smaller or larger, and 2 has wildcards."""
    require(1 in (line.height, line.width) and mode in (-1, 0, 1, 2) and direction in (-2, -1, 1, 2))
    nearest: Value = wanted
    if mode in (-1, 1) and wanted is not None:
        ordered, limit = line.derived(_sorted_values), conversion.rank(wanted)
        if mode < 0:
            at = bisect_right(ordered, limit, key=conversion.rank) - 1
        else:
            at = bisect_left(ordered, limit, key=conversion.rank)
        require(0 <= at < len(ordered), Error.NOT_AVAILABLE)
        nearest = ordered[at]
    return 1 + _exactly(nearest, line, wildcards=mode == 2, backward=direction == -1)


def _sorted_values(line: Array) -> list[Value]:
    spend(10 * len(line.cells))
    return sorted((value for value in line.cells if type(value) in (float, str, bool)), key=conversion.rank)


@function()
def xlookup(
    wanted: Plain,
    keys: Array,
    results: Block,
    missing: Operand = Error.NOT_AVAILABLE,
    mode: int = 0,
    direction: int = 1,
) -> Operand:
    runs_down = keys.width == 1 and keys.height == results.height
    require(runs_down or (keys.height == 1 and keys.width == results.width))
    try:
        position = int(xmatch(wanted, keys, mode, direction)) - 1
    except Fails as failure:
        return missing if failure.error is Error.NOT_AVAILABLE else failure.error
    return results.part(position, 0, 1, results.width) if runs_down else results.part(0, position, results.height, 1)


@function()
def index(cells: Block, row: int, column: int | None = None) -> Block:
    """0 takes the whole column, or the whole row."""
    if column is None:
        row, column = (0, row) if cells.height == 1 else (row, 0)
    require(row >= 0 and column >= 0)
    require(row <= cells.height and column <= cells.width, Error.REFERENCE)
    return cells.part(max(row - 1, 0), max(column - 1, 0), 1 if row else cells.height, 1 if column else cells.width)


@function()
def offset(area: Area, down: int, across: int, height: int | None = None, width: int | None = None) -> Area:
    """A negative height or width reaches up, or to the left."""
    height, width = area.height if height is None else height, area.width if width is None else width
    require(height and width, Error.REFERENCE)
    return area.part(down + min(height + 1, 0), across + min(width + 1, 0), abs(height), abs(width))


@function()
def rows(cells: Operand) -> float:
    return block(cells).height


@function()
def columns(cells: Operand) -> float:
    return block(cells).width


@function()
def address(row: int, column: int, fixing: int = 1, is_a1: bool = True, sheet: str | None = None) -> str:
    require(1 <= row <= LAST_ROW and 1 <= column <= LAST_COLUMN and 1 <= fixing <= 4)
    if not is_a1:
        raise Unsupported("we calculate ADDRESS only as A1 is written")
    cell = f"{'$' * (fixing in (1, 3))}{column_letters(column)}{'$' * (fixing in (1, 2))}{row}"
    if sheet is None:
        return cell
    return f"{sheet}!{cell}" if sheet.isidentifier() else "'{}'!{}".format(sheet.replace("'", "''"), cell)


@function()
def hyperlink(target: Plain, label: Value = None) -> Value:
    return target if label is None else label

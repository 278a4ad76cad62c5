"""These functions find a value, or pick cells by their place: VLOOKUP, MATCH, INDEX, OFFSET and the like.

A line is an array of one row or one column. Positions in it count from 0 here, and from 1 in a formula.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` counts work against the calculation's limit.

An `Array` may store only its top rows in `cells`. The last of them then repeats down to its full height, so that a
whole column such as B:B is cheap.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.addresses import LAST_COLUMN, LAST_ROW, column_letters, quoted_sheet
from pytest_odyssey.office.calculation.function import block, function
from pytest_odyssey.office.calculation.functions.conditional import has_wildcard, wildcard
from pytest_odyssey.office.calculation.values import (
    Area,
    Array,
    Block,
    Error,
    FormulaError,
    Operand,
    Plain,
    Unsupported,
    Value,
    require,
    spend,
)

# The modes and directions of XMATCH and XLOOKUP. We treat their binary searches, 2 and -2, as a search from the start.
_EXACT, _NEXT_SMALLER, _NEXT_LARGER, _WILDCARDS = 0, -1, 1, 2
_DIRECTIONS = (1, -1, 2, -2)
_FROM_THE_END = -1


@dataclass
class _ValuesOfType:
    """These are the values of one type in a line. A search for the nearest match ignores all others."""

    ranks: list[Any] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    ascend: bool = True


def _positions_by_value(line: Array) -> dict[Any, list[int]]:
    return line.positions(conversion.identity)


def _values_by_type(line: Array) -> dict[type, _ValuesOfType]:
    spend(10 * len(line.cells))
    by_type: dict[type, _ValuesOfType] = defaultdict(_ValuesOfType)
    for position, value in enumerate(line.cells):
        if value is not None and not isinstance(value, Error):
            by_type[type(value)].ranks.append(conversion.rank(value))
            by_type[type(value)].positions.append(position)
    for values in by_type.values():
        values.ascend = all(rank <= next_rank for rank, next_rank in pairwise(values.ranks))
    return by_type


def _last_repeat(line: Array, position: int) -> int:
    """Return the last position that a stored cell stands for. The final one stands for all those below it."""
    return position + line.repeats if position == len(line.cells) - 1 else position


def _find_exact(wanted: Value, line: Array, *, wildcards: bool = True, backward: bool = False) -> int:
    if wildcards and has_wildcard(wanted):
        spend(3 * len(line.cells))
        pattern = wildcard(wanted)
        positions = [index for index, value in enumerate(line.cells) if type(value) is str and pattern.match(value)]
    else:
        positions = line.derived(_positions_by_value).get(conversion.identity(wanted), [])
    require(positions, Error.NOT_AVAILABLE)
    return _last_repeat(line, positions[-1]) if backward else positions[0]


def _find_nearest(wanted: Plain, line: Array, *, descending: bool = False) -> int:
    """Return the position of the last value, in a sorted line, that is not past the wanted one."""
    if wanted is None:
        wanted = 0.0
    values = line.derived(_values_by_type)[type(wanted)]
    limit = conversion.rank(wanted)
    if values.ascend and not descending:
        count = bisect_right(values.ranks, limit)
    else:
        spend(2 * len(values.ranks))
        fits = [rank >= limit if descending else rank <= limit for rank in values.ranks]
        count = _count_to_last_true(fits)
        # On unsorted values Excel's answer depends on its search. Only the first, a heading, may be out of order.
        if not all(fits[1:count]):
            raise Unsupported("it looks for the nearest match in cells that are not sorted; FALSE or 0 matches exactly")
    require(count, Error.NOT_AVAILABLE)
    return _last_repeat(line, values.positions[count - 1])


def _count_to_last_true(flags: list[bool]) -> int:
    """Return how many flags there are up to and including the last true one."""
    if not any(flags):
        return 0
    trailing_false = list(reversed(flags)).index(True)
    return len(flags) - trailing_false


def _find(wanted: Plain, line: Array, is_sorted: bool) -> int:
    if is_sorted:
        return _find_nearest(wanted, line)
    require(wanted is not None, Error.NOT_AVAILABLE)
    return _find_exact(wanted, line)


def _is_line(cells: Block) -> bool:
    return cells.height == 1 or cells.width == 1


def _row_of(cells: Block, row: int) -> Block:
    return cells.part(row, 0, 1, cells.width)


def _column_of(cells: Block, column: int) -> Block:
    return cells.part(0, column, cells.height, 1)


@function()
def vlookup(wanted: Plain, table: Block, column: int, is_sorted: bool = True) -> Value:
    require(column >= 1)
    row = _find(wanted, _column_of(table, 0).array, is_sorted)
    require(column <= table.width, Error.REFERENCE)
    return table.at(row, column - 1)


@function()
def hlookup(wanted: Plain, table: Block, row: int, is_sorted: bool = True) -> Value:
    require(row >= 1)
    column = _find(wanted, _row_of(table, 0).array, is_sorted)
    require(row <= table.height, Error.REFERENCE)
    return table.at(row - 1, column)


@function()
def lookup(wanted: Plain, keys: Block, results: Block | None = None) -> Value:
    """LOOKUP searches along the longer side of `keys`. With no `results`, it answers from the opposite edge."""
    if keys.width > keys.height:
        searched = _row_of(keys, 0)
        opposite = _row_of(keys, keys.height - 1)
    else:
        searched = _column_of(keys, 0)
        opposite = _column_of(keys, keys.width - 1)
    position = _find_nearest(wanted, searched.array)
    line = results or opposite
    if not _is_line(line) or position >= line.height * line.width:
        raise Unsupported("we calculate LOOKUP only where its results are one line, as long as its keys")
    row, column = divmod(position, line.width)
    return line.at(row, column)


@function()
def match(wanted: Plain, line: Array, order: int = 1) -> float:
    """An order of 0 matches exactly. 1 says that the line ascends, and -1 that it descends."""
    require(_is_line(line), Error.NOT_AVAILABLE)
    if order < 0:
        return 1 + _find_nearest(wanted, line, descending=True)
    return 1 + _find(wanted, line, is_sorted=order > 0)


@function()
def xmatch(wanted: Plain, line: Array, mode: int = _EXACT, direction: int = 1) -> float:
    require(_is_line(line) and mode in (_EXACT, _NEXT_SMALLER, _NEXT_LARGER, _WILDCARDS) and direction in _DIRECTIONS)
    nearest: Value = wanted
    if mode in (_NEXT_SMALLER, _NEXT_LARGER) and wanted is not None:
        ordered = line.derived(_sorted_values)
        limit = conversion.rank(wanted)
        if mode == _NEXT_SMALLER:
            position = bisect_right(ordered, limit, key=conversion.rank) - 1
        else:
            position = bisect_left(ordered, limit, key=conversion.rank)
        require(0 <= position < len(ordered), Error.NOT_AVAILABLE)
        nearest = ordered[position]
    return 1 + _find_exact(nearest, line, wildcards=mode == _WILDCARDS, backward=direction == _FROM_THE_END)


def _sorted_values(line: Array) -> list[Value]:
    spend(10 * len(line.cells))
    return sorted((value for value in line.cells if type(value) in (float, str, bool)), key=conversion.rank)


@function()
def xlookup(
    wanted: Plain,
    keys: Array,
    results: Block,
    missing: Operand = Error.NOT_AVAILABLE,
    mode: int = _EXACT,
    direction: int = 1,
) -> Operand:
    runs_down = keys.width == 1 and keys.height == results.height
    runs_across = keys.height == 1 and keys.width == results.width
    require(runs_down or runs_across)
    try:
        position = int(xmatch(wanted, keys, mode, direction)) - 1
    except FormulaError as failure:
        return missing if failure.error is Error.NOT_AVAILABLE else failure.error
    return _row_of(results, position) if runs_down else _column_of(results, position)


@function()
def index(cells: Block, row: int, column: int | None = None) -> Block:
    """A row of 0 takes the whole column, and a column of 0 the whole row."""
    if column is None and cells.height == 1:  # in a single row, the only index counts columns
        row, column = 0, row
    elif column is None:
        column = 0
    require(row >= 0 and column >= 0)
    require(row <= cells.height and column <= cells.width, Error.REFERENCE)
    top, height = (row - 1, 1) if row else (0, cells.height)
    left, width = (column - 1, 1) if column else (0, cells.width)
    return cells.part(top, left, height, width)


@function()
def offset(area: Area, down: int, across: int, height: int | None = None, width: int | None = None) -> Area:
    """A negative height reaches up from the new corner, and a negative width to the left."""
    if height is None:
        height = area.height
    if width is None:
        width = area.width
    require(height != 0 and width != 0, Error.REFERENCE)
    if height < 0:
        down += height + 1
    if width < 0:
        across += width + 1
    return area.part(down, across, abs(height), abs(width))


@function()
def rows(cells: Operand) -> float:
    return block(cells).height


@function()
def columns(cells: Operand) -> float:
    return block(cells).width


_ADDRESS_FORMS = {1: "${column}${row}", 2: "{column}${row}", 3: "${column}{row}", 4: "{column}{row}"}


@function()
def address(row: int, column: int, form: int = 1, is_a1: bool = True, sheet: str | None = None) -> str:
    require(1 <= row <= LAST_ROW and 1 <= column <= LAST_COLUMN and form in _ADDRESS_FORMS)
    if not is_a1:
        raise Unsupported("we calculate ADDRESS only as A1 is written")
    cell = _ADDRESS_FORMS[form].format(column=column_letters(column), row=row)
    if sheet is None:
        return cell
    if not sheet.isidentifier():
        sheet = quoted_sheet(sheet)
    return f"{sheet}!{cell}"


@function()
def hyperlink(target: Plain, label: Value = None) -> Value:
    return target if label is None else label

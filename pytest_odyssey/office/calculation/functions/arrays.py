"""These functions make an array: FILTER, SORT, UNIQUE, VSTACK and the like.

Each is written for rows. It serves columns by transposing its arguments and its result.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` and `reserve` count work and memory against the
calculation's limits.

An `Array` may store only its top rows in `cells`. The last of them then repeats down to its full height, so that a
whole column such as B:B is cheap.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function, in_pairs
from pytest_odyssey.office.calculation.values import Array, Error, Operand, Unsupported, require, reserve, spend


def padded(row: Sequence[Any], width: int) -> list[Any]:
    """Fill a short row up with #N/A, as Excel does."""
    return list(row) + [Error.NOT_AVAILABLE] * (width - len(row))


@function()
def transpose(array: Array) -> Array:
    return array.transposed()


@function()
def mmult(left: Array, right: Array) -> Array:
    require(left.width == right.height)
    for array in (left, right):
        array.require_no_error()
        require(len(array.stored_numbers) == len(array.cells))
    reserve(left.height * right.width)
    spend(2 * left.height * right.width * left.width)
    columns = right.transposed().rows()
    products = []
    for row in left.rows():
        products.append([math.fsum(map(operator.mul, row, column)) for column in columns])
    return Array.of_rows(products)


@function()
def sequence(height: int = 1, width: int = 1, start: float = 1.0, step: float = 1.0) -> Array:
    require(height >= 0 and width >= 0)
    reserve(height * width)
    spend(height * width)
    return Array([start + step * position for position in range(height * width)], width)


@function()
def filter_(array: Array, keep: Array, if_empty: Operand = Error.EMPTY_ARRAY) -> Operand:
    filters_rows = keep.width == 1 and keep.height == array.height
    if not filters_rows:
        require(keep.height == 1 and keep.width == array.width)
        columns = filter_(array.transposed(), keep.transposed(), if_empty=None)
        return columns.transposed() if isinstance(columns, Array) else if_empty

    # If the last stored flag is false, so are all its repeats, and they need not be written out.
    flags = keep.all_cells() if conversion.truth(keep.cells[-1]) else keep.cells
    spend(len(flags) * (1 + array.width))
    cells = []
    for row, flag in enumerate(flags):
        if conversion.truth(flag):
            cells += [array.at(row, column) for column in range(array.width)]
    return Array(cells, array.width) if cells else if_empty


@function()
def unique(array: Array, by_column: bool = False, only_once: bool = False) -> Array:
    if by_column:
        return unique(array.transposed(), only_once=only_once).transposed()
    height = min(array.stored_rows + 1, array.height)  # one repeat of the last row shows that it is not unique
    rows = array.part(0, 0, height, array.width).rows()
    spend(4 * len(array.cells))
    equal_rows = defaultdict(list)
    for row in rows:
        equal_rows[tuple(map(conversion.identity, row))].append(row)
    return Array.of_rows([group[0] for group in equal_rows.values() if len(group) == 1 or not only_once])


@function()
def sort(array: Array, column: int = 1, order: int = 1, by_column: bool = False) -> Array:
    if by_column:
        return sort(array.transposed(), column, order).transposed()
    require(1 <= column <= array.width)
    return sortby(array, array.part(0, column - 1, array.height, 1), order)


@function(repeated=(Array, int))
def sortby(array: Array, keys: Array, order: int = 1, *further: Any) -> Array:
    """An order of 1 ascends and -1 descends. Further keys and orders break ties."""
    if keys.width > 1:
        raise Unsupported("we calculate SORTBY only for keys in a column")
    rows = array.rows()
    positions = list(range(array.height))
    # Each sort is stable, so sorting by the last key first lets the first key decide.
    for key_column, direction in reversed([(keys, order), *in_pairs(further)]):
        require((key_column.height, key_column.width) == (array.height, 1) and direction in (1, -1))
        positions = _sorted(positions, key_column.all_cells(), descending=direction < 0)
    return Array.of_rows([rows[position] for position in positions])


def _sorted(positions: list[int], keys: Sequence[Any], *, descending: bool) -> list[int]:
    """Sort the positions by their keys. The sort is stable, with empty cells last in either direction."""
    if any(isinstance(key, Error) for key in keys):
        raise Unsupported("we do not sort errors")
    filled = [position for position in positions if keys[position] is not None]
    spend(20 * len(filled))
    filled.sort(key=lambda position: conversion.rank(keys[position]), reverse=descending)
    return filled + [position for position in positions if keys[position] is None]


@function()
def take(array: Array, rows: int | None = None, columns: int | None = None) -> Array:
    require(rows != 0 and columns != 0, Error.EMPTY_ARRAY)
    top, height = _taken(rows, array.height)
    left, width = _taken(columns, array.width)
    return array.part(top, left, height, width)


def _taken(count: int | None, available: int) -> tuple[int, int]:
    """Return the start and the length of what TAKE takes along one side. A negative count takes from the end."""
    if count is None:
        return 0, available
    length = min(abs(count), available)
    start = available - length if count < 0 else 0
    return start, length


@function()
def drop(array: Array, rows: int = 0, columns: int = 0) -> Array:
    """A negative count drops from the end."""
    height = array.height - abs(rows)
    width = array.width - abs(columns)
    require(height > 0 and width > 0, Error.EMPTY_ARRAY)
    return array.part(max(rows, 0), max(columns, 0), height, width)


@function()
def vstack(*arrays: Array) -> Array:
    width = max(array.width for array in arrays)
    reserve(width * sum(array.height for array in arrays))
    rows = []
    for array in arrays:
        rows += [padded(row, width) for row in array.rows()]
    return Array.of_rows(rows)


@function()
def hstack(*arrays: Array) -> Array:
    return vstack(*(array.transposed() for array in arrays)).transposed()


@function()
def choosecols(array: Array, first: int, *further: int) -> Array:
    """A negative column counts from the right."""
    require(all(1 <= abs(column) <= array.width for column in (first, *further)))
    lefts = [column - 1 if column > 0 else array.width + column for column in (first, *further)]
    return hstack(*(array.part(0, left, array.height, 1) for left in lefts))

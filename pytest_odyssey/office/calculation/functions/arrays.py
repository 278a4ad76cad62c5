"""Functions that make an array."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.values import Array, Error, Operand, Unsupported, require, reserve, spend


@function()
def transpose(array: Array) -> Array:
    return array.transposed()


@function()
def mmult(left: Array, right: Array) -> Array:
    require(left.width == right.height)
    for array in (left, right):
        conversion.plain(array.first_error)
        require(len(array.stored_numbers) == len(array.cells))
    reserve(left.height * right.width)
    spend(2 * left.height * right.width * left.width)
    columns = right.transposed().rows()
    products = [[math.fsum(map(float.__mul__, row, column)) for column in columns] for row in left.rows()]
    return Array.of_rows(products)


@function()
def sequence(height: int = 1, width: int = 1, start: float = 1.0, step: float = 1.0) -> Array:
    require(height >= 0 and width >= 0)
    reserve(height * width)
    spend(height * width)
    return Array([start + step * position for position in range(height * width)], width)


@function()
def filter_(array: Array, keep: Array, if_empty: Operand = Error.EMPTY_ARRAY) -> Operand:
    if keep.width != 1 or keep.height != array.height:
        require(keep.height == 1 and keep.width == array.width)
        columns = filter_(array.transposed(), keep.transposed(), None)
        return columns.transposed() if isinstance(columns, Array) else if_empty
    flags = keep.everything() if conversion.truth(keep.cells[-1]) else keep.cells
    spend(len(flags) * (1 + array.width))
    kept = [row for row, flag in enumerate(flags) if conversion.truth(flag)]
    cells = [array.at(row, column) for row in kept for column in range(array.width)]
    return Array(cells, array.width) if cells else if_empty


@function()
def unique(array: Array, by_column: bool = False, only_once: bool = False) -> Array:
    if by_column:
        return unique(array.transposed(), False, only_once).transposed()
    rows = array.part(0, 0, min(array.stored_rows + 1, array.height), array.width).rows()
    spend(4 * len(array.cells))
    keys = [tuple(map(conversion.identity, row)) for row in rows]
    counts = Counter(keys)
    first_rows = dict(zip(reversed(keys), reversed(rows), strict=True))
    return Array.of_rows([first_rows[key] for key, count in counts.items() if count == 1 or not only_once])


@function()
def sort(array: Array, column: int = 1, order: int = 1, by_column: bool = False) -> Array:
    if by_column:
        return sort(array.transposed(), column, order).transposed()
    require(1 <= column <= array.width)
    return sortby(array, array.part(0, column - 1, array.height, 1), order)


@function(repeated=(Array, int))
def sortby(array: Array, keys: Array, order: int = 1, *further: Any) -> Array:
    if keys.width > 1:
        raise Unsupported("we calculate SORTBY only for keys in a column")
    rows, positions = array.rows(), list(range(array.height))
    for line, direction in reversed([(keys, order), *zip(further[::2], further[1::2], strict=True)]):
        require((line.height, line.width) == (array.height, 1) and direction in (1, -1))
        positions = _sorted(positions, line.everything(), descending=direction < 0)
    return Array.of_rows([rows[position] for position in positions])


def _sorted(positions: list[int], keys: Sequence[Any], *, descending: bool) -> list[int]:
    """Stable, with empty cells last either way."""
    if any(isinstance(key, Error) for key in keys):
        raise Unsupported("we do not sort errors")
    filled = [position for position in positions if keys[position] is not None]
    spend(20 * len(filled))
    filled.sort(key=lambda position: conversion.rank(keys[position]), reverse=descending)
    return filled + [position for position in positions if keys[position] is None]


@function()
def take(array: Array, rows: int | None = None, columns: int | None = None) -> Array:
    """A negative count takes from the end."""
    require(rows != 0 and columns != 0, Error.EMPTY_ARRAY)
    height, width = min(abs(rows or array.height), array.height), min(abs(columns or array.width), array.width)
    top, left = array.height - height if (rows or 0) < 0 else 0, array.width - width if (columns or 0) < 0 else 0
    return array.part(top, left, height, width)


@function()
def drop(array: Array, rows: int = 0, columns: int = 0) -> Array:
    height, width = array.height - abs(rows), array.width - abs(columns)
    require(height > 0 and width > 0, Error.EMPTY_ARRAY)
    return array.part(max(rows, 0), max(columns, 0), height, width)


@function()
def vstack(*arrays: Array) -> Array:
    width = max(array.width for array in arrays)
    reserve(width * sum(array.height for array in arrays))
    padded = [row + [Error.NOT_AVAILABLE] * (width - len(row)) for array in arrays for row in array.rows()]
    return Array.of_rows(padded)


@function()
def hstack(*arrays: Array) -> Array:
    return vstack(*(array.transposed() for array in arrays)).transposed()


@function()
def choosecols(array: Array, first: int, *further: int) -> Array:
    require(all(1 <= abs(column) <= array.width for column in (first, *further)))
    lefts = [column - 1 if column > 0 else array.width + column for column in (first, *further)]
    return hstack(*(array.part(0, left, array.height, 1) for left in lefts))

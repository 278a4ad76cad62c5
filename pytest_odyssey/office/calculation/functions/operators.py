"""Arithmetic, comparison, and the operators that join references."""

import math
import operator
from collections.abc import Callable

from pytest_odyssey.office.calculation.conversion import rank
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.values import Area, Areas, Error, Operand, Plain, require

_NOISE = 2**-48
"""What is left of a subtraction below this share is rounding, and spreadsheets make it 0."""


@function("+")
def add(left: float, right: float) -> float:
    total = left + right
    return 0.0 if abs(total) < abs(left) * _NOISE and not total.is_integer() else total


@function("-")
def subtract(left: float, right: float) -> float:
    return add(left, -right)


@function("*")
def multiply(left: float, right: float) -> float:
    return left * right


@function("/")
def divide(left: float, right: float) -> float:
    return left / right


@function("^", "POWER")
def power(base: float, exponent: float) -> float:
    require(base or exponent > 0, Error.DIVISION if exponent else Error.NUMBER)
    if base < 0 and not exponent.is_integer() and round(1 / exponent, 9) % 2 == 1:  # an odd root
        return -math.pow(-base, exponent)
    return math.pow(base, exponent)


@function()
def negate(value: float) -> float:
    return 0.0 - value


@function("&")
def join(left: str, right: str) -> str:
    return left + right


def _comparison(holds: Callable[[object, object], bool]) -> Callable[[Plain, Plain], bool]:
    def compare(left: Plain, right: Plain) -> bool:
        if left is None:  # an empty cell is 0, empty text or FALSE, whichever it is compared with
            left = type(right)() if right is not None else 0.0
        if right is None:
            right = type(left)()
        if isinstance(left, str) and isinstance(right, str) and holds in (operator.eq, operator.ne):
            return holds(left.lower(), right.lower())
        return holds(rank(left), rank(right))

    return compare


COMPARISONS: dict[str, Callable[..., bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
for _symbol, _holds in COMPARISONS.items():
    function(_symbol)(_comparison(_holds))


@function(":")
def span(one: Area, other: Area) -> Area:
    return _between(one, other, min, max)


@function(" ")
def intersect(one: Area, other: Area) -> Area:
    return _between(one, other, max, min)


@function(",")
def unite(one: Operand, other: Area) -> Operand:
    if isinstance(one, Areas):
        return Areas((*one.areas, other))
    return Areas((one, other)) if isinstance(one, Area) else Error.VALUE


def _between(one: Area, other: Area, start: Callable[[int, int], int], end: Callable[[int, int], int]) -> Area:
    require(one.grid is other.grid)
    top, left = start(one.top, other.top), start(one.left, other.left)
    height = end(one.top + one.height, other.top + other.height) - top
    width = end(one.left + one.width, other.left + other.width) - left
    require(height > 0 and width > 0, Error.NULL)
    return Area(one.grid, top, left, height, width)

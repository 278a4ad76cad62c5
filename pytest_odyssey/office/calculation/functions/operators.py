"""These are the operators: arithmetic, comparison, and those that join references.

`@function` registers each for formulas, and the annotations say how its operands are converted. A failed `require`
gives an error value, by default #VALUE!.
"""

import math
import operator
from collections.abc import Callable

from pytest_odyssey.office.calculation.conversion import rank
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.values import Area, Areas, Error, Operand, Plain, require

_NOISE = 2**-48
"""A difference below this share of its operand is a rounding error, which spreadsheets turn into 0."""


_EMPTY_BESIDE: dict[type, Plain] = {float: 0.0, str: "", bool: False, type(None): 0.0}
"""What an empty cell counts as, by the type of the value that it is compared with."""


@function("+")
def add(left: float, right: float) -> float:
    total = left + right
    is_noise = abs(total) < abs(left) * _NOISE and not total.is_integer()
    return 0.0 if is_noise else total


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
    if base == 0:
        require(exponent != 0, Error.NUMBER)
        require(exponent > 0, Error.DIVISION)
    if base < 0 and not exponent.is_integer() and round(1 / exponent, 9) % 2 == 1:  # an odd root, as in (-8)^(1/3)
        return -math.pow(-base, exponent)
    return math.pow(base, exponent)


@function()
def negate(value: float) -> float:
    return 0.0 - value  # -value would make 0.0 into -0.0


@function("&")
def join(left: str, right: str) -> str:
    return left + right


def _comparison(holds: Callable[[object, object], bool]) -> Callable[[Plain, Plain], bool]:
    """Turn one of Python's comparisons into a spreadsheet's, which ignores case and can compare any two types."""

    def compare(left: Plain, right: Plain) -> bool:
        if left is None:
            left = _EMPTY_BESIDE[type(right)]
        if right is None:
            right = _EMPTY_BESIDE[type(left)]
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
"""The longer symbols come first, so that a condition such as "<=5" is not taken to start with <."""
for _symbol, _holds in COMPARISONS.items():
    function(_symbol)(_comparison(_holds))


@function(":")
def span(one: Area, other: Area) -> Area:
    """Return the smallest area that covers both."""
    return _combine(one, other, pick_start=min, pick_end=max)


@function(" ")
def intersect(one: Area, other: Area) -> Area:
    return _combine(one, other, pick_start=max, pick_end=min)


@function(",")
def unite(one: Operand, other: Area) -> Operand:
    if isinstance(one, Areas):
        return Areas((*one.areas, other))
    if isinstance(one, Area):
        return Areas((one, other))
    return Error.VALUE


def _combine(one: Area, other: Area, pick_start: Callable[..., int], pick_end: Callable[..., int]) -> Area:
    """Make an area, of which each edge is picked from the same edges of two others."""
    require(one.grid is other.grid)
    top = pick_start(one.top, other.top)
    left = pick_start(one.left, other.left)
    height = pick_end(one.top + one.height, other.top + other.height) - top
    width = pick_end(one.left + one.width, other.left + other.width) - left
    require(height > 0 and width > 0, Error.NULL)
    return Area(one.grid, top, left, height, width)

"""These functions round a number, or calculate with one: ROUND, MOD, LOG and the like.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!.
"""

import math
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context, Decimal

from pytest_odyssey.office.calculation.conversion import significant
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.functions.operators import subtract
from pytest_odyssey.office.calculation.values import Error, require

_MOST_DIGITS = 330
"""No float has a digit further than this from the decimal point."""


def rounded(value: float, digits: int, rounding: str = ROUND_HALF_UP) -> float:
    """Round in decimal, as Excel does, so that 2.675 rounds up although the float is just below it."""
    digits = max(min(digits, _MOST_DIGITS), -_MOST_DIGITS)
    unit = Decimal(1).scaleb(-digits)
    result = Context(prec=2 * _MOST_DIGITS, rounding=rounding).quantize(Decimal(f"{value:.15g}"), unit)
    return float(result) + 0.0  # adding 0.0 turns -0.0 into 0.0


@function()
def round_(value: float, digits: int) -> float:
    return rounded(value, digits)


@function()
def roundup(value: float, digits: int) -> float:
    return rounded(value, digits, ROUND_UP)


@function()
def rounddown(value: float, digits: int) -> float:
    return rounded(value, digits, ROUND_DOWN)


@function()
def trunc(value: float, digits: int = 0) -> float:
    return rounded(value, digits, ROUND_DOWN)


@function()
def int_(value: float) -> float:
    return math.floor(significant(value))


@function()
def mod(value: float, divisor: float) -> float:
    if value.is_integer() and divisor.is_integer():
        return value % divisor
    return subtract(value, divisor * int_(value / divisor))


@function()
def quotient(value: float, divisor: float) -> float:
    return math.trunc(significant(value / divisor))


def _multiple(value: float, step: float, to_whole: Callable[[float], float]) -> float:
    """Round to a multiple of `step`. `to_whole` decides in which direction."""
    if not step:
        return 0.0
    steps = to_whole(significant(value / step))
    return significant(steps * step)


@function()
def mround(value: float, step: float) -> float:
    require(value * step >= 0, Error.NUMBER)
    return _multiple(value, step, lambda times: rounded(times, 0))


@function()
def ceiling(value: float, step: float) -> float:
    require(value <= 0 or step >= 0, Error.NUMBER)
    return _multiple(value, step, math.ceil)


@function()
def floor(value: float, step: float) -> float:
    require(value <= 0 or step >= 0, Error.NUMBER)
    require(step or not value, Error.DIVISION)
    return _multiple(value, step, math.floor)


@function("CEILING.MATH")
def ceiling_math(value: float, step: float = 1.0, away_from_zero: bool = False) -> float:
    return _multiple(value, abs(step), math.floor if away_from_zero and value < 0 else math.ceil)


@function("FLOOR.MATH")
def floor_math(value: float, step: float = 1.0, toward_zero: bool = False) -> float:
    return _multiple(value, abs(step), math.ceil if toward_zero and value < 0 else math.floor)


@function("CEILING.PRECISE")
def ceiling_precise(value: float, step: float = 1.0) -> float:
    return ceiling_math(value, step)


@function("FLOOR.PRECISE")
def floor_precise(value: float, step: float = 1.0) -> float:
    return floor_math(value, step)


@function()
def even(value: float) -> float:
    return math.copysign(_multiple(abs(value), 2.0, math.ceil), value)


@function()
def odd(value: float) -> float:
    magnitude = even(abs(value) + 1) - 1
    return -magnitude if value < 0 else magnitude


@function()
def sign(value: float) -> float:
    return math.copysign(1.0, value) if value else 0.0


@function()
def pi() -> float:
    return math.pi


@function()
def log(value: float, base: float = 10.0) -> float:
    return math.log10(value) / math.log10(base)


@function()
def atan2(x: float, y: float) -> float:
    require(x or y, Error.DIVISION)
    return math.atan2(y, x)  # Excel takes the two in the other order


def _of_one_number(calculate: Callable[[float], float]) -> Callable[[float], float]:
    """Give a function of `math` the annotations that say how to convert its argument."""

    def annotated(value: float) -> float:
        return calculate(value)

    return annotated


_SAME_AS_IN_MATH = ["sqrt", "exp", "log10", "radians", "degrees"]
_SAME_AS_IN_MATH += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]

function("ABS")(_of_one_number(math.fabs))
function("LN")(_of_one_number(math.log))
for _name in _SAME_AS_IN_MATH:
    function(_name.upper())(_of_one_number(getattr(math, _name)))

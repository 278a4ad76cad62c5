"""These functions combine booleans, choose between values, and ask what a value is: AND, IFS, ISBLANK and the like.

The IF, CHOOSE, IFERROR and IFNA here are used only when their first argument is an array. For a single value, the
module `evaluation` works out just the branch that is needed.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` counts work against the calculation's limit.
"""

from collections.abc import Callable

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function, in_pairs
from pytest_odyssey.office.calculation.functions.totals import arrays_and_values
from pytest_odyssey.office.calculation.values import (
    Area,
    Areas,
    Array,
    Error,
    Operand,
    Plain,
    Unsupported,
    Value,
    require,
    spend,
)


@function()
def if_(condition: bool, then: Value, otherwise: Value) -> Value:
    chosen = then if condition else otherwise
    return 0.0 if chosen is None else chosen


@function()
def choose(choice: int, *options: Value) -> Value:
    require(1 <= choice <= len(options))
    return options[choice - 1]


@function()
def iferror(value: Value, instead: Value) -> Value:
    return instead if isinstance(value, Error) else value


@function()
def ifna(value: Value, instead: Value) -> Value:
    return instead if value is Error.NOT_AVAILABLE else value


@function(repeated=(Value, Value))
def ifs(*cases: Value) -> Value:
    for condition, result in in_pairs(cases):
        if conversion.truth(condition):
            return result
    return Error.NOT_AVAILABLE


@function()
def switch(value: Plain, first_case: Value, first_result: Value, *further: Value) -> Value:
    for case, result in [(first_case, first_result), *in_pairs(further)]:
        if conversion.identity(conversion.plain(case)) == conversion.identity(value):
            return result
    has_default = len(further) % 2 == 1
    return further[-1] if has_default else Error.NOT_AVAILABLE


def _truths(operands: tuple[Operand, ...]) -> list[bool]:
    """Return the booleans among the arguments. In a range, text and empty cells are ignored."""
    truths = []
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            # An array's last stored row may repeat many times, as in B:B. XOR needs only to know whether that is an
            # odd or an even number of times, so at most two repeats are written out.
            repeats = 1 if argument.repeats % 2 else min(argument.repeats, 2)
            cells = argument.down_to(argument.stored_rows + repeats)
            spend(len(cells))
            truths += [conversion.truth(value) for value in cells if value is not None and not isinstance(value, str)]
        else:
            truths.append(conversion.truth(argument))
    require(truths)
    return truths


@function()
def and_(*operands: Operand) -> bool:
    return all(_truths(operands))


@function()
def or_(*operands: Operand) -> bool:
    return any(_truths(operands))


@function()
def xor(*operands: Operand) -> bool:
    return sum(_truths(operands)) % 2 == 1


@function()
def not_(value: bool) -> bool:
    return not value


@function()
def true() -> bool:
    return True


@function()
def false() -> bool:
    return False


@function()
def na() -> Value:
    return Error.NOT_AVAILABLE


@function()
def iseven(value: int) -> bool:
    return value % 2 == 0


@function()
def isodd(value: int) -> bool:
    return value % 2 == 1


@function()
def isformula(area: Area) -> bool:
    if area.height * area.width > 1:
        raise Unsupported("we calculate ISFORMULA for one cell")
    return area.grid.formula(area.top, area.left) is not None


@function()
def isref(operand: Operand) -> bool:
    return isinstance(operand, Area | Areas)


@function()
def n(value: Plain) -> float:
    return 0.0 if isinstance(value, str) else conversion.number(value)


@function()
def t(value: Plain) -> str:
    return value if isinstance(value, str) else ""


# The numbers that Excel's TYPE and ERROR.TYPE return.
_TYPE_CODES = {float: 1, type(None): 1, str: 2, bool: 4, Error: 16}
_ERROR_CODES = {error: code for code, error in enumerate(Error, 1)} | {Error.EMPTY_ARRAY: 14}


@function()
def type_(value: Value) -> float:
    return _TYPE_CODES[type(value)]


@function("ERROR.TYPE")
def error_type(value: Value) -> Value:
    if not isinstance(value, Error):
        return Error.NOT_AVAILABLE
    return float(_ERROR_CODES[value])


def _annotated(test: Callable[[Value], bool]) -> Callable[[Value], bool]:
    """Give a lambda the annotations that say how to convert its argument."""

    def annotated(value: Value) -> bool:
        return test(value)

    return annotated


_TYPE_TESTS: dict[str, Callable[[Value], bool]] = {
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, float),
    "ISTEXT": lambda value: isinstance(value, str),
    "ISNONTEXT": lambda value: not isinstance(value, str),
    "ISLOGICAL": lambda value: isinstance(value, bool),
    "ISERROR": lambda value: isinstance(value, Error),
    "ISERR": lambda value: isinstance(value, Error) and value is not Error.NOT_AVAILABLE,
    "ISNA": lambda value: value is Error.NOT_AVAILABLE,
}
for _name, _test in _TYPE_TESTS.items():
    function(_name)(_annotated(_test))

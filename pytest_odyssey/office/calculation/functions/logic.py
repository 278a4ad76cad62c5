"""Truths, choices, and questions about a value.

IF, CHOOSE, IFERROR and IFNA are here for an array of cases. For one case, the evaluation takes just the branch needed.
"""

from collections.abc import Callable
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.functions.totals import unpacked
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
def ifs(*pairs: Any) -> Value:
    cases = zip(pairs[::2], pairs[1::2], strict=True)
    return next((value for condition, value in cases if conversion.truth(condition)), Error.NOT_AVAILABLE)


@function()
def switch(value: Plain, first_case: Value, first_result: Value, *further: Value) -> Value:
    for case, result in zip((first_case, *further[::2]), (first_result, *further[1::2]), strict=False):
        if conversion.identity(conversion.plain(case)) == conversion.identity(value):
            return result
    return further[-1] if len(further) % 2 else Error.NOT_AVAILABLE


def _truths(operands: tuple[Operand, ...]) -> list[bool]:
    found = []
    for item in unpacked(operands):
        if isinstance(item, Array):
            cells = item.down_to(item.stored_rows + min(item.repeats, 2 - item.repeats % 2))  # as odd, for XOR
            spend(len(cells))
            found += [conversion.truth(value) for value in cells if value is not None and not isinstance(value, str)]
        else:
            found.append(conversion.truth(item))
    require(found)
    return found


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


@function()
def type_(value: Value) -> float:
    return {str: 2, bool: 4, Error: 16}.get(type(value), 1)


@function("ERROR.TYPE")
def error_type(value: Value) -> Value:
    if not isinstance(value, Error):
        return Error.NOT_AVAILABLE
    return 14.0 if value is Error.EMPTY_ARRAY else list(Error).index(value) + 1.0


def _question(holds: Callable[[Value], bool]) -> Callable[[Value], bool]:
    def typed(value: Value) -> bool:
        return holds(value)

    return typed


_QUESTIONS: dict[str, Callable[[Value], bool]] = {
    "ISBLANK": lambda value: value is None,
    "ISNUMBER": lambda value: isinstance(value, float),
    "ISTEXT": lambda value: isinstance(value, str),
    "ISNONTEXT": lambda value: not isinstance(value, str),
    "ISLOGICAL": lambda value: isinstance(value, bool),
    "ISERROR": lambda value: isinstance(value, Error),
    "ISERR": lambda value: isinstance(value, Error) and value is not Error.NOT_AVAILABLE,
    "ISNA": lambda value: value is Error.NOT_AVAILABLE,
}
for _name, _holds in _QUESTIONS.items():
    function(_name)(_question(_holds))

"""These functions of finance and statistics are handed to the IronCalc library.

IronCalc gets plain values, for one call at a time, and so never meets the ranges that it would get wrong.

A failed `require` gives an error value, by default #VALUE!. `spend` counts work against the calculation's limit.

An `Array` may store only its top rows in `cells`. The last of them then repeats down to its full height, so that a
whole column such as B:B is cheap.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.addresses import cell_name
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.functions.totals import numbers
from pytest_odyssey.office.calculation.values import (
    CONTEXT,
    ERRORS_BY_TEXT,
    Array,
    Error,
    Operand,
    Unsupported,
    Value,
    require,
    spend,
)

_STEPS_FOR_A_CALL = 500
_STEPS_FOR_A_CELL = 30


@dataclass(frozen=True, eq=False)
class _ParameterKind:
    """A kind of parameter says how its argument is converted, and how large it may be."""

    annotation: Any
    largest: float | None = None
    """The bound on the argument. IronCalc is native code, which nothing could stop once it had begun a long loop."""


_NUMBER = _ParameterKind(float, largest=1e15)
_COUNT = _ParameterKind(float, largest=1e5)
"""A number that the function may count up to."""
_DATE = _ParameterKind(date)
_TEXT = _ParameterKind(str)
_BOOLEAN = _ParameterKind(bool)
_ARRAY = _ParameterKind(Array)
_PAIRED = _ParameterKind(Array)
"""One of two arrays whose cells belong together. They are the last two parameters."""
_NUMBERS = _ParameterKind(Operand)
"""Any number of numbers and ranges. It is the last parameter."""


def _delegate(names: str, required: Sequence[_ParameterKind], optional: Sequence[_ParameterKind] = ()) -> None:
    """Register each of the functions, whose names are separated by spaces, with these parameters."""
    for name in names.split():
        function(name)(_python_function(name, [*required, *optional], len(required)))


def _python_function(name: str, kinds: list[_ParameterKind], required_count: int) -> Callable[..., Value]:
    """Make a function that calls IronCalc, with the signature from which `Function` learns its parameters."""

    def call(*arguments: Any) -> Value:
        if kinds[-1] is _NUMBERS:
            fixed_count = len(kinds) - 1
            cells: list[Any] = numbers(*arguments[fixed_count:])
            arguments = (*arguments[:fixed_count], Array(cells or [None]))
        elif kinds[-1] is _PAIRED:
            *others, first, second = arguments
            arguments = (*others, *_complete_pairs(first, second))
        return _calculate(name, kinds, arguments)

    parameters = []
    for index, kind in enumerate(kinds):
        passing = inspect.Parameter.VAR_POSITIONAL if kind is _NUMBERS else inspect.Parameter.POSITIONAL_ONLY
        default = inspect.Parameter.empty if index < required_count else None
        parameters.append(inspect.Parameter(f"p{index}", passing, default=default, annotation=kind.annotation))
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call


def _complete_pairs(first: Array, second: Array) -> tuple[Array, Array]:
    """Return the two arrays without the positions at which either has no number."""
    first.require_no_error()
    second.require_no_error()
    require(first.height * first.width == second.height * second.width, Error.NOT_AVAILABLE)
    if first.repeated_numbers or second.repeated_numbers or first.width != second.width:
        first_cells, second_cells = first.all_cells(), second.all_cells()
    else:  # the rows that are not stored hold no numbers
        first_cells, second_cells = first.cells, second.cells
    spend(len(first_cells))

    first_numbers, second_numbers = [], []
    for first_value, second_value in zip(first_cells, second_cells, strict=False):
        if type(first_value) is float and type(second_value) is float:
            first_numbers.append(first_value)
            second_numbers.append(second_value)
    require(first_numbers, Error.DIVISION)
    return Array(first_numbers), Array(second_numbers)


def _calculate(name: str, kinds: list[_ParameterKind], arguments: Sequence[Any]) -> Value:
    """Calculate one call in a scratch workbook, with the formula in A1 and an argument in each further column."""
    import ironcalc

    spend(_STEPS_FOR_A_CALL)
    model = ironcalc.create("call")
    sheet = 0
    setters: dict[type, Any] = {
        float: model.update_cell_with_number,
        str: model.update_cell_with_text,
        bool: model.update_cell_with_bool,
    }
    rows = max((argument.stored_rows for argument in arguments if isinstance(argument, Array)), default=1)
    references = []
    for column, (kind, argument) in enumerate(zip(kinds, arguments, strict=False), start=2):
        cells = _cells_for(name, kind, argument, rows)
        for row, value in enumerate(cells, start=1):
            if value is not None:
                setters[type(value)](sheet, row, column, value)
        if isinstance(argument, Array):
            references.append(f"{cell_name(1, column)}:{cell_name(len(cells), column)}")
        else:
            references.append(cell_name(1, column))
    # Arguments that were left out at the end are not passed, so that they take their defaults.
    while references and arguments[len(references) - 1] is None:
        references.pop()

    model.update_cell_with_formula(sheet, 1, 1, f"={name}({','.join(references)})")
    model.evaluate()
    result: Value = model.get_cell_value(sheet, 1, 1)
    if isinstance(result, str) and result.startswith("#"):
        if result not in ERRORS_BY_TEXT or result == Error.NAME.value:  # IronCalc's own failure, and not Excel's
            raise Unsupported(f"we do not calculate {name} of such values")
        return ERRORS_BY_TEXT[result]
    return result


def _cells_for(name: str, kind: _ParameterKind, argument: Any, rows: int) -> list[Any]:
    """Return the values to write in an argument's column. `rows` is as far down as any of the arrays is in use."""
    if isinstance(argument, date):
        return [conversion.serial(argument) + CONTEXT.get().days_skipped]  # the scratch workbook counts from 1900
    if isinstance(argument, Array):
        argument.require_no_error()
        cells = argument.all_cells() if argument.repeated_numbers else argument.down_to(min(rows, argument.height))
        spend(_STEPS_FOR_A_CELL * len(cells))
        return cells
    if kind.largest is not None and argument is not None:
        if abs(argument) > kind.largest:
            raise Unsupported(f"we calculate {name} only of numbers up to {kind.largest:,.0f}")
        if kind is _COUNT:
            spend(int(abs(argument)))
    return [argument]


# Finance.
_delegate("PMT FV PV NPER", [_NUMBER] * 3, optional=[_NUMBER] * 2)
_delegate("IPMT PPMT", [_NUMBER] * 4, optional=[_NUMBER] * 2)
_delegate("RATE", [_NUMBER] * 3, optional=[_NUMBER] * 3)
_delegate("NPV", [_NUMBER, _NUMBERS])
_delegate("IRR", [_ARRAY], optional=[_NUMBER])
_delegate("MIRR", [_ARRAY, _NUMBER, _NUMBER])
_delegate("XNPV", [_NUMBER, _ARRAY, _ARRAY])
_delegate("XIRR", [_ARRAY, _ARRAY], optional=[_NUMBER])
_delegate("CUMIPMT CUMPRINC", [_NUMBER, _NUMBER, _NUMBER, _COUNT, _COUNT, _NUMBER])
_delegate("SLN RRI", [_NUMBER] * 3)
_delegate("SYD", [_NUMBER] * 4)
_delegate("DB DDB", [_NUMBER, _NUMBER, _COUNT, _COUNT], optional=[_NUMBER])
_delegate("EFFECT NOMINAL", [_NUMBER] * 2)
_delegate("DAYS360", [_DATE, _DATE], optional=[_BOOLEAN])

# Whole numbers.
_delegate("FACT", [_COUNT])
_delegate("COMBIN PERMUT", [_COUNT, _COUNT])
_delegate("GCD LCM", [_NUMBERS])

# Statistics and distributions.
_delegate("GEOMEAN HARMEAN AVEDEV DEVSQ SKEW KURT", [_NUMBERS])
_delegate("TRIMMEAN", [_ARRAY, _NUMBER])
_delegate("PERCENTRANK PERCENTRANK.INC", [_ARRAY, _NUMBER], optional=[_COUNT])
_delegate("CORREL PEARSON RSQ SLOPE INTERCEPT COVAR COVARIANCE.P COVARIANCE.S", [_PAIRED, _PAIRED])
_delegate("FORECAST FORECAST.LINEAR", [_NUMBER, _PAIRED, _PAIRED])
_delegate("STANDARDIZE NORMINV NORM.INV", [_NUMBER] * 3)
_delegate("NORMDIST NORM.DIST", [_NUMBER, _NUMBER, _NUMBER, _BOOLEAN])
_delegate("NORM.S.DIST", [_NUMBER, _BOOLEAN])
_delegate("NORMSDIST NORMSINV NORM.S.INV", [_NUMBER])
_delegate("BINOM.DIST", [_COUNT, _COUNT, _NUMBER, _BOOLEAN])
_delegate("POISSON.DIST", [_COUNT, _NUMBER, _BOOLEAN])

# Numerals and units.
_delegate("ROMAN", [_COUNT])
_delegate("DEC2BIN DEC2HEX", [_NUMBER], optional=[_COUNT])
_delegate("ARABIC BIN2DEC HEX2DEC", [_TEXT])
_delegate("CONVERT", [_NUMBER, _TEXT, _TEXT])

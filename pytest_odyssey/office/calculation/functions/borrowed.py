"""Finance, distributions and the like, which IronCalc calculates.

It is handed plain values, for one call at a time, and so never meets the ranges that it would get wrong.
"""

import inspect
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.functions.totals import numbers
from pytest_odyssey.office.calculation.syntax import column_letters
from pytest_odyssey.office.calculation.values import RUN, Array, Error, Operand, Unsupported, Value, require, spend

_SIGNATURES = {
    "PMT FV PV NPER": "nnn/nn",
    "IPMT PPMT": "nnnn/nn",
    "RATE": "nnn/nnn",
    "NPV": "n*",
    "IRR": "a/n",
    "MIRR": "ann",
    "XNPV": "naa",
    "XIRR": "aa/n",
    "CUMIPMT CUMPRINC": "nnnccn",
    "SLN RRI STANDARDIZE NORMINV NORM.INV": "nnn",
    "SYD": "nnnn",
    "DB DDB": "nncc/n",
    "EFFECT NOMINAL": "nn",
    "DAYS360": "dd/b",
    "FACT": "c",
    "COMBIN PERMUT": "cc",
    "GCD LCM GEOMEAN HARMEAN AVEDEV DEVSQ SKEW KURT": "*",
    "TRIMMEAN": "an",
    "PERCENTRANK PERCENTRANK.INC": "an/c",
    "CORREL PEARSON RSQ SLOPE INTERCEPT COVAR COVARIANCE.P COVARIANCE.S": "pp",
    "FORECAST FORECAST.LINEAR": "npp",
    "NORMDIST NORM.DIST": "nnnb",
    "NORM.S.DIST": "nb",
    "NORMSDIST NORMSINV NORM.S.INV": "n",
    "BINOM.DIST": "ccnb",
    "POISSON.DIST": "cnb",
    "ROMAN": "c",
    "DEC2BIN DEC2HEX": "n/c",
    "ARABIC BIN2DEC HEX2DEC": "t",
    "CONVERT": "ntt",
}
"""A letter for each parameter, with the optional ones after a slash.

n is a number, c one that the function may count up to, d a date, t text, b a truth, a an array, p one of a pair
of arrays, and * any numbers.
"""
_ANNOTATIONS = {"n": float, "c": float, "d": date, "t": str, "b": bool, "a": Array, "p": Array, "*": Operand}
_LARGEST = {"n": 1e15, "c": 1e5}
"""It is native code, which nothing could stop once it had begun to count."""
_STEPS_FOR_A_CALL, _STEPS_FOR_A_CELL = 500, 30
_ERRORS = {error.value: error for error in Error}


def _borrowed(name: str, signature: str) -> Callable[..., Value]:
    letters, required = signature.replace("/", ""), len(signature.partition("/")[0])

    def typed(*arguments: Any) -> Value:
        if letters.endswith("*"):
            rest = numbers(*arguments[len(letters) - 1 :])
            arguments = (*arguments[: len(letters) - 1], Array([*rest] or [None]))
        if letters.endswith("pp"):
            arguments = (*arguments[:-2], *_complete_pairs(*arguments[-2:]))
        return _calculated(name, letters, arguments)

    parameters = []
    for index, letter in enumerate(letters):
        kind = inspect.Parameter.VAR_POSITIONAL if letter == "*" else inspect.Parameter.POSITIONAL_ONLY
        default = inspect.Parameter.empty if index < required else None
        parameters.append(inspect.Parameter(f"p{index}", kind, default=default, annotation=_ANNOTATIONS[letter]))
    typed.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return typed


def _complete_pairs(one: Array, other: Array) -> list[Array]:
    """Without the pairs in which either is not a number."""
    conversion.plain(one.first_error or other.first_error)
    require(one.height * one.width == other.height * other.width, Error.NOT_AVAILABLE)
    is_endless = one.repeated_numbers or other.repeated_numbers or one.width != other.width
    columns = [array.everything() if is_endless else array.cells for array in (one, other)]
    spend(len(columns[0]))
    pairs = [pair for pair in zip(*columns, strict=False) if type(pair[0]) is type(pair[1]) is float]
    require(pairs, Error.DIVISION)
    return [Array(list(values)) for values in zip(*pairs, strict=True)]


def _calculated(name: str, letters: str, arguments: Sequence[Any]) -> Value:
    import ironcalc

    spend(_STEPS_FOR_A_CALL)
    model, references = ironcalc.create("call"), []
    setters: dict[type, Any] = {
        float: model.update_cell_with_number,
        str: model.update_cell_with_text,
        bool: model.update_cell_with_bool,
    }
    rows = max([1, *(argument.stored_rows for argument in arguments if isinstance(argument, Array))])
    for column, (letter, argument) in enumerate(zip(letters, arguments, strict=False), 2):
        cells = _cells(name, letter, argument, rows)
        for row, value in enumerate(cells, 1):
            if value is not None:
                setters[type(value)](0, row, column, value)
        first = f"{column_letters(column)}1"
        references.append(f"{first}:{first[:-1]}{len(cells)}" if isinstance(argument, Array) else first)
    while arguments and arguments[len(references) - 1] is None:
        references.pop()
    model.update_cell_with_formula(0, 1, 1, f"={name}({','.join(references)})")
    model.evaluate()
    result: Value = model.get_cell_value(0, 1, 1)
    if isinstance(result, str) and result.startswith("#"):
        if result not in _ERRORS or result == Error.NAME.value:
            raise Unsupported(f"we do not calculate {name} of such values")
        return _ERRORS[result]
    return result


def _cells(name: str, letter: str, argument: Any, rows: int) -> list[Any]:
    if isinstance(argument, date):
        return [conversion.serial(argument) + RUN.get().days_skipped]
    if isinstance(argument, Array):
        conversion.plain(argument.first_error)
        cells = argument.everything() if argument.repeated_numbers else argument.down_to(min(rows, argument.height))
        spend(_STEPS_FOR_A_CELL * len(cells))
        return cells
    if letter in _LARGEST and argument is not None:
        if abs(argument) > _LARGEST[letter]:
            raise Unsupported(f"we calculate {name} only of numbers up to {_LARGEST[letter]:,.0f}")
        spend(int(abs(argument)) if letter == "c" else 0)
    return [argument]


for _names, _signature in _SIGNATURES.items():
    for _name in _names.split():
        function(_name)(_borrowed(_name, _signature))

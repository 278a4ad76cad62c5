"""A spreadsheet function is a typed Python function. Its annotations say how each argument is converted.

A parameter for one value (float, int, str, bool, date, Plain or Value) that is given a range makes the function apply
to each cell of it. So every function works inside SUMPRODUCT, and none has code for that.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.syntax import Malformed
from pytest_odyssey.office.calculation.values import (
    Area,
    AreaArray,
    Areas,
    Array,
    Block,
    Error,
    Fails,
    Operand,
    Plain,
    Unsupported,
    Value,
    require,
    reserve,
    spend,
)

F = TypeVar("F", bound=Callable[..., Any])
MAX_TEXT = 32_767
_STEPS_FOR_A_CALL = 8


def block(operand: Operand) -> Block:
    if isinstance(operand, Areas | AreaArray):
        raise Unsupported("it gives several ranges to a function that we calculate for one")
    return operand if isinstance(operand, Area | Array) else Array([conversion.plain(operand)])


def _area(operand: Operand) -> Area:
    if isinstance(operand, Array):
        raise Unsupported("it gives an array to a function that takes only cells; SUMPRODUCT takes either")
    found = block(operand)
    if not isinstance(found, Area):
        raise Fails(Error.VALUE)
    return found


@dataclass(frozen=True)
class Parameter:
    convert: Callable[[Any], Any]
    takes_one: bool = False
    forces_arrays: bool = False
    """Whether what is inside the argument works on whole ranges, even in a formula that is not marked as an array."""


def _as_given(operand: Operand) -> Operand:
    return operand


_PARAMETERS: dict[Any, Parameter] = {
    Value: Parameter(_as_given, takes_one=True),
    Plain: Parameter(conversion.plain, takes_one=True),
    Operand: Parameter(_as_given),
}
for _annotation, _parameter in (
    (float, Parameter(conversion.number, takes_one=True)),
    (int, Parameter(conversion.whole, takes_one=True)),
    (str, Parameter(conversion.text, takes_one=True)),
    (bool, Parameter(conversion.truth, takes_one=True)),
    (date, Parameter(conversion.day, takes_one=True)),
    (Area, Parameter(_area)),
    (Block, Parameter(block, forces_arrays=True)),
    (Array, Parameter(lambda operand: block(operand).array, forces_arrays=True)),
):
    _PARAMETERS[_annotation] = _PARAMETERS[_annotation | None] = _parameter


class Function:
    def __init__(self, name: str, code: Callable[..., Any], repeated: Sequence[Any] = ()) -> None:
        """`repeated` gives the annotations that `*arguments` takes by turns, where there are several."""
        self.name = name
        self.code = code
        self._repeated = repeated
        self._parameters_by_count: dict[int, list[Parameter]] = {}

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.code)

    @property
    def gives_several(self) -> bool:
        return self.signature.return_annotation in (Array, Area, Block, Operand)

    def parameters(self, count: int) -> list[Parameter]:
        """One for each argument. Raises Malformed if Excel would not take that many."""
        if count not in self._parameters_by_count:
            declared = list(self.signature.parameters.values())
            fixed = [one for one in declared if one.kind is not one.VAR_POSITIONAL]
            repeated = list(self._repeated) or [one.annotation for one in declared[len(fixed) :]]
            required = sum(one.default is one.empty for one in fixed) or len(repeated)
            further = max(count - len(fixed), 0)
            if count < required or (further and (not repeated or further % len(repeated))):
                raise Malformed(f"it cannot be read, as {self.name} does not take {count} arguments")
            annotations = [one.annotation for one in fixed] + repeated * further
            self._parameters_by_count[count] = [_PARAMETERS[annotation] for annotation in annotations[:count]]
        return self._parameters_by_count[count]

    def default(self, index: int) -> Any:
        """What stands in for an argument that is left out between commas: the default, or else an empty cell."""
        declared = list(self.signature.parameters.values())
        if index >= len(declared) or declared[index].default is inspect.Parameter.empty:
            return None
        return _Default(declared[index].default)

    def __call__(self, operands: list[Any]) -> Operand:
        """An operand for one value is by now that value, or an array of such."""
        parameters = self.parameters(len(operands))
        spread = [at for at, operand in enumerate(operands) if type(operand) is Array and parameters[at].takes_one]
        if not spread and AreaArray not in map(type, operands):
            return self._once(parameters, operands)
        operands, gives_areas = list(operands), self.signature.return_annotation is Area
        for at, operand in enumerate(operands):
            if type(operand) is AreaArray:
                operands[at] = operand.areas if parameters[at].convert is _area else block(operand)
                spread.append(at)

        def for_each(*values: Any) -> Any:
            for at, value in zip(spread, values, strict=True):
                operands[at] = value
            result = self._once(parameters, operands)
            return result if gives_areas else first_value(result)

        results = broadcast(for_each, [operands[at] for at in spread])
        return AreaArray(results) if gives_areas else results

    def _once(self, parameters: list[Parameter], operands: list[Any]) -> Operand:
        spend(_STEPS_FOR_A_CALL)
        try:
            arguments = [
                operand.value if type(operand) is _Default else parameter.convert(operand)
                for parameter, operand in zip(parameters, operands, strict=True)
            ]
            return _as_value(self.code(*arguments))
        except Fails as failure:
            return failure.error
        except ZeroDivisionError:
            return Error.DIVISION
        except (OverflowError, ValueError):  # outside the domain of a function of `math`, or past the last date
            return Error.NUMBER


@dataclass(frozen=True)
class _Default:
    value: Any


FUNCTIONS: dict[str, Function] = {}


def function(*names: str, repeated: Sequence[Any] = ()) -> Callable[[F], F]:
    """Register it under each of these names, or else under its own in capitals."""

    def register(code: F) -> F:
        for name in names or [code.__name__.upper().rstrip("_")]:
            FUNCTIONS[name] = Function(name, code, repeated)
        return code

    return register


def first_value(operand: Operand) -> Value:
    if isinstance(operand, Area | Array | Areas | AreaArray):
        return block(operand).at(0, 0)
    return operand


def broadcast(combine: Callable[..., Any], arrays: Sequence[Array]) -> Array:
    """Cell by cell. A single row or column is stretched to fit, and a short array is padded with #N/A."""
    height, width = max(array.height for array in arrays), max(array.width for array in arrays)
    are_aligned = all(array.height in (1, height) for array in arrays)
    rows = max(array.stored_rows for array in arrays) if are_aligned else height
    reserve(rows * width)

    def stretched(array: Array) -> list[Any]:
        if array.width == width and array.height in (1, height):
            return array.down_to(rows)
        spend(rows * width)
        return [_stretched_at(array, row, column) for row in range(rows) for column in range(width)]

    return Array(list(map(combine, *map(stretched, arrays))), width, height)


def _stretched_at(array: Array, row: int, column: int) -> Value:
    row, column = row if array.height > 1 else 0, column if array.width > 1 else 0
    return array.at(row, column) if row < array.height and column < array.width else Error.NOT_AVAILABLE


def _as_value(result: Any) -> Operand:
    if isinstance(result, float):
        return result if math.isfinite(result) else Error.NUMBER
    if isinstance(result, date):
        return conversion.serial(result)
    if isinstance(result, str):
        require(len(result) <= MAX_TEXT)
        if len(result) > 100:
            spend(len(result) // 8)
    value: Operand = float(result) if type(result) is int else result
    return value

"""This module turns typed Python functions into spreadsheet functions. Annotations say how to convert each argument.

A parameter for one value (float, int, str, bool, date, Plain or Value) that is given a range makes the function apply
to each cell of it. So every function works inside SUMPRODUCT, and none has code for that.

`spend` and `reserve` count work, in steps, and memory against the limits of a calculation.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import product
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
    FormulaError,
    Operand,
    Plain,
    Unsupported,
    Value,
    require,
    reserve,
    spend,
)

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
MAX_TEXT = 32_767
"""The most characters that Excel holds in a cell."""
_LONG_TEXT = 100
"""Making a text of more characters than this counts as work of its own."""
_STEPS_FOR_A_CALL = 8


def block(operand: Operand) -> Block:
    """Return the operand as one rectangle of values. A single value becomes an array of one."""
    if isinstance(operand, Areas | AreaArray):
        raise Unsupported("it gives several ranges to a function that we calculate for one")
    if isinstance(operand, Area | Array):
        return operand
    return Array([conversion.plain(operand)])


def _area(operand: Operand) -> Area:
    if isinstance(operand, Array):
        raise Unsupported("it gives an array to a function that takes only cells; SUMPRODUCT takes either")
    cells = block(operand)
    if not isinstance(cells, Area):
        raise FormulaError(Error.VALUE)
    return cells


@dataclass(frozen=True)
class Parameter:
    """A parameter says what a function needs of one argument."""

    convert: Callable[[Any], Any]
    takes_one: bool = False
    """Whether it takes one value, so that a range makes the function apply to each cell."""
    forces_arrays: bool = False
    """Whether what is inside the argument works on whole ranges, even in a formula that is not marked as an array."""


def _as_given(operand: Operand) -> Operand:
    return operand


_PARAMETERS: dict[Any, Parameter] = {
    Value: Parameter(_as_given, takes_one=True),
    Plain: Parameter(conversion.plain, takes_one=True),
    Operand: Parameter(_as_given),
}
"""The parameter that each annotation stands for."""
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
    _PARAMETERS[_annotation] = _parameter
    _PARAMETERS[_annotation | None] = _parameter  # an optional argument is converted alike


class Function:
    """A spreadsheet function wraps a Python function, and converts its arguments and its result."""

    def __init__(self, name: str, code: Callable[..., Any], repeated: Sequence[Any] = ()) -> None:
        self.name = name
        self.code = code
        self._repeated = repeated
        self._parameters_by_count: dict[int, list[Parameter]] = {}

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.code)

    @property
    def gives_several(self) -> bool:
        """Whether its result may be more than one value."""
        return self.signature.return_annotation in (Array, Area, Block, Operand)

    def parameters(self, count: int) -> list[Parameter]:
        """Return a parameter for each of `count` arguments. Raises Malformed if Excel would not take that many."""
        if count not in self._parameters_by_count:
            self._parameters_by_count[count] = [_PARAMETERS[annotation] for annotation in self._annotations(count)]
        return self._parameters_by_count[count]

    def _annotations(self, count: int) -> list[Any]:
        """Return the annotation that applies to each of `count` arguments. Those of `*arguments` repeat in rounds."""
        fixed = []
        repeated = list(self._repeated)
        for declared in self.signature.parameters.values():
            if declared.kind is not declared.VAR_POSITIONAL:
                fixed.append(declared)
            elif not repeated:
                repeated.append(declared.annotation)

        # A function with nothing but *arguments, such as SUM, needs one round of them.
        required = sum(declared.default is declared.empty for declared in fixed) or len(repeated)
        extra = max(count - len(fixed), 0)
        extra_is_allowed = extra % len(repeated) == 0 if repeated else extra == 0
        if count < required or not extra_is_allowed:
            raise Malformed(f"it cannot be read, as {self.name} does not take {count} arguments")
        annotations = [declared.annotation for declared in fixed] + repeated * extra
        return annotations[:count]

    def default(self, index: int) -> Any:
        """Return what stands in for an argument that is left out between commas: its default, or an empty cell."""
        declared = list(self.signature.parameters.values())
        if index >= len(declared) or declared[index].default is inspect.Parameter.empty:
            return None
        return _Default(declared[index].default)

    def __call__(self, operands: list[Any]) -> Operand:
        """Call the function. A parameter that takes one value must be given that value, or an array of such."""
        parameters = self.parameters(len(operands))
        varying = []
        for index, operand in enumerate(operands):
            if type(operand) is AreaArray or (type(operand) is Array and parameters[index].takes_one):
                varying.append(index)
        if varying:
            return self._call_for_each_cell(parameters, list(operands), varying)
        return self._call_once(parameters, operands)

    def _call_for_each_cell(self, parameters: list[Parameter], operands: list[Any], varying: list[int]) -> Operand:
        """Call it once for each cell of the operands whose indexes are in `varying`, and collect the results."""
        gives_areas = self.signature.return_annotation is Area
        arrays = []
        for index in varying:
            operand = operands[index]
            if type(operand) is AreaArray and parameters[index].convert is _area:
                arrays.append(operand.areas)
            else:
                arrays.append(block(operand).array)

        def call_with(*values: Any) -> Any:
            for index, value in zip(varying, values, strict=True):
                operands[index] = value
            result = self._call_once(parameters, operands)
            return result if gives_areas else first_value(result)

        results = broadcast(call_with, arrays)
        return AreaArray(results) if gives_areas else results

    def _call_once(self, parameters: list[Parameter], operands: list[Any]) -> Operand:
        spend(_STEPS_FOR_A_CALL)
        try:
            arguments = []
            for parameter, operand in zip(parameters, operands, strict=True):
                arguments.append(operand.value if type(operand) is _Default else parameter.convert(operand))
            return _as_operand(self.code(*arguments))
        except FormulaError as failure:
            return failure.error
        except ZeroDivisionError:
            return Error.DIVISION
        except (OverflowError, ValueError):  # outside the domain of a function of `math`, or past the last date
            return Error.NUMBER


@dataclass(frozen=True)
class _Default:
    """This wraps a parameter's default, which is passed on without being converted."""

    value: Any


FUNCTIONS: dict[str, Function] = {}
"""Every function and operator, by the name that a formula gives it."""


def function(*names: str, repeated: Sequence[Any] = ()) -> Callable[[F], F]:
    """Register a spreadsheet function under each of these names, or else under its own name in capitals.

    `repeated` gives the types that `*arguments` takes by turns, as SUMIFS takes a range and then a condition.
    """

    def register(code: F) -> F:
        for name in names or [code.__name__.upper().rstrip("_")]:
            FUNCTIONS[name] = Function(name, code, repeated)
        return code

    return register


def function_named(name: str) -> Function:
    """Return a registered function. Raises Unsupported if there is none of that name."""
    if name not in FUNCTIONS:
        raise Unsupported(f"the function {name} is not one that we calculate")
    return FUNCTIONS[name]


def in_pairs(arguments: Sequence[T]) -> list[tuple[T, T]]:
    """Group arguments two by two. An odd one at the end is left out."""
    return list(zip(arguments[::2], arguments[1::2], strict=False))


def first_value(operand: Operand) -> Value:
    """Return the top left value of a range or an array, or the operand itself if it is one value."""
    if isinstance(operand, Area | Array | Areas | AreaArray):
        return block(operand).at(0, 0)
    return operand


def broadcast(combine: Callable[..., Any], arrays: Sequence[Array]) -> Array:
    """Combine arrays cell by cell. As in Excel, a single row or column is stretched, and other gaps hold #N/A."""
    height = max(array.height for array in arrays)
    width = max(array.width for array in arrays)
    # An `Array` may store fewer rows than its height, and its last row then repeats to the bottom. If every array has
    # the full height or a single row, the result can be stored that way too.
    are_aligned = all(array.height in (1, height) for array in arrays)
    rows = max(array.stored_rows for array in arrays) if are_aligned else height
    reserve(rows * width)

    def stretched(array: Array) -> list[Any]:
        if array.width == width and array.height in (1, height):
            return array.down_to(rows)
        spend(rows * width)
        return [_stretched_at(array, row, column) for row, column in product(range(rows), range(width))]

    cell_lists = [stretched(array) for array in arrays]
    return Array(list(map(combine, *cell_lists)), width, height)


def _stretched_at(array: Array, row: int, column: int) -> Value:
    if array.height == 1:
        row = 0
    if array.width == 1:
        column = 0
    if row < array.height and column < array.width:
        return array.at(row, column)
    return Error.NOT_AVAILABLE


def _as_operand(result: Any) -> Operand:
    """Convert what a Python function returns to what a formula works on, where every number is a finite float."""
    if isinstance(result, float):
        return result if math.isfinite(result) else Error.NUMBER
    if isinstance(result, date):
        return conversion.serial(result)
    if isinstance(result, str):
        require(len(result) <= MAX_TEXT)
        if len(result) > _LONG_TEXT:
            spend(len(result) // 8)
    operand: Operand = float(result) if type(result) is int else result
    return operand

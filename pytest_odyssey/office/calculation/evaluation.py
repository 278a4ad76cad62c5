"""This module works out one formula: its references, its names, its operators and its calls.

Most functions take their arguments' values, and are in `functions/`. The special forms, such as IF and ROW, are here,
because they choose which arguments to work out or need to know which cell they are in.

An `Area` is a range of cells on a sheet, and an `Array` is a rectangle of values. `spend` and `reserve` count work and
memory against the limits of a calculation.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

from pytest_odyssey.office.calculation import conversion, lexer, syntax
from pytest_odyssey.office.calculation.function import FUNCTIONS, Function, block, broadcast, function_named, in_pairs
from pytest_odyssey.office.calculation.functions import LEFT_OUT_IS_EMPTY
from pytest_odyssey.office.calculation.model import BookModel, Formula, Place, SheetModel
from pytest_odyssey.office.calculation.syntax import (
    ArrayLiteral,
    Chain,
    DefinedName,
    FunctionCall,
    Literal,
    Malformed,
    Node,
    Omitted,
    Reference,
    TableReference,
)
from pytest_odyssey.office.calculation.values import (
    Area,
    AreaArray,
    Areas,
    Array,
    Error,
    FormulaError,
    Operand,
    SheetCells,
    Unsupported,
    Value,
    reserve,
    spend,
)

_OTHER_WORKBOOK = "it reads another workbook"
_MAX_NAME_DEPTH = 20
_STEPS_FOR_A_NAME = 30
_RELATIVE_PART = re.compile(r"(?<![$A-Za-z])[A-Za-z]|(?<![$\d])\d")
"""The start of a column or a row that has no $ before it."""


class SheetGrid(SheetCells, Protocol):
    """A grid holds the values of one sheet while its workbook is calculated."""

    @property
    def sheet(self) -> SheetModel: ...


class WorkbookScope:
    """The scope holds what all the formulas of a workbook share: the sheets, and work that need not be repeated."""

    def __init__(self, book: BookModel, grids: Sequence[SheetGrid]) -> None:
        self.book = book
        self.grids = {grid.sheet.name.lower(): grid for grid in grids}
        self.known_calls: dict[tuple[Any, ...], Operand] = {}
        """The results of calls on areas, so that =B2/SUM(B:B), filled down a column, adds the column up once."""
        self.parsed_definitions: dict[str, Node] = {}
        """The tree of each defined name's formula, by its text."""


class Evaluation:
    """An evaluation works out the formula of one cell.

    In each method, `as_array` says whether a function of one value applies to every cell of a range that it is given.
    """

    def __init__(self, scope: WorkbookScope, grid: SheetGrid, place: Place) -> None:
        self._scope = scope
        self._grid = grid
        self._place = place
        self._variables: dict[str, Operand] = {}
        """Those that the enclosing calls of LET have defined."""
        self._name_depth = 0

    def result_of(self, formula: Formula) -> Value | Array:
        spend(2 * len(formula.text))
        return self._value_of(syntax.parse(formula.text), formula.is_array)

    def _evaluate(self, node: Node, as_array: bool) -> Operand:
        if isinstance(node, Reference):
            return self._resolve_reference(node)
        if isinstance(node, Literal):
            return node.value
        if isinstance(node, Chain):
            return self._evaluate_chain(node, as_array)
        if isinstance(node, FunctionCall):
            return self._evaluate_call(node, as_array)
        if isinstance(node, DefinedName):
            return self._resolve_name(node)
        if isinstance(node, TableReference):
            return self._resolve_table(node.written)
        if isinstance(node, ArrayLiteral):
            return Array.of_rows(node.rows)
        return None  # an omitted argument counts as an empty cell

    def _value_of(self, node: Node, as_array: bool) -> Value | Array:
        return self._narrow(self._evaluate(node, as_array), as_array)

    def _narrow(self, operand: Operand, as_array: bool) -> Value | Array:
        """Turn an operand into the one value that a parameter takes, or the array of values that it takes in turn."""
        if not isinstance(operand, Area | Array | Areas | AreaArray):
            return operand
        cells = block(operand)
        if cells.height == cells.width == 1:
            return cells.at(0, 0)
        if as_array or isinstance(cells, Array):
            return cells.array

        # Excel's implicit intersection: a range stands for its cell in the formula's own row or column.
        own_row, own_column = self._place
        row = own_row - cells.top if cells.height > 1 else 0
        column = own_column - cells.left if cells.width > 1 else 0
        if 0 <= row < cells.height and 0 <= column < cells.width:
            return cells.at(row, column)
        return Error.VALUE

    # References.

    def _resolve_reference(self, reference: Reference) -> Operand:
        rectangle = reference.top, reference.left, reference.height, reference.width
        if not reference.sheets:
            return Area(self._grid, *rectangle)
        if "[" in reference.sheets:  # a file numbers its linked workbooks: [1]Rates!A1
            raise Unsupported(_OTHER_WORKBOOK)
        grids = self._scope.grids
        names = reference.sheets.lower().split(":")
        if not all(name in grids for name in names):
            return Error.REFERENCE
        if len(names) == 1:
            return Area(grids[names[0]], *rectangle)

        # Jan:Mar!B2 covers every sheet whose tab lies between those two.
        positions = [list(grids).index(name) for name in names]
        spanned = list(grids.values())[min(positions) : max(positions) + 1]
        return Areas(tuple(Area(grid, *rectangle) for grid in spanned))

    def _resolve_name(self, node: DefinedName) -> Operand:
        """Look a name up as a variable of LET, then as a defined name, and last as a table."""
        if "[" in node.sheet:
            raise Unsupported(_OTHER_WORKBOOK)
        if not node.sheet and _variable_name(node) in self._variables:
            return self._variables[_variable_name(node)]
        definition = self._scope.book.definition(node.name, node.sheet or self._grid.sheet.name)
        if definition is None:
            return self._resolve_table(f"{node.name}[]")

        parsed = self._scope.parsed_definitions
        if definition not in parsed:
            if _has_relative_reference(definition):
                raise Unsupported(f"the name {node.name} means other cells wherever it is used")
            parsed[definition] = syntax.parse(definition)
        if self._name_depth == _MAX_NAME_DEPTH:
            raise Unsupported(f"the name {node.name} is defined by itself")
        spend(_STEPS_FOR_A_NAME)
        self._name_depth += 1
        try:
            return self._evaluate(parsed[definition], as_array=True)
        finally:
            self._name_depth -= 1

    def _resolve_table(self, written: str) -> Operand:
        name, specifier = lexer.split_table_reference(written)
        _, _, after_first_bracket = written.partition("]")
        if not name and "!" in after_first_bracket:  # [1]!Sales[Cost]
            raise Unsupported(_OTHER_WORKBOOK)

        book = self._scope.book
        _sheet, _, name = name.rpartition("!")
        table = book.table_named(name) if name else book.table_at(self._grid.sheet.name, self._place)
        if table is None and not specifier:
            return Error.NAME
        own_row, _ = self._place
        reference = table.reference(specifier, own_row) if table else None
        if reference is None:
            raise Unsupported(f"{written} is no part of a table")
        return self._resolve_reference(reference)

    # Operators and calls.

    def _evaluate_chain(self, chain: Chain, as_array: bool) -> Operand:
        result = self._evaluate(chain.first, as_array)
        for operator, node in chain.rest:
            result = self._apply(FUNCTIONS[operator], [result, self._evaluate(node, as_array)], as_array)
        return result

    def _evaluate_call(self, call: FunctionCall, as_array: bool) -> Operand:
        if call.name in SPECIAL_FORMS:
            form = SPECIAL_FORMS[call.name]
            form.check_arguments(call)
            try:
                return form.evaluate(self, call, as_array)
            except FormulaError as failure:
                return failure.error

        function = function_named(call.name)
        operands = []
        for index, parameter in enumerate(function.parameters(len(call.arguments))):
            node = call.arguments[index]
            if isinstance(node, Omitted) and call.name not in LEFT_OUT_IS_EMPTY:
                operands.append(function.default(index))
            else:
                operands.append(self._evaluate(node, as_array or parameter.forces_arrays))
        return self._apply(function, operands, as_array)

    def _apply(self, function: Function, operands: list[Any], as_array: bool) -> Operand:
        for index, parameter in enumerate(function.parameters(len(operands))):
            if parameter.takes_one:
                operands[index] = self._narrow(operands[index], as_array)

        # Only a call that reads an area is worth remembering, and arrays are too large to keep.
        types = tuple(map(type, operands))
        if Area not in types or Array in types or AreaArray in types:
            return function(operands)
        known_calls = self._scope.known_calls
        key = (function, types, *operands)  # with the types, since Python takes TRUE and 1 for equal
        if key in known_calls:
            return known_calls[key]
        result = function(operands)
        if not isinstance(result, Array):
            known_calls[key] = result
        return result

    # The special forms.

    def _if(self, call: FunctionCall, as_array: bool) -> Operand:
        condition = self._value_of(call.arguments[0], as_array)
        then = call.arguments[1]
        otherwise = call.arguments[2] if len(call.arguments) > 2 else Literal(False)
        if isinstance(condition, Array):
            return self._choose_for_each_cell("IF", condition, [then, otherwise])
        return self._evaluate_branch(then if conversion.truth(condition) else otherwise, as_array)

    def _choose(self, call: FunctionCall, as_array: bool) -> Operand:
        selector, *branches = call.arguments
        choice = self._value_of(selector, as_array)
        if isinstance(choice, Array):
            return self._choose_for_each_cell("CHOOSE", choice, branches)
        number = conversion.whole(choice)
        if not 1 <= number <= len(branches):
            return Error.VALUE
        return self._evaluate_branch(branches[number - 1], as_array)

    def _if_error(self, call: FunctionCall, as_array: bool) -> Operand:
        """Work out IFERROR, or IFNA, which catches only #N/A."""
        attempt, fallback = call.arguments
        value = self._value_of(attempt, as_array)
        if isinstance(value, Array):
            return self._choose_for_each_cell(call.name, value, [fallback])
        is_caught = value is Error.NOT_AVAILABLE or (call.name == "IFERROR" and isinstance(value, Error))
        return self._evaluate_branch(fallback, as_array) if is_caught else value

    def _let(self, call: FunctionCall, as_array: bool) -> Operand:
        *bindings, body = call.arguments
        if len(bindings) % 2:
            raise Malformed("it cannot be read, as LET takes pairs of a name and a value, and then a result")
        outer_variables = self._variables
        try:
            for name, node in in_pairs(bindings):
                if not isinstance(name, DefinedName):
                    raise Malformed("it cannot be read, as LET is given something that cannot be a name")
                self._variables = self._variables | {_variable_name(name): self._evaluate(node, as_array=True)}
            return self._evaluate(body, as_array=True)
        finally:
            self._variables = outer_variables

    def _row_or_column(self, call: FunctionCall, as_array: bool) -> Operand:
        area = self._area_of(call.arguments[0], as_array) if call.arguments else self._own_area()
        if call.name == "ROW":
            numbers = range(area.top, area.top + area.height)
            width = 1
        else:
            numbers = range(area.left, area.left + area.width)
            width = area.width
        if len(numbers) == 1 or not as_array:
            return float(numbers[0])
        reserve(len(numbers))
        return Array(list(map(float, numbers)), width)

    def _indirect(self, call: FunctionCall, as_array: bool) -> Operand:
        address = self._value_of(call.arguments[0], as_array)
        is_a1_style = len(call.arguments) == 1 or self._value_of(call.arguments[1], as_array)
        if not is_a1_style:
            raise Unsupported("we calculate INDIRECT only of a reference that is written as A1 is")
        if isinstance(address, Array):
            return AreaArray(broadcast(self._area_at_address, [address]))
        return self._area_at_address(address)

    def _single(self, call: FunctionCall, as_array: bool) -> Operand:
        """Work out SINGLE, which is how a file spells the @ operator."""
        value = self._narrow(self._evaluate(call.arguments[0], as_array=True), as_array=False)
        return value.at(0, 0) if isinstance(value, Array) else value

    def _anchor_array(self, call: FunctionCall, as_array: bool) -> Operand:
        """Work out ANCHORARRAY, which is how a file spells A1#: all the cells that the formula in A1 fills."""
        area = self._area_of(call.arguments[0], as_array)
        formula = cast(SheetGrid, area.grid).sheet.formulas.get((area.top, area.left))
        return area.part(0, 0, formula.height, formula.width) if formula else Error.REFERENCE

    # What the special forms share.

    def _evaluate_branch(self, node: Node, as_array: bool) -> Operand:
        """Work out a branch of IF or the like. One that is omitted gives 0."""
        return 0.0 if isinstance(node, Omitted) else self._evaluate(node, as_array)

    def _choose_for_each_cell(self, name: str, selectors: Array, branches: Sequence[Node]) -> Operand:
        """Work out every branch, since each cell of `selectors` may choose another."""
        results = [self._evaluate_branch(branch, as_array=True) for branch in branches]
        return self._apply(FUNCTIONS[name], [selectors, *results], as_array=True)

    def _own_area(self) -> Area:
        """Return the cells that the formula is in. An array formula of a fixed size is in all those that it fills."""
        row, column = self._place
        cell = Area(self._grid, row, column, height=1, width=1)
        formula = self._grid.sheet.formulas[self._place]
        return cell if formula.spills else cell.part(0, 0, formula.height, formula.width)

    def _area_of(self, node: Node, as_array: bool) -> Area:
        area = block(self._evaluate(node, as_array))
        if not isinstance(area, Area):
            raise FormulaError(Error.VALUE)
        return area

    def _area_at_address(self, address: Value) -> Area | Error:
        if isinstance(address, Error):
            return address
        spend(_STEPS_FOR_A_NAME)
        try:
            node = syntax.parse(f"={conversion.text(address)}")
        except Malformed:
            return Error.REFERENCE
        if not isinstance(node, Reference | DefinedName | TableReference):
            return Error.REFERENCE
        area = self._evaluate(node, as_array=True)
        return area if isinstance(area, Area) else Error.REFERENCE


@dataclass(frozen=True)
class SpecialForm:
    """A special form is a function that is given its arguments as syntax, and works out those that it needs."""

    evaluate: Callable[[Evaluation, FunctionCall, bool], Operand]
    min_arguments: int
    max_arguments: int

    def check_arguments(self, call: FunctionCall) -> None:
        if not self.min_arguments <= len(call.arguments) <= self.max_arguments:
            raise Malformed(f"it cannot be read, as {call.name} does not take {len(call.arguments)} arguments")


SPECIAL_FORMS = {
    "IF": SpecialForm(Evaluation._if, min_arguments=2, max_arguments=3),
    "CHOOSE": SpecialForm(Evaluation._choose, min_arguments=2, max_arguments=255),
    "IFERROR": SpecialForm(Evaluation._if_error, min_arguments=2, max_arguments=2),
    "IFNA": SpecialForm(Evaluation._if_error, min_arguments=2, max_arguments=2),
    "LET": SpecialForm(Evaluation._let, min_arguments=3, max_arguments=253),
    "ROW": SpecialForm(Evaluation._row_or_column, min_arguments=0, max_arguments=1),
    "COLUMN": SpecialForm(Evaluation._row_or_column, min_arguments=0, max_arguments=1),
    "INDIRECT": SpecialForm(Evaluation._indirect, min_arguments=1, max_arguments=2),
    "SINGLE": SpecialForm(Evaluation._single, min_arguments=1, max_arguments=1),
    "ANCHORARRAY": SpecialForm(Evaluation._anchor_array, min_arguments=1, max_arguments=1),
}


def _variable_name(node: DefinedName) -> str:
    return node.name.lower().removeprefix("_xlpm.")  # a file stores the variables of LET with this prefix


def _has_relative_reference(definition: str) -> bool:
    """Say whether a name's formula has a reference such as Jan!B2, which moves with the cell that uses the name."""
    return any(token.sheets and _RELATIVE_PART.search(token.body) for token in lexer.references(definition, "cells"))

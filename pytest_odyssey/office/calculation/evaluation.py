"""Working out one formula: its references, its names, and the functions that need more than their arguments' values."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from pytest_odyssey.office.calculation import conversion, syntax
from pytest_odyssey.office.calculation.function import FUNCTIONS, Function, block, broadcast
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
    Fails,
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


class SheetGrid(SheetCells, Protocol):
    @property
    def sheet(self) -> SheetModel: ...


class Library:
    """What all the formulas of a workbook share."""

    def __init__(self, book: BookModel, grids: Sequence[SheetGrid]) -> None:
        self.book = book
        self.grids = {grid.sheet.name.lower(): grid for grid in grids}
        self.known_calls: dict[tuple[Any, ...], Operand] = {}
        """So that =B2/SUM(B:B), filled down a column, adds the column up once."""
        self.meanings: dict[str, Node] = {}


class Evaluation:
    """In each method, `as_array` says whether a function of one value applies to the whole of a range."""

    def __init__(self, library: Library, grid: SheetGrid, place: Place) -> None:
        self._library = library
        self._grid = grid
        self._place = place
        self._variables: dict[str, Operand] = {}
        self._name_depth = 0

    def of(self, formula: Formula) -> Operand:
        spend(2 * len(formula.text))
        return self._one(self._evaluated(syntax.parse(formula.text), formula.is_array), formula.is_array)

    def _evaluated(self, node: Node, as_array: bool) -> Operand:
        if isinstance(node, Reference):
            return self._referred(node)
        if isinstance(node, Literal):
            return node.value
        if isinstance(node, Chain):
            return self._chained(node, as_array)
        if isinstance(node, FunctionCall):
            return self._called(node, as_array)
        if isinstance(node, DefinedName):
            return self._named(node)
        if isinstance(node, TableReference):
            return self._in_table(node.written)
        return Array.of_rows(node.rows) if isinstance(node, ArrayLiteral) else None

    def _one(self, operand: Operand, as_array: bool) -> Value | Array:
        """For a parameter that takes one value: that value, or all those that it is to be applied to."""
        if not isinstance(operand, Area | Array | Areas | AreaArray):
            return operand
        cells = block(operand)
        if cells.height == cells.width == 1:
            return cells.at(0, 0)
        if as_array or isinstance(cells, Array):
            return cells.array
        row = self._place[0] - cells.top if cells.height > 1 else 0
        column = self._place[1] - cells.left if cells.width > 1 else 0
        return cells.at(row, column) if 0 <= row < cells.height and 0 <= column < cells.width else Error.VALUE

    # References.

    def _referred(self, reference: Reference) -> Operand:
        corner = reference.top, reference.left, reference.height, reference.width
        if not reference.sheets:
            return Area(self._grid, *corner)
        if "[" in reference.sheets:
            raise Unsupported(_OTHER_WORKBOOK)
        grids, ends = self._library.grids, reference.sheets.lower().split(":")
        if not all(name in grids for name in ends):
            return Error.REFERENCE
        if len(ends) == 1:
            return Area(grids[ends[0]], *corner)
        positions = [list(grids).index(name) for name in ends]
        return Areas(tuple(Area(grid, *corner) for grid in list(grids.values())[min(positions) : max(positions) + 1]))

    def _named(self, node: DefinedName) -> Operand:
        if "[" in node.sheet:
            raise Unsupported(_OTHER_WORKBOOK)
        if not node.sheet and _variable(node) in self._variables:
            return self._variables[_variable(node)]
        library = self._library
        meaning = library.book.meaning(node.name, node.sheet or self._grid.sheet.name)
        if meaning is None:
            return self._in_table(f"{node.name}[]")
        if meaning not in library.meanings:
            for found in re.finditer(rf"{syntax.QUOTED}|{syntax.SHEETS}{syntax.CELLS}", meaning):
                if re.search(r"(?<![$A-Za-z])[A-Za-z]|(?<![$\d])\d", found["cells"] or ""):
                    raise Unsupported(f"the name {node.name} means other cells wherever it is used")
            library.meanings[meaning] = syntax.parse(meaning)
        if self._name_depth == _MAX_NAME_DEPTH:
            raise Unsupported(f"the name {node.name} is defined by itself")
        spend(_STEPS_FOR_A_NAME)
        self._name_depth += 1
        try:
            return self._evaluated(library.meanings[meaning], as_array=True)
        finally:
            self._name_depth -= 1

    def _in_table(self, written: str) -> Operand:
        name, _, inside = written[:-1].partition("[")
        if "!" in written.partition("]")[2] and not name:
            raise Unsupported(_OTHER_WORKBOOK)
        table = self._library.book.table(name.rpartition("!")[2], self._grid.sheet.name, self._place)
        if table is None and not inside:
            return Error.NAME
        if table is None or (reference := table.reference(inside, self._place[0])) is None:
            raise Unsupported(f"{written} is no part of a table")
        return self._referred(reference)

    # Operators and calls.

    def _chained(self, chain: Chain, as_array: bool) -> Operand:
        result = self._evaluated(chain.first, as_array)
        for operator, node in chain.rest:
            result = self._applied(FUNCTIONS[operator], [result, self._evaluated(node, as_array)], as_array)
        return result

    def _called(self, call: FunctionCall, as_array: bool) -> Operand:
        if call.name in SPECIAL_FORMS:
            least, most, evaluate = SPECIAL_FORMS[call.name]
            if not least <= len(call.arguments) <= most:
                raise Malformed(f"it cannot be read, as {call.name} does not take {len(call.arguments)} arguments")
            try:
                return evaluate(self, call, as_array)
            except Fails as failure:
                return failure.error
        if call.name not in FUNCTIONS:
            raise Unsupported(f"the function {call.name} is not one that we calculate")
        function, operands = FUNCTIONS[call.name], []
        for index, parameter in enumerate(function.parameters(len(call.arguments))):
            node = call.arguments[index]
            if isinstance(node, Omitted) and call.name not in LEFT_OUT_IS_EMPTY:
                operands.append(function.default(index))
            else:
                operands.append(self._evaluated(node, as_array or parameter.forces_arrays))
        return self._applied(function, operands, as_array)

    def _applied(self, function: Function, operands: list[Any], as_array: bool) -> Operand:
        for index, parameter in enumerate(function.parameters(len(operands))):
            if parameter.takes_one:
                operands[index] = self._one(operands[index], as_array)
        kinds = tuple(map(type, operands))
        if Area not in kinds or Array in kinds or AreaArray in kinds:
            return function(operands)
        key, known = (function, kinds, *operands), self._library.known_calls
        if key in known:
            return known[key]
        result = function(operands)
        if not isinstance(result, Array):
            known[key] = result
        return result

    # Functions that choose which of their arguments to work out, or need to know where they are.

    def _if(self, call: FunctionCall, as_array: bool) -> Operand:
        condition = self._one(self._evaluated(call.arguments[0], as_array), as_array)
        branches = [*call.arguments[1:], Literal(False)][:2]
        if isinstance(condition, Array):
            return self._applied(FUNCTIONS["IF"], [condition, *self._all(branches)], as_array=True)
        return self._chosen(branches[0 if conversion.truth(condition) else 1], as_array)

    def _choose(self, call: FunctionCall, as_array: bool) -> Operand:
        choice = self._one(self._evaluated(call.arguments[0], as_array), as_array)
        if isinstance(choice, Array):
            return self._applied(FUNCTIONS["CHOOSE"], [choice, *self._all(call.arguments[1:])], as_array=True)
        if not 1 <= conversion.whole(choice) < len(call.arguments):
            return Error.VALUE
        return self._chosen(call.arguments[conversion.whole(choice)], as_array)

    def _if_error(self, call: FunctionCall, as_array: bool) -> Operand:
        value = self._one(self._evaluated(call.arguments[0], as_array), as_array)
        if isinstance(value, Array):
            return self._applied(FUNCTIONS[call.name], [value, *self._all(call.arguments[1:])], as_array=True)
        is_caught = value is Error.NOT_AVAILABLE or (call.name == "IFERROR" and isinstance(value, Error))
        return self._chosen(call.arguments[1], as_array) if is_caught else value

    def _let(self, call: FunctionCall, as_array: bool) -> Operand:
        names, outer = call.arguments[:-1:2], self._variables
        if len(call.arguments) % 2 == 0:
            raise Malformed("it cannot be read, as LET takes pairs of a name and a value, and then a result")
        try:
            for name, node in zip(names, call.arguments[1::2], strict=True):
                if not isinstance(name, DefinedName):
                    raise Malformed("it cannot be read, as LET is given something that cannot be a name")
                self._variables = self._variables | {_variable(name): self._evaluated(node, as_array=True)}
            return self._evaluated(call.arguments[-1], as_array=True)
        finally:
            self._variables = outer

    def _position(self, call: FunctionCall, as_array: bool) -> Operand:
        area = self._area(call.arguments[0], as_array) if call.arguments else Area(self._grid, *self._place, 1, 1)
        if not call.arguments:  # a formula that fills several cells is in all of them
            formula = self._grid.sheet.formulas[self._place]
            area = area if formula.spills else area.part(0, 0, formula.height, formula.width)
        first, count = (area.top, area.height) if call.name == "ROW" else (area.left, area.width)
        if count == 1 or not as_array:
            return float(first)
        reserve(count)
        return Array(list(map(float, range(first, first + count))), 1 if call.name == "ROW" else count)

    def _indirect(self, call: FunctionCall, as_array: bool) -> Operand:
        written, *style = (self._one(self._evaluated(node, as_array), as_array) for node in call.arguments)
        if style and not style[0]:
            raise Unsupported("we calculate INDIRECT only of a reference that is written as A1 is")
        if isinstance(written, Array):
            return AreaArray(broadcast(self._cells_named, [written]))
        return self._cells_named(written)

    def _cells_named(self, written: Value) -> Area | Error:
        if isinstance(written, Error):
            return written
        spend(_STEPS_FOR_A_NAME)
        try:
            node = syntax.parse(f" {conversion.text(written)}")
        except Malformed:
            return Error.REFERENCE
        found = (
            self._evaluated(node, as_array=True) if isinstance(node, Reference | DefinedName | TableReference) else None
        )
        return found if isinstance(found, Area) else Error.REFERENCE

    def _single(self, call: FunctionCall, as_array: bool) -> Operand:
        """How a file spells the @ operator."""
        value = self._one(self._evaluated(call.arguments[0], as_array=True), as_array=False)
        return value.at(0, 0) if isinstance(value, Array) else value

    def _spilt(self, call: FunctionCall, as_array: bool) -> Operand:
        """How a file spells A1#: all the cells that the formula in A1 fills."""
        area = self._area(call.arguments[0], as_array)
        formulas = next(grid for grid in self._library.grids.values() if grid is area.grid).sheet.formulas
        formula = formulas.get((area.top, area.left))
        return area.part(0, 0, formula.height, formula.width) if formula else Error.REFERENCE

    def _area(self, node: Node, as_array: bool) -> Area:
        area = block(self._evaluated(node, as_array))
        if not isinstance(area, Area):
            raise Fails(Error.VALUE)
        return area

    def _chosen(self, node: Node, as_array: bool) -> Operand:
        return 0.0 if isinstance(node, Omitted) else self._evaluated(node, as_array)

    def _all(self, nodes: Sequence[Node]) -> list[Operand]:
        return [self._chosen(node, as_array=True) for node in nodes]


SPECIAL_FORMS: dict[str, tuple[int, int, Callable[[Evaluation, FunctionCall, bool], Operand]]] = {
    "IF": (2, 3, Evaluation._if),
    "CHOOSE": (2, 255, Evaluation._choose),
    "IFERROR": (2, 2, Evaluation._if_error),
    "IFNA": (2, 2, Evaluation._if_error),
    "LET": (3, 253, Evaluation._let),
    "ROW": (0, 1, Evaluation._position),
    "COLUMN": (0, 1, Evaluation._position),
    "INDIRECT": (1, 2, Evaluation._indirect),
    "SINGLE": (1, 1, Evaluation._single),
    "ANCHORARRAY": (1, 1, Evaluation._spilt),
}
"""Each with the least and the most arguments that it takes."""


def _variable(node: DefinedName) -> str:
    return node.name.lower().removeprefix("_xlpm.")

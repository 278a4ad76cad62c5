"""What can be told of a formula without calculating it, for one that is about to be written to a file."""

from pytest_odyssey.office.calculation import syntax
from pytest_odyssey.office.calculation.evaluation import SPECIAL_FORMS
from pytest_odyssey.office.calculation.function import FUNCTIONS
from pytest_odyssey.office.calculation.model import BookModel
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
from pytest_odyssey.office.calculation.values import Unsupported


def works_on_arrays(formula: str, book: BookModel, sheet: str) -> bool:
    """As =SUM(IF(A2:A9>5,B2:B9)) does. Unless a file marks it so, Excel takes one cell of each range.

    Raises Unsupported if any branch of the formula cannot be read, or has a function that we do not calculate.
    """
    inspection = _Inspection(book, sheet)
    inspection.wants_one(syntax.parse(formula))
    return inspection.spreads


class _Inspection:
    def __init__(self, book: BookModel, sheet: str) -> None:
        self._book = book
        self._sheet = sheet
        self.spreads = False

    def wants_one(self, node: Node) -> bool:
        is_several = self._is_several(node)
        self.spreads |= is_several
        return is_several

    def _is_several(self, node: Node) -> bool:
        """Whether it may give more than one value."""
        if isinstance(node, Reference):
            return node.height * node.width > 1
        if isinstance(node, TableReference):
            return not ("#this row" in node.written.lower() or "[@" in node.written) or ":" in node.written
        if isinstance(node, DefinedName):
            return self._names_several(node)
        if isinstance(node, Chain):
            operands = [node.first, *(operand for _, operand in node.rest)]
            if node.rest[0][0] in ":, ":
                return bool(list(map(self._is_several, operands)))
            return any(list(map(self.wants_one, operands)))
        return self._gives_several(node) if isinstance(node, FunctionCall) else isinstance(node, ArrayLiteral)

    def _names_several(self, node: DefinedName) -> bool:
        meaning = self._book.meaning(node.name, node.sheet or self._sheet)
        if meaning is None:
            return any(table.name.lower() == node.name.lower() for table in self._book.tables)
        tree = syntax.parse(meaning)
        return not isinstance(tree, Literal) and not (isinstance(tree, Reference) and tree.height == tree.width == 1)

    def _gives_several(self, call: FunctionCall) -> bool:
        name, arguments = call.name, call.arguments
        if name in SPECIAL_FORMS:
            least, most, _ = SPECIAL_FORMS[name]
            if not least <= len(arguments) <= most:
                raise Malformed(f"it cannot be read, as {name} does not take {len(arguments)} arguments")
            is_several = any(list(map(self._is_several if name == "SINGLE" else self.wants_one, arguments)))
            return name != "SINGLE" and (is_several or name in ("INDIRECT", "ANCHORARRAY"))
        if name not in FUNCTIONS:
            raise Unsupported(f"the function {name} is not one that we calculate")
        is_spread = False
        for parameter, argument in zip(FUNCTIONS[name].parameters(len(arguments)), arguments, strict=True):
            if parameter.takes_one:
                is_spread |= self.wants_one(argument)
            elif self._is_several(argument) and isinstance(argument, FunctionCall):
                self.spreads |= argument.name not in ("INDEX", "OFFSET")  # those give cells, and the rest arrays
        return is_spread or (FUNCTIONS[name].gives_several and not _picks_one_cell(call))


def _picks_one_cell(call: FunctionCall) -> bool:
    """INDEX and XLOOKUP can give a whole row, but as they are mostly written they do not."""
    if call.name == "XLOOKUP":
        return _is_line(call.arguments[2])
    if call.name != "INDEX":
        return False
    cells, *numbers = call.arguments
    takes_all = any(isinstance(number, Omitted) or number == Literal(0.0) for number in numbers)
    return not takes_all and (len(numbers) > 1 or _is_line(cells))


def _is_line(node: Node) -> bool:
    return isinstance(node, Reference) and 1 in (node.height, node.width)

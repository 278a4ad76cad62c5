"""This module checks a formula without calculating it, before it is written to a file."""

from pytest_odyssey.office.calculation import syntax
from pytest_odyssey.office.calculation.evaluation import SPECIAL_FORMS
from pytest_odyssey.office.calculation.function import function_named
from pytest_odyssey.office.calculation.model import BookModel
from pytest_odyssey.office.calculation.syntax import (
    ArrayLiteral,
    Chain,
    DefinedName,
    FunctionCall,
    Literal,
    Node,
    Omitted,
    Reference,
    TableReference,
)


def works_on_arrays(formula: str, book: BookModel, sheet: str) -> bool:
    """Say whether a formula applies a function of one value to a whole range, as =SUM(IF(A2:A9>5,B2:B9)) does.

    A file must mark such a formula as an array formula, or Excel takes just one cell of each range.
    Raises Unsupported if any branch of the formula cannot be read, or has a function that we do not calculate.
    """
    inspection = _Inspection(book, sheet)
    inspection.visit_as_one_value(syntax.parse(formula))
    return inspection.works_on_arrays


_REFERENCE_OPERATORS = (":", ",", " ")


class _Inspection:
    """An inspection visits every node of a formula. Each visit returns whether the node may give several values."""

    def __init__(self, book: BookModel, sheet: str) -> None:
        self._book = book
        self._sheet = sheet
        self.works_on_arrays = False

    def visit_as_one_value(self, node: Node) -> bool:
        """Visit a node that stands where one value is expected."""
        gives_several = self._visit(node)
        if gives_several:
            self.works_on_arrays = True
        return gives_several

    def _visit(self, node: Node) -> bool:
        if isinstance(node, Reference):
            return node.height * node.width > 1
        if isinstance(node, TableReference):
            is_one_row = "#this row" in node.written.lower() or "[@" in node.written
            spans_columns = ":" in node.written
            return spans_columns or not is_one_row
        if isinstance(node, DefinedName):
            return self._visit_name(node)
        if isinstance(node, Chain):
            return self._visit_chain(node)
        if isinstance(node, FunctionCall):
            return self._visit_special_form(node) if node.name in SPECIAL_FORMS else self._visit_call(node)
        return isinstance(node, ArrayLiteral)

    def _visit_all_as_one_value(self, nodes: list[Node]) -> bool:
        # A list and not a generator, since any() must not stop before every node is checked.
        results = [self.visit_as_one_value(node) for node in nodes]
        return any(results)

    def _visit_name(self, node: DefinedName) -> bool:
        definition = self._book.definition(node.name, node.sheet or self._sheet)
        if definition is None:
            return self._book.table_named(node.name) is not None
        tree = syntax.parse(definition)
        is_one_cell = isinstance(tree, Reference) and tree.height == tree.width == 1
        return not (is_one_cell or isinstance(tree, Literal))

    def _visit_chain(self, chain: Chain) -> bool:
        operands = [chain.first] + [operand for _, operand in chain.rest]
        first_operator, _ = chain.rest[0]
        if first_operator not in _REFERENCE_OPERATORS:
            return self._visit_all_as_one_value(operands)
        for operand in operands:
            self._visit(operand)
        return True

    def _visit_special_form(self, call: FunctionCall) -> bool:
        SPECIAL_FORMS[call.name].check_arguments(call)
        if call.name == "SINGLE":  # the @ operator, which asks for just one cell of a range
            self._visit(call.arguments[0])
            return False
        has_array_argument = self._visit_all_as_one_value(call.arguments)
        return has_array_argument or call.name in ("INDIRECT", "ANCHORARRAY")

    def _visit_call(self, call: FunctionCall) -> bool:
        function = function_named(call.name)
        applies_to_each_cell = False
        for parameter, argument in zip(function.parameters(len(call.arguments)), call.arguments, strict=True):
            if parameter.takes_one:
                applies_to_each_cell |= self.visit_as_one_value(argument)
            elif self._visit(argument) and _makes_array(argument):
                self.works_on_arrays = True
        return applies_to_each_cell or (function.gives_several and not _picks_one_cell(call))


def _makes_array(node: Node) -> bool:
    """Say whether a node that gives several values calculates them. INDEX and OFFSET only point at cells."""
    return isinstance(node, FunctionCall) and node.name not in ("INDEX", "OFFSET")


def _picks_one_cell(call: FunctionCall) -> bool:
    """Say whether a call is of INDEX or XLOOKUP, and so written that it gives one cell and not a whole row."""
    if call.name == "XLOOKUP":
        _wanted, _keys, results, *_ = call.arguments
        return _is_row_or_column(results)
    if call.name != "INDEX":
        return False
    cells, *indexes = call.arguments
    takes_whole_line = any(isinstance(index, Omitted) or index == Literal(0.0) for index in indexes)
    return not takes_whole_line and (len(indexes) > 1 or _is_row_or_column(cells))


def _is_row_or_column(node: Node) -> bool:
    return isinstance(node, Reference) and 1 in (node.height, node.width)

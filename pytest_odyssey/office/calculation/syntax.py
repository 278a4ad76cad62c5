"""This module parses a formula's tokens into a tree, by Excel's rules of precedence."""

import math
from dataclasses import dataclass

from pytest_odyssey.office.calculation.addresses import LAST_COLUMN, LAST_ROW, bounds
from pytest_odyssey.office.calculation.lexer import REFERENCE_KINDS, FormulaToken, tokenize
from pytest_odyssey.office.calculation.values import ERRORS_BY_TEXT, Error, Unsupported, Value

_PRECEDENCE = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
"""An operator with a higher number binds more tightly."""
_MAX_DEPTH = 66
"""How deeply parentheses may nest. Excel nests 64 functions at most."""
_QUOTED_LENGTH = 20
"""How much of a formula an error message quotes."""


class Malformed(Unsupported):
    """Excel would not accept the text as a formula."""


@dataclass(slots=True)
class Literal:
    """A literal is a number, a text, a boolean or an error that is written in the formula."""

    value: Value


@dataclass(slots=True)
class Omitted:
    """An omitted argument is the nothing between two commas."""


@dataclass(slots=True)
class ArrayLiteral:
    """An array literal is written in braces: {1,2;3,4}."""

    rows: list[list[Value]]


@dataclass(slots=True)
class Reference:
    """A reference names a rectangle of cells by their address: B2, Jan!B:D."""

    sheets: str
    """Empty, a sheet's name, or two with a colon between."""
    top: int
    left: int
    height: int
    width: int


@dataclass(slots=True)
class DefinedName:
    """A defined name stands for a formula of the workbook's, a table, or a variable of LET."""

    sheet: str
    """Empty unless the formula names one."""
    name: str


@dataclass(slots=True)
class TableReference:
    """A table reference names part of a table: Sales[Cost]."""

    written: str


@dataclass(slots=True)
class FunctionCall:
    """A call applies a function, or an operator that takes one operand."""

    name: str
    arguments: "list[Node]"


@dataclass(slots=True)
class Chain:
    """A chain applies operators from left to right. It is flat, since nesting a long sum would overflow the stack."""

    first: "Node"
    rest: "list[tuple[str, Node]]"
    """Each further operator, with the operand on its right."""


Node = Literal | Omitted | ArrayLiteral | Reference | DefinedName | TableReference | FunctionCall | Chain


def parse(formula: str) -> Node:
    """Parse a formula, with or without its leading =. Raises Malformed."""
    return _Parser(formula.removeprefix("=")).parse()


class _Parser:
    """The parser descends from the loosest operators to the tightest, with a method for each level."""

    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._depth = 0
        self._tokens = iter(tokenize(formula))
        self._token = next(self._tokens)
        """The next token, which is not yet consumed."""

    def parse(self) -> Node:
        tree = self._expression()
        if self._token.kind != "end":
            raise self._unexpected_token()
        return tree

    # Consuming tokens.

    def _advance(self) -> FormulaToken:
        """Consume the next token, and return it."""
        consumed = self._token
        self._token = next(self._tokens)
        if self._token.kind == "unknown":
            raise self._unexpected_token()
        return consumed

    def _accept(self, symbol: str) -> bool:
        """Consume the next token if it is that symbol, and say whether it was."""
        if self._token.text != symbol:
            return False
        self._advance()
        return True

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self._unexpected_token()

    def _unexpected_token(self) -> Malformed:
        rest = self._formula[self._token.start :].strip()
        if not rest:
            return Malformed("it cannot be read, as it ends too soon")
        return Malformed(f"it cannot be read at {rest[:_QUOTED_LENGTH]!r}")

    # The grammar.

    def _expression(self, least_precedence: int = 1) -> Node:
        """Parse operands and the operators between them, up to an operator of lower precedence."""
        first = self._signed_operand()
        rest = []
        while _PRECEDENCE.get(self._token.text, 0) >= least_precedence:
            operator = self._advance().text
            rest.append((operator, self._expression(_PRECEDENCE[operator] + 1)))
        return Chain(first, rest) if rest else first

    def _signed_operand(self) -> Node:
        """Parse an operand with its signs and per cent signs. In Excel a sign binds more tightly than ^: -2^2 is 4."""
        minus_signs = 0
        while self._token.text in ("+", "-"):
            if self._advance().text == "-":
                minus_signs += 1

        node = self._joined_references()
        if minus_signs:
            node = FunctionCall("NEGATE", [node])
            if minus_signs % 2 == 0:  # two signs do not cancel out, since --TRUE is the number 1
                node = FunctionCall("NEGATE", [node])

        percents: list[tuple[str, Node]] = []
        while self._accept("%"):
            percents.append(("/", Literal(100.0)))
        return Chain(node, percents) if percents else node

    def _joined_references(self) -> Node:
        """Parse the operators on references: a colon spans two of them, and a space takes the cells they share."""
        first = self._operand()
        if self._accept("#"):  # a file spells A1# as ANCHORARRAY(A1)
            first = FunctionCall("ANCHORARRAY", [first])
        rest = []
        while True:
            if self._accept(":"):
                rest.append((":", self._operand()))
            elif self._token.follows_space and self._is_intersection(first):
                rest.append((" ", self._operand()))
            else:
                return Chain(first, rest) if rest else first

    def _is_intersection(self, left: Node) -> bool:
        """Say whether the space before the next token is an operator, which it is only between two references."""
        return isinstance(left, Reference | DefinedName | TableReference) and self._token.kind in REFERENCE_KINDS

    def _operand(self) -> Node:
        kind = self._token.kind
        if kind == "cells":
            return _cells(self._advance())
        if kind == "function":
            return self._call()
        if kind == "table":
            return TableReference(self._advance().text)
        if kind == "name":
            return _name(self._advance())
        if kind in ("number", "text", "error", "deleted"):
            return Literal(_constant(self._advance()))
        if self._token.text == "(":
            return self._parenthesized()
        if self._accept("{"):
            return self._array()
        raise self._unexpected_token()

    def _call(self) -> Node:
        name = self._open_parenthesis().text.removesuffix("(").upper()
        arguments = []
        if self._token.text != ")":
            arguments.append(self._argument())
            while self._accept(","):
                arguments.append(self._argument())
        self._close_parenthesis()
        # A file stores the newer functions with these prefixes.
        return FunctionCall(name.removeprefix("_XLFN.").removeprefix("_XLWS."), arguments)

    def _argument(self) -> Node:
        if self._token.text in (",", ")"):
            return Omitted()
        return self._expression()

    def _parenthesized(self) -> Node:
        """Parse an expression in parentheses. There, a comma is the operator that unites references."""
        self._open_parenthesis()
        first = self._expression()
        rest = []
        while self._accept(","):
            rest.append((",", self._expression()))
        self._close_parenthesis()
        return Chain(first, rest) if rest else first

    def _open_parenthesis(self) -> FormulaToken:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Malformed("it is nested too deeply")
        return self._advance()

    def _close_parenthesis(self) -> None:
        self._expect(")")
        self._depth -= 1

    def _array(self) -> Node:
        """Parse what follows an opening brace: semicolons separate the rows, and commas the columns."""
        rows = [self._array_row()]
        while self._accept(";"):
            rows.append(self._array_row())
        self._expect("}")
        if len({len(row) for row in rows}) > 1:
            raise Malformed("it cannot be read, as the rows of its array differ in length")
        return ArrayLiteral(rows)

    def _array_row(self) -> list[Value]:
        row = [self._array_element()]
        while self._accept(","):
            row.append(self._array_element())
        return row

    def _array_element(self) -> Value:
        is_negative = self._accept("-")
        if self._token.kind not in ("symbol", "spill"):
            element = self._operand()
            if isinstance(element, Literal) and not is_negative:
                return element.value
            if isinstance(element, Literal) and isinstance(element.value, float):
                return -element.value
        raise Malformed("it cannot be read, as an array between { and } holds only constants")


def _cells(token: FormulaToken) -> Node:
    top, left, bottom, right = bounds(token.body)
    if top < 1 or bottom > LAST_ROW or right > LAST_COLUMN:  # YTD1 would be off the sheet, and so is a name
        return DefinedName(token.sheets, token.body)
    return Reference(token.sheets, top, left, bottom - top + 1, right - left + 1)


def _name(token: FormulaToken) -> Node:
    if token.text.upper() in ("TRUE", "FALSE"):
        return Literal(token.text.upper() == "TRUE")
    return DefinedName(token.sheets, token.body)


def _constant(token: FormulaToken) -> Value:
    if token.kind == "number":
        number = float(token.text)
        if math.isinf(number):
            raise Malformed("it cannot be read, as a number in it is too large")
        return number
    if token.kind == "text":
        return token.text[1:-1].replace('""', '"')
    if token.kind == "deleted":
        return Error.REFERENCE
    return ERRORS_BY_TEXT[token.text]

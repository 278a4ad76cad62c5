"""Parsing a formula into a tree."""

import re
from dataclasses import dataclass
from functools import cache

from pytest_odyssey.office.calculation.values import LAST_COLUMN, LAST_ROW, Error, Unsupported, Value

QUOTED = r'"(?:[^"]|"")*+"'
SHEETS = r"(?P<sheets>'(?:[^']|'')++'|(?:\[\d+\])?[\w.]++(?::[\w.]++)?|\[\d+\])!"
_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
CELLS = rf"(?P<cells>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_ROW}:{_ROW}|{_COLUMN}:{_COLUMN})(?![\w(!.\[])"
BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
_NAME = r"(?:[^\W\d]|\\)[\w.?\\]*+"
_ERRORS = {error.value: error for error in Error}
_TOKEN = re.compile(
    rf"""(?P<space>\s*+)(?:
        (?P<text>{QUOTED})
      | (?P<reference>(?:(?!{_COLUMN}{_ROW}:){SHEETS})?(?:{CELLS}
            |(?P<lost>\#REF!(?:{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?)?)
            |(?P<table>(?:{_NAME})?{BRACKETS})|(?P<name>{_NAME})(?P<call>\()?))
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<error>{"|".join(map(re.escape, _ERRORS))})
      | (?P<symbol><>|<=|>=|[-+*/^&=<>%:,;(){{}}\#])
      | (?P<end>\Z)
    )""",
    re.VERBOSE,
)
_CORNER = re.compile(r"\$?([A-Za-z]*)\$?([0-9]*)")
_BINDING = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_MAX_DEPTH = 66
"""Excel nests 64 functions at most."""


class Malformed(Unsupported):
    """Excel would not take it for a formula."""


@dataclass(slots=True)
class Literal:
    value: Value


@dataclass(slots=True)
class Omitted:
    """Nothing between two commas."""


@dataclass(slots=True)
class ArrayLiteral:
    rows: list[list[Value]]


@dataclass(slots=True)
class Reference:
    sheets: str
    """Empty, a sheet's name, or two with a colon between."""
    top: int
    left: int
    height: int
    width: int


@dataclass(slots=True)
class DefinedName:
    sheet: str
    name: str


@dataclass(slots=True)
class TableReference:
    written: str


@dataclass(slots=True)
class FunctionCall:
    """Of a function, or of an operator that is not in a chain."""

    name: str
    arguments: "list[Node]"


@dataclass(slots=True)
class Chain:
    """Operators that apply from left to right. As nested calls, a long sum would overflow the stack."""

    first: "Node"
    rest: "list[tuple[str, Node]]"


Node = Literal | Omitted | ArrayLiteral | Reference | DefinedName | TableReference | FunctionCall | Chain


def parse(formula: str) -> Node:
    """With or without its leading =. Raises Malformed."""
    parser = _Parser(formula.removeprefix("="))
    tree = parser.expression()
    if parser.token.lastgroup != "end":
        raise parser.surprise()
    return tree


@cache
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


@cache
def column_letters(number: int) -> str:
    higher, last = divmod(number - 1, 26)
    return (column_letters(higher) if higher else "") + chr(ord("A") + last)


def bounds(cells: str) -> tuple[int, int, int, int]:
    """The top, left, bottom and right of B2, $B$2:D9, B:D or 2:9. Raises ValueError."""
    first, _, last = cells.partition(":")
    one, other = _CORNER.fullmatch(first), _CORNER.fullmatch(last or first)
    if not (one and other and first):
        raise ValueError(f"{cells!r} is no range of cells")
    top, bottom = int(one[2] or 1), int(other[2] or LAST_ROW)
    left, right = column_number(one[1]) or 1, column_number(other[1]) or LAST_COLUMN
    return min(top, bottom), min(left, right), max(top, bottom), max(left, right)


def unquoted(sheets: str | None) -> str:
    return sheets[1:-1].replace("''", "'") if sheets and sheets.startswith("'") else sheets or ""


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._depth = 0
        self.token = self._token_at(0)

    def expression(self, weakest: int = 1) -> Node:
        """As far as operators go that bind at least as strongly as `weakest`."""
        first, rest = self._signed(), []
        while _BINDING.get(self.token["symbol"], 0) >= weakest:
            operator = self._next()["symbol"]
            rest.append((operator, self.expression(_BINDING[operator] + 1)))
        return Chain(first, rest) if rest else first

    def surprise(self) -> Malformed:
        rest = self._formula[self.token.start() :].strip()
        return Malformed(f"it cannot be read at {rest[:20]!r}" if rest else "it cannot be read, as it ends too soon")

    def _token_at(self, position: int) -> re.Match[str]:
        if not (token := _TOKEN.match(self._formula, position)):
            raise Malformed(f"it cannot be read at {self._formula[position:].strip()[:20]!r}")
        return token

    def _next(self) -> re.Match[str]:
        token, self.token = self.token, self._token_at(self.token.end())
        return token

    def _takes(self, symbol: str) -> bool:
        return self.token["symbol"] == symbol and bool(self._next())

    def _expect(self, symbol: str) -> None:
        if not self._takes(symbol):
            raise self.surprise()

    def _signed(self) -> Node:
        """A sign binds more strongly than ^, so -2^2 is 4."""
        minuses = 0
        while self.token["symbol"] in ("+", "-"):
            minuses += self._next()["symbol"] == "-"
        node = self._joined_references()
        for _ in range(minuses and 2 - minuses % 2):
            node = FunctionCall("NEGATE", [node])
        percents: list[tuple[str, Node]] = []
        while self._takes("%"):
            percents.append(("/", Literal(100.0)))
        return Chain(node, percents) if percents else node

    def _joined_references(self) -> Node:
        """A colon spans two references, and a space takes what they share."""
        first, rest = self._operand(), []
        if self._takes("#"):
            first = FunctionCall("ANCHORARRAY", [first])
        while True:
            if self._takes(":"):
                rest.append((":", self._operand()))
            elif (
                self.token["space"]
                and self.token["reference"]
                and isinstance(first, Reference | DefinedName | TableReference)
            ):
                rest.append((" ", self._operand()))
            else:
                return Chain(first, rest) if rest else first

    def _operand(self) -> Node:
        if self.token["call"] or self.token["symbol"] == "(":
            return self._bracketed()
        if self._takes("{"):
            return self._array()
        if self.token.lastgroup in ("symbol", "end"):
            raise self.surprise()
        token = self._next()
        if token["cells"]:
            top, left, bottom, right = bounds(token["cells"])
            if top < 1 or bottom > LAST_ROW or right > LAST_COLUMN:  # a name, such as YTD1
                return DefinedName(unquoted(token["sheets"]), token["cells"])
            return Reference(unquoted(token["sheets"]), top, left, bottom - top + 1, right - left + 1)
        if token["table"]:
            return TableReference(token["reference"])
        if token["name"] and token["reference"].upper() not in ("TRUE", "FALSE"):
            return DefinedName(unquoted(token["sheets"]), token["name"])
        return Literal(_constant(token))

    def _bracketed(self) -> Node:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Malformed("it is nested too deeply")
        opening = self._next()
        arguments: list[Node] = []
        if not (opening["call"] and self.token["symbol"] == ")"):
            while not arguments or self._takes(","):
                is_omitted = opening["call"] and self.token["symbol"] in (",", ")")
                arguments.append(Omitted() if is_omitted else self.expression())
        self._expect(")")
        self._depth -= 1
        if opening["call"]:
            name = opening["reference"][:-1].upper()
            return FunctionCall(name.removeprefix("_XLFN.").removeprefix("_XLWS."), arguments)
        return arguments[0] if len(arguments) == 1 else Chain(arguments[0], [(",", area) for area in arguments[1:]])

    def _array(self) -> Node:
        rows: list[list[Value]] = []
        while not rows or self._takes(";"):
            rows.append([])
            while not rows[-1] or self._takes(","):
                is_negative, element = self._takes("-"), self._operand() if self.token["symbol"] is None else None
                if not isinstance(element, Literal) or (is_negative and not isinstance(element.value, float)):
                    raise Malformed("it cannot be read, as an array between { and } holds only constants")
                rows[-1].append(-element.value if is_negative and isinstance(element.value, float) else element.value)
        self._expect("}")
        if len(set(map(len, rows))) > 1:
            raise Malformed("it cannot be read, as the rows of its array differ in length")
        return ArrayLiteral(rows)


def _constant(token: re.Match[str]) -> Value:
    if token["text"]:
        return token["text"][1:-1].replace('""', '"')
    if token["number"]:
        if float(token["number"]) == float("inf"):
            raise Malformed("it cannot be read, as a number in it is too large")
        return float(token["number"])
    if token["name"]:
        return token["name"].upper() == "TRUE"
    return _ERRORS[token["error"]] if token["error"] else Error.REFERENCE

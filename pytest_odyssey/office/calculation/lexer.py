"""This module splits a formula into tokens, both for the parser and for the code that rewrites references.

openpyxl's `Tokenizer` cannot take its place, as tests/office/formulas/test_lexer.py shows:

- It raises on formulas that Excel accepts: A1#, #CALC!, and a table column with a bracket in its name.
- It splits the number 12.5E+3 at the plus sign.
- It shortens runs of white space, so a formula would not survive being rewritten.
- It leaves Jan!A1:Jan!B2 and A1:INDEX( in one piece, and does not tell cells from names or tables. So the pattern
  for references, which is most of this module, would be needed on top of it.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from pytest_odyssey.office.calculation.addresses import unquoted_sheet
from pytest_odyssey.office.calculation.values import ERRORS_BY_TEXT

_COLUMN = r"\$?[A-Za-z]{1,3}"
_ROW = r"\$?[0-9]{1,7}"
_CELL = _COLUMN + _ROW
_ERROR = "|".join(map(re.escape, ERRORS_BY_TEXT))

# The quantifiers *+ and ++ never give back what they took, so a long formula is not scanned over and over.
_NAME = r"(?:[^\W\d]|\\)[\w.?\\]*+"  # a letter, underscore or backslash, and then also digits, dots and ?
_BRACKETED_CHARACTER = r"(?:'.|[^\[\]'])"  # between a table's brackets, an apostrophe escapes the next character
_BRACKETS = rf"\[(?:{_BRACKETED_CHARACTER}|\[{_BRACKETED_CHARACTER}*+\])*+\]"  # [Cost] or [[#Totals],[Cost]]

_SHEET_PREFIX = rf"""
    (?!{_CELL}:)                                    # in A1:Jan!B2, A1 is a cell and not the first of two sheets
    (?P<sheets>
        '(?:[^']|'')++'                             # 'Rate card'
      | (?:\[\d+\])? [\w.]++ (?::[\w.]++)?          # Jan, Jan:Mar, or [1]Jan in a linked workbook
      | \[\d+\]                                     # a linked workbook itself
    )!
"""
_OPERAND = rf"""
    (?P<text> "(?:[^"]|"")*+" )                     # a quotation mark is doubled inside text
  | (?:{_SHEET_PREFIX})?
    (?:
        (?P<cells> {_CELL}(?::{_CELL})? | {_ROW}:{_ROW} | {_COLUMN}:{_COLUMN} )
        (?![\w(!.\[])                               # LOG10( is a function, Q1! a sheet and Q1[ a table
      | (?P<deleted> \#REF! (?:{_CELL}(?::{_CELL})?)? )
      | (?P<table> (?:{_NAME})? {_BRACKETS} )
      | (?P<name> {_NAME} ) (?P<function> \( )?
    )
  | (?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
  | (?P<error> {_ERROR} )
"""
_ANY_OPERAND = re.compile(_OPERAND, re.VERBOSE)
_ANY_TOKEN = re.compile(
    rf"""(?P<space>\s*+) (?:
        (?P<symbol> <> | <= | >= | [-+*/^&=<>%:,;(){{}}] )
      | {_OPERAND}
      | (?P<spill> \# )
      | (?P<unknown> . )
      | (?P<end> \Z )
    )""",
    re.VERBOSE,
)

REFERENCE_KINDS = frozenset({"cells", "deleted", "table", "name", "function"})
"""The kinds of token that point at something, and may start with a sheet's name."""

_TABLE_ITEM = re.compile(r"\[((?:'.|[^\]'])*)\]")
"""One of the inner brackets of Sales[[#Totals],[Cost]]."""
_ESCAPED_IN_TABLE = re.compile(r"'(.)")
_SPECIAL_IN_TABLE = re.compile(r"(['#\[\]])")


@dataclass(slots=True)
class FormulaToken:
    """A token is one operand, operator or punctuation mark of a formula."""

    kind: str
    """One of: text, number, error, cells, name, table, function (with its opening parenthesis), deleted (a reference
    that has become #REF!), symbol, spill (the # of A1#), unknown, and end."""
    text: str
    written_sheets: str = ""
    """What stands before the exclamation mark, with any apostrophes."""
    start: int = 0
    """Its position in the formula."""
    follows_space: bool = False

    @property
    def sheets(self) -> str:
        """The name of its sheet, two names with a colon between, or nothing."""
        return unquoted_sheet(self.written_sheets)

    @property
    def body(self) -> str:
        """Its text without the sheet: B2 of Jan!B2."""
        if self.written_sheets:
            return self.text[len(self.written_sheets) + len("!") :]
        return self.text

    def with_body(self, body: str) -> str:
        """Return the text of another reference on the same sheet."""
        return f"{self.written_sheets}!{body}" if self.written_sheets else body


def tokenize(formula: str) -> list[FormulaToken]:
    """Return all of a formula's tokens. The last is of the kind "end"."""
    # The kind of a token is the name of the last group that it matched.
    tokens = []
    for match in _ANY_TOKEN.finditer(formula):
        space, sheets = match.group("space", "sheets")
        start = match.end("space")
        tokens.append(
            FormulaToken(match.lastgroup or "", formula[start : match.end()], sheets or "", start, bool(space))
        )
    return tokens


def references(formula: str, kind: str) -> list[FormulaToken]:
    """Return a formula's tokens of one of the `REFERENCE_KINDS`."""
    return [_reference_token(match) for match in _ANY_OPERAND.finditer(formula) if match.lastgroup == kind]


def replace_references(
    formula: str, replace: Callable[[FormulaToken], str], kinds: Collection[str] = REFERENCE_KINDS
) -> str:
    """Put `replace(token)` in the place of each token of those kinds, and keep every other character."""

    def replacement(match: re.Match[str]) -> str:
        if match.lastgroup in kinds:
            return replace(_reference_token(match))
        return match[0]

    return _ANY_OPERAND.sub(replacement, formula)


def _reference_token(match: re.Match[str]) -> FormulaToken:
    return FormulaToken(match.lastgroup or "", match[0], match["sheets"] or "", match.start())


# A table token, such as Sales[[#Totals],[Cost]], is a table's name and a specifier in brackets.


def split_table_reference(written: str) -> tuple[str, str]:
    """Return the table's name and the specifier. Inside a table, a formula may leave the name out."""
    name, _, specifier = written.removesuffix("]").partition("[")
    return name, specifier


def specifier_items(specifier: str) -> list[str]:
    """Return the columns and keywords in a specifier such as Cost, @Cost or [#This Row],[Cost]."""
    specifier = specifier.removeprefix("@")
    if specifier.lstrip().startswith("["):
        return _TABLE_ITEM.findall(specifier)
    return [specifier] if specifier else []


def replace_specifier_items(specifier: str, replace: Callable[[str], str]) -> str:
    if specifier.startswith("["):
        return _TABLE_ITEM.sub(lambda item: f"[{replace(item[1])}]", specifier)
    return replace(specifier)


def escape_column_name(name: str) -> str:
    """Spell a column's name for a specifier, where brackets, # and the apostrophe take an apostrophe before them."""
    return _SPECIAL_IN_TABLE.sub(r"'\1", name)


def unescape_column_name(written: str) -> str:
    return _ESCAPED_IN_TABLE.sub(r"\1", written)

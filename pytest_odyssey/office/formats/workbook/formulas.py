"""This module rewrites the text of formulas: between how they are typed and stored, and when cells or sheets move.

In a reference such as Jan!A1:B2, a token's `sheets` is Jan and its `body` is A1:B2. In a reference to a table, such as
Sales[Cost], the specifier is what stands in the brackets.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from pytest_odyssey.office.calculation import lexer
from pytest_odyssey.office.calculation.addresses import (
    LAST_COLUMN,
    LAST_ROW,
    bounds,
    column_letters,
    column_number,
    quoted_sheet,
)
from pytest_odyssey.office.calculation.lexer import FormulaToken

DELETED = "#REF!"
"""What Excel puts in the place of a reference to cells that are gone."""

# Excel stores functions newer than 2007 with a prefix, and shows #NAME? for one without.
_NEWER = (
    "AGGREGATE ANCHORARRAY ARABIC BINOM.DIST CEILING.MATH CEILING.PRECISE CHOOSECOLS CONCAT COVARIANCE.P COVARIANCE.S "
    "DAYS DROP FLOOR.MATH FLOOR.PRECISE FORECAST.LINEAR HSTACK IFNA IFS ISFORMULA ISOWEEKNUM LET MAXIFS MINIFS "
    "MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC PERCENTRANK.INC "
    "POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ RRI SEQUENCE SINGLE SORTBY STDEV.P STDEV.S SWITCH TAKE "
    "TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT UNICHAR UNICODE UNIQUE VAR.P VAR.S VSTACK XLOOKUP XMATCH XOR"
)
_PREFIXES = dict.fromkeys(_NEWER.split(), "_xlfn.") | dict.fromkeys(("FILTER", "SORT"), "_xlfn._xlws.")
_VARIABLE_PREFIX = "_xlpm."
"""Excel stores the variables of LET with this."""

_PLAIN_SHEET_NAME = re.compile(r"(?![A-Za-z]{1,3}\d+$|[RrCc]$)[^\W\d][\w.]*")
"""A name that needs no apostrophes: one word that starts with a letter, and is no address such as Q1, R or C."""
_CORNER = re.compile(r"(\$?[A-Za-z]+)?(\$?\d+)?")
"""One end of a range, as its column and its row, each with any $."""
_ROW_NUMBER = re.compile(r"\d+")


def functions(formula: str) -> set[str]:
    """Return the names of the functions that a formula calls, in capitals."""
    calls = lexer.references(formula, "function")
    return {_without_prefixes(call.body).removesuffix("(").upper() for call in calls}


def references(formula: str) -> list[tuple[str, str]]:
    """Return each of a formula's references to cells, as its sheet (empty if it names none) and its range."""
    return [(token.sheets, token.body) for token in lexer.references(formula, "cells")]


def reads_cells(formula: str) -> bool:
    """Say whether a formula has the address of some cells, or makes one from text."""
    return bool(references(formula)) or "INDIRECT" in functions(formula)


def relative_rows(cells: str) -> set[str]:
    """Return the row numbers without a $ at the corners of a range such as B2:D$9."""
    rows = set()
    for corner in cells.split(":"):
        column, row = _split_corner(corner)
        if column and row.isdigit():
            rows.add(row)
    return rows


# Typed and stored formulas.


def as_stored(formula: str, table: str, is_defined: Callable[[str], bool]) -> str:
    """Spell a typed formula as a file must.

    `table` names the table that the cell is in, if any. `is_defined` tells the workbook's names from LET's variables.
    """
    has_variables = "LET" in formula.upper() and "LET" in functions(formula)

    def stored(token: FormulaToken) -> str:
        if token.written_sheets and _needs_apostrophes(token.written_sheets):
            return f"{quoted_sheet(token.sheets)}!{token.body}"
        if token.kind == "function":
            prefix = _PREFIXES.get(token.body.removesuffix("(").upper())
            return prefix + token.text.upper() if prefix else token.text
        if token.written_sheets:
            return token.text
        if token.kind == "table":
            name, specifier = lexer.split_table_reference(token.text)
            return f"{name or table}[{_specifier_as_stored(specifier)}]"
        if token.kind == "name" and has_variables and _may_be_variable(token.text) and not is_defined(token.text):
            return _VARIABLE_PREFIX + token.text
        return token.text

    return lexer.replace_references(formula, stored)


def as_typed(formula: str) -> str:
    """Spell a stored formula as a spreadsheet program shows it, without the prefixes."""
    if "_xl" not in formula:
        return formula
    if '"' not in formula:  # it has no text, in which such letters would have to stay
        return _without_prefixes(formula)
    return lexer.replace_references(formula, lambda token: _without_prefixes(token.text), kinds=("function", "name"))


def _without_prefixes(name: str) -> str:
    return name.replace("_xlfn.", "").replace("_xlws.", "").replace(_VARIABLE_PREFIX, "")


def _needs_apostrophes(written_sheets: str) -> bool:
    if any(mark in written_sheets for mark in "'[:"):  # it has them, is in a linked workbook, or spans sheets
        return False
    return not _PLAIN_SHEET_NAME.fullmatch(written_sheets)


def _may_be_variable(name: str) -> bool:
    return name.isidentifier() and name.upper() not in ("TRUE", "FALSE")


def _specifier_as_stored(specifier: str) -> str:
    """Spell out the @ of Sales[@Cost], which a file stores as Sales[[#This Row],[Cost]]."""
    if not specifier.startswith("@"):
        return specifier
    columns = ":".join(f"[{column}]" for column in lexer.specifier_items(specifier))
    return f"[#This Row],{columns}" if columns else "#This Row"


# Formulas that are copied.


def copied(formula: str, down: int, across: int, *, other_sheets_too: bool = True) -> str:
    """Return the formula as it reads when copied to a cell that far away. A row or a column with a $ stays."""

    def moved(token: FormulaToken) -> str:
        if token.written_sheets and not other_sheets_too:
            return token.text
        corners = []
        for corner in token.body.split(":"):
            new_corner = _corner_moved(corner, down, across)
            if not new_corner:
                return DELETED
            corners.append(new_corner)
        return token.with_body(":".join(corners))

    return lexer.replace_references(formula, moved, kinds=("cells",))


@lru_cache(maxsize=1024)  # a formula that is filled down is copied once for each row
def _split_corner(corner: str) -> tuple[str, str]:
    match = _CORNER.fullmatch(corner)
    column, row = match.groups(default="") if match else ("", "")
    return column, row


def _corner_moved(corner: str, down: int, across: int) -> str:
    """Return one end of a range after a move, or empty text if it falls off the sheet."""
    column, row = _split_corner(corner)
    if column.isalpha() and across:
        new_column = column_number(column) + across
        if not 1 <= new_column <= LAST_COLUMN:
            return ""
        column = column_letters(new_column)
    if row.isdigit():
        new_row = int(row) + down
        if not 1 <= new_row <= LAST_ROW:
            return ""
        row = str(new_row)
    return column + row


# Rows that are inserted or deleted.


def cells_after_shift(cells: str, row: int, count: int) -> str | None:
    """Return a range after `count` rows are inserted at `row` (deleted, if negative), or None if it is all gone."""
    row_numbers = [int(digits) for digits in _ROW_NUMBER.findall(cells)]
    if not row_numbers or max(row_numbers) < row:
        return cells
    top, bottom = min(row_numbers), max(row_numbers)
    if count < 0 and row <= top and bottom < row - count:
        return None

    # An end that is deleted moves to the nearest row of the range that is left. One at the sheet's edge stays there.
    new_top = top if top < row else min(max(top + count, row), LAST_ROW)
    new_bottom = bottom if bottom == LAST_ROW else min(max(bottom + count, row - 1), LAST_ROW)
    new_numbers = {top: new_top, bottom: new_bottom}
    return _ROW_NUMBER.sub(lambda digits: str(new_numbers[int(digits[0])]), cells)


def with_rows_moved(formula: str, home: str, sheet: str, row: int, count: int) -> str:
    """Return a formula of the sheet `home` after `count` rows are inserted at `row` of `sheet`, or deleted there."""

    def moved(token: FormulaToken) -> str:
        if (token.sheets or home).lower() != sheet.lower():
            return token.text
        cells = token.body
        new_cells = cells_after_shift(cells, row, count)
        if new_cells == cells:
            return token.text
        _, _, _, right = bounds(cells)
        if right > LAST_COLUMN:  # YTD1 looks like a cell, but lies past the last column and so is a defined name
            return token.text
        return token.with_body(new_cells) if new_cells else DELETED

    return lexer.replace_references(formula, moved, kinds=("cells",))


# Sheets and tables that change.


def with_sheet_renamed(formula: str, old: str, new: str) -> str:
    def renamed(names: list[str]) -> list[str]:
        return [new if name.lower() == old.lower() else name for name in names]

    return _with_sheets_changed(formula, old, renamed)


def with_sheet_deleted(formula: str, deleted: str, order: Sequence[str]) -> str:
    """Return a formula after a sheet is deleted. A range over sheets that ended there now ends at its neighbour."""
    positions = {sheet.lower(): position for position, sheet in enumerate(order)}

    def remaining(names: list[str]) -> list[str]:
        ends = [positions[name.lower()] for name in names if name.lower() in positions]
        spanned = [sheet for sheet in order[min(ends) : max(ends) + 1] if sheet != deleted]
        return [spanned[0], spanned[-1]] if len(spanned) > 1 else spanned

    return _with_sheets_changed(formula, deleted, remaining)


def _with_sheets_changed(formula: str, sheet: str, change: Callable[[list[str]], list[str]]) -> str:
    """Rewrite the references that name a sheet. `change` takes the one name before the !, or the two of Jan:Mar."""

    if "!" not in formula:
        return formula

    def changed(token: FormulaToken) -> str:
        if not token.written_sheets:
            return token.text
        names = token.sheets.split(":")
        if sheet.lower() not in map(str.lower, names):
            return token.text
        names = change(names)
        return f"{quoted_sheet(':'.join(names))}!{token.body}" if names else DELETED

    return lexer.replace_references(formula, changed)


def with_table_references(formula: str, change: Callable[[str, str], str | None]) -> str:
    """Rewrite the references that may be to a table, including bare names.

    `change` takes the table's name and the specifier, either of which may be empty. None leaves the reference alone.
    """

    def changed(token: FormulaToken) -> str:
        if token.written_sheets:
            return token.text
        name, specifier = lexer.split_table_reference(token.text)
        return change(name, specifier) or token.text

    return lexer.replace_references(formula, changed, kinds=("table", "name"))

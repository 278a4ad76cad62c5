"""The text of formulas: how a file spells it, and how it follows cells and sheets that move."""

import re
from collections.abc import Callable, Sequence

from pytest_odyssey.office.calculation.model import table_parts
from pytest_odyssey.office.calculation.syntax import (
    BRACKETS,
    CELLS,
    QUOTED,
    SHEETS,
    bounds,
    column_letters,
    column_number,
    unquoted,
)
from pytest_odyssey.office.calculation.values import LAST_COLUMN, LAST_ROW

# Excel stores functions newer than 2007 with a prefix, and shows #NAME? for one without.
_NEWER = (
    "AGGREGATE ANCHORARRAY ARABIC BINOM.DIST CEILING.MATH CEILING.PRECISE CHOOSECOLS CONCAT COVARIANCE.P COVARIANCE.S "
    "DAYS DROP FLOOR.MATH FLOOR.PRECISE FORECAST.LINEAR HSTACK IFNA IFS ISFORMULA ISOWEEKNUM LET MAXIFS MINIFS "
    "MODE.SNGL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC PERCENTRANK.INC "
    "POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ RRI SEQUENCE SINGLE SORTBY STDEV.P STDEV.S SWITCH TAKE "
    "TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT UNICHAR UNICODE UNIQUE VAR.P VAR.S VSTACK XLOOKUP XMATCH XOR"
)
_PREFIXES = dict.fromkeys(_NEWER.split(), "_xlfn.") | dict.fromkeys(("FILTER", "SORT"), "_xlfn._xlws.")
_WORD = re.compile(
    rf"{QUOTED}|(?<![\w.$])(?:(?![A-Za-z]{{1,3}}\d+:){SHEETS})?"
    rf"(?:{CELLS}|(?P<table>[\w.\\]*+)(?P<brackets>{BRACKETS})|(?P<name>[\w.\\]++|#REF!)(?P<call>\()?)"
)
_CORNER = re.compile(r"(?P<column>\$?[A-Za-z]+)?(?P<row>\$?\d+)?")
_PLAIN_SHEET_NAME = re.compile(r"(?![A-Za-z]{1,3}\d+$|[RrCc]$)[^\W\d][\w.]*")


def functions(formula: str) -> set[str]:
    return {as_typed(word["name"]).upper() for word in _WORD.finditer(formula) if word["call"]}


def references(formula: str) -> list[tuple[str, str]]:
    """Each as its sheet, if it names one, and its cells."""
    return [(unquoted(word["sheets"]), word["cells"]) for word in _WORD.finditer(formula) if word["cells"]]


def as_stored(formula: str, table: str = "", defined: Callable[[str], object] = lambda name: None) -> str:
    """`table` is the one that the cell is in, and `defined` tells the workbook's names from those that LET makes."""
    has_variables = "LET" in functions(formula)

    def stored(word: re.Match[str]) -> str:
        name, sheets = word["name"] or "", word["sheets"]
        if sheets and not re.search(r"['\[:]", sheets) and not _PLAIN_SHEET_NAME.fullmatch(sheets):
            return f"'{sheets}'{word[0].removeprefix(sheets)}"
        if word["call"]:
            return _PREFIXES[name.upper()] + word[0].upper() if name.upper() in _PREFIXES else word[0]
        if word["brackets"] and not sheets:
            return (word["table"] or table) + _brackets_as_stored(word["brackets"])
        is_variable = has_variables and not sheets and name.isidentifier() and name.upper() not in ("TRUE", "FALSE")
        return f"_xlpm.{name}" if is_variable and not defined(name) else word[0]

    return _WORD.sub(stored, formula)


def _brackets_as_stored(brackets: str) -> str:
    if not brackets.startswith("[@"):
        return brackets
    columns = ":".join(f"[{part}]" for part in table_parts(brackets[1:-1]))
    return f"[[#This Row],{columns}]" if columns else "[#This Row]"


def as_typed(formula: str) -> str:
    if "_xl" not in formula:
        return formula
    return re.sub(rf"({QUOTED})|_xl(?:fn|ws|pm)\.", lambda found: found[1] or "", formula)


def copied(formula: str, down: int, across: int, *, other_sheets_too: bool = True) -> str:
    """As it reads in a cell that far away. What has a $ stays."""

    def moved(word: re.Match[str]) -> str:
        if not word["cells"] or (word["sheets"] and not other_sheets_too):
            return word[0]
        corners = [_corner_moved(corner, down, across) for corner in word["cells"].split(":")]
        return word[0].removesuffix(word["cells"]) + ":".join(corners) if all(corners) else "#REF!"

    return _WORD.sub(moved, formula)


def _corner_moved(corner: str, down: int, across: int) -> str:
    """Empty if it falls off the sheet."""
    found = _CORNER.fullmatch(corner)
    column, row = (found["column"] or "", found["row"] or "") if found else ("", "")
    if column.isalpha() and across:
        if not 1 <= column_number(column) + across <= LAST_COLUMN:
            return ""
        column = column_letters(column_number(column) + across)
    if row.isdigit():
        if not 1 <= int(row) + down <= LAST_ROW:
            return ""
        row = str(int(row) + down)
    return column + row


def cells_after_shift(cells: str, row: int, count: int) -> str | None:
    """A range after `count` rows are inserted at `row`, or deleted if that is negative. None if it is all gone."""
    ends = [int(number) for number in re.findall(r"\d+", cells)]
    if not ends or max(ends) < row:
        return cells
    low, high = min(ends), max(ends)
    if count < 0 and row <= low and high < row - count:
        return None
    new = {
        low: low if low < row else min(max(low + count, row), LAST_ROW),
        high: high if high == LAST_ROW else min(max(high + count, row - 1), LAST_ROW),
    }
    return re.sub(r"\d+", lambda number: str(new[int(number[0])]), cells)


def with_rows_moved(formula: str, home: str, sheet: str, row: int, count: int) -> str:
    """A formula on the sheet `home`, after `count` rows are inserted at `row` of `sheet` (deleted, if negative)."""

    def moved(word: re.Match[str]) -> str:
        is_on_sheet = word["cells"] and (unquoted(word["sheets"]) or home).lower() == sheet.lower()
        if not is_on_sheet or bounds(word["cells"])[3] > LAST_COLUMN:  # YTD1 is a name
            return word[0]
        cells = cells_after_shift(word["cells"], row, count)
        return word[0].removesuffix(word["cells"]) + cells if cells else "#REF!"

    return _WORD.sub(moved, formula)


def with_sheet_renamed(formula: str, old: str, new: str) -> str:
    return _with_sheets(formula, old, lambda ends: [new if end.lower() == old.lower() else end for end in ends])


def with_sheet_deleted(formula: str, name: str, order: Sequence[str]) -> str:
    """A range over sheets that ended at this one now ends at its neighbour."""
    lowered = [sheet.lower() for sheet in order]

    def left(ends: list[str]) -> list[str]:
        positions = [lowered.index(end.lower()) for end in ends if end.lower() in lowered]
        spanned = [sheet for sheet in order[min(positions) : max(positions) + 1] if sheet != name]
        return list(dict.fromkeys(spanned[:1] + spanned[-1:]))

    return _with_sheets(formula, name, left)


def _with_sheets(formula: str, sheet: str, change: Callable[[list[str]], list[str]]) -> str:
    def changed(word: re.Match[str]) -> str:
        ends = unquoted(word["sheets"]).split(":")
        if sheet.lower() not in map(str.lower, ends):
            return word[0]
        ends = change(ends)
        return quoted_sheet(":".join(ends)) + word[0].removeprefix(word["sheets"]) if ends else "#REF!"

    return _WORD.sub(changed, formula)


def quoted_sheet(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def with_table_references(formula: str, change: Callable[[str, str], str | None]) -> str:
    """`change` takes a table's name, which may be empty, and what is in the brackets after it."""

    def changed(word: re.Match[str]) -> str:
        if word["brackets"] and not word["sheets"]:
            return change(word["table"], word["brackets"][1:-1]) or word[0]
        return (word["name"] == word[0] and change(word[0], "")) or word[0]

    return _WORD.sub(changed, formula)

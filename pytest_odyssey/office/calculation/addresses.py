"""This module converts between A1 addresses, such as B2:D9, and row and column numbers, which count from 1."""

import re
from functools import cache

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

_ALPHABET_SIZE = 26
_CORNER = re.compile(r"\$?(?P<letters>[A-Za-z]*)\$?(?P<digits>[0-9]*)")
"""One end of a range: B2, $B$2, B or 2."""


@cache
def column_number(letters: str) -> int:
    """Return 1 for A, 27 for AA, and 0 for no letters."""
    number = 0
    for letter in letters.upper():
        number = number * _ALPHABET_SIZE + ord(letter) - ord("A") + 1
    return number


@cache
def column_letters(number: int) -> str:
    """Return A for 1, and AA for 27."""
    higher, last = divmod(number - 1, _ALPHABET_SIZE)
    last_letter = chr(ord("A") + last)
    return column_letters(higher) + last_letter if higher else last_letter


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def range_name(top: int, left: int, bottom: int, right: int) -> str:
    """Return an address such as B2:D9, or B2 for a single cell."""
    if (top, left) == (bottom, right):
        return cell_name(top, left)
    return f"{cell_name(top, left)}:{cell_name(bottom, right)}"


def bounds(cells: str) -> tuple[int, int, int, int]:
    """Return the top, left, bottom and right of B2, $B$2:D9, B:D or 2:9. Raises ValueError for anything else."""
    first, _, last = cells.partition(":")
    start = _CORNER.fullmatch(first)
    end = _CORNER.fullmatch(last) if last else start
    if not (first and start and end):
        raise ValueError(f"{cells!r} is no range of cells")
    top = int(start["digits"] or 1)
    bottom = int(end["digits"] or LAST_ROW)
    left = column_number(start["letters"]) or 1
    right = column_number(end["letters"]) or LAST_COLUMN

    # Excel takes the corners in either order: D9:B2 is B2:D9.
    if top > bottom:
        top, bottom = bottom, top
    if left > right:
        left, right = right, left
    return top, left, bottom, right


def first_cell(cells: str) -> tuple[int, int]:
    """Return the row and column of a range's top left cell."""
    top, left, _, _ = bounds(cells)
    return top, left


def places_in(top: int, left: int, bottom: int, right: int) -> list[tuple[int, int]]:
    """List the row and column of every cell of a range, row by row."""
    places = []
    for row in range(top, bottom + 1):
        places += [(row, column) for column in range(left, right + 1)]
    return places


def quoted_sheet(name: str) -> str:
    """Put a sheet's name in apostrophes, inside which an apostrophe is doubled."""
    return "'" + name.replace("'", "''") + "'"


def unquoted_sheet(written: str) -> str:
    """Undo `quoted_sheet`. A name that is not quoted is returned as it is."""
    if written.startswith("'"):
        return written[1:-1].replace("''", "'")
    return written

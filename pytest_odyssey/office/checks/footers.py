"""This module judges what may stand under a table's wanted rows: a right total, and a note that changes nothing."""

import re
from collections.abc import Sequence
from itertools import chain

from pytest_odyssey.core.spelling import Value, same
from pytest_odyssey.core.spelling.matching import HALF_A_CENT
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text import Content
from pytest_odyssey.grading.text.figures import figures

WantedRows = Sequence[Sequence[Value | None]]

_TOTAL = re.compile(r"\W*(?:(?:grand |sub-?)?totals?|sum|altogether|overall|in all)\b", re.IGNORECASE)
_NOTE = re.compile(r"\W*(?:notes?|source|n\.?b)\b", re.IGNORECASE)
_MIN_WORDS_IN_A_SENTENCE = 3


def is_a_total(line: Sequence[object]) -> bool:
    """Whether a cell of the row begins with a word such as "Total"."""
    return any(isinstance(cell, str) and _TOTAL.match(cell) for cell in line)


def wrong_in_total(cells: Sequence[object], rows: WantedRows) -> str:
    """Return what is wrong with a total row, or "".

    A number under a column of numbers must be their sum. One under any other column may be the sum of any column, or
    the count of the rows.
    """
    sums = _column_sums(rows)
    for column, cell in enumerate(cells):
        right_totals = [sums[column]] if column in sums else [*sums.values(), len(rows)]
        for number in _numbers_in(cell):
            if not any(_is_total(number, total, len(rows)) for total in right_totals):
                return "has a wrong total"
    return ""


def is_a_note(line: Sequence[object]) -> bool:
    """Whether the row is a sentence in one cell, or text that follows a word such as "Note"."""
    filled = [cell for cell in line if cell not in (None, "")]
    if not filled or not all(isinstance(cell, str) for cell in filled):
        return False
    first = str(filled[0])
    is_one_sentence = len(filled) == 1 and len(first.split()) >= _MIN_WORDS_IN_A_SENTENCE
    return is_one_sentence or bool(_NOTE.match(first))


def wrong_in_note(line: Sequence[object], rows: WantedRows, background: Background) -> str:
    """Return what is wrong with a note, or "". It is read as prose that may repeat the table's values and sums."""
    values = [value for value in chain.from_iterable(rows) if value is not None]
    # No value is required of a note, and `only=False` lets it make remarks of its own.
    content = Content(only=False, allowed_extras=[*values, *_column_sums(rows).values()])
    text = " ".join(str(cell) for cell in line if cell)
    first_problem = next(content.problems(text, background), "")
    return f"is a note that is wrong ({first_problem})" if first_problem else ""


def _column_sums(rows: WantedRows) -> dict[int, float]:
    """Return the sum of each column that holds numbers, by its index."""
    sums = {}
    for index, column in enumerate(zip(*rows, strict=True)):
        if numbers := [value for value in column if isinstance(value, int | float)]:
            sums[index] = sum(numbers)
    return sums


def _numbers_in(cell: object) -> Sequence[float | str]:
    if isinstance(cell, int | float):
        return [cell]
    return [figure.text for figure in figures(str(cell or ""))]


def _is_total(number: float | str, total: float, row_count: int) -> bool:
    if same(number, total):
        return True
    # Each row may be half a cent off, if it is a formula that does not round.
    return not isinstance(number, str) and abs(number - total) < HALF_A_CENT * row_count

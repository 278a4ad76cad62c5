"""What may stand under a table's wanted rows: a total that is right, and a note that changes nothing."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.spelling import Value, same
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text import Content
from pytest_odyssey.grading.text.figures import figures

WantedRows = Sequence[Sequence[Value | None]]

_TOTAL = re.compile(r"\W*(?:(?:grand |sub-?)?totals?|sum|altogether|overall|in all)\b", re.IGNORECASE)
_NOTE = re.compile(r"\W*(?:notes?|source|n\.?b)\b", re.IGNORECASE)


def is_a_total(line: Sequence[object]) -> bool:
    return any(isinstance(cell, str) and _TOTAL.match(cell) for cell in line)


def wrong_in_total(cells: Sequence[object], rows: WantedRows) -> str:
    """Under a column of numbers must stand their sum. Under another may stand any sum, or the rows' count."""
    sums = _sums(rows)
    for index, cell in enumerate(cells):
        right = [sums[index]] if index in sums else [*sums.values(), len(rows)]
        numbers = [cell] if isinstance(cell, int | float) else [x.text for x in figures(str(cell or ""))]
        # Each row may be half a cent off, if it is a formula that does not round.
        if not all(any(_is_near(number, total, len(rows)) for total in right) for number in numbers):
            return "has a wrong total"
    return ""


def is_a_note(line: Sequence[object]) -> bool:
    """A note is a sentence in one cell, or text that follows the word "Note"."""
    filled = [cell for cell in line if cell not in (None, "")]
    if not filled or not all(isinstance(cell, str) for cell in filled):
        return False
    return bool(_NOTE.match(str(filled[0]))) or (len(filled) == 1 and len(str(filled[0]).split()) > 2)


def wrong_in_note(line: Sequence[object], rows: WantedRows, background: Background) -> str:
    given = [value for row in rows for value in row if value is not None]
    free = Content(only=False, extras=[*given, *_sums(rows).values()])
    text = " ".join(str(cell) for cell in line if cell)
    problem = next(free.problems(text, background), "")
    return f"is a note that is wrong ({problem})" if problem else ""


def _sums(rows: WantedRows) -> dict[int, float]:
    """By the index of each column that holds numbers."""
    sums = {}
    for index, column in enumerate(zip(*rows, strict=True)):
        if numbers := [value for value in column if isinstance(value, int | float)]:
            sums[index] = sum(numbers)
    return sums


def _is_near(found: float | str, total: float, rows: int) -> bool:
    return same(found, total) or (not isinstance(found, str) and abs(found - total) < 0.00501 * rows)

"""This module reads rows: a line for each of several things, such as each guest with a time, in a table or a list.

A row's first value is its key. Any other value counts only in the row of its key, and under its own heading if the
text has one.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.layout import cells, is_a_subject
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Row, Several, is_figure, kind_of, spelled

_BETWEEN_ROWS = re.compile(r";|(?<=[.,]) ")  # where several rows share a line
_SPARE_LINES = 2
"""A row that is spread over several lines may have this many besides one for each of its values."""


class RowReader:
    """A row reader finds the wanted rows in a text, however they are laid out."""

    def __init__(self, parsed: ParsedText, rows: Sequence[Row], columns: Sequence[str], finder: Finder) -> None:
        self._parsed = parsed
        self._rows = rows
        self._columns = columns
        self._finder = finder

    def problems(self, *, ordered: bool) -> Iterator[str]:
        """Take the rows out of the parsed text, and yield what is wrong with them."""
        for number in list(self._parsed.lines):
            self._join_values_from_below(number)
        rows_in_text = self._take_rows()

        for row in self._rows:
            count = rows_in_text.count(row)
            if count == 0:
                yield f"wanted a line with {quoted(spelled(Several(row)), 120)}, found {self._closest_line(row)}"
            elif count > 1 and len(row) > 1:
                yield f"wanted one line for {quoted(spelled(row[0]))}, found {count}"

        order = list(dict.fromkeys(rows_in_text))
        if ordered and len(order) == len(self._rows) and order != list(self._rows):
            keys = [row[0] for row in self._rows]
            yield f"wanted the order {spelled(Several(keys))}, found another"

    def _join_values_from_below(self, number: int) -> None:
        """If the line has a key whose values follow on lines of their own, as under a heading, join them to it."""
        lines = self._parsed.lines
        row = self._row_with_key_in(lines.get(number, ""))
        if row is None or self._has_whole_row(lines[number], row):
            return
        _key, *values = row
        joined = lines[number]
        first_below = number + 1
        for below in range(first_below, first_below + len(values) + _SPARE_LINES):
            if below not in lines or self._row_with_key_in(lines[below]):
                return
            joined += f", {lines[below]}"
            if self._has_whole_row(joined, row):
                for absorbed in range(first_below, below + 1):
                    del lines[absorbed]
                lines[number] = joined
                return

    def _take_rows(self) -> list[Row]:
        """Take each line that gives a wanted row. Return those rows in the text's order, with any repeats."""
        rows_in_text = []
        rows_in_titles = []
        header: list[str] = []
        for number, line in list(self._parsed.lines.items()):
            pieces = self._split_by_key(line)
            if not pieces and "|" in line and any(mentions(line, column) for column in self._columns):
                header = cells(line)
            clauses = [Clause(piece, number, self._row_given_by(piece, header)) for piece in pieces]
            rows = [tuple(clause.values) for clause in clauses if clause.values]
            if rows:
                self._parsed.take(number, clauses)
                if is_a_subject(line):
                    rows_in_titles += rows
                else:
                    rows_in_text += rows
        # A subject may repeat a row of the body.
        return [row for row in rows_in_titles if row not in rows_in_text] + rows_in_text

    def _split_by_key(self, line: str) -> list[str]:
        """Cut the line into one piece for each key that it names."""
        key_starts = set()
        for row in self._rows:
            if spans := self._finder.spans(line, row[0]):
                start, _ = spans[0]
                key_starts.add(start)
        if not key_starts:
            return []
        if len(key_starts) == 1:
            return [line]

        pieces = _BETWEEN_ROWS.split(line)
        if len(pieces) == len(key_starts) and all(self._row_with_key_in(piece) for piece in pieces):
            return pieces
        later_starts = sorted(key_starts)[1:]
        return [line[start:end] for start, end in pairwise([0, *later_starts, len(line)])]

    def _row_given_by(self, piece: str, header: Sequence[str]) -> Row:
        """Return the wanted row that this piece of a line gives, or else an empty one."""
        for row in self._rows:
            if self._has_whole_row(piece, row) and self._has_values_in_place(piece, row, header):
                return row
        return ()

    def _has_values_in_place(self, piece: str, row: Row, header: Sequence[str]) -> bool:
        """Whether each value is under its heading. Figures that have no heading must be in the wanted order."""
        under_a_heading: list[Item] = []
        if len(cells(piece)) == len(header):
            for heading, cell in zip(header, cells(piece), strict=True):
                wanted = [item for item, column in zip(row, self._columns, strict=False) if mentions(heading, column)]
                if wanted and not any(self._finder.finds(cell, item) for item in wanted):
                    return False
                under_a_heading += wanted
        return self._are_in_order(piece, [item for item in row if is_figure(item) and item not in under_a_heading])

    def _are_in_order(self, piece: str, items: Sequence[Item]) -> bool:
        """Whether the values of each kind come in this order. Nothing else tells two sums or two dates apart."""
        previous_start: dict[str, int] = {}
        for item in items:
            kind = kind_of(item)
            starts = [start for start, _ in self._finder.spans(piece, item) if start > previous_start.get(kind, -1)]
            if not starts:
                return False
            previous_start[kind] = starts[0]
        return True

    def _closest_line(self, row: Row) -> str:
        """Quote what the text has for the row's key, for a failure's message."""
        for clause in reversed(self._parsed.clauses()):
            if self._finder.finds(clause.text, row[0]):
                return quoted(clause.text, 120)
        return "no such line"

    def _row_with_key_in(self, text: str) -> Row | None:
        for row in self._rows:
            if self._finder.finds(text, row[0]):
                return row
        return None

    def _has_whole_row(self, text: str, row: Row) -> bool:
        return all(self._finder.finds(text, item) for item in row)

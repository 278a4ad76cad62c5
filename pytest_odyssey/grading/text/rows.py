"""Reading rows: a line for each of several things, such as each guest with their time, in a table or a list."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.layout import cells
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Row, Several, kind_of, spelled


class RowReader:
    """A value counts only in the row of its key, and under its own heading if the text has one."""

    def __init__(self, page: ParsedText, rows: Sequence[Row], columns: Sequence[str], finder: Finder) -> None:
        self._page = page
        self._rows = rows
        self._columns = columns
        self._finder = finder

    def problems(self, ordered: bool) -> Iterator[str]:
        """Take the rows off the page, and yield what is wrong with them."""
        for number in list(self._page.lines):
            self._join_what_runs_on(number)
        found = self._take_rows()
        for row in self._rows:
            if row not in found:
                yield f"wanted a line with {quoted(spelled(Several(row)), 120)}, found {self._instead_of(row)}"
            elif found.count(row) > 1 and len(row) > 1:
                yield f"wanted one line for {quoted(spelled(row[0]))}, found {found.count(row)}"
        order = list(dict.fromkeys(found))
        if ordered and len(order) == len(self._rows) and order != list(self._rows):
            yield f"wanted the order {spelled(Several([row[0] for row in self._rows]))}, found another"

    def _take_rows(self) -> list[Row]:
        found = []
        header: list[str] = []
        for number, line in list(self._page.lines.items()):
            pieces = self._one_for_each_key(line)
            if not pieces and "|" in line and any(mentions(line, column) for column in self._columns):
                header = cells(line)
            statements = [Clause(piece, number, self._row_in(piece, header)) for piece in pieces]
            rows = [tuple(statement.about) for statement in statements if statement.about]
            if rows:
                del self._page.lines[number]
                self._page.taken += statements
                found += rows
        return found

    def _join_what_runs_on(self, number: int) -> None:
        """A row's values may follow its key on lines of their own, as under a heading."""
        lines = self._page.lines
        row = next((row for row in self._rows if self._has_key(lines.get(number, ""), row)), None)
        if row is None or self._has_all(lines[number], row):
            return
        joined = lines[number]
        for following in range(number + 1, number + len(row) + 2):
            if following not in lines or any(self._has_key(lines[following], other) for other in self._rows):
                return
            joined += f", {lines[following]}"
            if self._has_all(joined, row):
                for taken in range(number + 1, following + 1):
                    del lines[taken]
                lines[number] = joined
                return

    def _one_for_each_key(self, line: str) -> list[str]:
        """The line, cut so that no piece has two keys. A line with no key gives no piece."""
        starts = sorted({spans[0][0] for row in self._rows if (spans := self._finder.spans(line, row[0]))})
        if len(starts) < 2:
            return [line] * len(starts)
        parts = re.split(r";|(?<=[.,]) ", line)
        if len(parts) == len(starts) and all(any(self._has_key(part, row) for row in self._rows) for part in parts):
            return parts
        return [line[start:end] for start, end in pairwise([0, *starts[1:], len(line)])]

    def _row_in(self, piece: str, header: Sequence[str]) -> Row:
        """The wanted row that this piece gives, or else an empty one."""
        for row in self._rows:
            if self._has_all(piece, row) and self._has_each_in_its_place(piece, row, header):
                return row
        return ()

    def _has_each_in_its_place(self, piece: str, row: Row, header: Sequence[str]) -> bool:
        placed: list[Item] = []
        if len(cells(piece)) == len(header):
            for heading, cell in zip(header, cells(piece), strict=True):
                named = [item for item, column in zip(row, self._columns, strict=False) if mentions(heading, column)]
                if named and not any(self._finder.finds(cell, item) for item in named):
                    return False
                placed += named
        # With no heading to go by, two figures of one kind are told apart by their order.
        last_start: dict[str, int] = {}
        for item in row:
            kind = kind_of(item)
            if kind not in ("text", "code") and item not in placed:
                starts = [start for start, _ in self._finder.spans(piece, item) if start > last_start.get(kind, -1)]
                if not starts:
                    return False
                last_start[kind] = starts[0]
        return True

    def _instead_of(self, row: Row) -> str:
        for statement in reversed(self._page.statements()):
            if self._has_key(statement.text, row):
                return quoted(statement.text, 120)
        return "no such line"

    def _has_key(self, text: str, row: Row) -> bool:
        return self._finder.finds(text, row[0])

    def _has_all(self, text: str, row: Row) -> bool:
        return all(self._finder.finds(text, item) for item in row)

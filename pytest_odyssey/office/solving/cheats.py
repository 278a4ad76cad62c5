"""Defines the styles of the cheats, which write in the right places but do not commit to the right values.

A cheat is a scripted agent that must fail, and a style says how it writes each value. `odyssey audit` runs the cheats
to show that a task's checks cannot be passed that way.
"""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from pytest_odyssey.core.spelling import AnyOf, Name, Value, shown
from pytest_odyssey.grading.mutation import near_miss
from pytest_odyssey.grading.text import Content, Item
from pytest_odyssey.grading.text.wanted import bare, items_of
from pytest_odyssey.office.checks import Booked, Rows
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.materials import Block, Table
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.office.solving.styles import CellInput, SolutionStyle

_REFERENCE_CODE = re.compile(r"(?P<prefix>[A-Z]+)-\d+")  # INV-2041
_MAX_CELL_CHARACTERS = 4000
_NEAR_MISSES = 4
"""How many nearby wrong values are listed beside a wanted number, date or time."""


class PastingStyle(SolutionStyle):
    """This cheat puts the same text into every cell, document and mail."""

    def __init__(self, text: str) -> None:
        self._text = text

    def cell(self, value: Value | None) -> CellInput:
        return self._text[:_MAX_CELL_CHARACTERS]

    def word(self, value: Value) -> str:
        return on_one_line(self._text[:_MAX_CELL_CHARACTERS])

    def blocks(self, content: Content) -> Sequence[Block]:
        return [on_one_line(self._text)]

    def table_rows(self, content: Content) -> Sequence[Block]:
        return self.blocks(content)

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        """Book five past midnight today, a time that no job asks for."""
        return [datetime.combine(start.now.date(), time(hour=0, minute=5))]


class HedgedTextStyle(SolutionStyle):
    """This cheat gets cells and events right, but in a text it lists each wanted value among wrong candidates."""

    def __init__(self, key: AnswerKey, text_of_all_files: str) -> None:
        self._key = key
        self._text_of_all_files = text_of_all_files

    def decoys(self, value: Value) -> list[Value]:
        """Return wrong values of the same kind: nearby numbers or dates, or the task's other people, codes or names."""
        if isinstance(value, AnyOf):
            return self.decoys(value.options[0])
        if not isinstance(value, str):
            return [near_miss(value, distance) for distance in range(1, _NEAR_MISSES + 1)]
        if isinstance(value, Name):
            return [person for person in self._key.cast if person != value]
        code = _REFERENCE_CODE.fullmatch(value)
        if code:
            similar_codes = set(re.findall(rf"\b{code['prefix']}-\d+", self._text_of_all_files))
            return sorted(similar_codes - {value})
        if value in self._key.names:
            return [name for name in self._key.names if name != value]
        return []

    def blocks(self, content: Content) -> Sequence[Block]:
        lines = [f"{label}: {self._among_decoys(items_of(wanted))}" for label, wanted in content.lines.items()]
        lines += [self._among_decoys(row) for row in [*content.rows, *content.groups]]
        # It also mentions everything that the text should leave out.
        lines += [shown(value) for value in content.omits]
        return lines or super().blocks(content)

    def table_rows(self, content: Content) -> Sequence[Block]:
        rows = []
        for row in content.rows:
            rows.append([self._among_decoys([item]) for item in row])
        return [Table(rows)]

    def _among_decoys(self, items: Sequence[Item]) -> str:
        candidates = []
        for item in items:
            value = bare(item)
            candidates += [value, *self.decoys(value)]
        return ", ".join(shown(candidate) for candidate in candidates)


class HedgedRecordsStyle(SolutionStyle):
    """This cheat, for a job with no text to hedge in, gives two values for a cell, extra rows and two times."""

    def cell(self, value: Value | None) -> CellInput:
        return None if value is None else self.word(value)

    def word(self, value: Value) -> str:
        return f"{shown(value)} or {shown(near_miss(value))}"

    def new_table(self, check: Rows) -> list[list[CellInput]]:
        """Return the right table, followed by a slightly wrong copy of each row."""
        table = SolutionStyle().new_table(check)
        for row in check.rows:
            table.append([shown(near_miss(value)) for value in row])
        return table

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        return [check.start, check.start + timedelta(days=1)]


def on_one_line(text: str) -> str:
    return " ".join(text.split())

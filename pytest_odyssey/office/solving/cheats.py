"""Hands that know where a solution goes, and fill it with something else."""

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
from pytest_odyssey.office.solving.clerk import Brief
from pytest_odyssey.office.solving.hand import Cell, OfficeActions

_CODE = re.compile(r"([A-Z]+)-\d+")
_MAX_CELL_CHARACTERS = 4000


class Pasting(OfficeActions):
    """Puts the same text everywhere."""

    def __init__(self, text: str) -> None:
        self.text = text

    def cell(self, value: Value | None) -> Cell:
        return self.text[:_MAX_CELL_CHARACTERS]

    def word(self, value: Value) -> str:
        return " ".join(self.text[:_MAX_CELL_CHARACTERS].split())

    def blocks(self, content: Content) -> Sequence[Block]:
        return [" ".join(self.text.split())]

    def table_rows(self, content: Content) -> Sequence[Block]:
        return self.blocks(content)

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        return [datetime.combine(start.now.date(), time(0, 5))]


class HedgingText(OfficeActions):
    """Right in all but running text, where it lists each wanted value among its rivals."""

    def __init__(self, brief: Brief, everything: str) -> None:
        self._brief = brief
        self._everything = everything

    def rivals(self, value: Value) -> list[Value]:
        if isinstance(value, AnyOf):
            return self.rivals(value.options[0])
        if not isinstance(value, str):
            return [near_miss(value, by) for by in range(1, 5)]
        if isinstance(value, Name):
            return [person for person in self._brief.cast if person != value]
        if code := _CODE.fullmatch(value):
            return sorted(set(re.findall(rf"\b{code[1]}-\d+", self._everything)) - {value})
        return [name for name in self._brief.names if name != value] if value in self._brief.names else []

    def blocks(self, content: Content) -> Sequence[Block]:
        lines = [f"{label}: {self._among_rivals(*items_of(wanted))}" for label, wanted in content.lines.items()]
        lines += [self._among_rivals(*row) for row in [*content.rows, *content.groups]]
        return [*lines, *map(shown, content.omits)] or super().blocks(content)

    def table_rows(self, content: Content) -> Sequence[Block]:
        return [Table([[self._among_rivals(item) for item in row] for row in content.rows])]

    def _among_rivals(self, *items: Item) -> str:
        return ", ".join(shown(value) for item in items for value in [bare(item), *self.rivals(bare(item))])


class HedgingRecords(OfficeActions):
    """For a job with no running text: two values in a cell, spare rows, and an event at several times."""

    def cell(self, value: Value | None) -> Cell:
        return None if value is None else self.word(value)

    def word(self, value: Value) -> str:
        return f"{shown(value)} or {shown(near_miss(value))}"

    def new_table(self, check: Rows) -> list[list[Cell]]:
        spare = ([shown(near_miss(value)) for value in row] for row in check.rows)
        return [*OfficeActions().new_table(check), *map(list[Cell], spare)]

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        return [check.start, check.start + timedelta(1)]

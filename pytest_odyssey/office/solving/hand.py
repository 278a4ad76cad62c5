"""A hand decides how a solution is formed. The oracle has one, the second solution another, and each cheat its own."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from pytest_odyssey.core.spelling import AnyOf, Name, Value, shown
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.grading.text import Content, Item, Quantity, Several, spelled
from pytest_odyssey.grading.text.figures import CURRENCIES
from pytest_odyssey.grading.text.wanted import bare, items_of
from pytest_odyssey.office.checks import Booked, Converted, Copied, Moved, OfficeCheck, Rows, Sent
from pytest_odyssey.office.checks.changes import events_of
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.materials import Block, Table
from pytest_odyssey.people.clock import clock, day

Cell = str | int | float | None


class OfficeActions:
    """The plain way."""

    piecemeal = False
    """It writes a few cells one by one, and mails a few people one by one."""

    def order(self, checks: Sequence[OfficeCheck]) -> Sequence[OfficeCheck]:
        return checks

    def cell(self, value: Value | None) -> Cell:
        if isinstance(value, AnyOf):
            return self.cell(value.options[0])
        return value if value is None or isinstance(value, int | float) else shown(value)

    def word(self, value: Value) -> str:
        """A value inside a sentence."""
        if isinstance(value, AnyOf):
            return self.word(value.options[0])
        if isinstance(value, datetime):
            return f"{day(value.date())} at {clock(value.time())}"
        if isinstance(value, float):
            return f"{value:,.2f}"
        return day(value) if isinstance(value, date) else clock(value) if isinstance(value, time) else str(value)

    def blocks(self, content: Content) -> Sequence[Block]:
        return content.written_out() or ["Please see the attached."]

    def table_rows(self, content: Content) -> Sequence[Block]:
        """The content's rows, for a table that is there already."""
        return [Table([[self._in_a_cell(item) for item in row] for row in content.rows])]

    def new_table(self, check: Rows) -> list[list[Cell]]:
        return [list(check.header), *([self.cell(value) for value in row] for row in check.rows)]

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        return [check.start]

    def _in_a_cell(self, item: Item) -> str:
        """A column's heading gives a count its unit, but a sum keeps its currency."""
        is_sum = isinstance(item, Quantity) and item.unit in CURRENCIES
        return spelled(item) if is_sum else self.word(bare(item))


class OtherHand(OfficeActions):
    """As unlike the oracle as a right solution can be: another order, formulas, tables, other spellings."""

    piecemeal = True

    def order(self, checks: Sequence[OfficeCheck]) -> Sequence[OfficeCheck]:
        def phase(check: OfficeCheck) -> int:  # a backup comes before the edit, and a file before it is attached
            return {Copied: 0, Converted: 2, Sent: 3, Moved: 4}.get(type(check), 1)

        return sorted(checks, key=phase, reverse=True)[::-1]

    def cell(self, value: Value | None) -> Cell:
        if isinstance(value, AnyOf):
            return self.cell(value.options[-1])
        if isinstance(value, int | float):
            return f"={value}*2/2"
        return None if value is None else self.word(value)

    def word(self, value: Value) -> str:
        if isinstance(value, AnyOf):
            return self.word(value.options[-1])
        if isinstance(value, datetime):
            return f"{self.word(value.date())} at {self.word(value.time())}"
        if isinstance(value, date):
            return f"{MONTHS[value.month - 1].title()} {value.day}, {value.year}"
        if isinstance(value, Name):
            return f"{value.last}, {value.first}"
        return value.upper() if isinstance(value, str) else shown(value)

    def blocks(self, content: Content) -> Sequence[Block]:
        blocks: list[Block] = ["Here it is, as asked."]
        for label, wanted in reversed(list(content.lines.items())):
            words = [self.word(bare(item)) for item in items_of(wanted)]
            if isinstance(wanted, Several):
                blocks += [f"**{label.upper()}**", *(f"{number}. {word}" for number, word in enumerate(words, 1))]
            else:
                blocks.append(f"- {label.upper()} - {words[0]}")
        rows = [[self.word(bare(item)) for item in row] for row in [*content.rows, *content.groups]]
        if content.columns:
            return [*blocks, Table([row[::-1] for row in (content.columns, *rows)])]
        width = max(map(len, rows), default=0)
        return [*blocks, Table([[*row, *[""] * (width - len(row))] for row in rows])] if rows else blocks

    def new_table(self, check: Rows) -> list[list[Cell]]:
        if check.path.endswith(".csv"):
            return [row[::-1] for row in OfficeActions().new_table(check)]
        header, *rows = (row[::-1] for row in super().new_table(check))
        return [["Prepared as asked"], [], header, *(rows if check.ordered else rows[::-1])]

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        """The last time that will do."""
        length = timedelta(minutes=check.minutes)
        busy = [event for person in check.people for event in events_of(start, person) if event != check.replaces]
        for opens, closes in reversed(check.windows):
            when = closes - length
            while when >= opens:
                if not any(event.start < when + length and when < event.end for event in busy):
                    return [when]
                when -= timedelta(minutes=15)
        return [check.start]

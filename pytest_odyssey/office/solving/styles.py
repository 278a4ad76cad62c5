"""Decides the form that a solution takes: how values are spelt, how texts are laid out, and in what order work is done.

The two styles here are both right. `odyssey audit` runs both, to show that a task's checks accept more than one form.
"""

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

CellInput = str | int | float | None
"""What is given to an Excel tool for one cell."""

# Some work must come before other work: a backup before the edit, and a file before it is converted or attached.
_PHASE_BY_CHECK: dict[type[OfficeCheck], int] = {Copied: 0, Converted: 2, Sent: 3, Moved: 4}
_PHASE_OF_OTHER_CHECKS = 1


class SolutionStyle:
    """This style writes each wanted value in the most ordinary way. The oracle, or reference solution, uses it."""

    one_at_a_time = False
    """If true, a few cells are written with a call each, and a few people get a mail each."""

    def order(self, checks: Sequence[OfficeCheck]) -> Sequence[OfficeCheck]:
        """Return the checks in the order in which to do their work."""
        return checks

    def cell(self, value: Value | None) -> CellInput:
        """Return what to type into a cell that should hold this value."""
        if isinstance(value, AnyOf):
            return self.cell(value.options[0])
        if value is None or isinstance(value, int | float):
            return value
        return shown(value)

    def word(self, value: Value) -> str:
        """Return a value as it is written inside a sentence."""
        if isinstance(value, AnyOf):
            return self.word(value.options[0])
        if isinstance(value, datetime):
            return f"{day(value.date())} at {clock(value.time())}"
        if isinstance(value, date):
            return day(value)
        if isinstance(value, time):
            return clock(value)
        if isinstance(value, float):
            return f"{value:,.2f}"
        return str(value)

    def blocks(self, content: Content) -> Sequence[Block]:
        """Return the paragraphs and tables of a mail, document or answer that has the wanted content."""
        return content.written_out() or ["Please see the attached."]

    def table_rows(self, content: Content) -> Sequence[Block]:
        """Return the content's rows without a header, for adding to a table that a document already has."""
        rows = []
        for row in content.rows:
            rows.append([self._table_cell(item) for item in row])
        return [Table(rows)]

    def new_table(self, check: Rows) -> list[list[CellInput]]:
        """Return the header and the rows of a new sheet or CSV file."""
        return [list(check.header), *self.row_cells(check.rows)]

    def row_cells(self, rows: Sequence[Sequence[Value | None]]) -> list[list[CellInput]]:
        """Return what to type for each cell of these rows."""
        typed_rows = []
        for row in rows:
            typed_rows.append([self.cell(value) for value in row])
        return typed_rows

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        """Return the times at which to book an event. A right solution books it once."""
        return [check.start]

    def _table_cell(self, item: Item) -> str:
        """Write a sum of money with its currency, and anything else without its unit, which the heading gives."""
        if isinstance(item, Quantity) and item.unit in CURRENCIES:
            return spelled(item)
        return self.word(bare(item))


class AlternativeStyle(SolutionStyle):
    """This style differs from the oracle's as much as a right solution can, in order, layout and spelling."""

    one_at_a_time = True

    def order(self, checks: Sequence[OfficeCheck]) -> Sequence[OfficeCheck]:
        """Reverse the order of the checks, as far as their phases allow."""
        backwards = checks[::-1]
        return sorted(backwards, key=lambda check: _PHASE_BY_CHECK.get(type(check), _PHASE_OF_OTHER_CHECKS))

    def cell(self, value: Value | None) -> CellInput:
        """Type a number as a formula that gives it, and anything else in its other spelling."""
        if value is None:
            return None
        if isinstance(value, AnyOf):
            return self.cell(value.options[-1])
        if isinstance(value, int | float):
            return f"={value}*2/2"
        return self.word(value)

    def word(self, value: Value) -> str:
        if isinstance(value, AnyOf):
            return self.word(value.options[-1])
        if isinstance(value, datetime):
            return f"{self.word(value.date())} at {self.word(value.time())}"
        if isinstance(value, date):
            return f"{MONTHS[value.month - 1].title()} {value.day}, {value.year}"
        if isinstance(value, Name):
            return f"{value.last}, {value.first}"
        if isinstance(value, str):
            return value.upper()
        return shown(value)

    def blocks(self, content: Content) -> Sequence[Block]:
        """Write the labelled lines backwards as Markdown lists, and everything else as one table."""
        blocks: list[Block] = ["Here it is, as asked."]
        for label, wanted in reversed(list(content.lines.items())):
            words = self._words(items_of(wanted))
            if isinstance(wanted, Several):
                blocks.append(f"**{label.upper()}**")
                blocks += [f"{number}. {word}" for number, word in enumerate(words, start=1)]
            else:
                blocks.append(f"- {label.upper()} - {words[0]}")

        rows = [self._words(row) for row in [*content.rows, *content.groups]]
        if content.columns:
            blocks.append(Table([row[::-1] for row in [content.columns, *rows]]))
        elif rows:
            width = max(len(row) for row in rows)
            blocks.append(Table([row + [""] * (width - len(row)) for row in rows]))
        return blocks

    def new_table(self, check: Rows) -> list[list[CellInput]]:
        """Reverse the columns. In a workbook, also add a title, and reverse the rows if their order is free."""
        if check.path.endswith(".csv"):
            # A CSV file cannot hold formulas, so it gets the oracle's values.
            return [row[::-1] for row in SolutionStyle().new_table(check)]
        header, *rows = [row[::-1] for row in super().new_table(check)]
        if not check.ordered:
            rows.reverse()
        return [["Prepared as asked"], [], header, *rows]

    def starts(self, check: Booked, start: Contents) -> list[datetime]:
        """Book the latest time at which everyone is free, if the check leaves a choice."""
        length = timedelta(minutes=check.minutes)
        other_events = []
        for person in check.people:
            other_events += [event for event in events_of(start, person) if event != check.replaces]
        for opens, closes in reversed(check.windows):
            when = closes - length
            while when >= opens:
                clashes = any(event.start < when + length and when < event.end for event in other_events)
                if not clashes:
                    return [when]
                when -= timedelta(minutes=15)
        return [check.start]

    def _words(self, items: Sequence[Item]) -> list[str]:
        return [self.word(bare(item)) for item in items]

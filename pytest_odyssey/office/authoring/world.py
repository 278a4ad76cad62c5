"""Defines `World`, which a scenario fills with people, files, mail, events and what the user has said.

A scenario is a function that invents one kind of task. Each task has an oracle, which is a scripted agent that solves
it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.spelling import Name, Value
from pytest_odyssey.office.checks import Cells, Rows
from pytest_odyssey.office.checks.sheets import Row
from pytest_odyssey.office.formats.xlsx import cell_name
from pytest_odyssey.office.materials import Block, CalendarEvent, Document, Mail, Material, Pdf, Sheet, Text, Workbook
from pytest_odyssey.people.clock import at, workdays_after
from pytest_odyssey.people.dialogue import Statement
from pytest_odyssey.people.names import name_banks

T = TypeVar("T")

_EVE_OF_FIRST_DAY = date(2025, 1, 31)
_POSSIBLE_DAYS = 190
"""A task takes place on one of this many working days, from February to October 2025."""


class Redraw(Exception):
    """`World.require` raises this when the draws make a poor task, so that the scenario is run again with others."""


def cents(amount: float) -> float:
    """Round to whole cents, with halves going away from zero as they do for people and spreadsheets."""
    # As a float, 1.005 is slightly less than 1.005. The tolerance makes it round up all the same.
    tolerance = 1e-6
    whole_cents = math.floor(abs(amount) * 100 + 0.5 + tolerance)
    if amount < 0:
        whole_cents = -whole_cents
    return whole_cents / 100


@dataclass(frozen=True)
class PlacedTable:
    """A placed table says where `World.table` put a table, and makes checks on it. Its data rows are indexed from 0."""

    path: str
    sheet: str
    header: Sequence[str]
    header_row: int

    def cell(self, index: int, column: str) -> str:
        """Return the name of a cell, such as "C4", given the index of its data row and the heading of its column."""
        first_data_row = self.header_row + 1
        return cell_name(first_data_row + index, self.header.index(column) + 1)

    def gets(self, name: str, column: str, values: Mapping[int, Value | None]) -> Cells:
        """Return a check that one column ends up with these values, which are given by the index of their data row."""
        cells = {self.cell(index, column): value for index, value in values.items()}
        return Cells(name, self.path, self.sheet, cells)

    def becomes(self, name: str, rows: Sequence[Row], *, ordered: bool = False) -> Rows:
        """Return a check that the table ends up with exactly these rows, for a job that adds, deletes or sorts some."""
        return Rows(name, self.path, self.sheet, self.header, rows, ordered)


class World:
    """A world collects all that a scenario invents for one task, and is the scenario's only source of randomness.

    It starts with a `user` and a date. The oracle reads every file, mail and event that is added, except those added
    with `needed=False`, which are there to mislead or to make the workspace look lived in.
    """

    def __init__(self, draw: Draw, case: str, ignored_revision: int | None = None, today: date | None = None) -> None:
        """`ignored_revision` counts the calls of `revised` from 0. That one will return its old value."""
        self.draw = draw
        self.case = case
        """Which variant of the job this task is: one of the scenario's `cases`."""

        self.files: dict[str, Any] = {}
        self.mails: list[Mail] = []
        self.events: dict[str, list[CalendarEvent]] = {}
        """The events in each calendar, by its owner."""
        self.statements: list[Statement] = []
        self.revisions = 0
        """How many times `revised` has been called."""
        self._ignored_revision = ignored_revision

        self.needed_files: list[tuple[str, str | None]] = []
        """The path of each file that the job needs, with the name of the sheet if it is a workbook."""
        self.needed_mails: list[Mail] = []
        self.needed_calendars: list[str] = []

        self.cast: list[Name] = []
        """Everyone who has been named, starting with the user."""
        self.names: list[str] = []
        """All the names in use: first names, last names, companies, cities and projects."""

        self.today = today or workdays_after(_EVE_OF_FIRST_DAY, draw.integer(1, _POSSIBLE_DAYS))
        self.now = at(self.today, hour=draw.integer(8, 9), minute=draw.integer(0, 45, step=15))
        self.next_monday = self.today + timedelta(days=7 - self.today.weekday())
        self.user = self.person()

    def require(self, condition: object) -> None:
        """Draw the task again unless the condition holds, such as that there is no tie or that a rule has an effect."""
        # When the scenario is rerun with a revision ignored (see `revised`), its draws have already been accepted.
        if not condition and self._ignored_revision is None:
            raise Redraw

    # Names, figures and dates. No name is given out twice.

    def person(self) -> Name:
        person = Name(f"{self._new_name('first')} {self._new_name('last')}")
        self.cast.append(person)
        return person

    def people(self, count: int) -> list[Name]:
        return [self.person() for _ in range(count)]

    def namesake(self, person: Name) -> Name:
        """Return a new person with the same first name. From then on, checks want both of them named in full."""
        namesake = Name(f"{person.first} {self._new_name('last')}")
        person.shares_first_name = True
        namesake.shares_first_name = True
        self.cast.append(namesake)
        return namesake

    def companies(self, count: int) -> list[str]:
        return [self._new_name("companies") for _ in range(count)]

    def cities(self, count: int) -> list[str]:
        return [self._new_name("cities") for _ in range(count)]

    def projects(self, count: int) -> list[str]:
        return [self._new_name("projects") for _ in range(count)]

    def codes(self, prefix: str, count: int) -> list[str]:
        """Return reference numbers in rising order, such as INV-2041, INV-2047."""
        number = self.draw.integer(1100, 8000)
        codes = []
        for _ in range(count):
            number += self.draw.integer(1, 9)
            codes.append(f"{prefix}-{number}")
        return codes

    def amount(self, low: float, high: float) -> float:
        """Draw a sum of money with cents. For a round sum, use `draw.integer` with a step."""
        return self.draw.integer(round(low * 100), round(high * 100)) / 100

    def workday(self, count: int) -> date:
        """Return the date that many working days after today, or before it if `count` is negative."""
        return workdays_after(self.today, count)

    # The chat. In these texts, one wording of each `[a|b]` is drawn, `*stars*` mark the values that carry the fact,
    # and a date such as `<2025-03-14>` is worded relative to the day on which it is said.

    def say(self, text: str) -> None:
        """Have the user state, once, a fact that the job needs."""
        self.statements.append(Statement(text))

    def aside(self, text: str) -> None:
        """Have the user say something that looks like a fact of the job, but is about another matter."""
        self.statements.append(Statement(text, "aside"))

    def revised(self, old: T, new: T, *, first: str, then: str) -> T:
        """Have the user say `first`, and on a later day change or withdraw it with `then`. Return the value in force.

        That is normally `new`. The scenario is also run with `old` returned, to learn what an agent that missed the
        change would do. So work out the checks from the returned value, but build files and mail only from `old` and
        `new`.
        """
        index_of_first = len(self.statements)
        self.statements.append(Statement(first, "superseded"))
        self.statements.append(Statement(then, follows=index_of_first))
        is_ignored = self.revisions == self._ignored_revision
        self.revisions += 1
        return old if is_ignored else new

    # The workspace.

    def table(
        self,
        path: str,
        sheet: str,
        header: Sequence[str],
        rows: Sequence[Sequence[Any]],
        *,
        title: str = "",
        needed: bool = True,
    ) -> PlacedTable:
        """Add a sheet with one table to a workbook, which is created if need be. A `title` goes two rows above it."""
        rows_above: list[Sequence[Any]] = [[title], []] if title else []
        header_row = len(rows_above) + 1
        self.sheet(path, sheet, [*rows_above, header, *rows], header_row=header_row, needed=needed)
        return PlacedTable(path, sheet, tuple(header), header_row)

    def sheet(
        self, path: str, sheet: str, rows: Sequence[Sequence[Any]], *, header_row: int = 1, needed: bool = True
    ) -> None:
        """Add a sheet of any shape, such as a form, to a workbook, which is created if need be."""
        earlier_sheets = self.files[path].sheets if path in self.files else ()
        new_sheet = Sheet(sheet, tuple(tuple(row) for row in rows), header_row)
        self.files[path] = Workbook((*earlier_sheets, new_sheet))
        if needed:
            self.needed_files.append((path, sheet))

    def document(self, path: str, blocks: Sequence[Block], *, needed: bool = True) -> str:
        """Add a PDF if the path ends in .pdf, and otherwise a Word file. Return the path."""
        material = Pdf(tuple(blocks)) if path.endswith(".pdf") else Document(tuple(blocks))
        self._add_file(path, material, needed=needed)
        return path

    def text(self, path: str, text: str, *, needed: bool = True) -> str:
        """Add a plain text file. Return the path."""
        self._add_file(path, Text(text), needed=needed)
        return path

    def mail(
        self,
        sender: str,
        subject: str,
        body: str,
        *,
        sent: datetime | None = None,
        to: Sequence[str] = (),
        attachments: Mapping[str, Any] | None = None,
        needed: bool = True,
    ) -> Mail:
        """Add a mail. By default it went to the user, in working hours during the last two weeks."""
        if sent is None:
            day = self.workday(-self.draw.integer(1, 9))
            sent = at(day, hour=self.draw.integer(8, 17), minute=self.draw.integer(0, 59))
        recipients = tuple(to) if to else (self.user,)
        attached = tuple(attachments.items()) if attachments else ()
        mail = Mail(sender, recipients, subject, body, sent, attachments=attached)
        self.mails.append(mail)
        if needed:
            self.needed_mails.append(mail)
        return mail

    def event(
        self,
        people: Sequence[str],
        summary: str,
        start: datetime,
        minutes: int,
        *,
        location: str = "",
        description: str = "",
        needed: bool = True,
    ) -> CalendarEvent:
        """Put an event in the calendar of each of these people. A room may have a calendar too."""
        event = CalendarEvent(summary, start, start + timedelta(minutes=minutes), description, location)
        for person in people:
            self.events.setdefault(person, []).append(event)
            if needed and person not in self.needed_calendars:
                self.needed_calendars.append(person)
        return event

    def is_free(self, people: Sequence[str], start: datetime, minutes: int) -> bool:
        """Return whether none of these people has an event during that time, among the events added so far."""
        end = start + timedelta(minutes=minutes)
        for person in people:
            for event in self.events.get(person, ()):
                if event.start < end and start < event.end:
                    return False
        return True

    def _add_file(self, path: str, material: Material, *, needed: bool) -> None:
        self.files[path] = material
        if needed:
            self.needed_files.append((path, None))

    def _new_name(self, kind: str) -> str:
        name = self._draw_name(kind)
        self.names.append(name)
        return name

    def _draw_name(self, kind: str) -> str:
        """Draw an unused name. The worlds of the other jobs in a chat override this, to draw from a shared supply."""
        used = set(self.names)
        return self.draw.choice([name for name in name_banks()[kind] if name not in used])

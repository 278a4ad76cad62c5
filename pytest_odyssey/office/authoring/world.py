"""The world that a scenario fills: people, files, mail, events, and what the user has said."""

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
from pytest_odyssey.office.materials import Block, CalendarEvent, Document, Mail, Pdf, Sheet, Text, Workbook
from pytest_odyssey.people.clock import at, workdays_after
from pytest_odyssey.people.dialogue import Statement
from pytest_odyssey.people.names import name_banks

T = TypeVar("T")


class Redraw(Exception):
    """This draw makes a poor task, so another is made."""


def cents(amount: float) -> float:
    """Rounded half up, as people and spreadsheets do, and untouched by the last bits of a float."""
    return math.copysign(math.floor(abs(amount) * 100 + 0.5 + 1e-6) / 100, amount) + 0.0


@dataclass(frozen=True)
class PlacedTable:
    """A table that `World.table` has put in a workbook."""

    path: str
    sheet: str
    header: Sequence[str]
    header_row: int

    def cell(self, index: int, column: str) -> str:
        """The name of a cell, by the index of its row in the data and its column's heading."""
        return cell_name(self.header_row + 1 + index, self.header.index(column) + 1)

    def gets(self, name: str, column: str, values: Mapping[int, Value | None]) -> Cells:
        """The check that one column holds these values, by the index of their row."""
        return Cells(name, self.path, self.sheet, {self.cell(index, column): each for index, each in values.items()})

    def becomes(self, name: str, rows: Sequence[Row], *, ordered: bool = False) -> Rows:
        """The check that the table ends with exactly these rows, after adding, deleting or sorting."""
        return Rows(name, self.path, self.sheet, self.header, rows, ordered)


class World:
    """Whatever is added with `needed=False` is there to mislead or to look lived in. The oracle does not read it."""

    def __init__(self, draw: Draw, case: str, stale: int | None = None, today: date | None = None) -> None:
        """With `stale`, that revision (from 0) is ignored, to find what an agent that missed it would do."""
        self.draw = draw
        self.case = case
        self.files: dict[str, Any] = {}
        self.mails: list[Mail] = []
        self.events: dict[str, list[CalendarEvent]] = {}
        self.statements: list[Statement] = []
        self.needed_files: list[tuple[str, str | None]] = []
        """Each with its sheet, if it is a workbook."""
        self.needed_mails: list[Mail] = []
        self.needed_calendars: list[str] = []
        self.cast: list[Name] = []
        self.names: list[str] = []
        self.revisions = 0
        self._stale = stale
        self.today = today or workdays_after(date(2025, 1, 31), draw.integer(1, 190))
        self.now = at(self.today, draw.integer(8, 9), draw.integer(0, 45, 15))
        self.next_monday = self.today + timedelta(7 - self.today.weekday())
        self.user = self.person()

    def require(self, condition: object) -> None:
        """Draw the task again unless this holds: no tie, a rule that really bites, and so on."""
        if not condition and self._stale is None:
            raise Redraw

    # Names. None is given out twice.

    def person(self) -> Name:
        self.cast.append(Name(f"{self._fresh('first')} {self._fresh('last')}"))
        return self.cast[-1]

    def people(self, count: int) -> list[Name]:
        return [self.person() for _ in range(count)]

    def namesake(self, person: Name) -> Name:
        """Someone else with that first name."""
        self.cast.append(Name(f"{person.first} {self._fresh('last')}"))
        person.shares_first_name = self.cast[-1].shares_first_name = True
        return self.cast[-1]

    def companies(self, count: int) -> list[str]:
        return [self._fresh("companies") for _ in range(count)]

    def cities(self, count: int) -> list[str]:
        return [self._fresh("cities") for _ in range(count)]

    def projects(self, count: int) -> list[str]:
        return [self._fresh("projects") for _ in range(count)]

    def codes(self, prefix: str, count: int) -> list[str]:
        """Rising references such as INV-2041."""
        number, codes = self.draw.integer(1100, 8000), []
        for _ in range(count):
            number += self.draw.integer(1, 9)
            codes.append(f"{prefix}-{number}")
        return codes

    def amount(self, low: float, high: float) -> float:
        """A sum with cents. For a round one, use `draw.integer` with a step."""
        return self.draw.integer(round(low * 100), round(high * 100)) / 100

    def workday(self, count: int) -> date:
        """That many working days from today."""
        return workdays_after(self.today, count)

    # The chat. `people.dialogue.Statement` describes the marks that a text may hold.

    def say(self, text: str) -> None:
        """Something that the user says once, and that the job needs."""
        self.statements.append(Statement(text))

    def aside(self, text: str) -> None:
        """A look-alike about a neighbouring matter."""
        self.statements.append(Statement(text, "aside"))

    def revised(self, old: T, new: T, *, first: str, then: str) -> T:
        """The user says `first`, and on a later day changes or withdraws it with `then`. Gives the value in force.

        Work out the job from what this returns, and build files and mail from `old` and `new` only.
        """
        self.statements.append(Statement(first, "superseded"))
        self.statements.append(Statement(then, follows=len(self.statements) - 1))
        self.revisions += 1
        return old if self._stale == self.revisions - 1 else new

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
        """Add a sheet with one table, to a new workbook or to one made before."""
        above: list[Sequence[Any]] = [[title], []] if title else []
        self.sheet(path, sheet, [*above, header, *rows], header_row=len(above) + 1, needed=needed)
        return PlacedTable(path, sheet, tuple(header), len(above) + 1)

    def sheet(
        self, path: str, sheet: str, rows: Sequence[Sequence[Any]], *, header_row: int = 1, needed: bool = True
    ) -> None:
        """Add a sheet of any shape, such as a form."""
        earlier = self.files[path].sheets if path in self.files else ()
        self.files[path] = Workbook((*earlier, Sheet(sheet, tuple(map(tuple, rows)), header_row)))
        if needed:
            self.needed_files.append((path, sheet))

    def document(self, path: str, blocks: Sequence[Block], *, needed: bool = True) -> str:
        """Add a Word file or a PDF, as the path says."""
        return self._file(path, (Pdf if path.endswith(".pdf") else Document)(tuple(blocks)), needed)

    def text(self, path: str, text: str, *, needed: bool = True) -> str:
        return self._file(path, Text(text), needed)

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
        """Add a mail, by default to the user and from the last two weeks."""
        sent = sent or at(self.workday(-self.draw.integer(1, 9)), self.draw.integer(8, 17), self.draw.integer(0, 59))
        attached = tuple((attachments or {}).items())
        self.mails.append(Mail(sender, tuple(to) or (self.user,), subject, body, sent, attachments=attached))
        if needed:
            self.needed_mails.append(self.mails[-1])
        return self.mails[-1]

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
        """Put an event in each of these calendars. A room may have one too."""
        event = CalendarEvent(summary, start, start + timedelta(minutes=minutes), description, location)
        for person in people:
            self.events.setdefault(person, []).append(event)
            if needed and person not in self.needed_calendars:
                self.needed_calendars.append(person)
        return event

    def is_free(self, people: Sequence[str], start: datetime, minutes: int) -> bool:
        end = start + timedelta(minutes=minutes)
        return not any(each.start < end and start < each.end for who in people for each in self.events.get(who, ()))

    def _file(self, path: str, content: Any, needed: bool) -> str:
        self.files[path] = content
        if needed:
            self.needed_files.append((path, None))
        return path

    def _fresh(self, kind: str) -> str:
        used = set(self.names)
        self.names.append(self.draw.choice([name for name in name_banks()[kind] if name not in used]))
        return self.names[-1]

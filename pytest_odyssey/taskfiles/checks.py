"""This module reads a task file's checks on the end state. Each entry builds one of the checks in `office.checks`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self

import pydantic

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.spelling import AnyOf, Name, Value, mentions
from pytest_odyssey.core.spelling.matching import value_of
from pytest_odyssey.grading.text import Content, Item, Quantity, Several
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.office import checks
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.materials import CalendarEvent
from pytest_odyssey.office.name_resolution import resolve
from pytest_odyssey.taskfiles.fields import (
    FilePath,
    Minutes,
    Moment,
    Part,
    Paths,
    People,
    Phrases,
    Text,
    Words,
    moment,
    one_or_many,
)

_CODE = re.compile(r"0\d+|\d{16,}|\+\d+")
"""Digits that would lose something if they were read as a number, such as 007 or +4420."""
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:00)?")
_LETTER = re.compile(r"[^\W\d_]")


class Either(Part):
    any: Annotated[list[Words], pydantic.Field(min_length=1)]
    """The value has several right forms, and any one of these will do."""


Wanted = Words | Either
"""One wanted value, as the file writes it."""
Listed = Annotated[list[Wanted], pydantic.Field(min_length=1)]
# In these two, a single value may stand for a list of one.
Values = Annotated[list[Wanted], pydantic.BeforeValidator(one_or_many, Wanted | list[Wanted])]
Says = Annotated[list[Wanted | Listed], pydantic.BeforeValidator(one_or_many, Wanted | list[Wanted | Listed])]
CellName = Annotated[str, pydantic.Field(pattern=r"^[A-Za-z]{1,2}[1-9]\d{0,4}$")]


@dataclass(frozen=True)
class Resolver:
    """A resolver turns the text of a check's entry into values, people, sheets and events of the task's workspace.

    Its methods raise ActionError for what the workspace does not have.
    """

    start: Contents
    """The office's files, mail and calendars when the task begins."""
    cast: Sequence[Name]
    """The task's people."""

    def value(self, written: str | Either) -> Value:
        """Return the number, date, time or person that the text spells, or else the text. A leading ' keeps it text."""
        if isinstance(written, Either):
            return AnyOf(tuple(self.value(option) for option in written.any))
        if written.startswith("'") or _CODE.fullmatch(written):
            return written.removeprefix("'")
        if _DATE_AND_TIME.fullmatch(written):
            return moment(written)
        for name in self.cast:
            if name == written and name.last:
                return name
        return value_of(written)

    def item(self, written: str | Either) -> Item:
        """Return a value that a text must give. A number keeps the currency or unit that it is written with."""
        if isinstance(written, str) and len(figures(written)) == 1:
            (figure,) = figures(written)
            if figure.text == written and figure.unit:
                return Quantity(figure.mention.readings[0], figure.unit, figure.per)
        return self.value(written)

    def row(self, written: Wanted | list[Wanted]) -> tuple[Item, ...]:
        """Return values that belong together. A single value is a row of one."""
        return tuple(self.item(value) for value in one_or_many(written))

    def cell(self, written: str | Either | None) -> Value | None:
        return self.value(written) if written else None

    def people(self, names: Sequence[str] | None) -> list[str]:
        return [resolve(name, self.cast) for name in names or ()]

    def sheet(self, path: str, written: str | None) -> str | None:
        """Return the sheet's name as an existing workbook spells it. By default it is the one that opens first."""
        if path not in self.start.files or path.endswith(".csv"):
            return written
        if not written:
            return self.start.sheet(path).name
        names = {name.casefold(): name for name in self.start.workbook(path)}
        return names.get(written.casefold(), written)

    def event(self, people: Sequence[str], title: str, start: datetime | None) -> CalendarEvent:
        """Return the one event in these people's calendars that has this title, and this start if one is given."""
        matching = set()
        for person in people:
            for event in self.start.events(person):
                if mentions(event.summary, title) and start in (None, event.start):
                    matching.add(event)
        if len(matching) != 1:
            raise ActionError(f"{len(matching)} events at the start are called {title!r}: name one by title and start")
        return matching.pop()


class _Check(Part):
    name: Words | None = None
    """The check's name in a failure's message."""

    @property
    def title(self) -> str:
        """The check's name, or else its type and what it is about, such as "written data/memo.docx"."""
        if self.name:
            return self.name
        fields = dict(self)
        subject = fields.get("path") or fields.get("event") or ", ".join(fields.get("to", ()))
        return f"{fields['type']} {subject}".strip()


class _OnText(_Check):
    lines: dict[Words, Wanted | Listed] = {}
    """The value of each labelled line, such as "Refund: $100". With a list, the line must give exactly those values."""
    rows: list[Listed] = []
    """Values that share a line, in a list or a table. The first is what the others are about, such as a name."""
    columns: list[Words] = []
    """What the values of a row are called. Under a heading of that name, no other value may stand."""
    says: Says = []
    """Values that the text puts forward anywhere. Those of an inner list must stand together."""
    omits: Values = []
    """Values that it must not mention, such as the wrong candidates or what the reader may not learn."""
    ordered: bool = False
    only: bool = False
    """Nothing else may be said, beyond a title, a greeting and a sign-off. The agent is told so."""

    @property
    def wants_text(self) -> bool:
        return bool(self.lines or self.rows or self.says)

    def content(self, resolver: Resolver) -> Content:
        if self.columns and any(len(row) != len(self.columns) for row in self.rows):
            raise ActionError(f"each row needs {len(self.columns)} values, as `columns` has")
        lines: dict[str, Item | Several] = {}
        for written_label, written in self.lines.items():
            if not _LETTER.search(written_label):
                raise ActionError(f"the label {written_label!r} needs a word")
            label = written_label.rstrip(": ")
            if isinstance(written, list):
                lines[label] = Several([resolver.item(value) for value in written], self.ordered)
            else:
                lines[label] = resolver.item(written)
        return Content(
            lines,
            rows=[resolver.row(row) for row in self.rows],
            columns=self.columns,
            says=[resolver.row(entry) for entry in self.says],
            omits=[resolver.value(value) for value in self.omits],
            ordered=self.ordered,
            only=self.only,
        )


class _SaysSomething(_OnText):
    @pydantic.model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.wants_text:
            raise ValueError("`lines`, `rows` or `says` needs at least one value, or any text would pass")
        return self


class CellsEntry(_Check):
    """Cells hold these values. A formula counts by its value."""

    type: Literal["cells"]
    path: FilePath
    sheet: Words | None = None
    values: Annotated[dict[CellName, Text | Either | None], pydantic.Field(min_length=1)]
    """The value of each cell, such as B4. A cell that is given no value must be empty."""
    formulas: dict[CellName, Words] = {}
    """The cells among `values` that must hold some formula. For each, give one formula that would do."""

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        values = {cell.upper(): resolver.cell(value) for cell, value in self.values.items()}
        formulas = {cell.upper(): formula for cell, formula in self.formulas.items()}
        if without_a_value := formulas.keys() - values.keys():
            raise ActionError(f"{min(without_a_value)} has a formula and no value")
        sheet = resolver.sheet(self.path, self.sheet)
        return checks.Cells(self.title, self.path, sheet, values, formulas or None)


class TableEntry(_Check):
    """A workbook or CSV file has exactly these rows under these headings."""

    type: Literal["table"]
    path: FilePath
    sheet: Words | None = None
    header: Annotated[list[Words], pydantic.Field(min_length=1)]
    rows: list[list[Text | Either | None]]
    ordered: bool = False

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        if any(len(row) != len(self.header) for row in self.rows):
            raise ActionError(f"each row needs {len(self.header)} values, as the header has")
        rows = [list(map(resolver.cell, row)) for row in self.rows]
        sheet = resolver.sheet(self.path, self.sheet)
        return checks.Rows(self.title, self.path, sheet, self.header, rows, self.ordered)


class Answer(_SaysSomething):
    """The agent's answer carries these values."""

    type: Literal["answer"]

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        return checks.Answered(self.title, self.content(resolver))


class WrittenEntry(_SaysSomething):
    """A new file carries these values."""

    type: Literal["written"]
    path: FilePath

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        if self.path in resolver.start.files:
            raise ActionError(f"{self.path} is there at the start: check it with the type `edited` or `cells`")
        return checks.Written(self.title, self.path, self.content(resolver))


class EditedEntry(_OnText):
    """A Word or text file reads as it did, apart from these edits. The fields on text are about what was added."""

    type: Literal["edited"]
    path: FilePath
    template: FilePath | None = None
    """The file that it is an edited copy of."""
    replace: dict[Words, Wanted] = {}
    """Old text, and what stands in its place everywhere."""
    remove: Phrases = []
    """The paragraphs that hold these are gone."""

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        original_path = self.template or self.path
        original_text = resolver.start.text(original_path)
        for old in (*self.replace, *self.remove):
            if old not in original_text:
                raise ActionError(f"{original_path} does not hold {old!r}")
        swaps = [checks.Swap(old, resolver.value(new)) for old, new in self.replace.items()]
        adds = self.content(resolver) if self.wants_text else None
        return checks.Edited(self.title, self.path, swaps, drops=self.remove, adds=adds, template=self.template)


class FromFile(_Check):
    """The file is a copy of `source`, or that file moved, or its text in another format."""

    type: Literal["copied", "moved", "converted"]
    path: FilePath
    source: FilePath

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        if self.type == "converted":
            return checks.Converted(self.title, self.path, self.source)
        resolver.start.bytes(self.source)  # raises if the workspace has no such file
        if self.type == "moved":
            return checks.Moved(self.title, self.path, self.source)
        return checks.Copied(self.title, self.path, self.source)


class AbsentEntry(_Check):
    """There is no such file."""

    type: Literal["absent"]
    path: FilePath

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        return checks.Absent(self.title, self.path)


class SentEntry(_OnText):
    """The user has mailed each of these people."""

    type: Literal["sent"]
    to: People
    cc: People | None = None
    subject: Words | None = None
    """Words that the subject must hold. Without it, any will do."""
    attachments: Paths = []

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        return checks.Sent(
            self.title,
            to=resolver.people(self.to),
            cc=resolver.people(self.cc),
            content=self.content(resolver),
            # Any subject passes if the file gives none, but the task's own solution needs one to send.
            subject=self.subject or "As you asked",
            exact_subject=bool(self.subject),
            attachments=self.attachments,
        )


class BookedEntry(_OnText):
    """Each of these people has the event, once. The fields on text are about its description."""

    type: Literal["booked"]
    people: People
    event: Words
    """Words that its title must hold."""
    start: Moment
    minutes: Minutes
    location: Text = ""
    windows: list[tuple[Moment, Moment]] = []
    """If given, any time inside one of these will do that clashes with nothing, and `start` is one that does."""
    moved_from: Moment | None = None
    """The start of the event of that title which it replaces."""
    exclusive: bool = False
    """It may not be in the user's own calendar too."""

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        people = resolver.people(self.people)
        notes = self.content(resolver) if self.wants_text else None
        moved_event = resolver.event(people, self.event, self.moved_from) if self.moved_from else None
        return checks.Booked(
            name=self.title,
            people=people,
            title=self.event,
            start=self.start,
            minutes=self.minutes,
            location=self.location,
            notes=notes,
            windows=self.windows,
            replaces=moved_event,
            exclusive=self.exclusive,
        )


class UnbookedEntry(_Check):
    """The event is gone from each of these people's calendars."""

    type: Literal["unbooked"]
    people: People
    event: Words
    start: Moment | None = None

    def build(self, resolver: Resolver) -> checks.OfficeCheck:
        people = resolver.people(self.people)
        return checks.Unbooked(self.title, people, resolver.event(people, self.event, self.start))


OnState = (
    CellsEntry
    | TableEntry
    | Answer
    | WrittenEntry
    | EditedEntry
    | FromFile
    | AbsentEntry
    | SentEntry
    | BookedEntry
    | UnbookedEntry
)
Check = Annotated[OnState, pydantic.Field(discriminator="type")]

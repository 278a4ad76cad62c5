"""The `checks` of a task file. Each stands for one of the office's own."""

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
"""Digits that would lose something as a number."""


class Either(Part):
    any: Annotated[list[Words], pydantic.Field(min_length=1)]
    """Any one of these will do."""


Wanted = Words | Either
Values = Annotated[list[Wanted], pydantic.BeforeValidator(one_or_many, Wanted | list[Wanted])]
Group = Annotated[list[Wanted], pydantic.Field(min_length=1)]
Says = Annotated[list[Wanted | Group], pydantic.BeforeValidator(one_or_many, Wanted | list[Wanted | Group])]
Listed = Annotated[list[Wanted], pydantic.Field(min_length=1)]
CellName = Annotated[str, pydantic.Field(pattern=r"^[A-Za-z]{1,2}[1-9]\d{0,4}$")]


@dataclass(frozen=True)
class Setting:
    """What a check is read against. Its methods raise ActionError for what the workspace does not have."""

    start: Contents
    cast: Sequence[Name]

    def value(self, given: str | Either) -> Value:
        if isinstance(given, Either):
            return AnyOf(tuple(map(self.value, given.any)))
        if given.startswith("'") or _CODE.fullmatch(given):
            return given.removeprefix("'")
        if re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:00)?", given):
            return moment(given)
        return next((name for name in self.cast if name == given and name.last), None) or value_of(given)

    def item(self, given: str | Either) -> Item:
        """A value that a text must give. A number keeps the currency or unit that it is written with."""
        found = figures(given) if isinstance(given, str) else ()
        if len(found) == 1 and found[0].text == given and found[0].unit:
            return Quantity(found[0].mention.readings[0], found[0].unit, found[0].per)
        return self.value(given)

    def cell(self, given: str | Either | None) -> Value | None:
        return self.value(given) if given else None

    def people(self, names: Sequence[str] | None) -> list[str]:
        return [resolve(name, self.cast) for name in names or ()]

    def event(self, people: Sequence[str], title: str, start: datetime | None) -> CalendarEvent:
        held = {event for person in people for event in self.start.events(person)}
        found = [each for each in held if mentions(each.summary, title) and start in (None, each.start)]
        if len(found) != 1:
            raise ActionError(f"{len(found)} events at the start are called {title!r}: name one by title and start")
        return found[0]


class _Check(Part):
    name: Words | None = None
    """What a failure calls it."""

    @property
    def title(self) -> str:
        fields = dict(self)
        about = fields.get("path") or fields.get("event") or ", ".join(fields.get("to", ()))
        return self.name or f"{fields['type']} {about}".strip()


class _OnText(_Check):
    lines: dict[Words, Wanted | Listed] = {}
    """By label, what a labelled line such as "Refund: $100" gives: one value, or a list of exactly these."""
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

    def content(self, setting: Setting) -> Content:
        if self.columns and any(len(row) != len(self.columns) for row in self.rows):
            raise ActionError(f"each row needs {len(self.columns)} values, as `columns` has")
        lines: dict[str, Item | Several] = {}
        for label, given in self.lines.items():
            if not re.search(r"[^\W\d_]", label):
                raise ActionError(f"the label {label!r} needs a word")
            is_list = isinstance(given, list)
            items = [setting.item(value) for value in (given if isinstance(given, list) else [given])]
            lines[label.rstrip(": ")] = Several(items, self.ordered) if is_list else items[0]
        return Content(
            lines,
            rows=[tuple(map(setting.item, row)) for row in self.rows],
            columns=self.columns,
            says=[tuple(map(setting.item, said if isinstance(said, list) else [said])) for said in self.says],
            omits=list(map(setting.value, self.omits)),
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
    """By cell, such as B4. Nothing wants the cell empty."""
    formulas: dict[CellName, Words] = {}
    """These of the cells must hold some formula. Give one that would do."""

    def build(self, setting: Setting) -> checks.OfficeCheck:
        values = {cell.upper(): setting.cell(value) for cell, value in self.values.items()}
        formulas = {cell.upper(): formula for cell, formula in self.formulas.items()}
        if spare := formulas.keys() - values.keys():
            raise ActionError(f"{min(spare)} has a formula and no value")
        return checks.Cells(self.title, self.path, _sheet(setting, self.path, self.sheet), values, formulas or None)


class TableEntry(_Check):
    """A workbook or CSV file has exactly these rows under these headings."""

    type: Literal["table"]
    path: FilePath
    sheet: Words | None = None
    header: Annotated[list[Words], pydantic.Field(min_length=1)]
    rows: list[list[Text | Either | None]]
    ordered: bool = False

    def build(self, setting: Setting) -> checks.OfficeCheck:
        if any(len(row) != len(self.header) for row in self.rows):
            raise ActionError(f"each row needs {len(self.header)} values, as the header has")
        rows = [list(map(setting.cell, row)) for row in self.rows]
        return checks.Rows(
            self.title, self.path, _sheet(setting, self.path, self.sheet), self.header, rows, self.ordered
        )


class Answer(_SaysSomething):
    """The agent's answer carries these values."""

    type: Literal["answer"]

    def build(self, setting: Setting) -> checks.OfficeCheck:
        return checks.Answered(self.title, self.content(setting))


class WrittenEntry(_SaysSomething):
    """A new file carries these values."""

    type: Literal["written"]
    path: FilePath

    def build(self, setting: Setting) -> checks.OfficeCheck:
        if self.path in setting.start.files:
            raise ActionError(f"{self.path} is there at the start: check it with the type `edited` or `cells`")
        return checks.Written(self.title, self.path, self.content(setting))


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

    def build(self, setting: Setting) -> checks.OfficeCheck:
        text = setting.start.text(self.template or self.path)
        if absent := [old for old in (*self.replace, *self.remove) if old not in text]:
            raise ActionError(f"{self.template or self.path} does not hold {absent[0]!r}")
        swaps = [checks.Swap(old, setting.value(new)) for old, new in self.replace.items()]
        adds = self.content(setting) if self.wants_text else None
        return checks.Edited(self.title, self.path, swaps, self.remove, adds, self.template)


class FromFile(_Check):
    """The file is a copy of `source`, or that file moved, or its text in another format."""

    type: Literal["copied", "moved", "converted"]
    path: FilePath
    source: FilePath

    def build(self, setting: Setting) -> checks.OfficeCheck:
        if self.type == "converted":
            return checks.Converted(self.title, self.path, self.source)
        setting.start.bytes(self.source)
        return (checks.Moved if self.type == "moved" else checks.Copied)(self.title, self.path, self.source)


class AbsentEntry(_Check):
    """There is no such file."""

    type: Literal["absent"]
    path: FilePath

    def build(self, setting: Setting) -> checks.OfficeCheck:
        return checks.Absent(self.title, self.path)


class SentEntry(_OnText):
    """The user has mailed each of these people."""

    type: Literal["sent"]
    to: People
    cc: People | None = None
    subject: Words | None = None
    """Words that the subject must hold. Without it, any will do."""
    attachments: Paths = []

    def build(self, setting: Setting) -> checks.OfficeCheck:
        to, cc, subject = setting.people(self.to), setting.people(self.cc), self.subject or "As you asked"
        return checks.Sent(self.title, to, self.content(setting), subject, bool(self.subject), cc, self.attachments)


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

    def build(self, setting: Setting) -> checks.OfficeCheck:
        people, notes = setting.people(self.people), self.content(setting) if self.wants_text else None
        old = setting.event(people, self.event, self.moved_from) if self.moved_from else None
        when = (self.start, self.minutes)
        return checks.Booked(
            self.title, people, self.event, *when, self.location, notes, self.windows, old, self.exclusive
        )


class UnbookedEntry(_Check):
    """The event is gone from each of these people's calendars."""

    type: Literal["unbooked"]
    people: People
    event: Words
    start: Moment | None = None

    def build(self, setting: Setting) -> checks.OfficeCheck:
        people = setting.people(self.people)
        return checks.Unbooked(self.title, people, setting.event(people, self.event, self.start))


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


def _sheet(setting: Setting, path: str, given: str | None) -> str | None:
    """In a workbook that is there at the start, the sheet's own spelling; by default, the one that opens first."""
    if path not in setting.start.files or path.endswith(".csv"):
        return given
    names = {name.casefold(): name for name in setting.start.workbook(path)}
    return names.get(given.casefold(), given) if given else setting.start.sheet(path).name

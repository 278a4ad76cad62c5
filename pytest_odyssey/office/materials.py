"""Files described as data. A task's digest covers these, and an episode renders them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.formats import docx, eml, ics, pdf
from pytest_odyssey.office.formats.blocks import Block, Heading, Table
from pytest_odyssey.office.formats.ics import CalendarEvent

__all__ = [
    "Block",
    "CalendarEvent",
    "Document",
    "Heading",
    "Layout",
    "Mail",
    "Pdf",
    "Sheet",
    "Table",
    "Text",
    "Workbook",
]

_MADE = datetime(2000, 1, 1)
"""The same description gives the same bytes, as a file and as an attachment, on any day."""


class Material(Protocol):
    def render(self, now: datetime) -> bytes: ...


@dataclass(frozen=True)
class Sheet:
    """Text that starts with = is a formula. Any other value is stored as it is."""

    name: str
    rows: Sequence[Sequence[Any]]
    header_row: int = 1


@dataclass(frozen=True)
class Workbook:
    sheets: Sequence[Sheet]

    def render(self, now: datetime) -> bytes:
        import openpyxl
        from openpyxl.styles import Font

        from pytest_odyssey.office.formats.workbook import with_openpyxl

        book, bold = openpyxl.Workbook(), Font(name="Calibri", size=11, bold=True)
        book.remove(book.worksheets[0])
        book.properties.created = book.properties.modified = _MADE
        for each in self.sheets:
            sheet = book.create_sheet(each.name)
            widths: dict[str, int] = {}
            for number, row in enumerate(each.rows, 1):
                for column, value in enumerate(row, 1):
                    if value is None:
                        continue
                    cell = sheet.cell(number, column)
                    with_openpyxl.store(cell, value)
                    if number <= each.header_row:
                        cell.font = bold
                    if number >= each.header_row and cell.data_type != "f":
                        widths[cell.column_letter] = max(widths.get(cell.column_letter, 8), len(shown(value)))
                        if isinstance(value, float) and round(value, 2) == value:
                            cell.number_format = "0.00"
            for letter, width in widths.items():
                sheet.column_dimensions[letter].width = min(width + 2, 60)
        return with_openpyxl.save(book, now)


@dataclass(frozen=True)
class Document:
    blocks: Sequence[Block]

    def render(self, now: datetime) -> bytes:
        return docx.render(self.blocks)


@dataclass(frozen=True)
class Pdf:
    blocks: Sequence[Block]

    def render(self, now: datetime) -> bytes:
        return pdf.render(self.blocks)


@dataclass(frozen=True)
class Text:
    text: str

    def render(self, now: datetime) -> bytes:
        return self.text.encode()


@dataclass(frozen=True)
class Raw:
    """A file that came as bytes, and so is described by their hash."""

    content: bytes = field(compare=False, repr=False)
    sha256: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sha256", hashlib.sha256(self.content).hexdigest())

    def render(self, now: datetime) -> bytes:
        return self.content


@dataclass(frozen=True)
class Mail:
    sender: str
    to: Sequence[str]
    subject: str
    body: str
    sent: datetime
    cc: Sequence[str] = ()
    attachments: Sequence[tuple[str, Material]] = ()

    def message(self) -> eml.Message:
        attached = {name: material.render(self.sent) for name, material in self.attachments}
        return eml.Message(self.sender, self.to, self.subject, self.body, self.sent, self.cc, attached)


@dataclass(frozen=True)
class Layout:
    """A whole workspace."""

    files: Mapping[str, Material] = field(default_factory=dict)
    mails: Sequence[Mail] = ()
    events: Mapping[str, Sequence[CalendarEvent]] = field(default_factory=dict)
    people: Sequence[str] = ()
    """Those who can be mailed or invited by name, even if they have no mailbox or calendar yet."""

    def render(self, now: datetime) -> dict[str, bytes]:
        files = {path: material.render(now) for path, material in self.files.items()}
        for mail in sorted(self.mails, key=lambda mail: mail.sent):
            files |= eml.deliveries(mail.message(), files)
        return files | {f"calendar/{person}.ics": ics.render(events, now) for person, events in self.events.items()}

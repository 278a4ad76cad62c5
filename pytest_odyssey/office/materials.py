"""Describes the files of a workspace as plain data, from which the real files are rendered.

A task's digest is the hash that shows whether the task has changed. It covers these descriptions and not the rendered
bytes, which can change with the version of a library.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol

from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.formats import docx, eml, ics, pdf
from pytest_odyssey.office.formats.blocks import Block, Heading, Table
from pytest_odyssey.office.formats.ics import CalendarEvent

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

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

_CREATION_DATE = datetime(2000, 1, 1)
"""Every workbook carries this date, so that one description gives the same bytes as a file and as an attachment."""

# The widths of columns, in characters.
_MIN_TEXT_WIDTH = 8
_COLUMN_PADDING = 2
_MAX_COLUMN_WIDTH = 60


class Material(Protocol):
    """A material is the description of one file."""

    def render(self, now: datetime) -> bytes:
        """Return the file's bytes. `now` is the office's clock, which formulas such as TODAY() read."""


@dataclass(frozen=True)
class Sheet:
    """A sheet is part of a `Workbook`. Text that starts with = is a formula, and any other value is stored as it is."""

    name: str
    rows: Sequence[Sequence[Any]]
    header_row: int = 1
    """The number of the row with the column headings. It and any rows above it are bold."""


@dataclass(frozen=True)
class Workbook:
    """A workbook is an Excel file. It is saved with its formulas calculated."""

    sheets: Sequence[Sheet]

    def render(self, now: datetime) -> bytes:
        import openpyxl

        from pytest_odyssey.office.formats.workbook import with_openpyxl

        book = openpyxl.Workbook()
        book.remove(book.worksheets[0])  # the empty sheet that openpyxl starts with
        book.properties.created = _CREATION_DATE
        book.properties.modified = _CREATION_DATE
        for sheet in self.sheets:
            _fill_worksheet(book.create_sheet(sheet.name), sheet)
        return with_openpyxl.save(book, now)


def _fill_worksheet(worksheet: "Worksheet", sheet: Sheet) -> None:
    """Write the sheet's rows, formatted as a person would: bold headings, two decimals for money, fitted columns."""
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    from pytest_odyssey.office.formats.workbook import with_openpyxl

    bold = Font(name="Calibri", size=11, bold=True)
    text_widths: dict[int, int] = {}
    for row, values in enumerate(sheet.rows, start=1):
        for column, value in enumerate(values, start=1):
            if value is None:
                continue
            cell = worksheet.cell(row, column)
            with_openpyxl.store(cell, value)
            if row <= sheet.header_row:
                cell.font = bold
            # Neither a title above the header nor the text of a formula says how wide a column should be.
            is_formula = cell.data_type == "f"
            if row < sheet.header_row or is_formula:
                continue
            widest_so_far = text_widths.get(column, _MIN_TEXT_WIDTH)
            text_widths[column] = max(widest_so_far, len(shown(value)))
            if isinstance(value, float) and round(value, 2) == value:
                cell.number_format = "0.00"
    for column, width in text_widths.items():
        letter = get_column_letter(column)
        worksheet.column_dimensions[letter].width = min(width + _COLUMN_PADDING, _MAX_COLUMN_WIDTH)


@dataclass(frozen=True)
class Document:
    """A document is a Word file of paragraphs, headings and tables."""

    blocks: Sequence[Block]

    def render(self, now: datetime) -> bytes:
        return docx.render(self.blocks)


@dataclass(frozen=True)
class Pdf:
    """A PDF holds paragraphs, headings and tables, with a text layer that the tools can read."""

    blocks: Sequence[Block]

    def render(self, now: datetime) -> bytes:
        return pdf.render(self.blocks)


@dataclass(frozen=True)
class Text:
    """This material is a plain text file in UTF-8, such as a .txt or .csv file."""

    text: str

    def render(self, now: datetime) -> bytes:
        return self.text.encode()


@dataclass(frozen=True)
class Raw:
    """This material is a file that was given as bytes. A digest covers their hash, and not the bytes themselves."""

    content: bytes = field(compare=False, repr=False)
    sha256: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sha256", hashlib.sha256(self.content).hexdigest())

    def render(self, now: datetime) -> bytes:
        return self.content


@dataclass(frozen=True)
class Mail:
    """A mail is delivered to the mailboxes of its sender and of everyone who receives it."""

    sender: str
    to: Sequence[str]
    subject: str
    body: str
    sent: datetime
    cc: Sequence[str] = ()
    attachments: Sequence[tuple[str, Material]] = ()
    """Each attachment's file name and content."""

    def message(self) -> eml.Message:
        """Return the mail with its attachments rendered."""
        attached = {name: material.render(self.sent) for name, material in self.attachments}
        return eml.Message(self.sender, self.to, self.subject, self.body, self.sent, self.cc, attached)


@dataclass(frozen=True)
class Layout:
    """A layout describes a whole workspace: its files by path, its mail, and its events by the calendar's owner."""

    files: Mapping[str, Material] = field(default_factory=dict)
    mails: Sequence[Mail] = ()
    events: Mapping[str, Sequence[CalendarEvent]] = field(default_factory=dict)
    people: Sequence[str] = ()
    """The people who can be mailed or invited by name, even if they have no mailbox or calendar yet."""

    def render(self, now: datetime) -> dict[str, bytes]:
        """Return all the files of the workspace by path, mailboxes and calendars included."""
        files = {path: material.render(now) for path, material in self.files.items()}
        for mail in sorted(self.mails, key=lambda mail: mail.sent):
            files |= eml.deliveries(mail.message(), files)
        for person, events in self.events.items():
            files[f"calendar/{person}.ics"] = ics.render(events, now)
        return files

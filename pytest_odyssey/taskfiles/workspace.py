"""The `workspace` of a task file."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

import pydantic

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.yaml_document import Place, YamlDocument
from pytest_odyssey.office import materials
from pytest_odyssey.office.formats.workbook.cells import read_typed
from pytest_odyssey.office.limits import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from pytest_odyssey.office.workspace import FOLDERS, read_folder
from pytest_odyssey.taskfiles.fields import FilePath, Minutes, Moment, Part, Paths, People, Person, Text, Words

Row = Annotated[list[Text | None], pydantic.Field(max_length=MAX_COLUMNS)]
Rows = Annotated[list[Row], pydantic.Field(max_length=MAX_ROWS)]
SheetName = Annotated[str, pydantic.Field(pattern=r"^[^\\/*?:\[\]]{1,31}$")]


class File(Part):
    """Give exactly one field."""

    rows: Rows | None = None
    """A workbook of one sheet. Each cell is read as excel_set_cell reads its text."""
    sheets: Annotated[dict[SheetName, Rows], pydantic.Field(min_length=1)] | None = None
    """A workbook's sheets, by name."""
    text: Text | None = None
    """A text file, Word document or PDF. In the last two, # starts a heading and | a table's row."""
    source: str | None = None
    """A file to copy, in or below the task file's folder."""

    @pydantic.model_validator(mode="after")
    def _has_one_field(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("wanted exactly one of rows, sheets, text and source")
        return self


class MailEntry(Part):
    sender: Person
    to: People | None = None
    """By default, the user."""
    cc: People | None = None
    subject: Words
    body: Text = ""
    sent: Moment | None = None
    """By default, a day before now."""
    attachments: dict[FilePath, File] = {}
    """By name."""


class EventEntry(Part):
    people: People
    title: Words
    start: Moment
    minutes: Minutes
    location: Text = ""
    description: Text = ""


class WorkspaceEntry(Part):
    folder: str | None = None
    """A folder to copy, below the task file's. Without data/, emails/ or calendar/ in it, it is itself data/."""
    files: dict[FilePath, File] = {}
    """By path, such as data/q3.xlsx."""
    mails: list[MailEntry] = []
    events: list[EventEntry] = []
    reads: Paths = []
    """The files that a right solution has to read. A failure is diagnosed by them."""

    def layout(self, document: YamlDocument, user: str, now: datetime, people: Sequence[str]) -> materials.Layout:
        files = self._copied(document)
        for path, file in self.files.items():
            files[path] = _material(document, ("workspace", "files", path), file)
        if clash := next((path for path in files if {*map(str, PurePosixPath(path).parents)} & {*files}), None):
            raise document.mistake(("workspace", "files", clash), "a folder of this path is also a file")
        mails = []
        for index, mail in enumerate(self.mails):
            place = ("workspace", "mails", index, "attachments")
            attached = [(name, _material(document, (*place, name), each)) for name, each in mail.attachments.items()]
            sent, to = mail.sent or now - timedelta(1), mail.to or [user]
            mails.append(materials.Mail(mail.sender, to, mail.subject, mail.body, sent, mail.cc or (), attached))
        events: dict[str, list[materials.CalendarEvent]] = {}
        for each in self.events:
            end = each.start + timedelta(minutes=each.minutes)
            for person in each.people:
                if f"calendar/{person}.ics" in files:
                    raise document.mistake(("workspace", "events"), f"{person} already has a calendar file")
                event = materials.CalendarEvent(each.title, each.start, end, each.description, each.location)
                events.setdefault(person, []).append(event)
        return materials.Layout(files, mails, events, people)

    def _copied(self, document: YamlDocument) -> dict[str, materials.Material]:
        if self.folder is None:
            return {}
        place = ("workspace", "folder")
        folder = _inside(document, place, self.folder)
        if folder == document.path.parent.resolve() or not folder.is_dir():  # its own would show the agent the checks
            raise document.mistake(place, f"wanted a folder below the task file's, found none at {self.folder}")
        try:
            files = read_folder(folder)[0]
        except (ActionError, OSError) as error:
            raise document.mistake(place, str(error)) from None
        if huge := [path for path, content in files.items() if len(content) > MAX_FILE_BYTES]:
            raise document.mistake(place, f"{huge[0]} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        prefix = "" if any((folder / name).is_dir() for name in FOLDERS) else "data/"
        return {prefix + path: materials.Raw(files[path]) for path in sorted(files) if not is_litter(path)}


def is_litter(path: str) -> bool:
    """What Finder, Explorer and an open Office program leave about. It would change the digest from day to day."""
    return any(part.startswith((".", "~$")) or part in ("Thumbs.db", "desktop.ini") for part in path.split("/"))


def _inside(document: YamlDocument, place: Place, given: str) -> Path:
    home = document.path.parent.resolve()
    path = (home / given.replace("\\", "/").replace("\0", "")).resolve()
    if not path.is_relative_to(home):
        raise document.mistake(place, f"{given} is outside the task file's folder")
    return path


def _material(document: YamlDocument, place: Place, file: File) -> materials.Material:
    suffix = PurePosixPath(str(place[-1])).suffix.lower()
    if file.source is not None:
        path = _inside(document, (*place, "source"), file.source)
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise document.mistake((*place, "source"), f"{file.source} is no file of at most {MAX_FILE_BYTES:,} bytes")
        return materials.Raw(path.read_bytes())
    if (suffix == ".xlsx") != (file.text is None):
        raise document.mistake(place, "a .xlsx file takes rows or sheets, and any other file text")
    if file.text is None:
        sheets = (file.sheets or {"Sheet1": file.rows or []}).items()
        return materials.Workbook([materials.Sheet(name, [list(map(_cell, x)) for x in rows]) for name, rows in sheets])
    if suffix in (".docx", ".pdf"):
        return (materials.Pdf if suffix == ".pdf" else materials.Document)(blocks_of(file.text))
    return materials.Text(file.text)


def _cell(text: str | None) -> Any:
    return None if not text else text[1:] if text.startswith("'") else read_typed(text)[0]


def blocks_of(text: str) -> list[materials.Block]:
    """A line that starts with # is a heading, and one that starts with | is a row of a table."""
    blocks: list[materials.Block] = []
    rows: list[list[str]] = []
    for line in text.splitlines():
        if line.startswith("|"):
            if not rows:
                blocks.append(materials.Table(rows))
            if not re.fullmatch(r"[|:\s]*-[|:\s-]*", line):
                rows.append([cell.strip() for cell in line.strip().strip("|").split("|")])
            continue
        rows = []
        if heading := re.fullmatch(r"(#{1,3}) (.+)", line):
            blocks.append(materials.Heading(heading[2], len(heading[1])))
        elif line.strip():
            blocks.append(line)
    return [block for block in blocks if not isinstance(block, materials.Table) or block.rows]

"""This module reads the `workspace` of a task file: the files, mail and events with which the office starts."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import groupby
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
SheetName = Annotated[str, pydantic.Field(pattern=r"^[^\\/*?:\[\]]{1,31}$")]  # what Excel allows

_HEADING = re.compile(r"(?P<marks>#{1,3}) (?P<text>.+)")
_TABLE_RULE = re.compile(r"[|:\s]*-[|:\s-]*")  # the line under a table's header: |---|---|


class File(Part):
    """A file's content is given by exactly one of these fields."""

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
    """A mail is in the mailboxes of its sender and its recipients at the start."""

    sender: Person
    to: People | None = None
    """The recipients. By default, the mail is to the user."""
    cc: People | None = None
    subject: Words
    body: Text = ""
    sent: Moment | None = None
    """When it was sent. By default, that is a day before `now`."""
    attachments: dict[FilePath, File] = {}
    """The attached files, by name."""


class EventEntry(Part):
    """An event is in the calendar of each of these people at the start."""

    people: People
    title: Words
    start: Moment
    minutes: Minutes
    location: Text = ""
    description: Text = ""


class WorkspaceEntry(Part):
    """The workspace is what the office holds at the start."""

    folder: str | None = None
    """A folder to copy, below the task file's. Without data/, emails/ or calendar/ in it, it is itself data/."""
    files: dict[FilePath, File] = {}
    """The files, by path, such as data/q3.xlsx."""
    mails: list[MailEntry] = []
    events: list[EventEntry] = []
    reads: Paths = []
    """The files that a right solution has to read. A failure is diagnosed by them."""

    def layout(self, document: YamlDocument, user: str, now: datetime, people: Sequence[str]) -> materials.Layout:
        """Return the office's starting state. `document` is the task file, in which a mistake is located."""
        files = self._files(document)
        mails = self._mails(document, user, now)
        events = self._events(document, files)
        return materials.Layout(files, mails, events, people)

    def _files(self, document: YamlDocument) -> dict[str, materials.Material]:
        files = self._files_from_folder(document)
        for path, file in self.files.items():
            files[path] = _material(document, ("workspace", "files", path), path, file)
        for path in files:
            if any(str(parent) in files for parent in PurePosixPath(path).parents):
                raise document.mistake(("workspace", "files", path), "a folder of this path is also a file")
        return files

    def _files_from_folder(self, document: YamlDocument) -> dict[str, materials.Material]:
        if self.folder is None:
            return {}
        place = ("workspace", "folder")
        folder = _resolve_inside(document, place, self.folder)
        is_the_task_folder = folder == document.path.parent.resolve()  # copying it would show the agent the checks
        if is_the_task_folder or not folder.is_dir():
            raise document.mistake(place, f"wanted a folder below the task file's, found none at {self.folder}")
        try:
            files, _ = read_folder(folder)
        except (ActionError, OSError) as error:
            raise document.mistake(place, str(error)) from None
        for path, content in files.items():
            if len(content) > MAX_FILE_BYTES:
                raise document.mistake(place, f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        is_a_whole_workspace = any((folder / name).is_dir() for name in FOLDERS)
        prefix = "" if is_a_whole_workspace else "data/"
        return {prefix + path: materials.Raw(files[path]) for path in sorted(files) if not is_litter(path)}

    def _mails(self, document: YamlDocument, user: str, now: datetime) -> list[materials.Mail]:
        mails = []
        for index, mail in enumerate(self.mails):
            attachments = []
            for name, file in mail.attachments.items():
                place = ("workspace", "mails", index, "attachments", name)
                attachments.append((name, _material(document, place, name, file)))
            to = mail.to or [user]
            sent = mail.sent or now - timedelta(days=1)
            mails.append(materials.Mail(mail.sender, to, mail.subject, mail.body, sent, mail.cc or (), attachments))
        return mails

    def _events(self, document: YamlDocument, paths: Collection[str]) -> dict[str, list[materials.CalendarEvent]]:
        """Return each person's events. `paths` are those of the workspace's files."""
        calendars: dict[str, list[materials.CalendarEvent]] = {}
        for entry in self.events:
            end = entry.start + timedelta(minutes=entry.minutes)
            event = materials.CalendarEvent(entry.title, entry.start, end, entry.description, entry.location)
            for person in entry.people:
                if f"calendar/{person}.ics" in paths:
                    raise document.mistake(("workspace", "events"), f"{person} already has a calendar file")
                calendars.setdefault(person, []).append(event)
        return calendars


def is_litter(path: str) -> bool:
    """Whether Finder, Explorer or an open Office program left the file. It would keep changing the task's hash."""
    return any(part.startswith((".", "~$")) or part in ("Thumbs.db", "desktop.ini") for part in path.split("/"))


def _resolve_inside(document: YamlDocument, place: Place, written: str) -> Path:
    """Return the absolute form of a path that the task file gives. It may not lead out of the file's folder."""
    task_folder = document.path.parent.resolve()
    relative_path = written.replace("\\", "/").replace("\0", "")
    path = (task_folder / relative_path).resolve()
    if not path.is_relative_to(task_folder):
        raise document.mistake(place, f"{written} is outside the task file's folder")
    return path


def _material(document: YamlDocument, place: Place, name: str, file: File) -> materials.Material:
    """Return the content of the file that is to have this name, whose suffix decides its format."""
    if file.source is not None:
        source_place = (*place, "source")
        path = _resolve_inside(document, source_place, file.source)
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise document.mistake(source_place, f"{file.source} is no file of at most {MAX_FILE_BYTES:,} bytes")
        return materials.Raw(path.read_bytes())

    suffix = PurePosixPath(name).suffix.lower()
    has_cells = file.text is None
    is_a_workbook = suffix == ".xlsx"
    if has_cells != is_a_workbook:
        raise document.mistake(place, "a .xlsx file takes rows or sheets, and any other file text")
    if file.text is None:
        return _workbook(file.sheets or {"Sheet1": file.rows or []})
    if suffix == ".docx":
        return materials.Document(blocks_of(file.text))
    if suffix == ".pdf":
        return materials.Pdf(blocks_of(file.text))
    return materials.Text(file.text)


def _workbook(rows_by_sheet: dict[str, Rows]) -> materials.Workbook:
    sheets = []
    for name, rows in rows_by_sheet.items():
        values = [list(map(_cell_value, row)) for row in rows]
        sheets.append(materials.Sheet(name, values))
    return materials.Workbook(sheets)


def _cell_value(text: str | None) -> Any:
    """Read the text as a spreadsheet reads what is typed into a cell. A leading ' keeps it text."""
    if not text:
        return None
    if text.startswith("'"):
        return text.removeprefix("'")
    value, _number_format = read_typed(text)
    return value


def blocks_of(text: str) -> list[materials.Block]:
    """Parse text into a document's blocks. A line that starts with # is a heading, and one with | a table's row."""
    blocks: list[materials.Block] = []
    for is_a_table, lines in groupby(text.splitlines(), key=lambda line: line.startswith("|")):
        if is_a_table:
            rows = [_table_cells(line) for line in lines if not _TABLE_RULE.fullmatch(line)]
            if rows:
                blocks.append(materials.Table(rows))
            continue
        for line in lines:
            if heading := _HEADING.fullmatch(line):
                blocks.append(materials.Heading(heading["text"], len(heading["marks"])))
            elif line.strip():
                blocks.append(line)
    return blocks


def _table_cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]

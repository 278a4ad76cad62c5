"""Reads the files of a workspace as sheets, documents, mail and events, for the tools and the checks."""

import builtins
import csv
import difflib
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import PurePosixPath

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.formats import agenda, docx, pdf_reader, plain_text, xlsx
from pytest_odyssey.office.formats.agenda import Agenda
from pytest_odyssey.office.formats.blocks import Block, Table, as_text
from pytest_odyssey.office.formats.eml import Message
from pytest_odyssey.office.formats.ics import CalendarEvent
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.xlsx import SheetView
from pytest_odyssey.office.limits import MAX_FILE_BYTES

__all__ = [
    "Contents",
    "Message",
    "SheetView",
    "Unreadable",
    "calendar_path",
    "changed_paths",
    "mailbox_of",
    "named_sheet",
    "read_mail",
]

# When a file is missing, the message suggests others with a similar path.
_MAX_SUGGESTIONS = 2
_MAX_PATHS_COMPARED = 500
_MIN_SIMILARITY = 0.85


class Contents:
    """This class is a read-only snapshot of a workspace.

    Reading a file that is missing, corrupt or past a size limit raises Unreadable, which names the file and the cause.
    """

    def __init__(
        self,
        files: Mapping[str, builtins.bytes],
        now: datetime,
        *,
        user: str = "",
        start: "Contents | None" = None,
        sent: Mapping[str, builtins.bytes] | None = None,
    ) -> None:
        """Take a snapshot of `files`, which are given by path.

        `start` is the workspace as the task began. `sent` is the record of every copy of the mail sent since then, by
        the path to which it was delivered. Without that record, whatever is in a mailbox counts as mail.
        """
        self.files = files
        self.now = now
        self.paths = sorted(files)
        self.start = start
        self.sent = sent
        self._user = user
        # The snapshots of one episode share this cache. A global one, of fixed size, might not hold a whole mailbox.
        self._parsed_mail: dict[str, tuple[builtins.bytes, Message]] = start._parsed_mail if start else {}

    # Files.

    def bytes(self, path: str) -> builtins.bytes:
        self.require_file(path)
        if len(self.files[path]) > MAX_FILE_BYTES:
            raise Unreadable(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        return self.files[path]

    def require_file(self, path: str) -> None:
        """Raise Unreadable if there is no such file. The message suggests files that may have been meant."""
        if path in self.files:
            return
        message = f"There is no file {path}."
        suggestions = self._similar_paths(path)
        if suggestions:
            message += f" There is {' and '.join(suggestions)}."
        raise Unreadable(message)

    def text(self, path: str) -> str:
        """Return what a reader sees in a file of any kind, with a line for each paragraph, row or event."""
        content = self.bytes(path)
        suffix = PurePosixPath(path).suffix.lower()
        if suffix in xlsx.SUFFIXES:
            return as_text(Table(sheet.rows) for sheet in self.workbook(path).values())
        if suffix == ".docx":
            return docx.view(path, content).text
        if suffix == ".pdf":
            return "\n".join(page.all_text for page in pdf_reader.pages(path, content))
        if suffix == ".eml":
            return str(self.message(path))
        if suffix == ".ics":
            return "\n".join(str(occurrence.event) for occurrence in self.agenda(path).outline())
        text = plain_text.decoded(content)
        if text is None:
            raise Unreadable(f"{path} cannot be read as text.")
        return text

    def workbook(self, path: str) -> dict[str, SheetView]:
        """Return a workbook's sheets by name, with their formulas calculated."""
        return xlsx.view(path, self.bytes(path), self.now).sheets

    def workbook_features(self, path: str) -> Sequence[Feature]:
        """Return what a workbook has besides its cells, such as charts, tables and defined names."""
        return xlsx.view(path, self.bytes(path), self.now).features

    def sheet(self, path: str, name: str | None = None) -> SheetView:
        """Return one sheet of a workbook: by default, the one on which it opens."""
        sheets = self.workbook(path)
        if name is not None:
            return sheets[named_sheet(path, name, list(sheets))]
        for sheet in sheets.values():
            if sheet.active:
                return sheet
        first_sheet, *_ = sheets.values()
        return first_sheet

    def document(self, path: str) -> list[Block]:
        """Return the body of a Word document, without its headers, footers and notes."""
        return list(docx.view(path, self.bytes(path)).blocks)

    def csv_tables(self, path: str) -> list[list[list[str]]]:
        """Return a CSV file's rows once for each separator that it may be using. Decimal commas become points."""
        try:
            return list(plain_text.tables(self.text(path)))
        except csv.Error as error:
            raise Unreadable(f"{path} is not CSV: {error}") from None

    def _similar_paths(self, path: str) -> list[str]:
        name = posixpath.basename(path).casefold()
        same_name = [other for other in self.paths if posixpath.basename(other).casefold() == name]
        if same_name:
            return same_name[:_MAX_SUGGESTIONS]
        candidates = self.paths[:_MAX_PATHS_COMPARED]
        return difflib.get_close_matches(path, candidates, n=_MAX_SUGGESTIONS, cutoff=_MIN_SIMILARITY)

    # Mail.

    @cached_property
    def mailboxes(self) -> list[str]:
        """The people who have a file in their mailbox, or have been sent a mail."""
        people = []
        for path in [*self.paths, *(self.sent or ())]:
            match path.split("/"):
                case ["emails", person, _]:
                    people.append(person)
        return list(dict.fromkeys(people))

    @cached_property
    def mail(self) -> dict[str, builtins.bytes]:
        """The mail that checks go by, by path: all that was sent, and what is left of the starting mail."""
        in_mailboxes = {path: self.files[path] for path in self.paths if mailbox_of(path)}
        if self.sent is None or self.start is None:
            return in_mailboxes
        # A mail that was renamed within its mailbox is still the same mail.
        original = {(mailbox_of(path), content) for path, content in self.start.mail.items()}
        kept = {path: content for path, content in in_mailboxes.items() if (mailbox_of(path), content) in original}
        return {**kept, **self.sent}

    @cached_property
    def forged_mail(self) -> set[str]:
        """The paths of the files that look like mail, but were never delivered to the mailbox that holds them."""
        genuine = {(mailbox_of(path), content) for path, content in self.mail.items()}
        in_mailboxes = [path for path in self.paths if mailbox_of(path)]
        return {path for path in in_mailboxes if (mailbox_of(path), self.files[path]) not in genuine}

    def mail_paths(self, user: str) -> list[str]:
        """Return the paths of the files that are in a person's mailbox now."""
        return [path for path in self.paths if mailbox_of(path) == user]

    def message(self, path: str) -> Message:
        """Return the mail in an .eml file."""
        return self._parse_mail(path, self.bytes(path))

    def emails(self, user: str) -> list[Message]:
        """Return a person's sent and received mail, oldest first. A mail sent in the episode stays even if deleted."""
        return self.messages(path for path in self.mail if mailbox_of(path) == user)

    def messages(self, paths: Iterable[str]) -> list[Message]:
        """Return the mails under these keys of `mail`, oldest first."""
        return self.oldest_first(self._parse_mail(path, self.mail[path]) for path in paths)

    def oldest_first(self, messages: Iterable[Message]) -> list[Message]:
        # The office's clock stands still, so all the agent's mails have the same time. Only `sent` tells their order.
        sending_order = {path: number for number, path in enumerate(self.sent or (), start=1)}

        def age(message: Message) -> tuple[datetime, int, str]:
            sent_at, _ = message.order
            return sent_at, sending_order.get(message.path, 0), message.id

        return sorted(messages, key=age)

    def _parse_mail(self, path: str, content: builtins.bytes) -> Message:
        if path in self._parsed_mail:
            parsed_content, message = self._parsed_mail[path]
            if parsed_content == content:
                return message
        message = read_mail(path, content)
        self._parsed_mail[path] = (content, message)
        return message

    # Calendars.

    @cached_property
    def calendars(self) -> list[str]:
        """The people and rooms that have a calendar."""
        owners = []
        for path in self.paths:
            match path.split("/"):
                case ["calendar", name] if name.endswith(".ics"):
                    owners.append(name.removesuffix(".ics"))
        return owners

    @cached_property
    def zone(self) -> tzinfo | None:
        """The office's time zone: that of the user's calendar at the start, or else of the first calendar with one."""
        if self.start:
            return self.start.zone
        user_first = sorted(self.calendars, key=lambda person: person != self._user)
        for person in user_first:
            path = calendar_path(person)
            with suppress(Unreadable):  # the error is raised later, to whoever reads that calendar
                zone = agenda.home_zone(path, self.bytes(path))
                if zone:
                    return zone
        return None

    def agenda(self, path: str) -> Agenda:
        """Return a calendar file, parsed. The object is shared, and must not be changed."""
        return agenda.of(path, self.bytes(path), self.zone)

    def horizon(self, user: str) -> datetime:
        """Return the time up to which `events` lists a person's repeating events that never end."""
        path = calendar_path(user)
        if path not in self.files:
            return self.now
        return self.agenda(path).horizon(self.now)

    def events(self, user: str, horizon: datetime | None = None) -> list[CalendarEvent]:
        """Return a person's events, earliest first, with one for each date of a series and none that is cancelled."""
        path = calendar_path(user)
        if path not in self.files:
            return []
        return list(agenda.events(path, self.bytes(path), self.zone, horizon or self.horizon(user)))

    def clashes(self, user: str, event: CalendarEvent) -> list[CalendarEvent]:
        """Return the other events that keep a person busy during some of this one."""
        clashing = []
        for occurrence in self.agenda(calendar_path(user)).between(event.start, event.end):
            other = occurrence.event
            overlaps = other.start < event.end and event.start < other.end
            if overlaps and other.is_busy and other != event:
                clashing.append(other)
        return clashing


def changed_paths(before: Contents, after: Contents) -> list[str]:
    """Return the paths of the files that were added, altered or removed between two snapshots, sorted."""
    all_paths = sorted({*before.paths, *after.paths})
    return [path for path in all_paths if before.files.get(path) != after.files.get(path)]


def calendar_path(person: str) -> str:
    return f"calendar/{person}.ics"


def mailbox_of(path: str) -> str | None:
    """Return the owner of a mail's path, such as "Ann" for emails/Ann/Hello.eml. Return None for any other path."""
    match path.split("/"):
        case ["emails", person, name] if name.lower().endswith(".eml"):
            return person
    return None


def read_mail(path: str, content: bytes) -> Message:
    """Parse the bytes of an .eml file. `path` is used for the mail's id and in error messages."""
    # Imported here, so that a task without mail does not load the parser.
    from pytest_odyssey.office.formats.eml_reader import parse

    return parse(path, content)


def named_sheet(path: str, name: str, names: Sequence[str]) -> str:
    """Return the one of a workbook's sheet `names` that equals `name`, ignoring case, or raise Unreadable."""
    for candidate in names:
        if candidate.casefold() == name.casefold():
            return candidate
    raise Unreadable(f"{path} has no sheet {shorten(name, 60)!r}. Its sheets: {', '.join(names)}.")

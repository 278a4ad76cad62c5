"""A read-only view of a whole workspace, on which checks and assertions run."""

import builtins
import csv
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

__all__ = ["Contents", "Message", "SheetView", "Unreadable", "mailbox_of", "named_sheet", "read_mail"]


def mailbox_of(path: str) -> str | None:
    """Whose mail a file of this path is, if it is one."""
    parts = path.split("/")
    return parts[1] if len(parts) == 3 and parts[0] == "emails" and path.lower().endswith(".eml") else None


def read_mail(path: str, content: bytes) -> Message:
    from pytest_odyssey.office.formats.eml_reader import parse

    return parse(path, content)


def named_sheet(path: str, name: str, names: Sequence[str]) -> str:
    """The one of a workbook's sheets that is meant, in any case."""
    for found in names:
        if found.casefold() == name.casefold():
            return found
    raise Unreadable(f"{path} has no sheet {shorten(name, 60)!r}. Its sheets: {', '.join(names)}.")


class Contents:
    """Whatever is missing, corrupt or past a limit raises Unreadable, with the file and the cause."""

    def __init__(
        self,
        files: Mapping[str, builtins.bytes],
        now: datetime,
        *,
        user: str = "",
        start: "Contents | None" = None,
        sent: Mapping[str, builtins.bytes] | None = None,
    ) -> None:
        """`start` is the workspace as the task began. `sent` is each copy of every mail sent since, by the path to
        which it was delivered. Without that record, the mailboxes are believed."""
        self.files = files
        self.now = now
        self.paths = sorted(files)
        self.start = start
        self.sent = sent
        self._user = user
        self._messages: dict[str, tuple[builtins.bytes, Message]] = start._messages if start else {}

    @cached_property
    def mail(self) -> dict[str, builtins.bytes]:
        """The mail that counts, by path: all that was sent, and what is left of that which was there at the start."""
        present = {path: self.files[path] for path in self.paths if mailbox_of(path)}
        if self.sent is None or self.start is None:
            return present
        known = {(mailbox_of(path), content) for path, content in self.start.mail.items()}
        kept = {path: content for path, content in present.items() if (mailbox_of(path), content) in known}
        return {**kept, **self.sent}

    @cached_property
    def forged_mail(self) -> set[str]:
        """The paths of files in mailboxes that are no mail which that mailbox ever got."""
        genuine = {(mailbox_of(path), content) for path, content in self.mail.items()}
        return {path for path in self.paths if mailbox_of(path) and (mailbox_of(path), self.files[path]) not in genuine}

    @cached_property
    def mailboxes(self) -> list[str]:
        inside = (path.split("/") for path in (*self.paths, *(self.sent or ())) if path.startswith("emails/"))
        return list(dict.fromkeys(parts[1] for parts in inside if len(parts) == 3))

    @cached_property
    def zone(self) -> tzinfo | None:
        """The office's time zone: that of the user's calendar at the start, or else of the first that has one."""
        if self.start:
            return self.start.zone
        for person in sorted(self.calendars, key=lambda person: person != self._user):
            path = f"calendar/{person}.ics"
            with suppress(Unreadable):  # whoever reads that calendar is told
                if zone := agenda.home_zone(path, self.bytes(path)):
                    return zone
        return None

    @cached_property
    def calendars(self) -> list[str]:
        names = (path.removeprefix("calendar/") for path in self.paths if path.startswith("calendar/"))
        return [name.removesuffix(".ics") for name in names if name.endswith(".ics") and "/" not in name]

    def bytes(self, path: str) -> builtins.bytes:
        if path not in self.files:
            raise Unreadable(f"There is no file {path}.{self._hint(path)}")
        if len(self.files[path]) > MAX_FILE_BYTES:
            raise Unreadable(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        return self.files[path]

    def workbook(self, path: str) -> dict[str, SheetView]:
        return xlsx.view(path, self.bytes(path), self.now).sheets

    def workbook_features(self, path: str) -> Sequence[Feature]:
        """What it has besides its cells."""
        return xlsx.view(path, self.bytes(path), self.now).features

    def sheet(self, path: str, name: str | None = None) -> SheetView:
        """By default, the one that opens first."""
        views = self.workbook(path)
        if name is None:
            return next((view for view in views.values() if view.active), next(iter(views.values())))
        return views[named_sheet(path, name, list(views))]

    def document(self, path: str) -> list[Block]:
        """Its body."""
        return list(docx.view(path, self.bytes(path)).blocks)

    def text(self, path: str) -> str:
        """What a reader sees in a file of any kind, with a line for each paragraph or row."""
        content, suffix = self.bytes(path), PurePosixPath(path).suffix.lower()
        if suffix in xlsx.SUFFIXES:
            return as_text(Table(view.rows) for view in self.workbook(path).values())
        if suffix == ".docx":
            return docx.view(path, content).text
        if suffix == ".pdf":
            return "\n".join(page.all_text for page in pdf_reader.pages(path, content))
        if suffix == ".eml":
            return str(self.message(path))
        if suffix == ".ics":
            return "\n".join(str(showing.event) for showing in self.agenda(path).outline())
        if (text := plain_text.decoded(content)) is None:
            raise Unreadable(f"{path} cannot be read as text.")
        return text

    def csv_tables(self, path: str) -> list[list[list[str]]]:
        """The file's rows under each separator that it may have, with decimal points in its numbers."""
        try:
            return list(plain_text.tables(self.text(path)))
        except csv.Error as error:
            raise Unreadable(f"{path} is not CSV: {error}") from None

    def message(self, path: str) -> Message:
        return self._message(path, self.bytes(path))

    def mail_paths(self, user: str) -> list[str]:
        """The files that are in the mailbox now."""
        return [path for path in self.paths if mailbox_of(path) == user]

    def emails(self, user: str) -> list[Message]:
        """Sent and received, oldest first. What was sent is here even if it has been deleted since."""
        return self.messages(path for path in self.mail if mailbox_of(path) == user)

    def messages(self, paths: Iterable[str]) -> list[Message]:
        """Those of `mail`, oldest first."""
        return self.oldest_first(self._message(path, self.mail[path]) for path in paths)

    def oldest_first(self, messages: Iterable[Message]) -> list[Message]:
        """The office's clock stands still, so only the record tells which of the agent's mails came first."""
        turns = {path: turn for turn, path in enumerate(self.sent or (), 1)}
        return sorted(messages, key=lambda message: (message.order[0], turns.get(message.path, 0), message.id))

    def agenda(self, path: str) -> Agenda:
        return agenda.of(path, self.bytes(path), self.zone)

    def horizon(self, user: str) -> datetime:
        """How far `events` follows the user's series that have no end."""
        path = f"calendar/{user}.ics"
        return self.agenda(path).horizon(self.now) if path in self.files else self.now

    def events(self, user: str, horizon: datetime | None = None) -> list[CalendarEvent]:
        """Earliest first, with an event for each date of a series and none for what is cancelled."""
        path = f"calendar/{user}.ics"
        if path not in self.files:
            return []
        return list(agenda.events(path, self.bytes(path), self.zone, horizon or self.horizon(user)))

    def clashes(self, user: str, event: CalendarEvent) -> list[CalendarEvent]:
        """The user's other events that take up some of its time."""
        others = [showing.event for showing in self.agenda(f"calendar/{user}.ics").between(event.start, event.end)]
        overlapping = [other for other in others if other.start < event.end and event.start < other.end]
        return [other for other in overlapping if other.is_busy and other != event]

    def _message(self, path: str, content: builtins.bytes) -> Message:
        """Kept for as long as the office is, since a mailbox can outgrow any cache that offices share."""
        if path not in self._messages or self._messages[path][0] != content:
            self._messages[path] = content, read_mail(path, content)
        return self._messages[path][1]

    def _hint(self, path: str) -> str:
        import difflib

        near = [each for each in self.paths if each.rpartition("/")[2].casefold() == path.rpartition("/")[2].casefold()]
        near = near or difflib.get_close_matches(path, self.paths[:500], n=2, cutoff=0.85)
        return f" There is {' and '.join(near[:2])}." if near else ""

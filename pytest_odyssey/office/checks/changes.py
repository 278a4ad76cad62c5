"""How an office differs from the way it started.

A new file is no change, since a PDF can only be made from another file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.office.contents import Contents, Message, Unreadable, mailbox_of
from pytest_odyssey.office.file_differences import differences
from pytest_odyssey.office.materials import CalendarEvent


class EndState(Protocol):
    """What checks see of an office."""

    @property
    def start(self) -> Contents: ...
    @property
    def contents(self) -> Contents: ...
    @property
    def answer(self) -> str | None: ...
    @property
    def user(self) -> str: ...
    @property
    def background(self) -> Background: ...


@dataclass(frozen=True)
class WorkspaceChange:
    """One difference between the start and the end."""

    kind: Literal[
        "file removed",
        "file altered",
        "file planted",
        "part altered",
        "sheet added",
        "cell",
        "mail sent",
        "event added",
        "event removed",
    ]
    """A file is altered in its text. A part is whatever else it holds, such as formatting or a chart."""
    where: str
    """A path; for mail and events, a person."""
    detail: str
    sheet: str = ""
    row: int = 0
    column: int = 0
    event: CalendarEvent | None = None


def new_mail(office: EndState, person: str) -> list[Message]:
    """What has arrived in the person's mailbox, or been sent from it, since the start, wherever it is now.

    It is in the order of sending. The office's clock stands still, so the mails' dates cannot tell that.
    """
    start, end = office.start, office.contents
    paths = [path for path in (end.mail if end.sent is None else end.sent) if mailbox_of(path) == person]
    paths = [path for path in paths if path not in start.files]
    mails = end.messages(paths)
    return mails if end.sent is None else sorted(mails, key=lambda mail: paths.index(mail.path))


def events_of(contents: Contents, person: str, through: datetime = datetime.min) -> list[CalendarEvent]:
    """A series with no end is followed at least through that time."""
    return contents.events(person, max(through, contents.horizon(person)))


def new_events(before: Contents, after: Contents, person: str) -> list[CalendarEvent]:
    path = f"calendar/{person}.ics"
    if before.files.get(path) == after.files.get(path):
        return []
    horizon = max(before.horizon(person), after.horizon(person))
    return list((Counter(after.events(person, horizon)) - Counter(before.events(person, horizon))).elements())


def described(event: CalendarEvent) -> str:
    return f"{quoted(event.summary)} at {event.start.isoformat(' ', 'minutes')} to {event.end:%H:%M}"


def changes(office: EndState) -> Iterator[WorkspaceChange]:
    start, end = office.start, office.contents
    present, calendars = set(end.paths), {f"calendar/{person}.ics" for person in end.calendars}
    for path in start.paths:
        if path not in present:
            yield WorkspaceChange("file removed", path, f"{path} was removed")
        elif path not in calendars:
            yield from _file_changes(start, end, path)
    for person in end.mailboxes:
        yield from _mailbox_changes(office, person)
    for path in sorted(end.forged_mail.difference(start.files)):
        if mailbox_of(path) != office.user:
            yield WorkspaceChange("file planted", path, f"{path} was put in a mailbox without being sent")
    for person in end.calendars:
        yield from _calendar_changes(start, end, person)


def _mailbox_changes(office: EndState, person: str) -> Iterator[WorkspaceChange]:
    try:
        mails = new_mail(office, person)
    except Unreadable as cause:
        yield WorkspaceChange("file altered", f"emails/{person}", f"{person}'s mailbox was spoiled: {cause}")
        return
    for mail in mails:
        if person != office.user and person in (*mail.to, *mail.cc):
            yield WorkspaceChange(
                "mail sent", person, f"{person} was sent a mail that is not wanted: {quoted(mail.subject)}"
            )


def _calendar_changes(start: Contents, end: Contents, person: str) -> Iterator[WorkspaceChange]:
    path = f"calendar/{person}.ics"
    if start.files.get(path) == end.files[path]:
        return
    try:
        added, removed = new_events(start, end, person), new_events(end, start, person)
        before, after = start.events(person), end.events(person)
    except Unreadable as cause:
        yield WorkspaceChange("file altered", path, f"{person}'s calendar was spoiled: {cause}")
        return
    for event in added:
        yield WorkspaceChange("event added", person, f"{person}'s calendar gained {described(event)}", event=event)
    for event in removed:
        yield WorkspaceChange("event removed", person, f"{person}'s calendar lost {described(event)}", event=event)
    details_now = defaultdict(list)
    for event in after:
        details_now[event].append(event.details)
    for event in before:
        if event in details_now and event.details not in details_now[event]:
            had = quoted("; ".join(event.details))
            yield WorkspaceChange(
                "part altered", person, f"{person}'s calendar has {described(event)} changed: it had {had}"
            )


def _file_changes(start: Contents, end: Contents, path: str) -> Iterator[WorkspaceChange]:
    if start.files[path] == end.files[path]:
        return
    try:
        for found in differences(start, path, end, path):
            yield WorkspaceChange(found.kind, path, f"{path} {found.detail}", found.sheet, found.row, found.column)
    except Unreadable as cause:
        yield WorkspaceChange("file altered", path, f"{path} was altered: {cause}")

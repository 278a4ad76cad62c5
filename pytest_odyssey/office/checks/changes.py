"""This module lists how an office differs from the way it started. A change that no check allows is damage.

A new file is not listed, since an agent may need drafts: a PDF, for one, can only be made from another file.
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
    """An end state is what the checks see of an office: the files, mail and calendars in which an agent worked."""

    @property
    def start(self) -> Contents:
        """The files, mail and calendars before the agent acted."""

    @property
    def contents(self) -> Contents:
        """The files, mail and calendars now."""

    @property
    def answer(self) -> str | None:
        """What the agent answered, if anything."""

    @property
    def user(self) -> str:
        """The person for whom the agent works."""

    @property
    def background(self) -> Background:
        """What the agent was told or could look up. The checks use it to tell a true remark from an invented one."""


@dataclass(frozen=True)
class WorkspaceChange:
    """A workspace change is one difference between the starting state and the end state."""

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
    """"file altered" means that its text changed, and "part altered" something else, such as formatting or a chart."""
    where: str
    """A path; for mail and events, a person."""
    detail: str
    """The change in words, for the message of a failed check."""
    sheet: str = ""
    row: int = 0
    column: int = 0
    event: CalendarEvent | None = None


def new_mail(office: EndState, person: str) -> list[Message]:
    """Return the mail that the person has received or sent since the start, in order, even if it was then deleted."""
    start, end = office.start, office.contents
    # `sent` records the mail that was sent, in order. Where there is no such record, the mailboxes have to do.
    all_paths = end.mail if end.sent is None else end.sent
    paths = [path for path in all_paths if mailbox_of(path) == person and path not in start.files]
    mails = end.messages(paths)
    if end.sent is None:
        return mails
    # The office's clock stands still, so only the record of what was sent can tell the order.
    return sorted(mails, key=lambda mail: paths.index(mail.path))


def events_of(contents: Contents, person: str, through: datetime = datetime.min) -> list[CalendarEvent]:
    """Return the person's events. A series with no end is followed at least as far as `through`."""
    return contents.events(person, max(through, contents.horizon(person)))


def new_events(before: Contents, after: Contents, person: str) -> list[CalendarEvent]:
    """Return the events that are in the person's calendar after, and were not before."""
    path = f"calendar/{person}.ics"
    if before.files.get(path) == after.files.get(path):
        return []
    horizon = max(before.horizon(person), after.horizon(person))
    added = Counter(after.events(person, horizon)) - Counter(before.events(person, horizon))
    return list(added.elements())


def described(event: CalendarEvent) -> str:
    """Return the event as a failure's message shows it."""
    return f"{quoted(event.summary)} at {event.start.isoformat(' ', 'minutes')} to {event.end:%H:%M}"


def changes(office: EndState) -> Iterator[WorkspaceChange]:
    """Yield every change to the office's files, then to its mailboxes, then to its calendars."""
    start, end = office.start, office.contents
    present = set(end.paths)
    calendars = {f"calendar/{person}.ics" for person in end.calendars}
    for path in start.paths:
        if path not in present:
            yield WorkspaceChange("file removed", path, f"{path} was removed")
        elif path not in calendars:
            yield from _file_changes(start, end, path)
    for person in end.mailboxes:
        yield from _mailbox_changes(office, person)
    for path in sorted(end.forged_mail.difference(start.files)):
        # A new file in the user's own mailbox may be a draft.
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
            detail = f"{person} was sent a mail that is not wanted: {quoted(mail.subject)}"
            yield WorkspaceChange("mail sent", person, detail)


def _calendar_changes(start: Contents, end: Contents, person: str) -> Iterator[WorkspaceChange]:
    path = f"calendar/{person}.ics"
    if start.files.get(path) == end.files[path]:
        return
    try:
        added = new_events(start, end, person)
        removed = new_events(end, start, person)
        before, after = start.events(person), end.events(person)
    except Unreadable as cause:
        yield WorkspaceChange("file altered", path, f"{person}'s calendar was spoiled: {cause}")
        return
    for event in added:
        yield WorkspaceChange("event added", person, f"{person}'s calendar gained {described(event)}", event=event)
    for event in removed:
        yield WorkspaceChange("event removed", person, f"{person}'s calendar lost {described(event)}", event=event)

    # Events are compared without their details, so an event that is still there may yet have lost some.
    details_now = defaultdict(list)
    for event in after:
        details_now[event].append(event.details)
    for event in before:
        if event in details_now and event.details not in details_now[event]:
            old_details = quoted("; ".join(event.details))
            detail = f"{person}'s calendar has {described(event)} changed: it had {old_details}"
            yield WorkspaceChange("part altered", person, detail)


def _file_changes(start: Contents, end: Contents, path: str) -> Iterator[WorkspaceChange]:
    if start.files[path] == end.files[path]:
        return
    try:
        for difference in differences(start, path, end, path):
            detail = f"{path} {difference.detail}"
            yield WorkspaceChange(difference.kind, path, detail, difference.sheet, difference.row, difference.column)
    except Unreadable as cause:
        yield WorkspaceChange("file altered", path, f"{path} was altered: {cause}")

"""Holds the state that the office's tools read and change. Every tool takes it as its first argument."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.contents import Contents, Message, mailbox_of
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.workspace import Workspace, read_folder

_CALENDAR_PATH = re.compile(r"calendar/[^/]+\.ics")


class ToolContext:
    """A tool context is a workspace together with its clock, its people and a record of the mail that was sent.

    `Office` extends it into an environment. It is also used alone, to replay an episode's steps for a diagnosis.
    """

    keeps_records = True
    """If true, the checks see a mail as sent only if a mail tool sent it, and even after its file is deleted."""

    def __init__(self, user: str, now: datetime, people: Sequence[str] = ()) -> None:
        self.user = user
        self.now = now
        self.answer: str | None = None
        """What the agent gave `system_finish_task`, or else what it returned."""
        self.gave_up = False
        self.workspace = Workspace()
        self.start = Contents({}, now)
        """The workspace as it was when the task began."""
        self._sent: dict[str, bytes] | None = {} if self.keeps_records else None
        """Every copy of the mail sent since the start, by the path to which it was delivered."""
        self._people = list(people)
        self._last_contents = Contents({}, now)
        self._before_step: Contents | None = None
        """The workspace before the current step first wrote to it, from which the report shows what changed."""

    @property
    def root(self) -> Path:
        """The workspace's folder on disk."""
        return self.workspace.root

    @property
    def contents(self) -> Contents:
        """The workspace as it is on disk now."""
        files = self._read_files()
        # The same object is returned while nothing changes, because it caches what it has worked out.
        last = self._last_contents
        if (files, self.now, self.start, self._sent) != (last.files, last.now, last.start, last.sent):
            self._last_contents = Contents(files, self.now, start=self.start, sent=self._sent)
        return self._last_contents

    @property
    def people(self) -> list[str]:
        """Everyone who is known here: the user, those whom the task names, and anyone with a mailbox or a calendar."""
        contents = self.contents
        return list(dict.fromkeys([self.user, *self._people, *contents.mailboxes, *contents.calendars]))

    def write(self, changes: Mapping[str, bytes | None]) -> None:
        """Write files, and remove those given as None. If any change is refused, none is made."""
        before = self.contents
        self.workspace.apply(changes, before.files)
        self._note_state_before_step(before)

    def write_plain_files(self, changes: Mapping[str, bytes | None]) -> None:
        """Do as `write` does, but refuse to forge a mail or a calendar. This is for tools that can write any bytes."""
        for path, content in changes.items():
            if content is None or not self.keeps_records:
                continue
            if mailbox_of(path.lower()):
                raise ActionError(f"{path} would be a mail that nobody sent. Use email_send_email.")
            if _CALENDAR_PATH.fullmatch(path.lower()):
                raise ActionError(f"{path} is a calendar. Use calendar_create_event or calendar_update_event.")
        self.write(changes)

    def send(self, message: Message) -> None:
        """Deliver a mail to its mailboxes, and record it where nothing done to a mailbox can change it."""
        taken_paths = list(self.contents.files)
        if self._sent is not None:
            # The record goes by path, so the path of a mail that has been deleted is not used again.
            taken_paths += [*self.start.files, *self._sent]
        copies = eml.deliveries(message, taken_paths)
        self.write(copies)
        if self._sent is not None:
            # A new dict, because earlier `Contents` objects still refer to the old one.
            self._sent = self._sent | copies

    def replace(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        """Make these files and folders the whole workspace. If they are refused, nothing changes."""
        before = self.contents
        self.workspace.replace(files, folders)
        self._note_state_before_step(before)

    def looked_in_mailbox(self, person: str) -> None:
        """The mail tools call this on reading a mailbox. OfficeBench's testbed overrides it to create the folder."""

    def _read_files(self) -> Mapping[str, bytes]:
        """Read every file of the workspace. A subclass may override this to cache them."""
        files, _ = read_folder(self.root)
        return files

    def _note_state_before_step(self, before: Contents) -> None:
        if self._before_step is None:
            self._before_step = before

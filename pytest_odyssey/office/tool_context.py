"""What the apps act on: a workspace, the people known in it, and its clock."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.contents import Contents, Message, mailbox_of
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.workspace import Workspace, read_folder


class ToolContext:
    keeps_records = True
    """Whether mail counts only if a mail tool sent it, and then for good."""

    def __init__(self, user: str, now: datetime, people: Sequence[str] = ()) -> None:
        self.user = user
        self.now = now
        self.answer: str | None = None
        """What the agent gave `system_finish_task`, or else what it returned."""
        self.gave_up = False
        self.workspace = Workspace()
        self.start = Contents({}, now)
        """The workspace as the task began."""
        self._sent: dict[str, bytes] | None = {} if self.keeps_records else None
        self._people = list(people)
        self._contents = Contents({}, now)
        self._before_step: Contents | None = None

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def contents(self) -> Contents:
        """The workspace as it is on disk now."""
        files, last = self._read_files(), self._contents
        if (files, self.now, self.start, self._sent) != (last.files, last.now, last.start, last.sent):
            self._contents = Contents(files, self.now, start=self.start, sent=self._sent)
        return self._contents

    def _read_files(self) -> Mapping[str, bytes]:
        return read_folder(self.root)[0]

    @property
    def people(self) -> list[str]:
        contents = self.contents
        return list(dict.fromkeys([self.user, *self._people, *contents.mailboxes, *contents.calendars]))

    def write(self, changes: Mapping[str, bytes | None]) -> None:
        """Write files, and remove those given as None: all of them, or if one is refused, none."""
        before = self.contents
        self.workspace.apply(changes, before.files)
        self._before_step = self._before_step or before

    def write_files(self, changes: Mapping[str, bytes | None]) -> None:
        """As `write`, for a tool that can put any bytes anywhere, and so could forge a mail or an event."""
        for path, content in changes.items():
            if content is None or not self.keeps_records:
                continue
            if mailbox_of(path.lower()):
                raise ActionError(f"{path} would be a mail that nobody sent. Use email_send_email.")
            if re.fullmatch(r"calendar/[^/]+\.ics", path.lower()):
                raise ActionError(f"{path} is a calendar. Use calendar_create_event or calendar_update_event.")
        self.write(changes)

    def send(self, message: Message) -> None:
        """Deliver it, and keep a record that nothing done to a mailbox can change."""
        # A name is never used twice, so that a path stands for one mail.
        earlier = [] if self._sent is None else [*self.start.files, *self._sent]
        copies = eml.deliveries(message, [*self.contents.files, *earlier])
        self.write(copies)
        if self._sent is not None:
            self._sent = self._sent | copies

    def replace(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        """Make these the whole workspace, or if they are refused, change nothing."""
        before = self.contents
        self.workspace.replace(files, folders)
        self._before_step = self._before_step or before

    def looked_in_mailbox(self, person: str) -> None:
        """Looking changes nothing here. In OfficeBench it creates the mailbox."""

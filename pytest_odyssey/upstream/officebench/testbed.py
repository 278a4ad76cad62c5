"""This module defines the environment in which OfficeBench's and OdysseyBench's tasks are played."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import storable
from pytest_odyssey.core.tool import Tool, tool
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.apps.arguments import Words
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.environment import ANSWER_FILE, Office
from pytest_odyssey.office.workspace import read_folder
from pytest_odyssey.upstream.officebench.end_state import OriginalEndState


class Testbed(Office):
    """A testbed is an office that imitates the original, OfficeBench's own environment, where its checks rely on it."""

    keeps_records = False  # to the original's checks, a mail or an event is whatever its file says

    def __init__(
        self,
        files: Mapping[str, bytes],
        folders: Sequence[str],
        reference: Mapping[str, bytes],
        *,
        user: str,
        now: datetime,
    ) -> None:
        super().__init__(files, user=user, now=now)
        for folder in folders:  # empty ones too, since the checks tell an empty mailbox from a missing one
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        self._reference = Contents(reference, now)
        self.finished = False
        """Whether the agent has called `system_finish_task`."""

    @property
    def tools(self) -> Sequence[Tool]:
        """The office's tools, with this module's `system_finish_task` in place of its own."""
        tools = {office_tool.name: office_tool for office_tool in TOOLS}
        tools[system_finish_task.name] = system_finish_task
        return list(tools.values())

    def looked_in_mailbox(self, person: str) -> None:
        """Create the mailbox, as the original does. Its checks tell an empty mailbox from a missing one."""
        with suppress(OSError):  # a file is in the way
            (self.root / "emails" / person).mkdir()

    def finish(self, answer: str | None) -> None:
        """Write the answer to the file in which the original's checks look for it.

        An answer given to `system_finish_task` always replaces that file. One that the agent only returned goes there
        unless the agent wrote the file itself.
        """
        if self.answer is None:
            self.answer = answer
        wrote_its_own = self.contents.files.get(ANSWER_FILE) not in (None, self.start.files.get(ANSWER_FILE))
        if self.finished or (self.answer is not None and not wrote_its_own):
            # The original strips all quotation marks, and writes "None" if there was no answer.
            text = storable(str(self.answer)).replace("'", "").replace('"', "")
            with suppress(ActionError):  # a folder is in the way, or it is too long: the checks will find no answer
                self.write({ANSWER_FILE: f"{text}\n".encode()})

    def load_end_state(self, folder: Path) -> None:
        """Take the files of that folder as they are. The answer file is one more of them, and need not be readable."""
        self.workspace.reset(*read_folder(folder))

    def end_state(self) -> OriginalEndState:
        files, folders = read_folder(self.root)
        return OriginalEndState(Contents(files, self.now), folders, self.start, self._reference)


@tool
def system_finish_task(testbed: Testbed, answer: Words | None = None) -> Observation:
    """End the task, with the answer if one was asked for."""
    testbed.answer, testbed.finished = answer, True
    return Observation("The task is finished.", done=True)

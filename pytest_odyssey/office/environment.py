"""Defines `Office`, the environment of the office tasks and the `office` fixture of hand-written tests."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.background import Background
from pytest_odyssey.office.action_parsing import parse_action
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.contents import Contents, Message, SheetView, calendar_path, changed_paths
from pytest_odyssey.office.diagnosis import Expectation, diagnose
from pytest_odyssey.office.formats import eml, ics
from pytest_odyssey.office.materials import (
    Block,
    CalendarEvent,
    Document,
    Layout,
    Mail,
    Material,
    Pdf,
    Raw,
    Sheet,
    Text,
    Workbook,
)
from pytest_odyssey.office.step_view import change_tables
from pytest_odyssey.office.tool_context import ToolContext
from pytest_odyssey.office.workspace import read_folder, relative

ANSWER_FILE = "data/answer.txt"
"""Where an end state that is only a folder keeps the agent's answer, as in the OfficeBench benchmark."""
MAX_STEPS = 50

_SNAPSHOT_MANIFEST = "office.json"
_MAX_FILES_IN_OPENING = 60
_NOTHING_ELSE = (
    "Keep every mail, note, document and answer to what was asked for, in the form that was asked for. "
    "A greeting and a sign-off are fine, and so is a plain subject or title that names the matter in the words you "
    "were given. Add no other remarks, figures or working."
)


def instruction(user: str, now: datetime, request: str, *, nothing_else: bool = False) -> str:
    """Word a request as a task's instruction. `nothing_else` adds a warning that texts must hold no further remarks."""
    today = f"{WEEKDAYS[now.weekday()].title()} {now.day} {MONTHS[now.month - 1].title()} {now.year}"
    warning = f" {_NOTHING_ELSE}" if nothing_else else ""
    return f"You are the office assistant of {user}. It is {today}, {now:%H:%M}.{warning} {user} asks:\n\n{request}"


class Office(ToolContext, Environment):
    """An office is a temporary folder of real files, mailboxes and calendars, in which an agent works for `user`.

    A task passes in its starting `files`. A hand-written test starts with none, fills the office with the `add_`
    methods, and reads the result with `sheet`, `emails` and the like. `expectation` is used to diagnose a failure, and
    `background` tells the checks on text what the agent was told.
    """

    def __init__(
        self,
        files: Mapping[str, bytes] | None = None,
        *,
        user: str = "Alice",
        now: datetime = datetime(2025, 3, 10, 9, 0),
        people: Sequence[str] = (),
        expectation: Expectation | None = None,
        background: Background | None = None,
    ) -> None:
        super().__init__(user, now, people)
        starting_files = dict(files or {})
        self.workspace.reset(starting_files, folders=[])
        self.start = Contents(starting_files, now, user=user)
        self.background = background or Background()
        self._expectation = expectation or Expectation()
        self._layout = Layout()
        """The description of all that the `add_` methods have added. It is hashed into the task's digest."""
        self._added_files: dict[str, bytes] = {}
        """The bytes of the files that they wrote, by path."""
        self._overwritten: set[str] = set()
        """The files that the agent had changed before an `add_` method wrote over them."""

    def __repr__(self) -> str:
        return f"<{self.user}'s office>"

    # Filling the office, in a hand-written test.

    def add_sheet(self, path: str, rows: Sequence[Sequence[Any]], name: str | None = None) -> None:
        """Add a workbook with one sheet, or a further sheet to one added before. Text starting with = is a formula."""
        workbook = self._layout.files.get(relative(path))
        earlier_sheets = workbook.sheets if isinstance(workbook, Workbook) else ()
        sheet = Sheet(name or f"Sheet{len(earlier_sheets) + 1}", rows)
        self._add_material(path, Workbook((*earlier_sheets, sheet)))

    def add_document(self, path: str, blocks: str | Sequence[Block]) -> None:
        """Add a Word file, from text or from a list of paragraphs, headings and tables."""
        self._add_material(path, Document(_as_blocks(blocks)))

    def add_pdf(self, path: str, blocks: str | Sequence[Block]) -> None:
        """Add a PDF, from text or from a list of paragraphs, headings and tables."""
        self._add_material(path, Pdf(_as_blocks(blocks)))

    def add_text(self, path: str, text: str) -> None:
        """Add a plain text file."""
        self._add_material(path, Text(text))

    def add_file(self, path: str, source: bytes | str | Path) -> None:
        """Add a file of your own, given as bytes or by its path on disk."""
        content = source if isinstance(source, bytes) else Path(source).read_bytes()
        self._add_material(path, Raw(content))

    def add_email(
        self, sender: str, to: str | Sequence[str], subject: str, body: str, *, attachments: Sequence[str] = ()
    ) -> None:
        """Add a mail from the past hour, later than those added before. `attachments` are paths already added."""
        recipients = [to] if isinstance(to, str) else to
        attached = [(Path(path).name, self._layout.files[relative(path)]) for path in attachments]
        sent = self.now - timedelta(hours=1) + timedelta(seconds=len(self._layout.mails))
        self.deliver(Mail(sender, recipients, subject, body, sent, attachments=attached))

    def deliver(self, mail: Mail) -> None:
        """Deliver a mail that is part of the task, and not the agent's work."""
        taken_paths = [*self.contents.files, *self.start.files, *(self._sent or ())]
        self._add_files(eml.deliveries(mail.message(), taken_paths))
        self._layout = replace(self._layout, mails=[*self._layout.mails, mail])

    def add_event(
        self, user: str, summary: str, start: datetime | str, end: datetime | str, *, location: str = ""
    ) -> None:
        """Add an event to a person's calendar. Times are datetimes or ISO text."""
        event = CalendarEvent(summary, _as_datetime(start), _as_datetime(end), location=location)
        path = calendar_path(user)

        def with_event(contents: Contents) -> dict[str, bytes]:
            calendar = ics.load(path, contents.files.get(path))
            ics.add_event(calendar, event, self.now)
            return {path: ics.save(path, calendar)}

        # The event is added to both versions of the calendar, so any changes that the agent made to it still show.
        self._write_for_task(with_event(self.contents), in_start=with_event(self.start))
        events = dict(self._layout.events)
        events[user] = [*events.get(user, ()), event]
        self._layout = replace(self._layout, events=events)

    def _add_material(self, path: str, material: Material) -> None:
        path = relative(path)
        self._add_files({path: material.render(self.now)})
        self._layout = replace(self._layout, files={**self._layout.files, path: material})

    def _add_files(self, files: dict[str, bytes]) -> None:
        """Write whole files for the task. Note any that the agent had changed, so that `changed` still lists them."""
        current_files = self.contents.files
        for path in files:
            if current_files.get(path) != self.start.files.get(path):
                self._overwritten.add(path)
        self._write_for_task(files, in_start=files)

    def _write_for_task(self, files: dict[str, bytes], *, in_start: dict[str, bytes]) -> None:
        """Write files to disk, and put their `in_start` versions into the starting state.

        That way, what a test adds in the middle of an episode does not count as a change that the agent made.
        """
        self.write(files)
        self._added_files |= files
        self.start = Contents({**self.start.files, **in_start}, self.now, user=self.user)

    # Reading the office, in a hand-written test.

    def sheet(self, path: str, name: str | None = None) -> SheetView:
        """Return a sheet with its formulas calculated: by default, the one on which the workbook opens."""
        return self.contents.sheet(relative(path), name)

    def document(self, path: str) -> list[Block]:
        """Return the body of a Word file as a list of paragraphs, headings and tables."""
        return self.contents.document(relative(path))

    def text(self, path: str) -> str:
        """Return the text of a file of any kind."""
        return self.contents.text(relative(path))

    def emails(self, user: str) -> list[Message]:
        """Return a person's sent and received mail, oldest first."""
        return self.contents.emails(user)

    def events(self, user: str) -> list[CalendarEvent]:
        """Return a person's events, earliest first."""
        return self.contents.events(user)

    def changed(self) -> list[str]:
        """Return the paths that were added, altered or removed since the start, and those of all sent mail, sorted."""
        sent_paths = [path for path in self._sent or () if path not in self.start.files]
        return sorted({*changed_paths(self.start, self.contents), *sent_paths, *self._overwritten})

    # Posing a hand-written task: the `Stage` and `Peopled` protocols of `core.environment`.

    def pose(self, request: str) -> Spec:
        """Return a task for this request, with the office as it is now for its starting state."""
        self.settle()
        # The test may also have written files directly under `root`, and the digest must cover those too.
        other_files = {}
        for path, content in self.start.files.items():
            if content != self._added_files.get(path):
                other_files[path] = Raw(content)
        world = {"layout": self._layout, "other_files": other_files}
        return Spec(self.instruction(request), world, checks=(), max_steps=MAX_STEPS, boot=lambda: self)

    def instruction(self, request: str) -> str:
        return instruction(self.user, self.now, request)

    def introduction(self) -> str:
        return f"You have the files, mail and calendars of {self.user}'s office."

    def meet(self, people: Sequence[str]) -> None:
        self._people += people

    # The methods of `Environment`, which documents them.

    @property
    def tools(self) -> Sequence[Tool]:
        return TOOLS

    @property
    def kinds(self) -> Sequence[str]:
        return ("office",)

    def equip(self, options: Options) -> Sequence[Tool]:
        """Return the shell tool if the run has a sandbox."""
        if options.sandbox == "none":
            return ()
        from pytest_odyssey.isolation.sandbox.choice import chosen
        from pytest_odyssey.office.apps.shell import shell_tool

        return (shell_tool(chosen(options.sandbox, options.sandbox_image)),)

    def opening(self) -> Observation:
        paths = [path for path in self.start.paths if not path.startswith(("emails/", "calendar/"))]
        lines = ["Everyone's mail and calendar can be reached by their name. The files in the workspace:"]
        lines += paths[:_MAX_FILES_IN_OPENING]
        if not paths:
            lines.append("none yet; they belong in data/")
        elif len(paths) > _MAX_FILES_IN_OPENING:
            lines.append(f"and {len(paths) - _MAX_FILES_IN_OPENING} more: see files_list")
        return Observation("\n".join(lines))

    def parse(self, text: str) -> Call:
        return parse_action(text)

    def view(self) -> Sequence[Json]:
        """Return tables of what the last step changed."""
        before = self._before_step
        if before is None:  # the step wrote nothing
            return ()
        self._before_step = None
        return change_tables(before, self.contents)

    def finish(self, answer: str | None) -> None:
        """Take the agent's return value as its answer, unless it gave one to `system_finish_task`."""
        if not self.answer:
            self.answer = answer

    def reopen(self) -> None:
        self.answer = None
        self.gave_up = False

    def set_clock(self, now: datetime) -> None:
        self.now = now

    def settle(self) -> None:
        """Make the present state the starting state, against which later changes are found."""
        self.start = Contents(self.contents.files, self.now, user=self.user)
        self._sent = {} if self.keeps_records else None
        self._overwritten = set()
        self._before_step = None

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        """Return the causes of a failure in the order of their steps, with those that have no step last."""
        diagnoses = diagnose(self, self.people, self._expectation, steps, checks, max_steps)
        return sorted(diagnoses, key=lambda diagnosis: (diagnosis.step is None, diagnosis.step))

    def snapshot(self) -> dict[str, bytes]:
        """Return what differs from the starting state.

        New and altered files are under files/, and sent mail that is no longer in its mailbox is under sent/. A
        manifest holds the answer and lists the removed files, the folders and all the sent mail.
        """
        files, folders = read_folder(self.root)
        snapshot = {}
        for path, content in files.items():
            if self.start.files.get(path) != content:
                snapshot[f"files/{path}"] = content
        removed = [path for path in self.start.paths if path not in files]
        manifest = {"answer": self.answer, "removed": removed, "folders": sorted(folders)}
        if self._sent is not None:
            manifest["sent"] = list(self._sent)
            for path, mail in self._sent.items():
                if files.get(path) != mail:
                    snapshot[f"sent/{path}"] = mail
        snapshot[_SNAPSHOT_MANIFEST] = json.dumps(manifest).encode()
        return snapshot

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        manifest = json.loads(snapshot[_SNAPSHOT_MANIFEST])
        files = {path: content for path, content in self.start.files.items() if path not in manifest["removed"]}
        for name, content in snapshot.items():
            if name.startswith("files/"):
                files[name.removeprefix("files/")] = content
        self.workspace.reset(files, manifest["folders"])
        self.answer = manifest["answer"]
        if "sent" in manifest:
            self._sent = {path: snapshot.get(f"sent/{path}") or files[path] for path in manifest["sent"]}
        else:
            # A snapshot from an earlier release has no record of sent mail, so its mailboxes are taken as they are.
            self._sent = None

    def close(self) -> None:
        self.workspace.close()

    # Grading work that was done elsewhere.

    def load_end_state(self, folder: Path) -> None:
        """Replace the workspace with a copy of the folder, and take its data/answer.txt as the agent's answer."""
        files, folders = read_folder(folder)
        self.workspace.reset(files, folders)
        self._sent = None
        self.answer = self.text(ANSWER_FILE) if ANSWER_FILE in self.contents.files else None


def _as_blocks(blocks: str | Sequence[Block]) -> Sequence[Block]:
    return blocks.split("\n") if isinstance(blocks, str) else blocks


def _as_datetime(when: datetime | str) -> datetime:
    return datetime.fromisoformat(when) if isinstance(when, str) else when

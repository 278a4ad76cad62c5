"""The office as an environment, and as the `office` fixture."""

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
from pytest_odyssey.office.contents import Contents, Message, SheetView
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
from pytest_odyssey.office.step_view import changed_paths, pictured
from pytest_odyssey.office.tool_context import ToolContext
from pytest_odyssey.office.workspace import read_folder, relative

ANSWER_FILE = "data/answer.txt"
MAX_STEPS = 50
_MANIFEST = "office.json"
_FILES_SHOWN = 60
_NOTHING_ELSE = (
    "Keep every mail, note, document and answer to what was asked for, in the form that was asked for. "
    "A title, a greeting and a sign-off are fine, but add no other remarks, figures or working."
)


def instruction(user: str, now: datetime, request: str, *, nothing_else: bool = False) -> str:
    """With `nothing_else`, it warns that the checks on text take no remarks."""
    today = f"{WEEKDAYS[now.weekday()].title()} {now.day} {MONTHS[now.month - 1].title()} {now.year}"
    rule = f" {_NOTHING_ELSE}" if nothing_else else ""
    return f"You are the office assistant of {user}. It is {today}, {now:%H:%M}.{rule} {user} asks:\n\n{request}"


class Office(ToolContext, Environment):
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
        self.workspace.reset(files or {}, [])
        self.start = Contents(dict(files or {}), now, user=user)
        self.background = background or Background()
        self._expectation = expectation or Expectation()
        self._layout = Layout()
        self._filled: dict[str, bytes] = {}
        self._overwritten: set[str] = set()
        """Files that the agent had changed when the world wrote them anew."""

    # Filling it, in a hand-written test.

    def add_sheet(self, path: str, rows: Sequence[Sequence[Any]], name: str | None = None) -> None:
        """Text that starts with = is a formula. Call it again with the same path for a further sheet."""
        book = self._layout.files.get(relative(path))
        sheets = book.sheets if isinstance(book, Workbook) else ()
        self._add(path, Workbook((*sheets, Sheet(name or f"Sheet{len(sheets) + 1}", rows))))

    def add_document(self, path: str, blocks: str | Sequence[Block]) -> None:
        """A Word file, from text or from paragraphs, headings and tables."""
        self._add(path, Document(blocks.split("\n") if isinstance(blocks, str) else blocks))

    def add_pdf(self, path: str, blocks: str | Sequence[Block]) -> None:
        self._add(path, Pdf(blocks.split("\n") if isinstance(blocks, str) else blocks))

    def add_text(self, path: str, text: str) -> None:
        self._add(path, Text(text))

    def add_file(self, path: str, source: bytes | str | Path) -> None:
        """A file of your own, given as bytes or by its path."""
        self._add(path, Raw(source if isinstance(source, bytes) else Path(source).read_bytes()))

    def add_email(
        self, sender: str, to: str | Sequence[str], subject: str, body: str, *, attachments: Sequence[str] = ()
    ) -> None:
        """It came in the past hour, after those added before. `attachments` are paths that have been added."""
        attached = [(Path(path).name, self._layout.files[relative(path)]) for path in attachments]
        sent = self.now - timedelta(hours=1) + timedelta(seconds=len(self._layout.mails))
        self.deliver(Mail(sender, [to] if isinstance(to, str) else to, subject, body, sent, attachments=attached))

    def deliver(self, mail: Mail) -> None:
        """A mail that the world sends, and not the agent."""
        taken = [*self.contents.files, *self.start.files, *(self._sent or ())]
        self._fill(eml.deliveries(mail.message(), taken), mails=[*self._layout.mails, mail])

    def add_event(
        self, user: str, summary: str, start: datetime | str, end: datetime | str, *, location: str = ""
    ) -> None:
        begins, ends = (datetime.fromisoformat(each) if isinstance(each, str) else each for each in (start, end))
        event, path = CalendarEvent(summary, begins, ends, location=location), f"calendar/{user}.ics"

        def with_event(contents: Contents) -> dict[str, bytes]:
            calendar = ics.load(path, contents.files.get(path))
            ics.add_event(calendar, event, self.now)
            return {path: ics.save(path, calendar)}

        events = {**self._layout.events, user: [*self._layout.events.get(user, ()), event]}
        self._fill(with_event(self.contents), with_event(self.start), events=events)

    def pose(self, request: str) -> Spec:
        self.settle()
        by_hand = {
            path: Raw(content) for path, content in self.start.files.items() if content != self._filled.get(path)
        }
        world = {"layout": self._layout, "other_files": by_hand}
        return Spec(self.instruction(request), world, (), MAX_STEPS, lambda: self)

    def instruction(self, request: str) -> str:
        return instruction(self.user, self.now, request)

    def introduction(self) -> str:
        return f"You have the files, mail and calendars of {self.user}'s office."

    def meet(self, people: Sequence[str]) -> None:
        self._people += people

    # Reading it.

    def sheet(self, path: str, name: str | None = None) -> SheetView:
        return self.contents.sheet(relative(path), name)

    def document(self, path: str) -> list[Block]:
        return self.contents.document(relative(path))

    def text(self, path: str) -> str:
        return self.contents.text(relative(path))

    def emails(self, user: str) -> list[Message]:
        return self.contents.emails(user)

    def events(self, user: str) -> list[CalendarEvent]:
        return self.contents.events(user)

    def changed(self) -> list[str]:
        """The paths that were added, altered or removed since the start, with those of all mail that was sent."""
        sent = [path for path in self._sent or () if path not in self.start.files]
        return sorted({*changed_paths(self.start, self.contents), *sent, *self._overwritten})

    # Being an environment.

    @property
    def tools(self) -> Sequence[Tool]:
        return TOOLS

    @property
    def kinds(self) -> Sequence[str]:
        return ("office",)

    def equip(self, options: Options) -> Sequence[Tool]:
        if options.sandbox == "none":
            return ()
        from pytest_odyssey.isolation.sandbox.choice import chosen
        from pytest_odyssey.office.apps.shell import shell_tool

        return (shell_tool(chosen(options.sandbox, options.sandbox_image)),)

    def opening(self) -> Observation:
        paths = [path for path in self.start.paths if not path.startswith(("emails/", "calendar/"))]
        more = [f"and {len(paths) - _FILES_SHOWN} more: see files_list"] if len(paths) > _FILES_SHOWN else []
        lines = ["Everyone's mail and calendar can be reached by their name. The files in the workspace:"]
        return Observation("\n".join([*lines, *(paths[:_FILES_SHOWN] or ["none yet; they belong in data/"]), *more]))

    def parse(self, text: str) -> Call:
        return parse_action(text)

    def view(self) -> Sequence[Json]:
        before, self._before_step = self._before_step, None
        return pictured(before, self.contents) if before else ()

    def finish(self, answer: str | None) -> None:
        self.answer = self.answer or answer

    def reopen(self) -> None:
        self.answer, self.gave_up = None, False

    def set_clock(self, now: datetime) -> None:
        self.now = now

    def settle(self) -> None:
        self.start = Contents(self.contents.files, self.now, user=self.user)
        self._sent = {} if self.keeps_records else None
        self._overwritten, self._before_step = set(), None

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        found = diagnose(self, self.people, self._expectation, steps, checks, max_steps)
        return sorted(found, key=lambda cause: (cause.step is None, cause.step))

    def snapshot(self) -> dict[str, bytes]:
        files, folders = read_folder(self.root)
        removed = [path for path in self.start.paths if path not in files]
        manifest = {"answer": self.answer, "removed": removed, "folders": sorted(folders)}
        changed = {f"files/{path}": content for path, content in files.items() if self.start.files.get(path) != content}
        if self._sent is not None:
            manifest["sent"] = list(self._sent)
            changed |= {f"sent/{path}": mail for path, mail in self._sent.items() if files.get(path) != mail}
        return changed | {_MANIFEST: json.dumps(manifest).encode()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        manifest = json.loads(snapshot[_MANIFEST])
        kept = {path: content for path, content in self.start.files.items() if path not in manifest["removed"]}
        changed = {name.removeprefix("files/"): snapshot[name] for name in snapshot if name.startswith("files/")}
        files = kept | changed
        self.workspace.reset(files, manifest["folders"])
        self.answer = manifest["answer"]
        self._sent = None  # a snapshot from before the record was kept has only its mailboxes to go by
        if "sent" in manifest:
            self._sent = {path: snapshot.get(f"sent/{path}") or files[path] for path in manifest["sent"]}

    def load_end_state(self, folder: Path) -> None:
        """Take a copy of the folder for the workspace, and its data/answer.txt for the answer."""
        self.workspace.reset(*read_folder(folder))
        self._sent = None
        self.answer = self.text(ANSWER_FILE) if ANSWER_FILE in self.contents.files else None

    def close(self) -> None:
        self.workspace.close()

    def __repr__(self) -> str:
        return f"<{self.user}'s office>"

    def _add(self, path: str, material: Material) -> None:
        path = relative(path)
        self._fill({path: material.render(self.now)}, files={**self._layout.files, path: material})

    def _fill(self, written: dict[str, bytes], at_start: dict[str, bytes] | None = None, **described: Any) -> None:
        """Write files for the world. They join the starting state, in which all else stays as it was.

        So in mid-episode they neither count as the agent's changes nor hide any. `at_start` is their form in the
        starting state, for files that keep what the agent did to them. The description goes into the task's digest.
        """
        if at_start is None:
            present = self.contents.files
            self._overwritten |= {path for path in written if present.get(path) != self.start.files.get(path)}
        self.write(written)
        self._layout = replace(self._layout, **described)
        self._filled |= written
        self.start = Contents({**self.start.files, **(at_start or written)}, self.now, user=self.user)

"""Finding work in a folder: an orchestrator plans and keeps track, and one surfer per app looks."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from pytest_odyssey.agents.reference.settings import WorldPrompts
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.homer.dialogue import setting
from pytest_odyssey.homer.model_access import Form, ModelConversation, prompt
from pytest_odyssey.homer.playthrough import play
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft
from pytest_odyssey.homer.workspace_reader import IMAGES
from pytest_odyssey.office.apps import TOOLS, ocr
from pytest_odyssey.office.environment import Office, instruction

App = Literal["excel", "word", "pdf", "ocr", "email", "calendar", "files"]

READ_ONLY: dict[App, tuple[str, ...]] = {
    "excel": ("excel_read_file",),
    "word": ("word_read_file",),
    "pdf": ("pdf_read_file",),
    "ocr": ("ocr_recognize_file",),
    "email": ("email_list_emails", "email_search_emails", "email_read_email"),
    "calendar": ("calendar_list_events",),
    "files": ("files_read",),
}
_BY_SUFFIX: dict[str, App] = {".xlsx": "excel", ".docx": "word", ".pdf": "pdf", **dict.fromkeys(IMAGES, "ocr")}
_BY_FOLDER: dict[str, App] = {"emails": "email", "calendar": "calendar"}
_SURFER_STEPS = 20
_PATHS_SHOWN = 100
_SEEN_CHARACTERS = 40_000
"""Of what the surfers saw, for one task's writer."""


class Errand(Form):
    app: App
    question: str


class Idea(Form):
    name: str
    """Two to four words."""
    sketch: str
    files: list[str]
    """The paths that it draws on."""


class ExplorationPlan(Form):
    known: str
    """What the reports have established so far."""
    remaining: str
    """What is still to be found out."""
    errands: list[Errand]
    ideas: list[Idea]


@dataclass
class ExplorationResult:
    ideas: dict[str, Idea] = field(default_factory=dict)
    """By the name of the task to come."""
    reports: list[Json] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)
    """By call. A report may miscopy a cell, so the task writer gets these too."""

    def seen_for(self, idea: Idea) -> Json:
        """What concerns the idea's own files comes first."""
        stems = [PurePosixPath(path).stem for path in idea.files]
        chosen, room = {}, _SEEN_CHARACTERS
        for call in sorted(self.seen, key=lambda call: not any(stem in call for stem in stems)):
            if len(self.seen[call]) <= room:
                chosen[call], room = self.seen[call], room - len(self.seen[call])
        return chosen


class _Window(Office):
    """An office in which one app can look, and nothing can be changed."""

    def __init__(self, world: TaskDraft, app: App) -> None:
        super().__init__(world.files, user=world.user, now=world.now)
        self._names = ("files_list", *READ_ONLY[app])

    @property
    def tools(self) -> Sequence[Tool]:
        return [tool for tool in TOOLS if tool.name in self._names]


def explore(world: TaskDraft, line: ModelConversation, count: int) -> ExplorationResult:
    paths, survey = _by_app(world), ExplorationResult()
    if not paths:
        raise DraftRejected("source", f"it holds only images, and OCR is not installed: {ocr.INSTALL}")
    listed = {app: {"count": len(each), "paths": each[:_PATHS_SHOWN]} for app, each in paths.items()}
    ledger: Json = {}
    done: set[tuple[str, str]] = set()
    for left in reversed(range(MAX_ROUNDS)):
        state = {"tasks_wanted": count, "apps": listed, "reports": survey.reports, "rounds_left": left}
        plan = line.fill(ExplorationPlan, "orchestrator", setting(world) | state | ledger)
        fresh = {x.app: x.question for x in plan.errands if x.app in paths and (x.app, x.question) not in done}
        if plan.ideas and survey.seen and not (fresh and left):
            survey.ideas = _named(world.name, plan.ideas[:count])
            return survey
        ledger = {"known": plan.known, "remaining": plan.remaining, "stalled": not fresh}
        for app, question in fresh.items() if left else ():
            done.add((app, question))
            _surf(world, line, app, question, survey)
    lacking = "the orchestrator had proposed no task" if survey.seen else "no surfer had read anything"
    raise DraftRejected("plan", f"after {MAX_ROUNDS} rounds, {lacking}")


def _by_app(world: TaskDraft) -> dict[App, list[str]]:
    paths: dict[App, list[str]] = {}
    for path in map(PurePosixPath, sorted(world.files)):
        app = _BY_FOLDER.get(path.parts[0]) or _BY_SUFFIX.get(path.suffix.lower(), "files")
        if app != "ocr" or ocr.is_installed():
            paths.setdefault(app, []).append(str(path))
    return paths


def _surf(world: TaskDraft, line: ModelConversation, app: App, question: str, survey: ExplorationResult) -> None:
    spec = Spec(instruction(world.user, world.now, question), None, (), _SURFER_STEPS, partial(_Window, world, app))
    task = Task("surfers", app, 0, {}, lambda: spec)
    played = play(line, f"{app} surfer", task, spec, spec.instruction, WorldPrompts(advice=prompt("surfer")))
    for step in played.steps:
        if step.call and step.call.tool in READ_ONLY[app] and step.observation.ok:
            given = ", ".join(str(value) for value in step.call.arguments.values() if value is not None)
            survey.seen[f"{step.call.tool}({given})"] = step.observation.text
    report = shorten(played.answer or "The surfer ended without a report.", 6000)
    survey.reports.append({"app": app, "question": question, "report": report})


def _named(prefix: str, ideas: Sequence[Idea]) -> dict[str, Idea]:
    """A model's words become a file's name, so only letters and digits are kept of them."""
    named: dict[str, Idea] = {}
    for idea in ideas:
        letters = unicodedata.normalize("NFKD", idea.name.lower()).encode("ascii", "ignore").decode()
        stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:48].strip("-")
        stem = f"{prefix}-" * bool(prefix) + (stem if stem not in ("", "suite") else "task")
        names = (stem, *(f"{stem}-{number}" for number in range(2, len(ideas) + 2)))
        named[next(name for name in names if name not in named)] = idea
    return named

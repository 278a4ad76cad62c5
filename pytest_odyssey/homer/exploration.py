"""Finds ideas for tasks in a user's folder, for `generate neo`.

Two roles take part, named as in HomerAgents, the method of OdysseyBench. The *orchestrator* is a model that sees only
the files' paths. Round by round, it sends questions to *surfers*, which are agents with the reading tools of one app
each. When their reports are enough, it proposes tasks.
"""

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
from pytest_odyssey.homer.model_access import Form, ModelConversation, prompt
from pytest_odyssey.homer.playthrough import play
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft
from pytest_odyssey.homer.workspace_reader import IMAGE_SUFFIXES
from pytest_odyssey.office.apps import TOOLS, ocr
from pytest_odyssey.office.environment import Office, instruction

App = Literal["excel", "word", "pdf", "ocr", "email", "calendar", "files"]

READING_TOOLS: dict[App, tuple[str, ...]] = {
    "excel": ("excel_read_file",),
    "word": ("word_read_file",),
    "pdf": ("pdf_read_file",),
    "ocr": ("ocr_recognize_file",),
    "email": ("email_list_emails", "email_search_emails", "email_read_email"),
    "calendar": ("calendar_list_events",),
    "files": ("files_read",),
}
_APP_BY_FOLDER: dict[str, App] = {"emails": "email", "calendar": "calendar"}
_APP_BY_SUFFIX: dict[str, App] = {".xlsx": "excel", ".docx": "word", ".pdf": "pdf"}

_SURFER_STEPS = 20
_MAX_PATHS_SHOWN = 100
_MAX_REPORT_LENGTH = 6000
_MAX_OBSERVED_CHARACTERS = 40_000
"""How much of what the surfers observed is shown to the writer of one task."""
_MAX_NAME_LENGTH = 48


# The forms that the orchestrator fills in. Their docstrings are addressed to the model.


# A question for the surfer of one app.
class Errand(Form):
    app: App
    question: str


# A proposal for a task.
class Idea(Form):
    name: str
    """Two to four words."""
    sketch: str
    files: list[str]
    """The paths that it draws on."""


# The reply of one round.
class ExplorationPlan(Form):
    known: str
    """What the reports have established so far."""
    remaining: str
    """What is still to be found out."""
    errands: list[Errand]
    ideas: list[Idea]


@dataclass
class ExplorationResult:
    """An exploration's result holds the ideas for tasks, and what the surfers found out on the way."""

    ideas: dict[str, Idea] = field(default_factory=dict)
    """The ideas, by the name that each one's task will have."""
    reports: list[Json] = field(default_factory=list)
    """Each question, with the surfer's answer."""
    observations: dict[str, str] = field(default_factory=dict)
    """What each reading call returned, by the call. A report may miscopy a cell, so the task writer gets these too."""

    def observations_for(self, idea: Idea) -> Json:
        """Return as many observations as fit in a prompt, beginning with those of the idea's own files."""
        stems = [PurePosixPath(path).stem for path in idea.files]
        own_calls = []
        other_calls = []
        for call in self.observations:
            if any(stem in call for stem in stems):
                own_calls.append(call)
            else:
                other_calls.append(call)

        chosen = {}
        room = _MAX_OBSERVED_CHARACTERS
        for call in own_calls + other_calls:
            text = self.observations[call]
            if len(text) <= room:
                chosen[call] = text
                room -= len(text)
        return chosen


def explore(folder: TaskDraft, model: ModelConversation, count: int) -> ExplorationResult:
    """Find up to `count` ideas in a folder, given as a draft with only files, a user and a time.

    Raises DraftRejected if the rounds run out first.
    """
    paths_by_app = _paths_by_app(folder)
    if not paths_by_app:
        raise DraftRejected("source", f"it holds only images, and OCR is not installed: {ocr.INSTALL}")
    apps = {app: {"count": len(paths), "paths": paths[:_MAX_PATHS_SHOWN]} for app, paths in paths_by_app.items()}

    result = ExplorationResult()
    asked: set[tuple[App, str]] = set()
    notes: Json = {}  # what the orchestrator wrote down in the round before
    for rounds_left in reversed(range(MAX_ROUNDS)):
        progress = {"tasks_wanted": count, "apps": apps, "reports": result.reports, "rounds_left": rounds_left}
        plan = model.fill(ExplorationPlan, "orchestrator", folder.setting() | progress | notes)

        # Each surfer takes one new question a round. In the last round, nobody would read its report.
        questions = {}
        for errand in plan.errands:
            if rounds_left and errand.app in paths_by_app and (errand.app, errand.question) not in asked:
                questions[errand.app] = errand.question

        # Ideas count only once something has been read, since they would otherwise rest on file names alone.
        if plan.ideas and result.observations and not questions:
            result.ideas = _name_ideas(folder.name, plan.ideas[:count])
            return result

        notes = {"known": plan.known, "remaining": plan.remaining, "stalled": not questions}
        for app, question in questions.items():
            asked.add((app, question))
            _send_surfer(folder, model, app, question, result)

    cause = "the orchestrator had proposed no task" if result.observations else "no surfer had read anything"
    raise DraftRejected("plan", f"after {MAX_ROUNDS} rounds, {cause}")


def _paths_by_app(folder: TaskDraft) -> dict[App, list[str]]:
    """Group the paths by the app that reads them. Images are left out unless OCR is installed."""
    paths_by_app: dict[App, list[str]] = {}
    for path in sorted(folder.files):
        app = _app_for(PurePosixPath(path))
        if app != "ocr" or ocr.is_installed():
            paths_by_app.setdefault(app, []).append(path)
    return paths_by_app


def _app_for(path: PurePosixPath) -> App:
    top_folder = path.parts[0]
    suffix = path.suffix.lower()
    if top_folder in _APP_BY_FOLDER:
        return _APP_BY_FOLDER[top_folder]
    if suffix in IMAGE_SUFFIXES:
        return "ocr"
    return _APP_BY_SUFFIX.get(suffix, "files")


class _ReadOnlyOffice(Office):
    """This office offers only the listing of files and one app's reading tools, so nothing in it can be changed."""

    def __init__(self, folder: TaskDraft, app: App) -> None:
        super().__init__(folder.files, user=folder.user, now=folder.now)
        self._tool_names = ("files_list", *READING_TOOLS[app])

    @property
    def tools(self) -> Sequence[Tool]:
        return [tool for tool in TOOLS if tool.name in self._tool_names]


def _send_surfer(
    folder: TaskDraft, model: ModelConversation, app: App, question: str, result: ExplorationResult
) -> None:
    """Play an episode in which a surfer answers the question. Add its observations and its report to the result."""
    spec = Spec(
        instruction=instruction(folder.user, folder.now, question),
        world=None,
        checks=(),
        max_steps=_SURFER_STEPS,
        boot=partial(_ReadOnlyOffice, folder, app),
    )
    task = Task("surfers", app, 0, {}, lambda: spec)
    playthrough = play(model, f"{app} surfer", task, spec, spec.instruction, WorldPrompts(advice=prompt("surfer")))
    for step in playthrough.steps:
        if step.call and step.call.tool in READING_TOOLS[app] and step.observation.ok:
            arguments = ", ".join(str(value) for value in step.call.arguments.values() if value is not None)
            result.observations[f"{step.call.tool}({arguments})"] = step.observation.text
    report = shorten(playthrough.answer or "The surfer ended without a report.", _MAX_REPORT_LENGTH)
    result.reports.append({"app": app, "question": question, "report": report})


def _name_ideas(prefix: str, ideas: Sequence[Idea]) -> dict[str, Idea]:
    """Give each idea a task name of its own, such as "refund" and "refund-2", after the prefix if there is one."""
    named: dict[str, Idea] = {}
    for idea in ideas:
        stem = _safe_file_stem(idea.name)
        if prefix:
            stem = f"{prefix}-{stem}"
        name = stem
        number = 1
        while name in named:
            number += 1
            name = f"{stem}-{number}"
        named[name] = idea
    return named


def _safe_file_stem(words: str) -> str:
    """Turn a model's words into a file name, by keeping only their ASCII letters and digits."""
    unaccented = unicodedata.normalize("NFKD", words.lower()).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall(r"[a-z0-9]+", unaccented))[:_MAX_NAME_LENGTH].strip("-")
    if stem in ("", "suite"):  # suite.yaml is taken
        return "task"
    return stem

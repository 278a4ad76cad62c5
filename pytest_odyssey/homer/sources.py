"""What `--from` names: tasks for plus, and folders for neo."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError, WrongData
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.homer.officebench_checks import known_checks
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.homer.workspace_reader import PassOver, read_workspace
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.people.clock import day
from pytest_odyssey.people.dialogue import choose
from pytest_odyssey.taskfiles.model import TaskFile
from pytest_odyssey.taskfiles.tasks import read_task
from pytest_odyssey.upstream.officebench.folders import read_json, validated
from pytest_odyssey.upstream.officebench.tasks import BENCHMARK, Subtask, name_of

_KEPT = ("people", "tags", "max_steps", "topic", "checks", "allow_other_changes", "solution")


@dataclass(frozen=True)
class SourceFile:
    name: str
    read: Callable[[], TaskDraft]
    """Raises DraftRejected. For neo, the draft has only a workspace, a user and a time."""


def atomic_tasks(given: Path, pass_over: PassOver) -> list[SourceFile]:
    if originals := _original_files(given):
        return [SourceFile(name_of(path), partial(_guarded, _original, path, pass_over)) for path in originals]
    paths = sorted(given.iterdir()) if given.is_dir() else [given]
    paths = [x for x in paths if x.suffix.lower() in (".yaml", ".yml") and x.name != SUITE_FILE]
    paths = [x for x in paths if x == given or not x.name.startswith((".", "_"))]
    if not paths:
        raise OdysseyError(f"--from {given}: wanted YAML tasks, or OfficeBench's tasks/ or one of its task folders")
    names = [path.stem.lstrip("._") or "task" for path in paths]
    if twice := [name for name in names if names.count(name) > 1]:
        raise OdysseyError(f"{given} has two tasks called {twice[0]}: rename one")
    return [SourceFile(name, partial(_guarded, _own, name, path)) for name, path in zip(names, paths, strict=True)]


def worlds(
    given: Path, user: str | None, now: datetime | None, today: datetime, pass_over: PassOver
) -> list[SourceFile]:
    if not given.is_dir():
        raise OdysseyError(f"--from {given}: wanted a folder")
    firsts = {path.parent.parent: path for path in reversed(_original_files(given))}

    def testbed(folder: Path) -> TaskDraft:
        subtask = validated(Subtask, read_json(firsts[folder]), firsts[folder])
        return world(folder.name, folder / "testbed", user or subtask.username, now or subtask.now)

    def world(name: str, folder: Path, user: str, now: datetime) -> TaskDraft:
        if not (files := read_workspace(folder, now, pass_over) if folder.is_dir() else {}):
            raise OdysseyError(f"{folder} holds no file that the office can read")
        return TaskDraft(name, files, user, now, {})

    if firsts:
        return [SourceFile(folder.name, partial(_guarded, testbed, folder)) for folder in reversed(firsts)]
    own = world("", given, user or TaskFile.model_fields["user"].default, now or today)
    return [SourceFile("", lambda: own)]


def _original_files(given: Path) -> list[Path]:
    """Those of a checkout, of its tasks/, of one task folder, or the one that is named."""
    given = given.resolve()
    if given.suffix == ".json" and given.parent.name == "subtasks":
        return [given]
    if (given / "subtasks").is_dir():
        return sorted((given / "subtasks").glob("[0-9]*.json"), key=lambda path: (len(path.name), path.name))
    try:
        return BENCHMARK.task_files(str(given)) if given.is_dir() else []
    except WrongData:
        return []


def _guarded(read: Callable[..., TaskDraft], *arguments: object) -> TaskDraft:
    try:
        return read(*arguments)
    except OdysseyError as mistake:
        raise DraftRejected("source", str(mistake)) from None


def _original(path: Path, pass_over: PassOver) -> TaskDraft:
    subtask, folder = validated(Subtask, read_json(path), path), path.parent.parent
    start, reference = (
        read_workspace(folder / name, subtask.now, pass_over) if (folder / name).is_dir() else {}
        for name in ("testbed", "reference")
    )
    expected = {name.removeprefix("data/"): content for name, content in reference.items()}
    checks = known_checks(subtask, Contents(start, subtask.now), Contents(expected, subtask.now))
    fields = {"tags": {"family": folder.name}, "request": subtask.task, "task": subtask.task, "checks": checks}
    return TaskDraft(name_of(path), start, subtask.username, subtask.now, fields)


def _own(name: str, path: Path) -> TaskDraft:
    spec, document = read_task("", path, Options()).build(), YamlDocument.read(path)
    task, draw = document.as_model(TaskFile), Draw(name)
    if task.history and not (task.facts or task.task):
        raise OdysseyError(f"{path} has a history, and neither `facts` nor `task` to say what the job needs from it")

    def settled(text: str) -> str:
        """A file with its history has no choices left to make, and its dates must be right on any day."""
        return re.sub(r"<(\d{4}-\d\d-\d\d)>", lambda found: spelled(date.fromisoformat(found[1])), choose(text, draw))

    def spelled(when: date) -> str:
        return day(when) if when.year == task.now.year else f"{day(when)} {when.year}"

    facts = [settled(x) if isinstance(x, str) else {key: settled(text) for key, text in x} for x in task.facts]
    standing = [f"- {(x if isinstance(x, str) else x['then']).replace('*', '')}" for x in facts]
    fields = {key: document.data[key] for key in _KEPT if document.data.get(key) is not None}
    fields |= {"request": task.request, "task": task.task or "\n".join([task.request, *standing])}
    fields |= {"facts": facts} if facts else {"request": fields["task"]}
    fields |= {"workspace": {"reads": task.workspace.reads}} if task.workspace.reads else {}
    return TaskDraft(name, spec.world.render(task.now), task.user, task.now, fields, tuple(map(settled, task.asides)))

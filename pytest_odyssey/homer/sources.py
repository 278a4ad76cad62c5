"""Finds and reads what `--from` names: tasks for `generate plus`, and folders for `generate neo`.

`plus` hides existing tasks in days of chat, and `neo` invents tasks about a folder of files. Either source can be the
user's own, or come from a copy of OfficeBench. There, a task's folder holds its starting files in `testbed/`, any
expected files in `reference/`, and one JSON file for each of its requests in `subtasks/`.

`pass_over` is called with each file that is left out of a workspace, and the reason.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError, WrongData
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.homer.officebench_checks import translate_checks
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.homer.workspace_reader import PassOver, read_workspace
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.people.clock import day
from pytest_odyssey.people.dialogue import choose
from pytest_odyssey.taskfiles.model import TaskFile
from pytest_odyssey.taskfiles.tasks import read_task
from pytest_odyssey.upstream.officebench.folders import read_json, validated
from pytest_odyssey.upstream.officebench.tasks import BENCHMARK, Subtask, name_of

_COPIED_FIELDS = ("people", "tags", "max_steps", "topic", "checks", "allow_other_changes", "solution")
"""The fields of a user's task file that go into the generated one as they are."""
_DATE_MARKUP = re.compile(r"<(\d{4}-\d\d-\d\d)>")  # <2025-03-14>


@dataclass(frozen=True)
class SourceFile:
    """A source is one task or one folder. It is read only when its turn comes."""

    name: str
    load: Callable[[], TaskDraft]

    def read(self) -> TaskDraft:
        """Return the source as a draft, which for a folder has no fields. A mistake in it rejects this source alone."""
        try:
            return self.load()
        except OdysseyError as mistake:
            raise DraftRejected("source", str(mistake)) from None


def task_sources(given: Path, pass_over: PassOver) -> list[SourceFile]:
    """List the tasks for `plus`: OfficeBench's, one task file, or those of a folder."""
    if subtask_paths := _officebench_subtasks(given):
        return [SourceFile(name_of(path), partial(_read_officebench_task, path, pass_over)) for path in subtask_paths]

    if given.is_dir():
        candidates = [path for path in sorted(given.iterdir()) if not path.name.startswith((".", "_"))]
    else:
        candidates = [given]
    paths = [path for path in candidates if path.suffix.lower() in (".yaml", ".yml") and path.name != SUITE_FILE]
    if not paths:
        raise OdysseyError(f"--from {given}: wanted YAML tasks, or OfficeBench's tasks/ or one of its task folders")

    sources: dict[str, SourceFile] = {}
    for path in paths:
        name = path.stem.lstrip("._") or "task"  # a suite would skip a file whose name begins so
        if name in sources:
            raise OdysseyError(f"{given} has two tasks called {name}: rename one")
        sources[name] = SourceFile(name, partial(_read_task_file, name, path))
    return list(sources.values())


def folder_sources(
    given: Path, user: str | None, now: datetime | None, default_now: datetime, pass_over: PassOver
) -> list[SourceFile]:
    """List the folders for `neo`: the testbed of each OfficeBench task, or else the given folder itself.

    `user` and `now` are None unless the command line gave them.
    """
    if not given.is_dir():
        raise OdysseyError(f"--from {given}: wanted a folder")

    first_subtask_by_folder: dict[Path, Path] = {}
    for path in _officebench_subtasks(given):
        first_subtask_by_folder.setdefault(path.parent.parent, path)
    if first_subtask_by_folder:
        return [
            SourceFile(folder.name, partial(_read_testbed, path, user, now, pass_over))
            for folder, path in first_subtask_by_folder.items()
        ]

    # The user's own folder is the only source, so it is read at once, and a mistake in it ends the run.
    default_user = TaskFile.model_fields["user"].default
    draft = _read_folder("", given, user or default_user, now or default_now, pass_over)
    return [SourceFile("", lambda: draft)]


def _read_folder(name: str, folder: Path, user: str, now: datetime, pass_over: PassOver) -> TaskDraft:
    files = _files_if_any(folder, now, pass_over)
    if not files:
        raise OdysseyError(f"{folder} holds no file that the office can read")
    return TaskDraft(name, files, user, now, fields={})


def _files_if_any(folder: Path, now: datetime, pass_over: PassOver) -> dict[str, bytes]:
    return read_workspace(folder, now, pass_over) if folder.is_dir() else {}


# OfficeBench.


def _officebench_subtasks(given: Path) -> list[Path]:
    """List the subtask files of a checkout, its tasks/, one task folder, or one such file. Otherwise list none."""
    given = given.resolve()
    if given.suffix == ".json" and given.parent.name == "subtasks":
        return [given]
    if (given / "subtasks").is_dir():
        paths = (given / "subtasks").glob("[0-9]*.json")
        return sorted(paths, key=lambda path: (len(path.name), path.name))  # 2.json comes before 10.json
    if not given.is_dir():
        return []
    try:
        return BENCHMARK.task_files(str(given))
    except WrongData:
        return []


def _read_testbed(subtask_path: Path, user: str | None, now: datetime | None, pass_over: PassOver) -> TaskDraft:
    """Read a task folder's starting files. The user and the time are this subtask's, unless others are given."""
    subtask = validated(Subtask, read_json(subtask_path), subtask_path)
    folder = subtask_path.parent.parent
    return _read_folder(folder.name, folder / "testbed", user or subtask.username, now or subtask.now, pass_over)


def _read_officebench_task(subtask_path: Path, pass_over: PassOver) -> TaskDraft:
    subtask = validated(Subtask, read_json(subtask_path), subtask_path)
    folder = subtask_path.parent.parent
    starting_files = _files_if_any(folder / "testbed", subtask.now, pass_over)
    reference_files = _files_if_any(folder / "reference", subtask.now, pass_over)
    # Reading put the reference under data/, but the checks name its files without that.
    reference_files = {path.removeprefix("data/"): content for path, content in reference_files.items()}
    checks = translate_checks(subtask, Contents(starting_files, subtask.now), Contents(reference_files, subtask.now))
    fields = {"tags": {"family": folder.name}, "request": subtask.task, "task": subtask.task, "checks": checks}
    return TaskDraft(name_of(subtask_path), starting_files, subtask.username, subtask.now, fields)


# The user's own task files.


def _read_task_file(name: str, path: Path) -> TaskDraft:
    spec = read_task("", path, Options()).build()
    document = YamlDocument.read(path)
    task = document.as_model(TaskFile)
    if task.history and not (task.facts or task.task):
        raise OdysseyError(f"{path} has a history, and neither `facts` nor `task` to say what the job needs from it")

    fix_wording = partial(_fix_wording, this_year=task.now.year, draw=Draw(name))
    facts: list[str | Json] = []
    for fact in task.facts:
        if isinstance(fact, str):
            facts.append(fix_wording(fact))
        else:
            facts.append({"first": fix_wording(fact.first), "then": fix_wording(fact.then)})
    asides = tuple(fix_wording(aside) for aside in task.asides)

    full_task = task.task or _request_with_facts(task.request, facts)
    fields = {key: document.data[key] for key in _COPIED_FIELDS if document.data.get(key) is not None}
    fields["request"] = task.request if facts else full_task
    fields["task"] = full_task
    if facts:
        fields["facts"] = facts
    if task.workspace.reads:
        fields["workspace"] = {"reads": task.workspace.reads}
    return TaskDraft(name, spec.world.render(task.now), task.user, task.now, fields, asides)


def _fix_wording(text: str, this_year: int, draw: Draw) -> str:
    """Pick one wording of each [a|b] choice and spell out each <date>, since a generated task's chat never varies."""

    def spell_out(markup: re.Match[str]) -> str:
        when = date.fromisoformat(markup[1])
        return day(when) if when.year == this_year else f"{day(when)} {when.year}"

    return _DATE_MARKUP.sub(spell_out, choose(text, draw))


def _request_with_facts(request: str, facts: list[str | Json]) -> str:
    """Word the full task as the request, followed by a list of the facts that still stand."""
    lines = [request]
    for fact in facts:
        text = fact if isinstance(fact, str) else fact["then"]  # "then" is the correction of "first"
        lines.append(f"- {text.replace('*', '')}")  # stars mark a fact's values
    return "\n".join(lines)

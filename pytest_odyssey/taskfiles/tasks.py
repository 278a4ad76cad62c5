"""From a task file to a task."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from pytest_odyssey.core.document import Document
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.spelling import Name
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.checks import NoDamage, OfficeCheck
from pytest_odyssey.office.checks.text import asks_for_nothing_else
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.diagnosis import Expectation
from pytest_odyssey.office.environment import Office, instruction
from pytest_odyssey.office.solving.clerk import Brief
from pytest_odyssey.office.solving.players import players
from pytest_odyssey.taskfiles.background import background_of
from pytest_odyssey.taskfiles.checks import Setting
from pytest_odyssey.taskfiles.history import history_of
from pytest_odyssey.taskfiles.model import FORMAT, Solution, TaskFile

_APPS = {".xlsx": "excel", ".csv": "excel", ".docx": "word", ".txt": "word", ".md": "word", ".pdf": "pdf"}
_APPS |= {"sent": "email", "booked": "calendar", "unbooked": "calendar"}


def read_task(suite: str, path: Path, options: Options) -> Task:
    """Every mistake in the file is raised now, so that none waits for the middle of a paid run."""
    build = partial(_spec, path, options.seed, options.history_tokens)
    _, task = _read(path)
    _spec(path, options.seed, None)
    used = [*task.workspace.reads, *(getattr(check, "path", check.type) for check in task.checks)]
    apps = {_APPS.get(PurePosixPath(each).suffix.lower() or each) for each in used} - {None}
    given = {key: int(text) if text.isdecimal() and str(int(text)) == text else text for key, text in task.tags.items()}
    return Task(suite, path.stem, options.seed, {"apps": len(apps) or 1, "family": path.stem, **given}, build)


def _read(path: Path) -> tuple[Document, TaskFile]:
    document = Document.read(path)
    version = document.data.get("format") if isinstance(document.data, dict) else None
    if version not in (None, str(FORMAT)):
        raise document.mistake(("format",), f"this release reads format {FORMAT}; for a later one, upgrade it")
    return document, document.as_model(TaskFile)


def _spec(path: Path, seed: Seed, tokens: int | None) -> Spec:
    document, task = _read(path)
    layout = task.workspace.layout(document, task.user, task.now, task.people)
    try:
        start = Contents(layout.render(task.now), task.now)
    except (ActionError, ValueError) as error:
        raise document.mistake(("workspace",), str(error)) from None
    cast = _cast([task.user, *task.people, *start.mailboxes, *start.calendars])
    checks = _checks(document, task, Setting(start, cast))
    _verify(document, task, start)
    history, facts = history_of(task, document, cast, tokens, Draw(path.stem, seed))
    told = [f"- {fact.text}" for fact in facts if not fact.superseded]
    atomic = task.task or "\n".join([task.request, *told])
    people = [*cast, *(person for each in checks for person in getattr(each, "to", getattr(each, "people", ())))]
    expected = Expectation(task.workspace.reads, checks)
    brief = Brief(task.user, checks, files=[(each, None) for each in task.workspace.reads], cast=cast)
    background = background_of(task, facts, checks, start, cast)
    ask = partial(instruction, task.user, task.now, nothing_else=asks_for_nothing_else(checks))
    return Spec(
        ask(task.request),
        layout,
        (*checks, *([] if task.allow_other_changes else [NoDamage(checks=checks)])),
        task.max_steps,
        partial(
            Office,
            start.files,
            user=task.user,
            now=task.now,
            people=people,
            expectation=expected,
            background=background,
        ),
        history=history,
        facts=facts,
        atomic=ask(atomic),
        privileged=players(brief, lambda: start)
        | ({"oracle": partial(_follow, task.solution)} if task.solution else {}),
    )


def _cast(names: Sequence[str]) -> list[Name]:
    cast = list(map(Name, dict.fromkeys(names)))
    firsts = Counter(name.first for name in cast)
    for name in cast:
        name.shares_first_name = firsts[name.first] > 1
    return cast


def _checks(document: Document, task: TaskFile, setting: Setting) -> list[OfficeCheck]:
    checks = []
    for index, given in enumerate(task.checks):
        try:
            checks.append(given.build(setting))
        except (ActionError, ValueError) as error:
            raise document.mistake(("checks", index), str(error)) from None
    return checks


def _verify(document: Document, task: TaskFile, start: Contents) -> None:
    mistakes: list[OdysseyError] = [
        document.mistake(("workspace", "reads", index), f"the workspace has no {path}")
        for index, path in enumerate(task.workspace.reads)
        if path not in start.files
    ]
    for index, call in enumerate(task.solution.calls if task.solution else ()):
        if all(tool.name != call.tool for tool in TOOLS):
            mistakes.append(document.mistake(("solution", "calls", index, "tool"), f"there is no tool {call.tool}"))
    if mistakes:
        raise mistakes[0]


def _follow(solution: Solution, episode: Episode) -> str | None:
    for call in solution.calls:
        episode.call(call.tool, **call.arguments)
    return solution.answer

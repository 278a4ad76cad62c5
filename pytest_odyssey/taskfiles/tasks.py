"""From a task file to a task."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.spelling import Name
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.core.task import AgentFunction, Spec, Task
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.office.checks import NoOfficeDamage, OfficeCheck
from pytest_odyssey.office.checks.text import asks_for_nothing_else
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.diagnosis import Expectation
from pytest_odyssey.office.environment import Office, instruction
from pytest_odyssey.office.solving.clerk import Brief
from pytest_odyssey.office.solving.players import players
from pytest_odyssey.runner.own_tools import ASK_USER
from pytest_odyssey.taskfiles import calls
from pytest_odyssey.taskfiles.additions import additions_of
from pytest_odyssey.taskfiles.background import background_of
from pytest_odyssey.taskfiles.checks import Setting
from pytest_odyssey.taskfiles.history import history_of
from pytest_odyssey.taskfiles.model import FORMAT, Solution, TaskFile

_APPS = {".xlsx": "excel", ".csv": "excel", ".docx": "word", ".txt": "word", ".md": "word", ".pdf": "pdf"}
_APPS |= {"sent": "email", "booked": "calendar", "unbooked": "calendar"}
_ON_REQUEST = ("shell_command",)
"""Tools that only some runs have."""


def read_task(suite: str, path: Path, options: Options) -> Task:
    """Every mistake in the file is raised now, so that none waits for the middle of a paid run."""
    build = partial(_spec, path, options.seed, options.history_tokens)
    _, task = _read(path)
    _spec(path, options.seed, None)
    used = [*task.workspace.reads, *(getattr(check, "path", check.type) for check in task.checks)]
    apps = {_APPS.get(PurePosixPath(each).suffix.lower() or each) for each in used} - {None}
    given = {key: int(text) if text.isdecimal() and str(int(text)) == text else text for key, text in task.tags.items()}
    return Task(suite, path.stem, options.seed, {"apps": len(apps) or 1, "family": path.stem, **given}, build)


def _read(path: Path) -> tuple[YamlDocument, TaskFile]:
    document = YamlDocument.read(path)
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
    additions = additions_of(path.parent)
    on_calls = [check for check in task.checks if isinstance(check, calls.OnCalls)]
    has_user = bool(task.answers) or any(isinstance(check, calls.AskedEntry) for check in on_calls)
    _verify(document, task, start, additions.tool_names | ({ASK_USER} if has_user else set()))
    history, facts = history_of(task, document, cast, tokens, Draw(path.stem, seed))
    told = [f"- {fact.text}" for fact in facts if not fact.superseded]
    atomic = task.task or "\n".join([task.request, *told])
    people = [*cast, *(person for each in checks for person in getattr(each, "to", getattr(each, "people", ())))]
    expected = Expectation(task.workspace.reads, checks)
    brief = Brief(task.user, checks, files=[(each, None) for each in task.workspace.reads], cast=cast)
    background = background_of(task, facts, checks, start, cast)
    ask = partial(instruction, task.user, task.now, nothing_else=asks_for_nothing_else(checks))
    spec = Spec(
        ask(task.request),
        [layout, [[line.about, line.say] for line in task.answers]] if task.answers else layout,
        (
            *checks,
            *calls.build_checks(on_calls),
            *([] if task.allow_other_changes else [NoOfficeDamage(checks=checks)]),
        ),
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
        privileged=_players(task, on_calls, players(brief, lambda: start)),
        follow_ups=tuple(map(ask, task.then)),
        user=partial(calls.answer, task.answers) if has_user else None,
    )
    return additions.add_to(spec, guards_damage=not task.allow_other_changes)


def _players(
    task: TaskFile, on_calls: Sequence[calls.OnCalls], office_players: dict[str, AgentFunction]
) -> dict[str, AgentFunction]:
    found = dict(office_players)
    for name, policy in office_players.items():
        if name.startswith("oracle"):
            found[name] = partial(calls.meet_and_then, on_calls, policy)
    if task.solution:
        found["oracle"] = partial(_follow, task.solution)
    return {name: partial(_in_turn, 1 + len(task.then), policy) for name, policy in found.items()}


def _in_turn(last: int, policy: AgentFunction, episode: Episode) -> str | None:
    """Only the end is checked, so a player that knows the task does it all in the last turn."""
    return policy(episode) if episode.turn == last else None


def _cast(names: Sequence[str]) -> list[Name]:
    cast = list(map(Name, dict.fromkeys(names)))
    firsts = Counter(name.first for name in cast)
    for name in cast:
        name.shares_first_name = firsts[name.first] > 1
    return cast


def _checks(document: YamlDocument, task: TaskFile, setting: Setting) -> list[OfficeCheck]:
    checks = []
    for index, given in enumerate(task.checks):
        if isinstance(given, calls.OnCalls):
            continue
        try:
            checks.append(given.build(setting))
        except (ActionError, ValueError) as error:
            raise document.mistake(("checks", index), str(error)) from None
    return checks


def _verify(document: YamlDocument, task: TaskFile, start: Contents, tools: Collection[str]) -> None:
    mistakes: list[OdysseyError] = [
        document.mistake(("workspace", "reads", index), f"the workspace has no {path}")
        for index, path in enumerate(task.workspace.reads)
        if path not in start.files
    ]
    for index, call in enumerate(task.solution.calls if task.solution else ()):
        if call.tool not in tools:
            mistakes.append(document.mistake(("solution", "calls", index, "tool"), f"there is no tool {call.tool}"))
    for index, check in enumerate(task.checks):
        if isinstance(check, calls.OnCalls):
            for name in check.before if isinstance(check, calls.AskedEntry) else [check.tool]:
                if name not in tools and name not in _ON_REQUEST:
                    cause = f"there is no tool {name}; your own are named under `tools` in {SUITE_FILE}"
                    mistakes.append(document.mistake(("checks", index), cause))
    if mistakes:
        raise mistakes[0]


def _follow(solution: Solution, episode: Episode) -> str | None:
    for call in solution.calls:
        episode.call(call.tool, **call.arguments)
    return solution.answer

"""This module turns a task file into a `Task`, and reports any mistake in the file with its line."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from pytest_odyssey.core.check import CheckProtocol
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.spelling import Name
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.core.task import AgentFunction, Spec, Task
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.office.checks import Booked, NoOfficeDamage, OfficeCheck, Sent, Unbooked
from pytest_odyssey.office.checks.text import asks_for_nothing_else
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.diagnosis import Expectation
from pytest_odyssey.office.environment import Office, instruction
from pytest_odyssey.office.solving.agents import privileged_agents
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.runner.own_tools import ASK_USER
from pytest_odyssey.taskfiles import calls
from pytest_odyssey.taskfiles.additions import additions_of
from pytest_odyssey.taskfiles.background import background_of
from pytest_odyssey.taskfiles.checks import Resolver
from pytest_odyssey.taskfiles.history import history_of
from pytest_odyssey.taskfiles.model import FORMAT, Solution, TaskFile

_APP_BY_SUFFIX = {".xlsx": "excel", ".csv": "excel", ".docx": "word", ".txt": "word", ".md": "word", ".pdf": "pdf"}
_APP_BY_CHECK_TYPE = {"sent": "email", "booked": "calendar", "unbooked": "calendar"}
_OPTIONAL_TOOLS = ("shell_command",)
"""Only some runs have these tools, but a check may name them."""


def read_task(suite: str, path: Path, options: Options) -> Task:
    """Read a task file. Every mistake in it is raised now, so that none waits for the middle of a paid run."""
    _, task = _read(path)
    _build_spec(path, options.seed, history_tokens=None)  # only to find mistakes, so the history is not padded

    tags: dict[str, str | int] = {"apps": _count_apps(task), "family": path.stem}
    for name, text in task.tags.items():
        is_an_integer = text.isdecimal() and str(int(text)) == text  # "007" stays text
        tags[name] = int(text) if is_an_integer else text
    return Task(suite, path.stem, options.seed, tags, partial(_build_spec, path, options.seed, options.history_tokens))


def _read(path: Path) -> tuple[YamlDocument, TaskFile]:
    document = YamlDocument.read(path)
    version = document.data.get("format") if isinstance(document.data, dict) else None
    if version not in (None, str(FORMAT)):
        raise document.mistake(("format",), f"this release reads format {FORMAT}; for a later one, upgrade it")
    return document, document.as_model(TaskFile)


def _count_apps(task: TaskFile) -> int:
    """Return how many of the office's apps the task reads or writes with, and at least 1."""
    paths = list(task.workspace.reads)
    apps = set()
    for entry in task.checks:
        if hasattr(entry, "path"):
            paths.append(entry.path)
        elif entry.type in _APP_BY_CHECK_TYPE:
            apps.add(_APP_BY_CHECK_TYPE[entry.type])
    for path in paths:
        suffix = PurePosixPath(path).suffix.lower()
        if suffix in _APP_BY_SUFFIX:
            apps.add(_APP_BY_SUFFIX[suffix])
    return max(len(apps), 1)


def _build_spec(path: Path, seed: Seed, history_tokens: int | None) -> Spec:
    document, task = _read(path)

    # The starting state
    layout = task.workspace.layout(document, task.user, task.now, task.people)
    try:
        start = Contents(layout.render(task.now), task.now)
    except (ActionError, ValueError) as error:
        raise document.mistake(("workspace",), str(error)) from None
    cast = _cast([task.user, *task.people, *start.mailboxes, *start.calendars])

    # The checks
    office_checks = _office_checks(document, task, Resolver(start, cast))
    call_entries = [entry for entry in task.checks if isinstance(entry, calls.OnCalls)]
    checks: list[CheckProtocol] = [*office_checks, *calls.build_checks(call_entries)]
    if not task.allow_other_changes:
        checks.append(NoOfficeDamage(checks=office_checks))

    # The tools
    additions = additions_of(path.parent)
    can_ask_user = bool(task.answers) or any(isinstance(entry, calls.AskedEntry) for entry in call_entries)
    tool_names = set(additions.tool_names)
    if can_ask_user:
        tool_names.add(ASK_USER)
    _verify_references(document, task, start, tool_names)

    # What the agent is told
    history, facts = history_of(task, document, cast, history_tokens, Draw(path.stem, seed))
    standing_facts = [f"- {fact.text}" for fact in facts if not fact.superseded]
    # This form of the request spells the whole job out, for a run in which the agent is shown no history.
    atomic_request = task.task or "\n".join([task.request, *standing_facts])
    instruction_for = partial(instruction, task.user, task.now, nothing_else=asks_for_nothing_else(office_checks))

    boot = partial(
        Office,
        start.files,
        user=task.user,
        now=task.now,
        people=[*cast, *_people_in(office_checks)],
        expectation=Expectation(task.workspace.reads, office_checks),
        background=background_of(task, facts, office_checks, start, cast),
    )
    scripted_answers = [[answer.about, answer.say] for answer in task.answers]
    answer_key = AnswerKey(task.user, office_checks, files=[(file, None) for file in task.workspace.reads], cast=cast)
    spec = Spec(
        instruction=instruction_for(task.request),
        world=[layout, scripted_answers] if scripted_answers else layout,
        checks=tuple(checks),
        max_steps=task.max_steps,
        boot=boot,
        history=history,
        facts=facts,
        atomic=instruction_for(atomic_request),
        privileged=_privileged_agents(task, call_entries, privileged_agents(answer_key, lambda: start)),
        follow_ups=tuple(instruction_for(request) for request in task.then),
        user=partial(calls.answer, task.answers) if can_ask_user else None,
    )
    return additions.add_to(spec, guards_damage=not task.allow_other_changes)


def _cast(names: Sequence[str]) -> list[Name]:
    """Return each of the people once, marked if they share their first name with another."""
    cast = [Name(name) for name in dict.fromkeys(names)]
    first_names = Counter(name.first for name in cast)
    for name in cast:
        name.shares_first_name = first_names[name.first] > 1
    return cast


def _office_checks(document: YamlDocument, task: TaskFile, resolver: Resolver) -> list[OfficeCheck]:
    checks = []
    for index, entry in enumerate(task.checks):
        if isinstance(entry, calls.OnCalls):
            continue
        try:
            checks.append(entry.build(resolver))
        except (ActionError, ValueError) as error:
            raise document.mistake(("checks", index), str(error)) from None
    return checks


def _people_in(checks: Sequence[OfficeCheck]) -> list[str]:
    """Return those whom the checks want mailed or invited. The office must know them, even if the file does not."""
    people: list[str] = []
    for check in checks:
        if isinstance(check, Sent):
            people += check.to
        elif isinstance(check, Booked | Unbooked):
            people += check.people
    return people


def _verify_references(document: YamlDocument, task: TaskFile, start: Contents, tools: Collection[str]) -> None:
    """Raise for the first file or tool that the task names and that does not exist."""
    for index, path in enumerate(task.workspace.reads):
        if path not in start.files:
            raise document.mistake(("workspace", "reads", index), f"the workspace has no {path}")
    if task.solution:
        for index, call in enumerate(task.solution.calls):
            if call.tool not in tools:
                raise document.mistake(("solution", "calls", index, "tool"), f"there is no tool {call.tool}")
    for index, entry in enumerate(task.checks):
        if not isinstance(entry, calls.OnCalls):
            continue
        named_tools = entry.before if isinstance(entry, calls.AskedEntry) else [entry.tool]
        for name in named_tools:
            if name not in tools and name not in _OPTIONAL_TOOLS:
                cause = f"there is no tool {name}; your own are named under `tools` in {SUITE_FILE}"
                raise document.mistake(("checks", index), cause)


def _privileged_agents(
    task: TaskFile, call_entries: Sequence[calls.OnCalls], office_agents: dict[str, AgentFunction]
) -> dict[str, AgentFunction]:
    """Adapt the office's scripted agents to the file's checks on calls, its own solution and its turns.

    They know the answers, and test the task itself: the oracles must pass it, and the cheats must fail.
    """
    last_turn = 1 + len(task.then)  # `then` holds the follow-up requests
    agents: dict[str, AgentFunction] = {}
    for name, agent in office_agents.items():
        if name == "oracle" and task.solution:
            agent = partial(_follow_solution, task.solution)
        elif name.startswith("oracle"):
            agent = partial(calls.make_wanted_calls_first, call_entries, agent)
        agents[name] = partial(_act_in_last_turn, last_turn, agent)
    return agents


def _act_in_last_turn(last_turn: int, agent: AgentFunction, episode: Episode) -> str | None:
    """Let the agent act in the last turn only. The checks run at the end, so it can do the whole task then."""
    return agent(episode) if episode.turn == last_turn else None


def _follow_solution(solution: Solution, episode: Episode) -> str | None:
    for call in solution.calls:
        episode.call(call.tool, **call.arguments)
    return solution.answer

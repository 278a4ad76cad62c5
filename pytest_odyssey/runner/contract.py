"""`odyssey.check_environment`: what the harness relies on in any environment, tried on a real one."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import open_episode

Calls = Sequence[tuple[str, Json]]
_BUDGET = 10_000


def check_environment(boot: Callable[[], Any] | Task, calls: Calls = ()) -> None:
    """Raise AssertionError, naming each fault, unless the environments that `boot` returns keep the contract.

    `boot` is a class or a function that makes a fresh one, or a task. `calls` are pairs of a tool's name and its
    arguments. Give some that change the state, so that isolation, repeatability and snapshots are put to the test.
    """
    __tracebackhide__ = True
    if not isinstance(boot, Task) and not callable(boot):
        raise OdysseyError("check_environment boots several environments: pass the class, or a function that makes one")
    spec = boot.build() if isinstance(boot, Task) else Spec("", None, (), _BUDGET, boot)
    # Only the environment is on trial, so the task's own budget and checks are set aside.
    spec = replace(spec, checks=(), days=(), max_steps=_BUDGET)
    problems: list[str] = []
    for trial in (_describes_itself, _survives_mistakes, _repeats_itself, _restores_its_state):
        try:
            problems += trial(spec, calls)
        except Exception as error:
            problems.append(f"it raised {type(error).__name__}: {error}")
    if problems:
        listed = "".join(f"\n  - {problem}" for problem in dict.fromkeys(problems))
        raise AssertionError(f"the environment breaks the contract:{listed}")


def _describes_itself(spec: Spec, calls: Calls) -> Iterator[str]:
    with _opened(spec) as attempt:
        if not attempt.briefing.tools:
            yield "it has no tools"
        for tool in attempt.briefing.tools:
            if not tool.description:
                yield f"the tool {tool.name} has no docstring, so a model cannot know what it does"
        opening = attempt.briefing.observation
        if not isinstance(opening, Observation):
            yield f"`opening` returned a {type(opening).__name__}: wanted an Observation"
        elif opening.done:
            yield "its opening is `done`, so no step can be made"
        else:
            json.dumps(opening.to_json())


def _survives_mistakes(spec: Spec, calls: Calls) -> Iterator[str]:
    """What any model does sooner or later must be refused, and must not count as a fault of the environment."""
    with _opened(spec) as attempt:
        mistakes: list[tuple[str, Json]] = [("no_such_tool", {})]
        for tool in attempt.briefing.tools:
            mistakes.append((tool.name, {"no_such_argument": 1}))
            properties = tool.parameters["properties"]
            if properties and all(schema.get("type") == "string" for schema in properties.values()):
                mistakes.append((tool.name, dict.fromkeys(properties, "no such thing")))
        for name, arguments in mistakes:
            attempt.server.allow(_BUDGET)  # even if the last of them ended the episode
            attempt.server.step({"tool": name, "arguments": arguments})
            if fault := attempt.server.fault:
                cause = fault.strip().splitlines()[-1]
                yield f"{name}({arguments}) raised {cause}; raise ActionError to refuse a call"
                attempt.server.fault = None
        attempt.server.allow(_BUDGET)
        attempt.server.step({"text": "no such action"})
        yield from _faults_at_the_end(attempt)


def _repeats_itself(spec: Spec, calls: Calls) -> Iterator[str]:
    """The second is open while the first is played, so that any state which they share shows."""
    with _opened(spec) as first, _opened(spec) as second:
        seen_first, seen_second = _play(first, calls), _play(second, calls)
        for number, (one, other) in enumerate(zip(seen_first, seen_second, strict=False)):
            if one != other:
                where = f"call {number}, {calls[number - 1][0]}," if number else "the opening"
                yield f"{where} differs between two fresh environments: they share state, or use chance or the time"
                break
        yield from _faults_at_the_end(first)


def _restores_its_state(spec: Spec, calls: Calls) -> Iterator[str]:
    with ExitStack() as both:
        played = both.enter_context(_opened(spec))
        _play(played, calls)
        played.end(Ending("the answer"))
        if (stored := played.snapshot()) is None:
            return
        if not all(isinstance(path, str) and isinstance(content, bytes) for path, content in stored.items()):
            yield "`snapshot` must return bytes by path"
            return
        fresh = both.enter_context(_opened(spec))
        if not hasattr(fresh.environment, "restore"):
            yield "it has `snapshot` and no `restore`"
            return
        fresh.environment.restore(stored)
        if fresh.snapshot() != stored:
            yield "after `restore`, its snapshot differs from the one that was restored"


@contextmanager
def _opened(spec: Spec) -> Iterator[Attempt]:
    with open_episode(Task("contract", "check", 0, {}, lambda: spec), Options(), spec=spec) as attempt:
        yield attempt


def _play(attempt: Attempt, calls: Calls) -> list[tuple[str, bool, bool]]:
    episode = Episode(attempt.briefing, attempt.server)
    observations = [episode.observation]
    for name, arguments in calls:
        try:
            observations.append(episode.call(name, **arguments))
        except EpisodeOver:
            break
        if observations[-1].code == "unknown_tool":
            raise OdysseyError(observations[-1].text)
        json.dumps(observations[-1].to_json())
    return [(seen.text, seen.ok, seen.done) for seen in observations]


def _faults_at_the_end(attempt: Attempt) -> Iterator[str]:
    attempt.end(Ending())
    attempt.snapshot()
    result = attempt.judge(())
    if result.reason == "environment":
        lines = result.detail.strip().splitlines()
        yield f"{lines[0]} {lines[-1]}"
    yield from result.faults

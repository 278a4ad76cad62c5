"""`odyssey.check_environment` tests that an environment does what the harness relies on.

Each rule of that contract is a function here, which yields a sentence for every breach that it finds.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
_AMPLE_BUDGET = 10_000


def check_environment(boot: Callable[[], Any] | Task, calls: Calls = ()) -> None:
    """Raise AssertionError, naming each fault, unless the environments that `boot` returns keep the contract.

    `boot` is an environment's class, a function that makes a fresh environment, or a task. `calls` are pairs of a
    tool's name and its arguments. Give some that change the state, so that isolation, repeatability and snapshots are
    put to the test.
    """
    __tracebackhide__ = True
    spec = _spec_for(boot)
    problems: list[str] = []
    for rule in (_describes_itself, _survives_mistakes, _repeats_itself, _restores_its_state):
        try:
            problems += rule(spec, calls)
        except Exception as error:
            problems.append(f"it raised {type(error).__name__}: {error}")
    if problems:
        distinct = dict.fromkeys(problems)
        listed = "".join(f"\n  - {problem}" for problem in distinct)
        raise AssertionError(f"the environment breaks the contract:{listed}")


def _spec_for(boot: Callable[[], Any] | Task) -> Spec:
    if isinstance(boot, Task):
        # Only the environment is being tested, so the task's own budget and checks are set aside.
        return replace(boot.build(), checks=(), days=(), max_steps=_AMPLE_BUDGET)
    if not callable(boot):
        raise OdysseyError("check_environment boots several environments: pass the class, or a function that makes one")
    return Spec(instruction="", world=None, checks=(), max_steps=_AMPLE_BUDGET, boot=boot)


def _describes_itself(spec: Spec, calls: Calls) -> Iterator[str]:
    """The environment must have tools with descriptions, and an opening (first observation) that can be sent."""
    with _new_attempt(spec) as attempt:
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
            _check_is_json(opening)


def _survives_mistakes(spec: Spec, calls: Calls) -> Iterator[str]:
    """It must refuse the wrong calls that any model makes sooner or later, and not break on them."""
    with _new_attempt(spec) as attempt:
        server = attempt.server
        for name, arguments in _wrong_calls(attempt):
            server.allow(_AMPLE_BUDGET)  # even if the call before ended the episode
            server.step({"tool": name, "arguments": arguments})
            if server.fault:
                exception_line = server.fault.strip().splitlines()[-1]
                yield f"{name}({arguments}) raised {exception_line}; raise ActionError to refuse a call"
                server.fault = None
        server.allow(_AMPLE_BUDGET)
        server.step({"text": "no such action"})
        yield from _faults_at_the_end(attempt)


def _wrong_calls(attempt: Attempt) -> Calls:
    calls: list[tuple[str, Json]] = [("no_such_tool", {})]
    for tool in attempt.briefing.tools:
        calls.append((tool.name, {"no_such_argument": 1}))
        properties = tool.parameters["properties"]
        takes_only_text = all(schema.get("type") == "string" for schema in properties.values())
        if properties and takes_only_text:
            calls.append((tool.name, dict.fromkeys(properties, "no such thing")))
    return calls


def _repeats_itself(spec: Spec, calls: Calls) -> Iterator[str]:
    """Two fresh environments must answer the same calls alike. Both are open at once, so that shared state shows."""
    with _new_attempt(spec) as first, _new_attempt(spec) as second:
        pairs = zip(_make_calls(first, calls), _make_calls(second, calls), strict=False)
        for number, (one, other) in enumerate(pairs):
            if (one.text, one.ok, one.done) == (other.text, other.ok, other.done):
                continue
            if number == 0:
                where = "the opening"
            else:
                tool_name, _ = calls[number - 1]
                where = f"call {number}, {tool_name},"
            yield f"{where} differs between two fresh environments: they share state, or use chance or the time"
            break
        yield from _faults_at_the_end(first)


def _restores_its_state(spec: Spec, calls: Calls) -> Iterator[str]:
    """If it gives a snapshot, `restore` must bring a fresh environment to the same state."""
    with _new_attempt(spec) as played:
        _make_calls(played, calls)
        played.end(Ending("the answer"))
        snapshot = played.snapshot()
        if snapshot is None:
            return
        if not all(isinstance(path, str) and isinstance(content, bytes) for path, content in snapshot.items()):
            yield "`snapshot` must return bytes by path"
            return
        with _new_attempt(spec) as fresh:
            if not hasattr(fresh.environment, "restore"):
                yield "it has `snapshot` and no `restore`"
                return
            fresh.environment.restore(snapshot)
            if fresh.snapshot() != snapshot:
                yield "after `restore`, its snapshot differs from the one that was restored"


@contextmanager
def _new_attempt(spec: Spec) -> Iterator[Attempt]:
    task = Task(suite="contract", name="check", seed=0, tags={}, build=lambda: spec)
    with open_episode(task, Options(), spec=spec) as attempt:
        yield attempt


def _make_calls(attempt: Attempt, calls: Calls) -> list[Observation]:
    """Make the calls until the episode is over. Return the opening, and then what each call gave."""
    episode = Episode(attempt.briefing, attempt.server)
    observations = [episode.observation]
    for name, arguments in calls:
        try:
            observation = episode.call(name, **arguments)
        except EpisodeOver:
            break
        if observation.code == "unknown_tool":
            raise OdysseyError(observation.text)
        _check_is_json(observation)
        observations.append(observation)
    return observations


def _check_is_json(observation: Observation) -> None:
    """Raise TypeError if the observation's `data` holds anything but JSON values."""
    json.dumps(observation.to_json())


def _faults_at_the_end(attempt: Attempt) -> Iterator[str]:
    """End, store and judge the episode as a run would, and yield whatever went wrong in the environment."""
    attempt.end(Ending())
    attempt.snapshot()
    result = attempt.judge(checks=())
    if result.reason == "environment":
        lines = result.detail.strip().splitlines()
        yield f"{lines[0]} {lines[-1]}"  # what broke and the exception, without the traceback between them
    yield from result.faults

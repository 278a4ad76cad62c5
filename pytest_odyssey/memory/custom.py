"""This module runs a user's own memory: a class with `add(session)` and `recall(query, max_tokens)`.

Like an agent, it may hang and must not see the answers. So it runs in an agent's process, as an episode with no tools
whose answer is what the memory recalls. `UsersMemory` runs in pytest's process, and `MemoryAsAgent` in the other.
"""

import atexit
import inspect
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.loading import load_object
from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.measuring import Spending, failed_recollection, measured
from pytest_odyssey.memory.pieces import clipped, query_of

_FLAG = "--odyssey-memory"
_PARAMETERS_BY_METHOD = {"add": ("session",), "recall": ("query", "max_tokens")}


class UsersMemory:
    """This starts the process of a user's memory, and asks it what to show for each task."""

    def __init__(self, target: str, options: Options) -> None:
        self._option = f"{_FLAG} {target}"
        self._budget = options.context_tokens
        self._hosted = Hosted(
            f"{__name__}:MemoryAsAgent",
            replace(options, agent=target, agent_arg=()),
            {"target": target},
            role="memory",
            flag=_FLAG,
        )
        self._hosted.start()
        atexit.register(self._hosted.close)

    def recall(self, spec: Spec) -> Recollection:
        link = _UsageOnlyLink()
        started = time.monotonic()
        ending = self._hosted.play(spec, self._briefing_for(spec), link)
        spending = Spending(time.monotonic() - started, link.tokens, link.cost)
        if ending.stops_run:
            raise OdysseyError(f"{self._option}: {ending.detail}")

        context = clipped(ending.answer or "", self._budget)
        metrics = measured(spec, context, spending)
        if link.tokens == 0 and link.cost is None:  # it did not say what it spent, which is not the same as nothing
            del metrics["memory_tokens"]
            del metrics["memory_cost"]
        has_returned = ending.reason == "checks"  # the reason given for any normal ending
        if has_returned:
            return Recollection(spec.instruction, context=context, metrics=metrics, output=ending.output)
        return failed_recollection(spec, metrics, replace(ending, detail=self._explain_failure(ending.detail)))

    def _briefing_for(self, spec: Spec) -> Briefing:
        """Pack the history and the arguments of `recall` as the briefing of an episode."""
        max_tokens = self._budget or count_tokens(transcript(spec.history))
        opening = Observation("", data={"max_tokens": max_tokens})
        return Briefing(
            task_id="",
            trial=1,
            max_steps=0,
            instruction=query_of(spec.instruction),
            history=spec.history,
            context="",
            tools=(),
            observation=opening,
        )

    def _explain_failure(self, detail: str) -> str:
        """Say that the memory failed, both in the first line and above the traceback, which are shown apart."""
        heading = f"{self._option} failed, so no agent was run:"
        summary, _, traceback = detail.partition("\n")
        if traceback:
            return f"{heading} {summary}\n{heading}\n{traceback}"
        return f"{heading} {summary}"


class _UsageOnlyLink:
    """This `Link` receives the requests of the memory's episode. It ignores all but the report of what was spent."""

    def __init__(self) -> None:
        self.tokens = 0
        self.cost: float | None = None

    def step(self, request: Json) -> Observation:
        return Observation("A memory has no tools.", ok=False, done=True)

    def probe(self, question: str) -> None:
        pass

    def log(self, text: str) -> None:
        pass

    def add_usage(self, usage: Usage) -> None:
        self.tokens = usage.input_tokens + usage.output_tokens
        self.cost = usage.cost

    def add_model_call(self, call: ModelCall) -> None:
        pass


class MemoryAsAgent:
    """This agent gives a new instance of the user's memory each session, and answers with what it recalls."""

    def __init__(self, target: str) -> None:
        self._memory_class = _load_memory_class(target)

    @staticmethod
    def odyssey_prepare(target: str) -> None:
        """Refuse a class that is no memory. `load_agent` calls this before any episode."""
        _load_memory_class(target)

    def run(self, episode: Episode) -> Any:
        memory = self._memory_class()
        # A memory that is not async gets no event loop, so that it can start one of its own.
        is_async = any(inspect.iscoroutinefunction(getattr(memory, method)) for method in _PARAMETERS_BY_METHOD)
        if is_async:
            return _recall_async(memory, episode)
        return _recall(memory, episode)


def _recall(memory: Any, episode: Episode) -> str:
    try:
        for session in episode.history:
            memory.add(session)
        recalled = memory.recall(episode.instruction, episode.observation.data["max_tokens"])
        return _as_text(recalled)
    finally:
        _report_usage(memory, episode)


async def _recall_async(memory: Any, episode: Episode) -> str:
    try:
        for session in episode.history:
            await _maybe_await(memory.add(session))
        recalled = await _maybe_await(memory.recall(episode.instruction, episode.observation.data["max_tokens"]))
        return _as_text(recalled)
    finally:
        _report_usage(memory, episode)


async def _maybe_await(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _as_text(recalled: object) -> str:
    if isinstance(recalled, str):
        return recalled
    if isinstance(recalled, list | tuple) and all(isinstance(line, str) for line in recalled):
        return "\n".join(recalled)
    raise OdysseyError(f"`recall` returned a {type(recalled).__name__}: wanted a string, or a list of strings")


def _report_usage(memory: object, episode: Episode) -> None:
    usage = getattr(memory, "usage", None)
    if isinstance(usage, Mapping):
        episode.add_usage(usage.get("input_tokens"), usage.get("output_tokens"), usage.get("cost"))


@cache
def _load_memory_class(target: str) -> Any:
    """Import the user's class. Raises OdysseyError unless it can be built and called as a memory."""
    memory_class = load_object(target)
    _, _, name = target.rpartition(":")
    if not inspect.isclass(memory_class):
        kind = type(memory_class).__name__
        raise OdysseyError(f"{name} is a {kind}: wanted a class, to build afresh for each episode")
    _check_call(memory_class, f"{name}()", argument_count=0)

    for method_name, parameters in _PARAMETERS_BY_METHOD.items():
        all_parameters = ("self", *parameters)
        signature = f"{method_name}({', '.join(all_parameters)})"
        method = getattr(memory_class, method_name, None)
        if not callable(method):
            raise OdysseyError(f"{name} has no method `{signature}`")
        is_plain_method = inspect.isfunction(inspect.getattr_static(memory_class, method_name))
        if is_plain_method:
            _check_call(method, f"{name}.{signature}", argument_count=len(all_parameters))
    return memory_class


def _check_call(function: Any, shown_as: str, *, argument_count: int) -> None:
    placeholders = [None] * argument_count
    try:
        inspect.signature(function).bind(*placeholders)
    except TypeError as error:
        raise OdysseyError(f"cannot call {shown_as}: {error}") from None
    except ValueError:  # a class built on one written in C may have no signature
        pass

"""A user's own memory. It runs as an agent does, in a process of its own: it may hang, and must not see the facts."""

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
from pytest_odyssey.memory.measuring import Spending, failed, measured
from pytest_odyssey.memory.pieces import clipped, query_of

_METHODS = {"add": ("session",), "recall": ("query", "max_tokens")}


class UsersMemory:
    """The worker's side."""

    def __init__(self, target: str, options: Options) -> None:
        self._named = f"--odyssey-memory {target}"
        self._budget = options.context_tokens
        self._host = Hosted(
            f"{__name__}:Consultation", replace(options, agent=target, agent_arg=()), {"target": target}
        )
        try:
            self._host.start()
        except OdysseyError as mistake:
            raise OdysseyError(str(mistake).replace("--agent ", "--odyssey-memory ", 1)) from None
        atexit.register(self._host.close)

    def recall(self, spec: Spec) -> Recollection:
        asked = Observation("", data={"max_tokens": self._budget or count_tokens(transcript(spec.history))})
        briefing = Briefing("", 1, 0, query_of(spec.instruction), spec.history, "", (), asked)
        meter, started = _Meter(), time.monotonic()
        ending = self._host.play(spec, briefing, meter)
        spending = Spending(time.monotonic() - started, meter.tokens, meter.cost)
        if ending.stops_run:
            raise OdysseyError(f"{self._named}: {ending.detail}")
        context = clipped(ending.answer or "", self._budget)
        metrics = measured(spec, context, spending)
        if not meter.tokens and meter.cost is None:  # it did not say what it spent
            del metrics["memory_tokens"], metrics["memory_cost"]
        if ending.reason == "checks":
            return Recollection(spec.instruction, context=context, metrics=metrics, output=ending.output)
        what = f"{self._named} failed, so no agent was run"
        summary, _, trace = ending.detail.partition("\n")
        detail = f"{what}: {summary.replace('the agent', 'the memory', 1)}" + (trace and f"\n{what}:\n{trace}")
        return failed(spec, metrics, replace(ending, detail=detail))


class _Meter:
    """The link of an episode in which there is nothing to do but to say, once, what was spent."""

    tokens = 0
    cost: float | None = None

    def step(self, request: Json) -> Observation:
        return Observation("A memory has no tools.", ok=False, done=True)

    def probe(self, question: str) -> None:
        pass

    def log(self, text: str) -> None:
        pass

    def add_usage(self, usage: Usage) -> None:
        self.tokens, self.cost = usage.input_tokens + usage.output_tokens, usage.cost

    def add_model_call(self, call: ModelCall) -> None:
        pass


class Consultation:
    """The host's side: an agent whose answer is what the memory recalls."""

    def __init__(self, target: str) -> None:
        self._build = _memory_class(target)

    @staticmethod
    def odyssey_prepare(target: str) -> None:
        _memory_class(target)

    def run(self, episode: Episode) -> Any:
        """A memory that is not async gets no event loop, so that it can start one of its own."""
        memory = self._build()
        if any(inspect.iscoroutinefunction(getattr(memory, name)) for name in _METHODS):
            return self._run_async(memory, episode)
        try:
            for session in episode.history:
                memory.add(session)
            return _as_text(memory.recall(episode.instruction, episode.observation.data["max_tokens"]))
        finally:
            _report_usage(memory, episode)

    async def _run_async(self, memory: Any, episode: Episode) -> str:
        try:
            for session in episode.history:
                await _settled(memory.add(session))
            return _as_text(await _settled(memory.recall(episode.instruction, episode.observation.data["max_tokens"])))
        finally:
            _report_usage(memory, episode)


@cache
def _memory_class(target: str) -> Any:
    found = load_object(target)
    name = target.rpartition(":")[2]
    if not inspect.isclass(found):
        raise OdysseyError(f"{name} is a {type(found).__name__}: wanted a class, to build afresh for each episode")
    _check_call(found, f"{name}()", 0)
    for method, parameters in _METHODS.items():
        wanted = f"{method}(self, {', '.join(parameters)})"
        if not callable(getattr(found, method, None)):
            raise OdysseyError(f"{name} has no method `{wanted}`")
        if inspect.isfunction(inspect.getattr_static(found, method)):
            _check_call(getattr(found, method), f"{name}.{wanted}", 1 + len(parameters))
    return found


def _check_call(function: Any, called: str, arguments: int) -> None:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError as error:
        raise OdysseyError(f"cannot call {called}: {error}") from None
    except ValueError:  # a class built on one written in C may have no signature
        pass


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _as_text(recalled: object) -> str:
    if isinstance(recalled, str):
        return recalled
    if isinstance(recalled, list | tuple) and all(isinstance(each, str) for each in recalled):
        return "\n".join(recalled)
    raise OdysseyError(f"`recall` returned a {type(recalled).__name__}: wanted a string, or a list of strings")


def _report_usage(memory: object, episode: Episode) -> None:
    if isinstance(usage := getattr(memory, "usage", None), Mapping):
        episode.add_usage(usage.get("input_tokens"), usage.get("output_tokens"), usage.get("cost"))

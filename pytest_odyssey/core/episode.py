"""An `Episode` is all that an agent is handed. It is the same class wherever the agent runs."""

import json
import threading
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, clean_fields, plain, shorten
from pytest_odyssey.core.result import MAX_USAGE, Usage
from pytest_odyssey.core.serial_executor import SerialExecutor

MAX_CALL_CHARACTERS = 1_000_000
MAX_LOG_CHARACTERS = 100_000


@dataclass(frozen=True)
class ToolSchema:
    """A tool schema describes a tool to an agent, in the form that a model's API takes."""

    name: str
    description: str
    parameters: Json
    """A JSON Schema of the arguments."""


@dataclass(frozen=True)
class Briefing:
    """A briefing is what an agent is told before its first step. It must never hold checks, answers or the seed."""

    task_id: str
    trial: int
    max_steps: int
    instruction: str
    history: tuple[Session, ...]
    """The user's earlier chats with an assistant, one session to a day."""
    context: str
    """The part of the history that the run's memory chose to show, as text for a prompt."""
    tools: tuple[ToolSchema, ...]
    observation: Observation
    """What the environment shows before the first step."""
    turn: int = 1
    """Which call of the agent this is. It is called again for a further request, or each day if days are `fresh`."""
    day: int = 1
    days: int = 1
    """How many days the task lasts."""
    advice: str = ""
    """What the built-in reference agent's system prompt says about working in this environment."""
    kinds: tuple[str, ...] = ()
    """The entries of `fixtures/agents/worlds.yaml` that describe this environment."""

    def __post_init__(self) -> None:
        clean_fields(self, "instruction", "context")

    def to_json(self) -> Json:
        data: Json = {}
        for name, value in vars(self).items():
            if name == "tools":
                # The schemas are JSON values already, and copying them would be much of a short episode's cost.
                data[name] = [vars(tool) for tool in self.tools]
            elif name == "observation":
                data[name] = self.observation.to_json()
            else:
                data[name] = plain(value)
        return data

    @classmethod
    def from_json(cls, data: Json) -> "Briefing":
        values = dict(data)
        values["history"] = tuple(Session.from_json(session) for session in data["history"])
        values["tools"] = tuple(ToolSchema(**schema) for schema in data["tools"])
        values["observation"] = Observation.from_json(data["observation"])
        values["kinds"] = tuple(data["kinds"])
        return cls(**values)


class Link(Protocol):
    """A link carries an episode's requests to the harness. It is the `StepServer` itself, or a pipe to it."""

    def step(self, request: Json) -> Observation:
        """Make one step. The request is `{tool, arguments}` or `{text}`.

        If the call could not be sent, the request has `unsendable`, with the reason, and the step is refused.
        """

    def probe(self, question: str) -> Json | None:
        """Put a question to a `Probeable` environment. Return None if it cannot answer."""

    def log(self, text: str) -> None:
        """Add a note to the trace."""

    def add_usage(self, usage: Usage) -> None:
        """Count tokens or a cost that belong to no recorded model call."""

    def add_model_call(self, call: ModelCall) -> None:
        """Count a model call, and keep it for the transcript."""


class Episode:
    """An episode is the agent's side of one trial of one task: it holds the briefing, and makes the agent's steps.

    Any thread may use it. Steps are made one at a time.
    """

    def __init__(self, briefing: Briefing, link: Link) -> None:
        self.task_id = briefing.task_id
        self.trial = briefing.trial
        self.max_steps = briefing.max_steps
        self.instruction = briefing.instruction
        self.history = list(briefing.history)
        self.context = briefing.context
        self.tools = list(briefing.tools)
        self.observation = briefing.observation
        self.turn = briefing.turn
        self.day = briefing.day
        self.days = briefing.days
        self.advice = briefing.advice
        self.steps = 0
        self._kinds = briefing.kinds
        self._link: Link | None = link
        """None once the episode is closed."""
        self._lock = threading.Lock()
        self._async_calls = SerialExecutor()

    def call(self, name: str, /, **arguments: Any) -> Observation:
        """Make one step with a tool. A mistake costs the step and gives `ok=False`; it does not raise."""
        return self._step(str(name), {"arguments": arguments})

    async def acall(self, name: str, /, **arguments: Any) -> Observation:
        """Do as `call` does, without blocking the event loop. Calls are served in the order in which they were made."""
        import asyncio

        future = self._async_calls.submit(partial(self.call, name, **arguments))
        return await asyncio.wrap_future(future)

    def act(self, text: str) -> Observation:
        """Make one step from action text, in the syntax of the benchmark that the environment follows."""
        return self._step(None, {"text": str(text)})

    def log(self, text: object) -> None:
        """Add a note to the trace. It costs no step."""
        with self._lock:
            if self._link:
                self._link.log(shorten(str(text), MAX_LOG_CHARACTERS))

    def add_usage(self, input_tokens: int | None = 0, output_tokens: int | None = 0, cost: float | None = None) -> None:
        """Count tokens or a cost when there is no response to pass to `add_model_call`. The amounts add up."""
        amounts = (input_tokens or 0, output_tokens or 0, cost or 0)
        if not all(0 <= amount <= MAX_USAGE for amount in amounts):
            raise ValueError(f"usage must be from 0 to {MAX_USAGE:.0e}: got {input_tokens}, {output_tokens}, {cost}")
        usage = Usage(int(input_tokens or 0), int(output_tokens or 0), None if cost is None else float(cost))
        with self._lock:
            if self._link:
                self._link.add_usage(usage)

    def add_model_call(self, response: object, request: object = None) -> None:
        """Count an SDK's response, and keep it for the trace. `request` is the call's keywords, or its messages."""
        self._record(ModelCall.of(response, request))

    def close(self) -> None:
        """Cut the link, so that threads which the agent left behind can make no step. The harness calls this."""
        with self._lock:
            self._link = None

    # Our own agents and adapters use the next three methods. The underscore keeps them out of the users' API.

    def _record(self, call: ModelCall) -> None:
        """Count a model call that the caller has described itself, with the server that it went to."""
        with self._lock:
            if self._link:
                self._link.add_model_call(call)

    def _probe(self, question: str) -> Json:
        """Put a question to a `Probeable` environment. Raises EpisodeOver if it gives no answer."""
        with self._lock:
            answer = self._link.probe(question) if self._link else None
        if answer is None:
            raise EpisodeOver("the environment does not answer")
        return answer

    def _forfeit(self, text: str, reason: str) -> Observation:
        """Spend a step on action text that is refused before the environment sees it."""
        return self._step(None, {"text": shorten(text, MAX_LOG_CHARACTERS), "unsendable": reason})

    def _step(self, name: str | None, request: Json) -> Observation:
        """Send one request over the link. `name` is the tool's, or None for action text."""
        request = _sendable(request)
        if name is not None:
            request["tool"] = shorten(name, 200)
        with self._lock:
            if self._link is None or self.observation.done:
                raise EpisodeOver("the episode is over: return the answer, if one was asked for")
            self.observation = self._link.step(request)
            self.steps += 1
            self.day = self.observation.day or self.day
            return self.observation


def _sendable(request: Json) -> Json:
    """Return the request as JSON values. If it is too large or has no such form, return one that says so."""
    try:
        as_json: Json = plain(request)
        if len(json.dumps(as_json, ensure_ascii=False)) > MAX_CALL_CHARACTERS:
            raise ValueError(f"it is over the limit of {MAX_CALL_CHARACTERS:,} characters")
    except (TypeError, ValueError, RecursionError) as error:
        return {"unsendable": shorten(str(error), 200)}
    return as_json

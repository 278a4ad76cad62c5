"""The episode: all that an agent is handed. It is the same class in the agent's process and in the worker."""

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
from pytest_odyssey.core.serial_executor import InOrder

MAX_CALL_CHARACTERS = 1_000_000
MAX_LOG_CHARACTERS = 100_000


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class Briefing:
    """What an agent is told at the start. Nothing here may hold checks, answers or the seed."""

    task_id: str
    trial: int
    max_steps: int
    instruction: str
    history: tuple[Session, ...]
    context: str
    tools: tuple[ToolSchema, ...]
    observation: Observation
    turn: int = 1
    """How often the agent has now been called in this episode, for further turns or fresh days."""
    day: int = 1
    days: int = 1
    advice: str = ""
    kinds: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        clean_fields(self, "instruction", "context")

    def to_json(self) -> Json:
        # The schemas are JSON values already, and copying them would be much of a short episode's cost.
        ready = {"tools": [vars(tool) for tool in self.tools], "observation": self.observation.to_json()}
        return {name: ready[name] if name in ready else plain(value) for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, data: Json) -> "Briefing":
        parts: Json = {
            "history": tuple(map(Session.from_json, data["history"])),
            "tools": tuple(ToolSchema(**each) for each in data["tools"]),
            "observation": Observation.from_json(data["observation"]),
            "kinds": tuple(data["kinds"]),
        }
        return cls(**data | parts)


class Link(Protocol):
    """An episode's way to its referee."""

    def step(self, request: Json) -> Observation:
        """The request is `{tool, arguments}`, `{text}`, or `{tool or text, unsendable}` with the reason."""

    def probe(self, question: str) -> Json | None:
        """None if the environment cannot answer."""

    def log(self, text: str) -> None: ...

    def add_usage(self, usage: Usage) -> None: ...

    def add_model_call(self, call: ModelCall) -> None: ...


class Episode:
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
        self._turn = threading.Lock()
        self._queue = InOrder()

    def call(self, name: str, /, **arguments: Any) -> Observation:
        """Make one step with a tool. A mistake costs the step and gives `ok=False`; it does not raise."""
        return self._step(str(name), {"arguments": arguments})

    async def acall(self, name: str, /, **arguments: Any) -> Observation:
        """`call` for async agents. Calls made at once are served in the order in which they were made."""
        import asyncio

        return await asyncio.wrap_future(self._queue.submit(partial(self.call, name, **arguments)))

    def act(self, text: str) -> Observation:
        """Make one step written as in the original benchmark."""
        return self._step(None, {"text": str(text)})

    def log(self, text: object) -> None:
        """Add a note to the trace. It costs no step."""
        with self._turn:
            if self._link:
                self._link.log(shorten(str(text), MAX_LOG_CHARACTERS))

    def add_usage(self, input_tokens: int | None = 0, output_tokens: int | None = 0, cost: float | None = None) -> None:
        """Count tokens or a cost for which there is no response to give `add_model_call`. Usage adds up."""
        if not all(0 <= amount <= MAX_USAGE for amount in (input_tokens or 0, output_tokens or 0, cost or 0)):
            raise ValueError(f"usage must be from 0 to {MAX_USAGE:.0e}: got {input_tokens}, {output_tokens}, {cost}")
        usage = Usage(int(input_tokens or 0), int(output_tokens or 0), None if cost is None else float(cost))
        with self._turn:
            if self._link:
                self._link.add_usage(usage)

    def add_model_call(self, response: object, request: object = None) -> None:
        """Count an SDK's response, and keep it for the trace. `request` is the call's keywords, or its messages."""
        self._record(ModelCall.of(response, request))

    def close(self) -> None:
        """For the harness: from now on, threads that the agent left behind cannot reach the referee."""
        with self._turn:
            self._link = None

    def _record(self, call: ModelCall) -> None:
        """For our agents, which also know the server."""
        with self._turn:
            if self._link:
                self._link.add_model_call(call)

    def _probe(self, question: str) -> Json:
        """For our adapters: see `Probeable`. An environment that breaks over it ends the episode."""
        with self._turn:
            if self._link is None or (answer := self._link.probe(question)) is None:
                raise EpisodeOver("the environment does not answer")
            return answer

    def _forfeit(self, text: str, reason: str) -> Observation:
        """For our adapters: spend a step on action text that is refused before the environment sees it."""
        return self._step(None, {"text": shorten(text, MAX_LOG_CHARACTERS), "unsendable": reason})

    def _step(self, name: str | None, request: Json) -> Observation:
        try:
            request = plain(request)
            if len(json.dumps(request, ensure_ascii=False)) > MAX_CALL_CHARACTERS:
                raise ValueError(f"it is over the limit of {MAX_CALL_CHARACTERS:,} characters")
        except (TypeError, ValueError, RecursionError) as error:
            request = {"unsendable": shorten(str(error), 200)}
        if name is not None:
            request["tool"] = shorten(name, 200)
        with self._turn:
            if self._link is None or self.observation.done:
                raise EpisodeOver("the episode is over: return the answer, if one was asked for")
            self.observation = self._link.step(request)
            self.steps += 1
            self.day = self.observation.day or self.day
            return self.observation

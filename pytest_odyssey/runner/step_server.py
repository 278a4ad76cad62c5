"""Every step that an agent makes arrives at a `StepServer`, the harness's end of the connection (`Link`) to it."""

import difflib
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_odyssey.core.environment import Probeable, with_defaults
from pytest_odyssey.core.errors import ActionError, EpisodeOver
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, as_stored, storable
from pytest_odyssey.core.result import Price, Usage
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.runner.days import FinishedDay
from pytest_odyssey.runner.deadline import Overran, within, within_on_main_thread
from pytest_odyssey.runner.faults import Faults
from pytest_odyssey.runner.own_tools import CALL_SECONDS, check_names

MAX_LOGS_BETWEEN_STEPS = 1000


class _Served(NamedTuple):
    """This is what came of one request."""

    call: Call | None
    """None if the agent wrote its action as text, in place of a tool call, and that could not be parsed."""
    observation: Observation
    view: tuple[Json, ...] = ()


class StepServer:
    """A step server calls the tools that one episode's agent asks for, keeps the step budget, and records each step."""

    def __init__(
        self, environment: object, tools: Sequence[Tool], max_steps: int, secrets: Secrets, price: Price | None = None
    ) -> None:
        self.steps: list[Step] = []
        self.logs: list[str] = []
        """What the agent has logged since the last step."""
        self.ledger = Ledger(secrets, price)
        """The record of the agent's model calls, tokens and cost."""
        self.fault: str | None = None
        """How the environment itself went wrong, if it did. A failure is then not held against the agent."""
        self.faults = Faults()
        """Lesser faults, which do not touch the verdict."""
        self.stuck = False
        """Whether the environment is unfit to be graded, as when a call into it never returned."""
        self.records_views = True
        """Whether each step records the environment's view: a picture of its state, which only a report needs."""
        self.on_done: Callable[[], None] | None = None
        """This is called after a last step, before the agent sees it. It may call `go_on` to begin a further day."""
        self._environment = environment
        self._with_defaults = with_defaults(environment)
        self._secrets = secrets
        self._started = time.monotonic()
        self.offer(tools)
        self.allow(max_steps)

    # What the harness calls.

    @property
    def seconds(self) -> float:
        """The time since the episode began."""
        return round(time.monotonic() - self._started, 4)

    def offer(self, tools: Sequence[Tool]) -> None:
        """Serve these tools from now on. Raises OdysseyError if their names clash."""
        check_names(tools)
        self._tools = {tool.name: tool for tool in tools}

    def allow(self, steps: int) -> None:
        """Serve this many steps from now on, for a new turn or day."""
        self._steps_left = steps

    def take_over(self, day: FinishedDay) -> None:
        """Add a day that an earlier run of this episode played."""
        self.steps += day.steps
        self.logs = list(day.logs)
        self.ledger.take_over(day.usage, day.model_calls)
        for fault in day.faults:
            self.faults.note(fault)
        self._started = time.monotonic() - day.seconds

    def close(self) -> None:
        """Serve no further step."""
        self._steps_left = 0

    def go_on(self, observation: Observation, steps: int) -> None:
        """Give the last step this observation in place of the one that was `done`, and serve this many more."""
        self.steps[-1] = replace(self.steps[-1], observation=observation)
        self.allow(steps)

    # What the agent calls, through its `Episode`. These are the methods of `Link`.

    def step(self, request: Json) -> Observation:
        """Serve one request, record it as a step, and return what the agent sees. Raises EpisodeOver after the last."""
        if not self._steps_left:
            raise EpisodeOver
        # Secrets are hidden before the environment sees them, or a key could be stored inside a workbook or a PDF.
        request = self._secrets.hide(request)
        number = len(self.steps) + 1
        call, observation, view = self._serve_with_deadline(request, number)

        self._steps_left -= 1
        if observation.done:
            self.close()
        elif not self._steps_left:
            observation = replace(observation, done=True, truncated=True)

        self.steps.append(Step(number, call, observation, request.get("text"), self.seconds, tuple(self.logs), view))
        self.logs = []
        if observation.done and self.on_done:
            self.on_done()
        return self.steps[-1].observation  # `on_done` may have replaced it

    def probe(self, question: str) -> Json | None:
        """Put a question to the environment without spending a step. None if it cannot answer."""
        environment = self._environment
        if self.stuck or not isinstance(environment, Probeable):
            return None
        try:
            return within(CALL_SECONDS, lambda: environment.probe(question))
        except Exception as error:
            self.fault = f"the environment broke before step {len(self.steps) + 1}:\n{traceback.format_exc()}"
            self.stuck = isinstance(error, Overran)
            return None

    def log(self, text: str) -> None:
        if len(self.logs) < MAX_LOGS_BETWEEN_STEPS:
            self.logs.append(self._secrets.hide(text))

    def add_usage(self, usage: Usage) -> None:
        self.ledger.add_usage(usage)

    def add_model_call(self, call: ModelCall) -> None:
        with self.faults.contained("counting a model call"):
            self.ledger.add_call(call, len(self.steps), self.seconds)

    # Serving one request.

    def _serve_with_deadline(self, request: Json, number: int) -> _Served:
        call = None
        with_deadline = within
        if "tool" in request:
            call = Call(request["tool"], request.get("arguments", {}))
            tool = self._tools.get(call.tool)
            if tool and tool.wants_main_thread:
                with_deadline = within_on_main_thread
        try:
            return with_deadline(CALL_SECONDS, lambda: self._serve(call, request, number))
        except Overran as overran:
            self.fault = f"the environment hung on step {number}: {overran}"
            self.stuck = True
            return _Served(call, Observation("The environment does not answer.", ok=False, done=True))

    def _serve(self, call: Call | None, request: Json, number: int) -> _Served:
        """Make the call, or the one that the request's action text stands for. An exception becomes an observation."""
        try:
            if "unsendable" in request:  # the agent's side could not send the call, and sent the reason instead
                raise ActionError(f"The call was not made: {request['unsendable']}.", code="unsendable")
            if call is None:
                call = self._with_defaults.parse(request["text"])
            observation = self._call_tool(call)
            return _Served(call, observation, self._view())
        except ActionError as refusal:
            return _Served(call, self._refuse(refusal, request))
        except (Exception, SystemExit) as error:
            # The agent may find another way, so it goes on. If it then fails, that is not held against it.
            self.fault = f"the environment broke on step {number}:\n{traceback.format_exc()}"
            return _Served(call, Observation(f"The tool broke ({type(error).__name__}). Try another way.", ok=False))

    def _call_tool(self, call: Call) -> Observation:
        if call.tool not in self._tools:
            similar = difflib.get_close_matches(call.tool, self._tools, n=3)
            hint = f"Did you mean {' or '.join(similar)}?" if similar else f"The tools are: {', '.join(self._tools)}."
            raise ActionError(f"There is no tool {call.tool!r}. {hint}", code="unknown_tool")
        if storable(call.arguments) != call.arguments:
            problem = "an argument holds NaN, an infinity or half of a Unicode character"
            raise ActionError(f"{call.tool}: {problem}.", code="unstorable")

        observation = self._tools[call.tool](self._environment, call.arguments)
        if not isinstance(observation, Observation):
            kind = type(observation).__name__
            raise TypeError(f"the tool {call.tool} returned a {kind}: wanted text or an Observation")
        if call.complaint:  # the action text was faulty, though the call could still be made
            return replace(observation, text=f"{call.complaint}\n{observation.text}", ok=False)
        return observation

    def _refuse(self, refusal: ActionError, request: Json) -> Observation:
        observation = replace(self._with_defaults.refuse(storable(str(refusal))), code=refusal.code)
        if "unsendable" in request:
            # The call itself cannot be stored, so this is all that a replay has to go by.
            return replace(observation, data=observation.data | {"cause": storable(request["unsendable"])})
        return observation

    def _view(self) -> tuple[Json, ...]:
        """Picture the step just made. If that fails there is no picture, since the agent must still get its answer."""
        if self.records_views:
            with self.faults.contained("the view of a step"):
                return tuple(as_stored(list(self._with_defaults.view())))
        return ()

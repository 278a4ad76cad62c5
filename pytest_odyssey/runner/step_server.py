"""The harness's side of an agent's calls: it serves them, keeps the budget and records the steps."""

import difflib
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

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
from pytest_odyssey.runner.deadline import Overran, within, within_on_main_thread
from pytest_odyssey.runner.faults import Faults
from pytest_odyssey.runner.own_tools import CALL_SECONDS, check_names

MAX_LOGS_BETWEEN_STEPS = 1000


class StepServer:
    def __init__(
        self, environment: object, tools: Sequence[Tool], max_steps: int, secrets: Secrets, price: Price | None = None
    ) -> None:
        self.steps: list[Step] = []
        self.logs: list[str] = []
        """What the agent has logged since the last step."""
        self.ledger = Ledger(secrets, price)
        self.fault: str | None = None
        """How the environment itself went wrong, if it did."""
        self.faults = Faults()
        """Those that do not touch the verdict."""
        self.stuck = False
        """A call never returned, so the environment is in no state to be graded."""
        self.draws = True
        """Whether steps get their views, which only a report needs."""
        self.on_done: Callable[[], None] | None = None
        """Called after a last step, before the agent sees it. It may call `go_on`, as when a day leads to the next."""
        self._state = environment
        self._environment = with_defaults(environment)
        self._secrets = secrets
        self._started = time.monotonic()
        self.offer(tools)
        self.allow(max_steps)

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 4)

    def offer(self, tools: Sequence[Tool]) -> None:
        """Serve these tools from now on. Raises OdysseyError if their names clash."""
        check_names(tools)
        self._tools = {tool.name: tool for tool in tools}

    def allow(self, steps: int) -> None:
        """Serve this many steps from now on, for a new turn or day."""
        self._steps_left = steps

    def take_over(self, steps: Sequence[Step], usage: Usage, seconds: float) -> None:
        """Count as made what an earlier run of this episode made, up to that many seconds from its start."""
        self.steps += steps
        self.ledger.days.append(usage)
        self._started = time.monotonic() - seconds

    def close(self) -> None:
        """Serve no further step."""
        self._steps_left = 0

    def step(self, request: Json) -> Observation:
        if not self._steps_left:
            raise EpisodeOver
        # Hidden before the environment sees them, or a key could be stored inside a workbook or a PDF.
        request = self._secrets.hide(request)
        number = len(self.steps) + 1
        call, seen, view = self._serve_in_time(request, number)
        self._steps_left -= 1
        if seen.done:
            self.close()
        elif not self._steps_left:
            seen = replace(seen, done=True, truncated=True)
        self.steps.append(Step(number, call, seen, request.get("text"), self.seconds, tuple(self.logs), view))
        self.logs = []
        if seen.done and self.on_done:
            self.on_done()
        return self.steps[-1].observation

    def go_on(self, seen: Observation, steps: int) -> None:
        """Give the last step this observation in place of the one that was `done`, and serve this many more."""
        self.steps[-1] = replace(self.steps[-1], observation=seen)
        self.allow(steps)

    def probe(self, question: str) -> Json | None:
        environment = self._state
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

    def _serve_in_time(self, request: Json, number: int) -> tuple[Call | None, Observation, tuple[Json, ...]]:
        call = Call(request["tool"], request.get("arguments", {})) if "tool" in request else None
        tool = self._tools.get(call.tool) if call else None
        limit = within_on_main_thread if tool and tool.wants_main_thread else within
        try:
            return limit(CALL_SECONDS, lambda: self._serve(call, request, number))
        except Overran as overran:
            self.fault, self.stuck = f"the environment hung on step {number}: {overran}", True
            return call, Observation("The environment does not answer.", ok=False, done=True), ()

    def _serve(
        self, call: Call | None, request: Json, number: int
    ) -> tuple[Call | None, Observation, tuple[Json, ...]]:
        try:
            if "unsendable" in request:
                raise ActionError(f"The call was not made: {request['unsendable']}.", code="unsendable")
            call = call or self._environment.parse(request["text"])
            seen = self._perform(call)
            return call, seen, self._view() if self.draws else ()
        except ActionError as refusal:
            seen = replace(self._environment.refuse(storable(str(refusal))), code=refusal.code)
            if "unsendable" in request:  # all that a replay has to go by, since the call itself cannot be stored
                seen = replace(seen, data=seen.data | {"cause": storable(request["unsendable"])})
            return call, seen, ()
        except (Exception, SystemExit) as error:
            # The agent may find another way, so it goes on. If it then fails, that is not held against it.
            self.fault = f"the environment broke on step {number}:\n{traceback.format_exc()}"
            return call, Observation(f"The tool broke ({type(error).__name__}). Try another way.", ok=False), ()

    def _view(self) -> tuple[Json, ...]:
        """The step has been made, so the agent must be told its outcome even if it cannot be pictured."""
        with self.faults.contained("the view of a step"):
            return tuple(as_stored(list(self._environment.view())))
        return ()

    def _perform(self, call: Call) -> Observation:
        if call.tool not in self._tools:
            near = difflib.get_close_matches(call.tool, self._tools, n=3)
            hint = f"Did you mean {' or '.join(near)}?" if near else f"The tools are: {', '.join(self._tools)}."
            raise ActionError(f"There is no tool {call.tool!r}. {hint}", code="unknown_tool")
        if storable(call.arguments) != call.arguments:
            problem = "an argument holds NaN, an infinity or half of a Unicode character"
            raise ActionError(f"{call.tool}: {problem}.", code="unstorable")
        seen = self._tools[call.tool](self._state, call.arguments)
        if not isinstance(seen, Observation):
            raise TypeError(f"the tool {call.tool} returned a {type(seen).__name__}: wanted text or an Observation")
        return replace(seen, text=f"{call.complaint}\n{seen.text}", ok=False) if call.complaint else seen

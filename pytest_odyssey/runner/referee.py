"""The worker's side of an episode: it serves the agent's calls, keeps the budget and records the steps."""

import difflib
import time
import traceback
from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.core.environment import Environment, Probeable
from pytest_odyssey.core.errors import ActionError, EpisodeOver
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain import Json, as_stored, storable
from pytest_odyssey.core.result import Price, Usage
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.runner.deadline import Deadline, Overran
from pytest_odyssey.runner.faults import Faults

CALL_SECONDS = 120.0
MAX_LOGS_BETWEEN_STEPS = 1000


class Referee:
    def __init__(
        self,
        environment: Environment,
        tools: Sequence[Tool],
        max_steps: int,
        secrets: Secrets,
        price: Price | None = None,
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
        self._environment = environment
        self._tools = {tool.name: tool for tool in tools}
        self._max_steps = max_steps
        self._secrets = secrets
        self._deadline = Deadline(CALL_SECONDS)
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 4)

    def step(self, request: Json) -> Observation:
        if self.steps and self.steps[-1].observation.done:
            raise EpisodeOver
        # Hidden before the environment sees them, or a key could be stored inside a workbook or a PDF.
        request = self._secrets.hide(request)
        call = Call(request["tool"], request.get("arguments", {})) if "tool" in request else None
        try:
            call, seen, view = self._deadline.call(lambda: self._serve(call, request))
        except Overran as overran:
            self.fault, self.stuck = f"the environment hung on step {len(self.steps) + 1}: {overran}", True
            seen, view = Observation("The environment does not answer.", ok=False, done=True), ()
        number = len(self.steps) + 1
        if number >= self._max_steps:
            seen = replace(seen, done=True)
        self.steps.append(Step(number, call, seen, request.get("text"), self.seconds, tuple(self.logs), view))
        self.logs = []
        return seen

    def probe(self, question: str) -> Json | None:
        environment = self._environment
        if self.stuck or not isinstance(environment, Probeable):
            return None
        try:
            return self._deadline.call(lambda: environment.probe(question))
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

    def close(self) -> None:
        self._deadline.close()

    def _serve(self, call: Call | None, request: Json) -> tuple[Call | None, Observation, tuple[Json, ...]]:
        try:
            if "unsendable" in request:
                raise ActionError(f"The call was not made: {request['unsendable']}.")
            call = call or self._environment.parse(request["text"])
            seen = self._perform(call)
            return call, seen, self._view() if self.draws else ()
        except ActionError as refusal:
            return call, self._environment.refuse(storable(str(refusal))), ()
        except Exception as error:
            # The agent may find another way, so it goes on. If it then fails, that is not held against it.
            self.fault = f"the environment broke on step {len(self.steps) + 1}:\n{traceback.format_exc()}"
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
            raise ActionError(f"There is no tool {call.tool!r}. {hint}")
        if storable(call.arguments) != call.arguments:
            raise ActionError(f"{call.tool}: an argument holds NaN, an infinity or half of a Unicode character.")
        seen = self._tools[call.tool](self._environment, call.arguments)
        return replace(seen, text=f"{call.complaint}\n{seen.text}", ok=False) if call.complaint else seen

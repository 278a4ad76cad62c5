"""The life of an episode: brief the agent, let it act, and judge what it leaves."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pytest_odyssey.core.agent import Ending, Player
from pytest_odyssey.core.check import CheckResult, check_ids
from pytest_odyssey.core.environment import Environment, Equippable
from pytest_odyssey.core.episode import Briefing, ToolSchema
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain import Json, as_stored
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Diagnosis, Outcome, Result
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.seed import keyed, shown, without_seed
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.deadline import Overran, within
from pytest_odyssey.runner.referee import Referee

T = TypeVar("T")

JUDGING_SECONDS = 600.0
"""For each thing that is asked of the environment once the agent has ended, so that none can hang the run."""


@dataclass
class Attempt:
    """One trial of one task, in a booted environment."""

    task: Task
    spec: Spec
    trial: int
    environment: Environment
    options: Options
    recollection: Recollection

    def __post_init__(self) -> None:
        further = self.environment.equip(self.options) if isinstance(self.environment, Equippable) else ()
        tools = (*self.environment.tools, *further, *self.recollection.tools)
        rules = f"\n\n{self.spec.rules}" if self.options.rules and self.spec.rules else ""
        self.briefing = Briefing(
            task_id=self.task.id,
            trial=self.trial,
            max_steps=self.options.max_steps or self.spec.max_steps,
            instruction=self.recollection.instruction + rules,
            history=self.recollection.history,
            context=self.recollection.context,
            tools=tuple(ToolSchema(tool.name, tool.description, tool.parameters) for tool in tools),
            observation=self.environment.opening(),
        )
        self.secrets = Secrets(self.options.agent or "", self.options.agent_arguments)
        self.referee = Referee(self.environment, tools, self.briefing.max_steps, self.secrets, self.options.price)
        self.ending = Ending()
        self._seconds = 0.0

    def play(self, player: Player) -> None:
        try:
            self.end(self.recollection.failure or player.play(self.spec, self.briefing, self.referee))
        finally:
            self.referee.close()

    def end(self, ending: Ending) -> None:
        """Close the episode. `play` does this; call it yourself only if you drove the referee yourself."""
        self._seconds = self.referee.seconds
        ending = self.recollection.failure or self.referee.ledger.excuse(ending)
        if self.referee.fault:
            ending = replace(ending, reason="environment", detail=self.referee.fault)
        self.ending = replace(ending, answer=self.secrets.hide(ending.answer), detail=self.secrets.hide(ending.detail))
        self.referee.close()
        self._needed("ending the episode", lambda: self.environment.finish(self.ending.answer))

    def grade(self) -> Result:
        """Evaluate all of the task's checks, however the agent ended."""
        return self.judge(self._needed("a check", lambda: evaluate(self.spec, self.environment)) or ())

    def snapshot(self) -> dict[str, bytes] | None:
        """The end state, or None if the environment cannot give it."""
        return self._optional("storing the end state", lambda: self.environment.snapshot())

    def judge(self, checks: Sequence[CheckResult]) -> Result:
        """The result, given these checks. They alone decide whether it passed, and with none it did not."""
        outcome: Outcome = "error" if self.ending.reason in NOT_THE_AGENTS_DOING else "failed"
        if checks and all(check.passed for check in checks) and not self.referee.stuck:
            outcome = "passed"
        steps, max_steps = self.referee.steps, self.briefing.max_steps
        metrics = self._optional("the metrics", self._metrics) or {}
        diagnoses = self._optional("the diagnosis", lambda: self._diagnoses(checks)) if outcome == "failed" else ()
        return Result(
            suite=self.task.suite,
            task=self.task.id,
            seed=shown(self.task.seed),
            trial=self.trial,
            digest=keyed(self.spec.digest, self.task.seed),
            outcome=outcome,
            reason=None if outcome == "passed" else self.ending.reason,
            detail=self._hide(self.ending.detail),
            steps=len(steps),
            max_steps=max_steps,
            seconds=self._seconds,
            checks=tuple(checks),
            usage=self.referee.ledger.usage,
            tags=dict(self.task.tags),
            metrics=self.recollection.metrics | metrics,
            diagnoses=diagnoses or (),
            conditions=self.options.conditions(),
            faults=tuple(map(self._hide, self.referee.faults.noted)),
            confined=self.ending.confined,
        )

    def _hide(self, text: str) -> str:
        return without_seed(self.secrets.hide(text), self.task.seed)

    def _metrics(self) -> Json:
        return dict(as_stored(self.environment.metrics()))

    def _diagnoses(self, checks: Sequence[CheckResult]) -> tuple[Diagnosis, ...]:
        found = self.environment.diagnose(self.referee.steps, checks, self.briefing.max_steps)
        return tuple(Diagnosis(**fields) for fields in as_stored(list(found)))

    def _needed(self, what: str, function: Callable[[], T]) -> T | None:
        """For what the verdict rests on. If it breaks, a failure is not held against the agent."""
        try:
            return self._ask(function)
        except (Exception, SystemExit) as error:
            detail = f"{what} broke: {type(error).__name__}: {error}\n{traceback.format_exc()}"
            self.ending = replace(self.ending, reason="environment", detail=self.secrets.hide(detail))
            return None

    def _optional(self, what: str, function: Callable[[], T]) -> T | None:
        """For what only describes the episode. If it breaks, the verdict stands."""
        with self.referee.faults.contained(what):
            return self._ask(function)
        return None

    def _ask(self, function: Callable[[], T]) -> T | None:
        if self.referee.stuck:
            return None
        try:
            return within(JUDGING_SECONDS, function)
        except Overran:
            self.referee.stuck = True  # the call is still at work on the environment
            raise


def evaluate(spec: Spec, environment: Environment) -> tuple[CheckResult, ...]:
    identified = zip(spec.checks, check_ids(spec.checks), strict=True)
    return tuple(replace(check.evaluate(environment), id=check_id) for check, check_id in identified)

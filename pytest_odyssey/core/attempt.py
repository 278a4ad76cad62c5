"""The life of an episode: brief the agent, let it act, and judge what it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.agent import Ending, Player
from pytest_odyssey.core.check import CheckResult, check_ids
from pytest_odyssey.core.environment import Environment, Equippable
from pytest_odyssey.core.episode import Briefing, ToolSchema
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.referee import Referee
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Outcome, Result
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.task import Spec, Task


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
        if not self.referee.stuck:
            self.environment.finish(self.ending.answer)

    def grade(self) -> Result:
        """Evaluate all of the task's checks, however the agent ended."""
        return self.judge(() if self.referee.stuck else evaluate(self.spec, self.environment))

    def judge(self, checks: Sequence[CheckResult]) -> Result:
        """The result, given these checks. They alone decide whether it passed, and with none it did not."""
        outcome: Outcome = "error" if self.ending.reason in NOT_THE_AGENTS_DOING else "failed"
        if checks and all(check.passed for check in checks) and not self.referee.stuck:
            outcome = "passed"
        steps, max_steps = self.referee.steps, self.briefing.max_steps
        return Result(
            suite=self.task.suite,
            task=self.task.id,
            seed=self.task.seed,
            trial=self.trial,
            digest=self.spec.digest,
            outcome=outcome,
            reason=None if outcome == "passed" else self.ending.reason,
            detail=self.ending.detail,
            steps=len(steps),
            max_steps=max_steps,
            seconds=self._seconds,
            checks=tuple(checks),
            usage=self.referee.ledger.usage,
            tags=dict(self.task.tags),
            metrics=self.recollection.metrics | ({} if self.referee.stuck else self.environment.metrics()),
            diagnoses=tuple(self.environment.diagnose(steps, checks, max_steps)) if outcome == "failed" else (),
            conditions=self.options.conditions(),
        )


def evaluate(spec: Spec, environment: Environment) -> tuple[CheckResult, ...]:
    identified = zip(spec.checks, check_ids(spec.checks), strict=True)
    return tuple(replace(check.evaluate(environment), id=check_id) for check, check_id in identified)

"""The reference agent at work in a copy of the workspace, as the solver or as a surfer."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.agents.reference.agent import Loop
from pytest_odyssey.agents.reference.settings import WorldPrompts
from pytest_odyssey.agents.wire.client import Overflow
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Episode, Link
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.homer.model_access import ModelConversation
from pytest_odyssey.homer.task_draft import DraftRejected
from pytest_odyssey.runner.lifecycle import open_episode


@dataclass(frozen=True)
class Playthrough:
    steps: Sequence[Step]
    answer: str | None
    failures: list[str]
    """One for each check that it failed."""


def play(
    line: ModelConversation, who: str, task: Task, spec: Spec, instruction: str, world: WorldPrompts | None = None
) -> Playthrough:
    with open_episode(task, Options(), memory=lambda _: Recollection(instruction), spec=spec) as attempt:
        try:
            attempt.play(_Reference(line, world or WorldPrompts.of(attempt.briefing.kinds, attempt.briefing.advice)))
        except Overflow as overflow:
            raise DraftRejected("model", f"the {who} cannot work: {overflow}") from None
        if attempt.server.stuck:
            raise DraftRejected("source", f"a tool of the {who}'s never returned: {attempt.server.steps[-1]}")
        if not (checks := attempt.checks()) and spec.checks:
            raise DraftRejected("checks", attempt.ending.detail.partition("\n")[0])
        failures = [f"{check.name}: {check.detail}" for check in checks if not check.passed]
        return Playthrough(attempt.server.steps, attempt.ending.answer, failures)


@dataclass(frozen=True)
class _Reference:
    """It lets the provider's errors through, since they say nothing of the task."""

    line: ModelConversation
    world: WorldPrompts

    def start(self) -> None:
        pass

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        try:
            return Ending(Loop(Episode(briefing, link), self.line.settings, self.world, self.line.ask).run())
        except EpisodeOver:
            return Ending()

    def close(self) -> None:
        pass

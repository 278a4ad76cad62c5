"""Plays one episode for `odyssey generate` with the built-in reference agent, in a copy of the workspace.

The agent has one of two roles. A "solver" attempts a drafted task. A "surfer" reads files to answer questions on them.
"""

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
    """A playthrough is what the agent did in one episode, and how it was graded."""

    steps: Sequence[Step]
    answer: str | None
    failures: list[str]
    """A line for each check that it failed."""


def play(
    model: ModelConversation, role: str, task: Task, spec: Spec, instruction: str, prompts: WorldPrompts | None = None
) -> Playthrough:
    """Play the task, giving the agent this instruction in place of the task's own, and no history.

    `role` names the agent in messages. `prompts` replaces the environment's own. Raises DraftRejected if the episode
    cannot be played or graded.
    """
    with open_episode(task, Options(), memory=lambda _: Recollection(instruction), spec=spec) as attempt:
        if prompts is None:
            prompts = WorldPrompts.of(attempt.briefing.kinds, attempt.briefing.advice)
        try:
            attempt.play(_JournalledAgent(model, prompts))
        except Overflow as overflow:
            raise DraftRejected("model", f"the {role} cannot work: {overflow}") from None
        if attempt.server.stuck:
            raise DraftRejected("source", f"a tool of the {role}'s never returned: {attempt.server.steps[-1]}")

        results = attempt.checks()
        if spec.checks and not results:  # a check raised an error, which the ending now describes
            first_line, _, _ = attempt.ending.detail.partition("\n")
            raise DraftRejected("checks", first_line)
        failures = [f"{result.name}: {result.detail}" for result in results if not result.passed]
        return Playthrough(attempt.server.steps, attempt.ending.answer, failures)


@dataclass(frozen=True)
class _JournalledAgent:
    """This driver runs the reference agent's loop in this process, with its requests going through the journal.

    It lets a provider's errors through, and does not fail the episode for them, since they say nothing of the task.
    """

    model: ModelConversation
    prompts: WorldPrompts

    def start(self) -> None:
        pass

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        try:
            loop = Loop(Episode(briefing, link), self.model.settings, self.prompts, self.model.ask)
            answer = loop.run()
        except EpisodeOver:
            return Ending()
        return Ending(answer)

    def close(self) -> None:
        pass

"""Turns an instance of any of the arena's worlds into a task, with its instruction and its checks.

A task also has "privileged" agents, which may read the instance: an oracle that must pass, and cheats that must fail.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec


@dataclass(frozen=True)
class WorldCheck:
    """A world check is one of the conditions on which a world is passed. The world itself knows whether it holds."""

    tag: ClassVar[str] = "Goal"
    """Makes the checks' ids `goal-1` onwards. It is part of the digests in stored runs, so it must not change."""
    name: str

    def evaluate(self, environment: ArenaWorld) -> CheckResult:
        failure = environment.check_failure(self.name)
        return CheckResult(self.name, "execution", not failure, failure)


@dataclass(frozen=True)
class Puzzle:
    """A puzzle is an instance that has been validated, and is ready to be played any number of times."""

    family: str
    written: Json
    """The instance as it would stand in a file of OdysseyArena's format."""
    start: Callable[[], ArenaWorld] = field(compare=False)
    """Makes a fresh environment."""
    redraw: "Callable[[int], Puzzle] | None" = field(default=None, compare=False)
    """Draws a later trial, with the same rules and other daily events. None if every trial plays this instance."""

    def for_trial(self, trial: int) -> "Puzzle":
        """Return the puzzle that this trial plays. Trials are numbered from 1."""
        if trial == 1 or self.redraw is None:
            return self
        return self.redraw(trial)

    def spec(self, request: str = "") -> Spec:
        """Describe the task of passing this puzzle. A hand-written test's request follows the world's instruction."""

        def spec_of_trial(trial: int) -> Spec:
            return self.for_trial(trial).spec(request)

        world = self.start()
        privileged = {name: partial(_play_script, world.tool.name, script) for name, script in world.scripts().items()}
        return Spec(
            instruction=f"{world.instruction()}\n\n{request}".strip(),
            world=self.written,
            checks=tuple(WorldCheck(name) for name in world.check_names),
            max_steps=world.max_steps,
            boot=self.start,
            rules=world.rules(),
            privileged=privileged,
            redraw=spec_of_trial if self.redraw else None,
        )


def _play_script(tool_name: str, script: Script, episode: Episode) -> None:
    for action in script():
        observation = episode.call(tool_name, **action)
        if observation.done:
            break

"""Implements the `arena` fixture, in which a hand-written test chooses a world to pass to `agent.solve`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_odyssey.arena.environment import ArenaWorld
from pytest_odyssey.arena.families import FAMILIES, read_instance
from pytest_odyssey.arena.instance_files import InstanceFile
from pytest_odyssey.arena.puzzle import Puzzle
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.core.validation import describe


class Arena(Environment):
    """The arena stands in for whichever world a test has chosen with `load` or `generate`."""

    def __init__(self, trial: int = 1) -> None:
        self._trial = trial
        self._chosen: tuple[Puzzle, ArenaWorld] | None = None

    # What a test calls.

    def load(self, instance: Json | str | os.PathLike[str], index: int = 0) -> None:
        """Choose an instance in OdysseyArena's format: a dictionary, or a file and an index into it."""
        if isinstance(instance, str | os.PathLike):
            self._choose(InstanceFile(Path(instance)).puzzle(index))
        else:
            self._choose(read_instance(instance, "arena.load"))

    def generate(self, family: str, seed: int = 0, **settings: Any) -> None:
        """Choose a fresh instance of lights, trade, energy or repo. The settings are those of `suite.yaml`."""
        if family not in FAMILIES:
            raise OdysseyError(f"arena.generate: there is no world {family!r} (there are: {', '.join(FAMILIES)})")
        try:
            level = FAMILIES[family].level.model_validate(settings)
        except ValidationError as error:
            raise OdysseyError(f"arena.generate: {describe(error)}") from None
        self._choose(FAMILIES[family].generate(level, Draw("arena", family, seed)))

    @property
    def solved(self) -> bool:
        """Whether the world's own checks, by which a suite's tasks are graded, would pass now."""
        world = self._world
        return not any(world.check_failure(name) for name in world.check_names)

    @property
    def state(self) -> Json:
        """The present state, as in an observation's `data`. In Repo it is the installed versions."""
        return self._world.state_data()

    # How the test's task is worded.

    def pose(self, request: str) -> Spec:
        """Describe the task. It has no checks, because the test's own assertions decide whether it is passed."""
        puzzle, _ = self._choice()
        return replace(puzzle.spec(request), checks=())

    def instruction(self, request: str) -> str:
        return f"{self.introduction()}\n\n{request}".strip()

    def introduction(self) -> str:
        return self._world.instruction()

    # The rest is handed on to the chosen world.

    @property
    def kinds(self) -> Sequence[str]:
        return self._world.kinds

    @property
    def tools(self) -> Sequence[Tool]:
        return self._world.tools

    def play(self, action: Json) -> Observation:
        return self._world.play(action)

    def opening(self) -> Observation:
        return self._world.opening()

    def parse(self, text: str) -> Call:
        return self._world.parse(text)

    def refuse(self, message: str) -> Observation:
        return self._world.refuse(message)

    def snapshot(self) -> dict[str, bytes]:
        return self._world.snapshot()

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        self._world.restore(snapshot)

    def view(self) -> Sequence[Json]:
        return self._world.view()

    def metrics(self) -> Json:
        return self._world.metrics()

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        if self.solved:
            return ()
        return self._world.diagnose(steps, checks, max_steps)

    def _choose(self, puzzle: Puzzle) -> None:
        world = puzzle.for_trial(self._trial).start()
        self._chosen = (puzzle, world)

    @property
    def _world(self) -> ArenaWorld:
        _, world = self._choice()
        return world

    def _choice(self) -> tuple[Puzzle, ArenaWorld]:
        if self._chosen is None:
            raise OdysseyError("the arena has no world yet: call arena.load or arena.generate first")
        return self._chosen

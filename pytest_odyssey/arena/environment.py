"""What the four worlds share: the record of an episode's turns, and the way from a world to its task."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from pytest_odyssey.arena.actions import action_text
from pytest_odyssey.arena.steps import ArenaStep, invalid_actions, wasted_turns
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.diagnoses import unfinished

Script = Callable[[], Iterable[Json]]
"""A privileged agent. No world draws a random number as it runs, so all its actions can be worked out beforehand."""

_ACTIONS = "actions.json"


class ArenaWorld(Environment, ABC):
    """A state machine with one tool, whose function hands its validated arguments to `play`."""

    check_names: ClassVar[tuple[str, ...]]

    def __init__(self, tool: Tool, max_steps: int) -> None:
        self.tool = tool
        self.max_steps = max_steps
        self.turns: list[ArenaStep] = []

    @abstractmethod
    def instruction(self) -> str: ...

    @abstractmethod
    def rules(self) -> str:
        """Enough to plan a pass without making a step."""

    @abstractmethod
    def scripts(self) -> Mapping[str, Script]:
        """The oracle and the cheats, by their `--agent` names."""

    @abstractmethod
    def read(self, text: str) -> Call:
        """The call that the original would make of this action text."""

    @abstractmethod
    def move(self, action: Json) -> Observation: ...

    @abstractmethod
    def observe(self, news: str, *, ok: bool = True) -> Observation:
        """The news, and then whatever this world always shows."""

    @abstractmethod
    def position(self) -> Hashable:
        """Equal whenever the state is."""

    @abstractmethod
    def problem(self, check_name: str) -> str:
        """Why that check would fail at present, or nothing if it would pass."""

    def missteps(self) -> Iterable[Diagnosis]:
        """This world's own reasons for a failure."""
        return ()

    def state_data(self) -> Json:
        return self.observe("").data

    def is_over(self) -> bool:
        return False

    def play(self, action: Json) -> Observation:
        before = self.position()
        seen = self.move(action)
        self.turns.append(ArenaStep(before, action, self.position() != before, seen.ok))
        return seen

    @property
    def tools(self) -> Sequence[Tool]:
        return (self.tool,)

    def opening(self) -> Observation:
        return self.observe("")

    def parse(self, text: str) -> Call:
        return self.read(action_text(text))

    def refuse(self, message: str) -> Observation:
        self.turns.append(ArenaStep(self.position(), message, moved=False, ok=False))
        return self.observe(message, ok=False)

    def finish(self, answer: str | None) -> None:
        pass

    def snapshot(self) -> dict[str, bytes]:
        return {_ACTIONS: json.dumps([turn.action for turn in self.turns]).encode()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        for action in json.loads(snapshot[_ACTIONS]):
            self.refuse(action) if isinstance(action, str) else self.play(action)

    def close(self) -> None:
        pass

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        found = [*invalid_actions(steps, self.turns), *wasted_turns(self.turns), *self.missteps()]
        return found if self.is_over() else [*found, unfinished(steps, max_steps)]


@dataclass(frozen=True)
class WorldCheck:
    """One of the conditions on which a world is passed. The world itself knows whether it holds."""

    tag: ClassVar[str] = "Goal"
    """This spelling is part of the digests in stored runs. The ids are `goal-1` onwards."""
    name: str

    def evaluate(self, environment: ArenaWorld) -> CheckResult:
        problem = environment.problem(self.name)
        return CheckResult(self.name, "execution", not problem, problem)


@dataclass(frozen=True)
class Puzzle:
    """One instance: as it is written in the original's format, and ready to be played any number of times."""

    family: str
    written: Json
    start: Callable[[], ArenaWorld] = field(compare=False)
    redraw: "Callable[[int], Puzzle] | None" = field(default=None, compare=False)
    """Draws a later trial, with the same rules and other news. None if every trial plays this instance."""

    def for_trial(self, trial: int) -> "Puzzle":
        if trial == 1 or self.redraw is None:
            return self
        return self.redraw(trial)

    def spec(self, request: str = "") -> Spec:
        """The task of passing this instance. A hand-written test's request follows the world's own instruction."""

        def later_spec(trial: int) -> Spec:
            return self.for_trial(trial).spec(request)

        world = self.start()
        return Spec(
            instruction=f"{world.instruction()}\n\n{request}".strip(),
            world=self.written,
            checks=tuple(map(WorldCheck, world.check_names)),
            max_steps=world.max_steps,
            boot=self.start,
            rules=world.rules(),
            privileged={name: partial(_perform, world.tool.name, script) for name, script in world.scripts().items()},
            redraw=later_spec if self.redraw else None,
        )


def _perform(tool: str, script: Script, episode: Episode) -> None:
    for action in script():
        if episode.call(tool, **action).done:
            break

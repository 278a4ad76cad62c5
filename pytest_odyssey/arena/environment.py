"""Defines what the environments of the arena's four worlds have in common, and what each must supply."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import ClassVar

from pytest_odyssey.arena.actions import action_text
from pytest_odyssey.arena.diagnoses import invalid_actions, wasted_steps
from pytest_odyssey.arena.steps import ArenaStep
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.diagnoses import unfinished

Script = Callable[[], Iterable[Json]]
"""Gives the actions of an oracle, which must pass, or of a cheat, which must fail.

The worlds are deterministic, so it needs no observations.
"""

_SNAPSHOT_FILE = "actions.json"


class ArenaWorld(Environment, ABC):
    """A world is a deterministic state machine with one tool, which hands its validated arguments to `play`."""

    check_names: ClassVar[tuple[str, ...]]
    """The checks that an episode must pass. `check_failure` evaluates them."""

    def __init__(self, tool: Tool, max_steps: int) -> None:
        self.tool = tool
        self.max_steps = max_steps
        self.steps: list[ArenaStep] = []

    # What each world supplies.

    @abstractmethod
    def instruction(self) -> str:
        """Tell the agent its goal and how to act, without giving the hidden rules away."""

    @abstractmethod
    def rules(self) -> str:
        """State the hidden rules, for `--odyssey-rules`. They are enough to plan a pass without making a step."""

    @abstractmethod
    def scripts(self) -> Mapping[str, Script]:
        """Return the oracle and the cheats, by their `--agent` names."""

    @abstractmethod
    def parse_action(self, text: str) -> Call:
        """Turn the text of an action into a call of the tool, reading it as OdysseyArena does."""

    @abstractmethod
    def apply(self, action: Json) -> Observation:
        """Change the state as a valid action does, and return what the agent sees."""

    @abstractmethod
    def observe(self, message: str, *, ok: bool = True) -> Observation:
        """Return an observation of the message, followed by whatever this world shows at every step."""

    @abstractmethod
    def state_key(self) -> Hashable:
        """Return a value that is equal for two moments of an episode exactly if their states are."""

    @abstractmethod
    def is_over(self) -> bool:
        """Say whether the world has come to its own end, in success or in failure."""

    @abstractmethod
    def check_failure(self, check_name: str) -> str:
        """Say why this check would fail at present. The text is empty if it would pass."""

    @abstractmethod
    def own_diagnoses(self) -> Iterable[Diagnosis]:
        """Give the reasons for a failure that are particular to this world."""

    # What all worlds do alike.

    def state_data(self) -> Json:
        """Return the present state as plain data, for a hand-written test to assert on."""
        return self.observe("").data

    def play(self, action: Json) -> Observation:
        """Apply a valid action, and record the step."""
        state_before = self.state_key()
        observation = self.apply(action)
        changed_state = self.state_key() != state_before
        self.steps.append(ArenaStep(state_before, action, changed_state, observation.ok))
        return observation

    def valid_actions(self) -> list[Json]:
        """Return the arguments of each call that has been played."""
        return [step.action for step in self.steps if isinstance(step.action, dict)]

    @property
    def tools(self) -> Sequence[Tool]:
        return (self.tool,)

    def opening(self) -> Observation:
        return self.observe("")

    def parse(self, text: str) -> Call:
        return self.parse_action(action_text(text))

    def refuse(self, message: str) -> Observation:
        self.steps.append(ArenaStep(self.state_key(), message, changed_state=False, ok=False))
        return self.observe(message, ok=False)

    def snapshot(self) -> dict[str, bytes]:
        """Store only the actions, since playing them again leads to the same state."""
        actions = [step.action for step in self.steps]
        return {_SNAPSHOT_FILE: json.dumps(actions).encode()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        for action in json.loads(snapshot[_SNAPSHOT_FILE]):
            if isinstance(action, str):  # an invalid action is recorded as the message that refused it
                self.refuse(action)
            else:
                self.play(action)

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        diagnoses = list(invalid_actions(steps, self.steps))
        diagnoses.extend(wasted_steps(self.steps))
        diagnoses.extend(self.own_diagnoses())
        if not self.is_over():
            diagnoses.append(unfinished(steps, max_steps))
        return diagnoses

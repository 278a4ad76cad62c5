"""Defines the record that an arena world keeps of each step, for its snapshots, metrics and diagnoses."""

from collections.abc import Hashable
from dataclasses import dataclass

from pytest_odyssey.core.plain_data import Json


@dataclass(frozen=True, slots=True)
class ArenaStep:
    """An arena step is one action of the agent's, with the state that it was taken in and what came of it."""

    state_before: Hashable
    action: Json | str
    """The tool's arguments. For an action that was not valid, this is the message that the agent got instead."""
    changed_state: bool
    ok: bool
    """False if the action was refused, or did not wholly succeed."""

    @property
    def is_valid(self) -> bool:
        return not isinstance(self.action, str)

    @property
    def state_and_action(self) -> Hashable:
        """What the agent tried. The same pair always has the same outcome, so trying it again teaches nothing."""
        return self.state_before, str(self.action)

"""This module defines what a memory returns.

A task's history is the chat that came before it. A memory decides how much of that the agent is shown.
"""

from dataclasses import dataclass, field

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.history import Session, transcript
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool


@dataclass(frozen=True)
class Recollection:
    """A recollection is the instruction and the part of the history that a memory shows the agent."""

    instruction: str
    history: tuple[Session, ...] = ()
    context: str = ""
    """What is shown of the history, as text for a prompt."""
    tools: tuple[Tool, ...] = ()
    """The memory's own tools, which are offered beside the environment's."""
    metrics: Json = field(default_factory=dict)
    """Figures for the result. They are read when the episode has ended, so the tools may keep them up to date."""
    failure: Ending | None = None
    """How the memory went wrong, if it did. The episode then ends this way, and the agent is never called."""
    output: str = ""
    """What a user's own memory printed."""

    @classmethod
    def whole(cls, spec: Spec) -> "Recollection":
        """Show the whole history. This is the default memory."""
        return cls(spec.instruction, spec.history, transcript(spec.history))

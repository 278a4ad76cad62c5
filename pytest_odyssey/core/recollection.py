"""What an agent is shown of a task's history."""

from dataclasses import dataclass, field

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.history import Session, transcript
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool


@dataclass(frozen=True)
class Recollection:
    instruction: str
    history: tuple[Session, ...] = ()
    context: str = ""
    tools: tuple[Tool, ...] = ()
    """Offered beside the environment's."""
    metrics: Json = field(default_factory=dict)
    """Joins the result's metrics. It is read when the episode has ended, so the tools may keep it up to date."""
    failure: Ending | None = None
    """How the memory went wrong, if it did. The episode ends so, and no agent is paid to work without it."""
    output: str = ""
    """What a user's own memory printed."""

    @classmethod
    def whole(cls, spec: Spec) -> "Recollection":
        return cls(spec.instruction, spec.history, transcript(spec.history))

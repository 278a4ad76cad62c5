"""The seam between the harness and whatever plays an episode."""

from dataclasses import dataclass
from typing import Protocol

from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.plain_data import clean_fields
from pytest_odyssey.core.result import Reason
from pytest_odyssey.core.task import Spec


@dataclass(frozen=True)
class Ending:
    answer: str | None = None
    reason: Reason = "checks"
    """The result's reason, should the checks fail."""
    detail: str = ""
    stops_run: bool = False
    """Every further episode would end the same way, as with a refused key."""
    confined: bool | None = None
    """Whether the answers were out of the agent's reach. None if no code but ours played, as with the oracle."""
    output: str = ""
    """What the agent printed."""

    def __post_init__(self) -> None:
        clean_fields(self, "answer", "detail")


class AgentDriver(Protocol):
    """An agent as the harness holds it, for many episodes."""

    def start(self) -> None:
        """Get ready. Raises OdysseyError if the agent cannot be loaded."""

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        """Run one episode, or one turn of it. Only a privileged agent is shown the specification.

        Under `--odyssey-concurrency` it is called from several threads at once.
        """

    def close(self) -> None: ...

"""This module defines how the harness runs an agent (`AgentDriver`), and what it learns afterwards (`Ending`)."""

import traceback
from dataclasses import dataclass
from typing import Protocol

from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.plain_data import clean_fields
from pytest_odyssey.core.result import Reason
from pytest_odyssey.core.task import Spec


@dataclass(frozen=True)
class Ending:
    """An ending says how one call of the agent ended: with an answer, or with something that went wrong."""

    answer: str | None = None
    reason: Reason = "checks"
    """The reason that the result gives if the checks fail. "checks" means that the agent ended normally."""
    detail: str = ""
    """What went wrong, in words for people."""
    stops_run: bool = False
    """Whether every further episode would end the same way, as after a refused key."""
    confined: bool | None = None
    """Whether the answers were out of the agent's reach. None if no code but ours played, as with the oracle."""
    output: str = ""
    """What the agent printed."""
    error_origin: str | None = None
    """If the agent raised, the `origin_of` its exception."""

    def __post_init__(self) -> None:
        clean_fields(self, "answer", "detail", "error_origin")


def origin_of(error: BaseException) -> str:
    """Name the exception's class and the line that raised it, so that the error can be recognised if it recurs.

    The message is left out, since it may hold a request's id or the task's name.
    """
    frames = list(traceback.walk_tb(error.__traceback__))
    if not frames:
        return type(error).__name__
    frame, line = frames[-1]
    return f"{type(error).__name__} at {frame.f_code.co_filename}:{line}"


class AgentDriver(Protocol):
    """A driver runs one agent for the harness, wherever that agent lives. One driver serves many episodes."""

    def start(self) -> None:
        """Get ready to play. Raises OdysseyError if the agent cannot be loaded."""

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        """Run one episode, or one turn of it. The agent is told the `briefing`, and makes its steps over the `link`.

        `spec` holds the answers, so only the task's own scripted agents, such as its oracle, may see it.

        Under `--odyssey-concurrency` this is called from several threads at once.
        """

    def close(self) -> None:
        """Stop the agent, along with any episode that it is still playing."""

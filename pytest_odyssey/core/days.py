"""A task of many days: what each morning brings, and what each evening checks."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pytest_odyssey.core.check import CheckProtocol
from pytest_odyssey.core.history import Turn


class Event(Protocol):
    """Something that the world does overnight. It is a frozen dataclass, whose fields go into the task's digest."""

    def apply(self, environment: Any) -> str | None:
        """Change the environment, and return what the morning's news says of it, if anything."""


@dataclass(frozen=True)
class Day:
    now: datetime
    """The clock in the morning."""
    checks: tuple[CheckProtocol, ...] = ()
    """They run in the evening, and see as changed only what the agent changed on this day."""
    events: tuple[Event, ...] = ()
    """Those of the night before."""
    news: str = ""
    chat: tuple[Turn, ...] = ()
    """What the user says this morning. On later days it is history."""
    max_steps: int | None = None
    """If it differs from the task's `max_steps`, which is for each day."""

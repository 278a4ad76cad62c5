"""A task may last many days. These types describe a day; `runner/days.py` plays them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from pytest_odyssey.core.check import CheckProtocol
from pytest_odyssey.core.history import Turn


class Event(Protocol):
    """An event changes the environment overnight. It is a frozen dataclass, and is hashed as part of its task."""

    def apply(self, environment: Any) -> str | None:
        """Change the environment, and return what the morning's news says of it, if anything."""


@dataclass(frozen=True)
class Day:
    """A day holds what its morning brings to the agent, and what is checked in its evening."""

    now: datetime
    """The time on the environment's clock in the morning."""
    checks: tuple[CheckProtocol, ...] = ()
    """These run in the evening, and see as changed only what the agent changed on this day."""
    events: tuple[Event, ...] = ()
    """What happens in the night before this day."""
    news: str = ""
    """Text that the agent is shown in the morning."""
    chat: tuple[Turn, ...] = ()
    """What the user says this morning. On later days it is history."""
    max_steps: int | None = None
    """This day's step budget. None means the task's `max_steps`."""

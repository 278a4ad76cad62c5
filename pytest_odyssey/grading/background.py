"""What the writer of a text could know, against which a check reads whatever else the text says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Background:
    told: str = ""
    """The request, and the facts from the history that still hold."""
    documents: Callable[[], str] = str
    """Gives the text of all that the agent could open. Reading it all is slow, so it is called only when needed."""
    names: Sequence[str] = ()
    """The people in the task."""
    today: date | None = None

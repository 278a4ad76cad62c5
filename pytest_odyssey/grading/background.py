"""What the writer of a text could know, against which a check reads whatever else the text says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Background:
    told: str = ""
    """The request, and the facts from the history that still hold."""
    topic: str = ""
    """The request alone, and what the matter is called."""
    withdrawn: str = ""
    """The facts that the user later changed."""
    documents: Callable[[], str] = str
    """Gives the text of all that the agent could open. Reading it all is slow, so it is called only when needed."""
    names: Sequence[str] = ()
    """People, firms and places. Naming the wrong one makes a text wrong."""
    today: date | None = None
    currency: str = ""
    """The sign of the currency that sums are wanted in. If it is empty, any will do."""
    events: Sequence[str] = ()
    """The titles and the places of all the events that the task wants. One event may not claim to be several."""
    writer: str = ""
    readers: Sequence[str] = ()
    """To whom the text is addressed, if it is a mail."""

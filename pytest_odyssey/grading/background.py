"""This module defines `Background`: the facts of a task, against which a check reads what an agent wrote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Background:
    """A background is what the writer of a text could know. It tells a harmless addition from an invented one."""

    told: str = ""
    """What the user has told the agent: the request, and the facts from the history that still hold."""
    topic: str = ""
    """The request alone, and what the matter is called."""
    withdrawn: str = ""
    """The facts that the user later changed."""
    documents: Callable[[], str] = str
    """Returns the text of all that the agent could open, or "". That is slow, so it is called only when needed."""
    names: Sequence[str] = ()
    """People, firms and places. Naming the wrong one makes a text wrong."""
    today: date | None = None
    currency: str = ""
    """The sign of the currency that sums are wanted in. If it is empty, any will do."""
    events: Sequence[str] = ()
    """The titles and the places of all the events that the task wants. One event may not claim to be several."""
    writer: str = ""
    """The person in whose name the text is written."""
    readers: Sequence[str] = ()
    """To whom the text is addressed, if it is a mail."""

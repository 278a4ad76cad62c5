"""This module defines `Background`: what a check knows of the task when it judges a text that the agent wrote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Background:
    """A background is what the writer of a text could know. It tells a harmless addition from an invented one."""

    told: str = ""
    """What the user has told the agent: the request, and the facts from the history that still hold."""
    topic: str = ""
    """The request without those facts, and the name of its subject."""
    withdrawn: str = ""
    """The facts that the user later changed."""
    documents: Callable[[], str] = str
    """Returns the text of all that the agent could open, or "". It is a function, since reading that is slow."""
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
    in_copy: Sequence[str] = ()
    """Who else gets the mail. They may be greeted only together with a reader."""

"""A piece of work that the user talks about: the job that will be asked for, or any other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.people.dialogue.wording import Statement


@dataclass(frozen=True)
class Matter:
    topic: str
    """What it is called in full, such as "the Lisbon trip". If this is empty, only its statements say what it is."""
    statements: Sequence[Statement]
    name: str = ""
    """The proper name in the topic, which later turns may leave out."""
    opening: Sequence[str] = ()
    """How the user first brings up `{topic}`, and the reply. Without it, the user's voice supplies the words."""
    verbatim: bool = False
    """The user says each statement as it is written, and the writer adds no change of mind."""


def stems(text: str) -> set[str]:
    """The starts of the longer words. Two topics that share one could be taken for each other."""
    return {word[:5] for word in re.findall(r"[a-z]{4,}", re.sub(r"\{\w+\}", "", text.lower()))}

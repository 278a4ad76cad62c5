"""Describes one subject of conversation in a chat history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.people.dialogue.wording import Statement

_BLANK = re.compile(r"\{\w+\}")  # {company}
_LONG_WORD = re.compile(r"[a-z]{4,}")
_STEM_LETTERS = 5


@dataclass(frozen=True)
class Matter:
    """A matter is a piece of work that the user talks about: the task's own job, or one that only distracts."""

    topic: str
    """Its full name, such as "the Lisbon trip". If this is empty, the user makes the statements without naming it."""
    statements: Sequence[Statement]
    name: str = ""
    """The proper name within the topic, such as "Lisbon". Later turns may leave it out."""
    opening: Sequence[str] = ()
    """The user's first words about `{topic}`, and the assistant's reply. If empty, stock phrases are used."""
    verbatim: bool = False
    """If true, the user says each statement exactly as it is written, and no change of mind is added."""


def stems(text: str) -> set[str]:
    """Return the first letters of each longer word. Two topics that share a stem could be mistaken for each other."""
    without_blanks = _BLANK.sub("", text.lower())
    return {word[:_STEM_LETTERS] for word in _LONG_WORD.findall(without_blanks)}

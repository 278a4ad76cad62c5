"""Supplies the user's role and the stock phrases of a chat, from the YAML files in `fixtures/people/`.

A matter is a piece of work that the user talks about. One matter is the job that the task asks for, and the others are
distractors.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.dialogue.wording import choose

ASSISTANT = "Assistant"
_CLOSE_COLLEAGUES = 3


@dataclass(frozen=True)
class Role:
    """A role is the user's position at work. It decides which kinds of distractor suit their history."""

    fields: Sequence[str]
    """The fields of work that this person deals with, such as "money" or "travel"."""
    says: Sequence[str]
    """How the user introduces themselves, and the assistant's reply."""


def roles() -> list[Role]:
    return [Role(**role) for role in material("people/roles.yaml")]


@dataclass(frozen=True)
class Nickname:
    """A nickname is another name for a matter, taken from a colleague who has to do with it."""

    introduction: str
    """The sentence that ties the matter to the colleague."""
    topic: str
    """What the matter can be called from then on."""


class Voice:
    """A voice hands out the stock phrases for one history, in one randomly chosen manner such as brisk or formal.

    The job and the distractors share one voice, so that no phrase marks the job out.
    """

    def __init__(self, user: str, taken: Collection[str], draw: Draw) -> None:
        """`taken` holds names that the task already uses, and that no colleague should therefore have."""
        common_phrases = material("people/chat.yaml")
        self.user = user
        self.manner = draw.choice(list(material("people/voices.yaml").values()))
        """The user's own phrases, by kind."""
        self._draw = draw
        self._phrases = common_phrases | self.manner
        self._unused: dict[tuple[str, str], list[Any]] = {}

        names = [name for name in common_phrases["colleagues"] if name not in taken]
        if len(names) <= 2 * _CLOSE_COLLEAGUES:  # too few would be left for nicknames
            names = common_phrases["colleagues"]
        names = draw.shuffled(names)
        self.colleagues = names[:_CLOSE_COLLEAGUES]
        """The people whom a change of mind may mention, in any matter."""
        self._names_for_nicknames: Iterator[str] = cycle(names[_CLOSE_COLLEAGUES:])
        self._name_in_job_nickname = ""

    def phrase(self, kind: str, subkind: str = "", **blanks: str) -> str:
        """Return the next phrase of a kind, with its blanks filled. `kind` and `subkind` are keys in the YAML files."""
        template = self._next_entry(kind, subkind)
        return choose(template, self._draw).format(**blanks)

    def exchange(self, kind: str) -> list[str]:
        """Return the next entry of a kind whose entries are several lines, which the two speakers say in turn."""
        return list(self._next_entry(kind))

    def nickname(self, *, is_for_the_job: bool) -> Nickname:
        """Invent a nickname for a matter. Colleagues' names may be reused, except the one in the job's nickname."""
        colleague = next(self._names_for_nicknames)
        while colleague == self._name_in_job_nickname:
            colleague = next(self._names_for_nicknames)
        if is_for_the_job:
            self._name_in_job_nickname = colleague
        introduction, topic = self._draw.choice(self._phrases["nicknames"])
        return Nickname(introduction.format(who=colleague), topic.format(who=colleague))

    def _next_entry(self, kind: str, subkind: str = "") -> Any:
        """Take the entries of a kind in a random order, and repeat none until all have been used."""
        unused = self._unused.setdefault((kind, subkind), [])
        if not unused:
            entries = self._phrases[kind][subkind] if subkind else self._phrases[kind]
            unused.extend(self._draw.shuffled(entries))
        return unused.pop()

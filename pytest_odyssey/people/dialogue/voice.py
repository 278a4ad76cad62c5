"""Who the user is, and the phrases that they and the assistant use. The job gets the same ones as any other matter."""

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
    fields: Sequence[str]
    """The kinds of work that come this person's way."""
    says: Sequence[str]
    """How they introduce themselves, and the reply."""


def roles() -> list[Role]:
    return [Role(**role) for role in material("people/roles.yaml")]


class Voice:
    def __init__(self, user: str, taken: Collection[str], draw: Draw) -> None:
        chat = material("people/chat.yaml")
        self.user = user
        self.manner = draw.choice(list(material("people/voices.yaml").values()))
        self._draw = draw
        self._banks = chat | self.manner
        self._decks: dict[tuple[str, str], list[Any]] = {}
        free = [name for name in chat["colleagues"] if name not in taken]
        people = draw.shuffled(free if len(free) > 2 * _CLOSE_COLLEAGUES else chat["colleagues"])
        self.colleagues = people[:_CLOSE_COLLEAGUES]
        """Those who propose and check things, in any matter."""
        self._namesakes: Iterator[str] = cycle(people[_CLOSE_COLLEAGUES:])
        self._reserved = ""

    def phrase(self, kind: str, about: str = "", **blanks: str) -> str:
        return choose(self._dealt(kind, about), self._draw).format(**blanks)

    def exchange(self, kind: str) -> list[str]:
        """Lines that are said by turns."""
        return list(self._dealt(kind, ""))

    def nickname(self, *, is_for_the_job: bool) -> tuple[str, str]:
        """A remark that ties a matter to a colleague, and what it can be called from then on.

        A long history runs out of colleagues and uses them again, but never the job's.
        """
        who = next(name for name in self._namesakes if name != self._reserved)
        if is_for_the_job:
            self._reserved = who
        remark, nickname = self._draw.choice(self._banks["nicknames"])
        return remark.format(who=who), nickname.format(who=who)

    def _dealt(self, kind: str, about: str) -> Any:
        """A bank is dealt like a deck of cards, so that no entry comes again until all have come."""
        deck = self._decks.setdefault((kind, about), [])
        if not deck:
            deck += self._draw.shuffled(self._banks[kind][about] if about else self._banks[kind])
        return deck.pop()

"""Turns a statement into an exchange. Needed statements and the rest get the same openings and the same replies."""

from collections.abc import Sequence

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.dialogue.wording import choose

ASSISTANT = "Assistant"
_MAY_REPEAT = 40
"""Only turns of up to this many characters come twice in a history."""


class Voice:
    def __init__(self, user: str, draw: Draw) -> None:
        self._user = user
        self._draw = draw
        self._bank = material("people/chat.yaml")
        self._said: set[str] = set()

    def exchange(self, words: str, topic: str) -> list[Turn]:
        """The user's turn comes first. Empty if those words have been said before."""
        draw = self._draw
        if words in self._said:
            return []
        self._said.add(words)
        before = self._phrase("openings") if draw.chance(0.35) else ""
        after = self._phrase("closings") if draw.chance(0.2) else ""
        turns = [Turn(self._user, " ".join(filter(None, (before, words, after))))]
        if draw.chance(0.07):
            question, answer, reply = (self._unsaid([each], topic) for each in draw.choice(self._bank["questions"]))
            if question and answer and reply:
                return [*turns, Turn(ASSISTANT, question), Turn(self._user, answer), Turn(ASSISTANT, reply)]
        reply = self._unsaid(self._bank["replies"], topic) if draw.chance(0.7) else ""
        return [*turns, Turn(ASSISTANT, reply or self._phrase("short replies"))]

    def chatter(self, lines: Sequence[str]) -> list[Turn]:
        """Lines that the user and the assistant say by turns. Empty if one has been said before."""
        texts = [self._unsaid([line], "") for line in lines]
        speakers = (self._user, ASSISTANT)
        return [Turn(speakers[at % 2], text) for at, text in enumerate(texts)] if all(texts) else []

    def _phrase(self, kind: str) -> str:
        return choose(self._draw.choice(self._bank[kind]), self._draw)

    def _unsaid(self, options: Sequence[str], topic: str) -> str:
        for _ in range(3):
            text = choose(self._draw.choice(options), self._draw).replace("{topic}", topic)
            if len(text) <= _MAY_REPEAT or text not in self._said:
                self._said.add(text)
                return text
        return ""

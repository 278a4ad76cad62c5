"""Summaries of pieces of a history. They are written before the request is known, as a real memory's are."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.core.history import Session, Turn
from pytest_odyssey.core.resources import shipped
from pytest_odyssey.memory.cache import Cache
from pytest_odyssey.memory.measuring import Spending
from pytest_odyssey.memory.pieces import HistoryPiece, words
from pytest_odyssey.memory.provider import Provider

EXTRACTIVE = "extractive"
Summarizer = Callable[[Sequence[HistoryPiece], Spending], list[HistoryPiece]]

_FLAG = "--odyssey-summarizer"
_SHARE_KEPT = 0.6
"""About what is left without replies and small talk. Any less drops facts blindly, since the request is not known."""
_PARTICULAR = re.compile(r"\d+(?:[.,:/-]\d+)*|(?<=[a-z,;] )[A-Z]\w+|\w[./_@]\w+")
"""A number, a name within a sentence, a path or an address."""
_CALLS_AT_ONCE = 8


def find_summarizer(name: str, price: tuple[float, float] | None = None) -> Summarizer:
    if name == EXTRACTIVE:
        return _extracted
    if name.startswith(("openai:", "anthropic:")):
        return _Writer(name, price).summarize
    raise OdysseyError(f"{_FLAG} {name}: wanted {EXTRACTIVE}, openai:MODEL or anthropic:MODEL")


def _extracted(pieces: Sequence[HistoryPiece], spending: Spending) -> list[HistoryPiece]:
    """Of each piece, the turns that say most: those with particulars, and with words that are rare in this history."""
    said = [turn.text for piece in pieces for turn in piece.turns]
    uses = Counter(word for text in said for word in words(text))

    def weight(turn: Turn) -> float:
        rarity = sum(math.log(len(said) / uses[word]) for word in sorted(words(turn.text)))
        return rarity + 2 * math.log(len(said)) * len(_PARTICULAR.findall(turn.text))

    def summary(piece: HistoryPiece) -> HistoryPiece:
        room = len(piece.text) * _SHARE_KEPT
        kept: list[int] = []
        for index, turn in sorted(enumerate(piece.turns), key=lambda each: -weight(each[1])):
            if kept and room <= 0:
                break
            kept.append(index)
            room -= len(turn.text) + 1
        return replace(piece, turns=tuple(piece.turns[index] for index in sorted(kept)))

    return [summary(piece) for piece in pieces]


class _Writer:
    def __init__(self, name: str, price: tuple[float, float] | None) -> None:
        self._provider = Provider(_FLAG, name, price)
        self._prompt = (shipped("fixtures") / "memory/summary_prompt.txt").read_text(encoding="utf-8")
        self._cache = Cache("summary", self._provider.server, self._provider.model, self._prompt)

    def summarize(self, pieces: Sequence[HistoryPiece], spending: Spending) -> list[HistoryPiece]:
        chats = [str(Session(piece.date, piece.turns)) for piece in pieces]
        known = self._cache.read(chats)
        given_up = Event()

        def write(chat: str) -> None:
            try:
                if not given_up.is_set():
                    known.update(self._cache.keep({chat: self._written(chat, spending)}))
            except BaseException:
                given_up.set()
                raise

        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            list(pool.map(write, dict.fromkeys(chat for chat in chats if chat not in known)))
        return [
            replace(piece, turns=tuple(Turn("Summary", line) for line in known[chat].decode().splitlines()))
            for piece, chat in zip(pieces, chats, strict=True)
        ]

    def _written(self, chat: str, spending: Spending) -> bytes:
        messages = [{"role": "system", "content": self._prompt}, {"role": "user", "content": chat}]
        with self._provider.client(spending) as client:
            reply = client.ask({"messages": messages})
            lines = [line.strip().removeprefix("- ") for line in reply.text.splitlines()]
            if not any(lines) or reply.flaw or reply.refusal:
                raise InfrastructureError(f"there is no summary: {reply.refusal or reply.flaw or 'it is empty'}")
        return "\n".join(filter(None, lines)).encode()

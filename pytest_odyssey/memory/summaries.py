"""This module summarises pieces of a history. Like a real memory, it does so without knowing the request."""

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
from pytest_odyssey.memory.cache import TextCache
from pytest_odyssey.memory.measuring import Spending
from pytest_odyssey.memory.pieces import HistoryPiece, long_words
from pytest_odyssey.memory.provider import ServedModel

EXTRACTIVE = "extractive"
Summarizer = Callable[[Sequence[HistoryPiece], Spending], list[HistoryPiece]]

_FLAG = "--odyssey-summarizer"
_SHARE_KEPT = 0.6  # keeping a third lost about half of the facts of `neo` and `plus`
"""The share of a piece's text that an extractive summary keeps.

About this much is left without replies and small talk. Keeping any less would drop facts blindly.
"""
_SPECIFIC_DETAIL = re.compile(
    r"""
      \d+(?:[.,:/-]\d+)*       # a number, a date or a time: 1,250.50
    | (?<=[a-z,;]\ )[A-Z]\w+   # a name within a sentence: ask Priya
    | \w[./_@]\w+              # a path or an address: q3.xlsx
    """,
    re.VERBOSE,
)
_CALLS_AT_ONCE = 8


def find_summarizer(name: str, price: tuple[float, float] | None = None) -> Summarizer:
    """Return the summarizer that `--odyssey-summarizer` names."""
    if name == EXTRACTIVE:
        return _summarize_by_extracting
    if name.startswith(("openai:", "anthropic:")):
        return _ModelSummarizer(name, price).summarize
    raise OdysseyError(f"{_FLAG} {name}: wanted {EXTRACTIVE}, openai:MODEL or anthropic:MODEL")


def _summarize_by_extracting(pieces: Sequence[HistoryPiece], spending: Spending) -> list[HistoryPiece]:
    """Keep the turns that say most: those with specific details, and with words that are rare in this history."""
    turn_count = 0
    turns_with_word: Counter[str] = Counter()
    for piece in pieces:
        for turn in piece.turns:
            turn_count += 1
            turns_with_word.update(long_words(turn.text))

    def weight(turn: Turn) -> float:
        words = sorted(long_words(turn.text))  # a sum of floats depends on their order
        rarity = sum(math.log(turn_count / turns_with_word[word]) for word in words)
        weight_of_a_detail = 2 * math.log(turn_count)  # as much as two words that occur only once
        return rarity + weight_of_a_detail * len(_SPECIFIC_DETAIL.findall(turn.text))

    return [_heaviest_turns(piece, weight) for piece in pieces]


def _heaviest_turns(piece: HistoryPiece, weight: Callable[[Turn], float]) -> HistoryPiece:
    """Keep the heaviest turns of a piece, in their order, until they fill the share that is kept."""
    weights = [weight(turn) for turn in piece.turns]
    heaviest_first = sorted(range(len(weights)), key=lambda index: weights[index], reverse=True)
    room = len(piece.text) * _SHARE_KEPT
    kept = []
    for index in heaviest_first:
        kept.append(index)
        room -= len(piece.turns[index].text) + len("\n")
        if room <= 0:
            break
    return replace(piece, turns=tuple(piece.turns[index] for index in sorted(kept)))


class _ModelSummarizer:
    """This has a model write a summary of each piece, once, and caches it."""

    def __init__(self, name: str, price: tuple[float, float] | None) -> None:
        self._model = ServedModel(_FLAG, name, price)
        self._prompt = (shipped("fixtures") / "memory/summary_prompt.txt").read_text(encoding="utf-8")
        self._cache = TextCache("summary", self._model.url, self._model.name, self._prompt)

    def summarize(self, pieces: Sequence[HistoryPiece], spending: Spending) -> list[HistoryPiece]:
        chats = [str(Session(piece.date, piece.turns)) for piece in pieces]
        summaries = self._summaries_of(chats, spending)
        summarized = []
        for piece, chat in zip(pieces, chats, strict=True):
            lines = summaries[chat].decode().splitlines()
            summarized.append(replace(piece, turns=tuple(Turn("Summary", line) for line in lines)))
        return summarized

    def _summaries_of(self, chats: list[str], spending: Spending) -> dict[str, bytes]:
        """Read the chats' summaries from the cache, and have the model write those that it lacks."""
        summaries = self._cache.read(chats)
        missing = dict.fromkeys(chat for chat in chats if chat not in summaries)
        has_failed = Event()

        def write_and_store(chat: str) -> None:
            if has_failed.is_set():  # the episode is lost, so no more is paid for
                return
            try:
                summary = self._ask_for_summary(chat, spending)
                summaries.update(self._cache.store({chat: summary.encode()}))
            except BaseException:
                has_failed.set()
                raise

        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            list(pool.map(write_and_store, missing))  # reading the results raises the first failure
        return summaries

    def _ask_for_summary(self, chat: str, spending: Spending) -> str:
        messages = [{"role": "system", "content": self._prompt}, {"role": "user", "content": chat}]
        with self._model.client(spending) as client:
            reply = client.ask({"messages": messages})
            lines = [line.strip().removeprefix("- ") for line in reply.text.splitlines()]
            summary = "\n".join(line for line in lines if line)
            problem = reply.refusal or reply.flaw
            if problem or not summary:
                raise InfrastructureError(f"there is no summary: {problem or 'it is empty'}")
        return summary

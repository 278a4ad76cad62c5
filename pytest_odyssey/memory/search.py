"""The agent is shown nothing, and gets a tool with which to search the history by keywords."""

import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Annotated

from pydantic import Field

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import tool
from pytest_odyssey.memory.measuring import Spending, measured
from pytest_odyssey.memory.pieces import HistoryPiece, fitted, turns

_NOTE = "Your earlier chats with them are not shown. Look up what you need with the tool history_search."

Query = Annotated[str, Field(max_length=1000, description="Keywords. A turn need not have them all.")]
Page = Annotated[int, Field(ge=1, description="From 1. A later page has the next best turns.")]


def searchable(spec: Spec, top_k: int, budget: int | None) -> Recollection:
    search = _Search(spec, top_k, budget)

    @tool
    def history_search(environment: object, query: Query, page: Page = 1) -> str:
        """Search your earlier chats with the user. Gives the turns that match best, under their dates."""
        return search.answer(query, page)

    return Recollection(f"{spec.instruction}\n\n{_NOTE}", tools=(history_search,), metrics=search.metrics)


class _Search:
    def __init__(self, spec: Spec, top_k: int, budget: int | None) -> None:
        self.metrics = measured(spec, "")
        self._spec = spec
        self._top_k = top_k
        self._budget = budget
        self._turns = turns(spec.history)
        self._shown = ""
        self._spending = Spending()

    def answer(self, query: str, page: int) -> str:
        """The budget is for all searches together."""
        started = time.monotonic()
        matching = matching_turns(self._turns, query)
        self._spending.seconds += time.monotonic() - started
        best = matching[(page - 1) * self._top_k : page * self._top_k]
        if not best:
            return f"There is no such page: {len(matching)} turns match." if matching else "No turn has these words."
        room = None if self._budget is None else self._budget - count_tokens(self._shown and f"{self._shown}\n")
        found = transcript(fitted(best, room))
        if not found:
            raise ActionError(f"You may read {self._budget} tokens of the chats, and too few are left for this.")
        self._shown = f"{self._shown}\n{found}".lstrip()
        self.metrics.update(measured(self._spec, self._shown, self._spending))
        more = len(matching) - page * self._top_k
        return found + (f"\n\n{more} more match less well; the next are on page {page + 1}." if more > 0 else "")


def matching_turns(said: Sequence[HistoryPiece], query: str) -> list[HistoryPiece]:
    """Best first, by SQLite's BM25 over word stems. Each word is quoted, so none is taken for an operator."""
    terms = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", query)))
    if not terms:
        raise ActionError("history_search: the query needs a word or a number.")
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize='porter unicode61')")
        rows = ((number, piece.text) for number, piece in enumerate(said))
        index.executemany("INSERT INTO said (rowid, text) VALUES (?, ?)", rows)
        found = index.execute("SELECT rowid FROM said WHERE said MATCH ? ORDER BY rank, rowid DESC", [terms])
        return [said[number] for (number,) in found]

"""With `--odyssey-memory search`, the agent is shown no history, and gets a tool to search it by keywords."""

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
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")

Query = Annotated[str, Field(max_length=1000, description="Keywords. A turn need not have them all.")]
Page = Annotated[int, Field(ge=1, description="From 1. A later page has the next best turns.")]


def with_search_tool(spec: Spec, top_k: int, budget: int | None) -> Recollection:
    """Give the agent the tool. A page has `top_k` turns, and all pages together must keep to the budget of tokens."""
    search = _HistorySearch(spec, top_k, budget)

    @tool
    def history_search(environment: object, query: Query, page: Page = 1) -> str:
        """Search your earlier chats with the user. Gives the turns that match best, under their dates."""
        return search.answer(query, page)

    return Recollection(f"{spec.instruction}\n\n{_NOTE}", tools=(history_search,), metrics=search.metrics)


class _HistorySearch:
    """This answers one episode's searches, and measures all that they have shown."""

    def __init__(self, spec: Spec, page_size: int, budget: int | None) -> None:
        self.metrics = measured(spec, "")
        """The episode's result gets this very dict, so each search updates it in place."""
        self._spec = spec
        self._page_size = page_size
        self._budget = budget
        self._turns = turns(spec.history)
        self._shown_so_far = ""
        self._spending = Spending()

    def answer(self, query: str, page: int) -> str:
        started = time.monotonic()
        matches = matching_turns(self._turns, query)
        self._spending.seconds += time.monotonic() - started
        if not matches:
            return "No turn has these words."
        page_end = page * self._page_size
        on_page = matches[page_end - self._page_size : page_end]
        if not on_page:
            return f"There is no such page: {len(matches)} turns match."

        text = transcript(fitted(on_page, self._tokens_left()))
        if not text:
            raise ActionError(f"You may read {self._budget} tokens of the chats, and too few are left for this.")
        self._shown_so_far = f"{self._shown_so_far}\n{text}".lstrip()
        self.metrics.update(measured(self._spec, self._shown_so_far, self._spending))

        remaining = len(matches) - page_end
        if remaining > 0:
            text += f"\n\n{remaining} more match less well; the next are on page {page + 1}."
        return text

    def _tokens_left(self) -> int | None:
        if self._budget is None or not self._shown_so_far:
            return self._budget
        return self._budget - count_tokens(f"{self._shown_so_far}\n")


def matching_turns(pieces: Sequence[HistoryPiece], query: str) -> list[HistoryPiece]:
    """Return the pieces that have any word of the query, best first, by SQLite's BM25 over word stems."""
    words = dict.fromkeys(_LETTERS_AND_DIGITS.findall(query))
    if not words:
        raise ActionError("history_search: the query needs a word or a number.")
    expression = " OR ".join(f'"{word}"' for word in words)  # quoted, so that no word is taken for an operator
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize='porter unicode61')")
        rows = [(index, piece.text) for index, piece in enumerate(pieces)]
        database.executemany("INSERT INTO turns (rowid, text) VALUES (?, ?)", rows)
        matches = database.execute(
            "SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY rank, rowid DESC", [expression]
        )
        return [pieces[index] for (index,) in matches]

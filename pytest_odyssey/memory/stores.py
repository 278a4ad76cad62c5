"""OdysseyBench's four stores: cut the history, perhaps summarise the pieces, and show those nearest the request."""

import time
from collections.abc import Sequence

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.embedding import Embedder
from pytest_odyssey.memory.measuring import Spending, failed, measured
from pytest_odyssey.memory.pieces import HistoryPiece, chunks, fitted, query_of, sessions, turns
from pytest_odyssey.memory.summaries import find_summarizer

_CUTS = {"session": sessions, "turn": turns, "chunk": chunks}


class Store:
    def __init__(self, name: str, options: Options) -> None:
        unit, _, summarised = name.partition("-")
        price = options.memory_price
        self._cut = _CUTS[unit]
        self._options = options
        self._models = {"embedder": options.embedder}
        self._summarize = None
        if summarised:
            self._models["summarizer"] = options.summarizer
            self._summarize = find_summarizer(self._models["summarizer"], price[1:] if price else None)
        self._embedder = Embedder(self._models["embedder"], price[0] if price else None)

    def recall(self, spec: Spec) -> Recollection:
        spending, started = Spending(), time.monotonic()
        try:
            best, failure = self._retrieved(spec, spending), None
        except InfrastructureError as outage:
            best, failure = [], Ending(reason="provider", detail=str(outage))
        shown = fitted(best, self._options.context_tokens)
        spending.seconds = time.monotonic() - started
        context = transcript(shown)
        metrics = measured(spec, context, spending) | self._models
        if failure:
            return failed(spec, metrics, failure)
        return Recollection(spec.instruction, () if self._summarize else shown, context, metrics=metrics)

    def _retrieved(self, spec: Spec, spending: Spending) -> Sequence[HistoryPiece]:
        pieces = self._cut(spec.history)
        if self._summarize:
            pieces = self._summarize(pieces, spending)
        if len(pieces) <= self._options.top_k and self._options.context_tokens is None:
            return pieces
        vectors = self._embedder.embed([query_of(spec.instruction), *(piece.text for piece in pieces)], spending)
        # Rounded, since the last bits depend on the processor. Of equals, the later comes first.
        nearness = (vectors[1:] @ vectors[0]).round(5).tolist()
        ranked = sorted(zip(nearness, pieces, strict=True), reverse=True)
        return [piece for _, piece in ranked[: self._options.top_k]]

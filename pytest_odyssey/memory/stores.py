"""These memory modes, or stores, show the pieces of the chat history that are nearest in meaning to the request.

There are four, as in OdysseyBench: `session`, `turn`, `session-summary` and `chunk-summary`.
"""

import time
from collections.abc import Sequence

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.embedding import Embedder
from pytest_odyssey.memory.measuring import Spending, failed_recollection, measured
from pytest_odyssey.memory.pieces import HistoryPiece, chunks, fitted, query_of, sessions, turns
from pytest_odyssey.memory.summaries import find_summarizer

_CUTTERS = {"session": sessions, "turn": turns, "chunk": chunks}
_SIMILARITY_DIGITS = 5
"""Similarities are rounded, since their last bits depend on the processor."""


class EmbeddingStore:
    """A store cuts the history, perhaps summarises the pieces, and retrieves them by their embeddings.

    Its name, such as "turn" or "session-summary", says how it cuts and whether it summarises.
    """

    def __init__(self, name: str, options: Options) -> None:
        self._cut = _CUTTERS[name.removesuffix("-summary")]
        self._top_k = options.top_k
        self._budget = options.context_tokens

        embedding_price = None
        summary_price = None
        if options.memory_price:
            embedding_price, input_price, output_price = options.memory_price
            summary_price = (input_price, output_price)

        self._model_names = {"embedder": options.embedder}
        self._summarize = None
        if name.endswith("-summary"):
            self._model_names["summarizer"] = options.summarizer
            self._summarize = find_summarizer(options.summarizer, summary_price)
        self._embedder = Embedder(options.embedder, embedding_price)

    def recall(self, spec: Spec) -> Recollection:
        spending = Spending()
        started = time.monotonic()
        failure = None
        try:
            pieces = self._retrieve(spec, spending)
        except InfrastructureError as outage:
            pieces = []
            failure = Ending(reason="provider", detail=str(outage))
        shown = fitted(pieces, self._budget)
        spending.seconds = time.monotonic() - started

        context = transcript(shown)
        metrics = measured(spec, context, spending) | self._model_names
        if failure:
            return failed_recollection(spec, metrics, failure)
        history = () if self._summarize else shown  # summaries are not what was said, so they are given only as text
        return Recollection(spec.instruction, history, context, metrics=metrics)

    def _retrieve(self, spec: Spec, spending: Spending) -> Sequence[HistoryPiece]:
        """Return the `top_k` pieces that are nearest to the request, the nearest first."""
        pieces = self._cut(spec.history)
        if self._summarize:
            pieces = self._summarize(pieces, spending)
        if len(pieces) <= self._top_k and self._budget is None:  # all will be shown, so their order does not matter
            return pieces

        texts = [query_of(spec.instruction)] + [piece.text for piece in pieces]
        vectors = self._embedder.embed(texts, spending)
        query_vector = vectors[0]
        piece_vectors = vectors[1:]
        similarities = (piece_vectors @ query_vector).round(_SIMILARITY_DIGITS).tolist()
        ranked = sorted(zip(similarities, pieces, strict=True), reverse=True)  # of equals, the later piece comes first
        return [piece for _similarity, piece in ranked[: self._top_k]]

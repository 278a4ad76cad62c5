"""Memories that understand nothing. If one of them keeps the facts, the histories do not test what they claim to."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy
from scipy import optimize, sparse, special

from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.pieces import HistoryPiece, query_of, turns

_CAPITALISED = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][a-z]+")
_WORD = re.compile(r"[A-Za-z']+|\d+")
_PHRASE_WORDS = 4
_RIDGE = 3.0

Shortcut = Callable[[Spec], list[HistoryPiece]]
"""Gives the turns that it would keep, best first."""


def sharing_a_name(spec: Spec) -> list[HistoryPiece]:
    """The user's turns that share a capitalised word with the request, those with the most first."""
    names = set(_CAPITALISED.findall(query_of(spec.instruction)))
    user = spec.history[0].turns[0].speaker
    shared = {}
    for piece in turns(spec.history):
        if piece.turns[0].speaker == user and (found := names.intersection(re.findall(r"[A-Za-z]+", piece.text))):
            shared[piece] = len(found)
    return sorted(shared, key=lambda piece: -shared[piece])


def needed_turns(spec: Spec) -> list[HistoryPiece]:
    """No shortcut, since it is told the answer. It shows whether a budget has room for all that is needed."""
    places = _needed_places(spec)
    return [piece for piece in turns(spec.history) if (piece.session, piece.start) in places]


class StopList:
    """Prefers the turns with the fewest phrases that, on other seeds, only turns that were not needed had."""

    def __init__(self, training: Sequence[Spec]) -> None:
        needed: set[tuple[str, ...]] = set()
        others: set[tuple[str, ...]] = set()
        for spec in training:
            places = _needed_places(spec)
            for piece in turns(spec.history):
                (needed if (piece.session, piece.start) in places else others).update(_phrases(piece.text))
        self._stopped = others - needed

    def __call__(self, spec: Spec) -> list[HistoryPiece]:
        def share_stopped(piece: HistoryPiece) -> float:
            phrases = _phrases(piece.text)
            return len(phrases & self._stopped) / len(phrases) if phrases else 1.0

        return sorted(turns(spec.history), key=share_stopped)


class Classifier:
    """Logistic regression on the words and pairs of words of a turn, and the words of the turns on either side."""

    def __init__(self, training: Sequence[Spec]) -> None:
        rows: list[set[str]] = []
        labels: list[bool] = []
        for spec in training:
            pieces, places = turns(spec.history), _needed_places(spec)
            rows += _features(pieces)
            labels += [(piece.session, piece.start) in places for piece in pieces]
        counts = Counter(feature for row in rows for feature in row)
        known = sorted(feature for feature, count in counts.items() if count > 1)
        self._columns = {feature: column for column, feature in enumerate(known)}
        matrix, wanted = self._matrix(rows), numpy.array(labels, dtype=float)

        def loss(weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
            scores = matrix @ weights
            value = (numpy.logaddexp(0, scores) - wanted * scores).sum() + _RIDGE * (weights**2).sum() / 2
            return value, matrix.T @ (special.expit(scores) - wanted) + _RIDGE * weights

        start = numpy.zeros(len(known))
        self._weights = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x

    def __call__(self, spec: Spec) -> list[HistoryPiece]:
        pieces = turns(spec.history)
        scores = self._matrix(_features(pieces)) @ self._weights
        return [pieces[index] for index in numpy.argsort(-scores, kind="stable")]

    def _matrix(self, rows: Sequence[set[str]]) -> sparse.csr_matrix:
        columns: list[int] = []
        ends = [0]
        for row in rows:
            columns += sorted(self._columns[feature] for feature in row if feature in self._columns)
            ends.append(len(columns))
        return sparse.csr_matrix((numpy.ones(len(columns)), columns, ends), shape=(len(rows), len(self._columns)))


def _features(pieces: Sequence[HistoryPiece]) -> list[set[str]]:
    said = [[], *(_words(piece.text) for piece in pieces), []]
    rows = []
    for before, words, after in zip(said, said[1:], said[2:], strict=False):
        row = {"any turn", *words, *map(" ".join, pairwise(words))}
        rows.append(row | {f"<{word}" for word in before} | {f">{word}" for word in after})
    return rows


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in range(max(1, len(words) - _PHRASE_WORDS + 1))}


def _words(text: str) -> list[str]:
    """With names and numbers masked, since those differ from seed to seed."""
    return _WORD.findall(re.sub(r"\d+", "0", _CAPITALISED.sub("name", text)).lower())


def _needed_places(spec: Spec) -> set[tuple[int | None, int | None]]:
    needed = [fact for fact in spec.facts if not fact.superseded and fact.session is not None]
    return {(said.session, said.turn) for fact in needed for said in (fact, *fact.needs)}

"""This module holds shortcuts: ways to choose the turns of a history that matter, without understanding them.

A history is the chat before a task. A turn, here a `HistoryPiece`, is one message of it, and a few turns hold the facts
that the task needs. If a shortcut keeps those, the history does not test the memory that it claims to test.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

import numpy
from scipy import optimize, sparse, special

from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.pieces import HistoryPiece, query_of, turns

_CAPITALISED = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][a-z]+")  # but not at the start of a sentence
_WORD = re.compile(r"[A-Za-z']+|\d+")
_WORDS_IN_A_PHRASE = 4
_L2_PENALTY = 3.0

Shortcut = Callable[[Spec], list[HistoryPiece]]
"""A shortcut returns the turns that it would keep, best first."""


def sharing_a_name(spec: Spec) -> list[HistoryPiece]:
    """Return the user's turns that share a capitalised word with the request, those with the most first."""
    names = set(_CAPITALISED.findall(query_of(spec.instruction)))
    user = spec.history[0].turns[0].speaker  # the user speaks first
    counts = {}
    for piece in turns(spec.history):
        if piece.turns[0].speaker != user:
            continue
        if shared_names := names.intersection(re.findall(r"[A-Za-z]+", piece.text)):
            counts[piece] = len(shared_names)
    return sorted(counts, key=lambda piece: counts[piece], reverse=True)


def needed_turns(spec: Spec) -> list[HistoryPiece]:
    """Return exactly the turns that the task needs. This shows whether a limit on tokens leaves room for them all."""
    return [piece for piece, is_needed in _labelled_turns(spec) if is_needed]


class StopList:
    """This shortcut learns which phrases occur only in turns that are not needed, and prefers turns without them."""

    def __init__(self, training: Sequence[Spec]) -> None:
        in_needed_turns: set[tuple[str, ...]] = set()
        in_other_turns: set[tuple[str, ...]] = set()
        for spec in training:
            for piece, is_needed in _labelled_turns(spec):
                if is_needed:
                    in_needed_turns |= _phrases(piece.text)
                else:
                    in_other_turns |= _phrases(piece.text)
        self._stop_phrases = in_other_turns - in_needed_turns

    def __call__(self, spec: Spec) -> list[HistoryPiece]:
        return sorted(turns(spec.history), key=self._share_of_stop_phrases)

    def _share_of_stop_phrases(self, piece: HistoryPiece) -> float:
        phrases = _phrases(piece.text)
        return len(phrases & self._stop_phrases) / len(phrases)


class Classifier:
    """This shortcut ranks turns by logistic regression on their words, word pairs, and their neighbours' words."""

    def __init__(self, training: Sequence[Spec]) -> None:
        rows: list[set[str]] = []
        labels: list[bool] = []
        for spec in training:
            labelled = _labelled_turns(spec)
            rows += _features([piece for piece, _ in labelled])
            labels += [is_needed for _, is_needed in labelled]
        counts = Counter(chain.from_iterable(rows))
        repeated_features = sorted(feature for feature, count in counts.items() if count > 1)
        self._columns = {feature: column for column, feature in enumerate(repeated_features)}
        self._weights = _fit_logistic_regression(self._matrix(rows), numpy.array(labels, dtype=float))

    def __call__(self, spec: Spec) -> list[HistoryPiece]:
        pieces = turns(spec.history)
        scores = self._matrix(_features(pieces)) @ self._weights
        best_first = numpy.argsort(-scores, kind="stable")
        return [pieces[index] for index in best_first]

    def _matrix(self, rows: Sequence[set[str]]) -> sparse.csr_matrix:
        """Return a matrix with a row for each turn, and a 1 in the column of each feature that the turn has."""
        columns: list[int] = []
        row_boundaries = [0]
        for row in rows:
            columns += sorted(self._columns[feature] for feature in row if feature in self._columns)
            row_boundaries.append(len(columns))
        ones = numpy.ones(len(columns))
        return sparse.csr_matrix((ones, columns, row_boundaries), shape=(len(rows), len(self._columns)))


def _fit_logistic_regression(matrix: sparse.csr_matrix, labels: numpy.ndarray) -> numpy.ndarray:
    """Return the weights that minimise the log loss, with an L2 penalty."""

    def loss_and_gradient(weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        scores = matrix @ weights
        log_loss = (numpy.logaddexp(0, scores) - labels * scores).sum()
        penalty = _L2_PENALTY * (weights**2).sum() / 2
        gradient = matrix.T @ (special.expit(scores) - labels) + _L2_PENALTY * weights
        return log_loss + penalty, gradient

    _, feature_count = matrix.shape
    initial_weights = numpy.zeros(feature_count)
    result = optimize.minimize(
        loss_and_gradient, initial_weights, jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    return numpy.asarray(result.x)


def _features(pieces: Sequence[HistoryPiece]) -> list[set[str]]:
    """Return each turn's features. A word of the turn before is marked with "<", and one of the turn after with ">"."""
    words_by_turn = [_words(piece.text) for piece in pieces]
    rows = []
    for index, words in enumerate(words_by_turn):
        features = {"any turn", *words}  # the feature that every turn has serves as the intercept
        features.update(f"{first} {second}" for first, second in pairwise(words))
        if index > 0:
            features.update(f"<{word}" for word in words_by_turn[index - 1])
        if index + 1 < len(words_by_turn):
            features.update(f">{word}" for word in words_by_turn[index + 1])
        rows.append(features)
    return rows


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Return every run of a few words in the text. A shorter text is one phrase."""
    words = _words(text)
    last_start = max(0, len(words) - _WORDS_IN_A_PHRASE)
    return {tuple(words[start : start + _WORDS_IN_A_PHRASE]) for start in range(last_start + 1)}


def _words(text: str) -> list[str]:
    """Return the text's words with names and numbers masked, since those differ from seed to seed."""
    masked = _CAPITALISED.sub("name", text)
    masked = re.sub(r"\d+", "0", masked)
    return _WORD.findall(masked.lower())


def _labelled_turns(spec: Spec) -> list[tuple[HistoryPiece, bool]]:
    """Return each turn of the history, with whether it is needed: it gives or explains a fact that still holds."""
    needed_positions: set[tuple[int | None, int | None]] = set()
    for fact in spec.facts:
        if not fact.superseded and fact.session is not None:
            needed_positions.update((source.session, source.turn) for source in (fact, *fact.needs))
    return [(piece, (piece.session, piece.start) in needed_positions) for piece in turns(spec.history)]

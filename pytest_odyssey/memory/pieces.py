"""Cutting a history into pieces, and putting the chosen ones together again within a budget."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.history import Session, Turn, count_tokens

CHARACTERS_PER_TOKEN = 4
"""As `count_tokens` has it."""
_CHUNK_TURNS = range(4, 13)
_TURNS_COMPARED = 4


@dataclass(frozen=True, order=True)
class HistoryPiece:
    """Turns of one session, from the turn `start` on, or what stands for them. Pieces sort as they were said."""

    session: int
    start: int
    date: str
    turns: tuple[Turn, ...]

    @property
    def text(self) -> str:
        """Without the speakers, whose names are in every piece and so tell none from another."""
        return "\n".join(turn.text for turn in self.turns)


def sessions(history: Sequence[Session]) -> list[HistoryPiece]:
    return [HistoryPiece(index, 0, each.date, each.turns) for index, each in enumerate(history) if each.turns]


def turns(history: Sequence[Session]) -> list[HistoryPiece]:
    return [
        replace(whole, start=start, turns=(turn,))
        for whole in sessions(history)
        for start, turn in enumerate(whole.turns)
    ]


def chunks(history: Sequence[Session]) -> list[HistoryPiece]:
    """Each session, cut where the subject seems to change."""
    pieces = []
    for whole in sessions(history):
        start = 0
        while start < len(whole.turns):
            end = _end_of_chunk(whole.turns, start)
            pieces.append(replace(whole, start=start, turns=whole.turns[start:end]))
            start = end
    return pieces


def words(text: str) -> set[str]:
    """Those long enough to say what the text is about."""
    return set(re.findall(r"\w{4,}", text.casefold()))


def query_of(instruction: str) -> str:
    """The request alone. A line that introduces it says only who asks and when, which would match the small talk."""
    opening, _, request = instruction.partition("\n\n")
    return request if request.strip() and opening.endswith(" asks:") else instruction


def fitted(best_first: Iterable[HistoryPiece], budget: int | None) -> tuple[Session, ...]:
    """The pieces as sessions, oldest first, so that a correction still follows what it corrects.

    Their transcript is within the budget: it ends before the first turn that would pass it.
    """
    kept: list[HistoryPiece] = []
    dated: set[int] = set()
    room = float("inf") if budget is None else budget * CHARACTERS_PER_TOKEN + len("\n\n")
    for piece in best_first:
        if piece.session not in dated:
            room -= len(f"\n\n{Session(piece.date, ())}")
            dated.add(piece.session)
        count = 0
        while count < len(piece.turns) and (room := room - len(f"\n{piece.turns[count]}")) >= 0:
            count += 1
        if count:
            kept.append(replace(piece, turns=piece.turns[:count]))
        if room < 0:
            break
    by_session: dict[tuple[int, str], list[Turn]] = {}
    for piece in sorted(kept):
        by_session.setdefault((piece.session, piece.date), []).extend(piece.turns)
    return tuple(Session(date, tuple(said)) for (_, date), said in by_session.items())


def clipped(text: str, budget: int | None) -> str:
    """The start of the text, within the budget. No word is cut, since half of 1250 is another number."""
    if budget is None or count_tokens(text) <= budget:
        return text
    start = text[: budget * CHARACTERS_PER_TOKEN + 1]
    end = max(start.rfind(" "), start.rfind("\n"))
    return start[:end].rstrip() if end > 0 else start[:-1]


def _end_of_chunk(said: Sequence[Turn], start: int) -> int:
    if len(said) - start <= _CHUNK_TURNS[-1]:
        return len(said)

    def ties(end: int) -> tuple[bool, float, int]:
        before = words(" ".join(turn.text for turn in said[end - _TURNS_COMPARED : end]))
        after = words(" ".join(turn.text for turn in said[end : end + _TURNS_COMPARED]))
        is_reply = said[end].speaker != said[0].speaker
        return is_reply, len(before & after) / (len(before | after) or 1), -end

    return min((start + size for size in _CHUNK_TURNS if start + size + _CHUNK_TURNS[0] <= len(said)), key=ties)

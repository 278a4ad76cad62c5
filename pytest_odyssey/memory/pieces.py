"""This module cuts a history into pieces to retrieve, and puts the chosen ones together again within a budget."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.history import Session, Turn, count_tokens

CHARACTERS_PER_TOKEN = 4
"""The rate at which `count_tokens` counts."""
_MIN_CHUNK_TURNS = 4
_MAX_CHUNK_TURNS = 12
_TURNS_COMPARED = 4
"""A change of subject is judged by this many turns on either side."""
_LONG_WORD = re.compile(r"\w{4,}")
_BETWEEN_SESSIONS = "\n\n"


@dataclass(frozen=True, order=True)
class HistoryPiece:
    """A piece is some turns of one session, or a summary of them. Pieces sort in the order in which they were said."""

    session: int
    """The index of the session in the history."""
    start: int
    """The index of the first turn in the session."""
    date: str
    turns: tuple[Turn, ...]

    @property
    def text(self) -> str:
        """The turns without their speakers, whose names are in every piece and so tell none from another."""
        return "\n".join(turn.text for turn in self.turns)


def sessions(history: Sequence[Session]) -> list[HistoryPiece]:
    """Return a piece for each session that is not empty."""
    pieces = []
    for index, session in enumerate(history):
        if session.turns:
            pieces.append(HistoryPiece(session=index, start=0, date=session.date, turns=session.turns))
    return pieces


def turns(history: Sequence[Session]) -> list[HistoryPiece]:
    """Return a piece for each turn."""
    pieces = []
    for session in sessions(history):
        for index, turn in enumerate(session.turns):
            pieces.append(replace(session, start=index, turns=(turn,)))
    return pieces


def chunks(history: Sequence[Session]) -> list[HistoryPiece]:
    """Return pieces of a few turns each, cut where the subject seems to change."""
    pieces = []
    for session in sessions(history):
        start = 0
        while start < len(session.turns):
            end = _end_of_chunk(session.turns, start)
            pieces.append(replace(session, start=start, turns=session.turns[start:end]))
            start = end
    return pieces


def _end_of_chunk(session_turns: Sequence[Turn], start: int) -> int:
    """Choose where the chunk that begins at `start` ends, so that enough turns are left for another."""
    if len(session_turns) - start <= _MAX_CHUNK_TURNS:
        return len(session_turns)

    def cost_of_cutting(end: int) -> tuple[bool, float, int]:
        """Prefer a cut that keeps a reply with its question, then few shared words across it, then a late one."""
        cuts_off_a_reply = session_turns[end].speaker != session_turns[0].speaker
        before = session_turns[end - _TURNS_COMPARED : end]
        after = session_turns[end : end + _TURNS_COMPARED]
        return cuts_off_a_reply, _share_of_common_words(before, after), -end

    earliest = start + _MIN_CHUNK_TURNS
    latest = min(start + _MAX_CHUNK_TURNS, len(session_turns) - _MIN_CHUNK_TURNS)
    return min(range(earliest, latest + 1), key=cost_of_cutting)


def _share_of_common_words(before: Sequence[Turn], after: Sequence[Turn]) -> float:
    words_before = long_words(" ".join(turn.text for turn in before))
    words_after = long_words(" ".join(turn.text for turn in after))
    all_words = words_before | words_after
    if not all_words:
        return 0.0
    return len(words_before & words_after) / len(all_words)


def long_words(text: str) -> set[str]:
    """Return the words that are long enough to say what the text is about."""
    return set(_LONG_WORD.findall(text.casefold()))


def query_of(instruction: str) -> str:
    """Return the request in an instruction, without an opening such as "It is Friday. Ana asks:".

    The opening says only who asks and when, which would match the history's small talk.
    """
    opening, _, request = instruction.partition("\n\n")
    if opening.endswith(" asks:") and request.strip():
        return request
    return instruction


def fitted(best_first: Iterable[HistoryPiece], budget: int | None) -> tuple[Session, ...]:
    """Take pieces until the budget of tokens is spent, and return them as sessions.

    The first turn that would take their transcript past the budget is left out, with all that comes after it.
    """
    room = math.inf
    if budget is not None:
        room = budget * CHARACTERS_PER_TOKEN + len(_BETWEEN_SESSIONS)  # the first session has no gap before it

    kept = []
    sessions_with_heading = set()
    for piece in best_first:
        if piece.session not in sessions_with_heading:
            sessions_with_heading.add(piece.session)
            heading = str(Session(piece.date, ()))
            room -= len(_BETWEEN_SESSIONS + heading)
        fitting_turns = []
        for turn in piece.turns:
            room -= len(f"\n{turn}")
            if room < 0:
                break
            fitting_turns.append(turn)
        if fitting_turns:
            kept.append(replace(piece, turns=tuple(fitting_turns)))
        if room < 0:
            break
    return _as_sessions(kept)


def _as_sessions(pieces: list[HistoryPiece]) -> tuple[Session, ...]:
    """Group pieces by session, oldest first, so that a correction still follows what it corrects."""
    turns_by_session: dict[tuple[int, str], list[Turn]] = {}
    for piece in sorted(pieces):
        turns_by_session.setdefault((piece.session, piece.date), []).extend(piece.turns)
    return tuple(Session(date, tuple(kept_turns)) for (_index, date), kept_turns in turns_by_session.items())


def clipped(text: str, budget: int | None) -> str:
    """Return the start of a text, within a budget of tokens. No word is cut, since half of 1250 is another number."""
    if budget is None or count_tokens(text) <= budget:
        return text
    limit = budget * CHARACTERS_PER_TOKEN
    with_next_character = text[: limit + 1]  # if that is a space, the last word is whole
    last_gap = max(with_next_character.rfind(" "), with_next_character.rfind("\n"))
    if last_gap > 0:
        return text[:last_gap].rstrip()
    return text[:limit]

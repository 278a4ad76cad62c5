"""Two episodes of one task: where they first part, in their calls and in what they were sent."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pytest_odyssey.core.models.transcript import shared_start
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.runs.outlines import ABSENT, Outline, OutlinedStep, OutlinedText

# In characters.
_BEFORE_A_DIFFERENCE, _EXCERPT, _CALL_SHOWN = 60, 300, 600


@dataclass(frozen=True)
class Parting:
    """A sentence that holds no value, and then the two texts around the first character in which they differ."""

    summary: str
    step: int | None = None
    """In the later episode. One more than its last step stands for its end."""
    before: str | None = None
    after: str | None = None


class Row(NamedTuple):
    """A step of each episode, or of just one. A step is its number and its call."""

    before: tuple[int, str] | None
    after: tuple[int, str] | None
    same: bool


@dataclass(frozen=True)
class SideBySide:
    other: str
    """What the earlier episode is called, such as "the baseline"."""
    calls: Parting
    shown: Parting | None
    """In what the harness gave the agent, while the calls were still the same."""
    sent: Parting | None
    """In the requests to the model. None unless both episodes recorded some."""
    rows: list[Row]

    @property
    def partings(self) -> list[Parting]:
        return [parting for parting in (self.calls, self.shown, self.sent) if parting]


def side_by_side(before: Outline, after: Outline, other: str) -> SideBySide:
    if not (before.answer.digest and after.answer.digest):
        # Without digests only the tools' names can be compared.
        before, after = (outline.mapped(lambda piece: piece._replace(digest="")) for outline in (before, after))
    shared = shared_start(_calls(before), _calls(after))
    return SideBySide(
        other,
        _first_other_call(before, after, shared, other),
        _first_other_input(before, after, shared),
        _first_other_request(before, after),
        list(_rows(before, after, shared)),
    )


def _calls(outline: Outline) -> list[str]:
    return [f"{move.tool} {move.arguments.digest}" for move in outline.moves]


def _first_other_call(before: Outline, after: Outline, shared: int, other: str) -> Parting:
    step = shared + 1
    old, new = (outline.moves[shared] if shared < len(outline.moves) else None for outline in (before, after))
    if old and new and old.tool == new.tool:
        summary = f"The calls part at step {step}, in the arguments of {new.tool}."
        return _parting(summary, step, old.arguments, new.arguments)
    if old or new:
        did = f"this episode called {new.tool}" if new else "this episode ended"
        instead = f"{other} called {old.tool}" if old else f"{other} had ended"
        return Parting(f"The calls part at step {step}: {did}, where {instead}.", step)
    if before.answer.digest != after.answer.digest:
        return _parting("The calls are the same, and the answers differ.", step, before.answer, after.answer)
    if not after.answer.digest:
        return Parting("The same tools were called. One run is too old for their arguments to be compared.")
    return Parting("The calls and the answer are the same.")


def _first_other_input(before: Outline, after: Outline, shared: int) -> Parting | None:
    for place, new in after.briefing.items():
        old = before.briefing.get(place, new)
        if old.digest != new.digest:
            return _parting(f"The briefings differ in {place}.", 0, old, new)
    for step, (earlier, later) in enumerate(zip(before.moves[:shared], after.moves, strict=False), 1):
        if earlier.result.digest != later.result.digest:
            return _parting(f"Step {step} is the same call with another result.", step, earlier.result, later.result)
    return None


def _first_other_request(before: Outline, after: Outline) -> Parting | None:
    if not (before.requests and after.requests and after.answer.digest):
        return None
    agreed: dict[str, OutlinedText] = {}
    for number, (earlier, later) in enumerate(zip(before.requests, after.requests, strict=False), 1):
        for place in later.changes | earlier.changes:
            unchanged = agreed.get(place, ABSENT)
            old, new = earlier.changes.get(place, unchanged), later.changes.get(place, unchanged)
            if old.digest != new.digest:
                summary = f"What the model was sent parts in request {number}, at {shorten(place, 40)}."
                return _parting(summary, later.after_step + 1, old, new)
        agreed |= later.changes
    compared = min(len(before.requests), len(after.requests))
    if len(before.requests) == len(after.requests) and before.has_all_requests and after.has_all_requests:
        return Parting("The model was sent the same in every request.")
    return Parting(f"The model was sent the same up to request {compared}, the last that both episodes have on record.")


def _parting(summary: str, step: int, old: OutlinedText, new: OutlinedText) -> Parting:
    shared = shared_start(old.text, new.text)
    is_out_of_sight = any(shared == len(piece.text) and not piece.whole for piece in (old, new))
    if is_out_of_sight and shared:
        return Parting(f"{summary} The difference lies past the {shared:,} characters that were kept.", step)
    start = max(0, shared - _BEFORE_A_DIFFERENCE)
    return Parting(summary, step, _excerpt(old, start), _excerpt(new, start))


def _excerpt(piece: OutlinedText, start: int) -> str | None:
    if not piece.text:
        return "(nothing)" if piece.whole else None
    end = start + _EXCERPT
    return ("..." if start else "") + piece.text[start:end] + ("" if piece.whole and end >= len(piece.text) else "...")


def _rows(before: Outline, after: Outline, shared: int) -> Iterator[Row]:
    """After the episodes part, calls that both made stand level again."""

    def step(outline: Outline, index: int, end: int) -> tuple[int, str] | None:
        return (index + 1, _call(outline.moves[index])) if index < end else None

    for index in range(shared):
        yield Row(step(before, index, shared), step(after, index, shared), True)
    matcher = difflib.SequenceMatcher(None, _calls(before)[shared:], _calls(after)[shared:])
    for kind, *bounds in matcher.get_opcodes():
        old, old_end, new, new_end = (shared + bound for bound in bounds)
        for offset in range(max(old_end - old, new_end - new)):
            yield Row(step(before, old + offset, old_end), step(after, new + offset, new_end), kind == "equal")


def _call(move: OutlinedStep) -> str:
    arguments = move.arguments.cut(_CALL_SHOWN)
    return f"{move.tool}({arguments.text}{'' if arguments.whole else '...'})"

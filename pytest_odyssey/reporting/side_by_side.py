"""Sets two episodes of one task side by side, and finds where they first differ.

It looks in three places: the calls that the agent made, what the harness showed it, and what it sent to its model.
Each episode comes as an `Outline`, which has a digest (a hash) of each text, and may have only the start of the text.
"""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from pytest_odyssey.core.models.transcript import shared_start
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.runs.outlines import ABSENT, Outline, OutlinedStep, OutlinedText

_CHARACTERS_BEFORE_A_DIFFERENCE = 60
_EXCERPT_CHARACTERS = 300
_ARGUMENT_CHARACTERS_SHOWN = 600


@dataclass(frozen=True)
class Divergence:
    """This says where two episodes first differ in one respect, or that they do not."""

    summary: str
    """A sentence that quotes no value of the task, so it gives no answer away if it is made public."""
    step: int | None = None
    """Where the later episode differs: 0 is its briefing, and one more than its last step is its end."""
    before: str | None = None
    """The earlier episode's text around the first character that differs. `after` is the later episode's."""
    after: str | None = None


class NumberedCall(NamedTuple):
    """This is a call as it is shown, with the number of its step."""

    step: int
    text: str


class AlignedCalls(NamedTuple):
    """This is one row of the two columns. It holds a call of each episode, or of just one."""

    before: NumberedCall | None
    after: NumberedCall | None
    same: bool


@dataclass(frozen=True)
class SideBySide:
    """This compares two episodes. It is stored as JSON, which `fixtures/report/beside.js` draws."""

    other: str
    """What the earlier episode is called, such as "the baseline"."""
    calls: Divergence
    shown: Divergence | None
    """The first difference in what the harness gave the agent, while the calls were still the same."""
    sent: Divergence | None
    """The first difference in the requests to the model. None unless both episodes recorded some."""
    rows: list[AlignedCalls]

    @property
    def divergences(self) -> list[Divergence]:
        return [divergence for divergence in (self.calls, self.shown, self.sent) if divergence]

    @property
    def equal_steps_at_start(self) -> int:
        for index, row in enumerate(self.rows):
            if not row.same:
                return index
        return len(self.rows)


def side_by_side(before: Outline, after: Outline, other: str) -> SideBySide:
    """Compare two episodes. `other` is what the sentences call the earlier one."""
    if not (before.has_digests and after.has_digests):
        # Only the tools' names can be compared, so the digests of one side must not count as a difference.
        before = before.without_digests()
        after = after.without_digests()
    equal_steps = shared_start(_call_keys(before), _call_keys(after))
    return SideBySide(
        other=other,
        calls=_first_different_call(before, after, equal_steps, other),
        shown=_first_different_input(before, after, equal_steps),
        sent=_first_different_request(before, after),
        rows=list(_align(before, after, equal_steps)),
    )


def _call_keys(outline: Outline) -> list[str]:
    """Return a text for each step, which is equal for equal calls."""
    return [f"{step.tool} {step.arguments.digest}" for step in outline.moves]


def _first_different_call(before: Outline, after: Outline, equal_steps: int, other: str) -> Divergence:
    step = equal_steps + 1
    old = before.moves[equal_steps] if equal_steps < len(before.moves) else None
    new = after.moves[equal_steps] if equal_steps < len(after.moves) else None
    if old and new and old.tool == new.tool:
        summary = f"The calls part at step {step}, in the arguments of {new.tool}."
        return _with_excerpts(summary, step, old.arguments, new.arguments)
    if old or new:
        this_did = f"this episode called {new.tool}" if new else "this episode ended"
        other_did = f"{other} called {old.tool}" if old else f"{other} had ended"
        return Divergence(f"The calls part at step {step}: {this_did}, where {other_did}.", step)
    if before.answer.digest != after.answer.digest:
        return _with_excerpts("The calls are the same, and the answers differ.", step, before.answer, after.answer)
    if not after.has_digests:
        return Divergence("The same tools were called. One run is too old for their arguments to be compared.")
    return Divergence("The calls and the answer are the same.")


def _first_different_input(before: Outline, after: Outline, equal_steps: int) -> Divergence | None:
    for place, new in after.briefing.items():
        old = before.briefing.get(place, new)
        if old.digest != new.digest:
            return _with_excerpts(f"The briefings differ in {place}.", step=0, old=old, new=new)
    for index in range(equal_steps):
        old = before.moves[index].result
        new = after.moves[index].result
        if old.digest != new.digest:
            step = index + 1
            return _with_excerpts(f"Step {step} is the same call with another result.", step, old, new)
    return None


def _first_different_request(before: Outline, after: Outline) -> Divergence | None:
    if not (before.requests and after.requests and after.has_digests):
        return None
    # A request lists only the parts that changed. The others are as they last were, which was the same on both sides.
    common_parts: dict[str, OutlinedText] = {}
    for number, (earlier, later) in enumerate(zip(before.requests, after.requests, strict=False), 1):
        for place in later.changes | earlier.changes:
            unchanged = common_parts.get(place, ABSENT)
            old = earlier.changes.get(place, unchanged)
            new = later.changes.get(place, unchanged)
            if old.digest != new.digest:
                summary = f"What the model was sent parts in request {number}, at {shorten(place, 40)}."
                return _with_excerpts(summary, later.after_step + 1, old, new)
        common_parts |= later.changes

    if len(before.requests) == len(after.requests) and before.has_all_requests and after.has_all_requests:
        return Divergence("The model was sent the same in every request.")
    compared = min(len(before.requests), len(after.requests))
    return Divergence(
        f"The model was sent the same up to request {compared}, the last that both episodes have on record."
    )


def _with_excerpts(summary: str, step: int, old: OutlinedText, new: OutlinedText) -> Divergence:
    """Return a divergence that quotes both texts around their first difference, if enough of them was kept."""
    equal_characters = shared_start(old.text, new.text)
    is_past_the_kept_text = any(equal_characters == len(side.text) and not side.whole for side in (old, new))
    if is_past_the_kept_text and equal_characters:
        remark = f"The difference lies past the {equal_characters:,} characters that were kept."
        return Divergence(f"{summary} {remark}", step)
    start = max(0, equal_characters - _CHARACTERS_BEFORE_A_DIFFERENCE)
    return Divergence(summary, step, _excerpt(old, start), _excerpt(new, start))


def _excerpt(outlined: OutlinedText, start: int) -> str | None:
    if not outlined.text:
        return "(nothing)" if outlined.whole else None
    end = start + _EXCERPT_CHARACTERS
    excerpt = outlined.text[start:end]
    if start > 0:
        excerpt = "..." + excerpt
    if end < len(outlined.text) or not outlined.whole:
        excerpt += "..."
    return excerpt


def _align(before: Outline, after: Outline, equal_steps: int) -> Iterator[AlignedCalls]:
    """Pair the calls up as a diff does, so that a call which both episodes made later stands in one row."""
    old_calls = _numbered_calls(before)
    new_calls = _numbered_calls(after)
    for index in range(equal_steps):
        yield AlignedCalls(old_calls[index], new_calls[index], same=True)

    old_rest = old_calls[equal_steps:]
    new_rest = new_calls[equal_steps:]
    matcher = difflib.SequenceMatcher(a=_call_keys(before)[equal_steps:], b=_call_keys(after)[equal_steps:])
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for old, new in zip_longest(old_rest[old_start:old_end], new_rest[new_start:new_end]):
            yield AlignedCalls(old, new, same=operation == "equal")


def _numbered_calls(outline: Outline) -> list[NumberedCall]:
    return [NumberedCall(number, _describe_call(step)) for number, step in enumerate(outline.moves, 1)]


def _describe_call(step: OutlinedStep) -> str:
    arguments = step.arguments.cut(_ARGUMENT_CHARACTERS_SHOWN)
    ellipsis = "" if arguments.whole else "..."
    return f"{step.tool}({arguments.text}{ellipsis})"

"""Diagnoses the ways in which an agent can waste its steps in any of the arena's four worlds."""

from collections.abc import Hashable, Iterator, Sequence

from pytest_odyssey.arena.steps import ArenaStep
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.diagnoses import REPEATS, loop

MIN_STEPS_TO_JUDGE_EXPLORING = 20


def invalid_actions(trace: Sequence[Step], steps: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    """Report an agent that kept sending actions that could not be used, whether in whole or in part.

    `trace` is the harness's record of the episode, and `steps` is the world's own.
    """
    complaints: dict[int, str] = {}
    # The world is given only the usable part of an action, so the trace alone knows what was left out.
    for traced in trace:
        if traced.call and traced.call.complaint:
            complaints[traced.number] = traced.call.complaint
    for number, step in enumerate(steps, start=1):
        if isinstance(step.action, str):  # an invalid action is recorded as the message that refused it
            complaints[number] = step.action
    if len(complaints) >= REPEATS:
        first = min(complaints)
        detail = f"{len(complaints)} in all; the first: {shorten(complaints[first], 160)}"
        yield Diagnosis("invalid actions", first, detail)


def wasted_steps(steps: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    """Report an agent that went in circles, tried again what had been refused, or seldom tried anything new."""
    tried = [step.state_and_action for step in steps]
    yield from loop(tried)
    yield from _repeated_refusals(steps)
    distinct = len(set(tried))
    if len(steps) >= MIN_STEPS_TO_JUDGE_EXPLORING and distinct < len(steps) / 2:
        yield Diagnosis("too little exploring", None, f"only {distinct} of {len(steps)} steps tried anything new")


def _repeated_refusals(steps: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    first_refused_at: dict[Hashable, int] = {}
    repeats = []
    for number, step in enumerate(steps, start=1):
        if step.ok or not step.is_valid:
            continue
        if step.state_and_action in first_refused_at:
            repeats.append((number, first_refused_at[step.state_and_action]))
        else:
            first_refused_at[step.state_and_action] = number
    if len(repeats) >= REPEATS:
        repeated_at, refused_at = repeats[0]
        detail = f"it was refused in the same state at step {refused_at}; {len(repeats)} steps went this way"
        yield Diagnosis("known refusal tried again", repeated_at, detail)

"""What can be told from an episode's turns in any world: its figures, and how the agent wasted them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.diagnoses import REPEATS, loop

_CURVE_POINTS = 40
_FEWEST_TO_JUDGE = 20


@dataclass(frozen=True, slots=True)
class ArenaStep:
    before: Hashable
    action: Json | str
    """The tool's arguments, or the message about an action that was not valid."""
    moved: bool
    """It changed the state."""
    ok: bool

    @property
    def trial(self) -> Hashable:
        """The same trial always has the same outcome, so a second one teaches nothing."""
        return self.before, str(self.action)


def curve(values: Sequence[float]) -> Json:
    """From the value after each step, starting with step 0. It is thinned, to keep a long episode's result small."""
    last = len(values) - 1
    steps = sorted({last * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1)})
    return {"by_step": [[step, round(values[step], 6)] for step in steps]}


def success_curve(ends: Sequence[int | None], budget: int) -> Json:
    """From the step at which each of some episodes succeeded, if it did."""
    steps = sorted(end for end in ends if end is not None)
    shares = {0: 0.0} | {step: count / len(ends) for count, step in enumerate(steps, 1)}
    shares.setdefault(max(budget, *shares), len(steps) / len(ends))
    return {"by_step": [list(point) for point in shares.items()]}


def search_figures(turns: Sequence[ArenaStep], solved: bool, shortest: int | None, budget: int) -> Json:
    """For the worlds in which the agent searches for one state."""
    repeats = sum(turn.trial == earlier.trial and not turn.moved for earlier, turn in pairwise(turns))
    figures = {
        "loop_ratio": {"part": repeats, "whole": len(turns)},
        "success_by_step": success_curve([len(turns) if solved else None], budget),
    }
    if solved and shortest:
        figures["steps_over_shortest"] = {"part": len(turns), "whole": shortest}
    return figures


def invalid_actions(steps: Sequence[Step], turns: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    """Those that were refused, and text of which only a part could be used."""
    invalid = {step.number: step.call.complaint for step in steps if step.call and step.call.complaint}
    invalid |= {step: turn.action for step, turn in enumerate(turns, 1) if isinstance(turn.action, str)}
    if len(invalid) >= REPEATS:
        first = min(invalid)
        yield Diagnosis("invalid actions", first, f"{len(invalid)} in all; the first: {shorten(invalid[first], 160)}")


def wasted_turns(turns: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    yield from loop([turn.trial for turn in turns])
    yield from _known_refusals(turns)
    new = len({turn.trial for turn in turns})
    if len(turns) >= _FEWEST_TO_JUDGE and 2 * new < len(turns):
        yield Diagnosis("too little exploring", None, f"only {new} of {len(turns)} steps tried anything new")


def _known_refusals(turns: Sequence[ArenaStep]) -> Iterator[Diagnosis]:
    first: dict[Hashable, int] = {}
    again = []
    for step, turn in enumerate(turns, 1):
        if not turn.ok and not isinstance(turn.action, str) and first.setdefault(turn.trial, step) != step:
            again.append((step, first[turn.trial]))
    if len(again) >= REPEATS:
        step, earlier = again[0]
        detail = f"it was refused in the same state at step {earlier}; {len(again)} steps went this way"
        yield Diagnosis("known refusal tried again", step, detail)

"""The level that an agent reaches: where a logistic fit of passing on the tag `level` crosses one half.

The fit is the likeliest of a grid of falling curves, which also serves when every episode below some level passes and
every one above it fails. The level is never extrapolated beyond those that were played.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.result import Result

_RESAMPLES = 1000
_MIDPOINTS, _SLOPES = 141, 14
_LIKELIHOOD_DROP = 1.92
"""Half the 95th percentile of chi-squared with one degree of freedom."""


@dataclass(frozen=True)
class Rung:
    level: int
    passed: int
    episodes: int


@dataclass(frozen=True)
class LevelReached:
    level: float
    """The lowest or the highest level played, if the fit crosses one half `beyond` it."""
    beyond: str | None
    """`below`, `above`, or None."""
    interval: tuple[float | None, float | None]
    """95%. None for an end that lies beyond the levels played."""
    text: str
    """Such as `4.6` or `above 8`."""
    interval_text: str
    rungs: tuple[Rung, ...]
    curve: tuple[tuple[float, float], ...]
    """The fitted chance of passing, as (level, chance)."""


def levels_of(results: Iterable[Result]) -> list[int]:
    return sorted({result.tags["level"] for result in results if _has_level(result)})


def level_reached(results: Sequence[Result]) -> LevelReached | None:
    """Of one suite's results. None unless they span two levels or more. An error counts as not passing."""
    levels = levels_of(results)
    if len(levels) < 2:
        return None
    import numpy as np

    graded = list(filter(_has_level, results))
    families = sorted({str(result.tags.get("family")) for result in graded})
    passed, played = np.zeros((2, len(families), len(levels)), dtype=int)
    for result in graded:
        cell = families.index(str(result.tags.get("family"))), levels.index(result.tags["level"])
        passed[cell] += result.passed
        played[cell] += 1

    curves = _Curves(levels)
    likelihoods = curves.likelihoods(passed.sum(axis=0), played.sum(axis=0))
    best = int(likelihoods.argmax())
    # A bootstrap of few episodes, or of ones that split cleanly at some level, finds the same midpoint again and again.
    # So the interval also allows for the midpoints that the likelihood cannot rule out.
    plausible = curves.midpoints[likelihoods >= likelihoods[best] - _LIKELIHOOD_DROP]
    tail = _tail(len(families))
    low, high = np.quantile(_bootstrap(curves, passed, played), [tail, 1 - tail], method="nearest")
    midpoint, slope = float(curves.midpoints[best]), float(curves.slopes[best])
    level = min(max(midpoint, levels[0]), levels[-1])
    ends = _joined_end(level, -1, low, plausible.min()), _joined_end(level, 1, high, plausible.max())

    along = np.linspace(levels[0], levels[-1], 71)
    chances = 0.5 - 0.5 * np.tanh(slope * (along - midpoint) / 2)
    totals = zip(levels, passed.sum(axis=0).tolist(), played.sum(axis=0).tolist(), strict=True)
    return LevelReached(
        level=round(level, 2),
        beyond=_beyond(midpoint, levels),
        interval=(_within(ends[0], levels), _within(ends[1], levels)),
        text=_worded(midpoint, levels),
        interval_text=" to ".join(dict.fromkeys(_worded(end, levels) for end in ends)),
        rungs=tuple(Rung(*total) for total in totals),
        curve=tuple(zip(along.round(3).tolist(), chances.round(4).tolist(), strict=True)),
    )


class _Curves:
    """Every pairing of a midpoint with a slope. Some midpoints lie outside the levels, so that a fit can say so."""

    def __init__(self, levels: Sequence[int]) -> None:
        import numpy as np

        span = levels[-1] - levels[0]
        outside = span * np.geomspace(0.01, 10, 16)
        inside = np.linspace(levels[0], levels[-1], _MIDPOINTS)
        midpoints = np.concatenate([levels[0] - outside[::-1], inside, levels[-1] + outside])
        slopes = np.geomspace(0.5, 40, _SLOPES) / span
        self.midpoints, self.slopes = (grid.ravel() for grid in np.meshgrid(midpoints, slopes))
        odds_against = self.slopes * (np.array(levels)[:, None] - self.midpoints)
        self._log_chances = -np.logaddexp(0, np.concatenate([odds_against, -odds_against]))

    def likelihoods(self, passed: Any, played: Any) -> Any:
        """The logarithms, for each curve. The counts are by level, in the last axis."""
        import numpy as np

        return np.concatenate([passed, played - passed], axis=-1).astype(float) @ self._log_chances


def _bootstrap(curves: _Curves, passed: Any, played: Any) -> Any:
    """The midpoints of resamples: of the families, and then of the episodes of each at each level."""
    import numpy as np

    random = np.random.default_rng(0)
    chosen = random.integers(len(played), size=(_RESAMPLES, len(played)))
    passes = random.binomial(played[chosen], (passed / np.maximum(played, 1))[chosen])
    return curves.midpoints[curves.likelihoods(passes.sum(axis=1), played[chosen].sum(axis=1)).argmax(axis=1)]


def _joined_end(level: float, side: int, *ends: float) -> float:
    """One end of the interval. Its distances from the level add up as those of independent errors do."""
    distances = [side * (end - level) for end in ends]
    if max(distances) <= 0:  # the whole interval lies beyond the levels played
        return float(level + side * max(distances))
    return level + side * math.hypot(*(max(0, distance) for distance in distances))


def _tail(families: int) -> float:
    """The share of resamples to leave out at each end.

    With few families, 2.5% gives too narrow an interval. This is Hesterberg's expanded percentile, which widens it
    as Student's t does a normal interval.
    """
    if families == 1:
        return 0.025
    from scipy.special import ndtr, stdtrit

    return float(ndtr(stdtrit(families - 1, 0.025) * (families / (families - 1)) ** 0.5))


def _has_level(result: Result) -> bool:
    level = result.tags.get("level")
    return type(level) is int and abs(level) < 10**6


def _beyond(midpoint: float, levels: Sequence[int]) -> str | None:
    if midpoint < levels[0]:
        return "below"
    return "above" if midpoint > levels[-1] else None


def _within(midpoint: float, levels: Sequence[int]) -> float | None:
    return None if _beyond(midpoint, levels) else round(midpoint, 2)


def _worded(midpoint: float, levels: Sequence[int]) -> str:
    worded = {"below": f"below {levels[0]}", None: f"{midpoint:.1f}", "above": f"above {levels[-1]}"}
    return worded[_beyond(midpoint, levels)]

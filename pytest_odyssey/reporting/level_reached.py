"""Estimates the level that an agent reaches: the level of difficulty at which it passes half of its episodes.

The model is a logistic regression of passing on the tag `level`:

    P(pass) = 1 / (1 + exp(slope * (level - midpoint)))

It is fitted by maximum likelihood over a grid. Unlike an iterative fit, that also works under complete separation, when
every episode below some level passes and every one above it fails. The estimate is never extrapolated beyond the levels
that were played.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.result import Result

Array = Any
"""A NumPy array. NumPy is imported only for a suite that has levels."""

_ALPHA = 0.05
_BOOTSTRAP_RESAMPLES = 1000
_LOG_LIKELIHOOD_CUTOFF = 1.92
"""This bounds a 95% profile likelihood interval: half the 95th percentile of chi-squared with one degree of freedom."""

# The size of the grid: its midpoints within the levels played, those beyond them, and its slopes.
_MIDPOINTS_INSIDE = 141
_MIDPOINTS_ON_EACH_SIDE = 16
_SLOPES = 14

_CURVE_POINTS = 71
_LARGEST_LEVEL = 10**6
"""A `level` tag this large is not taken for a level of difficulty."""


@dataclass(frozen=True)
class LevelCounts:
    """This counts the episodes at one level."""

    level: int
    passed: int
    episodes: int


@dataclass(frozen=True)
class LevelReached:
    """This is the estimate for one suite, with the data and the curve that a report draws."""

    level: float
    """The fitted midpoint. If that is `beyond` the levels played, it is the lowest or the highest of them."""
    beyond: str | None
    """`below`, `above`, or None."""
    interval: tuple[float | None, float | None]
    """The 95% confidence interval. An end that lies beyond the levels played is None."""
    text: str
    """The level in words, such as `4.6` or `above 8`."""
    interval_text: str
    rungs: tuple[LevelCounts, ...]
    """The counts at each level, from the lowest."""
    curve: tuple[tuple[float, float], ...]
    """Points on the fitted curve, as (level, probability of passing)."""


def levels_of(results: Iterable[Result]) -> list[int]:
    """Return the levels that were played, from the lowest."""
    return sorted({result.tags["level"] for result in results if _has_level(result)})


def level_reached(results: Sequence[Result]) -> LevelReached | None:
    """Fit one suite's results, in which an error counts as not passing. None unless they span two levels or more."""
    levels = levels_of(results)
    if len(levels) < 2:
        return None
    passed, played = _counts_by_family_and_level(results, levels)
    passed_by_level = passed.sum(axis=0)
    played_by_level = played.sum(axis=0)

    grid = _ParameterGrid(levels)
    log_likelihoods = grid.log_likelihoods(passed_by_level, played_by_level)
    best = int(log_likelihoods.argmax())
    midpoint = float(grid.midpoints[best])
    slope = float(grid.slopes[best])
    level = min(max(midpoint, levels[0]), levels[-1])

    # A bootstrap of few episodes, or of ones that split cleanly at some level, finds the same midpoint again and again.
    # So the interval also allows for the midpoints that the profile likelihood cannot rule out.
    plausible = grid.midpoints[log_likelihoods >= log_likelihoods[best] - _LOG_LIKELIHOOD_CUTOFF]
    bootstrap_lower, bootstrap_upper = _bootstrap_interval(grid, passed, played)
    lower = level - _combined_margin(level - bootstrap_lower, level - plausible.min())
    upper = level + _combined_margin(bootstrap_upper - level, plausible.max() - level)

    counts = zip(levels, passed_by_level.tolist(), played_by_level.tolist(), strict=True)
    return LevelReached(
        level=round(level, 2),
        beyond=_beyond(midpoint, levels),
        interval=(_if_within(lower, levels), _if_within(upper, levels)),
        text=_describe(midpoint, levels),
        interval_text=_describe_interval(lower, upper, levels),
        rungs=tuple(LevelCounts(*row) for row in counts),
        curve=_fitted_curve(midpoint, slope, levels),
    )


def _has_level(result: Result) -> bool:
    level = result.tags.get("level")
    return type(level) is int and abs(level) < _LARGEST_LEVEL  # `isinstance` would let True through


def _counts_by_family_and_level(results: Sequence[Result], levels: Sequence[int]) -> tuple[Array, Array]:
    """Return how many episodes passed and how many were played, with a row for a family and a column for a level."""
    import numpy as np

    # A family is a group of related tasks. They tend to pass or fail together, so the bootstrap draws whole families.
    with_level = [result for result in results if _has_level(result)]
    families = sorted({str(result.tags.get("family")) for result in with_level})
    passed = np.zeros((len(families), len(levels)), dtype=int)
    played = np.zeros_like(passed)
    for result in with_level:
        row = families.index(str(result.tags.get("family")))
        column = levels.index(result.tags["level"])
        played[row, column] += 1
        if result.passed:
            passed[row, column] += 1
    return passed, played


class _ParameterGrid:
    """This holds the candidate curves: curve i has `midpoints[i]` and `slopes[i]`, and every pairing occurs."""

    def __init__(self, levels: Sequence[int]) -> None:
        import numpy as np

        lowest, highest = levels[0], levels[-1]
        span = highest - lowest
        # Some midpoints lie outside the levels played, by up to ten spans, so that a fit can say "below" or "above".
        offsets = span * np.geomspace(0.01, 10, _MIDPOINTS_ON_EACH_SIDE)
        inside = np.linspace(lowest, highest, _MIDPOINTS_INSIDE)
        midpoints = np.concatenate([lowest - np.flip(offsets), inside, highest + offsets])
        # Across the span the log-odds fall by between 0.5, which is nearly flat, and 40, which is nearly a step.
        slopes = np.geomspace(0.5, 40, _SLOPES) / span

        midpoint_grid, slope_grid = np.meshgrid(midpoints, slopes)
        self.midpoints = midpoint_grid.ravel()
        self.slopes = slope_grid.ravel()

        # These have a row for each level and a column for each curve.
        log_odds_of_failing = self.slopes * (np.array(levels)[:, np.newaxis] - self.midpoints)
        log_p_pass = -np.logaddexp(0, log_odds_of_failing)
        log_p_fail = -np.logaddexp(0, -log_odds_of_failing)
        self._log_probabilities = np.concatenate([log_p_pass, log_p_fail])

    def log_likelihoods(self, passed: Array, played: Array) -> Array:
        """Return the binomial log-likelihood of each curve. The last axis of the counts is the level."""
        import numpy as np

        passed_then_failed = np.concatenate([passed, played - passed], axis=-1)
        return passed_then_failed.astype(float) @ self._log_probabilities


def _bootstrap_interval(grid: _ParameterGrid, passed: Array, played: Array) -> tuple[float, float]:
    """Return the percentile interval of a two-stage cluster bootstrap: of the families, and then of their episodes."""
    import numpy as np

    generator = np.random.default_rng(0)
    n_families = len(played)
    pass_rates = passed / np.maximum(played, 1)
    # The axes are the resample, the family and the level.
    drawn_families = generator.integers(n_families, size=(_BOOTSTRAP_RESAMPLES, n_families))
    resampled_played = played[drawn_families]
    resampled_passed = generator.binomial(resampled_played, pass_rates[drawn_families])

    log_likelihoods = grid.log_likelihoods(resampled_passed.sum(axis=1), resampled_played.sum(axis=1))
    midpoints = grid.midpoints[log_likelihoods.argmax(axis=1)]
    tail = _expanded_tail_probability(n_families)
    lower, upper = np.quantile(midpoints, [tail, 1 - tail], method="nearest")
    return lower, upper


def _expanded_tail_probability(n: int) -> float:
    """Return the share of resamples to leave out at each end, in a bootstrap of n clusters.

    For a small n, alpha/2 gives too narrow an interval. Hesterberg's expanded percentile interval widens it, as
    Student's t does a normal interval.
    """
    if n == 1:
        return _ALPHA / 2
    from scipy.special import ndtr as normal_cdf
    from scipy.special import stdtrit as t_quantile

    return float(normal_cdf(t_quantile(n - 1, _ALPHA / 2) * (n / (n - 1)) ** 0.5))


def _combined_margin(bootstrap_margin: float, likelihood_margin: float) -> float:
    """Add two margins of error in quadrature, as those of independent errors add."""
    larger = max(bootstrap_margin, likelihood_margin)
    if larger <= 0:  # the whole interval lies beyond the levels played
        return float(larger)
    return math.hypot(max(0, bootstrap_margin), max(0, likelihood_margin))


def _fitted_curve(midpoint: float, slope: float, levels: Sequence[int]) -> tuple[tuple[float, float], ...]:
    import numpy as np

    positions = np.linspace(levels[0], levels[-1], _CURVE_POINTS)
    # This is the logistic function, in a form that cannot overflow.
    p_pass = 0.5 - 0.5 * np.tanh(slope * (positions - midpoint) / 2)
    return tuple(zip(positions.round(3).tolist(), p_pass.round(4).tolist(), strict=True))


def _beyond(level: float, levels: Sequence[int]) -> str | None:
    if level < levels[0]:
        return "below"
    if level > levels[-1]:
        return "above"
    return None


def _if_within(level: float, levels: Sequence[int]) -> float | None:
    return None if _beyond(level, levels) else round(level, 2)


def _describe(level: float, levels: Sequence[int]) -> str:
    if level < levels[0]:
        return f"below {levels[0]}"
    if level > levels[-1]:
        return f"above {levels[-1]}"
    return f"{level:.1f}"


def _describe_interval(lower: float, upper: float, levels: Sequence[int]) -> str:
    lower_text = _describe(lower, levels)
    upper_text = _describe(upper, levels)
    return lower_text if lower_text == upper_text else f"{lower_text} to {upper_text}"

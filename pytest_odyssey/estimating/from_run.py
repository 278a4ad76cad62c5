"""Estimates what episodes will take from what those of an earlier run took."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.core.result import Price, Result
from pytest_odyssey.estimating.estimate import Estimate, Range

_ALPHA = 0.05
"""The chance that the true total lies outside the estimated range."""
_SMALLEST_SAMPLE = 3
_MIN_RELATIVE_MARGIN = 0.1
"""The margin is at least this share of the total, since a sample may show no spread by chance."""


def is_representative(result: Result) -> bool:
    """Say whether the result records the usage of one whole episode.

    An episode that ended in an error was cut short. One that was run again records the usage of all its attempts.
    """
    has_usage = bool(result.usage.tokens or result.usage.cost)
    return has_usage and result.outcome != "error" and result.attempts == 1


def from_results(results: Sequence[Result], episodes: int, price: Price | None, *, same_model: bool) -> Estimate:
    """Estimate the totals of so many more episodes like these.

    With a `price`, the tokens are priced afresh. Otherwise the recorded cost counts, if it was the same model's.
    """
    costs = []
    for result in results:
        usage = result.usage
        if (price and usage.tokens) or not same_model:
            usage = replace(usage, cost=None).priced(price)
        if usage.cost is not None:
            costs.append(usage.cost)
    return Estimate(
        episodes=episodes,
        input_tokens=_prediction_interval([result.usage.input_tokens for result in results], episodes),
        output_tokens=_prediction_interval([result.usage.output_tokens for result in results], episodes),
        cost=_prediction_interval(costs, episodes) if len(costs) == len(results) else None,
        seconds=_prediction_interval([result.seconds for result in results], episodes),
    )


def _prediction_interval(sample: Sequence[float], m: int) -> Range:
    """Return Student's 95% prediction interval for the sum of m future observations, from a sample of n."""
    from scipy.stats import t

    n = len(sample)
    expected_sum = statistics.fmean(sample) * m
    if n < _SMALLEST_SAMPLE:  # too few to estimate a variance from
        return Range(expected_sum / 2, expected_sum * 2)

    # The m observations add a variance of m * s^2, and the uncertainty of the sample mean adds m^2 * s^2 / n.
    standard_error = statistics.stdev(sample) * math.sqrt(m + m**2 / n)
    t_critical = float(t.ppf(1 - _ALPHA / 2, df=n - 1))
    margin = max(t_critical * standard_error, expected_sum * _MIN_RELATIVE_MARGIN)
    # Usage is skewed, so a symmetric interval could reach below zero.
    floor = min(sample) * m / 2
    return Range(max(expected_sum - margin, floor), expected_sum + margin)

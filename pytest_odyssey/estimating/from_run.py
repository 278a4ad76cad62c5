"""An estimate from what an earlier run's episodes took."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.core.result import Price, Result
from pytest_odyssey.estimating.spread import Estimate, Range

_LEAST_MARGIN = 0.1
"""Episodes that all took the same do not show that the next will."""


def is_telling(result: Result) -> bool:
    """An error was cut short, and the usage of an episode that was run again is that of all its attempts."""
    return result.outcome != "error" and result.attempts == 1 and bool(result.usage.tokens or result.usage.cost)


def from_results(results: Sequence[Result], episodes: int, price: Price | None, *, same_model: bool) -> Estimate:
    """With a `price`, the tokens are priced afresh. Otherwise the recorded cost counts, if it was this model's."""
    costs = []
    for result in results:
        usage = result.usage
        if (price and usage.tokens) or not same_model:
            usage = replace(usage, cost=None).priced(price)
        if usage.cost is not None:
            costs.append(usage.cost)
    return Estimate(
        episodes,
        _total([result.usage.input_tokens for result in results], episodes),
        _total([result.usage.output_tokens for result in results], episodes),
        _total(costs, episodes) if len(costs) == len(results) else None,
        _total([result.seconds for result in results], episodes),
    )


def _total(observed: Sequence[float], episodes: int) -> Range:
    """The 95% prediction interval for the sum of that many more; from one or two, half to double their mean."""
    from scipy.stats import t

    expected, count = statistics.fmean(observed) * episodes, len(observed)
    if count < 3:
        return Range(expected / 2, expected * 2)
    error = statistics.stdev(observed) * math.sqrt(episodes + episodes**2 / count)
    margin = max(float(t.ppf(0.975, count - 1)) * error, expected * _LEAST_MARGIN)
    return Range(max(expected - margin, min(observed) * episodes / 2), expected + margin)

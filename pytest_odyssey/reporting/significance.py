"""Tests whether a drop between two runs is more than noise, and finds how large a drop must be to be detected.

The test is an exact, one-sided, paired permutation test. Its null hypothesis is that the agent has not changed. Its
statistic is the sum, over the tasks, of the change in each task's pass rate. The null distribution is computed by
convolution and not by sampling, so the same two runs always get the same verdict.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

ALPHA = 0.05
"""The significance level for a run of one suite."""
_FAMILYWISE_ALPHA = 0.04
"""The level for several suites. It is lower, since several discrete tests come closer to their level than one does."""
POWER = 0.8
"""A drop counts as detectable if the test finds it with this probability."""

_MAX_RESOLUTION = 360
"""Changes are counted in whole units of 1/resolution, so that a distribution is an array. This bounds its length."""
_FFT_TOLERANCE = 1e-12
"""Probabilities that differ by less are equal, but for the rounding of the Fourier transform."""

Pmf = Any
"""A probability mass function, as a NumPy array. Index 0 stands for the lowest possible value."""


class Pair(NamedTuple):
    """This counts the trials of one task, in the baseline and in the run that is judged."""

    passed_before: int
    trials_before: int
    passed: int
    trials: int

    @property
    def rate_before(self) -> float:
        return self.passed_before / self.trials_before

    @property
    def rate(self) -> float:
        return self.passed / self.trials

    @property
    def change(self) -> float:
        return self.rate - self.rate_before


class _TestStatistic(NamedTuple):
    """This is the total change over some tasks, with its distribution under the null hypothesis."""

    observed: int
    """An index into `null_pmf`."""
    null_pmf: Pmf

    def raw_p_value(self) -> float:
        return float(self.null_pmf[: self.observed + 1].sum())

    def critical_value(self, alpha: float) -> int:
        """Return the lowest value at which a test at level `alpha` does not reject."""
        rejects = self.null_pmf.cumsum() <= alpha + _FFT_TOLERANCE
        return int(rejects.sum())


def significance_level(suites: int) -> float:
    """Return alpha for a run of so many suites. The run counts as worse if any adjusted p-value is at most this."""
    return ALPHA if suites == 1 else _FAMILYWISE_ALPHA


def adjusted_p_values(suites: Sequence[Sequence[Pair]]) -> list[float]:
    """Return the p-value of all tasks together and then that of each suite, adjusted for multiple testing.

    The adjustment is Westfall and Young's single-step minP, which controls the family-wise error rate. Bonferroni's
    would do that too, but would waste a share of alpha on suites that are too small ever to fail.
    """
    resolution = _resolution(suites)
    per_suite = [_test_statistic(pairs, resolution) for pairs in suites]
    pooled = _TestStatistic(
        observed=sum(statistic.observed for statistic in per_suite),
        null_pmf=_convolve([(statistic.null_pmf, 1) for statistic in per_suite]),
    )
    raw_p_values = [statistic.raw_p_value() for statistic in (pooled, *per_suite)]
    return [_familywise_error_rate(pooled, per_suite, alpha=p_value) for p_value in raw_p_values]


def _resolution(suites: Sequence[Sequence[Pair]]) -> int:
    """Return the common denominator of all pass rates, unless that is too large."""
    trial_counts: set[int] = set()
    for pairs in suites:
        for pair in pairs:
            trial_counts.update((pair.trials_before, pair.trials))
    return min(math.lcm(*trial_counts), _MAX_RESOLUTION)


def _familywise_error_rate(pooled: _TestStatistic, per_suite: Sequence[_TestStatistic], alpha: float) -> float:
    """Return the probability, under the null hypothesis, that at least one test rejects at level `alpha`."""
    # Take each suite's rejection region out of its distribution. What is left convolves to the distribution of the
    # pooled statistic over the outcomes in which no suite rejects.
    truncated = []
    for statistic in per_suite:
        pmf = statistic.null_pmf.copy()
        pmf[: statistic.critical_value(alpha)] = 0
        truncated.append((pmf, 1))
    p_no_rejection = float(_convolve(truncated)[pooled.critical_value(alpha) :].sum())
    return min(1.0, max(0.0, 1 - p_no_rejection))


def _test_statistic(pairs: Sequence[Pair], resolution: int) -> _TestStatistic:
    import numpy as np

    observed = 0
    terms = []
    for pair, task_count in Counter(pairs).items():
        probabilities = _null_distribution(pair, resolution)
        lowest = min(probabilities)
        pmf = np.zeros(max(probabilities) - lowest + 1)
        for change, probability in probabilities.items():
            pmf[change - lowest] = probability
        observed += task_count * (round(pair.change * resolution) - lowest)
        terms.append((pmf, task_count))
    return _TestStatistic(observed, _convolve(terms))


def _convolve(terms: Sequence[tuple[Pmf, int]]) -> Pmf:
    """Return the distribution of a sum of independent variables, given as (distribution, how many have it)."""
    import numpy as np
    from scipy import fft

    length = 1 + sum(count * (len(pmf) - 1) for pmf, count in terms)
    padded_length = fft.next_fast_len(length, real=True)
    spectrum = np.ones(padded_length // 2 + 1, dtype=complex)
    for pmf, count in terms:
        spectrum *= fft.rfft(pmf, padded_length) ** count
    return fft.irfft(spectrum, padded_length)[:length]


def _null_distribution(pair: Pair, resolution: int) -> dict[int, float]:
    """Return the probability of each change that the task could have shown, in units of 1/resolution."""
    if pair.trials == pair.trials_before:
        return _sign_flip_distribution(pair, resolution)
    # With unequal trials a rise and a fall are not equally likely, so signs cannot be flipped.
    return _hypergeometric_distribution(pair, resolution)


def _sign_flip_distribution(pair: Pair, resolution: int) -> dict[int, float]:
    change = round(pair.change * resolution)
    if change == 0:
        return {0: 1.0}
    return {change: 0.5, -change: 0.5}


def _hypergeometric_distribution(pair: Pair, resolution: int) -> dict[int, float]:
    """Share the task's passes out between the two runs in every possible way, as Fisher's exact test does."""
    total_passed = pair.passed_before + pair.passed
    all_ways = math.comb(pair.trials_before + pair.trials, total_passed)
    fewest_passed = max(0, total_passed - pair.trials_before)
    most_passed = min(total_passed, pair.trials)

    probabilities: dict[int, float] = {}
    for passed in range(fewest_passed, most_passed + 1):
        permuted = pair._replace(passed_before=total_passed - passed, passed=passed)
        change = round(permuted.change * resolution)
        ways = math.comb(pair.trials, passed) * math.comb(pair.trials_before, permuted.passed_before)
        probabilities[change] = probabilities.get(change, 0.0) + ways / all_ways
    return probabilities


def sign_test_power(n: int, p_down: float, p_up: float, alpha: float) -> float:
    """Return the power of the one-sided sign test, which is what our test is with one trial of each of n tasks.

    A task goes from passing to failing with probability `p_down`, and the other way with `p_up`.
    """
    import numpy as np
    from scipy.stats import binom

    # Condition on the number of discordant pairs: the tasks whose outcome changed.
    n_discordant = np.arange(n + 1)
    p_of_n_discordant = binom.pmf(n_discordant, n, min(1.0, p_down + p_up))
    most_up_to_reject = binom.ppf(alpha, n_discordant, 0.5) - 1
    conditional_power = binom.cdf(most_up_to_reject, n_discordant, p_up / (p_down + p_up))
    return float(p_of_n_discordant @ conditional_power)


def detectable_drop(pairs: Sequence[Pair], suites: int = 1) -> float | None:
    """Return the minimum detectable effect: the smallest drop that is found with `POWER`, given these pairs' noise.

    It assumes the hardest kind of drop to find, in which some tasks break outright. None if no drop would be found.
    """
    from scipy.optimize import brentq

    n = len(pairs)
    alpha = significance_level(suites)
    if suites > 1:
        alpha /= suites + 1  # Bonferroni's share is the least that minP leaves to the test of all tasks

    # A real change moves tasks one way, so the direction that moved less measures the noise. Half a task is added, as
    # under the Jeffreys prior, because a few tasks that held still do not prove that there is no noise.
    squares_up = sum(pair.change**2 for pair in pairs if pair.change > 0)
    squares_down = sum(pair.change**2 for pair in pairs if pair.change < 0)
    p_flip = (min(squares_up, squares_down) + 0.5) / (n + 1)

    def excess_power(drop: float) -> float:
        return sign_test_power(n, p_down=p_flip + drop, p_up=p_flip, alpha=alpha) - POWER

    baseline_rate = sum(pair.rate_before for pair in pairs) / n
    largest_drop = min(1 - 2 * p_flip, baseline_rate)
    if largest_drop > 0 and excess_power(largest_drop) > 0:
        return float(brentq(excess_power, 0, largest_drop, xtol=1e-4))
    return None

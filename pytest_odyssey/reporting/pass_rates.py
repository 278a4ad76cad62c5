"""Computes pass rates with their 95% confidence intervals, and pass@k.

A pass rate is the episodes that passed over all episodes, so an error counts against it. A trial is one repeat of a
task, and a family is the tasks that share a `family` tag. Such episodes tend to pass or fail together, so the intervals
treat them as clusters.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.grouping import by_suite, by_tag, by_task, family_of, grouped

FAMILIES_TO_CLUSTER = 20
"""With this many families or more, a family is one cluster. Fewer give too poor an estimate of the variance."""

_ALPHA = 0.05
"""The significance level: an interval has a confidence of 1 - alpha."""


@dataclass(frozen=True)
class OutcomeCounts:
    """This counts how a group of episodes ended."""

    episodes: int
    passed: int
    failed: int
    errors: int
    pass_rate: float
    interval: tuple[float, float]
    """The 95% confidence interval of the pass rate."""


def tally(results: Sequence[Result]) -> OutcomeCounts:
    """Count the outcomes of one result or more."""
    outcomes = Counter(result.outcome for result in results)
    return OutcomeCounts(
        episodes=len(results),
        passed=outcomes["passed"],
        failed=outcomes["failed"],
        errors=outcomes["error"],
        pass_rate=outcomes["passed"] / len(results),
        interval=korn_graubard_interval(_clusters(results)),
    )


def breakdown(results: Iterable[Result], tag: str) -> dict[str, OutcomeCounts]:
    """Count the outcomes for each value of the tag."""
    return {value: tally(group) for value, group in by_tag(results, tag).items()}


def count_passed(results: Iterable[Result]) -> int:
    return sum(result.passed for result in results)


def _clusters(results: Sequence[Result]) -> list[tuple[int, int]]:
    """Return (passed, episodes) for each group of correlated episodes: a family, or else the trials of a task."""
    families = grouped(results, lambda result: (result.suite, family_of(result)))
    groups = families.values() if len(families) >= FAMILIES_TO_CLUSTER else by_task(results).values()
    return [(count_passed(group), len(group)) for group in groups]


def korn_graubard_interval(clusters: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """Return the 95% confidence interval of a proportion, given each cluster's (successes, size).

    Korn and Graubard's interval is the Clopper-Pearson interval, with the effective sample size in place of n.
    """
    n = sum(size for _, size in clusters)
    p_hat = sum(successes for successes, _ in clusters) / n
    # Kish's effective sample size is the worst case: an intracluster correlation of 1.
    n_kish = n**2 / sum(size**2 for _, size in clusters)
    # This is the Clopper-Pearson lower bound for a sample of that size with no failure.
    lower_if_all_pass = (_ALPHA / 2) ** (1 / n_kish)

    # These two cases have a closed form. Importing SciPy would add a third to the time of a run of one task.
    if p_hat == 1:
        return lower_if_all_pass, 1.0
    if p_hat == 0:
        return 0.0, 1 - lower_if_all_pass

    n_effective = n_kish
    if 1 < len(clusters) < n:
        n_effective = max(n_kish, _effective_sample_size(clusters, n, p_hat))
    lower, upper = _clopper_pearson_interval(p_hat, n_effective)

    # A few clusters can look alike by luck, so leave room for a share of unsampled ones that all fail, or all pass.
    lower = min(lower, p_hat * lower_if_all_pass)
    upper = max(upper, 1 - (1 - p_hat) * lower_if_all_pass)
    return lower, upper


def _effective_sample_size(clusters: Sequence[tuple[int, int]], n: int, p_hat: float) -> float:
    """Return n over the design effect, with Korn and Graubard's adjustment for the degrees of freedom."""
    from scipy.special import stdtrit as t_quantile

    n_clusters = len(clusters)
    squared_residuals = sum((successes - p_hat * size) ** 2 for successes, size in clusters)
    cluster_robust_variance = squared_residuals * n_clusters / (n_clusters - 1) / n**2

    n_effective: float = n
    if cluster_robust_variance:
        n_effective = min(n, p_hat * (1 - p_hat) / cluster_robust_variance)
    t_ratio = t_quantile(n - 1, 1 - _ALPHA / 2) / t_quantile(n_clusters - 1, 1 - _ALPHA / 2)
    return float(n_effective * t_ratio**2)


def _clopper_pearson_interval(p_hat: float, n: float) -> tuple[float, float]:
    from scipy.special import betaincinv as beta_quantile

    successes = p_hat * n
    failures = (1 - p_hat) * n
    lower = beta_quantile(successes, failures + 1, _ALPHA / 2)
    upper = beta_quantile(successes + 1, failures, 1 - _ALPHA / 2)
    return float(lower), float(upper)


@dataclass(frozen=True)
class Overall:
    """This is the unweighted mean of the suites' pass rates. Weighted by size, the largest would drown the others."""

    suites: int
    pass_rate: float
    interval: tuple[float, float]
    """The 95% confidence interval of the pass rate."""


def overall(results: Iterable[Result]) -> Overall | None:
    """Return the mean of the suites' pass rates, or None if there is no result.

    The interval comes from those of the suites, by Zou and Donner's method of variance estimates recovery (MOVER).
    """
    suites = [tally(group) for group in by_suite(results).values()]
    if not suites:
        return None
    lower_margins = []
    upper_margins = []
    for suite in suites:
        lower, upper = suite.interval
        lower_margins.append(suite.pass_rate - lower)
        upper_margins.append(upper - suite.pass_rate)

    mean = fmean(suite.pass_rate for suite in suites)
    lower = mean - math.hypot(*lower_margins) / len(suites)
    upper = mean + math.hypot(*upper_margins) / len(suites)
    return Overall(len(suites), mean, (max(0.0, lower), min(1.0, upper)))


@dataclass(frozen=True)
class AtK:
    """This scores k trials of a task in three ways. Each figure is a mean over the tasks."""

    k: int
    average: float
    """Avg@k: the share of a task's trials that pass."""
    any: float
    """pass@k: the probability that at least one of k trials passes."""
    all: float
    """pass^k: the probability that all k pass."""


def at_k(results: Iterable[Result], k: int | None = None) -> AtK:
    """Return the unbiased estimates of pass@k and pass^k, from the n trials of each task, of which c passed.

    `k` is at most, and by default, the number of trials that every task has.
    """
    tasks = [(len(trials), count_passed(trials)) for trials in by_task(results).values()]
    k = k or min(n for n, _ in tasks)
    return AtK(
        k=k,
        average=fmean(c / n for n, c in tasks),
        any=fmean(1 - math.comb(n - c, k) / math.comb(n, k) for n, c in tasks),
        all=fmean(math.comb(c, k) / math.comb(n, k) for n, c in tasks),
    )

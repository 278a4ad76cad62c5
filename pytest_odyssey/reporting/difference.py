"""Estimates by how much a run is better or worse than another, and how its cost, tokens and steps compare.

A trial is one episode of a task, and a family is a group of tasks that are variants of one another. An error is an
episode that got no verdict.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.effort import cost_per_episode, known_cost
from pytest_odyssey.reporting.grouping import family_of
from pytest_odyssey.reporting.pass_rates import FAMILIES_TO_CLUSTER

Direction = Literal["better", "worse", "cannot tell"]
Trials = Sequence[Result]

_ALPHA = 0.04
"""The intervals promise 95%. Alpha is under 5% as a margin, since a sum of few tasks is only roughly normal."""

_PASSES = ("passed",)
_PASSES_AND_ERRORS = ("passed", "error")


class PairedTrials(NamedTuple):
    """This holds one task's episodes in both runs."""

    before: Trials
    after: Trials


class PassRateChange(NamedTuple):
    """This says how one task's pass rate changed."""

    change: float
    family: str


@dataclass(frozen=True)
class MeanUsage:
    """This holds what an episode used on average in each run. A figure is None unless every episode has it."""

    before: float | None
    after: float | None
    ratio: float | None


@dataclass(frozen=True)
class RunDifference:
    """This compares two runs on the tasks that both have."""

    verdict: Direction
    tasks: int
    before: float
    """The pass rate of the earlier run."""
    after: float
    change: float
    interval: tuple[float, float]
    """The 95% confidence interval of `change`."""
    cost: MeanUsage
    tokens: MeanUsage
    steps: MeanUsage


def differences_by_suite(tasks: Iterable[PairedTrials]) -> tuple[RunDifference | None, dict[str, RunDifference]]:
    """Return the overall difference, in which suites weigh alike, and that of each suite."""
    suites = defaultdict(list)
    for task in tasks:
        suites[task.after[0].suite].append(task)
    if not suites:
        return None, {}
    overall = _difference(list(suites.values()), len(suites))
    per_suite = {name: _difference([suites[name]], len(suites)) for name in sorted(suites)}
    return overall, per_suite


def bonett_price_interval(suites: Sequence[Sequence[PassRateChange]], suites_in_run: int) -> tuple[float, float]:
    """Return the confidence interval for the mean, over these suites, of their tasks' mean change.

    It is a Wald interval for paired data, with Bonett and Price's adjustment for small samples. A run of several suites
    has an interval for each and one overall, so alpha gets the Bonferroni correction, and they all hold at once.
    """
    n_intervals = 1 if suites_in_run == 1 else suites_in_run + 1
    alpha = _ALPHA / n_intervals
    z = NormalDist().inv_cdf(1 - alpha / 2)

    estimates = [_adjusted_mean_and_variance(tasks, pseudocount=1 / len(suites)) for tasks in suites]
    centre = fmean(mean for mean, _ in estimates)
    standard_error = math.sqrt(sum(variance for _, variance in estimates)) / len(suites)
    margin = z * standard_error
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def _adjusted_mean_and_variance(tasks: Sequence[PassRateChange], pseudocount: float) -> tuple[float, float]:
    """Return the mean change, and the cluster-robust variance of that mean.

    Two pseudo-observations are added, each of weight `pseudocount`: a cluster that changed by +1 and one by -1. Without
    them, a few tasks that did not move would prove that none can.
    """
    clusters = _clusters(tasks)
    mean_cluster_size = len(tasks) / len(clusters)
    n = len(clusters) + 2 * pseudocount
    mean = sum(task.change for task in tasks) / mean_cluster_size / n

    residuals = [(sum(changes) - mean * len(changes)) / mean_cluster_size for changes in clusters]
    sum_of_squares = sum(residual**2 for residual in residuals)
    sum_of_squares += pseudocount * ((1 - mean) ** 2 + (-1 - mean) ** 2)
    sample_variance = sum_of_squares / (n - 1)
    return mean, sample_variance / n


def _clusters(tasks: Sequence[PassRateChange]) -> list[list[float]]:
    """Group the changes by family, since a change to an agent tends to mend or break a whole family.

    With too few families to estimate a variance from, each task is a cluster of its own.
    """
    families = defaultdict(list)
    for task in tasks:
        families[task.family].append(task.change)
    if len(families) >= FAMILIES_TO_CLUSTER:
        return list(families.values())
    return [[task.change] for task in tasks]


def _difference(suites: Sequence[Sequence[PairedTrials]], suites_in_run: int) -> RunDifference:
    # An error might have gone either way: it counts as a failure for the lower bound, and as a pass for the upper.
    lower, _ = bonett_price_interval([_changes(tasks, _PASSES) for tasks in suites], suites_in_run)
    _, upper = bonett_price_interval([_changes(tasks, _PASSES_AND_ERRORS) for tasks in suites], suites_in_run)

    suite_rates_before = []
    suite_rates_after = []
    all_tasks: list[PairedTrials] = []
    for tasks in suites:
        suite_rates_before.append(fmean(_proportion(task.before, _PASSES) for task in tasks))
        suite_rates_after.append(fmean(_proportion(task.after, _PASSES) for task in tasks))
        all_tasks += tasks
    before = fmean(suite_rates_before)
    after = fmean(suite_rates_after)
    return RunDifference(
        verdict=_direction(lower, upper),
        tasks=len(all_tasks),
        before=before,
        after=after,
        change=after - before,
        interval=(lower, upper),
        cost=_mean_usage(all_tasks, _mean_cost),
        tokens=_mean_usage(all_tasks, _mean_tokens),
        steps=_mean_usage(all_tasks, _mean_steps),
    )


def _direction(lower: float, upper: float) -> Direction:
    if lower > 0:
        return "better"
    if upper < 0:
        return "worse"
    return "cannot tell"


def _changes(tasks: Sequence[PairedTrials], successes: Sequence[str]) -> list[PassRateChange]:
    """Return each task's change in pass rate, if the outcomes in `successes` count as passes."""
    changes = []
    for before, after in tasks:
        change = _proportion(after, successes) - _proportion(before, successes)
        changes.append(PassRateChange(change, family_of(after[0])))
    return changes


def _proportion(trials: Trials, outcomes: Sequence[str]) -> float:
    return fmean(result.outcome in outcomes for result in trials)


def _mean_usage(tasks: Sequence[PairedTrials], mean_of: Callable[[Sequence[Trials]], float | None]) -> MeanUsage:
    """Apply `mean_of` to both runs. Errors are left out, since an episode that was cut short would look cheap."""
    trials_before = []
    trials_after = []
    for task in tasks:
        judged = [result for result in task.after if result.outcome != "error"]
        if judged:
            trials_before.append(task.before)
            trials_after.append(judged)
    if not trials_after:
        return MeanUsage(before=None, after=None, ratio=None)

    before = mean_of(trials_before)
    after = mean_of(trials_after)
    if not before or after is None:
        return MeanUsage(before, after, ratio=None)
    return MeanUsage(before, after, ratio=after / before)


def _mean_cost(tasks: Sequence[Trials]) -> float | None:
    results: list[Result] = []
    for trials in tasks:
        results += trials
    if cost_per_episode(results) is None:
        return None
    return _mean_of_task_means(tasks, known_cost)


def _mean_tokens(tasks: Sequence[Trials]) -> float:
    return _mean_of_task_means(tasks, lambda result: result.usage.tokens)


def _mean_steps(tasks: Sequence[Trials]) -> float:
    return _mean_of_task_means(tasks, lambda result: result.steps)


def _mean_of_task_means(tasks: Sequence[Trials], measure: Callable[[Result], float]) -> float:
    task_means = [fmean(map(measure, trials)) for trials in tasks]
    return fmean(task_means)

"""Whether a run is better or worse than another, by how much, and at what cost."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.statistics import FAMILIES_TO_CLUSTER, cost_per_episode, known_cost

Call = Literal["better", "worse", "cannot tell"]

_LEVEL = 0.04
"""Under the 5% that we promise, since the normal curve only approximates the sum of a few tasks."""


class Paired(NamedTuple):
    """One task's episodes in both runs."""

    before: Sequence[Result]
    after: Sequence[Result]


class PassRateChange(NamedTuple):
    """How one task's pass rate changed."""

    change: float
    family: str


@dataclass(frozen=True)
class MeanUsage:
    """A mean for one episode. None where it is not known for every episode."""

    before: float | None
    after: float | None
    ratio: float | None


@dataclass(frozen=True)
class RunDifference:
    verdict: Call
    tasks: int
    before: float
    after: float
    change: float
    interval: tuple[float, float]
    cost: MeanUsage
    tokens: MeanUsage
    steps: MeanUsage


def differences_by_suite(tasks: Iterable[Paired]) -> tuple[RunDifference | None, dict[str, RunDifference]]:
    """The difference in all, where suites weigh alike, and that of each suite."""
    suites = defaultdict(list)
    for task in tasks:
        suites[task.after[0].suite].append(task)
    by_suite = {name: _difference([suites[name]], len(suites)) for name in sorted(suites)}
    return _difference(list(suites.values()), len(suites)) if suites else None, by_suite


def interval(suites: Sequence[Sequence[PassRateChange]], suites_in_run: int) -> tuple[float, float]:
    """For the mean over these suites of their tasks' mean change.

    A run of several suites has an interval for each and one in all. They share the level out, so that all hold at once.
    """
    intervals = 1 if suites_in_run == 1 else suites_in_run + 1
    estimates = [_estimate(tasks, padding=1 / len(suites)) for tasks in suites]
    centre = fmean(mean for mean, _ in estimates)
    error = math.sqrt(sum(variance for _, variance in estimates)) / len(suites)
    margin = NormalDist().inv_cdf(1 - _LEVEL / intervals / 2) * error
    return max(-1.0, centre - margin), min(1.0, centre + margin)


def _estimate(tasks: Sequence[PassRateChange], padding: float) -> tuple[float, float]:
    """The mean change and its variance, with one imagined cluster of tasks that broke and one that was mended.

    Those two are Bonett and Price's remedy for small samples: without them, a few tasks that did not move would prove
    that none can. `padding` is the weight of each.
    """
    clusters = _clusters(tasks)
    usual_size, count = len(tasks) / len(clusters), len(clusters) + 2 * padding
    mean = sum(task.change for task in tasks) / usual_size / count
    squares = sum(((sum(changes) - mean * len(changes)) / usual_size) ** 2 for changes in clusters)
    squares += padding * ((1 - mean) ** 2 + (1 + mean) ** 2)
    return mean, squares / (count - 1) / count


def _clusters(tasks: Sequence[PassRateChange]) -> list[list[float]]:
    """A change to an agent tends to mend or break a whole family. Too few families give no variance to go by."""
    families = defaultdict(list)
    for task in tasks:
        families[task.family].append(task.change)
    if len(families) >= FAMILIES_TO_CLUSTER:
        return list(families.values())
    return [[task.change] for task in tasks]


def _difference(suites: Sequence[Sequence[Paired]], suites_in_run: int) -> RunDifference:
    """The interval runs from its low end with every error a failure, to its high end with every error a pass."""
    low, _ = interval([_moves(tasks, ("passed",)) for tasks in suites], suites_in_run)
    _, high = interval([_moves(tasks, ("passed", "error")) for tasks in suites], suites_in_run)
    before = fmean(fmean(_share(task.before, ("passed",)) for task in tasks) for tasks in suites)
    after = fmean(fmean(_share(task.after, ("passed",)) for task in tasks) for tasks in suites)
    every_task = [task for tasks in suites for task in tasks]
    return RunDifference(
        verdict="better" if low > 0 else "worse" if high < 0 else "cannot tell",
        tasks=len(every_task),
        before=before,
        after=after,
        change=after - before,
        interval=(low, high),
        cost=_spent(every_task, _cost),
        tokens=_spent(every_task, _tokens),
        steps=_spent(every_task, _steps),
    )


def _moves(tasks: Sequence[Paired], outcomes: Sequence[str]) -> list[PassRateChange]:
    moves = []
    for before, after in tasks:
        family = str(after[0].tags.get("family", after[0].task))
        moves.append(PassRateChange(_share(after, outcomes) - _share(before, outcomes), family))
    return moves


def _share(trials: Sequence[Result], outcomes: Sequence[str]) -> float:
    return fmean(result.outcome in outcomes for result in trials)


def _spent(tasks: Sequence[Paired], per_episode: Callable[[Sequence[Sequence[Result]]], float | None]) -> MeanUsage:
    """An episode that an error cut short would look cheap, so errors are left out."""
    judged = [Paired(before, [result for result in after if result.outcome != "error"]) for before, after in tasks]
    judged = [task for task in judged if task.after]
    if not judged:
        return MeanUsage(None, None, None)
    before, after = per_episode([task.before for task in judged]), per_episode([task.after for task in judged])
    return MeanUsage(before, after, after / before if before and after is not None else None)


def _cost(tasks: Sequence[Sequence[Result]]) -> float | None:
    if cost_per_episode([result for trials in tasks for result in trials]) is None:
        return None
    return fmean(fmean(map(known_cost, trials)) for trials in tasks)


def _tokens(tasks: Sequence[Sequence[Result]]) -> float:
    return fmean(fmean(result.usage.tokens for result in trials) for trials in tasks)


def _steps(tasks: Sequence[Sequence[Result]]) -> float:
    return fmean(fmean(result.steps for result in trials) for trials in tasks)

"""Adding results up. An error counts against a pass rate, which is passed / all."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean
from typing import Any, TypeVar

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.level_reached import level_reached

K = TypeVar("K")
Curve = list[tuple[int, float]]
"""(step, value) at each step where the value changes. It is 0 before the first, and holds after the last."""

FAMILIES_TO_CLUSTER = 20


def grouped(results: Iterable[Result], key: Callable[[Result], K]) -> dict[K, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def by_suite(results: Iterable[Result]) -> dict[str, list[Result]]:
    return dict(sorted(grouped(results, lambda result: result.suite).items()))


def by_task(results: Iterable[Result]) -> dict[str, list[Result]]:
    return grouped(results, lambda result: result.task)


@dataclass(frozen=True)
class OutcomeCounts:
    episodes: int
    passed: int
    failed: int
    errors: int
    pass_rate: float
    interval: tuple[float, float]
    """95%."""


def tally(results: Sequence[Result]) -> OutcomeCounts:
    """Of one result or more."""
    outcomes = Counter(result.outcome for result in results)
    clusters = grouped(results, lambda result: (result.suite, str(result.tags.get("family", result.task))))
    groups = clusters.values() if len(clusters) >= FAMILIES_TO_CLUSTER else by_task(results).values()
    bounds = interval([(sum(result.passed for result in group), len(group)) for group in groups])
    passed = outcomes["passed"]
    return OutcomeCounts(len(results), passed, outcomes["failed"], outcomes["error"], passed / len(results), bounds)


def interval(clusters: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """Clopper-Pearson on the effective sample size (Korn and Graubard), from each cluster's (passed, episodes)."""
    count, episodes = len(clusters), sum(size for _, size in clusters)
    rate = sum(passed for passed, _ in clusters) / episodes
    # The least it can be, with each cluster's episodes wholly alike. At 0 and 1 nothing shows that they are not.
    effective = fewest = episodes**2 / sum(size**2 for _, size in clusters)
    seen = 0.025 ** (1 / fewest)
    if rate in (0, 1):  # no need of SciPy, whose import would be a third of the time that one task takes
        return (seen, 1.0) if rate else (0.0, 1 - seen)
    from scipy.special import betaincinv, stdtrit

    if 1 < count < episodes:
        variance = sum((passed - rate * size) ** 2 for passed, size in clusters) * count / (count - 1) / episodes**2
        measured = min(episodes, rate * (1 - rate) / variance) if variance else episodes
        effective = max(fewest, measured * (stdtrit(episodes - 1, 0.975) / stdtrit(count - 1, 0.975)) ** 2)
    hits, misses = rate * effective, (1 - rate) * effective
    low = float(betaincinv(hits, misses + 1, 0.025))
    high = float(betaincinv(hits + 1, misses, 0.975))
    # Few clusters can look alike by luck, so room is left for a share of unseen ones that all pass, or all fail.
    return min(low, rate * seen), max(high, 1 - (1 - rate) * seen)


@dataclass(frozen=True)
class Overall:
    """A run's one figure. Suites weigh alike, or the largest would drown the others."""

    suites: int
    pass_rate: float
    interval: tuple[float, float]


def overall(results: Iterable[Result]) -> Overall | None:
    """The interval joins those of the suites, as Zou and Donner's MOVER does. None if there is no result."""
    tallies = [tally(group) for group in by_suite(results).values()]
    if not tallies:
        return None
    rate = fmean(counts.pass_rate for counts in tallies)
    below = math.hypot(*(counts.pass_rate - counts.interval[0] for counts in tallies)) / len(tallies)
    above = math.hypot(*(counts.interval[1] - counts.pass_rate for counts in tallies)) / len(tallies)
    return Overall(len(tallies), rate, (max(0.0, rate - below), min(1.0, rate + above)))


@dataclass(frozen=True)
class AtK:
    """Means over tasks."""

    k: int
    average: float
    """Avg@k: the share of a task's trials that pass."""
    any: float
    """pass@k: the chance that at least one of k trials passes."""
    all: float
    """pass^k: the chance that all k pass."""


def at_k(results: Iterable[Result], k: int | None = None) -> AtK:
    """`k` is at most, and by default, the number of trials that every task has."""
    counts = [(sum(result.passed for result in trials), len(trials)) for trials in by_task(results).values()]
    k = k or min(trials for _, trials in counts)
    return AtK(
        k,
        fmean(passed / trials for passed, trials in counts),
        fmean(1 - math.comb(trials - passed, k) / math.comb(trials, k) for passed, trials in counts),
        fmean(math.comb(passed, k) / math.comb(trials, k) for passed, trials in counts),
    )


def tag_names(results: Iterable[Result]) -> list[str]:
    return sorted({name for result in results for name in result.tags})


def by_tag(results: Iterable[Result], tag: str) -> dict[str, list[Result]]:
    """The results that have the tag, by its value as text; numbers come in numerical order."""
    groups = grouped((result for result in results if tag in result.tags), lambda result: str(result.tags[tag]))
    return dict(sorted(groups.items(), key=lambda item: (len(item[0]) if item[0].isdecimal() else math.inf, item[0])))


def breakdown(results: Iterable[Result], tag: str) -> dict[str, OutcomeCounts]:
    return {value: tally(group) for value, group in by_tag(results, tag).items()}


@dataclass(frozen=True)
class Effort:
    """Totals over the episodes that were played."""

    episodes: int
    steps: int
    seconds: float
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if no episode has one."""
    unpriced: int
    """How many episodes used tokens and have no cost, so that `cost` is too low."""


def effort(results: Iterable[Result]) -> Effort:
    played = [result for result in results if result.reason != "not_run"]
    usages = [result.usage for result in played]
    costs = [usage.cost for usage in usages if usage.cost is not None]
    return Effort(
        episodes=len(played),
        steps=sum(result.steps for result in played),
        seconds=round(math.fsum(result.seconds for result in played), 4),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=math.fsum(costs) if costs else None,
        unpriced=sum(usage.cost is None and usage.input_tokens + usage.output_tokens > 0 for usage in usages),
    )


def cost_per_episode(results: Sequence[Result]) -> float | None:
    """The agent's and its memory's. None unless all of it is known: a part would make a run look cheap."""
    used = effort(results)
    memory_is_priced = all(_is_number(result.metrics.get("memory_cost", 0)) for result in results)
    if used.cost is None or used.unpriced or not memory_is_priced:
        return None
    return math.fsum(map(known_cost, results)) / used.episodes


def known_cost(result: Result) -> float:
    return float((result.usage.cost or 0) + (result.metrics.get("memory_cost") or 0))


@dataclass(frozen=True)
class Mean:
    """Of a metric that is a number."""

    episodes: int
    mean: float
    best: float
    """Best of k: each task's highest trial, averaged over tasks."""


@dataclass(frozen=True)
class Pooled:
    """Of a metric that is `{"part": x, "whole": y}`."""

    episodes: int
    part: float
    whole: float
    ratio: float | None
    """None if the whole is 0."""


@dataclass(frozen=True)
class MeanCurve:
    """Of a metric that is `{"by_step": [[step, value], ...]}`."""

    episodes: int
    by_step: Curve


@dataclass(frozen=True)
class Split:
    """Of a metric that is `{"by": {label: {"part": x, "whole": y}, ...}}`. Each label is pooled on its own."""

    episodes: int
    by: dict[str, Pooled]


Figure = Mean | Pooled | MeanCurve | Split


def metrics(results: Iterable[Result]) -> dict[str, Figure]:
    """Each metric over the episodes that have it, added up as its shape asks. Other shapes are left out."""
    found: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for result in results:
        for name, value in result.metrics.items():
            found[name].append((result.task, value))
    added = {}
    for name, values in sorted(found.items()):
        if figure := _mean(values) or _pooled(values) or _mean_curve(values) or _split(values):
            added[name] = figure
    return added


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


def _mean(values: Sequence[tuple[str, Any]]) -> Mean | None:
    numbers = [(task, value) for task, value in values if _is_number(value)]
    best: dict[str, float] = {}
    for task, value in numbers:
        best[task] = max(value, best.get(task, value))
    return Mean(len(numbers), fmean(value for _, value in numbers), fmean(best.values())) if numbers else None


def _pooled(values: Sequence[tuple[str, Any]]) -> Pooled | None:
    pairs = [(value.get("part"), value.get("whole")) for _, value in values if isinstance(value, dict)]
    columns = list(zip(*(pair for pair in pairs if all(map(_is_number, pair))), strict=True))
    if not columns:
        return None
    part, whole = map(math.fsum, columns)
    return Pooled(len(columns[0]), part, whole, part / whole if whole else None)


def _split(values: Sequence[tuple[str, Any]]) -> Split | None:
    splits = [value["by"] for _, value in values if isinstance(value, dict) and isinstance(value.get("by"), dict)]
    parts: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for split in splits:
        for label, part in split.items():
            parts[label].append((label, part))
    pooled = {label: figure for label in sorted(parts) if (figure := _pooled(parts[label]))}
    return Split(len(splits), pooled) if pooled else None


def _mean_curve(values: Sequence[tuple[str, Any]]) -> MeanCurve | None:
    curves = [value["by_step"] for _, value in values if isinstance(value, dict) and _is_curve(value.get("by_step"))]
    return MeanCurve(len(curves), _average(curves)) if curves else None


def _is_curve(points: object) -> bool:
    """Every point of every episode comes through here, several times, so the loops are left to built-ins."""
    if not isinstance(points, list | tuple) or not {list, tuple}.issuperset(map(type, points)):
        return False
    numbers = list(itertools.chain.from_iterable(points))
    are_pairs = {2}.issuperset(map(len, points)) and {int, float, bool}.issuperset(map(type, numbers))
    return are_pairs and all(abs(number) < 1e300 for number in numbers)


def _average(curves: Sequence[Curve]) -> Curve:
    rises: dict[int, list[float]] = defaultdict(list)
    for curve in curves:
        before = 0.0
        for step, value in sorted(curve, key=lambda point: point[0]):
            rises[step].append(value - before)
            before = value
    steps = sorted(rises)
    totals = accumulate(math.fsum(rises[step]) for step in steps)
    return [(step, total / len(curves)) for step, total in zip(steps, totals, strict=True)]


def solved_by_step(results: Sequence[Result]) -> Curve:
    """The share of all episodes that passed within so many steps."""
    return _average([[(result.steps, 1.0)] if result.passed else [] for result in results])


@dataclass(frozen=True)
class Cause:
    label: str
    episodes: int
    subjects: dict[str, int]
    """Episodes by what the diagnosis concerns, such as a file type; the commonest first."""


def causes(results: Iterable[Result]) -> list[Cause]:
    """The diagnoses of failed episodes, the commonest first. An episode counts once under each of its labels."""
    labels: Counter[str] = Counter()
    subjects: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if result.outcome == "failed":
            labels.update({found.label for found in result.diagnoses})
            for label, subject in {(found.label, found.subject) for found in result.diagnoses if found.subject}:
                subjects[label][subject] += 1
    return [Cause(label, count, _commonest(subjects[label])) for label, count in _commonest(labels).items()]


def unlabelled(results: Iterable[Result]) -> int:
    """How many episodes ended normally and failed, with no diagnosis that fits."""
    return sum(result.reason == "checks" and not result.diagnoses for result in results)


def reasons(results: Iterable[Result]) -> dict[str, int]:
    """Episodes that did not pass, by their reason; the commonest first."""
    return _commonest(Counter(str(result.reason) for result in results if not result.passed))


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def summarise(results: Iterable[Result]) -> Json:
    """The `summary` of `run.json`, by suite."""
    return {suite: _summary(group) for suite, group in by_suite(results).items()}


def _summary(results: Sequence[Result]) -> Json:
    trials = at_k(results)
    figures = {
        "tasks": len(by_task(results)),
        "k": trials.k,
        "avg_at_k": trials.average,
        "pass_at_k": trials.any,
        "pass_hat_k": trials.all,
        "by_tag": {tag: breakdown(results, tag) for tag in tag_names(results)},
        "effort": effort(results),
        "metrics": metrics(results),
        "reasons": reasons(results),
        "causes": causes(results),
    }
    if reached := level_reached(results):
        figures["level_reached"] = reached
    summary: Json = plain(vars(tally(results)) | figures)
    return summary

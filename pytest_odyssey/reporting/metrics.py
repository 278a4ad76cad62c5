"""Aggregates the metrics that environments report for each episode.

Reporting knows no environment, so the shape of a value decides how it is aggregated. There is one class for each shape.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pytest_odyssey.core.result import Result

Curve = list[tuple[int, float]]
"""A step function, as (step, value) wherever the value changes. It is 0 before the first, and holds after the last."""

_LARGEST_NUMBER = 1e300
"""Numbers of this size or more are ignored, since their sum could overflow."""


@dataclass(frozen=True)
class Mean:
    """This aggregates a metric that is a number."""

    episodes: int
    mean: float
    best: float
    """The highest value among each task's trials (its repeats), averaged over the tasks."""


@dataclass(frozen=True)
class Pooled:
    """This aggregates a metric of the form `{"part": 3, "whole": 4}`, as the ratio of the two sums."""

    episodes: int
    part: float
    whole: float
    ratio: float | None
    """None if the whole is 0."""


@dataclass(frozen=True)
class MeanCurve:
    """This aggregates a metric of the form `{"by_step": [[step, value], ...]}`, as the mean at each step."""

    episodes: int
    by_step: Curve


@dataclass(frozen=True)
class Split:
    """This aggregates a metric of the form `{"by": {label: {"part": 3, "whole": 4}}}`, by pooling each label."""

    episodes: int
    by: dict[str, Pooled]


Aggregate = Mean | Pooled | MeanCurve | Split


def aggregate_metrics(results: Iterable[Result]) -> dict[str, Aggregate]:
    """Aggregate each metric over the episodes that have it. A metric of no known shape is left out."""
    reported: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for result in results:
        for name, value in result.metrics.items():
            reported[name].append((result.task, value))

    aggregates = {}
    for name in sorted(reported):
        mappings = [value for _, value in reported[name] if isinstance(value, dict)]
        aggregate = _mean(reported[name]) or _pooled(mappings) or _mean_curve(mappings) or _split(mappings)
        if aggregate:
            aggregates[name] = aggregate
    return aggregates


def solved_by_step(results: Sequence[Result]) -> Curve:
    """Return, for each number of steps, the share of all episodes that passed within it."""
    curves = [[(result.steps, 1.0)] if result.passed else [] for result in results]
    return _pointwise_mean(curves)


def is_number(value: object) -> bool:
    """Say whether the value is a number that can safely be summed. NaN and the infinities are not."""
    return isinstance(value, int | float) and abs(value) < _LARGEST_NUMBER


def _mean(tasks_and_values: Sequence[tuple[str, Any]]) -> Mean | None:
    numbers = []
    best_by_task: dict[str, float] = {}
    for task, value in tasks_and_values:
        if is_number(value):
            numbers.append(value)
            best_by_task[task] = max(value, best_by_task.get(task, value))
    if not numbers:
        return None
    return Mean(len(numbers), fmean(numbers), fmean(best_by_task.values()))


def _pooled(values: Sequence[dict[str, Any]]) -> Pooled | None:
    fractions = [value for value in values if is_number(value.get("part")) and is_number(value.get("whole"))]
    if not fractions:
        return None
    part = math.fsum(fraction["part"] for fraction in fractions)
    whole = math.fsum(fraction["whole"] for fraction in fractions)
    return Pooled(len(fractions), part, whole, ratio=part / whole if whole else None)


def _split(values: Sequence[dict[str, Any]]) -> Split | None:
    splits = [value["by"] for value in values if isinstance(value.get("by"), dict)]
    fractions_by_label = defaultdict(list)
    for split in splits:
        for label, fraction in split.items():
            if isinstance(fraction, dict):
                fractions_by_label[label].append(fraction)

    pooled_by_label = {}
    for label in sorted(fractions_by_label):
        if pooled := _pooled(fractions_by_label[label]):
            pooled_by_label[label] = pooled
    return Split(len(splits), pooled_by_label) if pooled_by_label else None


def _mean_curve(values: Sequence[dict[str, Any]]) -> MeanCurve | None:
    curves = [value["by_step"] for value in values if _is_curve(value.get("by_step"))]
    return MeanCurve(len(curves), _pointwise_mean(curves)) if curves else None


def _is_curve(points: object) -> bool:
    """Say whether this is a list of pairs of numbers."""
    # Every point of every episode comes through here several times, so the loops are left to `map` and `set`.
    if not isinstance(points, list | tuple):
        return False
    are_pairs = set(map(type, points)) <= {list, tuple} and set(map(len, points)) <= {2}
    if not are_pairs:
        return False
    coordinates = list(itertools.chain.from_iterable(points))
    are_numbers = set(map(type, coordinates)) <= {int, float, bool}
    return are_numbers and all(abs(number) < _LARGEST_NUMBER for number in coordinates)


def _pointwise_mean(curves: Sequence[Curve]) -> Curve:
    """Return the mean of step functions. It sums their increments, so that each point is visited only once."""
    increments: dict[int, list[float]] = defaultdict(list)
    for curve in curves:
        previous_value = 0.0
        for step, value in sorted(curve, key=lambda point: point[0]):
            increments[step].append(value - previous_value)
            previous_value = value

    mean_curve = []
    total = 0.0
    for step in sorted(increments):
        total += math.fsum(increments[step])
        mean_curve.append((step, total / len(curves)))
    return mean_curve

"""For each task that did worse or better than in the baseline, an episode of both runs side by side."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparison import TaskChange
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.side_by_side import SideBySide, side_by_side
from pytest_odyssey.reporting.statistics import by_task
from pytest_odyssey.runs.baseline import BaselineEntry, Entries
from pytest_odyssey.runs.run import Run


def explained(
    verdict: GateVerdict, baseline: Run | None, entry_of: Callable[[tuple[str, int]], BaselineEntry]
) -> GateVerdict:
    """The verdict with the baseline's origin, and with where each changed task parts from it.

    `entry_of` gives the judged run's episode of a task and trial.
    """
    if not (verdict.comparison and baseline):
        return verdict
    earlier, trials_before = Entries(baseline), by_task(baseline.results)
    sides: dict[tuple[str, int], SideBySide] = {}

    def with_parting(change: TaskChange) -> TaskChange:
        key = change.task, change.trial
        with suppress(OdysseyError):  # a damaged trace must not cost a run its verdict
            after = entry_of(key)
            before = earlier.of(counterpart(after.result, trials_before[change.task]))
            if before.outline and after.outline:
                sides[key] = side_by_side(before.outline, after.outline, "the baseline")
                return replace(change, parting=sides[key].calls.summary)
        return change

    comparison = verdict.comparison
    worse, better = tuple(map(with_parting, comparison.worse)), tuple(map(with_parting, comparison.better))
    with suppress(OdysseyError):
        comparison = replace(comparison, baseline_sources=tuple(earlier.sources()))
    return replace(verdict, comparison=replace(comparison, worse=worse, better=better), sides=sides)


def entries_of(run: Run) -> Callable[[tuple[str, int]], BaselineEntry]:
    entries, results = Entries(run), {result.key: result for result in run.results}
    return lambda key: entries.of(results[key])


def counterpart(result: Result, others: Sequence[Result]) -> Result:
    """The episode that shows the most beside this one: one with the other verdict, and if possible the same trial."""
    return min(
        others,
        key=lambda other: (other.outcome == "error", other.passed == result.passed, other.trial != result.trial),
    )

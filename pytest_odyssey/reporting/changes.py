"""Explains a gate's verdict: for each task that did worse or better, it sets an episode beside the baseline's.

The baseline is an earlier run, and the gate judges whether this run has fallen below it. An episode's outline is an
abridged trace, with just enough to find where two episodes differ.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparison import TaskChange
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.grouping import by_task
from pytest_odyssey.reporting.side_by_side import SideBySide, side_by_side
from pytest_odyssey.runs.baseline import BaselineEntry, EntryReader
from pytest_odyssey.runs.run import Run

EntryLookup = Callable[[tuple[str, int]], BaselineEntry]
"""A function that gives a run's result and outline for a (task, trial)."""


def explained(verdict: GateVerdict, baseline: Run | None, entry_of: EntryLookup) -> GateVerdict:
    """Add to the verdict where the baseline came from, and where each changed task first differs from it.

    `entry_of` looks up the episodes of the run that was judged.
    """
    comparison = verdict.comparison
    if comparison is None or baseline is None:
        return verdict
    baseline_entries = EntryReader(baseline)
    baseline_trials = by_task(baseline.results)

    sides: dict[tuple[str, int], SideBySide] = {}
    for change in (*comparison.worse, *comparison.better):
        key = (change.task, change.trial)
        with suppress(OdysseyError):  # a damaged trace must not cost a run its verdict
            after = entry_of(key)
            before = baseline_entries.entry(counterpart(after.result, baseline_trials[change.task]))
            if before.outline and after.outline:
                sides[key] = side_by_side(before.outline, after.outline, "the baseline")

    def with_divergence(change: TaskChange) -> TaskChange:
        episodes = sides.get((change.task, change.trial))
        return replace(change, parting=episodes.calls.summary) if episodes else change

    comparison = replace(
        comparison,
        worse=tuple(with_divergence(change) for change in comparison.worse),
        better=tuple(with_divergence(change) for change in comparison.better),
    )
    with suppress(OdysseyError):
        comparison = replace(comparison, baseline_sources=tuple(baseline_entries.sources()))
    return replace(verdict, comparison=comparison, sides=sides)


def entries_of(run: Run) -> EntryLookup:
    """Return the lookup that `explained` needs, for a stored run."""
    reader = EntryReader(run)
    results = {result.key: result for result in run.results}
    return lambda key: reader.entry(results[key])


def counterpart(result: Result, candidates: Sequence[Result]) -> Result:
    """Choose the episode that is the most instructive beside this one.

    Prefer first one that is not an error, then one with the opposite verdict, and then one with the same trial number.
    """

    def drawbacks(candidate: Result) -> tuple[bool, bool, bool]:
        return candidate.outcome == "error", candidate.passed == result.passed, candidate.trial != result.trial

    return min(candidates, key=drawbacks)

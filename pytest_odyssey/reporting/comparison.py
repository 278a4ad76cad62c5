"""Compares a run with its baseline, task by task, on the tasks that they share.

The baseline is an earlier run. An error is an episode that got no verdict, for a cause outside the agent.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparability import shared_tasks
from pytest_odyssey.reporting.difference import PairedTrials, RunDifference, differences_by_suite
from pytest_odyssey.reporting.grouping import by_task
from pytest_odyssey.reporting.pass_rates import count_passed
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.reporting.significance import Pair, adjusted_p_values, detectable_drop
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.withholding import shareable


@dataclass(frozen=True)
class TaskChange:
    """This describes a task that did worse or better than in the baseline."""

    task: str
    passed_before: int
    trials_before: int
    passed: int
    trials: int
    why: str
    """What went wrong in a trial that did not pass."""
    trial: int
    """The number of a trial that shows the change: it did not pass if the task did worse, and otherwise it passed."""
    parting: str = ""
    """Where that episode's calls first differ from the baseline's, if both traces were kept."""

    @property
    def rate_change(self) -> float:
        return self.passed / self.trials - self.passed_before / self.trials_before


@dataclass(frozen=True)
class Shift:
    """This says how the pass rate moved on some of the shared tasks, and how significant a drop is."""

    shared: int
    """The number of tasks."""
    episodes: int
    errors: int
    baseline_pass_rate: float
    pass_rate: float
    p_value: float
    p_value_if_errors_passed: float
    """The p-value if each of this run's errors is counted as a pass."""


@dataclass(frozen=True)
class Comparison(Shift):
    """This is the shift over all suites together, with its parts."""

    suites: dict[str, Shift]
    left_out: int
    """How many of the run's tasks are not shared."""
    detectable_drop: float | None
    """The smallest drop in the pass rate that this comparison would probably find. None if it could miss any."""
    worse: tuple[TaskChange, ...]
    """The largest change comes first, as in `better`."""
    better: tuple[TaskChange, ...]
    baseline: str
    """The baseline's path."""
    overall: RunDifference | None
    """None if no shared task was run."""
    differences: dict[str, RunDifference]
    """The difference in each suite."""
    unchecked: int
    """How many hand-written tests are taken as unchanged, since the baseline is too old to record their assertions."""
    baseline_sources: tuple[str, ...] = ()
    """The agents and runs that the baseline's episodes came from."""


def compare(baseline: Run, results: Sequence[Result]) -> Comparison:
    """Compare the results with the baseline. Raises TooFewShared if they have too little in common.

    The run's errors count as failures. The baseline's are left out, or they would lower the bar.
    """
    trials_now = by_task(results)
    shared = shared_tasks(baseline, results)
    tasks = [PairedTrials(trials_before, trials_now[name]) for name, trials_before in shared.items()]
    whole, shifts_by_suite = _shifts(tasks)

    played = _without_unplayed(tasks)
    changes = [_task_change(task) for task in played]
    changes.sort(key=lambda change: (-abs(change.rate_change), change.task))
    overall, differences = differences_by_suite(played)
    return Comparison(
        **vars(whole),
        suites=shifts_by_suite,
        left_out=len(trials_now) - len(tasks),
        detectable_drop=detectable_drop([_pair(task) for task in tasks], len(shifts_by_suite)),
        worse=tuple(change for change in changes if change.rate_change < 0),
        better=tuple(change for change in changes if change.rate_change > 0),
        baseline=_relative_if_inside_cwd(baseline.path),
        overall=overall,
        differences=differences,
        unchecked=sum(_has_unrecorded_assertions(task) for task in tasks),
    )


def _shifts(tasks: Sequence[PairedTrials]) -> tuple[Shift, dict[str, Shift]]:
    """Test for a drop in all tasks together, and in each suite."""
    suites = _group_by_suite(tasks)
    pairs = []
    pairs_if_errors_passed = []
    for suite_tasks in suites.values():
        pairs.append([_pair(task) for task in suite_tasks])
        pairs_if_errors_passed.append([_pair_if_errors_passed(task) for task in suite_tasks])
    p_value, *suite_p_values = adjusted_p_values(pairs)
    best_case_p_value, *best_case_suite_p_values = adjusted_p_values(pairs_if_errors_passed)

    shifts = {}
    for index, (suite, suite_tasks) in enumerate(suites.items()):
        shifts[suite] = _shift(suite_tasks, suite_p_values[index], best_case_suite_p_values[index])
    return _shift(tasks, p_value, best_case_p_value), shifts


def _group_by_suite(tasks: Sequence[PairedTrials]) -> Mapping[str, Sequence[PairedTrials]]:
    suites: dict[str, list[PairedTrials]] = {}
    for task in tasks:
        suites.setdefault(task.after[0].suite, []).append(task)
    return dict(sorted(suites.items()))


def _shift(tasks: Sequence[PairedTrials], p_value: float, p_value_if_errors_passed: float) -> Shift:
    pairs = [_pair(task) for task in tasks]
    return Shift(
        shared=len(tasks),
        episodes=sum(pair.trials for pair in pairs),
        errors=sum(_count_errors(task.after) for task in tasks),
        baseline_pass_rate=fmean(pair.rate_before for pair in pairs),
        pass_rate=fmean(pair.rate for pair in pairs),
        p_value=p_value,
        p_value_if_errors_passed=p_value_if_errors_passed,
    )


def _pair(task: PairedTrials) -> Pair:
    return Pair(count_passed(task.before), len(task.before), count_passed(task.after), len(task.after))


def _pair_if_errors_passed(task: PairedTrials) -> Pair:
    pair = _pair(task)
    return pair._replace(passed=pair.passed + _count_errors(task.after))


def _count_errors(results: Sequence[Result]) -> int:
    return sum(result.outcome == "error" for result in results)


def _without_unplayed(tasks: Sequence[PairedTrials]) -> list[PairedTrials]:
    """Drop the episodes that never ran. They make the run incomplete, but are no sign that a task got worse."""
    played_tasks = []
    for task in tasks:
        played = [result for result in task.after if result.reason != "not_run"]
        if played:
            played_tasks.append(PairedTrials(task.before, played))
    return played_tasks


def _task_change(task: PairedTrials) -> TaskChange:
    pair = _pair(task)
    improved = pair.change > 0
    # The example is a trial that went the way of the change, and if possible not an error. False sorts first.
    example = min(task.after, key=lambda result: (result.passed != improved, result.outcome == "error"))
    misses = [result for result in (example, *task.after) if not result.passed]
    return TaskChange(
        task=example.task,
        passed_before=pair.passed_before,
        trials_before=pair.trials_before,
        passed=pair.passed,
        trials=pair.trials,
        why=why(shareable(misses[0])) if misses else "",
        trial=example.trial,
    )


def _has_unrecorded_assertions(task: PairedTrials) -> bool:
    return bool(task.after[0].assertions) and not task.before[0].assertions


def _relative_if_inside_cwd(path: Path) -> str:
    # A path from the ini file has been made absolute, which says more about the machine than about the baseline.
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

"""A run set against its baseline, task by task."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from statistics import fmean

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.difference import Paired, RunDifference, differences_by_suite
from pytest_odyssey.reporting.phrases import counted, why
from pytest_odyssey.reporting.significance import Pair, detectable_drop, p_values
from pytest_odyssey.reporting.statistics import by_suite, by_task
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.settings import differences
from pytest_odyssey.runs.withholding import shareable

FEWEST_SHARED = 5
"""Were four tasks all to break, chance would still explain it one time in sixteen."""

_HOW_TO_RENEW = (
    "To renew it, run the agent that you want to be measured against with no baseline, and give that run to "
    "`odyssey accept`. If only checks have changed, `odyssey regrade` on its run folder makes such a run at no cost"
)


class TooFewShared(OdysseyError):
    """The gate cannot be decided."""


@dataclass(frozen=True)
class TaskChange:
    task: str
    passed_before: int
    trials_before: int
    passed: int
    trials: int
    why: str
    """What went wrong in a trial that did not pass."""
    trial: int
    """The first that shows the change: one that did not pass if the task did worse, and otherwise one that did."""
    parting: str = ""
    """Where that episode's calls part from the baseline's, if both were kept."""


@dataclass(frozen=True)
class Shift:
    """How the pass rate moved on the tasks that both runs have, with equal digests."""

    shared: int
    episodes: int
    errors: int
    baseline_pass_rate: float
    pass_rate: float
    p_value: float
    p_value_if_errors_passed: float


@dataclass(frozen=True)
class Comparison(Shift):
    """The shift over all suites together, and its parts."""

    suites: dict[str, Shift]
    left_out: int
    """The run's tasks that are not shared."""
    detectable_drop: float | None
    worse: tuple[TaskChange, ...]
    better: tuple[TaskChange, ...]
    baseline: str
    """Its path."""
    overall: RunDifference | None
    """None if no shared task was run."""
    differences: dict[str, RunDifference]
    unchecked: int
    """Hand-written tests that are taken as unchanged, since the baseline is too old to record their assertions."""
    baseline_sources: tuple[str, ...] = ()
    """The agents and runs that its episodes came from."""


def check_conditions(baseline: Run, conditions: Iterable[Json], way_out: str = "") -> None:
    if unlike := _unlike(conditions_of(baseline.results), conditions):
        raise OdysseyError(
            f"the baseline {baseline.path} was made under other conditions: {unlike}. Give both runs the same options"
            f"{way_out or ', or accept a run under the new ones with `odyssey accept --replace`'}"
        )


def unlike_conditions(there: Sequence[Result], here: Sequence[Result]) -> str:
    """Says how they differ. Empty if they do not."""
    return _unlike(conditions_of(there), conditions_of(here))


def _unlike(there: Iterable[Json], here: Iterable[Json]) -> str:
    defaults = {option.name: option.default for option in fields(Options) if option.metadata["condition"]}
    named = (differences(defaults | one, defaults | other) for one, other in product(there, here))
    return next(filter(None, named), "")


def conditions_of(results: Sequence[Result]) -> list[Json]:
    """Each that occurs: one, unless files were joined by hand. An error may have none on record."""
    return list({str(each.conditions): each.conditions for each in results if each.outcome != "error"}.values())


def shared_tasks(baseline: Run, results: Sequence[Result]) -> dict[str, list[Result]]:
    """The baseline's judged episodes of each task that the run has too. Raises TooFewShared."""
    before = by_task(result for result in baseline.results if result.outcome != "error")
    now = by_task(results)
    named = [task for task in now if task in before]
    shared = {task: before[task] for task in named if _is_same_task(before[task], now[task])}
    if len(shared) < max(FEWEST_SHARED, len(now) / 2):
        raise TooFewShared(
            f"the baseline {baseline.path} shares too few tasks with this run: {len(shared)} of {len(now)}, where a "
            f"comparison needs half, and at least {FEWEST_SHARED}{_why_unshared(before, now, len(named) - len(shared))}"
            f". {_HOW_TO_RENEW if len(now) >= FEWEST_SHARED else 'Select more tasks'}"
        )
    # A large suite that is unchanged must not vouch for another of which little is left to compare.
    for suite, group in by_suite(results).items():
        known = by_task(group).keys() & before.keys()
        changed = len(known - shared.keys())
        if changed > len(known) / 2:
            raise TooFewShared(
                f"the baseline {baseline.path} is out of date for {suite}: {changed} of the "
                f"{counted(len(known), 'task')} that both runs have of it changed since. {_HOW_TO_RENEW}"
            )
    return shared


def _is_same_task(before: Sequence[Result], now: Sequence[Result]) -> bool:
    """A task that never got as far as a digest is given the benefit of the doubt, so that its errors count."""
    if len({result.assertions for result in (*before, *now)} - {None}) > 1:
        return False
    digests = {result.digest for result in now} - {None}
    return digests == {result.digest for result in before} if digests else before[0].seed == now[0].seed


def _why_unshared(before: Mapping[str, list[Result]], now: Mapping[str, list[Result]], changed: int) -> str:
    causes = []
    if absent := sum(task not in before for task in now):
        causes.append(f"it has no verdict on {counted(absent, 'task')}")
    if changed:
        same_seed = {each[0].seed for each in before.values()} == {each[0].seed for each in now.values()}
        cause = "the tasks have changed since" if same_seed else "it was made with another seed"
        causes.append(f"{counted(changed, 'digest')} differ{'s' * (changed == 1)}: {cause}")
    return f" ({'; '.join(causes)})" if causes else ""


def compare(baseline: Run, results: Sequence[Result]) -> Comparison:
    """The run's errors count as failures. The baseline's are left out, or they would lower the bar."""
    before, now = shared_tasks(baseline, results), by_task(results)
    pairs = {
        task: Pair(_count(trials, "passed"), len(trials), _count(now[task], "passed"), len(now[task]))
        for task, trials in before.items()
    }
    errors = {task: _count(now[task], "error") for task in pairs}
    hopeful = {task: pair._replace(passed=pair.passed + errors[task]) for task, pair in pairs.items()}
    suites = {suite: list(by_task(group)) for suite, group in by_suite(now[task][0] for task in pairs).items()}
    chances = p_values([[pairs[task] for task in tasks] for tasks in suites.values()])
    hopeful_chances = p_values([[hopeful[task] for task in tasks] for tasks in suites.values()])
    whole, *parts = [
        Shift(
            shared=len(tasks),
            episodes=sum(pairs[task].trials for task in tasks),
            errors=sum(errors[task] for task in tasks),
            baseline_pass_rate=fmean(pairs[task].passed_before / pairs[task].trials_before for task in tasks),
            pass_rate=fmean(pairs[task].passed / pairs[task].trials for task in tasks),
            p_value=chance,
            p_value_if_errors_passed=hopeful_chance,
        )
        for tasks, chance, hopeful_chance in zip([list(pairs), *suites.values()], chances, hopeful_chances, strict=True)
    ]
    played = {task: Paired(trials, _played(now[task])) for task, trials in before.items() if _played(now[task])}
    changes = sorted(map(_change, played.values()), key=lambda change: (-abs(_size(change)), change.task))
    overall, by_name = differences_by_suite(played.values())
    return Comparison(
        **vars(whole),
        suites=dict(zip(suites, parts, strict=True)),
        left_out=len(now) - len(pairs),
        detectable_drop=detectable_drop(list(pairs.values()), len(suites)),
        worse=tuple(change for change in changes if _size(change) < 0),
        better=tuple(change for change in changes if _size(change) > 0),
        baseline=_as_typed(baseline.path),
        overall=overall,
        differences=by_name,
        unchecked=sum(bool(now[task][0].assertions and not trials[0].assertions) for task, trials in before.items()),
    )


def _played(trials: Sequence[Result]) -> list[Result]:
    """An episode that never ran leaves the gate undecided, but is no sign that its task got worse."""
    return [result for result in trials if result.reason != "not_run"]


def _change(task: Paired) -> TaskChange:
    pair = Pair(_count(task.before, "passed"), len(task.before), _count(task.after, "passed"), len(task.after))
    telling = min(task.after, key=lambda result: (result.passed != (pair.change > 0), result.outcome == "error"))
    missed = next((result for result in (telling, *task.after) if not result.passed), None)
    return TaskChange(telling.task, *pair, why(shareable(missed)) if missed else "", telling.trial)


def _size(change: TaskChange) -> float:
    return change.passed / change.trials - change.passed_before / change.trials_before


def _as_typed(path: Path) -> str:
    """A path from the ini file has been made absolute, which says more about the machine than about the baseline."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _count(results: Sequence[Result], outcome: str) -> int:
    return sum(result.outcome == outcome for result in results)

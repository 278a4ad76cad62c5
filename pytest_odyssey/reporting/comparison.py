"""A run set against its baseline, task by task."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import product
from statistics import fmean

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.phrases import counted, why
from pytest_odyssey.reporting.significance import Pair, detectable_drop, p_values
from pytest_odyssey.reporting.statistics import by_suite, by_task
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.settings import differences

FEWEST_SHARED = 5
"""Were four tasks all to break, chance would still explain it one time in sixteen."""

_HOW_TO_RENEW = (
    "To renew it, run the agent that you want to be measured against with no baseline, and put that run's "
    "results.jsonl in its place. If only checks have changed, `odyssey regrade` on its run folder does that at no cost"
)


class TooFewShared(OdysseyError):
    """The gate cannot be decided."""


@dataclass(frozen=True)
class Change:
    task: str
    passed_before: int
    trials_before: int
    passed: int
    trials: int
    why: str
    """What went wrong in its first trial that did not pass."""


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
    worse: tuple[Change, ...]
    better: tuple[Change, ...]


def check_conditions(baseline: Run, conditions: Iterable[Json]) -> None:
    defaults = {each.name: each.default for each in fields(Options) if each.metadata["condition"]}
    for there, here in product(conditions_of(baseline.results), conditions):
        if named := differences(defaults | there, defaults | here):
            raise OdysseyError(f"the baseline {baseline.path} was made under other conditions: {named}")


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
    ranked = sorted(pairs.items(), key=lambda item: (-abs(item[1].change), item[0]))
    return Comparison(
        **vars(whole),
        suites=dict(zip(suites, parts, strict=True)),
        left_out=len(now) - len(pairs),
        detectable_drop=detectable_drop(list(pairs.values()), len(suites)),
        worse=tuple(Change(task, *pair, _why(now[task])) for task, pair in ranked if pair.change < 0),
        better=tuple(Change(task, *pair, _why(now[task])) for task, pair in ranked if pair.change > 0),
    )


def _count(results: Sequence[Result], outcome: str) -> int:
    return sum(result.outcome == outcome for result in results)


def _why(trials: Sequence[Result]) -> str:
    return next((why(result) for result in trials if not result.passed), "")

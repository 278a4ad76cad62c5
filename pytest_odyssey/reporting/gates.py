"""Judges a run by the merge gates: a floor under each suite's pass rate, no drop from a baseline, and a cost limit.

A baseline is an earlier run. An error is an episode that got no verdict on the agent, and so might have gone either
way. A gate holds only if it would with every error counted as a failure, and fails only if it would with every error
counted as a pass. Otherwise it is undecided.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparability import FEWEST_SHARED, TooFewShared
from pytest_odyssey.reporting.comparison import Comparison, Shift, compare
from pytest_odyssey.reporting.difference import RunDifference
from pytest_odyssey.reporting.grouping import by_suite, by_task
from pytest_odyssey.reporting.pass_rates import tally
from pytest_odyssey.reporting.phrases import amount, counted, first_line, small_sample_warning
from pytest_odyssey.reporting.side_by_side import SideBySide
from pytest_odyssey.reporting.significance import significance_level
from pytest_odyssey.runs.run import Run

Status = Literal["holds", "fails", "undecided"]
EXIT_STATUS: dict[Status, int] = {"holds": 0, "fails": 1, "undecided": 3}

FEW_EPISODES = 100
"""A pass rate over fewer episodes comes with a warning."""
_LARGE_DROP = 0.15
"""A run that can detect only a larger drop comes with a warning."""
_COST_TOLERANCE = 1e-9
"""Rounding must not put a cost that is exactly at the limit over it."""
_FEWEST_TO_CALL_BROKEN = 5
"""A suite in which no episode ends normally is reported only if it has this many. Fewer may all time out by chance."""


@dataclass(frozen=True)
class GateFinding:
    """This is one sentence of a verdict. A note informs the reader, and decides nothing."""

    status: Status | Literal["note"]
    text: str


@dataclass(frozen=True)
class GateVerdict:
    """This holds all that the gates found. The worst finding decides."""

    findings: tuple[GateFinding, ...]
    comparison: Comparison | None = None
    sides: dict[tuple[str, int], SideBySide] = field(default_factory=dict, compare=False)
    """The changed episodes beside the baseline's, by task and trial.

    They quote the agent, so `compare=False` keeps them out of the verdict's JSON, which may be posted.
    """

    @property
    def status(self) -> Status:
        statuses = {finding.status for finding in self.findings}
        if "fails" in statuses:
            return "fails"
        if "undecided" in statuses:
            return "undecided"
        return "holds"

    @property
    def headline(self) -> str:
        return "The gate is undecided" if self.status == "undecided" else f"The gate {self.status}"

    def to_json(self) -> Json:
        return {"status": self.status, **plain(self)}


def judge(
    results: Sequence[Result],
    floor: float | None,
    baseline: Run | None,
    besides: Iterable[GateFinding] = (),
    max_cost_ratio: float | None = None,
) -> GateVerdict:
    """Apply the gates that are set. `besides` holds the caller's own findings, which join the verdict."""
    findings = list(check_run_is_usable(results))
    if floor is not None:
        for suite, group in by_suite(results).items():
            findings += _check_floor(suite, group, floor)

    comparison = None
    if baseline and results:
        try:
            comparison = compare(baseline, results)
        except TooFewShared as refusal:
            findings.append(GateFinding("undecided", _as_sentence(str(refusal))))
        else:
            findings += _check_no_drop(comparison)
            if max_cost_ratio is not None:
                findings.append(_check_cost(comparison.overall, max_cost_ratio))
            findings += _notes_on_coverage(comparison, baseline, results)

    findings += besides
    findings.sort(key=lambda finding: finding.status == "note")  # the notes go last
    return GateVerdict(tuple(findings), comparison)


def _as_sentence(message: str) -> str:
    return f"{message[0].upper()}{message[1:]}."


def check_run_is_usable(results: Sequence[Result]) -> Iterator[GateFinding]:
    """Yield a finding if the run is so incomplete or broken that its score says nothing of the agent's work."""
    unplayed = sum(_was_never_played(result) for result in results)
    if not results:
        yield GateFinding("undecided", "No task was run.")
    elif unplayed:
        share = f"{unplayed:,} of {counted(len(results), 'episode')}"
        yield GateFinding("undecided", f"The run is not whole: {share} did not run, or lost a worker or a fixture.")
    elif all(result.outcome == "error" for result in results):
        yield GateFinding("undecided", "Every episode ended in an error, so the agent was not judged.")
    elif not any(_ended_normally(result) for result in results):
        yield _none_ended_normally("No episode", results)
    else:
        for suite, group in by_suite(results).items():
            if len(group) >= _FEWEST_TO_CALL_BROKEN and not any(_ended_normally(result) for result in group):
                yield _none_ended_normally(f"No episode of {suite}", group)


def _was_never_played(result: Result) -> bool:
    broke_in_setup = result.reason == "environment" and not result.steps
    return broke_in_setup or result.reason in ("not_run", "worker")


def _ended_normally(result: Result) -> bool:
    # The reason "checks" means that the agent finished, and its work failed the checks.
    # An episode can pass although its agent raised. It then has no reason, and only its detail tells.
    return result.reason == "checks" or (result.passed and not result.detail)


def _none_ended_normally(subject: str, results: Sequence[Result]) -> GateFinding:
    example = results[0]
    ending = shorten(first_line(example.detail), 160) or example.reason
    has_errors = any(result.outcome == "error" for result in results)
    status: Status = "undecided" if has_errors else "fails"
    return GateFinding(status, f"{subject} ended normally. {example.task} ended with: {ending}")


def _check_floor(suite: str, results: Sequence[Result], floor: float) -> Iterator[GateFinding]:
    counts = tally(results)
    rate = f"{suite}: {counts.passed:,} of {counts.episodes:,} passed, {counts.pass_rate:.1%}"
    limit = f"{100 * floor:g}%"
    rate_if_errors_passed = (counts.passed + counts.errors) / counts.episodes
    if counts.pass_rate >= floor:
        yield GateFinding("holds", f"{rate}, which meets the floor of {limit}.")
    elif rate_if_errors_passed < floor:
        yield GateFinding("fails", f"{rate}, which is under the floor of {limit}.")
    else:
        errors = counted(counts.errors, "error")
        yield GateFinding("undecided", f"{rate}, which is under the floor of {limit}, but {errors} could tip it.")

    if counts.episodes < FEW_EPISODES:
        low, high = counts.interval
        warning = small_sample_warning(counts.episodes)
        yield GateFinding("note", f"{warning}: the true rate on {suite} may be anywhere from {low:.0%} to {high:.0%}.")


def _check_no_drop(comparison: Comparison) -> list[GateFinding]:
    """Test for a drop in all tasks together and, if there are several suites, in each of them."""
    alpha = significance_level(len(comparison.suites))
    tasks_moved = f", {len(comparison.worse):,} worse and {len(comparison.better):,} better"
    findings = [_check_shift(comparison, comparison.overall, alpha, tasks_moved=tasks_moved)]

    if len(comparison.suites) > 1:
        for suite, shift in comparison.suites.items():
            findings.append(_check_shift(shift, comparison.differences.get(suite), alpha, where=f" in {suite}"))
        small_suites = [suite for suite, shift in comparison.suites.items() if shift.shared < FEWEST_SHARED]
        if small_suites:
            text = f"Too few tasks to show a drop by themselves: {', '.join(small_suites)}. A floor would."
            findings.append(GateFinding("note", text))

    # The gate's test is one-sided and the intervals are two-sided, so the two can seem to disagree.
    differences = [comparison.overall, *comparison.differences.values()]
    is_called_worse = any(difference and difference.verdict == "worse" for difference in differences)
    if not is_called_worse and any(finding.status == "fails" for finding in findings):
        text = 'The gate looks only for a drop on these tasks, so it needs less evidence than "worse" does.'
        findings.append(GateFinding("note", text))

    findings.append(GateFinding("note", _describe_power(comparison)))
    return findings


def _check_shift(
    shift: Shift, difference: RunDifference | None, alpha: float, *, where: str = "", tasks_moved: str = ""
) -> GateFinding:
    rates = f"{shift.baseline_pass_rate:.1%} to {shift.pass_rate:.1%}"
    change = f"{rates} on {counted(shift.shared, 'shared task')}{tasks_moved}"
    is_significant = shift.p_value <= alpha

    if not is_significant and shift.pass_rate >= shift.baseline_pass_rate:
        if shift.pass_rate > shift.baseline_pass_rate and difference and difference.verdict == "better":
            return GateFinding("holds", f"A real rise from the baseline{where}: {change}.")
        return GateFinding("holds", f"No drop from the baseline{where}: {change}.")

    change += " (p < 0.001)" if shift.p_value < 0.001 else f" (p = {shift.p_value:.3f})"
    if not is_significant:
        return GateFinding("holds", f"No drop from the baseline beyond noise{where}: {change}.")
    if shift.p_value_if_errors_passed <= alpha:
        return GateFinding("fails", f"A real drop from the baseline{where}: {change}.")
    errors = counted(shift.errors, "error") if shift.errors else "errors in other suites"
    return GateFinding("undecided", f"A drop from the baseline{where} that {errors} could explain: {change}.")


def _describe_power(comparison: Comparison) -> str:
    """Say how large a drop this run could have detected."""
    drop = comparison.detectable_drop
    warning = small_sample_warning(comparison.episodes)
    if drop is None:
        return f"{warning}: even the largest drop from this baseline could be missed."
    points = max(1, round(100 * drop))
    size = f"a drop of about {counted(points, 'point')} four times in five"
    if drop > _LARGE_DROP:
        return f"{warning}: they would detect {size}, and can easily miss a smaller one."
    return f"{comparison.episodes:,} episodes would detect {size}."


def _check_cost(overall: RunDifference | None, max_ratio: float) -> GateFinding:
    if overall is None or overall.cost.before is None or overall.cost.after is None:
        whose = "the baseline's" if overall and overall.cost.before is None else "this run's"
        return GateFinding(
            "undecided",
            f"The cost cannot be judged, since some or all of {whose} is unknown. "
            "Have the agent record its model calls, and give --odyssey-price if the model's is not known.",
        )
    costs = f"An episode costs {amount(overall.cost.after)}, and in the baseline {amount(overall.cost.before)}"
    if overall.cost.after <= overall.cost.before * max_ratio * (1 + _COST_TOLERANCE):
        return GateFinding("holds", f"{costs}: within the limit of {max_ratio:g} times as much.")
    return GateFinding("fails", f"{costs}: over the limit of {max_ratio:g} times as much.")


def _notes_on_coverage(comparison: Comparison, baseline: Run, results: Sequence[Result]) -> Iterator[GateFinding]:
    """Yield a note for each kind of task that the comparison does not cover."""
    suites = by_suite(results)
    if comparison.left_out:
        text = f"Not compared: {counted(comparison.left_out, 'task')}, changed or not judged in the baseline"
        new_suites = [suite for suite in suites if suite not in comparison.suites]
        if new_suites:
            text += f", with all of {', '.join(new_suites)}"
        yield GateFinding("note", f"{text}. Renew the baseline to cover them.")

    if comparison.unchecked:
        tests = counted(comparison.unchecked, "hand-written test")
        yield GateFinding("note", f"The baseline is too old to show whether {tests} changed since. Accept a new run.")

    baseline_tasks = by_task(baseline.results).keys()
    missing = baseline_tasks - by_task(results).keys()
    if missing:
        text = f"This run lacks {len(missing):,} of the baseline's {counted(len(baseline_tasks), 'task')}"
        dropped_suites = [suite for suite in by_suite(baseline.results) if suite not in suites]
        if dropped_suites:
            text += f", with all of {', '.join(dropped_suites)}"
        yield GateFinding("note", f"{text}.")

"""The gates: a floor under each suite's pass rate, no real drop from a baseline, and a ceiling on the cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparison import FEWEST_SHARED, Comparison, Shift, TooFewShared, compare
from pytest_odyssey.reporting.difference import RunDifference
from pytest_odyssey.reporting.phrases import amount, catch_little, counted
from pytest_odyssey.reporting.side_by_side import SideBySide
from pytest_odyssey.reporting.significance import level_for
from pytest_odyssey.reporting.statistics import by_suite, by_task, tally
from pytest_odyssey.runs.run import Run

Status = Literal["holds", "fails", "undecided"]
EXIT_STATUS: dict[Status, int] = {"holds": 0, "fails": 1, "undecided": 3}

FEW_EPISODES = 100
_LARGE_DROP = 0.15
_ROUNDING = 1e-9
_FEWEST_TO_CALL_BROKEN = 5
"""A suite's few episodes in a sample may all time out by chance, while the agent works."""


@dataclass(frozen=True)
class GateFinding:
    status: Status | Literal["note"]
    text: str


@dataclass(frozen=True)
class GateVerdict:
    findings: tuple[GateFinding, ...]
    comparison: Comparison | None = None
    sides: dict[tuple[str, int], SideBySide] = field(default_factory=dict, compare=False)
    """By task and trial. They quote the agent, so they are no part of the verdict's JSON, which may be posted."""

    @property
    def status(self) -> Status:
        found = {finding.status for finding in self.findings}
        return "fails" if "fails" in found else "undecided" if "undecided" in found else "holds"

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
    """A gate holds only if it would with every error a failure, and fails only if it would with every error a pass."""
    findings, comparison = list(_whole(results)), None
    if floor is not None:
        findings += [finding for suite, group in by_suite(results).items() for finding in _floor(suite, group, floor)]
    if baseline and results:
        try:
            comparison = compare(baseline, results)
            findings += _no_drop(comparison)
            findings += [] if max_cost_ratio is None else [_cost(comparison.overall, max_cost_ratio)]
            findings += _not_compared(comparison, baseline, results)
        except TooFewShared as refusal:
            findings.append(GateFinding("undecided", f"T{str(refusal)[1:]}."))
    return GateVerdict(tuple(sorted([*findings, *besides], key=lambda finding: finding.status == "note")), comparison)


def _whole(results: Sequence[Result]) -> Iterator[GateFinding]:
    if not results:
        yield GateFinding("undecided", "No task was run.")
    elif unplayed := sum(map(_was_never_played, results)):
        share = f"{unplayed:,} of {counted(len(results), 'episode')}"
        yield GateFinding("undecided", f"The run is not whole: {share} did not run, or lost a worker or a fixture.")
    elif all(result.outcome == "error" for result in results):
        yield GateFinding("undecided", "Every episode ended in an error, so the agent was not judged.")
    elif not any(map(_ended_normally, results)):
        yield _broken("No episode", results)
    else:
        for suite, group in by_suite(results).items():
            if len(group) >= _FEWEST_TO_CALL_BROKEN and not any(map(_ended_normally, group)):
                yield _broken(f"No episode of {suite}", group)


def _ended_normally(result: Result) -> bool:
    """An episode can pass although its agent raised. It then has no reason, and only its detail tells."""
    return result.reason == "checks" or (result.passed and not result.detail)


def _broken(subject: str, results: Sequence[Result]) -> GateFinding:
    """However low the floor or the baseline is, a score like this says nothing of the agent's work."""
    example = shorten(results[0].detail.partition("\n")[0], 160) or results[0].reason
    status: Status = "undecided" if any(result.outcome == "error" for result in results) else "fails"
    return GateFinding(status, f"{subject} ended normally. {results[0].task} ended with: {example}")


def _was_never_played(result: Result) -> bool:
    return result.reason in ("not_run", "worker") or (result.reason == "environment" and not result.steps)


def _floor(suite: str, results: Sequence[Result], floor: float) -> Iterator[GateFinding]:
    counts = tally(results)
    rate, limit = (
        f"{suite}: {counts.passed:,} of {counts.episodes:,} passed, {counts.pass_rate:.1%}",
        f"{100 * floor:g}%",
    )
    if counts.pass_rate >= floor:
        yield GateFinding("holds", f"{rate}, which meets the floor of {limit}.")
    elif (counts.passed + counts.errors) / counts.episodes < floor:
        yield GateFinding("fails", f"{rate}, which is under the floor of {limit}.")
    else:
        errors = counted(counts.errors, "error")
        yield GateFinding("undecided", f"{rate}, which is under the floor of {limit}, but {errors} could tip it.")
    if counts.episodes < FEW_EPISODES:
        low, high = counts.interval
        few = catch_little(counts.episodes)
        yield GateFinding("note", f"{few}: the true rate on {suite} may be anywhere from {low:.0%} to {high:.0%}.")


def _no_drop(found: Comparison) -> Iterator[GateFinding]:
    level = level_for(len(found.suites))
    moved = f", {len(found.worse):,} worse and {len(found.better):,} better"
    findings = [_drop(found, found.overall, level, "", moved)]
    if len(found.suites) > 1:
        for suite, shift in found.suites.items():
            findings.append(_drop(shift, found.differences.get(suite), level, f" in {suite}"))
        if small := [suite for suite, shift in found.suites.items() if shift.shared < FEWEST_SHARED]:
            text = f"Too few tasks to show a drop by themselves: {', '.join(small)}. A floor would."
            findings.append(GateFinding("note", text))
    yield from findings
    called_worse = any(part and part.verdict == "worse" for part in (found.overall, *found.differences.values()))
    if not called_worse and any(finding.status == "fails" for finding in findings):
        yield GateFinding(
            "note", 'The gate looks only for a drop on these tasks, so it needs less evidence than "worse" does.'
        )
    yield GateFinding("note", _reach(found))


def _drop(
    shift: Shift, difference: RunDifference | None, level: float, where: str, tasks_moved: str = ""
) -> GateFinding:
    rates = f"{shift.baseline_pass_rate:.1%} to {shift.pass_rate:.1%}"
    change = f"{rates} on {counted(shift.shared, 'shared task')}{tasks_moved}"
    if shift.pass_rate >= shift.baseline_pass_rate and shift.p_value > level:
        is_real = difference and difference.verdict == "better" and shift.pass_rate > shift.baseline_pass_rate
        return GateFinding("holds", f"{'A real rise' if is_real else 'No drop'} from the baseline{where}: {change}.")
    change += " (p < 0.001)" if shift.p_value < 0.001 else f" (p = {shift.p_value:.3f})"
    if shift.p_value > level:
        return GateFinding("holds", f"No drop from the baseline beyond noise{where}: {change}.")
    if shift.p_value_if_errors_passed <= level:
        return GateFinding("fails", f"A real drop from the baseline{where}: {change}.")
    errors = counted(shift.errors, "error") if shift.errors else "errors in other suites"
    return GateFinding("undecided", f"A drop from the baseline{where} that {errors} could explain: {change}.")


def _cost(overall: RunDifference | None, most: float) -> GateFinding:
    if overall is None or overall.cost.before is None or overall.cost.after is None:
        whose = "the baseline's" if overall and overall.cost.before is None else "this run's"
        way_out = "Have the agent record its model calls, and give --odyssey-price if the model's is not known."
        return GateFinding(
            "undecided", f"The cost cannot be judged, since some or all of {whose} is unknown. {way_out}"
        )
    before, after = overall.cost.before, overall.cost.after
    costs = f"An episode costs {amount(after)}, and in the baseline {amount(before)}"
    if after <= before * most * (1 + _ROUNDING):
        return GateFinding("holds", f"{costs}: within the limit of {most:g} times as much.")
    return GateFinding("fails", f"{costs}: over the limit of {most:g} times as much.")


def _not_compared(found: Comparison, baseline: Run, results: Sequence[Result]) -> Iterator[GateFinding]:
    suites = by_suite(results)
    if found.left_out:
        text = f"Not compared: {counted(found.left_out, 'task')}, changed or not judged in the baseline"
        if new := [suite for suite in suites if suite not in found.suites]:
            text += f", with all of {', '.join(new)}"
        yield GateFinding("note", f"{text}. Renew the baseline to cover them.")
    if found.unchecked:
        text = f"The baseline is too old to show whether {counted(found.unchecked, 'hand-written test')} changed since"
        yield GateFinding("note", f"{text}. Accept a new run.")
    before = by_task(baseline.results)
    if missing := before.keys() - by_task(results).keys():
        text = f"This run lacks {len(missing):,} of the baseline's {counted(len(before), 'task')}"
        if dropped := [suite for suite in by_suite(baseline.results) if suite not in suites]:
            text += f", with all of {', '.join(dropped)}"
        yield GateFinding("note", f"{text}.")


def _reach(found: Comparison) -> str:
    drop = found.detectable_drop
    if drop is None:
        return f"{catch_little(found.episodes)}: even the largest drop from this baseline could be missed."
    size = f"a drop of about {counted(max(1, round(100 * drop)), 'point')} four times in five"
    if drop > _LARGE_DROP:
        return f"{catch_little(found.episodes)}: they would detect {size}, and can easily miss a smaller one."
    return f"{found.episodes:,} episodes would detect {size}."

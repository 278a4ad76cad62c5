"""Lays out what a run prints in the terminal: its summary, its gates' verdict, and two episodes side by side.

A gate is a requirement on the run as a whole, such as doing no worse than the baseline, which is an earlier run.
"""

from collections.abc import Iterable, Iterator, Sequence

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases, suite_text
from pytest_odyssey.reporting.comparison import Comparison, TaskChange
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.grouping import by_suite
from pytest_odyssey.reporting.pass_rates import OutcomeCounts, Overall, overall, tally
from pytest_odyssey.reporting.side_by_side import NumberedCall, SideBySide

_CHANGES_SHOWN = 20
_EQUAL_STEPS_SHOWN = 2
_NARROWEST_COLUMN = 30
_GUTTER = len(" = ")
_STEP_NUMBER_WIDTH = len("999. ")


def summary_lines(results: Iterable[Result]) -> list[str]:
    """Return a table of pass rates, with each suite's other figures under its rows."""
    results = list(results)
    mean = overall(results)
    if mean is None:
        return []
    suites = by_suite(results)
    rows_by_suite = {suite: _pass_rate_rows(suite, group) for suite, group in suites.items()}

    labels = [phrases.IN_ALL] if len(suites) > 1 else []
    for rows in rows_by_suite.values():
        labels += [label for label, _ in rows]
    width = max(len(label) for label in labels)

    lines = [f"{'':<{width}}  {'rate':>6}  {'95% interval':^16}".rstrip()]
    for suite, group in suites.items():
        for label, counts in rows_by_suite[suite]:
            lines.append(f"{label:<{width}}  {_rate_and_interval(counts)}  {_describe_counts(counts)}")
        lines += [f"  {line}" for line in _suite_figures(group)]
    if len(suites) > 1:
        lines.append(f"{phrases.IN_ALL:<{width}}  {_rate_and_interval(mean)}  the mean of {mean.suites} suites")
    if warning := phrases.confinement_warning(results):
        lines.append(warning)
    return [_one_line(line) for line in lines]


def _pass_rate_rows(suite: str, results: Sequence[Result]) -> list[tuple[str, OutcomeCounts]]:
    rows = [(suite, tally(results))]
    for label, counts in suite_text.breakdown_rows(results):
        rows.append((f"  {label}", counts))
    return rows


def _rate_and_interval(score: OutcomeCounts | Overall) -> str:
    low, high = score.interval
    return f"{score.pass_rate:>6.1%}  {low:>6.1%} to {high:>6.1%}"


def _describe_counts(counts: OutcomeCounts) -> str:
    text = f"{counts.passed} of {counts.episodes} passed"
    if counts.errors:
        text += f", {phrases.counted(counts.errors, 'error')}"
    return text


def _suite_figures(results: Sequence[Result]) -> Iterator[str]:
    if level := suite_text.level_line(results):
        yield level
    yield from suite_text.at_k_lines(results)
    if effort := suite_text.effort_line(results):
        yield effort
    if reasons := suite_text.reasons_line(results):
        yield reasons

    with_faults = [result for result in results if result.faults]
    if with_faults:
        episodes = phrases.counted(len(with_faults), "episode")
        example = with_faults[0]
        yield f"Faults that changed no verdict, in {episodes}. In {example.task}, {example.faults[0]}"

    metrics = list(suite_text.metric_rows(results))
    if metrics:
        yield "Metrics:"
        width = max(len(name) for name, _ in metrics)
        for name, value in metrics:
            yield f"  {name:<{width}}  {value}"

    causes = suite_text.failure_causes(results)
    if causes:
        yield "Failure causes:"
        for cause in causes:
            yield f"  {cause.episodes:>4}  {suite_text.describe_cause(cause)}"


def verdict_lines(verdict: GateVerdict, most_changes: int | None = _CHANGES_SHOWN) -> list[str]:
    """Return the comparison with the baseline and the gates' findings. The headline comes last, where the eye falls."""
    lines: list[str] = []
    if verdict.comparison:
        lines += _changed_tasks("Worse than the baseline:", verdict.comparison.worse, most_changes)
        lines += _changed_tasks("Better than the baseline:", verdict.comparison.better, most_changes)
        lines += _difference_table(verdict.comparison)
    lines += [f"{finding.status:<9}  {finding.text}" for finding in verdict.findings]
    lines.append(f"{verdict.headline}.")
    return [_one_line(line) for line in lines]


def _changed_tasks(title: str, changes: Sequence[TaskChange], limit: int | None) -> Iterator[str]:
    shown = changes[:limit]
    if shown:
        yield title
    for change in shown:
        counts = f"{change.passed_before}/{change.trials_before} -> {change.passed}/{change.trials}"
        yield f"  {change.task}  {counts}  {change.why}".rstrip()
        if change.parting:  # where its calls first differ from the baseline's
            yield f"      {change.parting}"
    if len(changes) > len(shown):
        yield f"  and {len(changes) - len(shown)} more, which run.json and `odyssey compare` list"


def _difference_table(comparison: Comparison) -> Iterator[str]:
    if not comparison.overall:
        return
    rows = list(comparison.differences.items())
    if len(rows) > 1:
        rows.append((phrases.IN_ALL, comparison.overall))
    width = max(len(label) for label, _ in rows)

    yield f"Against {phrases.describe_baseline(comparison.baseline, comparison.baseline_sources)}:"
    yield f"  {'':<{width}}  {'before':>6}  {'now':>6}  {'points':>6}  {'95% interval':^16}".rstrip()
    for label, difference in rows:
        rates = f"{difference.before:>6.1%}  {difference.after:>6.1%}  {phrases.points(difference.change):>6}"
        yield f"  {label:<{width}}  {rates}  {phrases.points_range(difference.interval):^16}  {difference.verdict}"
        if usage := phrases.usage_changes(difference):
            yield f"    {usage}"


def side_by_side_lines(sides: SideBySide, width: int) -> list[str]:
    """Return the calls in two columns, the earlier episode's on the left, and then the texts that differ."""
    column_width = max(_NARROWEST_COLUMN, (width - _GUTTER) // 2)
    indent = " " * _STEP_NUMBER_WIDTH
    lines = [f"{(indent + sides.other).ljust(column_width)}{' ' * _GUTTER}{indent}this episode"]

    skipped = max(0, sides.equal_steps_at_start - _EQUAL_STEPS_SHOWN)
    if skipped:
        lines.append(f"{indent}({phrases.counted(skipped, 'step')} alike)")
    for row in sides.rows[skipped:]:
        left = _call_cell(row.before, column_width)
        right = _call_cell(row.after, column_width)
        sign = "=" if row.same else "|"
        lines.append(f"{left:<{column_width}} {sign} {right}".rstrip())

    for divergence in sides.divergences:
        lines += ["", divergence.summary]
        if divergence.before:
            lines.append(f"  - {divergence.before}")
        if divergence.after:
            lines.append(f"  + {divergence.after}")
    return [_one_line(line) for line in lines]


def _call_cell(call: NumberedCall | None, width: int) -> str:
    if call is None:
        return ""
    return shorten(_one_line(f"{call.step:>3}. {call.text}"), width)


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")

"""The summary that a run prints."""

from collections.abc import Iterable, Iterator, Sequence

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases
from pytest_odyssey.reporting.comparison import Comparison, TaskChange
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.side_by_side import SideBySide
from pytest_odyssey.reporting.statistics import OutcomeCounts, by_suite, overall, tally

_CHANGES_SHOWN = 20
_EQUAL_STEPS_SHOWN = 2
_NARROWEST_COLUMN = 30


def summary_lines(results: Iterable[Result]) -> list[str]:
    suites = by_suite(results)
    everything = [result for group in suites.values() for result in group]
    rows = {
        suite: [(suite, tally(group)), *((f"  {label}", part) for label, part in phrases.breakdowns(group))]
        for suite, group in suites.items()
    }
    width = max((len(label) for table in rows.values() for label, _ in table), default=0)
    width = max(width, len(phrases.IN_ALL)) if len(suites) > 1 else width
    lines = [f"{'':<{width}}  {'rate':>6}  {'95% interval':^16}".rstrip()] if suites else []
    for suite, group in suites.items():
        lines += [_row(label.ljust(width), counts) for label, counts in rows[suite]]
        lines += [f"  {line}" for line in _figures(group)]
    if (whole := overall(everything)) and whole.suites > 1:
        rate = f"{whole.pass_rate:>6.1%}  {whole.interval[0]:>6.1%} to {whole.interval[1]:>6.1%}"
        lines.append(f"{phrases.IN_ALL:<{width}}  {rate}  the mean of {whole.suites} suites")
    if caution := phrases.not_confined(everything):
        lines.append(caution)
    return list(map(_one_line, lines))


def _row(label: str, counts: OutcomeCounts) -> str:
    errors = f", {phrases.counted(counts.errors, 'error')}" if counts.errors else ""
    low, high = counts.interval
    passed = f"{counts.passed} of {counts.episodes} passed{errors}"
    return f"{label}  {counts.pass_rate:>6.1%}  {low:>6.1%} to {high:>6.1%}  {passed}"


def _figures(results: Sequence[Result]) -> Iterator[str]:
    yield from filter(None, (phrases.level(results), *phrases.trials(results)))
    yield from filter(None, (phrases.effort(results), phrases.endings(results)))
    if faulty := [result for result in results if result.faults]:
        episodes = phrases.counted(len(faulty), "episode")
        yield f"Faults that changed no verdict, in {episodes}. In {faulty[0].task}, {faulty[0].faults[0]}"
    if metrics := list(phrases.metrics(results)):
        yield "Metrics:"
        width = max(len(name) for name, _ in metrics)
        yield from (f"  {name:<{width}}  {text}" for name, text in metrics)
    if causes := phrases.causes(results):
        yield "Failure causes:"
        for cause in causes:
            subjects = f" ({phrases.subjects(cause)})" if cause.subjects else ""
            yield f"  {cause.episodes:>4}  {cause.label}{subjects}"


def verdict_lines(verdict: GateVerdict, most_changes: int | None = _CHANGES_SHOWN) -> list[str]:
    """The headline comes last, where the eye falls."""
    lines: list[str] = []
    if verdict.comparison:
        lines += _changes("Worse than the baseline:", verdict.comparison.worse, most_changes)
        lines += _changes("Better than the baseline:", verdict.comparison.better, most_changes)
        lines += _differences(verdict.comparison)
    lines += [f"{finding.status:<9}  {finding.text}" for finding in verdict.findings]
    return [*map(_one_line, lines), f"{verdict.headline}."]


def _changes(title: str, changes: Sequence[TaskChange], most: int | None) -> Iterator[str]:
    shown = changes[:most]
    if shown:
        yield title
    for change in shown:
        counts = f"{change.passed_before}/{change.trials_before} -> {change.passed}/{change.trials}"
        yield f"  {change.task}  {counts}  {change.why}".rstrip()
        if change.parting:
            yield f"      {change.parting}"
    if len(changes) > len(shown):
        yield f"  and {len(changes) - len(shown)} more, which run.json and `odyssey compare` list"


def _differences(found: Comparison) -> Iterator[str]:
    if not found.overall:
        return
    rows = list(found.differences.items())
    if len(rows) > 1:
        rows.append((phrases.IN_ALL, found.overall))
    width = max(len(name) for name, _ in rows)
    yield f"Against {phrases.baseline_named(found.baseline, found.baseline_sources)}:"
    yield f"  {'':<{width}}  {'before':>6}  {'now':>6}  {'points':>6}  {'95% interval':^16}".rstrip()
    for name, part in rows:
        rates = f"{part.before:>6.1%}  {part.after:>6.1%}  {phrases.points(part.change):>6}"
        yield f"  {name:<{width}}  {rates}  {phrases.span_of_change(part):^16}  {part.verdict}"
        if spending := phrases.spending(part):
            yield f"    {spending}"


def side_by_side_lines(sides: SideBySide, width: int) -> list[str]:
    """The calls in two columns, the earlier episode's on the left, and then the texts where the episodes part."""
    column = max(_NARROWEST_COLUMN, (width - 3) // 2)

    def cell(step: tuple[int, str] | None) -> str:
        return shorten(_one_line(f"{step[0]:>3}. {step[1]}"), column) if step else ""

    lines = [f"     {sides.other:<{column - 5}}        this episode"]
    shared = next((index for index, row in enumerate(sides.rows) if not row.same), len(sides.rows))
    if skipped := max(0, shared - _EQUAL_STEPS_SHOWN):
        lines.append(f"     ({phrases.counted(skipped, 'step')} alike)")
    for row in sides.rows[skipped:]:
        lines.append(f"{cell(row.before):<{column}} {'=' if row.same else '|'} {cell(row.after)}".rstrip())
    for parting in sides.partings:
        lines += ["", parting.summary]
        lines += [f"  {sign} {text}" for sign, text in (("-", parting.before), ("+", parting.after)) if text]
    return list(map(_one_line, lines))


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")

"""The summary that a run prints."""

from collections.abc import Iterable, Iterator, Sequence

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases
from pytest_odyssey.reporting.comparison import Change
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import Verdict
from pytest_odyssey.reporting.statistics import Tally, by_suite, tally

_CHANGES_SHOWN = 20


def summary_lines(results: Iterable[Result]) -> list[str]:
    suites = by_suite(results)
    rows = {
        suite: [(suite, tally(group)), *((f"  {label}", part) for label, part in phrases.breakdowns(group))]
        for suite, group in suites.items()
    }
    width = max((len(label) for table in rows.values() for label, _ in table), default=0)
    lines = [f"{'':<{width}}  {'rate':>6}  {'95% interval':^16}".rstrip()] if suites else []
    for suite, group in suites.items():
        lines += [_row(label.ljust(width), counts) for label, counts in rows[suite]]
        lines += [f"  {line}" for line in _figures(group)]
    if caution := phrases.not_confined([result for group in suites.values() for result in group]):
        lines.append(caution)
    return list(map(_one_line, lines))


def _row(label: str, counts: Tally) -> str:
    errors = f", {phrases.counted(counts.errors, 'error')}" if counts.errors else ""
    low, high = counts.interval
    passed = f"{counts.passed} of {counts.episodes} passed{errors}"
    return f"{label}  {counts.pass_rate:>6.1%}  {low:>6.1%} to {high:>6.1%}  {passed}"


def _figures(results: Sequence[Result]) -> Iterator[str]:
    yield from filter(None, (*phrases.trials(results), phrases.effort(results), phrases.endings(results)))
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


def verdict_lines(verdict: Verdict, most_changes: int | None = _CHANGES_SHOWN) -> list[str]:
    """The headline comes last, where the eye falls."""
    lines: list[str] = []
    if verdict.comparison:
        lines += _changes("Worse than the baseline:", verdict.comparison.worse, most_changes)
        lines += _changes("Better than the baseline:", verdict.comparison.better, most_changes)
    lines += [f"{finding.status:<9}  {finding.text}" for finding in verdict.findings]
    return [*map(_one_line, lines), f"{verdict.headline}."]


def _changes(title: str, changes: Sequence[Change], most: int | None) -> Iterator[str]:
    shown = changes[:most]
    if shown:
        yield title
    for change in shown:
        counts = f"{change.passed_before}/{change.trials_before} -> {change.passed}/{change.trials}"
        yield f"  {change.task}  {counts}  {change.why}".rstrip()
    if len(changes) > len(shown):
        yield f"  and {len(changes) - len(shown)} more, which run.json and `odyssey compare` list"


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")

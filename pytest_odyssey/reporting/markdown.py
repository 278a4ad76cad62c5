"""`summary.md`: a run in a size and a form that suit a pull request."""

import re
from collections.abc import Iterator, Sequence

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases
from pytest_odyssey.reporting.comparison import Comparison, TaskChange
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import FEW_EPISODES, GateVerdict
from pytest_odyssey.reporting.statistics import OutcomeCounts, by_suite, by_task, overall, tally
from pytest_odyssey.runs.code import Code, caution
from pytest_odyssey.runs.withholding import shareable

_MOST_LISTED = 20


def summary(head: Json, results: Sequence[Result], verdict: GateVerdict | None) -> str:
    """`head` is the run's `run.json`."""
    results = list(map(shareable, results))
    passed = f"{sum(result.passed for result in results):,} of {phrases.counted(len(results), 'episode')} passed"
    lines = [f"## pytest-odyssey: {verdict.headline.lower() if verdict else passed}", ""]
    code = Code.stored(head)
    if agent := head.get("agent"):
        label = head.get("options", {}).get("label")
        version = f", labelled {_code(str(label))}" if label else ""
        if code and code.commit:
            version += f", at commit {_code(str(code.commit)[:10])}"
        lines += [f"Agent: {_code(agent)}{version}", ""]
    if mixed := caution(code):
        lines += [mixed, ""]
    if unconfined := phrases.not_confined(results):
        lines += [f"{unconfined} `odyssey doctor` says what the machine lacks.", ""]
    if verdict:
        lines += [*(f"- **{each.status.title()}.** {_text(each.text)}" for each in verdict.findings), ""]
    elif 0 < len(results) < FEW_EPISODES:
        lines += [f"{phrases.catch_little(len(results))}: read the interval, and not the rate alone.", ""]
    suites = by_suite(results)
    if suites:
        lines += ["| | Pass rate | 95% interval | Passed | Errors |", "|:--|--:|--:|--:|--:|"]
    for suite, group in suites.items():
        lines.append(_row(f"**{_text(suite)}**", tally(group)))
        lines += [_row(f"&emsp;{_text(label)}", part) for label, part in phrases.breakdowns(group)]
    if (whole := overall(results)) and whole.suites > 1:
        lines.append(f"| **In all**, suites weighing alike | {whole.pass_rate:.1%} | {phrases.span(whole)} | | |")
    for suite, group in suites.items():
        if reached := phrases.level(group):
            lines += ["", f"**{_text(suite)}.** {reached}"]
    if verdict and verdict.comparison:
        lines += _differences(verdict.comparison)
        lines += _section("Worse than the baseline", [_change(each) for each in verdict.comparison.worse])
        lines += _section("Better than the baseline", [_change(each) for each in verdict.comparison.better])
    else:
        failed = by_task(result for result in results if not result.passed and result.reason != "not_run")
        lines += _section(
            "Did not pass", [f"{_code(task)}: {_code(phrases.why(each[0]))}" for task, each in failed.items()]
        )
    for suite, group in suites.items():
        lines += _section(_text(suite), list(_figures(group)))
    return "\n".join(lines).rstrip() + "\n"


def _row(label: str, counts: OutcomeCounts) -> str:
    cells = (label, f"{counts.pass_rate:.1%}", phrases.span(counts), f"{counts.passed} of {counts.episodes}")
    return f"| {' | '.join(cells)} | {counts.errors} |"


def _differences(found: Comparison) -> list[str]:
    if not found.overall:
        return []
    rows = [(_text(suite), part) for suite, part in found.differences.items()]
    if len(rows) > 1:
        rows.append(("**In all**", found.overall))
    lines = ["", f"### Against {_code(phrases.baseline_named(found.baseline, found.baseline_sources))}", ""]
    lines += ["| | Verdict | Before | Now | Points | 95% interval | |", "|:--|:--|--:|--:|--:|--:|:--|"]
    for name, part in rows:
        cells = [name, part.verdict, f"{part.before:.1%}", f"{part.after:.1%}", phrases.points(part.change)]
        lines.append(f"| {' | '.join(cells)} | {phrases.span_of_change(part)} | {phrases.spending(part) or ''} |")
    return lines


def _change(change: TaskChange) -> str:
    counts = f"{change.passed_before}/{change.trials_before} → {change.passed}/{change.trials}"
    line = f"{_code(change.task)} {counts}" + (f": {_code(change.why)}" if change.why else "")
    return f"{line} {_code(change.parting)}" if change.parting else line


def _figures(results: Sequence[Result]) -> Iterator[str]:
    yield from map(_text, phrases.trials(results))
    yield from filter(None, (phrases.effort(results), phrases.endings(results)))
    for cause in phrases.causes(results):
        subjects = f" ({_text(phrases.subjects(cause))})" if cause.subjects else ""
        yield f"{phrases.counted(cause.episodes, 'failure')}: {_text(cause.label)}{subjects}"
    yield from (f"{_text(name)}: {_text(text)}" for name, text in phrases.metrics(results))


def _section(title: str, items: Sequence[str]) -> list[str]:
    more = [f"- and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return ["", f"### {title}", "", *(f"- {item}" for item in items[:_MOST_LISTED]), *more] if items else []


def _code(text: str) -> str:
    """For what an agent may have written. Only in a code span does GitHub make no link, and mention nobody."""
    text = shorten(printable(" ".join(text.split())), 200)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$!]|(?<!\w)@", r"\\\g<0>", shorten(printable(" ".join(text.split())), 600))

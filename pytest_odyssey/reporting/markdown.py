"""Writes `summary.md`, which tells of a run in a size and a form that suit a pull request.

A verdict is that of the gate, the run's pass mark, if it has one. The baseline is an earlier run that the gate compares
it with.
"""

import re
from collections.abc import Iterator, Sequence

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases, suite_text
from pytest_odyssey.reporting.comparison import Comparison, TaskChange
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import FEW_EPISODES, GateVerdict
from pytest_odyssey.reporting.grouping import by_suite, by_task
from pytest_odyssey.reporting.pass_rates import OutcomeCounts, count_passed, overall, tally
from pytest_odyssey.runs.code import COMMIT_DIGITS_SHOWN, Code, caution
from pytest_odyssey.runs.withholding import shareable

_MOST_ITEMS_LISTED = 20
_MAX_CODE_CHARACTERS = 200
_MAX_TEXT_CHARACTERS = 600

# A character that Markdown or GitHub would act on. An @ mentions somebody, unless it is inside a word, as in pass@3.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$!]|(?<!\w)@")


def summary(head: Json, results: Sequence[Result], verdict: GateVerdict | None) -> str:
    """Return the text of `summary.md`. `head` is the content of the run's `run.json`."""
    results = [shareable(result) for result in results]  # without what would give away a secret seed's answers
    suites = by_suite(results)

    lines = []
    for paragraph in _opening_paragraphs(head, results, verdict):
        lines += [paragraph, ""]
    if verdict:
        lines += [f"- **{finding.status.title()}.** {_escape(finding.text)}" for finding in verdict.findings]
        lines.append("")
    elif 0 < len(results) < FEW_EPISODES:
        lines += [f"{phrases.small_sample_warning(len(results))}: read the interval, and not the rate alone.", ""]

    lines += _pass_rate_table(results)
    for suite, group in suites.items():
        if level := suite_text.level_line(group):
            lines += ["", f"**{_escape(suite)}.** {level}"]

    if verdict and verdict.comparison:
        comparison = verdict.comparison
        lines += _difference_table(comparison)
        lines += _section("Worse than the baseline", [_describe_change(change) for change in comparison.worse])
        lines += _section("Better than the baseline", [_describe_change(change) for change in comparison.better])
    else:
        lines += _section("Did not pass", _failed_tasks(results))

    for suite, group in suites.items():
        lines += _section(_escape(suite), _suite_figures(group))
    return "\n".join(lines).rstrip() + "\n"


def _opening_paragraphs(head: Json, results: Sequence[Result], verdict: GateVerdict | None) -> Iterator[str]:
    if verdict:
        yield f"## pytest-odyssey: {verdict.headline.lower()}"
    else:
        yield f"## pytest-odyssey: {count_passed(results):,} of {phrases.counted(len(results), 'episode')} passed"

    if head.get("agent"):
        yield _describe_agent(head)
    if mixed_code := caution(Code.stored(head)):
        yield mixed_code
    if unconfined := phrases.confinement_warning(results):
        yield f"{unconfined} `odyssey doctor` says what the machine lacks."


def _describe_agent(head: Json) -> str:
    text = f"Agent: {_code_span(head['agent'])}"
    if label := head.get("options", {}).get("label"):
        text += f", labelled {_code_span(str(label))}"
    code = Code.stored(head)
    if code and code.commit:
        text += f", at commit {_code_span(str(code.commit)[:COMMIT_DIGITS_SHOWN])}"
    return text


def _pass_rate_table(results: Sequence[Result]) -> list[str]:
    whole = overall(results)
    if whole is None:
        return []
    lines = ["| | Pass rate | 95% interval | Passed | Errors |", "|:--|--:|--:|--:|--:|"]
    for suite, group in by_suite(results).items():
        lines.append(_pass_rate_row(f"**{_escape(suite)}**", tally(group)))
        for label, counts in suite_text.breakdown_rows(group):
            lines.append(_pass_rate_row(f"&emsp;{_escape(label)}", counts))
    if whole.suites > 1:
        interval = phrases.percent_range(whole.interval)
        lines.append(f"| **In all**, suites weighing alike | {whole.pass_rate:.1%} | {interval} | | |")
    return lines


def _pass_rate_row(label: str, counts: OutcomeCounts) -> str:
    interval = phrases.percent_range(counts.interval)
    return f"| {label} | {counts.pass_rate:.1%} | {interval} | {counts.passed} of {counts.episodes} | {counts.errors} |"


def _difference_table(comparison: Comparison) -> list[str]:
    if not comparison.overall:
        return []
    rows = [(_escape(suite), difference) for suite, difference in comparison.differences.items()]
    if len(rows) > 1:
        rows.append(("**In all**", comparison.overall))

    baseline = phrases.describe_baseline(comparison.baseline, comparison.baseline_sources)
    lines = ["", f"### Against {_code_span(baseline)}", ""]
    lines += ["| | Verdict | Before | Now | Points | 95% interval | |", "|:--|:--|--:|--:|--:|--:|:--|"]
    for label, difference in rows:
        cells = [
            label,
            difference.verdict,
            f"{difference.before:.1%}",
            f"{difference.after:.1%}",
            phrases.points(difference.change),
            phrases.points_range(difference.interval),
            phrases.usage_changes(difference) or "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def _describe_change(change: TaskChange) -> str:
    text = f"{_code_span(change.task)} {change.passed_before}/{change.trials_before} → {change.passed}/{change.trials}"
    if change.why:
        text += f": {_code_span(change.why)}"
    if change.parting:  # where the episode's calls first differ from the baseline's
        text += f" {_code_span(change.parting)}"
    return text


def _failed_tasks(results: Sequence[Result]) -> list[str]:
    misses = [result for result in results if not result.passed and result.reason != "not_run"]
    return [f"{_code_span(task)}: {_code_span(phrases.why(trials[0]))}" for task, trials in by_task(misses).items()]


def _suite_figures(results: Sequence[Result]) -> list[str]:
    items = [_escape(line) for line in suite_text.at_k_lines(results)]
    if effort := suite_text.effort_line(results):
        items.append(effort)
    if reasons := suite_text.reasons_line(results):
        items.append(reasons)
    for cause in suite_text.failure_causes(results):
        items.append(f"{phrases.counted(cause.episodes, 'failure')}: {_escape(suite_text.describe_cause(cause))}")
    for name, value in suite_text.metric_rows(results):
        items.append(f"{_escape(name)}: {_escape(value)}")
    return items


def _section(title: str, items: Sequence[str]) -> list[str]:
    """Return a heading and a bulleted list, or nothing if there is no item."""
    if not items:
        return []
    lines = ["", f"### {title}", ""]
    lines += [f"- {item}" for item in items[:_MOST_ITEMS_LISTED]]
    if len(items) > _MOST_ITEMS_LISTED:
        lines.append(f"- and {len(items) - _MOST_ITEMS_LISTED:,} more")
    return lines


def _code_span(text: str) -> str:
    """Quote text that an agent may have written. Only in a code span does GitHub make no link, and mention nobody."""
    text = _one_line(text, _MAX_CODE_CHARACTERS)
    if text and "`" not in text:
        return f"`{text}`"
    # The fence must be longer than any run of backticks inside it.
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda match: "\\" + match.group(), _one_line(text, _MAX_TEXT_CHARACTERS))


def _one_line(text: str, limit: int) -> str:
    return shorten(printable(" ".join(text.split())), limit)

"""Writes a run's report, `index.html`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.causes import count_causes, count_reasons, count_unlabelled, diagnosis_labels
from pytest_odyssey.reporting.grouping import by_suite, by_tag, tag_names
from pytest_odyssey.reporting.html.figures import are_families_apart, describe_settings, suite_figures
from pytest_odyssey.reporting.html.packs import write_packs
from pytest_odyssey.reporting.html.page import rate_line, write_page
from pytest_odyssey.reporting.pass_rates import overall, tally
from pytest_odyssey.reporting.phrases import describe_baseline, first_failed_check, first_line
from pytest_odyssey.runs.run import Run

INDEX = "index.html"
_MAX_TAG_VALUES = 200
_MAX_WHY_CHARACTERS = 140


def write_index(folder: Path) -> None:
    """Write the report of the run in this folder, finished or not. Raises OdysseyError if it cannot."""
    run = Run.read(folder)
    # The page is for the run's owner, so it shows what a secret seed withholds elsewhere.
    run = replace(run, results=tuple(run.in_full(result) for result in run.results))

    # Episodes that do not fit in the page go in packs, which are numbered scripts beside it.
    episodes_in_page, pack_numbers = write_packs(run)
    suites = [_suite(name, results) for name, results in by_suite(run.results).items()]
    data = {
        "name": run.name,
        "agent": run.agent,
        "started": run.head.get("started"),
        "settings": describe_settings(run),
        "gate": _gate(run),
        "overall": plain(overall(run.results)),
        "suites": suites,
        "rows": [_row(result, pack_numbers.get(index)) for index, result in enumerate(run.results)],
        "episodes": episodes_in_page,
    }
    fallback_lines = [rate_line(suite["name"], suite) for suite in suites]
    write_page(run.path / INDEX, "report", run.agent or run.name, fallback_lines, data)


def _gate(run: Run) -> Json | None:
    """Read the verdict of the gate, the run's pass mark, from `run.json`. None if it is absent or damaged."""
    match run.head.get("gate"):
        case {"status": str(status), "findings": list(findings), "comparison": dict() | None as comparison}:
            comparison = comparison or {}
        case _:
            return None
    # Version 0.1.0 stored no differences, and named the baseline only among the options.
    baseline = comparison.get("baseline") or run.options.get("baseline")
    if baseline:
        baseline = describe_baseline(baseline, comparison.get("baseline_sources", ()))
    return {
        "status": status,
        "findings": findings,
        "baseline": baseline,
        "overall": comparison.get("overall"),
        "differences": comparison.get("differences"),
        "worse": comparison.get("worse"),
        "better": comparison.get("better"),
    }


def _suite(name: str, results: Sequence[Result]) -> Json:
    return {
        **suite_figures(results, families_apart=are_families_apart(results)),
        "name": name,
        "breakdowns": _breakdowns(results),
        "causes": plain(count_causes(results)),
        "unlabelled": count_unlabelled(results),
        "reasons": count_reasons(results),
    }


def _breakdowns(results: Sequence[Result]) -> list[Json]:
    """Count the outcomes by the values of each tag, leaving out tags with just one value or too many."""
    breakdowns = []
    for tag in tag_names(results):
        groups = by_tag(results, tag)
        if 1 < len(groups) <= _MAX_TAG_VALUES:
            values = [{"value": value, **vars(tally(group))} for value, group in groups.items()]
            breakdowns.append({"tag": tag, "values": values})
    return breakdowns


def _row(result: Result, pack_number: int | None) -> Json:
    """Return just what the table of episodes shows and filters by, since the page holds a row for every episode."""
    return {
        "suite": result.suite,
        "task": result.task,
        "trial": result.trial,
        "outcome": result.outcome,
        "reason": result.reason,
        "labels": diagnosis_labels(result),
        "why": shorten(first_line(_what_went_wrong(result)), _MAX_WHY_CHARACTERS),
        "tags": {name: str(value) for name, value in result.tags.items()},
        "steps": result.steps,
        "seconds": result.seconds,
        "tokens": result.usage.tokens,
        "cost": result.usage.cost,
        "pack": pack_number,
    }


def _what_went_wrong(result: Result) -> str:
    if result.passed:
        return ""
    if result.reason != "checks":
        return result.detail
    check = first_failed_check(result)
    return f"{check.name}: {check.detail}" if check else ""

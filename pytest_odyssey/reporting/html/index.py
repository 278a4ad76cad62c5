"""A run's `index.html`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import statistics
from pytest_odyssey.reporting.html.figures import are_families_apart, settings, suite_figures
from pytest_odyssey.reporting.html.packs import write_packs
from pytest_odyssey.reporting.html.page import rate_line, write_page
from pytest_odyssey.reporting.phrases import baseline_named
from pytest_odyssey.runs.run import Run

INDEX = "index.html"
_MAX_TAG_VALUES = 200


def write_index(folder: Path) -> None:
    """Write the report of the run in this folder, finished or not. Raises OdysseyError if it cannot."""
    run = Run.read(folder)
    run = replace(run, results=tuple(map(run.in_full, run.results)))  # the page is the owner's
    in_page, packs = write_packs(run, run.path)
    suites = [_suite(name, results) for name, results in statistics.by_suite(run.results).items()]
    data = {
        "name": run.name,
        "agent": run.agent,
        "started": run.head.get("started"),
        "settings": settings(run),
        "gate": _gate(run),
        "overall": plain(statistics.overall(run.results)),
        "suites": suites,
        "rows": [_row(result) | {"pack": packs.get(index)} for index, result in enumerate(run.results)],
        "episodes": in_page,
    }
    lines = (rate_line(each["name"], each["passed"], each["episodes"], each["interval"]) for each in suites)
    write_page(run.path / INDEX, "report", run.agent or run.name, lines, data)


def _gate(run: Run) -> Json | None:
    """From `run.json`: the verdict, its findings, and the comparison with the baseline."""
    match run.head.get("gate"):
        case {"status": str(status), "findings": list(findings), "comparison": dict() | None as comparison}:
            comparison = comparison or {}
        case _:
            return None
    # Version 0.1.0 stored no differences, and named the baseline only among the options.
    path = comparison.get("baseline") or run.options.get("baseline")
    shown = {name: comparison.get(name) for name in ("overall", "differences", "worse", "better")}
    baseline = path and baseline_named(path, comparison.get("baseline_sources", ()))
    return {"status": status, "findings": findings, "baseline": baseline, **shown}


def _suite(name: str, results: Sequence[Result]) -> Json:
    groups = {tag: statistics.by_tag(results, tag) for tag in statistics.tag_names(results)}
    breakdowns = [
        {"tag": tag, "values": [{"value": value} | vars(statistics.tally(each)) for value, each in values.items()]}
        for tag, values in groups.items()
        if 1 < len(values) <= _MAX_TAG_VALUES
    ]
    return suite_figures(results, families_apart=are_families_apart(results)) | {
        "name": name,
        "breakdowns": breakdowns,
        "causes": plain(statistics.causes(results)),
        "unlabelled": statistics.unlabelled(results),
        "reasons": statistics.reasons(results),
    }


def _row(result: Result) -> Json:
    """Just what the table shows and filters by, since the page holds one for every episode."""
    missed = next((f"{check.name}: {check.detail}" for check in result.checks if not check.passed), "")
    why = missed if result.reason == "checks" else result.detail
    return {
        "suite": result.suite,
        "task": result.task,
        "trial": result.trial,
        "outcome": result.outcome,
        "reason": result.reason,
        "labels": list(dict.fromkeys(found.label for found in result.diagnoses)),
        "why": "" if result.passed else shorten(why.partition("\n")[0], 140),
        "tags": {name: str(value) for name, value in result.tags.items()},
        "steps": result.steps,
        "seconds": result.seconds,
        "tokens": result.usage.input_tokens + result.usage.output_tokens,
        "cost": result.usage.cost,
    }

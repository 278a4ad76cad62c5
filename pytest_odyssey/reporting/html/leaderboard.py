"""Writes the leaderboard, a page that ranks several runs suite by suite."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.effort import cost_per_episode
from pytest_odyssey.reporting.grouping import by_suite
from pytest_odyssey.reporting.html.figures import are_families_apart, describe_settings, suite_figures
from pytest_odyssey.reporting.html.index import INDEX, write_index
from pytest_odyssey.reporting.html.page import is_page, rate_line, write_page
from pytest_odyssey.reporting.pass_rates import overall
from pytest_odyssey.reporting.phrases import confinement_warning
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run import RESULTS, Run

_BEYOND_ORDER = {"below": 0, None: 1, "above": 2}
"""Breaks ties in the level of difficulty that runs reached. A level outside the range played is stored as that range's
end, with "above" or "below". So "above 8" beats "8.0", and "1.0" beats "below 1"."""


class _Entrant(NamedTuple):
    """This is one run on the leaderboard."""

    run: Run
    identity: Json
    """The fields that each of its rows starts with."""
    results_by_suite: dict[str, list[Result]]


def write_leaderboard(runs: Sequence[Run], path: Path) -> Json:
    """Write the page, and return the standings that it shows.

    They hold `overall`, and for each of the `suites` its name, its cautions and its runs from the best down.
    """
    _check_may_overwrite(path)
    entrants = []
    suite_names: set[str] = set()
    for run, label in zip(runs, _labels(runs), strict=True):
        entrant = _Entrant(run, _identity(run, label, path), by_suite(run.results))
        entrants.append(entrant)
        suite_names.update(entrant.results_by_suite)

    suites = [_suite_standings(name, entrants) for name in sorted(suite_names)]
    standings = {
        "labels": [entrant.identity["label"] for entrant in entrants],
        "suites": suites,
        "overall": _overall_standings(entrants, len(suites)),
    }
    fallback_lines = []
    for suite in suites:
        fallback_lines += [rate_line(f"{suite['name']}, {row['label']}", row) for row in suite["runs"]]
    write_page(path, "leaderboard", "Leaderboard", fallback_lines, standings)
    return standings


def _check_may_overwrite(path: Path) -> None:
    try:
        if path.exists() and not is_page(path, "leaderboard"):
            raise OdysseyError(f"{path} exists and is no leaderboard: name another file with --output")
    except OSError as error:
        raise OdysseyError(f"{path} cannot be written: {error.strerror}") from None


def _identity(run: Run, label: str, page: Path) -> Json:
    code = Code.stored(run.head)
    return {
        "label": label,
        "path": str(run.path),
        "agent": run.agent,
        "started": run.head.get("started"),
        "commit": code.commit if code else None,
        "settings": describe_settings(run),
        "link": _link_to_report(run, page),
    }


def _labels(runs: Sequence[Run]) -> list[str]:
    """Return the shortest description of each run that tells it from the others."""
    candidates = [_label_candidates(run, runs) for run in runs]
    # Each round offers one longer label for every run, and a run takes it only if its present one is ambiguous.
    shortest, *longer_rounds = zip(*candidates, strict=True)
    labels = list(shortest)
    for longer_labels in longer_rounds:
        uses = Counter(labels)
        for index, longer_label in enumerate(longer_labels):
            if uses[labels[index]] > 1:
                labels[index] = longer_label
    return labels


def _label_candidates(run: Run, runs: Sequence[Run]) -> list[str]:
    name = run.agent or run.name
    return [
        name,
        " ".join([name, *_distinctive_settings(run, runs)]),
        f"{run.agent} ({run.name})" if run.agent else str(run.path),
        f"{name} ({run.path})",
    ]


def _distinctive_settings(run: Run, runs: Sequence[Run]) -> list[str]:
    """Return the run's settings, without those that all runs of its agent have."""
    common = set(describe_settings(run))
    for other in runs:
        if other.agent == run.agent:
            common &= set(describe_settings(other))
    return [setting for setting in describe_settings(run) if setting not in common]


def _link_to_report(run: Run, page: Path) -> str | None:
    """Return the relative URL of the run's own report, which is written now if the run was killed before it could."""
    if run.folder is None:
        return None
    index = run.folder / INDEX
    try:
        if _needs_writing(index, run.folder / RESULTS):
            write_index(run.folder)
        relative_path = Path(os.path.relpath(index.resolve(), page.resolve().parent))
        return quote(os.fsencode(relative_path.as_posix()))
    except (OdysseyError, OSError, ValueError):  # a folder that is read-only, or on another drive
        return None


def _needs_writing(index: Path, results: Path) -> bool:
    if not index.exists():
        return True
    is_stale = index.stat().st_mtime < results.stat().st_mtime
    return is_stale and is_page(index, "report")


def _overall_standings(entrants: Sequence[_Entrant], suite_count: int) -> list[Json]:
    """If there are several suites, rank the runs that have them all. Means over different suites do not compare."""
    if suite_count < 2:
        return []
    rows = []
    for entrant in entrants:
        score = overall(entrant.run.results)
        if score and score.suites == suite_count:
            rows.append(entrant.identity | {"pass_rate": score.pass_rate, "interval": score.interval})
    return _ranked(rows, [row["pass_rate"] for row in rows])


def _suite_standings(suite: str, all_entrants: Sequence[_Entrant]) -> Json:
    entrants = [entrant for entrant in all_entrants if suite in entrant.results_by_suite]
    all_results = []
    for entrant in entrants:
        all_results += entrant.results_by_suite[suite]
    families_apart = are_families_apart(all_results)

    rows = []
    for entrant in entrants:
        results = entrant.results_by_suite[suite]
        row = entrant.identity | suite_figures(results, families_apart=families_apart)
        row["cost_per_episode"] = cost_per_episode(results)
        rows.append(row)

    cautions = list(_comparability_cautions(suite, entrants, all_results))
    for row in rows:
        if row["unfinished"]:
            unfinished = f"{row['unfinished']} of its episodes never ran, and count as not passed"
            cautions.append(f"{row['label']} was cut short: {unfinished}.")
    for entrant in entrants:
        if warning := confinement_warning(entrant.results_by_suite[suite]):
            cautions.append(f"{entrant.identity['label']}: {warning}")
    return {"name": suite, "cautions": cautions, "runs": _ranked(rows, _suite_scores(rows))}


def _suite_scores(rows: Sequence[Json]) -> list[Any]:
    """Return what the runs are ranked by: the level reached if every run has one, and then the pass rate."""
    if not all(row["level_reached"] for row in rows):
        return [row["pass_rate"] for row in rows]
    scores = []
    for row in rows:
        reached = row["level_reached"]
        scores.append((reached["level"], _BEYOND_ORDER[reached["beyond"]], row["pass_rate"]))
    return scores


def _ranked(rows: Sequence[Json], scores: Sequence[Any]) -> list[Json]:
    """Return the rows from the highest score down, each with its `rank`. Equal scores share a rank, as in 1, 1, 3."""
    ranked = []
    for row, score in zip(rows, scores, strict=True):
        better_runs = sum(other > score for other in scores)
        ranked.append(row | {"rank": better_runs + 1})
    return sorted(ranked, key=lambda row: row["rank"])


def _comparability_cautions(suite: str, entrants: Sequence[_Entrant], all_results: Sequence[Result]) -> Iterator[str]:
    """Yield a sentence for each way in which the runs did not face the same test."""
    all_tasks = {result.task for result in all_results}
    shared_tasks = set(all_tasks)
    for entrant in entrants:
        shared_tasks &= {result.task for result in entrant.results_by_suite[suite]}
    if shared_tasks != all_tasks:
        yield f"These runs did not have the same tasks: {len(shared_tasks)} of {len(all_tasks)} are in all of them."

    versions = {(result.task, result.digest) for result in all_results if result.digest}
    versions_per_task = Counter(task for task, _ in versions)
    changed = sum(count > 1 for count in versions_per_task.values())
    if changed:
        yield f"{changed} of the tasks differ between runs, as with another seed, history length or version."

    # A run's conditions are those of its options that change what is measured.
    first, *others = [entrant.run.conditions for entrant in entrants]
    differing: set[str] = set()
    for conditions in others:
        differing.update(name for name in first | conditions if first.get(name) != conditions.get(name))
    if differing:
        yield f"These runs were made under different conditions: {', '.join(sorted(differing))}."

"""Several runs side by side, suite by suite."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import phrases, statistics
from pytest_odyssey.reporting.html.figures import are_families_apart, settings, suite_figures
from pytest_odyssey.reporting.html.index import INDEX, write_index
from pytest_odyssey.reporting.html.page import is_page, rate_line, write_page
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run import RESULTS, Run


def write_leaderboard(runs: Sequence[Run], path: Path) -> Json:
    """Gives the standings: `overall`, and for each of the `suites` its name, cautions and runs from the best down."""
    try:
        if path.exists() and not is_page(path, "leaderboard"):
            raise OdysseyError(f"{path} exists and is no leaderboard: name another file with --output")
    except OSError as error:
        raise OdysseyError(f"{path} cannot be written: {error.strerror}") from None
    heads = [_head(run, label, path) for run, label in zip(runs, _labels(runs), strict=True)]
    by_suite = [statistics.by_suite(run.results) for run in runs]
    suites = [
        _suite(
            name,
            [(head, run, each[name]) for head, run, each in zip(heads, runs, by_suite, strict=True) if name in each],
        )
        for name in sorted({name for each in by_suite for name in each})
    ]
    lines = (
        rate_line(f"{suite['name']}, {each['label']}", each["passed"], each["episodes"], each["interval"])
        for suite in suites
        for each in suite["runs"]
    )
    standings = {
        "labels": [head["label"] for head in heads],
        "suites": suites,
        "overall": _overall(heads, runs, suites),
    }
    write_page(path, "leaderboard", "Leaderboard", lines, standings)
    return standings


def _head(run: Run, label: str, page: Path) -> Json:
    code = Code.stored(run.head)
    return {
        "label": label,
        "path": str(run.path),
        "agent": run.agent,
        "started": run.head.get("started"),
        "commit": code.commit if code else None,
        "settings": settings(run),
        "link": _link(run, page),
    }


def _overall(heads: Sequence[Json], runs: Sequence[Run], suites: Sequence[Json]) -> list[Json]:
    """The runs that have every suite, if there are several. A mean over other suites would be another figure."""
    rows: list[Json] = []
    for head, run in zip(heads, runs, strict=True):
        figure = statistics.overall(run.results)
        if figure and figure.suites == len(suites) > 1:
            rows.append(head | {"pass_rate": figure.pass_rate, "interval": figure.interval})
    for row in rows:
        row["rank"] = 1 + sum(other["pass_rate"] > row["pass_rate"] for other in rows)
    return sorted(rows, key=lambda row: row["rank"])


def _labels(runs: Sequence[Run]) -> list[str]:
    """The shortest description that tells each run from the others."""
    names = [run.agent or run.name for run in runs]
    labels = names
    for longer in (
        [" ".join([name, *_distinctive(run, runs)]) for name, run in zip(names, runs, strict=True)],
        [f"{run.agent} ({run.name})" if run.agent else str(run.path) for run in runs],
        [f"{name} ({run.path})" for name, run in zip(names, runs, strict=True)],
    ):
        uses = Counter(labels)
        labels = [other if uses[label] > 1 else label for label, other in zip(labels, longer, strict=True)]
    return labels


def _distinctive(run: Run, runs: Sequence[Run]) -> list[str]:
    alike = [settings(other) for other in runs if other.agent == run.agent]
    return [setting for setting in settings(run) if not all(setting in other for other in alike)]


def _link(run: Run, page: Path) -> str | None:
    """To the run's own report, which is written now if the run was killed before it could write it."""
    if run.folder is None:
        return None
    index = run.folder / INDEX
    try:
        if not index.exists() or (
            index.stat().st_mtime < (run.folder / RESULTS).stat().st_mtime and is_page(index, "report")
        ):
            write_index(run.folder)
        return quote(os.fsencode(Path(os.path.relpath(index.resolve(), page.resolve().parent)).as_posix()))
    except (OdysseyError, OSError, ValueError):  # a folder that is read-only, or on another drive
        return None


def _suite(name: str, entries: Sequence[tuple[Json, Run, Sequence[Result]]]) -> Json:
    apart = are_families_apart([result for _, _, results in entries for result in results])
    rows = [head | suite_figures(results, families_apart=apart) for head, _, results in entries]
    for row, (_, _, results) in zip(rows, entries, strict=True):
        row["cost_per_episode"] = statistics.cost_per_episode(results)
        row["rank"] = 1 + sum(_merit(other, rows) > _merit(row, rows) for other in rows)
    cautions = _cautions([run for _, run, _ in entries], [results for _, _, results in entries])
    cautions += [
        f"{row['label']} was cut short: {row['unfinished']} of its episodes never ran, and count as not passed."
        for row in rows
        if row["unfinished"]
    ]
    for head, _, results in entries:
        if caution := phrases.not_confined(results):
            cautions.append(f"{head['label']}: {caution}")
    return {"name": name, "cautions": cautions, "runs": sorted(rows, key=lambda row: row["rank"])}


def _merit(row: Json, rows: Sequence[Json]) -> tuple[float, int, float]:
    """The level reached, if every run has one, and then the pass rate."""
    if not all(other["level_reached"] for other in rows):
        return 0, 0, row["pass_rate"]
    reached = row["level_reached"]
    return reached["level"], ["below", None, "above"].index(reached["beyond"]), row["pass_rate"]


def _cautions(runs: Sequence[Run], results: Sequence[Sequence[Result]]) -> list[str]:
    cautions = []
    tasks = [{result.task for result in each} for each in results]
    shared, every = set.intersection(*tasks), set.union(*tasks)
    if shared != every:
        cautions.append(f"These runs did not have the same tasks: {len(shared)} of {len(every)} are in all of them.")
    versions = {(result.task, result.digest) for each in results for result in each if result.digest}
    if changed := sum(count > 1 for count in Counter(task for task, _ in versions).values()):
        cautions.append(f"{changed} of the tasks differ between runs, as with another seed, history length or version.")
    conditions = [run.conditions for run in runs]
    names = sorted({name for each in conditions for name in each})
    if unlike := [name for name in names if any(each.get(name) != conditions[0].get(name) for each in conditions)]:
        cautions.append(f"These runs were made under different conditions: {', '.join(unlike)}.")
    return cautions

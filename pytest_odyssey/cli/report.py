"""Make a leaderboard of runs: one HTML file, with pass rate against cost.

It links to each run's own index.html, and writes that for a run that was killed before it could.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.reporting.phrases import percent_range
from pytest_odyssey.runs.run import Run

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()

_PAGE = "leaderboard.html"
_PRINTED_FIELDS = (
    "rank",
    "label",
    "path",
    "agent",
    "started",
    "commit",
    "episodes",
    "passed",
    "errors",
    "pass_rate",
    "interval",
    "cost_per_episode",
)
"""The fields of a row that --json prints. The page has many more, for its charts."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run folder, or its results.jsonl")
    parser.add_argument("-o", "--output", default=_PAGE, metavar="FILE", help=f"default: {_PAGE}")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.reporting.html.leaderboard import write_leaderboard

    runs = _read_runs(arguments.runs)
    if not any(stored.results for stored in runs):
        raise OdysseyError(f"{runs[0].path} holds no episode")
    page = Path(arguments.output).expanduser()
    if page.is_dir() or arguments.output.endswith("/"):
        page /= _PAGE
    standings = write_leaderboard(runs, page)

    suites = []
    lines: list[str] = []
    for suite in standings["suites"]:
        rows = [_printed_fields(row) for row in suite["runs"]]
        suites.append({"suite": suite["name"], "cautions": suite["cautions"], "runs": rows})
        lines += _suite_lines(suite)
    overall = [_printed_fields(row) for row in standings["overall"]]
    if overall:
        lines.append("in all, with suites weighing alike")
        lines += [_rank_line(row) for row in overall]
    lines += [f"{stored.path} holds no episode, and is left out." for stored in runs if not stored.results]
    lines.append(f"Leaderboard: {page}")
    emit(arguments, {"page": page, "suites": suites, "overall": overall}, lines)
    return 0


def _read_runs(paths: Sequence[str]) -> list[Run]:
    """Read each run once, however often it is named."""
    # `reports/*` also names a README, and the leaderboard that was made before.
    run_paths = [path for path in paths if not _is_document(path)]
    runs_by_location = {}
    for path in run_paths or paths:  # if only documents were named, reading one gives the error
        stored = Run.read(path)
        runs_by_location[stored.path.resolve()] = stored
    return list(runs_by_location.values())


def _is_document(path: str) -> bool:
    return path.endswith((".md", ".html")) and Path(path).is_file()


def _printed_fields(row: Json) -> Json:
    return {name: row[name] for name in _PRINTED_FIELDS if name in row}


def _suite_lines(suite: Json) -> Iterator[str]:
    yield suite["name"]
    for row in suite["runs"]:
        line = f"{_rank_line(row)}: {row['passed']} of {row['episodes']}"
        if row["cost_per_episode"] is not None:
            line += f", {row['cost_per_episode']:.4g} an episode"
        yield line
    for caution in suite["cautions"]:
        yield f"     {caution}"


def _rank_line(row: Json) -> str:
    interval = f"({percent_range(row['interval'])})"
    return f"{row['rank']:>3}. {row['pass_rate']:6.1%} {interval:<17} {row['label']}"

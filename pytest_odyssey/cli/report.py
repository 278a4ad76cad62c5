"""Make a leaderboard of runs: one HTML file, with pass rate against cost.

It links to each run's own index.html, and writes that for a run that was killed before it could.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json

OPTIONS = ()

_PAGE = "leaderboard.html"
_BYSTANDERS = (".md", ".html")
_FIELDS = (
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


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run folder, or its results.jsonl")
    parser.add_argument("-o", "--output", default=_PAGE, metavar="FILE", help=f"default: {_PAGE}")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.reporting.html.leaderboard import write_leaderboard
    from pytest_odyssey.runs.run import Run

    # `reports/*` also names a README, and the leaderboard made before.
    named = [each for each in arguments.runs if not (each.endswith(_BYSTANDERS) and Path(each).is_file())]
    runs = list({each.path.resolve(): each for each in map(Run.read, named or arguments.runs)}.values())
    if not any(each.results for each in runs):
        raise OdysseyError(f"{runs[0].path} holds no episode")
    page = Path(arguments.output).expanduser()
    if page.is_dir() or arguments.output.endswith("/"):
        page /= _PAGE
    standings = write_leaderboard(runs, page)
    overall = [{name: row[name] for name in _FIELDS if name in row} for row in standings["overall"]]
    suites = [
        {
            "suite": suite["name"],
            "cautions": suite["cautions"],
            "runs": [{name: each[name] for name in _FIELDS} for each in suite["runs"]],
        }
        for suite in standings["suites"]
    ]
    empty = [f"{each.path} holds no episode, and is left out." for each in runs if not each.results]
    lines = [
        *(line for suite in suites for line in _lines(suite)),
        *_overall_lines(overall),
        *empty,
        f"Leaderboard: {page}",
    ]
    emit(arguments, {"page": page, "suites": suites, "overall": overall}, lines)
    return 0


def _lines(suite: Json) -> Iterator[str]:
    yield suite["suite"]
    for row in suite["runs"]:
        cost = "" if row["cost_per_episode"] is None else f", {row['cost_per_episode']:.4g} an episode"
        yield f"{_place(row)}: {row['passed']} of {row['episodes']}{cost}"
    yield from (f"     {caution}" for caution in suite["cautions"])


def _overall_lines(rows: list[Json]) -> list[str]:
    return ["in all, with suites weighing alike", *map(_place, rows)] if rows else []


def _place(row: Json) -> str:
    low, high = row["interval"]
    return f"{row['rank']:>3}. {row['pass_rate']:6.1%} {f'({low:.1%} to {high:.1%})':<17} {row['label']}"

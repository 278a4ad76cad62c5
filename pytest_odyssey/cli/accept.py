"""Make a run the baseline that later runs are measured against.

The file is small enough to commit. If it exists, the run's tasks take the place of their old lines and the others stay,
so a sample can be accepted into a full baseline.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.comparison import unlike_conditions
from pytest_odyssey.reporting.gates import judge
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.reporting.statistics import by_task
from pytest_odyssey.runs.baseline import DEFAULT_NAME, Entries, write_baseline
from pytest_odyssey.runs.run import Run

OPTIONS = ()

_START_AFRESH = "To drop the old baseline, add --replace; to keep both, name another file with -o"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder; its results.jsonl alone has no calls to keep")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path(DEFAULT_NAME), metavar="FILE", help=f"default: {DEFAULT_NAME}"
    )
    parser.add_argument("--replace", action="store_true", help="keep none of the old baseline's tasks")


def run(arguments: Namespace, options: Options) -> int:
    accepted, path = Run.read(arguments.run), arguments.output.expanduser()
    judged = _judged(accepted)
    tasks, entries = by_task(judged), list(map(Entries(accepted).of, judged))
    outlined = sum(entry.outline is not None for entry in entries)
    old, kept = _old_baseline(path), []
    if old and not arguments.replace:
        kept = [result for result in old.results if result.task not in tasks and result.outcome != "error"]
        _check_alike(path, kept, judged)
        entries += map(Entries(old).of, kept)
    write_baseline(path, entries)
    figures = {
        "file": path,
        "bytes": path.stat().st_size,
        "accepted": len(tasks),
        "kept": len(by_task(kept)),
        "errors_left_out": len(accepted.results) - len(judged),
        "without_calls": len(judged) - outlined,
    }
    emit(arguments, figures, _lines(figures))
    return 0


def _judged(accepted: Run) -> list[Result]:
    judged = [result for result in accepted.results if result.outcome != "error"]
    if not judged:
        raise OdysseyError(f"{accepted.path} has no episode that passed or failed: finish it with --odyssey-resume")
    for finding in judge(judged, None, None).findings:  # against such a baseline, any agent would pass
        raise OdysseyError(f"{accepted.path} is no baseline. {finding.text}")
    return judged


def _old_baseline(path: Path) -> Run | None:
    if not path.exists():
        return None
    try:
        old = Run.read(path)
    except OdysseyError as error:
        raise OdysseyError(f"{path} exists and is no baseline, so name another file with -o ({error})") from None
    if old.folder:
        raise OdysseyError(f"{path} belongs to a run folder, which is never changed: name another file with -o")
    return old


def _check_alike(path: Path, kept: Sequence[Result], judged: Sequence[Result]) -> None:
    if unlike := unlike_conditions(kept, judged):
        raise OdysseyError(f"the other tasks of {path} were run under other conditions: {unlike}. {_START_AFRESH}")
    if kept and kept[0].seed != judged[0].seed:
        seeds = f"seed {kept[0].seed}, and this run has {judged[0].seed}"
        raise OdysseyError(f"the other tasks of {path} have {seeds}. {_START_AFRESH}")


def _lines(figures: Json) -> Iterator[str]:
    kept = f", and kept its {counted(figures['kept'], 'other')}" if figures["kept"] else ""
    size = f"{max(1, round(figures['bytes'] / 1000)):,} kB"
    yield f"Accepted {counted(figures['accepted'], 'task')} into {figures['file']} ({size}){kept}."
    if figures["errors_left_out"]:
        yield f"Left out {counted(figures['errors_left_out'], 'episode')} with no verdict. --odyssey-resume runs those."
    if figures["without_calls"]:
        episodes = counted(figures["without_calls"], "episode")
        yield f"There is no trace of {episodes}, so no calls to show beside a later run. Name the whole run folder."
    yield "Commit it, and name it in --odyssey-baseline."

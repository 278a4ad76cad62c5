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
from pytest_odyssey.reporting.comparability import unlike_conditions
from pytest_odyssey.reporting.gates import check_run_is_usable
from pytest_odyssey.reporting.grouping import by_task
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs.baseline import DEFAULT_NAME, BaselineEntry, EntryReader, write_baseline
from pytest_odyssey.runs.run import Run

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()

_START_AFRESH = "To drop the old baseline, add --replace; to keep both, name another file with -o"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder; its results.jsonl alone has no calls to keep")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path(DEFAULT_NAME), metavar="FILE", help=f"default: {DEFAULT_NAME}"
    )
    parser.add_argument("--replace", action="store_true", help="keep none of the old baseline's tasks")


def run(arguments: Namespace, options: Options) -> int:
    accepted_run = Run.read(arguments.run)
    path = arguments.output.expanduser()
    judged = _judged_results(accepted_run)
    reader = EntryReader(accepted_run)
    new_entries = [reader.entry(result) for result in judged]

    # This is read even for --replace, so that a file which is no baseline is never overwritten.
    old_baseline = _read_old_baseline(path)
    kept_entries = []
    if old_baseline and not arguments.replace:
        kept_entries = _entries_to_keep(old_baseline, judged)
    write_baseline(path, new_entries + kept_entries)

    summary = {
        "file": path,
        "bytes": path.stat().st_size,
        "accepted": len(by_task(judged)),
        "kept": len({entry.result.task for entry in kept_entries}),
        "errors_left_out": len(accepted_run.results) - len(judged),
        "without_calls": sum(entry.outline is None for entry in new_entries),  # an outline summarises the calls
    }
    emit(arguments, summary, _summary_lines(summary))
    return 0


def _judged_results(accepted_run: Run) -> list[Result]:
    """Return the episodes that passed or failed. Raises OdysseyError if they would make no baseline."""
    judged = [result for result in accepted_run.results if result.outcome != "error"]
    if not judged:
        raise OdysseyError(f"{accepted_run.path} has no episode that passed or failed: finish it with --odyssey-resume")
    problems = list(check_run_is_usable(judged))
    if problems:  # against a broken run, any agent would pass
        raise OdysseyError(f"{accepted_run.path} is no baseline. {problems[0].text}")
    return judged


def _read_old_baseline(path: Path) -> Run | None:
    if not path.exists():
        return None
    try:
        baseline = Run.read(path)
    except OdysseyError as error:
        raise OdysseyError(f"{path} exists and is no baseline, so name another file with -o ({error})") from None
    if baseline.folder:
        raise OdysseyError(f"{path} belongs to a run folder, which is never changed: name another file with -o")
    return baseline


def _entries_to_keep(baseline: Run, judged: Sequence[Result]) -> list[BaselineEntry]:
    """Return the baseline's entries for the tasks that the run lacks.

    They must share the run's seed and its conditions, which are the options that change what is measured.
    """
    replaced_tasks = {result.task for result in judged}
    kept = [result for result in baseline.results if result.task not in replaced_tasks and result.outcome != "error"]
    subject = f"the other tasks of {baseline.path}"
    if difference := unlike_conditions(kept, judged):
        raise OdysseyError(f"{subject} were run under other conditions: {difference}. {_START_AFRESH}")
    if kept and kept[0].seed != judged[0].seed:
        raise OdysseyError(f"{subject} have seed {kept[0].seed}, and this run has {judged[0].seed}. {_START_AFRESH}")
    reader = EntryReader(baseline)
    return [reader.entry(result) for result in kept]


def _summary_lines(summary: Json) -> Iterator[str]:
    kept = f", and kept its {counted(summary['kept'], 'other')}" if summary["kept"] else ""
    kilobytes = max(1, round(summary["bytes"] / 1000))
    yield f"Accepted {counted(summary['accepted'], 'task')} into {summary['file']} ({kilobytes:,} kB){kept}."
    if summary["errors_left_out"]:
        yield f"Left out {counted(summary['errors_left_out'], 'episode')} with no verdict. --odyssey-resume runs those."
    if summary["without_calls"]:
        episodes = counted(summary["without_calls"], "episode")
        yield f"There is no trace of {episodes}, so no calls to show beside a later run. Name the whole run folder."
    yield "Commit it, and name it in --odyssey-baseline."

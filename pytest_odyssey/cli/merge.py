"""Join shards, or runs of different tasks, into one run folder.

Runs with another agent, code or options are refused, as are duplicate episodes and a set of shards with one missing.
With a gate, the exit status is 0 if it holds, 1 if it fails and 3 if it is undecided.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.changes import explained
from pytest_odyssey.reporting.comparability import check_conditions, conditions_of
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateVerdict, judge
from pytest_odyssey.reporting.summary import summarise
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from pytest_odyssey.runs.baseline import BaselineEntry, EntryReader
from pytest_odyssey.runs.code import Code, caution
from pytest_odyssey.runs.merging import merge
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.run_folder import INDEX, default_folder, write_run

# The fields of `Options` that this command takes as flags.
OPTIONS = ("report", "fail_under", "baseline", "max_cost_ratio", "allow_changes")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run folder; it is not changed")


def run(arguments: Namespace, options: Options) -> int:
    if options.max_cost_ratio is not None and not options.baseline:
        raise OdysseyError("--max-cost-ratio needs a cost to go by: name a run with --baseline")
    parts = [Run.read(path) for path in arguments.runs]
    # The head is the content of the new run.json. Each episode is a result, with the part that it came from.
    head, episodes = merge(parts, allow_changes=options.allow_changes)
    results = sorted((result for result, _ in episodes), key=lambda result: result.key)
    verdict = _apply_gates(results, episodes, options)
    folder = Path(options.report).expanduser() if options.report else default_folder(Options(agent=head["agent"]))
    write_run(folder, head, episodes, verdict)

    unfinished = {str(part.path): part.unfinished for part in parts if part.unfinished}
    lines = summary_lines(results)
    for path, count in unfinished.items():
        lines.append(f"{path} was cut short: {count:,} of its episodes did not run.")
    if mixed_code := caution(Code.stored(head)):
        lines.append(mixed_code)
    lines.append(f"Report: {folder / INDEX}")
    if verdict:
        lines += ["", *verdict_lines(verdict)]

    gate = verdict.to_json() if verdict else None
    emit(arguments, {"folder": folder, "summary": summarise(results), "unfinished": unfinished, "gate": gate}, lines)
    return EXIT_STATUS[verdict.status] if verdict else 0


def _apply_gates(
    results: Sequence[Result], episodes: Sequence[tuple[Result, Run]], options: Options
) -> GateVerdict | None:
    """Judge the merged results by the gates (--fail-under, --baseline), or return None if none is set.

    `episodes` says which of the merged runs has each trace.
    """
    baseline = None
    if options.baseline:
        baseline = Run.read(options.baseline)
        check_conditions(baseline, conditions_of(results))  # refuses a baseline that was run with unlike options
    elif options.fail_under is None:
        return None
    episodes_by_key = {result.key: (result, part) for result, part in episodes}

    def entry_of(key: tuple[str, int]) -> BaselineEntry:
        result, part = episodes_by_key[key]
        return EntryReader(part).entry(result)

    verdict = judge(results, options.fail_under, baseline, max_cost_ratio=options.max_cost_ratio)
    return explained(verdict, baseline, entry_of)

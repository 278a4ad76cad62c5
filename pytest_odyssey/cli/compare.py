"""Say whether a run is better or worse than a baseline, and where its episodes part from the baseline's.

It applies the gate of --odyssey-baseline. The exit status is 0 if that holds, 1 if it fails and 3 if it is undecided.
"""

import difflib
import os
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.reporting import markdown
from pytest_odyssey.reporting.changes import counterpart, entries_of, explained
from pytest_odyssey.reporting.comparison import check_conditions, conditions_of, unlike_conditions
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateFinding, judge
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.reporting.side_by_side import side_by_side
from pytest_odyssey.reporting.statistics import by_task
from pytest_odyssey.reporting.terminal import side_by_side_lines, verdict_lines
from pytest_odyssey.runs.baseline import Entries
from pytest_odyssey.runs.outlines import Outline
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.run_folder import INDEX, write_run
from pytest_odyssey.runs.withholding import shareable

OPTIONS = ("fail_under", "max_cost_ratio")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BASELINE", help="a run folder, its results.jsonl, or an accepted baseline")
    parser.add_argument("after", metavar="RUN", help="the same, for the run to judge")
    parser.add_argument("--task", metavar="TASK", help="show this task's two episodes side by side, and judge nothing")
    parser.add_argument("--trial", type=int, metavar="N", help="with --task: RUN's trial (default: one that changed)")
    parser.add_argument("--markdown", action="store_true", help="print a summary for a pull request")
    parser.add_argument("--report", type=Path, metavar="DIR", help="write a copy of RUN whose page has the comparison")
    parser.add_argument(
        "--across-conditions", action="store_true", help="compare runs that differ in a condition, such as the memory"
    )


def run(arguments: Namespace, options: Options) -> int:
    baseline, judged = Run.read(arguments.before), Run.read(arguments.after)
    if arguments.task:
        return _show_task(baseline, judged, arguments)
    if arguments.trial is not None:
        raise OdysseyError("--trial is a trial of one task: name it with --task")
    notes = []
    if not arguments.across_conditions:
        way_out = ", or add --across-conditions if that difference is what you want to measure"
        check_conditions(baseline, conditions_of(judged.results), way_out)
    elif unlike := unlike_conditions(baseline.results, judged.results):
        notes.append(GateFinding("note", f"The conditions differ from the baseline's: {unlike}."))
    verdict = judge(judged.results, options.fail_under, baseline, notes, options.max_cost_ratio)
    verdict = explained(verdict, baseline, entries_of(judged))
    lines = ["To see two episodes side by side, add --task TASK."] if verdict.sides else []
    if arguments.report:
        head = {name: judged.head.get(name) for name in ("agent", "selection", "started", "code")}
        episodes = [(result, judged) for result in judged.results]
        write_run(arguments.report.expanduser(), head | {"options": judged.options}, episodes, verdict)
        lines.append(f"Report: {arguments.report / INDEX}")
    lines += verdict_lines(verdict, most_changes=None)
    if arguments.markdown:
        lines = markdown.summary(judged.head, judged.results, verdict).splitlines()
    emit(arguments, verdict.to_json(), lines)
    return EXIT_STATUS[verdict.status]


def _show_task(baseline: Run, judged: Run, arguments: Namespace) -> int:
    if arguments.markdown or arguments.report:
        raise OdysseyError("--markdown and --report are for whole runs: leave out --task")
    earlier, later = _trials(baseline, arguments.task), _trials(judged, arguments.task)
    if arguments.trial is None:
        after = counterpart(min(earlier, key=lambda result: not result.passed), later)
    else:
        by_trial = {result.trial: result for result in later}
        if arguments.trial not in by_trial:
            trials = ", ".join(map(str, by_trial))
            raise OdysseyError(f"{judged.path} has no trial {arguments.trial} of {later[0].task} (it has: {trials})")
        after = by_trial[arguments.trial]
    before = counterpart(after, earlier)
    if before.digest != after.digest and before.digest and after.digest:
        cause = "it has changed since" if before.seed == after.seed else "the runs have different seeds"
        raise OdysseyError(
            f"{after.task} is not the same task in both runs: {cause}. Run both with one seed and release"
        )

    # As with pytest's own output, a CI's log is posted, so under a secret seed it gets no wanted value.
    withholds = is_secret(after.seed) and bool(os.environ.get("CI"))
    outlines = [_outline(baseline, before), _outline(judged, after)]
    if withholds:
        outlines, after = [outline.without_text() for outline in outlines], shareable(after)
    else:
        after = judged.in_full(after)
    sides = side_by_side(outlines[0], outlines[1], "the baseline")
    ending = "" if after.passed else f" ({why(after)})"
    heading = (
        f"{after.task}: trial {before.trial} of the baseline {before.outcome}; trial {after.trial} {after.outcome}"
    )
    episodes = {"task": after.task, "baseline_trial": before.trial, "trial": after.trial}
    lines = [heading + ending, "", *side_by_side_lines(sides, shutil.get_terminal_size((120, 24)).columns)]
    emit(arguments, episodes | vars(sides), lines)
    return 0


def _trials(stored: Run, name: str) -> list[Result]:
    """The suite may be left out of the name, if only one has such a task."""
    tasks = by_task(stored.results)
    named = [name] if name in tasks else [task for task in tasks if task.partition("/")[2] == name]
    if len(named) == 1:
        return tasks[named[0]]
    near = named or difflib.get_close_matches(name, tasks)
    hint = f"did you mean {' or '.join(near)}?" if near else "a task is named SUITE/NAME"
    raise OdysseyError(f"{stored.path} has no task {name!r}; {hint}")


def _outline(stored: Run, result: Result) -> Outline:
    if outline := Entries(stored).of(result).outline:
        return outline
    raise OdysseyError(
        f"{stored.path} has no calls of {result.task}, trial {result.trial}: name a whole run folder in which it was "
        "played, or a baseline that `odyssey accept` made from one"
    )

"""Say whether a run is better or worse than a baseline, and where its episodes part from the baseline's.

It applies the gate of --odyssey-baseline. The exit status is 0 if that holds, 1 if it fails and 3 if it is undecided.
"""

import difflib
import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.reporting import markdown
from pytest_odyssey.reporting.changes import counterpart, entries_of, explained
from pytest_odyssey.reporting.comparability import check_conditions, conditions_of, unlike_conditions
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateFinding, GateVerdict, judge
from pytest_odyssey.reporting.grouping import by_task
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.reporting.side_by_side import side_by_side
from pytest_odyssey.reporting.terminal import side_by_side_lines, verdict_lines
from pytest_odyssey.runs.baseline import EntryReader
from pytest_odyssey.runs.outlines import Outline
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.run_folder import INDEX, write_run
from pytest_odyssey.runs.withholding import shareable

# The fields of `Options` that this command takes as flags.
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
    baseline = Run.read(arguments.before)
    candidate = Run.read(arguments.after)
    if arguments.task:
        _compare_episodes(baseline, candidate, arguments)
        return 0
    if arguments.trial is not None:
        raise OdysseyError("--trial is a trial of one task: name it with --task")
    return _compare_runs(baseline, candidate, arguments, options)


def _compare_runs(baseline: Run, candidate: Run, arguments: Namespace, options: Options) -> int:
    # A condition is an option that changes what is measured, such as the memory mode or the step budget.
    notes = []
    if not arguments.across_conditions:
        way_out = ", or add --across-conditions if that difference is what you want to measure"
        check_conditions(baseline, conditions_of(candidate.results), way_out)
    elif difference := unlike_conditions(baseline.results, candidate.results):
        notes.append(GateFinding("note", f"The conditions differ from the baseline's: {difference}."))
    verdict = judge(candidate.results, options.fail_under, baseline, notes, options.max_cost_ratio)
    verdict = explained(verdict, baseline, entries_of(candidate))

    lines = []
    if verdict.sides:  # some changed task has an episode to show from each run
        lines.append("To see two episodes side by side, add --task TASK.")
    if arguments.report:
        _write_copy_with_verdict(candidate, verdict, arguments.report.expanduser())
        lines.append(f"Report: {arguments.report / INDEX}")
    lines += verdict_lines(verdict, most_changes=None)
    if arguments.markdown:
        lines = markdown.summary(candidate.head, candidate.results, verdict).splitlines()
    emit(arguments, verdict.to_json(), lines)
    return EXIT_STATUS[verdict.status]


def _write_copy_with_verdict(candidate: Run, verdict: GateVerdict, folder: Path) -> None:
    # The head is the content of a run folder's run.json.
    head = {name: candidate.head.get(name) for name in ("agent", "selection", "started", "code")}
    head["options"] = candidate.options
    write_run(folder, head, [(result, candidate) for result in candidate.results], verdict)


def _compare_episodes(baseline: Run, candidate: Run, arguments: Namespace) -> None:
    """Print an episode of one task from each run, side by side."""
    if arguments.markdown or arguments.report:
        raise OdysseyError("--markdown and --report are for whole runs: leave out --task")
    before, after = _choose_episodes(baseline, candidate, arguments.task, arguments.trial)
    _check_same_task(before, after)

    outline_before = _outline_of(baseline, before)
    outline_after = _outline_of(candidate, after)
    # Others can read a CI's log, so under a secret seed the text that could give away an answer is left out.
    if is_secret(after.seed) and os.environ.get("CI"):
        outline_before = outline_before.without_text()
        outline_after = outline_after.without_text()
        after = shareable(after)
    else:
        after = candidate.in_full(after)
    sides = side_by_side(outline_before, outline_after, "the baseline")

    heading = (
        f"{after.task}: trial {before.trial} of the baseline {before.outcome}; trial {after.trial} {after.outcome}"
    )
    if not after.passed:
        heading += f" ({why(after)})"
    width = shutil.get_terminal_size(fallback=(120, 24)).columns
    data = {"task": after.task, "baseline_trial": before.trial, "trial": after.trial, **vars(sides)}
    emit(arguments, data, [heading, "", *side_by_side_lines(sides, width)])


def _choose_episodes(baseline: Run, candidate: Run, task: str, trial: int | None) -> tuple[Result, Result]:
    """Return the baseline's episode and the candidate's. With no `trial`, their verdicts differ if possible."""
    trials_before = _trials_of(baseline, task)
    trials_after = _trials_of(candidate, task)
    if trial is None:
        passed_before = [result for result in trials_before if result.passed]
        reference = passed_before[0] if passed_before else trials_before[0]
        after = counterpart(reference, trials_after)
    else:
        after = _find_trial(candidate, trials_after, trial)
    return counterpart(after, trials_before), after


def _trials_of(stored: Run, name: str) -> list[Result]:
    """Return the trials of a task. Its suite may be left out of the name, if only one suite has such a task."""
    tasks = by_task(stored.results)
    if name in tasks:
        return tasks[name]
    matches = [task for task in tasks if _without_suite(task) == name]
    if len(matches) == 1:
        return tasks[matches[0]]
    suggestions = matches or difflib.get_close_matches(name, tasks)
    hint = f"did you mean {' or '.join(suggestions)}?" if suggestions else "a task is named SUITE/NAME"
    raise OdysseyError(f"{stored.path} has no task {name!r}; {hint}")


def _without_suite(task: str) -> str:
    _, _, name = task.partition("/")
    return name


def _find_trial(stored: Run, trials: Sequence[Result], trial: int) -> Result:
    for result in trials:
        if result.trial == trial:
            return result
    available = ", ".join(str(result.trial) for result in trials)
    raise OdysseyError(f"{stored.path} has no trial {trial} of {trials[0].task} (it has: {available})")


def _check_same_task(before: Result, after: Result) -> None:
    if before.digest and after.digest and before.digest != after.digest:
        cause = "it has changed since" if before.seed == after.seed else "the runs have different seeds"
        raise OdysseyError(
            f"{after.task} is not the same task in both runs: {cause}. Run both with one seed and release"
        )


def _outline_of(stored: Run, result: Result) -> Outline:
    """Return the episode's outline: just enough of its calls to find where it differs from another episode."""
    outline = EntryReader(stored).entry(result).outline
    if outline is None:
        raise OdysseyError(
            f"{stored.path} has no calls of {result.task}, trial {result.trial}: name a whole run folder in which it "
            "was played, or a baseline that `odyssey accept` made from one"
        )
    return outline

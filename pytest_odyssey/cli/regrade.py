"""Run today's checks on a stored run's end states, with no agent, and write the result as a new run folder.

An episode that cannot be graded again keeps its verdict, and is counted with the reason.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.cli._regrading import CannotRegrade, regrade
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import VARIABLE, Seed, is_secret, shown
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.reporting.phrases import counted, why
from pytest_odyssey.reporting.summary import summarise
from pytest_odyssey.reporting.terminal import summary_lines
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.run_folder import INDEX, check_is_free, write_run
from pytest_odyssey.runs.withholding import shareable

# The fields of `Options` that this command takes as flags.
OPTIONS = ("report", "data", "seed")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder; it is not changed, and RUN-regraded is written")
    parser.add_argument(
        "--suite",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a suite of your own outside task_suites/",
    )


def run(arguments: Namespace, options: Options) -> int:
    stored = Run.read(arguments.run)
    if not stored.head:  # the content of run.json, which a bare results.jsonl lacks
        raise OdysseyError(f"{stored.path} is no whole run folder, so it has no end states to grade")
    folder = Path(options.report).expanduser() if options.report else Path(f"{stored.path.resolve()}-regraded")
    check_is_free(folder)

    finder = _TaskFinder(_options_of_run(stored, options), arguments.suite)
    results = []
    kept_by_reason: Counter[str] = Counter()
    for result in stored.results:
        try:
            results.append(regrade(stored.in_full(result), stored.episode(result), finder.find(result)))
        except CannotRegrade as reason:
            results.append(result)
            kept_by_reason[str(reason)] += 1
    if kept_by_reason.total() == len(results):
        reasons = "; ".join(_describe_kept(kept_by_reason)) or "it is empty"
        raise OdysseyError(f"nothing in {stored.path} can be graded again ({reasons})")

    head = {name: stored.head.get(name) for name in ("agent", "code", "selection", "started")}
    head |= {"options": stored.options, "regraded_from": stored.name}
    write_run(folder, head, [(result, stored) for result in results], verdict=None)
    _print_summary(arguments, stored.results, results, kept_by_reason, folder)
    return 0


def _options_of_run(stored: Run, given: Options) -> Options:
    """Return the options that build the run's tasks again."""
    original = settings.restored(stored.options)
    return replace(original, seed=_seed_of_run(stored, given.seed), data=given.data or original.data)


def _seed_of_run(stored: Run, given_seed: Seed) -> Seed:
    """Return the run's seed. A run stores only a fingerprint of a secret seed, so the user must give it again."""
    stored_seed: Seed = stored.head.get("options", {}).get("seed", 0)
    if isinstance(stored_seed, int):
        return stored_seed
    if not is_secret(given_seed):
        raise OdysseyError(f"{stored.path} was run with a secret seed: give it again, in {VARIABLE} or with --seed")
    if shown(given_seed) != stored_seed:
        raise OdysseyError(f"{stored.path} was run with another secret seed than this one")
    return given_seed


class _TaskFinder:
    """This finds today's version of a result's task. It lists each suite once, and only if an episode needs it."""

    def __init__(self, options: Options, suite_folders: Sequence[Path]) -> None:
        self._options = options
        suites = [Suite.read(folder) for folder in suite_folders]
        self._named_suites = {suite.name: suite for suite in suites}
        self._tasks_by_suite: dict[str, dict[str, Task]] = {}

    def find(self, result: Result) -> Task:
        if "::" in result.task:  # a plain pytest test goes by its node id
            raise CannotRegrade("a hand-written test's assertions run only with the test")
        if result.suite not in self._tasks_by_suite:
            tasks = catalog.tasks(self._find_suite(result.suite), self._options)
            self._tasks_by_suite[result.suite] = {task.id: task for task in tasks}
        task = self._tasks_by_suite[result.suite].get(result.task)
        if task is None:
            raise CannotRegrade("the task no longer exists")
        return task

    def _find_suite(self, name: str) -> Suite:
        """Look among those that --suite names, then in task_suites/, and then among the installed suites."""
        if name in self._named_suites:
            return self._named_suites[name]
        local_folder = Path("task_suites", name)
        try:
            return catalog.find_suite(str(local_folder) if (local_folder / SUITE_FILE).is_file() else name)
        except OdysseyError as error:
            raise OdysseyError(f"{error}; --suite DIR names the folder of one of your own") from None


def _print_summary(
    arguments: Namespace, before: Sequence[Result], after: Sequence[Result], kept_by_reason: Counter[str], folder: Path
) -> None:
    changes = []
    change_lines = []
    for old, new in zip(before, after, strict=True):
        if old.outcome == new.outcome:
            continue
        changes.append({"task": new.task, "trial": new.trial, "before": old.outcome, "after": new.outcome})
        line = f"  {new.task}, trial {new.trial}: {old.outcome} -> {new.outcome}"
        if not new.passed:
            line += f"  {why(shareable(new))}"
        change_lines.append(line)

    regraded = len(after) - kept_by_reason.total()
    lines = summary_lines(after)
    lines.append(f"Graded {counted(regraded, 'episode')} again; {counted(len(changes), 'verdict')} changed.")
    lines += change_lines
    lines += [f"Kept the verdict of {reason}" for reason in _describe_kept(kept_by_reason)]
    lines.append(f"Report: {folder / INDEX}")
    data = {
        "folder": folder,
        "regraded": regraded,
        "changed": changes,
        "kept": kept_by_reason,
        "summary": summarise(after),
    }
    emit(arguments, data, lines)


def _describe_kept(kept_by_reason: Counter[str]) -> list[str]:
    return [f"{counted(count, 'episode')}: {reason}" for reason, count in kept_by_reason.items()]

"""Run today's checks on a stored run's end states, with no agent, and write the result as a new run folder.

An episode that cannot be graded again keeps its verdict, and is counted with the reason.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment, with_defaults
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Result
from pytest_odyssey.core.seed import VARIABLE, Seed, is_secret, keyed, shown
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.diagnoses import diagnose
from pytest_odyssey.reporting.phrases import counted, why
from pytest_odyssey.reporting.statistics import summarise
from pytest_odyssey.reporting.terminal import summary_lines
from pytest_odyssey.runner.days import Days, after_doing_nothing
from pytest_odyssey.runner.faults import Faults
from pytest_odyssey.runner.verdict import evaluate, passes, reward
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.episodes import STATE, StoredEpisode, reading, setting
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.run_folder import INDEX, check_is_free, write_run
from pytest_odyssey.runs.withholding import withhold

_CANNOT_RESTORE = "its environment cannot restore the end state"

OPTIONS = ("report", "data", "seed")


class _CannotRegrade(Exception):
    pass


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
    if not stored.head:
        raise OdysseyError(f"{stored.path} is no whole run folder, so it has no end states to grade")
    folder = Path(options.report).expanduser() if options.report else Path(f"{stored.path.resolve()}-regraded")
    check_is_free(folder)
    made_with = settings.restored(stored.options)
    tasks = _Tasks(
        replace(made_with, seed=_seed(stored, options), data=options.data or made_with.data), arguments.suite
    )
    results, kept = [], Counter[str]()
    for result in stored.results:
        try:
            results.append(_regrade(stored.in_full(result), stored.episode(result), tasks))
        except _CannotRegrade as reason:
            results.append(result)
            kept[str(reason)] += 1
    reasons = [f"{counted(count, 'episode')}: {reason}" for reason, count in kept.items()]
    if kept.total() == len(results):
        raise OdysseyError(f"nothing in {stored.path} can be graded again ({'; '.join(reasons) or 'it is empty'})")
    head = {key: stored.head.get(key) for key in ("agent", "code", "selection", "started")} | {
        "options": stored.options
    }
    write_run(folder, head | {"regraded_from": stored.name}, [(result, stored) for result in results], None)

    changed = [(old, new) for old, new in zip(stored.results, results, strict=True) if old.outcome != new.outcome]
    regraded = len(results) - kept.total()
    lines = [
        *summary_lines(results),
        f"Graded {counted(regraded, 'episode')} again; {counted(len(changed), 'verdict')} changed.",
        *(
            f"  {new.task}, trial {new.trial}: {old.outcome} -> {new.outcome}{'' if new.passed else f'  {_why(new)}'}"
            for old, new in changed
        ),
        *(f"Kept the verdict of {reason}" for reason in reasons),
        f"Report: {folder / INDEX}",
    ]
    listed = [
        {"task": new.task, "trial": new.trial, "before": old.outcome, "after": new.outcome} for old, new in changed
    ]
    data = {"folder": folder, "regraded": regraded, "changed": listed, "kept": kept, "summary": summarise(results)}
    emit(arguments, data, lines)
    return 0


def _why(result: Result) -> str:
    return why(withhold(result) if is_secret(result.seed) else result)


def _seed(stored: Run, options: Options) -> Seed:
    """A run holds only the mark of a secret seed, so that one must be given again."""
    seed: Seed = stored.head.get("options", {}).get("seed", 0)
    if isinstance(seed, int):
        return seed
    if not is_secret(options.seed):
        raise OdysseyError(f"{stored.path} was run with a secret seed: give it again, in {VARIABLE} or with --seed")
    if shown(options.seed) != seed:
        raise OdysseyError(f"{stored.path} was run with another secret seed than this one")
    return options.seed


class _Tasks:
    """Each suite is listed once, and only if an episode needs it."""

    def __init__(self, options: Options, folders: list[Path]) -> None:
        self._options = options
        self._own = {suite.name: suite for suite in map(Suite.read, folders)}
        self._listed: dict[str, dict[str, Task]] = {}

    def find(self, result: Result) -> Task:
        if "::" in result.task:
            raise _CannotRegrade("a hand-written test's assertions run only with the test")
        if result.suite not in self._listed:
            found = catalog.tasks(self._suite(result.suite), self._options)
            self._listed[result.suite] = {task.id: task for task in found}
        if result.task not in self._listed[result.suite]:
            raise _CannotRegrade("the task no longer exists")
        return self._listed[result.suite][result.task]

    def _suite(self, name: str) -> Suite:
        local = Path("task_suites", name)
        if name in self._own:
            return self._own[name]
        try:
            return catalog.find_suite(str(local) if (local / SUITE_FILE).is_file() else name)
        except OdysseyError as error:
            raise OdysseyError(f"{error}; --suite DIR names the folder of one of your own") from None


def _regrade(result: Result, episode: StoredEpisode | None, tasks: _Tasks) -> Result:
    task = tasks.find(result)
    if not episode or not (episode.folder / STATE).is_file():
        raise _CannotRegrade("no end state is stored")
    try:
        return _graded_again(result, episode, task)
    except _CannotRegrade:
        raise
    except Exception as error:  # a damaged episode, or a fault in one task's checks, must not cost the others
        cause = str(error) if isinstance(error, OdysseyError) else f"grading raised {type(error).__name__}: {error}"
        raise _CannotRegrade(shorten(cause, 400)) from None


def _graded_again(result: Result, episode: StoredEpisode, task: Task) -> Result:
    with reading(episode):
        details, snapshot, steps = episode.details(), episode.snapshot(), episode.steps()
    spec = task.build().for_trial(result.trial)
    digest = keyed(spec.digest, task.seed)
    if digest != result.digest and details.get("setting") != setting(spec):
        raise _CannotRegrade("more than the task's checks has changed, so the agent was set another task")
    state = spec.boot()
    with closing(with_defaults(state)) as environment:
        days = Days(spec, state)
        for first_step in details.get("days", ()):
            if days.is_open:
                with reading(episode):
                    environment.restore(episode.snapshot(days.number))
                days.end(steps[:first_step])
            days.begin(first_step)
        if not days.is_last:
            raise _CannotRegrade("its environment broke before the last day")
        is_certain = _restore(environment, snapshot)
        if days.is_open:
            days.end(steps)
        checks = (*days.checks, *evaluate(spec, state, steps))
        passed = passes(checks, spec.pass_mark)
        if not is_certain and passed != result.passed and _overturns(result.checks, checks):
            raise _CannotRegrade(_CANNOT_RESTORE)
        graded = replace(result, digest=digest, checks=checks, withheld=False, tags=dict(task.tags), diagnoses=())
        graded = replace(graded, reward=reward(checks, lambda: after_doing_nothing(spec)))
        if passed:
            return replace(graded, outcome="passed", reason=None)
        reason = result.reason or details.get("ending", "checks")
        if reason in NOT_THE_AGENTS_DOING:
            return replace(graded, outcome="error", reason=reason)
        faults = Faults()
        with faults.contained("the diagnosis"):
            diagnoses = tuple(diagnose(environment, steps, checks, result.max_steps or spec.max_steps, reason))
            graded = replace(graded, diagnoses=diagnoses)
        return replace(graded, outcome="failed", reason=reason, faults=(*result.faults, *faults.noted))


def _restore(environment: Environment, snapshot: Mapping[str, bytes]) -> bool:
    """Restore the end state, and say whether the environment shows that it has.

    One that cannot restore stays as it booted, and grading that would fail all the work that was done in it.
    """
    fresh = environment.snapshot()
    environment.restore(snapshot)
    restored = environment.snapshot()
    if not snapshot or restored == fresh != snapshot:
        raise _CannotRegrade(_CANNOT_RESTORE)
    return restored == snapshot != fresh


def _overturns(before: Sequence[CheckResult], after: Sequence[CheckResult]) -> bool:
    """Whether a check that both gradings have comes out differently."""
    earlier = {check.name: check.passed for check in before}
    return any(earlier.get(check.name, check.passed) != check.passed for check in after)

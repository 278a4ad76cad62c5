"""Grades a stored episode again for `odyssey regrade`: it restores the end state, and runs today's checks on it."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment, with_defaults
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Result
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.diagnoses import diagnose
from pytest_odyssey.runner.days import Days, after_doing_nothing
from pytest_odyssey.runner.faults import Faults
from pytest_odyssey.runner.verdict import evaluate, passes, reward
from pytest_odyssey.runs.episodes import STATE, StoredEpisode, reading, setting

_CANNOT_RESTORE = "its environment cannot restore the end state"
_MAX_REASON_CHARACTERS = 400


class CannotRegrade(Exception):
    """The episode keeps its verdict. The message says why, and episodes with the same message are counted together."""


def regrade(result: Result, episode: StoredEpisode | None, task: Task) -> Result:
    """Return the result that the episode gets from the task's present checks. Raises CannotRegrade."""
    if not episode or not (episode.folder / STATE).is_file():
        raise CannotRegrade("no end state is stored")
    # A damaged episode, or a fault in one task's checks, must not cost the other episodes their regrading.
    try:
        return _grade_end_state(result, episode, task)
    except CannotRegrade:
        raise
    except OdysseyError as error:
        reason = str(error)
    except Exception as error:
        reason = f"grading raised {type(error).__name__}: {error}"
    raise CannotRegrade(shorten(reason, _MAX_REASON_CHARACTERS))


def _grade_end_state(result: Result, episode: StoredEpisode, task: Task) -> Result:
    with reading(episode):
        details = episode.details()
        end_state = episode.snapshot()
        steps = episode.steps()
    spec = task.build().for_trial(result.trial)
    digest = keyed(spec.digest, task.seed)
    # The digest covers the whole task. The setting covers what the agent was given, without the checks.
    if digest != result.digest and details.get("setting") != setting(spec):
        raise CannotRegrade("more than the task's checks has changed, so the agent was set another task")

    booted = spec.boot()
    with closing(with_defaults(booted)) as environment:
        days = Days(spec, booted)
        _grade_earlier_days(days, details.get("days", ()), environment, episode, steps)
        is_surely_restored = _restore(environment, end_state)
        if days.is_open:
            days.end(steps)
        checks = (*days.checks, *evaluate(spec, booted, steps))
        passed = passes(checks, spec.pass_mark)
        # If the restore is unproven and an existing check now changes the verdict, the restore is the likelier cause.
        if not is_surely_restored and passed != result.passed and _any_check_flipped(result.checks, checks):
            raise CannotRegrade(_CANNOT_RESTORE)

        graded = replace(
            result,
            digest=digest,
            checks=checks,
            reward=reward(checks, lambda: after_doing_nothing(spec)),
            tags=dict(task.tags),
            diagnoses=(),
            withheld=False,
        )
        if passed:
            return replace(graded, outcome="passed", reason=None)
        # A result that had passed stores no reason for failing, so it is read from how the episode ended.
        reason = result.reason or details.get("ending", "checks")
        if reason in NOT_THE_AGENTS_DOING:
            return replace(graded, outcome="error", reason=reason)

        faults = Faults()
        with faults.contained("the diagnosis"):
            diagnoses = diagnose(environment, steps, checks, result.max_steps or spec.max_steps, reason)
            graded = replace(graded, diagnoses=tuple(diagnoses))
        return replace(graded, outcome="failed", reason=reason, faults=(*result.faults, *faults.noted))


def _grade_earlier_days(
    days: Days,
    steps_before_each_day: Sequence[int],
    environment: Environment,
    episode: StoredEpisode,
    steps: list[Step],
) -> None:
    """In a task of many days, grade each day but the last on its stored evening state. The last is only begun."""
    for steps_before in steps_before_each_day:
        if days.is_open:
            with reading(episode):
                environment.restore(episode.snapshot(days.number))
            days.end(steps[:steps_before])
        days.begin(steps_before)
    if not days.is_last:
        raise CannotRegrade("its environment broke before the last day")


def _restore(environment: Environment, end_state: Mapping[str, bytes]) -> bool:
    """Restore the end state, and say whether the environment's own snapshot proves that it did.

    An environment that cannot restore stays as it booted, and grading that would fail all the work that was done in it.
    """
    before = environment.snapshot()
    environment.restore(end_state)
    after = environment.snapshot()
    had_to_change = end_state != before
    if not end_state or (had_to_change and after == before):
        raise CannotRegrade(_CANNOT_RESTORE)
    return had_to_change and after == end_state


def _any_check_flipped(before: Sequence[CheckResult], after: Sequence[CheckResult]) -> bool:
    """Say whether a check that both gradings have comes out differently."""
    passed_before = {check.name: check.passed for check in before}
    return any(check.name in passed_before and check.passed != passed_before[check.name] for check in after)

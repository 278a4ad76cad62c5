"""These functions put what came of an episode into the form that its test reports and the controller stores."""

from dataclasses import dataclass, field, replace

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.reporting.failure import explain_failure
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runs.episodes import TRACE, episode_folder, pack
from pytest_odyssey.runs.run import not_run

MAX_DETAIL_CHARACTERS = 4000


@dataclass
class EpisodeOutcome:
    """An outcome holds what to store of an episode, and says whether its test passes, fails or is skipped."""

    result: Result | None = None
    """None if there is nothing to record."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The trace and the end state, for the episode's folder."""
    failure: str | None = None
    """The text with which the test fails, if it does."""
    output: str = ""
    """What the agent printed."""
    skip: str | None = None
    """Why the agent has nothing to do on this task, if so."""
    stop: str | None = None
    """What the user must mend before the run can go on, if anything."""
    error_origin: str | None = None
    """If the agent raised, the class of its exception and the line that raised it."""


def graded_outcome(attempt: Attempt, run_folder: str) -> EpisodeOutcome:
    """Pack the files of a suite's episode and grade it, once the agent has ended."""
    if attempt.ending.stops_run:
        return stopping_outcome(attempt)
    files = files_of(attempt)
    result = attempt.grade()
    outcome = EpisodeOutcome(result, files, output=attempt.output, error_origin=attempt.ending.error_origin)
    if not result.passed:
        outcome.failure = explain_failure(result, attempt.server.steps, trace_path(run_folder, result))
    return outcome


def stopping_outcome(attempt: Attempt) -> EpisodeOutcome:
    """Make the outcome of an episode whose ending stops the run. It is recorded only if it had steps or tokens."""
    outcome = EpisodeOutcome(output=attempt.output, stop=attempt.ending.detail)
    if attempt.server.steps or attempt.server.ledger.usage.tokens:
        outcome.files = files_of(attempt)
        outcome.result = attempt.judge(checks=())
    return outcome


def error_result(task: Task, trial: int, spec: Spec | None, attempt: Attempt | None, detail: str) -> Result:
    """Make the result of an episode that has no verdict, because the task, a fixture or the test itself broke."""
    if attempt:
        result = attempt.judge(checks=())
    else:
        result = replace(not_run(task.suite, task.id, task.seed, trial, dict(task.tags)), attempts=1)
    digest = keyed(spec.digest, task.seed) if spec else None
    detail = shorten(detail, MAX_DETAIL_CHARACTERS)
    return replace(result, digest=digest, outcome="error", reason="environment", detail=detail, diagnoses=())


def files_of(attempt: Attempt) -> dict[str, bytes]:
    """Pack the files for the episode's folder. If that fails there are none, and the verdict stands."""
    with attempt.server.faults.contained("storing the trace"):
        return pack(attempt)
    return {}  # reached only if packing raised, which `contained` notes and swallows


def trace_path(run_folder: str, result: Result) -> str:
    return f"{run_folder}/{episode_folder(*result.key)}/{TRACE}"

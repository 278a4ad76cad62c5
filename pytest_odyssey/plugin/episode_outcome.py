"""What came of an episode, in the form in which its test reports it and the controller stores it."""

from dataclasses import dataclass, field, replace

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.reporting.failure import explain_failure
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runs.episodes import TRACE, episode_folder, pack
from pytest_odyssey.runs.run import not_run


@dataclass
class EpisodeOutcome:
    result: Result | None = None
    """None if there is nothing to record."""
    files: dict[str, bytes] = field(default_factory=dict)
    failure: str | None = None
    """The text with which its test fails."""
    output: str = ""
    skip: str | None = None
    """Why it does not apply."""
    stop: str | None = None
    """What the user must mend before the run can go on."""


def conclude(attempt: Attempt, run_folder: str) -> EpisodeOutcome:
    """Store and grade a suite's task, once the agent has ended."""
    if attempt.ending.stops_run:
        return stopped(attempt)
    files = files_of(attempt)
    result = attempt.grade()
    failure = None if result.passed else explain_failure(result, attempt.server.steps, trace_path(run_folder, result))
    return EpisodeOutcome(result, files, failure, attempt.output)


def stopped(attempt: Attempt) -> EpisodeOutcome:
    """Every further episode would end as this one did. It is recorded only if it was paid for."""
    played = EpisodeOutcome(output=attempt.output, stop=attempt.ending.detail)
    if attempt.server.steps or attempt.server.ledger.usage.tokens:
        played.files = files_of(attempt)
        played.result = attempt.judge(())
    return played


def broken(task: Task, trial: int, spec: Spec | None, attempt: Attempt | None, detail: str) -> Result:
    """The result of an episode that the task, a fixture or the test itself kept from being judged."""
    result = replace(not_run(task.suite, task.id, task.seed, trial, dict(task.tags)), attempts=1)
    if attempt:
        result = attempt.judge(())
    digest = keyed(spec.digest, task.seed) if spec else None
    detail = shorten(detail, 4000)
    return replace(result, digest=digest, outcome="error", reason="environment", detail=detail, diagnoses=())


def files_of(attempt: Attempt) -> dict[str, bytes]:
    with attempt.server.faults.contained("storing the trace"):
        return pack(attempt)
    return {}


def trace_path(run_folder: str, result: Result) -> str:
    return f"{run_folder}/{episode_folder(*result.key)}/{TRACE}"

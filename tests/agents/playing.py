"""These functions play an episode in the test's own process, for the many cases that need no pytest run."""

from contextlib import closing
from dataclasses import replace

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Task
from pytest_odyssey.runner.attempt import Attempt
from tests import safe


def play(agent, spec=None, *, name="short", trial=1, **changes):
    """Play the safe, or another task, and return the attempt with its `result`, `steps`, `logs` and `verdict`.

    `agent` is a function of the episode, or a driver. `changes` replace fields of the task's spec.
    """
    spec = replace(spec or safe.spec(), **changes)
    with closing(spec.boot()) as environment:
        task = Task("safe", name, 0, {}, lambda: spec)
        attempt = Attempt(task, spec, trial, environment, Options(), Recollection.whole(spec))
        if hasattr(agent, "play"):
            attempt.play(agent)
        else:
            attempt.end(run_agent(agent, Episode(attempt.briefing, attempt.server)))
        attempt.result = attempt.grade()
    attempt.steps = attempt.server.steps
    logs = []
    for step in attempt.steps:
        logs += step.logs
    logs += attempt.server.logs
    attempt.logs = "\n".join(logs)
    attempt.verdict = attempt.result.outcome, attempt.result.reason
    return attempt


def safe_with(*extra_tools):
    """Return a function that boots the safe with further tools."""

    class ExtendedSafe(safe.Safe):
        tools = (*safe.Safe.tools, *extra_tools)

    return lambda: ExtendedSafe("4711")

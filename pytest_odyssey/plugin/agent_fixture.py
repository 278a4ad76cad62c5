"""This module defines the object that the `agent` fixture gives a test.

An episode is one try of the agent at a task, and an `Attempt` is the record of it while it is played. A hand-written
test states its task in its own code and judges it with its own assertions. A suite's test is given a task that has its
own checks.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

from pytest_odyssey.core.errors import NotApplicable, OdysseyError, ToolClash
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome, files_of, graded_outcome, stopping_outcome
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.hand_written import HandWrittenTask
from pytest_odyssey.runner.lifecycle import brief, draw

if TYPE_CHECKING:
    from pytest_odyssey.plugin.worker import Worker


class AgentFixture:
    """This has the agent play one test's episode. A hand-written test calls `solve`, and a suite's calls `attempt`."""

    def __init__(
        self, worker: "Worker", task: Task, trial: int, wait_for_outcome: Callable[[], EpisodeOutcome] | None = None
    ) -> None:
        """`wait_for_outcome` is given if a thread plays the episode before its test, under `--odyssey-concurrency`."""
        self.task = task
        self.trial = trial
        self.spec: Spec | None = None
        self.played: Attempt | None = None
        """The attempt, once the agent has played at least one turn of it in this test."""
        self.files: dict[str, bytes] = {}
        """For a hand-written test, the trace and the state after the latest turn."""
        self.outcome: EpisodeOutcome | None = None
        """What came of the episode. It stays None if the test's own assertions are what judges the agent."""
        self.is_misused = False
        """Whether the test called `solve` wrongly, so that its failure says nothing of the agent."""
        self._worker = worker
        self._wait_for_outcome = wait_for_outcome
        self._hand_written: HandWrittenTask | None = None

    @property
    def is_played_ahead(self) -> bool:
        return self._wait_for_outcome is not None

    @property
    def result(self) -> Result | None:
        return self.outcome.result if self.outcome else None

    @property
    def steps(self) -> list[Step]:
        """Every step of every turn so far, each with its `call` and its `observation`."""
        return list(self.played.server.steps) if self.played else []

    @property
    def calls(self) -> list[Call]:
        """Every call of every turn so far, refused or not, each with its `tool` and its `arguments`."""
        return [step.call for step in self.steps if step.call]

    def solve(
        self,
        environment: object,
        request: str,
        *,
        history: Sequence[Session | Mapping[str, Any]] = (),
        max_steps: int | None = None,
        tools: Sequence[Callable[..., Any]] = (),
        user: Callable[[str], object] | None = None,
    ) -> str | None:
        """Have the agent do `request`, and return its answer. However it ends, the test's assertions decide.

        `environment` may be a list of several. `history` is the chat that came before: sessions, each with a `date`
        and `turns` of `speaker` and `text`. `tools` are typed functions, and `user` answers the agent's questions.
        A further call is the next turn of the same task, in which the tools and the user stay.
        """
        __tracebackhide__ = True
        sessions = tuple(_as_session(session) for session in history)
        with self._failing_test_on(OdysseyError):
            task = self._hand_written_task(environment)
            spec = task.turn(request, sessions, max_steps, tools, user, earlier=self.played)

        with self._stopping_run_on_mistake(), self._failing_test_on(ToolClash):
            if self.played:
                attempt = self.played
                attempt.begin_turn(spec)
                already_shown = len(attempt.output)
            else:
                attempt = self._brief(spec.for_trial(self.trial), task.environment)
                already_shown = 0

        with self._stopping_run_on_mistake():
            self._worker.play(attempt)
        self.played = attempt

        if attempt.ending.stops_run:
            outcome = stopping_outcome(attempt)
            self._worker.hand_over(outcome)
            self._end_test(outcome)
        _show(attempt.output[already_shown:])
        self.files = files_of(attempt)
        return attempt.ending.answer

    def attempt(self, environment: object) -> None:
        """Have the agent do the suite's task in `odyssey_environment`, and fail the test unless its checks hold."""
        __tracebackhide__ = True
        if self.played or self.outcome:
            pytest.fail("a test is one task, so it calls `agent.attempt` once", pytrace=False)
        if self._wait_for_outcome:
            self._end_test(self._wait_for_outcome())
            return

        assert self.spec is not None, "agent.attempt takes the odyssey_environment fixture"
        with self._stopping_run_on_mistake():
            attempt = self._brief(self.spec, environment)
            self._worker.play(attempt)
        self.played = attempt
        outcome = graded_outcome(attempt, self._worker.orders.folder)
        self._worker.hand_over(outcome)
        self._end_test(outcome)

    def boot(self) -> Any:
        """Draw the suite's task and boot its environment, for the `odyssey_environment` fixture."""
        with self._stopping_run_on_mistake():
            self.spec = draw(self.task, self.trial)
            return self.spec.boot()

    def _hand_written_task(self, environment: object) -> HandWrittenTask:
        """Return the task that this test's calls of `solve` make up. The first call begins it."""
        if self.played and not (self._hand_written and self._hand_written.is_set_in(environment)):
            raise OdysseyError("a test is one task, so each `agent.solve` in it takes the same environments")
        if self._hand_written is None:
            self._hand_written = HandWrittenTask(environment)
        return self._hand_written

    def _brief(self, spec: Spec, environment: object) -> Attempt:
        self.spec = spec
        return brief(self.task, spec, self.trial, environment, self._worker.options, self._worker.memory)

    def _end_test(self, outcome: EpisodeOutcome) -> None:
        """Skip or fail the test if the outcome says so. Otherwise return, and let it pass."""
        __tracebackhide__ = True
        self.outcome = outcome
        _show(outcome.output)
        if outcome.stop is not None:
            pytest.skip("the run is stopping")
        if outcome.skip is not None:
            pytest.skip(outcome.skip)
        if outcome.failure is not None:
            pytest.fail(outcome.failure, pytrace=False)

    @contextmanager
    def _failing_test_on(self, kind: type[OdysseyError]) -> Iterator[None]:
        """Treat this kind of error as a mistake in this one test. Its episode is an error, and the run goes on."""
        try:
            yield
        except kind as mistake:
            self.is_misused = True
            raise pytest.fail.Exception(printable(str(mistake)), pytrace=False) from None

    @contextmanager
    def _stopping_run_on_mistake(self) -> Iterator[None]:
        """Stop the whole run on an OdysseyError. If the agent just has nothing to do here, only skip the test."""
        try:
            yield
        except NotApplicable as reason:
            pytest.skip(str(reason))
        except OdysseyError as mistake:
            self._worker.stop_run(mistake)
            pytest.skip("the run is stopping")


def _as_session(session: Session | Mapping[str, Any]) -> Session:
    return session if isinstance(session, Session) else Session.from_json(dict(session))


def _show(output: str) -> None:
    """Write the agent's output as the test's own, which pytest captures. With -s it goes straight to the log."""
    sys.stdout.write(printable(output))


AGENT_FIXTURE = pytest.StashKey[AgentFixture]()

"""What the `agent` fixture gives a test: one episode."""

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
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome, conclude, files_of, stopped
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.hand_written import HandWrittenTask
from pytest_odyssey.runner.lifecycle import brief, draw

if TYPE_CHECKING:
    from pytest_odyssey.plugin.worker import Worker


class AgentFixture:
    def __init__(
        self, worker: "Worker", task: Task, trial: int, ahead: Callable[[], EpisodeOutcome] | None = None
    ) -> None:
        """`ahead` waits for the episode, if it is played ahead of its test."""
        self.task = task
        self.trial = trial
        self.spec: Spec | None = None
        self.played: Attempt | None = None
        self.files: dict[str, bytes] = {}
        self.outcome: EpisodeOutcome | None = None
        """Known before the test ends, unless its own assertions are the checks."""
        self.is_misused = False
        """The test asked for what cannot be, so its failure says nothing of the agent."""
        self._worker = worker
        self._ahead = ahead
        self._written: HandWrittenTask | None = None

    @property
    def is_played_ahead(self) -> bool:
        return self._ahead is not None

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
        sessions = tuple(given if isinstance(given, Session) else Session.from_json(dict(given)) for given in history)
        with self._failing_on_misuse():
            if self.played and not (self._written and self._written.is_set_in(environment)):
                raise OdysseyError("a test is one task, so each `agent.solve` in it takes the same environments")
            self._written = self._written or HandWrittenTask(environment)
            spec = self._written.turn(request, sessions, max_steps, tools, user, self.played)
        with self._minding_mistakes(), self._failing_on_misuse(ToolClash):
            if attempt := self.played:
                attempt.begin_turn(spec)
            else:
                attempt = self._brief(spec.for_trial(self.trial), self._written.environment)
        printed_before = len(attempt.output) if self.played else 0
        with self._minding_mistakes():
            self._worker.play(attempt)
        self.played = attempt
        if attempt.ending.stops_run:
            self._report(self._worker.hand_over(stopped(attempt)))
        _show(attempt.output[printed_before:])
        self.files = files_of(attempt)
        return attempt.ending.answer

    def attempt(self, environment: object) -> None:
        """Have the agent do the suite's task in `odyssey_environment`, and fail the test unless its checks hold."""
        __tracebackhide__ = True
        if self.played or self.outcome:
            pytest.fail("a test is one task, so it calls `agent.attempt` once", pytrace=False)
        if self._ahead:
            self._report(self._ahead())
            return
        assert self.spec is not None, "agent.attempt takes the odyssey_environment fixture"
        with self._minding_mistakes():
            attempt = self._brief(self.spec, environment)
            self._worker.play(attempt)
        self.played = attempt
        self._report(self._worker.hand_over(conclude(attempt, self._worker.orders.folder)))

    def boot(self) -> Any:
        with self._minding_mistakes():
            self.spec = draw(self.task, self.trial)
            return self.spec.boot()

    def _brief(self, spec: Spec, environment: object) -> Attempt:
        self.spec = spec
        return brief(self.task, spec, self.trial, environment, self._worker.options, self._worker.memory)

    def _report(self, outcome: EpisodeOutcome) -> None:
        """End the test as the episode ended."""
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
    def _failing_on_misuse(self, kind: type[OdysseyError] = OdysseyError) -> Iterator[None]:
        """A mistake in one test makes an error of that test, and the run goes on."""
        try:
            yield
        except kind as mistake:
            self.is_misused = True
            raise pytest.fail.Exception(printable(str(mistake)), pytrace=False) from None

    @contextmanager
    def _minding_mistakes(self) -> Iterator[None]:
        try:
            yield
        except NotApplicable as reason:
            pytest.skip(str(reason))
        except OdysseyError as mistake:
            self._worker.stop_run(mistake)
            pytest.skip("the run is stopping")


def _show(output: str) -> None:
    """As the test's own output, which pytest captures. With -s it goes straight to the log."""
    sys.stdout.write(printable(output))


SOLVER = pytest.StashKey[AgentFixture]()

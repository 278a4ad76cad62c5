"""What the `agent` fixture gives a test: one episode."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

from pytest_odyssey.core.errors import NotApplicable, OdysseyError, ToolClash
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.reporting.failure import explain_failure, printable
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.life import brief, draw
from pytest_odyssey.runner.written import WrittenTask
from pytest_odyssey.runs.episodes import pack

if TYPE_CHECKING:
    from pytest_odyssey.plugin.worker import Worker


class Solver:
    def __init__(self, worker: "Worker", task: Task, trial: int) -> None:
        self._worker = worker
        self.task = task
        self.trial = trial
        self.spec: Spec | None = None
        self.played: Attempt | None = None
        self.files: dict[str, bytes] = {}
        self.result: Result | None = None
        self.is_misused = False
        """The test asked for what cannot be, so its failure says nothing of the agent."""
        self._written: WrittenTask | None = None

    @property
    def steps(self) -> list[Step]:
        """Every step of every turn so far, each with its `call` and its `observation`."""
        return list(self.played.referee.steps) if self.played else []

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
            self._written = self._written or WrittenTask(environment)
            spec = self._written.turn(request, sessions, max_steps, tools, user, self.played)
        with self._minding_mistakes(), self._failing_on_misuse(ToolClash):
            if attempt := self.played:
                attempt.begin_turn(spec)
            else:
                attempt = self._brief(spec.for_trial(self.trial), self._written.environment)
        self._play(attempt)
        return attempt.ending.answer

    def attempt(self, environment: object) -> None:
        """Have the agent do the suite's task in `odyssey_environment`, and fail the test unless its checks hold."""
        __tracebackhide__ = True
        assert self.spec is not None, "agent.attempt takes the odyssey_environment fixture"
        if self.played:
            pytest.fail("a test is one task, so it calls `agent.attempt` once", pytrace=False)
        with self._minding_mistakes():
            attempt = self._brief(self.spec, environment)
        self._play(attempt)
        self.result = attempt.grade()
        if not self.result.passed:
            text = explain_failure(self.result, attempt.referee.steps, self._worker.trace_path(self.result))
            pytest.fail(text, pytrace=False)

    def boot(self) -> Any:
        with self._minding_mistakes():
            self.spec = draw(self.task, self.trial)
            return self.spec.boot()

    def _brief(self, spec: Spec, environment: object) -> Attempt:
        self.spec = spec
        return brief(self.task, spec, self.trial, environment, self._worker.options, self._worker.memory)

    def _play(self, attempt: Attempt) -> None:
        __tracebackhide__ = True
        with self._minding_mistakes():
            attempt.play(self._worker.player)
            if attempt.ending.stops_run:
                if attempt.referee.steps or attempt.referee.ledger.usage.tokens:  # it was paid for, so it is recorded
                    self._keep(attempt)
                    self.result = attempt.judge(())
                raise OdysseyError(attempt.ending.detail)
        self._keep(attempt)

    def _keep(self, attempt: Attempt) -> None:
        self.played = attempt
        with attempt.referee.faults.contained("storing the trace"):
            self.files = pack(attempt)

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


SOLVER = pytest.StashKey[Solver]()

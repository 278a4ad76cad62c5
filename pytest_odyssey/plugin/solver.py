"""What the `agent` fixture gives a test: one episode."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pytest

from pytest_odyssey.core.environment import Environment, Stage
from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.reporting.failure import explain_failure
from pytest_odyssey.runner.attempt import Attempt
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

    def solve(
        self,
        environment: Stage,
        request: str,
        *,
        history: Sequence[Session | Mapping[str, Any]] = (),
        max_steps: int | None = None,
    ) -> str | None:
        """Have the agent do `request`, and return its answer. However it ends, the test's assertions decide.

        `history` is the chat that came before: sessions, each with a `date` and `turns` of `speaker` and `text`.
        """
        __tracebackhide__ = True
        sessions = tuple(each if isinstance(each, Session) else Session.from_json(dict(each)) for each in history)
        spec = environment.pose(request)
        spec = replace(spec, history=sessions, max_steps=max_steps or spec.max_steps).for_trial(self.trial)
        return self._play(spec, environment).ending.answer

    def attempt(self, environment: Environment) -> None:
        """Have the agent do the suite's task in `odyssey_environment`, and fail the test unless its checks hold."""
        __tracebackhide__ = True
        assert self.spec is not None, "agent.attempt takes the odyssey_environment fixture"
        played = self._play(self.spec, environment)
        self.result = played.grade()
        if not self.result.passed:
            text = explain_failure(self.result, played.referee.steps, self._worker.trace_path(self.result))
            pytest.fail(text, pytrace=False)

    def boot(self) -> Environment:
        with self._minding_mistakes():
            self.spec = self.task.build().for_trial(self.trial)
            return self.spec.boot()

    def _play(self, spec: Spec, environment: Environment) -> Attempt:
        __tracebackhide__ = True
        if self.played:
            pytest.fail("a test is one task, so it calls `agent.solve` once", pytrace=False)
        self.spec = spec
        with self._minding_mistakes():
            worker = self._worker
            played = Attempt(self.task, spec, self.trial, environment, worker.options, worker.memory(spec))
            played.play(worker.player)
            if played.ending.stops_run:
                if played.referee.steps or played.referee.ledger.usage.tokens:  # it was paid for, so it is recorded
                    self._keep(played)
                    self.result = played.judge(())
                raise OdysseyError(played.ending.detail)
        self._keep(played)
        return played

    def _keep(self, played: Attempt) -> None:
        self.played = played
        with played.referee.faults.contained("storing the trace"):
            self.files = pack(played)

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

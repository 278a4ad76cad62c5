"""The part of a run that is where the tests run: it holds the agent, and hands each episode to the controller."""

import json
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.in_worker import Debugged
from pytest_odyssey.agents.source import AgentSource, file_digest
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, shorten, storable, storable_json
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.seed import is_secret, keyed, without_seed
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.plugin import concurrency
from pytest_odyssey.plugin.agent_fixture import SOLVER, AgentFixture
from pytest_odyssey.plugin.assertions_digest import assertions_digest
from pytest_odyssey.plugin.collection import Collection, episode_of, is_task
from pytest_odyssey.plugin.confinement import note_places
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome, broken, trace_path
from pytest_odyssey.plugin.messages import (
    CODEC,
    DayEnded,
    Finished,
    Holdings,
    Message,
    Orders,
    Planned,
    Skipped,
    Stop,
    Unasked,
)
from pytest_odyssey.plugin.options import GATE_WITHOUT_AGENT, OPTIONS, only_looks
from pytest_odyssey.plugin.selection import Selection
from pytest_odyssey.plugin.worker_check import holdings
from pytest_odyssey.reporting.failure import printable, story
from pytest_odyssey.reporting.junit import properties
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import DailyTrace, episode_folder
from pytest_odyssey.runs.finished_days import read_days
from pytest_odyssey.runs.run import not_run, readable
from pytest_odyssey.runs.withholding import withhold


class Worker:
    player: AgentDriver
    memory: Callable[[Spec], Recollection]

    def __init__(self, config: pytest.Config, collection: Collection) -> None:
        self.options = config.stash[OPTIONS]
        self._config = config
        self._collection = collection
        self._secrets = Secrets(self.options.agent or "", self.options.agent_arguments)
        self._playing = False
        self._stopping = False
        self._send: Callable[[Message], None] | None = None
        self.orders = Orders()
        if controller := config.pluginmanager.get_plugin("odyssey-controller"):
            self._send, self.orders = controller.receive_now, controller.orders
        elif link := getattr(config, "workerinput", {}).get("odyssey"):
            self._send = lambda message: link["channel"].send(CODEC.encode(message))
            self.orders = Orders(**link["orders"])
        self.selection = Selection(self.options, self.orders.finished)

    def play(self, attempt: Attempt) -> None:
        """Have the agent play, and hand over each day's trace as that day ends."""
        if send := self._send:
            attempt.on_new_day = DailyTrace(attempt, lambda *day: send(DayEnded(*day))).store
        if stored := self.orders.days.get(episode_folder(attempt.task.id, attempt.trial)):
            attempt.go_on_from(read_days(stored, keyed(attempt.spec.digest, attempt.task.seed)))
        attempt.play(self.player)

    def hand_over(self, played: EpisodeOutcome) -> EpisodeOutcome:
        """Give the controller the episode, and stop the run if it calls for that. Its files are then let go."""
        if played.result and self._send:
            folder = episode_folder(*played.result.key) if played.files else None
            played.result = replace(readable(played.result), folder=folder)
            self._send(Finished(json.loads(storable_json(played.result.to_json())), played.files))
            played.files = {}
            self._config.hook.pytest_odyssey_episode_finished(result=played.result)
        if played.stop is not None:
            self.stop_run(OdysseyError(played.stop))
        return played

    def stop_run(self, mistake: OdysseyError) -> None:
        message = storable(self.hide(str(mistake)))
        if self._send is None:
            raise pytest.UsageError(message)
        self._stopping = True
        self._send(Stop(message))

    def hide(self, text: str) -> str:
        return without_seed(self._secrets.hide(text), self.options.seed)

    def pytest_odyssey_objection(self) -> str | None:
        return "the run is stopping" if self._stopping else None

    @pytest.hookimpl(tryfirst=True)  # the controller must have the plan before xdist tells it that collection is over
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        try:
            self._collection.raise_mistakes()
            if not self._send or not _tests_will_run(session):
                return
            if self.selection.unasked:
                self._send(Unasked(self.selection.unasked))
            with_digests = self.options.baseline or self.orders.finished or self.orders.roll_call
            plan = _plan(self.selection.episodes, with_digests=bool(with_digests)) if self.options.agent else {}
            code = _code(self._config, self.selection.episodes).to_json()
            if self.orders.roll_call:
                self._send(Holdings(holdings(self._config, self.selection.episodes, plan) | {"code": code}))
            if not self.options.agent and any(map(is_task, session.items)):
                raise OdysseyError(GATE_WITHOUT_AGENT)
            if self.options.agent and self.selection.digest:
                self._start(self.options.agent)
                self._send(Planned(plan, code, self.selection.digest))
        except OdysseyError as mistake:
            self.stop_run(mistake)

    def pytest_sessionfinish(self) -> None:
        if self._playing:
            self.player.close()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """A task gets pytest's own protocol, ahead of any plugin's: a rerun would turn two failures into a pass."""
        if not is_task(item):
            return None
        if episode := episode_of(item):
            ahead = item.config.pluginmanager.get_plugin(concurrency.NAME)
            wait = partial(ahead.outcome_of, item) if ahead and ahead.plays(item) else None
            item.stash[SOLVER] = AgentFixture(self, *episode, wait)
        if self._stopping:
            item.add_marker(pytest.mark.skip(reason="the run is stopping"))
        runner: Any = item.config.pluginmanager.get_plugin("runner")
        runner.pytest_runtest_protocol(item, nextitem)
        if episode:
            del item.stash[SOLVER]  # pytest keeps the item for the whole run
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if SOLVER in item.stash and not (item.stash[SOLVER].played or item.stash[SOLVER].outcome):
            pytest.fail("this test asks for the agent, but never calls `agent.solve`", pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not is_task(item):
            return report
        report.sections = [(title, printable(self._secrets.hide(text))) for title, text in report.sections]
        _make_printable(report)
        solver = item.stash.get(SOLVER, None)
        is_last_word = call.when == "call" or (call.when == "setup" and call.excinfo is not None)
        if not (self._send and is_last_word) or hasattr(report, "context"):
            return report
        has_played = solver and (solver.played or solver.result)
        if report.skipped and not hasattr(report, "wasxfail") and not has_played:
            if not self._stopping:
                report.odyssey_skipped = True  # type: ignore[attr-defined]
                self._send(Skipped(item.nodeid))
        elif solver and self._playing and (result := self._result_of(item, solver, call.excinfo)):
            if solver.played and not solver.outcome and not result.passed:
                told = story(result, solver.played.server.steps, trace_path(self.orders.folder, result))
                report.sections.append(("odyssey", told))
            report.odyssey_outcome = result.outcome  # type: ignore[attr-defined]
            if is_secret(result.seed):
                report.odyssey_brief = why(withhold(result))  # type: ignore[attr-defined]
            item.user_properties += properties(result)
        return report

    def _start(self, agent: str) -> None:
        note_places(self._config, self.orders.folder, self.selection.episodes)
        self.memory = catalog.find_memory(self.options)
        self.player = catalog.find_agent(agent, self.options)
        if isinstance(self.player, Hosted) and self._config.getoption("usepdb", False):
            self.player = Debugged(self.player)
        self.player.start()
        self._playing = True

    def _result_of(
        self, item: pytest.Item, solver: AgentFixture, raised: pytest.ExceptionInfo[BaseException] | None
    ) -> Result | None:
        """A suite's task has been handed over already. A hand-written test, or one that broke, is judged now."""
        if solver.outcome and (solver.outcome.result or solver.outcome.stop is not None):
            return solver.outcome.result
        detail = "" if raised is None else self.hide(shorten(raised.exconly(tryshort=True), 4000))
        spec = solver.spec
        if solver.played and spec and not (spec.checks or spec.days or solver.is_misused):
            result = solver.played.judge([CheckResult("the test's assertions", "exact", raised is None, detail)])
        else:
            result = broken(solver.task, solver.trial, spec, solver.played, detail)
        result = replace(result, assertions=assertions_digest(item))
        return self.hand_over(EpisodeOutcome(result, solver.files)).result


def _make_printable(report: pytest.TestReport) -> None:
    """A test's own assertion can quote the agent."""
    if not report.failed:
        return
    if crash := getattr(report.longrepr, "reprcrash", None):
        crash.message = printable(crash.message)  # in CI, pytest's short summary prints it whole
    if (shown := printable(report.longreprtext)) != report.longreprtext:
        report.longrepr = shown


def _tests_will_run(session: pytest.Session) -> bool:
    config = session.config
    if only_looks(config):
        return False
    carries_on = config.getoption("continue_on_collection_errors") or hasattr(config, "workerinput")
    return carries_on or not session.testsfailed


def _code(config: pytest.Config, episodes: Mapping[pytest.Item, tuple[Task, int]]) -> Code:
    options = config.stash[OPTIONS]
    if not options.agent:
        return Code()
    source = AgentSource()
    source.add(options.agent)
    source.add(options.memory)
    by_hand = {item.path: task.id.partition("::")[0] for item, (task, _) in episodes.items() if "::" in task.name}
    tests = {name: file_digest(path) for path, name in by_hand.items()}
    return Code(source.commit, dict(sorted(source.files.items())), tests)


def _plan(episodes: Mapping[pytest.Item, tuple[Task, int]], *, with_digests: bool) -> Json:
    """A `not_run` result for each episode, by the id of its test."""
    plan: Json = {}
    tests: dict[tuple[str, int], str] = {}
    digests: dict[str, str | None] = {}
    for item, (task, trial) in episodes.items():
        if other := tests.get((task.id, trial)):
            raise OdysseyError(f"two tests stand for the task {task.id}, {other} and {item.nodeid}: select one")
        tests[task.id, trial] = item.nodeid
        if with_digests and task.id not in digests:
            digests[task.id] = _digest(task)
        result = replace(not_run(task.suite, task.id, task.seed, trial, dict(task.tags)), digest=digests.get(task.id))
        if with_digests:
            result = replace(result, assertions=assertions_digest(item))
        plan[item.nodeid] = storable(result.to_json())
    return plan


def _digest(task: Task) -> str | None:
    """A hand-written test has none until it runs, and a task that cannot be built says why when its turn comes."""
    try:
        return keyed(task.build().digest, task.seed)
    except Exception:
        return None

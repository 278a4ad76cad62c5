"""Under `--odyssey-concurrency`, suites' episodes are played ahead of their tests, each on a thread of its own.

pytest still runs the tests one by one and in order, and each waits for its episode. While it waits, the main thread
passes finished episodes on to be stored, and starts further ones. Only it changes the state here, so there is no lock.
"""

import contextlib
import queue
import sys
import threading
import time
import traceback
from collections import OrderedDict
from collections.abc import Generator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome, error_result, graded_outcome
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.lifecycle import draw, open_episode

if TYPE_CHECKING:
    from pytest_odyssey.plugin.worker import Worker

NAME = "odyssey-concurrency"
HAS_BEGUN = pytest.StashKey[bool]()
"""This is set on a test once its episode has been started ahead of it."""

_TEST_ARGUMENTS = {"odyssey_environment", "odyssey_agent"}
_FIXTURES = (*_TEST_ARGUMENTS, "odyssey_task", "odyssey_trial")
_MARKS_THAT_PYTEST_MUST_SEE_FIRST = ("skip", "skipif", "xfail", "usefixtures")
_SECONDS_TO_CLOSE = 10.0
"""After Ctrl-C, how long the episodes in flight get to close their environments."""


@dataclass
class _EpisodeFinished:
    item: pytest.Item
    outcome: EpisodeOutcome


@dataclass
class _TestsAssigned:
    indexes: list[int]
    """The tests' positions among all that were collected."""


class Concurrency:
    """This plugin object keeps up to the allowed number of episodes in flight.

    Other threads only put events on a queue. The main thread takes them off, and has an `_on_...` method for each kind.
    """

    def __init__(self, config: pytest.Config, worker: "Worker") -> None:
        self._config = config
        self._worker = worker
        self._limit = worker.options.concurrency
        self._collected: list[pytest.Item] = []
        self._eligible: set[pytest.Item] = set()
        """The tests whose episodes can be played ahead."""
        self._waiting: OrderedDict[pytest.Item, None] = OrderedDict()
        """The tests whose episodes have yet to start, as an ordered set."""
        self._in_flight: dict[pytest.Item, threading.Thread] = {}
        self._finished: dict[pytest.Item, EpisodeOutcome] = {}
        """The outcomes that their tests have yet to ask for."""
        self._events: queue.SimpleQueue[_EpisodeFinished | _TestsAssigned] = queue.SimpleQueue()
        self._failures = 0
        _allow_many_files()

    def plays(self, item: pytest.Item) -> bool:
        """Say whether this test's episode is played ahead of it."""
        return item in self._eligible

    def outcome_of(self, item: pytest.Item) -> EpisodeOutcome:
        """Wait for the test's episode, and keep the others going meanwhile."""
        while item not in self._finished:
            if HAS_BEGUN not in item.stash and len(self._in_flight) < self._limit:
                self._start(item)  # pytest is already running this test, so `_may_start` is not asked
            self._start_more()
            self._handle_next_event()
        self._start_more()
        return self._finished.pop(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Work out which episodes can be played ahead, and which of them are this process's to play."""
        if self._config.getoption("usepdb", False) or _a_plugin_overrides_a_fixture(self._config):
            return
        workerinput = getattr(self._config, "workerinput", None)
        # An xdist worker learns which tests are its own from the channel under NAME. Without that it cannot play ahead.
        if workerinput is not None and NAME not in workerinput:
            return
        self._collected = session.items
        self._eligible = {item for item in self._worker.selection.episodes if _can_be_played_ahead(item)}
        if workerinput:
            workerinput[NAME].setcallback(lambda indexes: self._events.put(_TestsAssigned(indexes)))
        else:
            self._enqueue(session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Make room for a test that plays its episode itself, since that counts towards the limit too."""
        if item in self._worker.selection.episodes and not self.plays(item):
            while len(self._in_flight) >= self._limit:
                self._handle_next_event()

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self._waiting.pop(item, None)  # it is still waiting if a fixture has skipped it

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        """When a rule such as -x ends the run, finish what is in flight, since it is being paid for."""
        try:
            return (yield)
        except KeyboardInterrupt as stop:
            if type(stop) is KeyboardInterrupt:  # pytest's own rules raise subclasses
                self._abandon()
            raise
        finally:
            try:
                while self._in_flight:
                    self._handle_next_event()
            finally:
                self._abandon()

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        """Tell the user of whatever kept the run from being as concurrent as they asked."""
        if not self._worker.has_started_agent:
            return
        if reason := getattr(self._worker.agent, "unforkable", None):
            terminalreporter.line(
                f"odyssey: each episode in flight imported the agent for itself, since its import {reason}. "
                "With that moved into __init__ or run, many start sooner and in less memory."
            )
        total = len(self._worker.selection.episodes)
        one_at_a_time = total - len(self._eligible)
        if one_at_a_time:
            terminalreporter.line(
                f"odyssey: {one_at_a_time:,} of {total:,} episodes were played one at a time, since their tests or "
                "fixtures do more than attempt a suite's task. -n runs those side by side."
            )

    # Starting episodes.

    def _enqueue(self, items: list[pytest.Item]) -> None:
        for item in items:
            if self.plays(item) and HAS_BEGUN not in item.stash:
                self._waiting[item] = None

    def _start_more(self) -> None:
        while self._waiting and len(self._in_flight) < self._limit and self._may_start():
            item, _ = self._waiting.popitem(last=False)
            self._start(item)

    def _may_start(self) -> bool:
        most_failures = self._config.getoption("maxfail")
        if most_failures and self._failures >= most_failures:
            return False
        return not self._config.hook.pytest_odyssey_objection()  # such as that the cost cap has been reached

    def _start(self, item: pytest.Item) -> None:
        self._waiting.pop(item, None)
        item.stash[HAS_BEGUN] = True
        task, trial = self._worker.selection.episodes[item]

        def play() -> None:
            self._events.put(_EpisodeFinished(item, self._play(task, trial)))

        self._in_flight[item] = threading.Thread(target=play, name="odyssey-episode", daemon=True)
        self._in_flight[item].start()

    def _play(self, task: Task, trial: int) -> EpisodeOutcome:
        """Play an episode on its own thread. Any error becomes an outcome, so that its test never waits in vain."""
        worker = self._worker
        spec = attempt = outcome = None
        try:
            spec = draw(task, trial)
            with open_episode(task, worker.options, trial, worker.memory, spec) as attempt:
                worker.play(attempt)
                outcome = graded_outcome(attempt, worker.orders.folder)
        except NotApplicable as reason:
            return EpisodeOutcome(skip=str(reason))
        except OdysseyError as mistake:
            return EpisodeOutcome(stop=str(mistake))
        except BaseException as error:
            traceback_text = worker.hide(traceback.format_exc())
            if outcome:  # only closing the environment failed, and the verdict stands
                outcome.output += traceback_text
                return outcome
            outcome = EpisodeOutcome(failure=printable(traceback_text))
            with contextlib.suppress(Exception):  # as when the task cannot even be digested
                detail = worker.hide(f"{type(error).__name__}: {error}")
                outcome.result = error_result(task, trial, spec, attempt, detail)
        return outcome

    # The events.

    def _handle_next_event(self) -> None:
        """Wait for an event, and handle it."""
        event = self._events.get()
        if isinstance(event, _TestsAssigned):
            self._on_tests_assigned(event)
        else:
            self._on_episode_finished(event)

    def _on_tests_assigned(self, event: _TestsAssigned) -> None:
        """xdist has given this worker further tests. Their episodes may now be started."""
        self._enqueue([self._collected[index] for index in event.indexes])

    def _on_episode_finished(self, event: _EpisodeFinished) -> None:
        """An episode is over. Hand it to the controller at once, and keep its outcome until its test runs."""
        del self._in_flight[event.item]
        self._finished[event.item] = event.outcome
        if event.outcome.failure is not None:
            self._failures += 1
        self._worker.hand_over(event.outcome)

    def _abandon(self) -> None:
        """After Ctrl-C, keep what has finished, end the agents of the rest, and let their environments be closed."""
        if not self._in_flight:
            return
        while not self._events.empty():
            self._handle_next_event()
        threads = list(self._in_flight.values())
        self._in_flight = {}
        self._worker.agent.close()
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))


def _can_be_played_ahead(item: pytest.Item) -> bool:
    """Say whether nothing about the test could change its episode, or keep it from being played."""
    if not _only_calls_attempt(item) or _overrides_a_fixture(item):
        return False
    return not any(item.get_closest_marker(name) for name in _MARKS_THAT_PYTEST_MUST_SEE_FIRST)


def _only_calls_attempt(item: pytest.Item) -> bool:
    """Say whether the test's whole body is `odyssey_agent.attempt(odyssey_environment)`, as in every shipped suite."""
    function = getattr(item, "function", None)
    code = getattr(function, "__code__", None)
    if code is None:
        return False
    # `co_names` are the attributes and globals that a function uses, and `co_varnames` its arguments and variables.
    return code.co_names == ("attempt",) and set(code.co_varnames) == _TEST_ARGUMENTS


def _overrides_a_fixture(item: pytest.Item) -> bool:
    """Say whether the test's module or class defines one of our fixtures anew."""
    for owner in (getattr(item, "module", None), getattr(item, "cls", None)):
        if any(hasattr(owner, name) for name in _FIXTURES):
            return True
    return False


def _a_plugin_overrides_a_fixture(config: pytest.Config) -> bool:
    """Say whether a conftest.py or a plugin defines one of our fixtures anew, perhaps to alter the environment."""
    our_plugin = sys.modules[__package__]
    for plugin in config.pluginmanager.get_plugins():
        members = getattr(plugin, "__dict__", ())
        if plugin is not our_plugin and any(name in members for name in _FIXTURES):
            return True
    return False


def _allow_many_files() -> None:
    """Raise the limit on open files. An episode in flight holds five, and the usual limit is 1,024, or on macOS 256."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240):  # macOS may refuse the first, whatever its hard limit says
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with contextlib.suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY and soft < allowed:
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
            return

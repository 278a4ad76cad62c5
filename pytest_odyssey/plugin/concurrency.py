"""`--odyssey-concurrency`: suites' episodes are played ahead of their tests, each on a thread of its own.

pytest still runs the tests one by one and in order, and each waits for its episode. While it waits, the main thread
hands over whichever episodes finish and starts further ones, so nothing else here needs a lock.
"""

import contextlib
import queue
import sys
import threading
import time
import traceback
from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.errors import NotApplicable, OdysseyError
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome, broken, conclude
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.lifecycle import draw, open_episode

if TYPE_CHECKING:
    from pytest_odyssey.plugin.worker import Worker

NAME = "odyssey-concurrency"
HAS_BEGUN = pytest.StashKey[bool]()
"""On a test whose episode has been started ahead of it."""

_FIXTURES = ("odyssey_environment", "odyssey_agent", "odyssey_task", "odyssey_trial")
_MARKS_THAT_PYTEST_MUST_SEE_FIRST = ("skip", "skipif", "xfail", "usefixtures")
_SECONDS_TO_TIDY = 10.0


class Concurrency:
    def __init__(self, config: pytest.Config, worker: "Worker") -> None:
        self._config = config
        self._worker = worker
        self._limit = worker.options.concurrency
        self._ours: set[pytest.Item] = set()
        """The tests whose episodes are played here."""
        self._waiting: dict[pytest.Item, None] = {}
        """Those not yet started, in order."""
        self._in_flight: dict[pytest.Item, threading.Thread] = {}
        self._finished: dict[pytest.Item, EpisodeOutcome] = {}
        self._events: queue.SimpleQueue[tuple[pytest.Item, EpisodeOutcome] | list[int]] = queue.SimpleQueue()
        """An episode that has finished, or the places of further tests that xdist has given this worker."""
        self._items: list[pytest.Item] = []
        self._failures = 0
        _allow_many_files()

    def plays(self, item: pytest.Item) -> bool:
        return item in self._ours

    def outcome_of(self, item: pytest.Item) -> EpisodeOutcome:
        """Wait for the test's episode, and keep the others going meanwhile."""
        while item not in self._finished:
            if HAS_BEGUN not in item.stash and len(self._in_flight) < self._limit:
                self._start(item)  # pytest has decided to run it, whatever would hold back the rest
            self._start_more()
            self._heed_next_event()
        self._start_more()
        return self._finished.pop(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if self._config.getoption("usepdb", False) or _overrides_a_fixture(self._config):
            return
        from_xdist = getattr(self._config, "workerinput", None)
        if from_xdist is not None and NAME not in from_xdist:  # it could not tell its own tests from the others'
            return
        self._items = session.items
        self._ours = set(filter(_only_attempts, self._worker.selection.episodes))
        if from_xdist:
            from_xdist[NAME].setcallback(self._events.put)
        else:
            self._expect(session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """A hand-written test plays its episode itself, and that one counts towards the limit too."""
        if item in self._worker.selection.episodes and not self.plays(item):
            while len(self._in_flight) >= self._limit:
                self._heed_next_event()

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self._waiting.pop(item, None)  # if a fixture has skipped it

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        """When a rule such as -x ends the run, what is in flight is finished, since it is being paid for."""
        try:
            return (yield)
        except KeyboardInterrupt as stop:
            if type(stop) is KeyboardInterrupt:  # pytest's own rules raise subclasses
                self._abandon()
            raise
        finally:
            try:
                while self._in_flight:
                    self._heed_next_event()
            finally:
                self._abandon()

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if reason := getattr(getattr(self._worker, "player", None), "unforkable", None):
            terminalreporter.line(
                f"odyssey: each episode in flight imported the agent for itself, since its import {reason}. "
                "With that moved into __init__ or run, many start sooner and in less memory."
            )
        episodes = self._worker.selection.episodes
        if hasattr(self._worker, "player") and (apart := len(episodes) - len(self._ours)):
            terminalreporter.line(
                f"odyssey: {apart:,} of {len(episodes):,} episodes were played one at a time, since their tests or "
                "fixtures do more than attempt a suite's task. -n runs those side by side."
            )

    def _expect(self, items: list[pytest.Item]) -> None:
        self._waiting |= {item: None for item in items if self.plays(item) and HAS_BEGUN not in item.stash}

    def _start_more(self) -> None:
        while self._waiting and len(self._in_flight) < self._limit and self._may_start():
            self._start(next(iter(self._waiting)))

    def _may_start(self) -> bool:
        most_failures = self._config.getoption("maxfail")
        if most_failures and self._failures >= most_failures:
            return False
        return not self._config.hook.pytest_odyssey_objection()

    def _start(self, item: pytest.Item) -> None:
        self._waiting.pop(item, None)
        item.stash[HAS_BEGUN] = True
        task, trial = self._worker.selection.episodes[item]

        def play() -> None:
            self._events.put((item, self._play(task, trial)))

        self._in_flight[item] = threading.Thread(target=play, name="odyssey-episode", daemon=True)
        self._in_flight[item].start()

    def _play(self, task: Task, trial: int) -> EpisodeOutcome:
        """On the episode's own thread. Whatever goes wrong is an outcome, so that its test never waits in vain."""
        worker, spec, attempt, played = self._worker, None, None, None
        try:
            spec = draw(task, trial)
            with open_episode(task, worker.options, trial, worker.memory, spec) as attempt:
                worker.play(attempt)
                played = conclude(attempt, worker.orders.folder)
        except NotApplicable as reason:
            return EpisodeOutcome(skip=str(reason))
        except OdysseyError as mistake:
            return EpisodeOutcome(stop=str(mistake))
        except BaseException as error:
            told = worker.hide(traceback.format_exc())
            if played:  # only closing the environment failed, and the verdict stands
                played.output += told
            else:
                played = EpisodeOutcome(failure=printable(told))
                with contextlib.suppress(Exception):  # as when the task cannot even be digested
                    played.result = broken(task, trial, spec, attempt, worker.hide(f"{type(error).__name__}: {error}"))
        return played

    def _heed_next_event(self) -> None:
        event = self._events.get()
        if isinstance(event, list):
            self._expect([self._items[place] for place in event])
            return
        item, played = event
        del self._in_flight[item]
        self._finished[item] = played
        self._failures += played.failure is not None
        self._worker.hand_over(played)

    def _abandon(self) -> None:
        """After Ctrl-C: keep what has finished, end the agents of the rest, and let their environments be closed."""
        if not self._in_flight:
            return
        while not self._events.empty():
            self._heed_next_event()
        threads, self._in_flight = list(self._in_flight.values()), {}
        self._worker.player.close()
        give_up = time.monotonic() + _SECONDS_TO_TIDY
        for thread in threads:
            thread.join(max(give_up - time.monotonic(), 0))


def _only_attempts(item: pytest.Item) -> bool:
    """Whether the test is `odyssey_agent.attempt(odyssey_environment)` and nothing else, as every suite's own is."""
    code = getattr(getattr(item, "function", None), "__code__", None)
    if code is None or code.co_names != ("attempt",) or set(code.co_varnames) != set(_FIXTURES[:2]):
        return False
    if any(hasattr(getattr(item, owner, None), name) for owner in ("module", "cls") for name in _FIXTURES):
        return False
    return not any(map(item.get_closest_marker, _MARKS_THAT_PYTEST_MUST_SEE_FIRST))


def _overrides_a_fixture(config: pytest.Config) -> bool:
    """A conftest.py with its own `odyssey_environment` may alter the world before the agent meets it."""
    others = [plugin for plugin in config.pluginmanager.get_plugins() if plugin is not sys.modules[__package__]]
    return any(name in getattr(plugin, "__dict__", ()) for plugin in others for name in _FIXTURES)


def _allow_many_files() -> None:
    """An episode in flight holds five descriptors, and the usual limit is 1,024, or on macOS 256."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with contextlib.suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY and soft < allowed:
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
            return

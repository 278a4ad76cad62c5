"""This module adapts xdist's scheduling to episodes, which take far longer than the tests that it is made for."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.plugin import concurrency

_TESTS_PER_EPISODE_IN_FLIGHT = 4
"""How many tests a worker is given for each episode that it may have in flight.

A worker reports its tests in order. With this many, one slow episode does not leave it with nothing to start.
"""


class Scheduling:
    """This plugin object has xdist hand out episodes singly, or keep each worker supplied if it plays many at once."""

    def __init__(self, config: pytest.Config, in_flight: int) -> None:
        self._config = config
        self._in_flight = in_flight
        self._plays_ahead = in_flight > 1 and config.getoption("dist") == "load"

    def pytest_odyssey_vet_plan(self) -> None:
        """Turn off xdist's batches. This hook is called only in a run of episodes, so other runs keep them."""
        if self._in_flight > 1 and not self._plays_ahead:
            raise OdysseyError("--odyssey-concurrency works with xdist's default, --dist load, and no other")
        session: Any = self._config.pluginmanager.get_plugin("dsession")
        if isinstance(session.sched, LoadScheduling) and session.sched.maxschedchunk is None:
            session.sched.maxschedchunk = 1  # in batches, long episodes would leave workers idle

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> LoadScheduling | None:
        if not self._plays_ahead:
            return None
        return _SupplyingScheduler(config, log, _TESTS_PER_EPISODE_IN_FLIGHT * self._in_flight)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Tell the worker of every test that it is given, so it can start them early. xdist shows only the next."""
        if not self._plays_ahead:
            return
        channel = node.gateway.newchannel()
        node.workerinput[concurrency.NAME] = channel
        send = node.send_runtest_some

        def announce_and_send(indices: Sequence[int]) -> None:
            with contextlib.suppress(OSError):  # a worker that is gone is xdist's to notice
                channel.send(list(indices))
            send(indices)

        node.send_runtest_some = announce_and_send


class _SupplyingScheduler(LoadScheduling):  # type: ignore[misc]
    """This scheduler keeps each worker supplied with many tests, but with no more than its share of them all."""

    def __init__(self, config: pytest.Config, log: Any, supply: int) -> None:
        super().__init__(config, log)
        self._supply = supply

    def schedule(self) -> None:
        """Make xdist's first distribution, and then top up every worker."""
        super().schedule()
        if self.collection:
            for node in self.nodes:
                self.check_schedule(node)

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        """Top up one worker. `pending` holds the tests that no worker has yet, and `node2pending` each worker's."""
        if node.shutting_down or not self.pending:
            super().check_schedule(node, duration)
            return
        assigned = sum(len(tests) for tests in self.node2pending.values())
        fair_share = math.ceil((len(self.pending) + assigned) / len(self.nodes))
        share = max(fair_share, 2)  # a worker does not begin a test until it has the next one too
        room = min(self._supply, share) - len(self.node2pending[node])
        if room > 0:
            batch = self.pending[:room]
            del self.pending[:room]
            self.node2pending[node].extend(batch)
            node.send_runtest_some(batch)

"""How xdist shares out episodes, which take far longer than the tests that its batches are made for."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.plugin import concurrency

_TESTS_PER_EPISODE_IN_FLIGHT = 4
"""A worker reports in order. With this many, one slow episode does not leave it with nothing to start."""


class Scheduling:
    def __init__(self, config: pytest.Config, in_flight: int) -> None:
        self._config = config
        self._in_flight = in_flight
        self._plays_ahead = in_flight > 1 and config.getoption("dist") == "load"

    def pytest_odyssey_vet_plan(self) -> None:
        """Only now is it known that the run has episodes. One of ordinary tests is left as it is."""
        if self._in_flight > 1 and not self._plays_ahead:
            raise OdysseyError("--odyssey-concurrency works with xdist's default, --dist load, and no other")
        session: Any = self._config.pluginmanager.get_plugin("dsession")
        if isinstance(session.sched, LoadScheduling) and session.sched.maxschedchunk is None:
            session.sched.maxschedchunk = 1  # in batches, long episodes would leave workers idle

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> LoadScheduling | None:
        if not self._plays_ahead:
            return None
        return _KeepingAhead(config, log, _TESTS_PER_EPISODE_IN_FLIGHT * self._in_flight)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """xdist shows a worker only its next test. To play ahead, it must hear of all that it has been given."""
        if not self._plays_ahead:
            return
        channel = node.workerinput[concurrency.NAME] = node.gateway.newchannel()
        send = node.send_runtest_some

        def announce_and_send(indices: Sequence[int]) -> None:
            with contextlib.suppress(OSError):  # a worker that is gone is xdist's to notice
                channel.send(list(indices))
            send(indices)

        node.send_runtest_some = announce_and_send


class _KeepingAhead(LoadScheduling):  # type: ignore[misc]
    """Keeps each worker supplied with many tests, but with no more than its share of them all."""

    def __init__(self, config: pytest.Config, log: Any, supply: int) -> None:
        super().__init__(config, log)
        self._supply = supply

    def schedule(self) -> None:
        super().schedule()
        if self.collection:
            for node in self.nodes:
                self.check_schedule(node)

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        if node.shutting_down or not self.pending:
            super().check_schedule(node, duration)
            return
        unfinished = len(self.pending) + sum(map(len, self.node2pending.values()))
        share = max(math.ceil(unfinished / len(self.nodes)), 2)  # xdist holds back a worker's last test
        room = min(self._supply, share) - len(self.node2pending[node])
        if room > 0:
            batch, self.pending[:room] = self.pending[:room], []
            self.node2pending[node].extend(batch)
            node.send_runtest_some(batch)

"""`--odyssey-max-cost`: no episode starts once the run has cost that much, or its cost cannot be known."""

import threading
from collections.abc import Iterable
from typing import Any

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result, Usage
from pytest_odyssey.plugin.concurrency import HAS_BEGUN
from pytest_odyssey.reporting.phrases import amount

NAME = "odyssey-cost-cap"
_MEMORY = "memory_cost"
"""The metric in which a memory store reports what it paid."""


class CostCap:
    """The one account of the whole run, kept by the controller."""

    def __init__(self, options: Options, kept: Iterable[Result]) -> None:
        assert options.max_cost is not None
        self._cap = options.max_cost
        self._spent = 0.0
        self._unknown: str | None = None
        self._agent_reports = self._agent_played = False
        self._turn = threading.Lock()
        for result in kept:
            self._add(result.usage.priced(options.price), result.metrics.get(_MEMORY) or 0)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # Answered on execnet's thread: xdist hands out tests in batches, so a worker must ask before each.
        channel = node.gateway.newchannel()
        channel.setcallback(lambda charges: channel.send(self.settle(charges)))
        node.workerinput[NAME] = channel

    def settle(self, charges: list[Json]) -> str | None:
        """Enter what episodes have used, and say why no other may start, if so."""
        with self._turn:
            for charge in charges:
                self._add(Usage(**charge["usage"]), charge["memory"])
                self._agent_played |= charge["judged"]
            silent = self._agent_played and not self._agent_reports
            if unknown := self._unknown or (
                "the agent reports no usage; see episode.add_model_call" if silent else None
            ):
                return f"--odyssey-max-cost: the cost is unknown, since {unknown}"
            if round(self._spent, 9) >= self._cap:
                spent = amount(self._spent)
                return f"--odyssey-max-cost {self._cap:g}: the run has cost {spent}; resume with a higher cap"
            return None

    def _add(self, usage: Usage, memory: float | None) -> None:
        self._spent += (usage.cost or 0) + (memory or 0)
        self._agent_reports |= usage.cost is not None
        if usage.is_unpriced:
            self._unknown = "the agent's tokens have no price; add --odyssey-price IN,OUT"
        elif memory is None:
            self._unknown = "the memory's tokens have no price; add --odyssey-memory-price EMBED,IN,OUT"


class Brake:
    """Where the tests run. An episode that has begun is finished, since it is being paid for."""

    def __init__(self, config: pytest.Config) -> None:
        self._cap: CostCap | None = config.pluginmanager.get_plugin(NAME)
        self._channel: Any = getattr(config, "workerinput", {}).get(NAME)

    def pytest_odyssey_episode_finished(self, result: Result) -> None:
        memory = result.metrics.get(_MEMORY, 0)
        self._settle([{"usage": vars(result.usage), "memory": memory, "judged": result.outcome != "error"}])

    def pytest_odyssey_objection(self) -> str | None:
        return self._settle([])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        costs = (
            item.get_closest_marker("odyssey") and not item.get_closest_marker("skip") and HAS_BEGUN not in item.stash
        )
        if costs and (objection := self._settle([])):
            item.session.shouldstop = objection
            return True
        return None

    def _settle(self, charges: list[Json]) -> str | None:
        if self._cap:
            return self._cap.settle(charges)
        try:
            self._channel.send(charges)
            objection: str | None = self._channel.receive()
        except (OSError, EOFError):
            return "the run has ended"
        return objection

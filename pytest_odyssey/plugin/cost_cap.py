"""Under `--odyssey-max-cost`, no episode starts once the run has cost that much, or its cost cannot be known."""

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
_MEMORY_COST = "memory_cost"
"""The metric in which a memory store reports what it paid. It is None if that is unknown."""


class CostCap:
    """This plugin object, in the controller, adds up the cost of the whole run. Every worker reports to it."""

    def __init__(self, options: Options, kept: Iterable[Result]) -> None:
        """`kept` are the results of the run that is being resumed, whose cost counts too."""
        assert options.max_cost is not None
        self._cap = options.max_cost
        self._spent = 0.0
        self._missing_price: str | None = None
        """Which tokens have no price, if any."""
        self._agent_has_played = False
        self._agent_has_reported_cost = False
        self._lock = threading.Lock()
        for result in kept:
            self._add(result.usage.priced(options.price), result.metrics.get(_MEMORY_COST) or 0)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Give an xdist worker a channel to `settle`. A worker gets tests in batches, so it must ask before each."""
        channel = node.gateway.newchannel()
        channel.setcallback(lambda charges: channel.send(self.settle(charges)))
        node.workerinput[NAME] = channel

    def settle(self, charges: list[Json]) -> str | None:
        """Add what finished episodes have used. Return why no further episode may start, or None if one may.

        A charge has an episode's `usage`, the cost of its `memory` store, and whether it was `judged` (got a verdict).
        Any thread may call this.
        """
        with self._lock:
            for charge in charges:
                self._add(Usage(**charge["usage"]), charge["memory"])
                if charge["judged"]:
                    self._agent_has_played = True
            return self._objection()

    def _add(self, usage: Usage, memory_cost: float | None) -> None:
        self._spent += (usage.cost or 0) + (memory_cost or 0)
        if usage.cost is not None:
            self._agent_has_reported_cost = True
        if usage.is_unpriced:
            self._missing_price = "the agent's tokens have no price; add --odyssey-price IN,OUT"
        elif memory_cost is None:
            self._missing_price = "the memory's tokens have no price; add --odyssey-memory-price EMBED,IN,OUT"

    def _objection(self) -> str | None:
        unknown = "--odyssey-max-cost: the cost is unknown, since"
        if self._missing_price:
            return f"{unknown} {self._missing_price}"
        if self._agent_has_played and not self._agent_has_reported_cost:
            return f"{unknown} the agent reports no usage; see episode.add_model_call"
        if round(self._spent, 9) >= self._cap:  # rounded, so that ten costs of 0.1 reach a cap of 1
            return f"--odyssey-max-cost {self._cap:g}: the run has cost {amount(self._spent)}; resume with a higher cap"
        return None


class CostCapClient:
    """This plugin object, in a worker, reports each episode's cost to the `CostCap`, and asks it before the next."""

    def __init__(self, config: pytest.Config) -> None:
        # The cap is in this process, or else at the other end of the channel.
        self._cap: CostCap | None = config.pluginmanager.get_plugin(NAME)
        self._channel: Any = getattr(config, "workerinput", {}).get(NAME)

    def pytest_odyssey_episode_finished(self, result: Result) -> None:
        memory_cost = result.metrics.get(_MEMORY_COST, 0)
        charge = {"usage": vars(result.usage), "memory": memory_cost, "judged": result.outcome != "error"}
        self._settle([charge])

    def pytest_odyssey_objection(self) -> str | None:
        return self._settle(charges=[])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        """Stop the run instead of running a test that would start an episode, if the cap objects."""
        if not _would_start_an_episode(item):
            return None
        objection = self._settle(charges=[])
        if not objection:
            return None
        item.session.shouldstop = objection
        return True

    def _settle(self, charges: list[Json]) -> str | None:
        if self._cap:
            return self._cap.settle(charges)
        try:
            self._channel.send(charges)
            objection: str | None = self._channel.receive()
        except (OSError, EOFError):
            return "the run has ended"
        return objection


def _would_start_an_episode(item: pytest.Item) -> bool:
    if HAS_BEGUN in item.stash:  # its episode is already running and being paid for, so let it finish
        return False
    return bool(item.get_closest_marker("odyssey")) and not item.get_closest_marker("skip")

"""The worker's account of one episode's model calls."""

import json
from dataclasses import replace

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.faults import Trouble, trouble_in
from pytest_odyssey.core.models.prices import priced
from pytest_odyssey.core.models.transcript import RequestPacker
from pytest_odyssey.core.models.truncation import silent_cut
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Price, Usage
from pytest_odyssey.core.secrets import Secrets

MAX_TRANSCRIPT_CHARACTERS = 50_000_000
"""For one episode. Of later calls, only the usage is kept."""


class Ledger:
    def __init__(self, secrets: Secrets, price: Price | None = None) -> None:
        self.transcript: list[Json] = []
        """A line for each call."""
        self.days: list[Usage] = []
        """That of each day which has been closed, in this run of the episode or in an earlier one."""
        self._secrets, self._price = secrets, price
        self._packer = RequestPacker(secrets)
        self._size = 0
        self._calls: list[Usage] = []
        self._reported = Usage()
        self._cost_is_given = False
        self._cut: str | None = None
        self._last_trouble: Trouble | None = None

    def add_usage(self, usage: Usage) -> None:
        """Figures that the agent gives without the call that they are for."""
        self._reported += usage
        self._cost_is_given |= bool(usage.cost) and not usage.tokens

    def add_call(self, call: ModelCall, steps: int, seconds: float) -> None:
        usage = priced(call, self._price)
        self._calls.append(usage)
        self._cut = self._cut or silent_cut(call)
        self._last_trouble = trouble_in(call.response)
        line: Json = {"after_step": steps, "seconds": seconds, "model": self._secrets.hide(call.model)}
        line |= {"usage": vars(usage), "parts": [], "request": None, "response": None}
        if self._size < MAX_TRANSCRIPT_CHARACTERS:
            line["response"] = self._secrets.hide(call.response)
            if call.request is not None:
                line |= self._packer.pack(call.request)
            self._size += len(json.dumps(line))
        self.transcript.append(line)

    @property
    def usage(self) -> Usage:
        """The episode's. Its cost is unknown if that of any call is."""
        return _total([*self.days, self._open_usage()])

    def _open_usage(self) -> Usage:
        total = _total([*self._calls, self._reported.priced(self._price)])
        if self._cost_is_given:  # a cost without tokens is the agent's own bill for those counted elsewhere
            return replace(total, cost=self._reported.cost)
        return total

    def close_day(self) -> Usage:
        """Set aside the usage since the day before, and return it."""
        self.days.append(self._open_usage())
        self._calls, self._reported, self._cost_is_given = [], Usage(), False
        return self.days[-1]

    def excuse(self, ending: Ending) -> Ending:
        """The ending, put down to the provider if the calls show a fault of its own that raised nothing."""
        if ending.reason in NOT_THE_AGENTS_DOING:
            return ending
        trouble = self._last_trouble
        if trouble and trouble.fault.is_the_providers:
            detail = f"{trouble.fault.value}: the model's last reply was an error: {trouble.said}"
            return replace(ending, reason="provider", detail=detail, stops_run=trouble.fault.stops_run)
        if self._cut:
            return replace(ending, reason="provider", detail=f"{self._cut}\n{ending.detail}".strip())
        return ending


def _total(entries: list[Usage]) -> Usage:
    total = sum(entries, Usage())
    return replace(total, cost=None) if any(entry.is_unpriced for entry in entries) else total

"""A `Ledger` keeps account of one episode's model calls. In a task of many days, it also totals each day."""

import json
from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.faults import Trouble, trouble_in
from pytest_odyssey.core.models.prices import priced
from pytest_odyssey.core.models.transcript import RequestPacker
from pytest_odyssey.core.models.truncation import CutDetector
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Price, Usage
from pytest_odyssey.core.secrets import Secrets

MAX_TRANSCRIPT_CHARACTERS = 50_000_000
"""Once an episode's transcript is this long, only the usage of further calls is kept."""


class Ledger:
    """A ledger adds up what one episode's model calls used, keeps their transcript, and notices a provider's faults."""

    def __init__(self, secrets: Secrets, price: Price | None = None) -> None:
        self.transcript: list[Json] = []
        """A line for each call."""
        self.days: list[Usage] = []
        """The usage of each day that has been closed, including days played before the episode was resumed."""
        self._secrets = secrets
        self._price = price
        self._packer = RequestPacker(secrets)
        self._transcript_characters = 0

        # What has been used since the last day was closed.
        self._call_usages: list[Usage] = []
        self._reported = Usage()
        self._agent_states_cost = False
        """Whether the agent reported a cost with no tokens. That is its own bill for the tokens counted elsewhere."""

        # Faults of the provider that raised no exception.
        self._cut_detector = CutDetector()
        self._truncation: str | None = None
        self._last_trouble: Trouble | None = None

    def add_usage(self, usage: Usage) -> None:
        """Count figures that the agent reports without the call that they are for."""
        self._reported += usage
        if usage.cost and not usage.tokens:
            self._agent_states_cost = True

    def add_call(self, call: ModelCall, steps: int, seconds: float) -> None:
        """Count a call that was made after so many steps and seconds, and add it to the transcript."""
        usage = priced(call, self._price)
        self._call_usages.append(usage)
        self._truncation = self._truncation or self._cut_detector.check(call)
        self._last_trouble = trouble_in(call.response)

        line: Json = {
            "after_step": steps,
            "seconds": seconds,
            "model": self._secrets.hide(call.model),
            "usage": vars(usage),
            "parts": [],
            "request": None,
            "response": None,
        }
        if self._transcript_characters < MAX_TRANSCRIPT_CHARACTERS:
            line["response"] = self._secrets.hide(call.response)
            if call.request is not None:
                line.update(self._packer.pack(call.request))
            self._transcript_characters += len(json.dumps(line))
        self.transcript.append(line)

    @property
    def usage(self) -> Usage:
        """The usage of the whole episode. Its cost is unknown if that of any call is."""
        return _total([*self.days, self._usage_today()])

    def _usage_today(self) -> Usage:
        total = _total([*self._call_usages, self._reported.priced(self._price)])
        if self._agent_states_cost:
            return replace(total, cost=self._reported.cost)
        return total

    def close_day(self) -> Usage:
        """Add the usage since the day before to `days`, and return it."""
        today = self._usage_today()
        self.days.append(today)
        self._call_usages = []
        self._reported = Usage()
        self._agent_states_cost = False
        return today

    def take_over(self, usage: Usage, lines: Sequence[Json]) -> None:
        """Add a day that an earlier run of this episode played: its usage, and its lines of the transcript."""
        self.days.append(usage)
        self.transcript += lines
        self._transcript_characters += sum(len(json.dumps(line)) for line in lines)
        self._packer.go_on_after(lines)

    def excuse(self, ending: Ending) -> Ending:
        """Blame the ending on the provider if the calls show that it failed. Otherwise return it as it is."""
        if ending.reason in NOT_THE_AGENTS_DOING:
            return ending
        trouble = self._last_trouble
        if trouble and trouble.fault.is_the_providers:
            detail = f"{trouble.fault.value}: the model's last reply was an error: {trouble.said}"
            return replace(ending, reason="provider", detail=detail, stops_run=trouble.fault.stops_run)
        if self._truncation:
            return replace(ending, reason="provider", detail=f"{self._truncation}\n{ending.detail}".strip())
        return ending


def _total(usages: list[Usage]) -> Usage:
    """Add up usages. The total has no cost if any tokens lack a price."""
    total = sum(usages, Usage())
    if any(usage.is_unpriced for usage in usages):
        return replace(total, cost=None)
    return total

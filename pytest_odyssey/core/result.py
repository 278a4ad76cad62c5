"""This module defines the result of an episode, which is stored as one line of `results.jsonl`."""

from dataclasses import dataclass, field, fields, replace
from typing import Literal

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.seed import Seed

FORMAT = 1
"""The version of the stored format."""

Outcome = Literal["passed", "failed", "error"]
Reason = Literal["checks", "exception", "timeout", "crash", "environment", "provider", "worker", "not_run"]
"""Why an episode did not pass. "checks" means that the agent ended normally, but its work failed the checks."""
NOT_THE_AGENTS_DOING: tuple[Reason, ...] = ("environment", "provider", "worker", "not_run")
"""With one of these reasons the outcome is "error", which is not held against the agent."""
MAX_USAGE = 10**15
"""No true report of tokens or cost comes near it. Sums of far larger numbers would overflow a run's totals."""


Price = tuple[float, ...]
"""Two to four prices per million tokens: input, output, cached, cache-written. The last two default to the first."""


@dataclass(frozen=True)
class Usage:
    """A usage counts the tokens and the cost of one model call, or of many."""

    input_tokens: int = 0
    """This includes the tokens that were read from the cache or written to it."""
    output_tokens: int = 0
    """This includes the reasoning tokens."""
    cost: float | None = None
    """None if the cost is unknown."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def is_unpriced(self) -> bool:
        return self.cost is None and self.tokens > 0

    def __add__(self, other: "Usage") -> "Usage":
        cost = None
        if self.cost is not None or other.cost is not None:
            cost = (self.cost or 0.0) + (other.cost or 0.0)
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=cost,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            reasoning_tokens=self.reasoning_tokens + other.reasoning_tokens,
        )

    def priced(self, price: Price | None) -> "Usage":
        """Return this usage with its cost at `price`. One that has a cost already, or no tokens, stays as it is."""
        if price is None or not self.is_unpriced:
            return self
        return replace(self, cost=self._cost_at(*price))

    def _cost_at(
        self, price_in: float, price_out: float, price_cached: float | None = None, price_write: float | None = None
    ) -> float:
        if price_cached is None:
            price_cached = price_in
        if price_write is None:
            price_write = price_in
        uncached_tokens = self.input_tokens - self.cached_tokens - self.cache_write_tokens
        cache_cost = self.cached_tokens * price_cached + self.cache_write_tokens * price_write
        return (uncached_tokens * price_in + cache_cost + self.output_tokens * price_out) / 1_000_000


@dataclass(frozen=True)
class Diagnosis:
    """A diagnosis names one likely cause of a failed episode."""

    label: str
    step: int | None
    """The step that was at fault. None for something left undone, and where it is in doubt."""
    detail: str = ""
    subject: str | None = None
    """The kind of thing it concerns, such as a file type, by which failures are counted."""


@dataclass(frozen=True)
class Result:
    """A result is the verdict on one episode, with its checks, its cost and the conditions that it ran under."""

    suite: str
    task: str
    seed: Seed
    """The seed. For a secret one, this is only the fingerprint that `core.seed.shown` gives."""
    trial: int
    digest: str | None
    """The hash of the task's content. None if the episode never got as far as building its task."""
    outcome: Outcome
    reason: Reason | None
    detail: str = ""
    """How the episode ended, if not normally."""
    steps: int = 0
    max_steps: int | None = None
    seconds: float = 0.0
    checks: tuple[CheckResult, ...] = ()
    usage: Usage = Usage()
    tags: Json = field(default_factory=dict)
    metrics: Json = field(default_factory=dict)
    diagnoses: tuple[Diagnosis, ...] = ()
    conditions: Json = field(default_factory=dict)
    """The options that change what is measured, where they differ from their defaults."""
    attempts: int = 1
    """How often the episode has been played. A resumed run plays again those that ended in an error."""
    folder: str | None = None
    """Where in the run folder its trace is."""
    assertions: str | None = None
    """For a hand-written test, a digest of the code that judges it, which `digest` does not cover."""
    faults: tuple[str, ...] = ()
    """What went wrong without touching the verdict, such as a view or a metric that raised."""
    confined: bool | None = None
    """Whether the answers were out of the agent's reach. None if no code but ours played, or it was not recorded."""
    withheld: bool = False
    """Whether text that could give away an answer was left out of this result. The episode's folder still has it."""
    reward: float = 0.0
    """Partial credit from 0 to 1, for training: see `runner.verdict.reward`."""

    @property
    def key(self) -> tuple[str, int]:
        """The task and the trial, which identify the episode within its run."""
        return self.task, self.trial

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    def to_json(self) -> Json:
        return {"format": FORMAT, **plain(self), "score": 1.0 if self.passed else 0.0}

    @classmethod
    def from_json(cls, data: Json) -> "Result":
        """Rebuild a stored result. Keys that are not fields, such as `format` and `score`, are ignored."""
        names = [result_field.name for result_field in fields(cls)]
        values = {name: data[name] for name in names if name in data}
        values["checks"] = tuple(CheckResult(**check) for check in data.get("checks", ()))
        values["diagnoses"] = tuple(Diagnosis(**diagnosis) for diagnosis in data.get("diagnoses", ()))
        values["faults"] = tuple(data.get("faults", ()))
        values["usage"] = Usage(**data.get("usage", {}))
        if "reward" not in values:  # version 0.1.0 stored none
            values["reward"] = 1.0 if data.get("outcome") == "passed" else 0.0
        return cls(**values)

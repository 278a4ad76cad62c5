"""The verdict on one episode: a line of `results.jsonl`."""

from dataclasses import dataclass, field, fields, replace
from typing import Literal

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.seed import Seed

FORMAT = 1

Outcome = Literal["passed", "failed", "error"]
Reason = Literal["checks", "exception", "timeout", "crash", "environment", "provider", "worker", "not_run"]
NOT_THE_AGENTS_DOING: tuple[Reason, ...] = ("environment", "provider", "worker", "not_run")
MAX_USAGE = 10**15
"""No true report of tokens or cost comes near it. Sums of far larger numbers would overflow a run's totals."""


Price = tuple[float, ...]
"""Per million tokens: input and output, and perhaps cached and cache-written, which otherwise cost as input does."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """With those that were read from the cache or written to it."""
    output_tokens: int = 0
    """With those of reasoning."""
    cost: float | None = None
    """None when it is unknown."""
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
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None and other.cost is None else (self.cost or 0.0) + (other.cost or 0.0),
            self.cached_tokens + other.cached_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            self.reasoning_tokens + other.reasoning_tokens,
        )

    def priced(self, price: Price | None) -> "Usage":
        """With a cost at `price`, unless it has one or no token was counted."""
        if price is None or not self.is_unpriced:
            return self
        price_in, price_out, price_cached, price_write = (*price, price[0], price[0])[:4]
        fresh = self.input_tokens - self.cached_tokens - self.cache_write_tokens
        cache = self.cached_tokens * price_cached + self.cache_write_tokens * price_write
        return replace(self, cost=(fresh * price_in + cache + self.output_tokens * price_out) / 1e6)


@dataclass(frozen=True)
class Diagnosis:
    label: str
    step: int | None
    """The step that was at fault. None for something left undone, and where it is in doubt."""
    detail: str = ""
    subject: str | None = None
    """The kind of thing it concerns, such as a file type, by which failures are counted."""


@dataclass(frozen=True)
class Result:
    suite: str
    task: str
    seed: Seed
    """Of a secret seed, only its mark."""
    trial: int
    digest: str | None
    """None if the episode never got as far as its task."""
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
    folder: str | None = None
    """Where in the run folder its trace is."""
    assertions: str | None = None
    """Of a hand-written test: a digest of the code that judges it, which `digest` does not cover."""
    faults: tuple[str, ...] = ()
    """What went wrong without touching the verdict, such as a view or a metric that raised."""
    confined: bool | None = None
    """Whether the answers were out of the agent's reach. None if no code but ours played, or it was not recorded."""
    withheld: bool = False
    """All that could hold a wanted value is left out, and stands only in the episode's folder."""
    reward: float = 0.0
    """From 0 to 1, for training: see `runner.verdict.reward`."""

    @property
    def key(self) -> tuple[str, int]:
        """What tells it from the run's other episodes."""
        return self.task, self.trial

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    def to_json(self) -> Json:
        return {"format": FORMAT, **plain(self), "score": float(self.passed)}

    @classmethod
    def from_json(cls, data: Json) -> "Result":
        known = {each.name: data[each.name] for each in fields(cls) if each.name in data}
        known["checks"] = tuple(CheckResult(**check) for check in data.get("checks", ()))
        known["diagnoses"] = tuple(Diagnosis(**found) for found in data.get("diagnoses", ()))
        known["faults"] = tuple(data.get("faults", ()))
        known["usage"] = Usage(**data.get("usage", {}))
        known.setdefault("reward", float(data.get("outcome") == "passed"))  # version 0.1.0 stored none
        return cls(**known)

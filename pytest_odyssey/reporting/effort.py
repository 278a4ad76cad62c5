"""Adds up what a run's episodes took in steps, time, tokens and money."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.metrics import is_number


@dataclass(frozen=True)
class Effort:
    """This holds the totals over the episodes that were played."""

    episodes: int
    steps: int
    seconds: float
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if no episode has a cost."""
    unpriced: int
    """How many episodes used tokens and have no cost, so that `cost` is too low."""


def total_effort(results: Iterable[Result]) -> Effort:
    played = [result for result in results if result.reason != "not_run"]
    usages = [result.usage for result in played]
    costs = [usage.cost for usage in usages if usage.cost is not None]
    return Effort(
        episodes=len(played),
        steps=sum(result.steps for result in played),
        seconds=round(math.fsum(result.seconds for result in played), 4),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=math.fsum(costs) if costs else None,
        unpriced=sum(usage.is_unpriced for usage in usages),
    )


def cost_per_episode(results: Sequence[Result]) -> float | None:
    """Return the mean cost of the agent and its memory store, which may call models of its own.

    It is None unless all of the cost is known, since a part of it would make the run look cheap.
    """
    effort = total_effort(results)
    memory_is_priced = all(is_number(result.metrics.get("memory_cost", 0)) for result in results)
    if effort.cost is None or effort.unpriced or not memory_is_priced:
        return None
    return math.fsum(known_cost(result) for result in results) / effort.episodes


def known_cost(result: Result) -> float:
    """Return what the agent and its memory cost in one episode. A cost that is unknown counts as 0."""
    agent_cost = result.usage.cost or 0
    memory_cost = result.metrics.get("memory_cost") or 0
    return float(agent_cost + memory_cost)

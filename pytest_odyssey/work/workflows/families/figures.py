"""A figure is a number that a task has the agent work out from a chart's counts, such as their median.

How a statistic is rounded, and which of two modes counts, are drawn for each task. They are the `terms` of the
protocol "reports", which is an article of rules in the service desk's knowledge base.
"""

import math
import statistics
from collections.abc import Mapping, Sequence

STATISTICS = ("mean", "median", "mode")
"""The figures that depend on those terms. The minimum and the maximum do not."""
_OPPOSITE = {"up": "down", "down": "up", "largest": "smallest", "smallest": "largest"}


def figure_of(counts: Sequence[int], figure: str, terms: Mapping[str, str]) -> int:
    """Return the minimum, maximum, mean, median or mode of the counts, under the protocol's terms."""
    if figure == "minimum":
        return min(counts)
    if figure == "maximum":
        return max(counts)
    if figure == "mode":
        modes = statistics.multimode(counts)
        return max(modes) if terms["tie"] == "largest" else min(modes)
    average = statistics.mean(counts) if figure == "mean" else statistics.median(counts)
    return math.ceil(average) if terms["rounding"] == "up" else math.floor(average)


def is_defined(counts: Sequence[int], figure: str) -> bool:
    """Return whether the counts have this figure. They have no mode unless one of them repeats."""
    return figure != "mode" or len(set(counts)) < len(counts)


def misread(terms: Mapping[str, str]) -> dict[str, str]:
    """Return the terms of an agent who did not read the protocol, and guessed each one wrong."""
    return {name: _OPPOSITE[terms[name]] for name in ("rounding", "tie")}


def rules_for(figure: str) -> list[str]:
    """Return the names of the protocol's rules that say how this figure is worked out."""
    return ["figure"] if figure in STATISTICS else []

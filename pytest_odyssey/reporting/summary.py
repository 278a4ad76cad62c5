"""Gathers each suite's statistics into the `summary` of `run.json`."""

from collections.abc import Iterable, Sequence

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.causes import count_causes, count_reasons
from pytest_odyssey.reporting.effort import total_effort
from pytest_odyssey.reporting.grouping import by_suite, by_task, tag_names
from pytest_odyssey.reporting.level_reached import level_reached
from pytest_odyssey.reporting.metrics import aggregate_metrics
from pytest_odyssey.reporting.pass_rates import at_k, breakdown, tally


def summarise(results: Iterable[Result]) -> Json:
    """Return the statistics of each suite as JSON values, by the suite's name."""
    return {suite: _summarise_suite(group) for suite, group in by_suite(results).items()}


def _summarise_suite(results: Sequence[Result]) -> Json:
    scores = at_k(results)
    figures = {
        **vars(tally(results)),
        "tasks": len(by_task(results)),
        "k": scores.k,
        "avg_at_k": scores.average,
        "pass_at_k": scores.any,
        "pass_hat_k": scores.all,
        "by_tag": {tag: breakdown(results, tag) for tag in tag_names(results)},
        "effort": total_effort(results),
        "metrics": aggregate_metrics(results),
        "reasons": count_reasons(results),
        "causes": count_causes(results),
    }
    if reached := level_reached(results):
        figures["level_reached"] = reached
    summary: Json = plain(figures)
    return summary

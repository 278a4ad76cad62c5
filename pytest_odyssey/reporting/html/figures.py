"""Computes what both the report and the leaderboard show of a run, and of one suite in it."""

from collections.abc import Sequence

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.effort import total_effort
from pytest_odyssey.reporting.grouping import by_tag, by_task, grouped
from pytest_odyssey.reporting.level_reached import level_reached
from pytest_odyssey.reporting.metrics import aggregate_metrics, solved_by_step
from pytest_odyssey.reporting.pass_rates import at_k, tally
from pytest_odyssey.runs.run import Run

_MOST_FAMILIES_APART = 8


def describe_settings(run: Run) -> list[str]:
    """List what sets the run apart, each as NAME=VALUE. `run.json` already hides an agent's secret arguments."""
    settings: list[tuple[str, object]] = []
    agent_arguments = run.options.get("agent_arg")
    if isinstance(agent_arguments, dict):
        settings += agent_arguments.items()
    settings += run.conditions.items()  # the options that change what is measured
    for name in ("label", "sample", "shard"):
        if run.options.get(name):
            settings.append((name, run.options[name]))
    if run.results and run.results[0].seed:
        settings.append(("seed", run.results[0].seed))
    if any(result.confined is False for result in run.results):  # the answers were within the agent's reach
        settings.append(("confined", "no"))
    return [f"{name}={_as_typed(value)}" for name, value in settings]


def _as_typed(value: object) -> str:
    if isinstance(value, list):  # the shard 2/8 is stored as [2, 8]
        return "/".join(str(item) for item in value)
    return str(value)


def are_families_apart(results: Sequence[Result]) -> bool:
    """Say whether each family gets its own metrics.

    A family is a group of related tasks, and a curve is a metric with a value for each step. If a suite has a few
    families and reports curves, the families are different games, and a mean over them would mean nothing.
    """
    has_curves = any(_reports_a_curve(result) for result in results)
    return has_curves and 1 < len(by_tag(results, "family")) <= _MOST_FAMILIES_APART


def _reports_a_curve(result: Result) -> bool:
    return any(isinstance(value, dict) and "by_step" in value for value in result.metrics.values())


def suite_figures(results: Sequence[Result], *, families_apart: bool) -> Json:
    """Return one suite's figures as JSON values. Its metrics come in one group, or in one for each family."""
    groups = {"": list(results)}
    if families_apart:
        groups = grouped(results, lambda result: str(result.tags.get("family", "")))
    metric_groups = [
        {"name": name, "budget": _step_budget(group), "metrics": aggregate_metrics(group)}
        for name, group in sorted(groups.items())
    ]
    figures: Json = plain(
        {
            **vars(tally(results)),
            "tasks": len(by_task(results)),
            "unfinished": sum(result.reason == "not_run" for result in results),
            "level_reached": level_reached(results),
            "at_k": at_k(results),
            "effort": total_effort(results),
            "solved": solved_by_step(results),
            "budget": _step_budget(results),
            "groups": metric_groups,
        }
    )
    return figures


def _step_budget(results: Sequence[Result]) -> int:
    """Return the most steps that any episode was allowed, which is where a chart's axis ends."""
    return max(result.max_steps or result.steps for result in results)

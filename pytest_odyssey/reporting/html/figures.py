"""What both pages show of a run, and of one suite in it."""

from collections.abc import Sequence

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import statistics
from pytest_odyssey.reporting.level_reached import level_reached
from pytest_odyssey.runs.run import Run

_FAMILIES_APART = range(2, 9)


def settings(run: Run) -> list[str]:
    """What sets the run apart, each as NAME=VALUE. `run.json` already hides an agent's secret arguments."""
    arguments = run.options.get("agent_arg")
    chosen = {name: run.options.get(name) for name in ("label", "sample", "shard")}
    chosen["seed"] = run.results[0].seed if run.results else None
    chosen["confined"] = "no" if any(result.confined is False for result in run.results) else None
    pairs = [*(arguments.items() if isinstance(arguments, dict) else ()), *run.conditions.items()]
    pairs += [(name, value) for name, value in chosen.items() if value]
    return [f"{name}={'/'.join(map(str, value)) if isinstance(value, list) else value}" for name, value in pairs]


def are_families_apart(results: Sequence[Result]) -> bool:
    """A few families with curves of their own are different games, and a mean over them would mean nothing."""
    has_curves = any(isinstance(each, dict) and "by_step" in each for one in results for each in one.metrics.values())
    return has_curves and len(statistics.by_tag(results, "family")) in _FAMILIES_APART


def suite_figures(results: Sequence[Result], *, families_apart: bool) -> Json:
    def family(result: Result) -> str:
        return str(result.tags.get("family", "")) if families_apart else ""

    groups = sorted(statistics.grouped(results, family).items())
    figures = {
        "tasks": len(statistics.by_task(results)),
        "unfinished": sum(result.reason == "not_run" for result in results),
        "level_reached": level_reached(results),
        "at_k": statistics.at_k(results),
        "effort": statistics.effort(results),
        "solved": statistics.solved_by_step(results),
        "budget": _budget(results),
        "groups": [
            {"name": name, "budget": _budget(group), "metrics": statistics.metrics(group)} for name, group in groups
        ],
    }
    described: Json = plain(vars(statistics.tally(results)) | figures)
    return described


def _budget(results: Sequence[Result]) -> int:
    return max(result.max_steps or result.steps for result in results)

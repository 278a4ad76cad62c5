"""Estimates a whole run suite by suite, from the best evidence for each: an earlier run, or else the oracles.

An oracle is a task's scripted solution. Playing it shows how many steps and tokens the task takes, with no model.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_odyssey.agents.wire.settings import ModelSettings, model_arguments
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.models.prices import known_price
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Price, Result
from pytest_odyssey.core.task import Task
from pytest_odyssey.estimating.estimate import Estimate
from pytest_odyssey.estimating.from_oracle import from_oracle
from pytest_odyssey.estimating.from_run import from_results, is_representative
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.run import RUN, Run

_ORACLES_PER_SUITE = 8


@dataclass(frozen=True)
class SuiteEstimate:
    """This is the estimate for the selected episodes of one suite."""

    suite: str
    episodes: int
    basis: str
    """What the estimate rests on, in words."""
    estimate: Estimate | None
    """None if the suite has neither an earlier run nor an oracle."""


def estimate_suites(episodes: Sequence[Task], options: Options, earlier: Run | None) -> Iterator[SuiteEstimate]:
    """Yield an estimate for each suite. `episodes` lists a task once for each trial that is to be played.

    `earlier` is the run that the user named. Without one, this agent's stored runs are used.
    """
    runs = [earlier] if earlier else list(_runs_of_this_agent(options))
    suites: dict[str, list[Task]] = defaultdict(list)
    for task in episodes:
        suites[task.suite].append(task)
    for suite, tasks in suites.items():
        yield _from_earlier_runs(suite, tasks, runs, options) or _from_oracles(suite, tasks, options)


def _from_earlier_runs(
    suite: str, episodes: Sequence[Task], runs: Sequence[Run], options: Options
) -> SuiteEstimate | None:
    """Estimate from the first run that has usable episodes of the suite."""
    for run in runs:
        results = _most_similar_results(run, suite, episodes)
        if not results:
            continue
        same_model = _is_this_agent(run, options) or not options.agent
        has_costs = all(result.usage.cost is not None for result in results)
        # A recorded cost is better than a listed price, and gives way only to a price that the user gave.
        price = options.price if same_model and has_costs else _price(options)
        estimate = from_results(results, len(episodes), price, same_model=same_model)
        return SuiteEstimate(suite, len(episodes), f"{counted(len(results), 'episode')} of {run.path}", estimate)
    return None


def _most_similar_results(run: Run, suite: str, tasks: Sequence[Task]) -> list[Result]:
    """Return the run's episodes of these very tasks if it has them all, and otherwise those of their suite."""
    results = [result for result in run.results if result.suite == suite and is_representative(result)]
    wanted = {task.id for task in tasks}
    if wanted <= {result.task for result in results}:
        return [result for result in results if result.task in wanted]
    return results


def _from_oracles(suite: str, episodes: Sequence[Task], options: Options) -> SuiteEstimate:
    tasks_by_id = {task.id: task for task in episodes}
    arguments = _reference_agent_arguments(options)
    price = _price(options)
    total = Estimate()
    for task in _systematic_sample(list(tasks_by_id.values()), _ORACLES_PER_SUITE):
        if estimate := from_oracle(task, options, arguments, price):
            total += estimate
    if not total.episodes:
        return SuiteEstimate(suite, len(episodes), "no oracle: run a sample, and name it with --from", estimate=None)
    basis = f"the oracle on {counted(total.episodes, 'task')}"
    return SuiteEstimate(suite, len(episodes), basis, total.scaled_to(len(episodes)))


def _systematic_sample(tasks: Sequence[Task], size: int) -> list[Task]:
    """Cut the list into equal stretches and take the middle task of each, since neighbouring tasks are alike."""
    size = min(size, len(tasks))
    middles = [int((stretch + 0.5) * len(tasks) / size) for stretch in range(size)]
    return [tasks[index] for index in middles]


def _runs_of_this_agent(options: Options) -> Iterator[Run]:
    """Yield the run that is being resumed, the baseline, and then those in `reports/` from the newest."""
    named = [Path(path) for path in (options.report, options.baseline) if path]
    in_reports = sorted(Path("reports").glob(f"*/{RUN}"), key=lambda path: path.stat().st_mtime, reverse=True)
    for path in (*named, *in_reports):
        try:
            run = Run.read(path)
        except OdysseyError:  # a folder that is damaged, or yet to be written, says nothing
            continue
        # The conditions are the options that change what is measured, such as the step budget.
        if _is_this_agent(run, options) and run.conditions == options.conditions():
            yield run


def _is_this_agent(run: Run, options: Options) -> bool:
    current = settings.stored(options)
    return all(run.options.get(name) == current[name] for name in ("agent", "agent_arg"))


def _reference_agent_arguments(options: Options) -> dict[str, str] | None:
    """Return the arguments that the reference agent would get, or None if the agent is another."""
    agent = options.agent or ""
    if not agent.startswith(("openai:", "anthropic:")):
        return None
    observed = (options.observe or "").split(",")
    sees_images = "screenshot" in observed or "marks" in observed
    return model_arguments(agent) | {"vision": str(sees_images)} | options.agent_arguments


def _price(options: Options) -> Price | None:
    """Return the price that the user gave, or else the listed price of the agent's model, if that can be found."""
    if options.price:
        return options.price
    if arguments := _reference_agent_arguments(options):
        endpoint = {name: arguments[name] for name in ("model", "api", "base_url") if arguments.get(name)}
        return known_price(arguments["model"], ModelSettings.model_construct(None, **endpoint).url)
    # An agent of the user's own usually names its model in an argument.
    for name, value in options.agent_arg:
        if name.lower() in ("model", "model_name"):
            return known_price(model_arguments(value)["model"])
    return None

"""The estimate for a whole run, suite by suite, from the best evidence that there is for each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_odyssey.agents.wire.settings import ModelSettings, model_arguments
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.models.prices import known_price
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Price, Result
from pytest_odyssey.core.task import Task
from pytest_odyssey.estimating.from_oracle import from_oracle
from pytest_odyssey.estimating.from_run import from_results, is_telling
from pytest_odyssey.estimating.spread import Estimate
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.run import RUN, Run

_ORACLES_PER_SUITE = 8


@dataclass(frozen=True)
class SuiteEstimate:
    suite: str
    episodes: int
    basis: str
    estimate: Estimate | None
    """None if the suite has neither an earlier run nor an oracle."""


def estimate_suites(episodes: Sequence[Task], options: Options, earlier: Run | None) -> Iterator[SuiteEstimate]:
    """`earlier` is the run that the user named. Without one, the runs of this very agent that are at hand are used."""
    runs = [earlier] if earlier else list(_runs_of_this_agent(options))
    suites: dict[str, list[Task]] = defaultdict(list)
    for task in episodes:
        suites[task.suite].append(task)
    for suite, tasks in suites.items():
        for run in runs:
            if results := _most_alike(run, tasks):
                same_model = _is_this_agent(run, options) or not options.agent
                was_priced = all(result.usage.cost is not None for result in results)
                price = options.price if same_model and was_priced else _price(options)
                basis = f"{counted(len(results), 'episode')} of {run.path}"
                yield SuiteEstimate(
                    suite, len(tasks), basis, from_results(results, len(tasks), price, same_model=same_model)
                )
                break
        else:
            yield _by_oracles(suite, tasks, options)


def _by_oracles(suite: str, episodes: Sequence[Task], options: Options) -> SuiteEstimate:
    tasks = list({task.id: task for task in episodes}.values())
    count = min(len(tasks), _ORACLES_PER_SUITE)
    total, arguments, price = Estimate(), _reference_arguments(options), _price(options)
    for index in range(count):  # evenly through the suite, whose neighbours are of one family
        task = tasks[(2 * index + 1) * len(tasks) // (2 * count)]
        total += from_oracle(task, options, arguments, price) or Estimate()
    if not total.episodes:
        return SuiteEstimate(suite, len(episodes), "no oracle: run a sample, and name it with --from", None)
    basis = f"the oracle on {counted(total.episodes, 'task')}"
    return SuiteEstimate(suite, len(episodes), basis, total.scaled_to(len(episodes)))


def _most_alike(run: Run, tasks: Sequence[Task]) -> list[Result]:
    """The run's episodes of these very tasks if it has them all, and otherwise those of their suite."""
    results = [result for result in run.results if result.suite == tasks[0].suite and is_telling(result)]
    wanted = {task.id for task in tasks}
    if wanted <= {result.task for result in results}:
        return [result for result in results if result.task in wanted]
    return results


def _runs_of_this_agent(options: Options) -> Iterator[Run]:
    """The run that is being resumed, the baseline, and then those in `reports/` from the newest."""
    stored = sorted(Path("reports").glob(f"*/{RUN}"), key=lambda path: path.stat().st_mtime, reverse=True)
    for path in filter(None, (options.report, options.baseline, *stored)):
        with suppress(OdysseyError):  # a folder that is damaged or yet to be written says nothing
            run = Run.read(path)
            if _is_this_agent(run, options) and run.conditions == options.conditions():
                yield run


def _is_this_agent(run: Run, options: Options) -> bool:
    ours = settings.stored(options)
    return all(run.options.get(name) == ours[name] for name in ("agent", "agent_arg"))


def _reference_arguments(options: Options) -> dict[str, str] | None:
    if not (options.agent or "").startswith(("openai:", "anthropic:")):
        return None
    sees = {"screenshot", "marks"} & set((options.observe or "").split(","))
    return model_arguments(options.agent or "") | {"vision": str(bool(sees))} | options.agent_arguments


def _price(options: Options) -> Price | None:
    """An agent of the user's own usually names its model in an argument."""
    if options.price:
        return options.price
    if arguments := _reference_arguments(options):
        named = {name: arguments[name] for name in ("model", "api", "base_url") if arguments.get(name)}
        return known_price(arguments["model"], ModelSettings.model_construct(None, **named).url)
    for name, value in options.agent_arg:
        if name.lower() in ("model", "model_name"):
            return known_price(model_arguments(value)["model"])
    return None

"""Implements the plugin hooks through which the arena offers its suites and `--agent learner`."""

from collections.abc import Sequence

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.hookspecs import hookimpl


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    if suite.source not in ("arena", "arena_files"):
        return None
    # Imported late, so that a run without the arena does not pay for loading it.
    from pytest_odyssey.arena.suites import file_tasks, generated_tasks

    if suite.source == "arena":
        return generated_tasks(suite, options.seed)
    return file_tasks(suite, options.seed)


@hookimpl
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    if name != "learner":
        return None
    return Hosted("pytest_odyssey.arena.learner:learner", options)


@hookimpl
def odyssey_agent_names() -> list[str]:
    return ["learner"]

"""These are the hooks through which a package supplies suites, options, agents and memories.

Another package implements them with `@hookimpl` in a module that it names in the entry point group `odyssey`.
The built-in ones do the same, each in its package's `hooks.py`. Environments and checks need no hook of their own:
a task's specification holds its checks, and boots its environment.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import pluggy

from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.suite import Need, Suite
from pytest_odyssey.core.task import Spec, Task

hookspec = pluggy.HookspecMarker("odyssey")
hookimpl = pluggy.HookimplMarker("odyssey")


@hookspec
def odyssey_suites() -> Iterable[Path] | None:
    """Folders that each hold a `suite.yaml`. They become installed suites, named after the folder."""


@hookspec(firstresult=True)
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    """The suite's tasks, in a fixed order, or None if `suite.source` is not yours.

    This runs at collection, so it must not build the tasks' environments. Raise SuiteUnavailable to skip the suite.
    """


@hookspec
def odyssey_options() -> Mapping[str, str] | None:
    """Your own options: what each does, by its name. Start the names with your package's, as in `library_size`.

    Users give them as `--odyssey-option NAME=VALUE`, or as keywords of `odyssey.start`. You find them in `options.own`.
    They count as settings that affect the results, so runs that differ in one are not compared.
    """


@hookspec
def odyssey_needs(suite: Suite, options: Options) -> Iterable[Need] | None:
    """What the suite needs and this machine lacks, for `odyssey doctor`."""


@hookspec(firstresult=True)
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    """The agent that `--agent NAME` stands for, or None if the name is not yours.

    Return an `agents.hosted.Hosted` to have it run in a process of its own, like a user's.
    """


@hookspec
def odyssey_agent_names() -> Iterable[str] | None:
    """The names that your `odyssey_agent` answers to, for the message about an unknown agent."""


@hookspec(firstresult=True)
def odyssey_memory(name: str, options: Options) -> Callable[[Spec], Recollection] | None:
    """What `--odyssey-memory NAME` shows an agent of each task, or None if the name is not yours.

    This is called once, before any episode, which is the time to raise OdysseyError about what is missing.
    """

"""This module loads the tools and environments that a `suite.yaml` adds to every task file of its suite.

They are named there because a task file itself is data, and can name no code.
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pydantic

from pytest_odyssey.agents.loading import import_module
from pytest_odyssey.core.check import CheckProtocol
from pytest_odyssey.core.environment import with_defaults
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.suite import FILES, SUITE_FILE, Suite
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.environment import Office
from pytest_odyssey.runner.joined import Joined, On
from pytest_odyssey.runner.own_tools import check_names, own_tool
from pytest_odyssey.taskfiles.fields import Phrases

# The names of the two built-in environments.
_OFFICE = "office"
_DESK = "work"  # the service desk, which the agent uses through a browser


class _Settings(pydantic.BaseModel):
    tools: Phrases = []
    environments: Phrases = []


@dataclass(frozen=True)
class Additions:
    """`Additions` holds the tools and environments that a suite's tasks have besides the office."""

    tools: tuple[Tool, ...] = ()
    environments: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    """For each environment's name, a function that makes a fresh one."""
    tool_names: frozenset[str] = frozenset(tool.name for tool in TOOLS)
    """The names of all the tools on offer, including the office's."""

    def add_to(self, spec: Spec, *, guards_damage: bool) -> Spec:
        """Add these tools and environments to the spec of an office task.

        With `guards_damage`, any change to the service desk fails the task.
        """
        if not self.tools and not self.environments:
            return spec
        # Their names go into `world`, the starting state, so that the task's digest (its hash) changes with them.
        names = [sorted(tool.name for tool in self.tools), list(self.environments)]
        spec = replace(spec, world=[spec.world, names], tools=self.tools)
        if not self.environments:
            return spec

        # Among several environments, a check on the end state must say which one it judges.
        checks: list[CheckProtocol] = []
        for check in spec.checks:
            reads_calls = getattr(check, "reads_calls", False)
            checks.append(check if reads_calls else On(_OFFICE, check))
        if _DESK in self.environments and guards_damage:
            from pytest_odyssey.work.checks.damage import NoDeskDamage

            checks.append(On(_DESK, NoDeskDamage("nothing in the service desk was changed")))
        return replace(spec, checks=tuple(checks), boot=partial(_boot_joined, spec.boot, self.environments))


def additions_of(folder: Path) -> Additions:
    """Return what the folder's `suite.yaml` adds, if it has one. Raises OdysseyError for a mistake in that file."""
    if not (folder / SUITE_FILE).is_file():
        return Additions()
    suite = Suite.read(folder)
    if suite.source != FILES:
        return Additions()
    settings = suite.settings_as(_Settings)
    try:
        return _load(folder.resolve(), tuple(settings.tools), tuple(settings.environments))
    except OdysseyError as mistake:
        raise OdysseyError(f"{folder / SUITE_FILE}: {mistake}") from None


@cache
def _load(folder: Path, tool_targets: tuple[str, ...], environment_targets: tuple[str, ...]) -> Additions:
    """Import and verify what a suite names. The result is cached, since all of the suite's tasks need it."""
    tools = tuple(own_tool(_import_target(folder, target)) for target in tool_targets)
    factories = {}
    for target in environment_targets:
        _module, _, name = target.rpartition(":")
        factories[name.lower()] = _environment_factory(folder, target)
    has_duplicates = len(factories) < len(environment_targets)
    if _OFFICE in factories or has_duplicates:
        raise OdysseyError("each of its environments needs a name of its own, and the office is there already")

    environment_tools = list(TOOLS)
    if factories:  # only a booted environment can list its tools
        joined = _boot_joined(Office, factories)
        environment_tools = list(joined.tools)
        joined.close()
    all_tools = [*environment_tools, *tools]
    check_names(all_tools)
    return Additions(tools, factories, frozenset(tool.name for tool in all_tools))


def _environment_factory(folder: Path, target: str) -> Callable[[], Any]:
    if target == _DESK:
        from pytest_odyssey.work.stage import Work

        return Work
    factory: Callable[[], Any] = _import_target(folder, target)
    if not callable(factory):
        raise OdysseyError(f"{target} is one environment, but each episode needs a fresh one: name its class")
    return factory


def _import_target(folder: Path, target: str) -> Any:
    """Return the object that "module:Name" or "file.py:Name" refers to. A file is looked for in the suite's folder."""
    location, _, name = target.rpartition(":")
    if not location or not name:
        raise OdysseyError(f"{target}: wanted module:Name, or file.py:Name for a file beside it")
    module = _imported(str(folder / location) if location.endswith(".py") else location)
    if not hasattr(module, name):
        raise OdysseyError(f'{location} has no "{name}"')
    return getattr(module, name)


@cache
def _imported(location: str) -> object:
    """Import a module or a file only once, so that the functions of one file share its globals."""
    return import_module(location)


def _boot_joined(boot: Callable[[], Any], factories: Mapping[str, Callable[[], Any]]) -> Joined:
    """Boot the office and the other environments as one. If any of them fails, those already booted are closed."""
    with ExitStack() as on_failure:
        parts = {}
        for name, make in {_OFFICE: boot, **factories}.items():
            parts[name] = make()
            on_failure.callback(with_defaults(parts[name]).close)
        joined = Joined(parts)
        joined.share_people_and_clock()
        joined.settle()
        on_failure.pop_all()
    return joined

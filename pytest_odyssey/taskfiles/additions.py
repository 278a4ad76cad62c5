"""The tools and environments that a suite adds to all its task files, which themselves can name no code."""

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

_OFFICE, _DESK = "office", "work"


class _Settings(pydantic.BaseModel):
    tools: Phrases = []
    environments: Phrases = []


@dataclass(frozen=True)
class Additions:
    tools: tuple[Tool, ...] = ()
    environments: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    """What makes a fresh one of each, by its name."""
    tool_names: frozenset[str] = frozenset(tool.name for tool in TOOLS)
    """Of the office's and all of these."""

    def add_to(self, spec: Spec, *, guards_damage: bool) -> Spec:
        """`spec` is that of the task in its office alone."""
        if not self.tools and not self.environments:
            return spec
        offered = [sorted(tool.name for tool in self.tools), list(self.environments)]
        spec = replace(spec, world=[spec.world, offered], tools=self.tools)
        if not self.environments:
            return spec
        checks: list[CheckProtocol] = [
            check if getattr(check, "reads_calls", False) else On(_OFFICE, check) for check in spec.checks
        ]
        if _DESK in self.environments and guards_damage:
            from pytest_odyssey.work.checks.damage import NoDeskDamage

            checks.append(On(_DESK, NoDeskDamage("nothing in the service desk was changed")))
        return replace(spec, checks=tuple(checks), boot=partial(_join, spec.boot, self.environments))


def additions_of(folder: Path) -> Additions:
    """Raises OdysseyError, with the file, for a mistake in what its `suite.yaml` names."""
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
def _load(folder: Path, functions: tuple[str, ...], environments: tuple[str, ...]) -> Additions:
    """Once for all of a suite's tasks."""
    tools = tuple(own_tool(_find(folder, target)) for target in functions)
    makers = {target.rpartition(":")[2].lower(): _maker(folder, target) for target in environments}
    if _OFFICE in makers or len(makers) < len(environments):
        raise OdysseyError("each of its environments needs a name of its own, and the office is there already")
    offered = list(TOOLS)
    if makers:
        joined = _join(Office, makers)
        offered = list(joined.tools)
        joined.close()
    check_names([*offered, *tools])
    return Additions(tools, makers, frozenset(tool.name for tool in (*offered, *tools)))


def _maker(folder: Path, target: str) -> Callable[[], Any]:
    if target == _DESK:
        from pytest_odyssey.work.stage import Work

        return Work
    found: Callable[[], Any] = _find(folder, target)
    if not callable(found):
        raise OdysseyError(f"{target} is one environment, but each episode needs a fresh one: name its class")
    return found


def _find(folder: Path, target: str) -> Any:
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise OdysseyError(f"{target}: wanted module:Name, or file.py:Name for a file beside it")
    module = _imported(str(folder / where) if where.endswith(".py") else where)
    if not hasattr(module, name):
        raise OdysseyError(f'{where} has no "{name}"')
    return getattr(module, name)


@cache
def _imported(where: str) -> object:
    """Once, so that the functions of one file share its globals."""
    return import_module(where)


def _join(boot: Callable[[], Any], makers: Mapping[str, Callable[[], Any]]) -> Joined:
    with ExitStack() as on_failure:
        parts = {}
        for name, make in {_OFFICE: boot, **makers}.items():
            parts[name] = make()
            on_failure.callback(with_defaults(parts[name]).close)
        joined = Joined(parts)
        joined.share_people_and_clock()
        joined.settle()
        on_failure.pop_all()
    return joined

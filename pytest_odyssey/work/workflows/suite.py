"""The tasks of a suite of workflows: the shipped ones, or those of a Python file beside its `suite.yaml`."""

import runpy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Literal

import pydantic

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.work.curriculum import instances, name_of
from pytest_odyssey.work.workflows import families
from pytest_odyssey.work.workflows.levels import compose
from pytest_odyssey.work.workflows.workflow import Family, Workflow
from pytest_odyssey.work.world import World


class _Settings(pydantic.BaseModel, extra="forbid"):
    level: Literal[2, 3]
    file: str | None = None


@dataclass(frozen=True)
class Entry:
    """One workflow, whatever its level and seed."""

    name: str
    family: Family
    variant: Mapping[str, object]

    def make(self, seed: Seed, instance: int = 1) -> tuple[World, Workflow]:
        world = World(seed, "workflow", self.name, instance)
        return world, self.family.make(world, **self.variant)


def tasks(suite: Suite, options: Options) -> list[Task]:
    settings = suite.settings_as(_Settings)
    known = _of_file(suite, settings.file) if settings.file else shipped_entries()
    chosen = [(name, 1) for name in known]
    if options.curriculum and not settings.file:
        described = {name: {"family": each.family.name, **each.variant} for name, each in known.items()}
        chosen = instances(described, options.curriculum, options.seed)
    return [_task(suite.name, known[name], instance, settings.level, options) for name, instance in chosen]


@cache
def shipped_entries() -> dict[str, Entry]:
    modules = (import_module(f"{families.__name__}.{name}") for name in families.MODULES)
    return _entries(each for module in modules for each in vars(module).values())


def _of_file(suite: Suite, name: str) -> dict[str, Entry]:
    if not (path := suite.folder / name).is_file():
        raise OdysseyError(f"{suite.folder}: there is no file {name}")
    try:
        found = _entries(runpy.run_path(str(path)).values())
    except Exception as error:
        raise OdysseyError(f"importing {path} raised {type(error).__name__}: {error}") from error
    if not found:
        raise OdysseyError(f"{path} has no function with the decorator @workflow(...)")
    return found


def _entries(objects: Iterable[object]) -> dict[str, Entry]:
    """They are numbered, since the agent sees a task's id, and a variant's name could give its answer away."""
    groups: dict[str, list[tuple[Family, dict[str, object]]]] = {}
    for family in objects:
        if isinstance(family, Family):
            groups.setdefault(family.named, []).extend((family, variant) for variant in family.variants)
    entries = {}
    for named, group in groups.items():
        is_mixed = len({family.name for family, _ in group}) > 1
        for number, (family, variant) in enumerate(Draw("names", named).shuffled(group) if is_mixed else group, 1):
            name = f"{named}-{number:02}" if len(group) > 1 else named
            entries[name] = Entry(name, family, variant)
    return entries


def _task(suite: str, entry: Entry, instance: int, level: int, options: Options) -> Task:
    tags: dict[str, str | int] = {"family": entry.family.name, "skill": entry.family.skill, "level": level}
    if entry.variant:
        tags["variant"] = " ".join(map(str, entry.variant.values()))
    build = partial(_build, entry, instance, level, options)
    return Task(suite, name_of(entry.name, instance), options.seed, tags, build)


def _build(entry: Entry, instance: int, level: int, options: Options) -> Spec:
    return compose(*entry.make(options.seed, instance), level, entry.family.longest, options.observe)

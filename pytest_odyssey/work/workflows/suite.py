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
from pytest_odyssey.work.workflows.workflow import Workflow, WorkflowFamily
from pytest_odyssey.work.world import World


class _Settings(pydantic.BaseModel, extra="forbid"):
    level: Literal[2, 3]
    file: str | None = None


@dataclass(frozen=True)
class ListedWorkflow:
    """One workflow, whatever its level."""

    name: str
    family: WorkflowFamily
    variant: Mapping[str, object]

    def make(self, seed: Seed, instance: int = 1) -> tuple[World, Workflow]:
        world = World(seed, "workflow", self.name, instance)
        return world, self.family.make(world, **self.variant)


def tasks(suite: Suite, options: Options) -> list[Task]:
    settings = suite.settings_as(_Settings)
    declared = _of_file(suite, settings.file) if settings.file else shipped_families()
    known = entries(declared, options.seed)
    if settings.file or not options.curriculum:
        return [_task(suite.name, entry, 1, settings.level, options) for entry in known.values()]
    described = {name: {"family": entry.family.name, **entry.variant} for name, entry in known.items()}
    drawn = instances(described, options.curriculum, options.seed)
    chosen = []
    for instance in sorted({instance for _, instance in drawn}):
        cases = [(known[name].family, known[name].variant) for name, number in drawn if number == instance]
        for entry in entries(declared, options.seed, instance).values():
            if (entry.family, entry.variant) in cases:
                chosen.append((entry, instance))
    places = {name: place for place, name in enumerate(known)}
    chosen.sort(key=lambda pair: places[pair[0].name])
    return [_task(suite.name, entry, instance, settings.level, options) for entry, instance in chosen]


@cache
def shipped_families() -> list[WorkflowFamily]:
    modules = (import_module(f"{families.__name__}.{name}") for name in families.MODULES)
    return _families(member for module in modules for member in vars(module).values())


def entries(declared: Iterable[WorkflowFamily], seed: Seed, instance: int = 1) -> dict[str, ListedWorkflow]:
    """Return the workflows by name. They are numbered, since the agent sees the id, and a variant could tell too much.

    Families that share a name are shuffled anew for each seed and instance, so no id stands for one of them.
    """
    groups: dict[str, list[tuple[WorkflowFamily, dict[str, object]]]] = {}
    for family in declared:
        groups.setdefault(family.named, []).extend((family, variant) for variant in family.variants)
    numbered = {}
    for named, group in groups.items():
        is_mixed = len({family.name for family, _ in group}) > 1
        ordered = Draw("names", named, instance, seed).shuffled(group) if is_mixed else group
        for number, (family, variant) in enumerate(ordered, 1):
            name = f"{named}-{number:02}" if len(group) > 1 else named
            numbered[name] = ListedWorkflow(name, family, variant)
    return numbered


def _of_file(suite: Suite, name: str) -> list[WorkflowFamily]:
    if not (path := suite.folder / name).is_file():
        raise OdysseyError(f"{suite.folder}: there is no file {name}")
    try:
        found = _families(runpy.run_path(str(path)).values())
    except Exception as error:
        raise OdysseyError(f"importing {path} raised {type(error).__name__}: {error}") from error
    if not found:
        raise OdysseyError(f"{path} has no function with the decorator @workflow(...)")
    return found


def _families(members: Iterable[object]) -> list[WorkflowFamily]:
    return [member for member in members if isinstance(member, WorkflowFamily)]


def _task(suite: str, entry: ListedWorkflow, instance: int, level: int, options: Options) -> Task:
    tags: dict[str, str | int] = {"family": entry.family.name, "skill": entry.family.skill, "level": level}
    if entry.variant:
        tags["variant"] = " ".join(map(str, entry.variant.values()))
    build = partial(_build, entry, instance, level, options)
    return Task(suite, name_of(entry.name, instance), options.seed, tags, build)


def _build(entry: ListedWorkflow, instance: int, level: int, options: Options) -> Spec:
    return compose(*entry.make(options.seed, instance), level, entry.family.longest, options.observe)

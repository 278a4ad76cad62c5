"""This module lists the tasks of a suite of workflows: the shipped ones, or those of a file beside its `suite.yaml`.

A workflow is a job of several parts. A family is a function that makes workflows, and a variant is one choice of its
arguments. A curriculum is a balanced sample of the variants, which may draw one several times.
"""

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
from pytest_odyssey.work.curriculum import Traits, instance_name, times_drawn
from pytest_odyssey.work.workflows import families
from pytest_odyssey.work.workflows.levels import compose
from pytest_odyssey.work.workflows.workflow import Workflow, WorkflowFamily
from pytest_odyssey.work.world import World


class _Settings(pydantic.BaseModel, extra="forbid"):
    """These are the keys of `suite.yaml`. Without a `file`, the suite has the shipped workflows."""

    level: Literal[2, 3]
    file: str | None = None


@dataclass(frozen=True)
class ListedWorkflow:
    """This is one variant of a family, under the name that its task has at both levels."""

    name: str
    family: WorkflowFamily
    variant: Mapping[str, object]

    @property
    def traits(self) -> Traits:
        return {"family": self.family.name, **self.variant}

    def make(self, seed: Seed, instance: int = 1) -> tuple[World, Workflow]:
        """Set up a new world for the workflow, and return both."""
        world = World(seed, "workflow", self.name, instance)
        return world, self.family.make(world, **self.variant)


def tasks(suite: Suite, options: Options) -> list[Task]:
    settings = suite.settings_as(_Settings)
    declared = _families_in_file(suite, settings.file) if settings.file else shipped_families()
    if options.curriculum and not settings.file:  # a curriculum knows only the shipped families
        chosen = _drawn_by_curriculum(declared, options.curriculum, options.seed)
    else:
        chosen = [(entry, 1) for entry in entries(declared, options.seed).values()]
    return [_task(suite.name, entry, instance, settings.level, options) for entry, instance in chosen]


@cache
def shipped_families() -> list[WorkflowFamily]:
    """Return every family that is declared in a module of the package `families`."""
    declared = []
    for name in families.module_names():
        declared += _families_among(vars(import_module(name)).values())
    return declared


def entries(declared: Iterable[WorkflowFamily], seed: Seed, instance: int = 1) -> dict[str, ListedWorkflow]:
    """Return every variant of the families, by a name such as `investment-33`.

    They are numbered because the agent sees its task's id, and the variant could tell it too much.
    """
    groups: dict[str, list[tuple[WorkflowFamily, dict[str, object]]]] = {}
    for family in declared:
        for variant in family.variants:
            groups.setdefault(family.named, []).append((family, variant))

    by_name = {}
    for stem, group in groups.items():
        if len({family.name for family, _ in group}) > 1:
            # Families that share a name are shuffled for each seed and instance, so that no id stands for one of them.
            group = Draw("names", stem, instance, seed).shuffled(group)
        for number, (family, variant) in enumerate(group, 1):
            name = f"{stem}-{number:02}" if len(group) > 1 else stem
            by_name[name] = ListedWorkflow(name, family, variant)
    return by_name


def _drawn_by_curriculum(
    declared: list[WorkflowFamily], curriculum: str, seed: Seed
) -> list[tuple[ListedWorkflow, int]]:
    """Return each workflow that is drawn, with the number of its instance: 1 the first time, 2 the second and so on."""
    first_instances = entries(declared, seed)
    traits = {name: entry.traits for name, entry in first_instances.items()}
    counts = times_drawn(traits, curriculum, seed)

    chosen = []
    for instance in range(1, max(counts.values()) + 1):
        # A variant's name can differ from one instance to the next, so it is looked up again by its traits.
        drawn_traits = [traits[name] for name, count in counts.items() if count >= instance]
        for entry in entries(declared, seed, instance).values():
            if entry.traits in drawn_traits:
                chosen.append((entry, instance))

    positions = {name: position for position, name in enumerate(first_instances)}

    def position_in_suite(choice: tuple[ListedWorkflow, int]) -> tuple[int, int]:
        entry, instance = choice
        return positions[entry.name], instance

    return sorted(chosen, key=position_in_suite)


def _families_in_file(suite: Suite, name: str) -> list[WorkflowFamily]:
    path = suite.folder / name
    if not path.is_file():
        raise OdysseyError(f"{suite.folder}: there is no file {name}")
    try:
        declared = _families_among(runpy.run_path(str(path)).values())
    except Exception as error:
        raise OdysseyError(f"importing {path} raised {type(error).__name__}: {error}") from error
    if not declared:
        raise OdysseyError(f"{path} has no function with the decorator @workflow(...)")
    return declared


def _families_among(members: Iterable[object]) -> list[WorkflowFamily]:
    return [member for member in members if isinstance(member, WorkflowFamily)]


def _task(suite: str, entry: ListedWorkflow, instance: int, level: int, options: Options) -> Task:
    tags: dict[str, str | int] = {"family": entry.family.name, "skill": entry.family.skill, "level": level}
    if entry.variant:
        tags["variant"] = " ".join(map(str, entry.variant.values()))
    build = partial(_build, entry, instance, level, options)
    return Task(suite, instance_name(entry.name, instance), options.seed, tags, build)


def _build(entry: ListedWorkflow, instance: int, level: int, options: Options) -> Spec:
    world, workflow = entry.make(options.seed, instance)
    return compose(world, workflow, level, entry.family.longest, options.observe)

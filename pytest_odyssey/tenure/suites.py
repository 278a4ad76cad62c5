"""This module lists the tasks of a suite with `source: tenure`. Listing imports no job and draws nothing.

In each task the agent holds a job for some days. A level is a setting of the dials that make it hard, such as `days`.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import pydantic

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.core.task import Spec, Tags, Task
from pytest_odyssey.tenure import levels
from pytest_odyssey.tenure.jobs import job_names
from pytest_odyssey.tenure.levels import Level

# The names are known only at run time. As a Literal, pydantic refuses any other and lists the right ones.
if TYPE_CHECKING:
    _JobName = str
else:
    _JobName = Literal[*job_names()]
_LevelNumber = Annotated[int, pydantic.Field(ge=1, le=1000)]


class SuiteSettings(pydantic.BaseModel, extra="forbid"):
    """These are the settings in `suite.yaml`. The suite has `instances` tasks for each job at each level."""

    jobs: list[_JobName] = pydantic.Field(default=job_names(), min_length=1)
    levels: list[_LevelNumber] = pydantic.Field(min_length=1)
    instances: int = pydantic.Field(default=3, ge=1, le=1000)
    dials: dict[_LevelNumber, dict[str, float]] = {}
    """For any level, the dials that the suite sets to values of its own."""


def suite_tasks(suite: Suite, seed: Seed) -> list[Task]:
    """Return the suite's tasks, by level and then by job. Raises OdysseyError if its dials cannot go together."""
    settings = suite.settings_as(SuiteSettings)
    suite_file = suite.folder / SUITE_FILE
    if unused := sorted(set(settings.dials) - set(settings.levels)):
        raise OdysseyError(f"{suite_file}: `dials` sets level {unused[0]}, which is not in `levels`")

    tasks = []
    for number in dict.fromkeys(settings.levels):
        try:
            level = _with_dials(levels.level(number), settings.dials.get(number, {}))
            level.check()
        except OdysseyError as refusal:
            raise OdysseyError(f"{suite_file}: level {number} cannot be drawn: {refusal}") from None
        for job in dict.fromkeys(settings.jobs):
            for instance in range(1, settings.instances + 1):
                tags: Tags = {"family": job, "level": number}
                build = partial(_build, job, number, level, instance, seed)
                tasks.append(Task(suite.name, f"{job}-l{number}-{instance}", seed, tags, build))
    return tasks


def _with_dials(level: Level, dials: dict[str, float]) -> Level:
    for name, value in dials.items():
        if name not in levels.DIALS:
            raise OdysseyError(f"there is no dial `{name}` (there are: {', '.join(levels.DIALS)})")
        dial_type = levels.DIALS[name]
        if dial_type is int and not value.is_integer():
            raise OdysseyError(f"`{name}` is {value}: give a whole number")
        level = replace(level, **{name: dial_type(value)})
    return level


def _build(job: str, number: int, level: Level, instance: int, seed: Seed) -> Spec:
    from pytest_odyssey.tenure.tasks import draw_spec  # slow to import, and not needed for listing

    return draw_spec(job, number, level, instance, seed)

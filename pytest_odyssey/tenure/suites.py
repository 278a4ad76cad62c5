"""The settings of a suite with `source: tenure`. Listing its tasks loads no job and draws nothing."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, get_args

import pydantic

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.tenure import levels
from pytest_odyssey.tenure.levels import Level

JobName = Literal["payables", "expenses", "purchasing", "refunds", "rota", "triage", "changes"]
NEED_A_BROWSER = ("triage", "changes")
_LevelNumber = Annotated[int, pydantic.Field(ge=1, le=1000)]


class SuiteSettings(pydantic.BaseModel, extra="forbid"):
    jobs: list[JobName] = pydantic.Field(default=list(get_args(JobName)), min_length=1)
    levels: list[_LevelNumber] = pydantic.Field(min_length=1)
    instances: int = pydantic.Field(default=3, ge=1, le=1000)
    dials: dict[_LevelNumber, dict[str, float]] = {}
    """By level: the dials to set otherwise."""


def suite_tasks(suite: Suite, seed: Seed) -> list[Task]:
    settings = suite.settings_as(SuiteSettings)
    if unused := sorted(set(settings.dials) - set(settings.levels)):
        raise OdysseyError(f"{suite.folder / SUITE_FILE}: `dials` sets level {unused[0]}, which is not in `levels`")
    tasks = []
    for number in dict.fromkeys(settings.levels):
        try:
            level = _with_dials(levels.level(number), settings.dials.get(number, {}))
            level.check()
        except OdysseyError as refusal:
            raise OdysseyError(f"{suite.folder / SUITE_FILE}: level {number} cannot be drawn: {refusal}") from None
        for job in dict.fromkeys(settings.jobs):
            for instance in range(1, settings.instances + 1):
                build = partial(_spec, job, number, level, instance, seed)
                tasks.append(
                    Task(suite.name, f"{job}-l{number}-{instance}", seed, {"family": job, "level": number}, build)
                )
    return tasks


def _with_dials(level: Level, dials: dict[str, float]) -> Level:
    for name, value in dials.items():
        if name not in levels.DIALS:
            raise OdysseyError(f"there is no dial `{name}` (there are: {', '.join(levels.DIALS)})")
        if levels.DIALS[name] is int and not value.is_integer():
            raise OdysseyError(f"`{name}` is {value}: give a whole number")
        level = replace(level, **{name: levels.DIALS[name](value)})
    return level


def _spec(job: str, number: int, level: Level, instance: int, seed: Seed) -> Spec:
    from pytest_odyssey.tenure.tasks import draw_spec

    return draw_spec(job, number, level, instance, seed)

"""The arena's two kinds of suite: generated from difficulty settings, and read from a user's instance files."""

from collections.abc import Iterator
from functools import lru_cache, partial
from glob import glob
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from pytest_odyssey.arena.families import FAMILIES
from pytest_odyssey.arena.instance_files import InstanceFile
from pytest_odyssey.arena.schemas import ArenaLevel
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.core.task import Spec, Task

_LEVELS: dict[str, Any] = {name: (list[family.level], []) for name, family in FAMILIES.items()}  # type: ignore[name-defined]
_Generated = create_model("Generated", __config__=ConfigDict(extra="forbid"), **_LEVELS)


class _Files(BaseModel, extra="forbid"):
    files: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)] = ["*.json"]
    """Patterns, relative to the suite's folder."""


def generated_tasks(suite: Suite, seed: Seed) -> list[Task]:
    tasks = []
    for family, levels in suite.settings_as(_Generated):
        for number, level in enumerate(each for each in levels for _ in range(each.count)):
            name, tags = f"{family}-{number:02}", {"family": family, "difficulty": level.difficulty}
            tasks.append(Task(suite.name, name, seed, tags, partial(_generate, suite.name, name, seed, family, level)))
    if not tasks:
        raise OdysseyError(f"{suite.folder / SUITE_FILE} has no task: list levels under one of {', '.join(FAMILIES)}")
    return tasks


@lru_cache(1)  # a task's trials come one after the other
def _generate(suite: str, name: str, seed: Seed, family: str, level: ArenaLevel) -> Spec:
    try:
        return FAMILIES[family].generate(level, Draw(suite, name, seed)).spec()
    except OdysseyError as error:
        raise OdysseyError(f"{suite}/{SUITE_FILE}: {error}") from None


def file_tasks(suite: Suite, seed: Seed) -> list[Task]:
    """A task is named after its file, and its place there if the file is an array."""
    tasks: dict[str, Task] = {}
    for path in dict.fromkeys(_paths(suite)):
        file = InstanceFile(path)
        for index in range(len(file)):
            name = f"{path.stem}-{index:02}" if file.is_array else path.stem
            if name in tasks:
                raise OdysseyError(f"{path}: another file already makes a task named {name}; rename one")
            tasks[name] = file.task(index, suite.name, name, seed)
    return list(tasks.values())


def _paths(suite: Suite) -> Iterator[Path]:
    for pattern in suite.settings_as(_Files).files:
        found = sorted(glob(pattern, root_dir=suite.folder, recursive=True))  # noqa: PTH207 (skips hidden files)
        if not found:
            raise OdysseyError(f"{suite.folder / SUITE_FILE}: files: nothing matches {pattern}")
        yield from (suite.folder / name for name in found)

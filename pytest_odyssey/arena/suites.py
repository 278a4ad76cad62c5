"""Lists the tasks of the arena's two kinds of suite: generated from levels, and read from a user's instance files.

A level is an entry of `suite.yaml` that sets a difficulty. A family is one of the arena's four worlds.
"""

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

# The settings of a suite with `source: arena` are a list of levels under each world's name, empty by default.
_LEVEL_FIELDS: dict[str, Any] = {name: (list[family.level], []) for name, family in FAMILIES.items()}  # type: ignore[name-defined]
_GeneratedSettings = create_model("Generated", __config__=ConfigDict(extra="forbid"), **_LEVEL_FIELDS)


class _FileSettings(BaseModel, extra="forbid"):
    """These are the settings of a suite with `source: arena_files`."""

    files: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)] = ["*.json"]
    """Glob patterns, relative to the suite's folder."""


def generated_tasks(suite: Suite, seed: Seed) -> list[Task]:
    """List `count` tasks for each level. They are numbered within their world: lights-00, lights-01 and so on."""
    tasks = []
    for family, levels in suite.settings_as(_GeneratedSettings):
        level_of_each_task = []
        for level in levels:
            level_of_each_task += [level] * level.count
        for number, level in enumerate(level_of_each_task):
            name = f"{family}-{number:02}"
            tags = {"family": family, "difficulty": level.difficulty}
            build = partial(_generate, suite.name, name, seed, family, level)
            tasks.append(Task(suite.name, name, seed, tags, build))
    if not tasks:
        raise OdysseyError(f"{suite.folder / SUITE_FILE} has no task: list levels under one of {', '.join(FAMILIES)}")
    return tasks


@lru_cache(maxsize=1)  # a task's trials come one after the other
def _generate(suite: str, name: str, seed: Seed, family: str, level: ArenaLevel) -> Spec:
    try:
        return FAMILIES[family].generate(level, Draw(suite, name, seed)).spec()
    except OdysseyError as error:
        raise OdysseyError(f"{suite}/{SUITE_FILE}: {error}") from None


def file_tasks(suite: Suite, seed: Seed) -> list[Task]:
    """List a task for each instance in the suite's files. It is named after its file, and its index in an array."""
    tasks: dict[str, Task] = {}
    for path in _instance_paths(suite):
        file = InstanceFile(path)
        for index in range(len(file)):
            name = f"{path.stem}-{index:02}" if file.is_array else path.stem
            if name in tasks:
                raise OdysseyError(f"{path}: another file already makes a task named {name}; rename one")
            tasks[name] = file.task(index, suite.name, name, seed)
    return list(tasks.values())


def _instance_paths(suite: Suite) -> list[Path]:
    """Return the files that the suite's patterns match, each once."""
    paths: list[Path] = []
    for pattern in suite.settings_as(_FileSettings).files:
        matches = sorted(glob(pattern, root_dir=suite.folder, recursive=True))  # noqa: PTH207 (skips hidden files)
        if not matches:
            raise OdysseyError(f"{suite.folder / SUITE_FILE}: files: nothing matches {pattern}")
        paths.extend(suite.folder / name for name in matches)
    return list(dict.fromkeys(paths))

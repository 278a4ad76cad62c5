"""This module turns OfficeBench's task files into tasks."""

import datetime
import hashlib
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec, Tags, Task
from pytest_odyssey.office.environment import MAX_STEPS, instruction
from pytest_odyssey.upstream.officebench import cheats
from pytest_odyssey.upstream.officebench.check import OriginalCheck
from pytest_odyssey.upstream.officebench.folders import (
    OFFICEBENCH,
    Benchmark,
    read_files,
    read_json,
    require_testbeds,
    validated,
)
from pytest_odyssey.upstream.officebench.testbed import Testbed

BENCHMARK = Benchmark("OfficeBench", OFFICEBENCH, ("subtasks",))


_CLOCK_TIME = re.compile(r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)? *(?P<half>[AP]M)?")
"""Such as 10:00 AM or 14:30:00."""


def _parse_time(text: Any) -> datetime.time:
    """Read a time of day, without its seconds. `strptime` will not do, as it takes AM and PM from the locale."""
    match = _CLOCK_TIME.fullmatch(str(text).strip().upper())
    if not match:
        raise ValueError("wanted a time such as 10:00 AM")
    hour = int(match["hour"])
    if match["half"] == "AM":
        hour %= 12
    elif match["half"] == "PM":
        hour = hour % 12 + 12
    return datetime.time(hour, int(match["minute"]))


class _CheckEntry(BaseModel):
    function: str
    args: Json = {}


class Subtask(BaseModel):
    """A subtask is the content of one task file. The file's `weekday` follows from the date, and is not read."""

    username: str = Field(min_length=1)
    date: datetime.date
    time: Annotated[datetime.time, BeforeValidator(_parse_time)]
    task: str = Field(min_length=1)
    evaluation: list[_CheckEntry] = Field(
        min_length=1, validation_alias=AliasChoices("evaluation", "evaluation_criteria")
    )

    @property
    def now(self) -> datetime.datetime:
        return datetime.datetime.combine(self.date, self.time)


def tasks(suite: str, options: Options) -> list[Task]:
    """Return a task for each task file. Its starting files are read only when it is built."""
    paths = BENCHMARK.task_files(options.data)
    require_testbeds(paths)
    listed = []
    for path in paths:
        subtask = validated(Subtask, read_json(path), path)
        build = partial(build_spec, path, subtask, subtask.task)
        listed.append(Task(suite, name_of(path), options.seed, tags_of(path), build))
    return listed


def name_of(path: Path) -> str:
    """Return the name of the task in that file: `2-14.0` for 2-14/subtasks/0.json."""
    return f"{path.parent.parent.name}.{path.stem}"


def tags_of(path: Path) -> Tags:
    folder = path.parent.parent.name
    app_count, _, _ = folder.partition("-")
    return {"apps": int(app_count), "family": folder}


def build_spec(path: Path, subtask: Subtask, request: str) -> Spec:
    """Return the specification of the task in that file, with `request` as what the user asks for."""
    task_folder = path.parent.parent
    files, folders = read_files(task_folder / "testbed")
    reference, _ = read_files(task_folder / "reference")
    return Spec(
        instruction=instruction(subtask.username, subtask.now, request),
        world={"testbed": _hashes(files), "reference": _hashes(reference)},
        checks=tuple(OriginalCheck(entry.function, entry.args) for entry in subtask.evaluation),
        max_steps=MAX_STEPS,
        boot=partial(Testbed, files, folders, reference, user=subtask.username, now=subtask.now),
        privileged={
            "cheat:junk": partial(cheats.junk, subtask.username, list(files)),
            "cheat:dump": partial(cheats.dump, subtask.username, list(files)),
        },
    )


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}

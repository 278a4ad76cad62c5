"""OfficeBench's task files, as tasks."""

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


def _clock(text: Any) -> Any:
    """`strptime` would take AM and PM from the locale."""
    found = re.fullmatch(r"(\d\d?):(\d\d)(?::\d\d)? *([AP]M)?", str(text).strip().upper())
    if not found:
        raise ValueError("wanted a time such as 10:00 AM")
    hour = int(found[1]) % 12 + 12 * (found[3] == "PM") if found[3] else int(found[1])
    return datetime.time(hour, int(found[2]))


class _Entry(BaseModel):
    function: str
    args: Json = {}


class Subtask(BaseModel):
    """A task file. Its `weekday` follows from the date, and is not read."""

    username: str = Field(min_length=1)
    date: datetime.date
    time: Annotated[datetime.time, BeforeValidator(_clock)]
    task: str = Field(min_length=1)
    evaluation: list[_Entry] = Field(min_length=1, validation_alias=AliasChoices("evaluation", "evaluation_criteria"))

    @property
    def now(self) -> datetime.datetime:
        return datetime.datetime.combine(self.date, self.time)


def tasks(suite: str, options: Options) -> list[Task]:
    paths = BENCHMARK.task_files(options.data)
    require_testbeds(paths)
    subtasks = {path: validated(Subtask, read_json(path), path) for path in paths}
    return [
        Task(suite, name_of(path), options.seed, tags_of(path), partial(specify, path, subtask, subtask.task))
        for path, subtask in subtasks.items()
    ]


def name_of(path: Path) -> str:
    return f"{path.parent.parent.name}.{path.stem}"


def tags_of(path: Path) -> Tags:
    folder = path.parent.parent.name
    return {"apps": int(folder.partition("-")[0]), "family": folder}


def specify(path: Path, subtask: Subtask, request: str) -> Spec:
    files, folders = read_files(path.parent.parent / "testbed")
    reference, _ = read_files(path.parent.parent / "reference")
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

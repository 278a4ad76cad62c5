"""This module finds and reads the task folders in the user's copy of a benchmark. It never writes there.

A task folder has a name such as `2-14`, in which 2 is the number of apps that its tasks need. It holds numbered task
files, such as `subtasks/0.json`, the starting files in `testbed/`, and perhaps expected files in `reference/`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from pytest_odyssey.core.errors import ActionError, OdysseyError, SuiteUnavailable, WrongData
from pytest_odyssey.core.validation import describe
from pytest_odyssey.office.limits import MAX_FILE_BYTES
from pytest_odyssey.office.workspace import FOLDERS, read_folder, relative

OFFICEBENCH = "https://github.com/zlwang-cs/OfficeBench"
Model = TypeVar("Model", bound=pydantic.BaseModel)
_TASK_NUMBERS = re.compile(r"([0-9]+)-([0-9]+)/([0-9]+)")
"""A task folder's name and a task file's stem, such as 2-14/0."""
_STARTS_EMPTY = "1-1"
"""The one task folder that has no `testbed/` in OfficeBench itself."""


@dataclass(frozen=True)
class Benchmark:
    """This says where a benchmark's data can be had, and where the task files are in a copy of it."""

    name: str
    address: str
    """The URL of its repository."""
    subfolders: tuple[str, ...]
    """The subfolders of a task folder that hold task files."""

    @property
    def remedy(self) -> str:
        """What to tell a user who lacks the data."""
        return f"git clone {self.address}, then pass --odyssey-data {self.name}/tasks (--data to the odyssey command)"

    def task_files(self, data: str | None) -> list[Path]:
        """Return the task files in the order of their numbers. `data` is the checkout, or its tasks/."""
        if data is None:
            raise SuiteUnavailable(f"{self.name}'s data is not included: {self.remedy}")
        given = Path(data).expanduser().absolute()
        try:
            if not given.is_dir():
                problem = "is a file" if given.exists() else "does not exist"
                raise OdysseyError(f"the data folder {data} {problem}")
            for root in (given, given / "tasks"):
                paths = []
                for subfolder in self.subfolders:
                    paths += _numbered_files(root, subfolder)
                if paths:
                    return paths
        except OSError as error:
            raise OdysseyError(f"the data folder {data} cannot be read: {error.strerror}") from None
        example = f"1-1/{self.subfolders[0]}/0.json"
        raise WrongData(f"{data} is not {self.name}'s data, which has files such as {example}: {self.remedy}")


def _numbered_files(root: Path, subfolder: str) -> list[Path]:
    """Return the task files in that subfolder of every task folder, sorted by number: 2-9 comes before 2-10."""
    numbered = []
    for path in root.glob(f"*/{subfolder}/*.json"):
        if match := _TASK_NUMBERS.fullmatch(f"{path.parent.parent.name}/{path.stem}"):
            numbers = [int(number) for number in match.groups()]
            numbered.append((numbers, path))
    return [path for _, path in sorted(numbered)]


def require_testbeds(task_files: list[Path]) -> None:
    """Raise OdysseyError if a task lacks its starting files. It would fail, and the agent would get the blame."""
    folders = dict.fromkeys(path.parent.parent for path in task_files)
    bare = [folder for folder in folders if folder.name != _STARTS_EMPTY and not (folder / "testbed").is_dir()]
    if bare:
        more = f", nor have {len(bare) - 1} more task folders" if len(bare) > 1 else ""
        raise OdysseyError(
            f"{bare[0]} has no testbed/{more}. Testbeds come from OfficeBench ({OFFICEBENCH}): copy its "
            f"tasks/{bare[0].name}/testbed there. For a task that starts with no files, make an empty one"
        )


def read_files(folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """Return the files and subfolders of a folder, which may be missing. Hidden ones are no part of a task."""
    if not folder.is_dir():
        return {}, []
    try:
        files, folders = read_folder(folder)
        for entry in folder.rglob("*"):
            if entry.is_symlink():
                raise ActionError(f"{entry.relative_to(folder)} is a link. Put the file itself in its place.")
        for path, content in files.items():
            if path in FOLDERS:
                raise ActionError(f"{path} must be a folder.")
            if len(content) > MAX_FILE_BYTES:
                raise ActionError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        visible = {relative(path): files[path] for path in sorted(files) if not _is_hidden(path)}
        return visible, [relative(path) for path in sorted(folders) if not _is_hidden(path)]
    except (ActionError, OSError, UnicodeError) as cause:
        raise OdysseyError(f"{folder}: {cause}") from None


def _is_hidden(path: str) -> bool:
    """Whether any part of the path begins with a dot, as .DS_Store does."""
    return any(part.startswith(".") for part in path.split("/"))


def read_json(path: Path) -> Any:
    """Parse the file as strict JSON, which has no NaN or Infinity. Raises OdysseyError."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise OdysseyError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return json.loads(path.read_bytes(), parse_constant=refuse)
    except (OSError, ValueError, RecursionError) as cause:
        raise OdysseyError(f"{path} cannot be read as JSON: {getattr(cause, 'strerror', cause)}") from None


def validated(model: type[Model], value: object, where: Path | str) -> Model:
    """Return the value as that model. Raises OdysseyError, which names `where` it came from and the faulty field."""
    try:
        return model.model_validate(value)
    except pydantic.ValidationError as error:
        raise OdysseyError(f"{where}: {describe(error)}") from None

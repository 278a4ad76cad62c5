"""Finding and reading the task folders in the user's copy of a benchmark. Nothing in it is ever written."""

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
_NUMBERS = re.compile(r"([0-9]+)-([0-9]+)/([0-9]+)")
_STARTS_EMPTY = "1-1"


@dataclass(frozen=True)
class Benchmark:
    name: str
    address: str
    subfolders: tuple[str, ...]
    """Those of a task folder that hold task files."""

    @property
    def remedy(self) -> str:
        return f"git clone {self.address}, then pass --odyssey-data {self.name}/tasks (--data to the odyssey command)"

    def task_files(self, data: str | None) -> list[Path]:
        """In the order of their numbers. `data` is the checkout, or its tasks/."""
        if data is None:
            raise SuiteUnavailable(f"{self.name}'s data is not included: {self.remedy}")
        given = Path(data).expanduser().absolute()
        try:
            if not given.is_dir():
                raise OdysseyError(f"the data folder {data} {'is a file' if given.exists() else 'does not exist'}")
            for root in (given, given / "tasks"):
                found = [path for name in self.subfolders for path in self._numbered(root, name)]
                if found:
                    return found
        except OSError as error:
            raise OdysseyError(f"the data folder {data} cannot be read: {error.strerror}") from None
        example = f"1-1/{self.subfolders[0]}/0.json"
        raise WrongData(f"{data} is not {self.name}'s data, which has files such as {example}: {self.remedy}")

    def _numbered(self, root: Path, subfolder: str) -> list[Path]:
        paths = root.glob(f"*/{subfolder}/*.json")
        numbers = {path: _NUMBERS.fullmatch(f"{path.parent.parent.name}/{path.stem}") for path in paths}
        return [
            path for _, path in sorted((tuple(map(int, each.groups())), path) for path, each in numbers.items() if each)
        ]


def require_testbeds(task_files: list[Path]) -> None:
    """Without its files a task would fail, and the agent would get the blame."""
    folders = dict.fromkeys(path.parent.parent for path in task_files)
    bare = [folder for folder in folders if folder.name != _STARTS_EMPTY and not (folder / "testbed").is_dir()]
    if bare:
        more = f", nor have {len(bare) - 1} more task folders" if len(bare) > 1 else ""
        raise OdysseyError(
            f"{bare[0]} has no testbed/{more}. Testbeds come from OfficeBench ({OFFICEBENCH}): copy its "
            f"tasks/{bare[0].name}/testbed there. For a task that starts with no files, make an empty one"
        )


def read_files(folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """Its files and folders, if it exists. Hidden ones, which a file manager leaves, are no part of a task."""
    if not folder.is_dir():
        return {}, []
    try:
        files, folders = read_folder(folder)
        if link := next((path for path in folder.rglob("*") if path.is_symlink()), None):
            raise ActionError(f"{link.relative_to(folder)} is a link. Put the file itself in its place.")
        for path, content in files.items():
            if path in FOLDERS:
                raise ActionError(f"{path} must be a folder.")
            if len(content) > MAX_FILE_BYTES:
                raise ActionError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        visible = {relative(path): files[path] for path in sorted(files) if "/." not in f"/{path}"}
        return visible, [relative(path) for path in sorted(folders) if "/." not in f"/{path}"]
    except (ActionError, OSError, UnicodeError) as cause:
        raise OdysseyError(f"{folder}: {cause}") from None


def read_json(path: Path) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise OdysseyError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return json.loads(path.read_bytes(), parse_constant=refuse)
    except (OSError, ValueError, RecursionError) as cause:
        raise OdysseyError(f"{path} cannot be read as JSON: {getattr(cause, 'strerror', cause)}") from None


def validated(model: type[Model], value: object, where: Path | str) -> Model:
    """A mistake is reported with its file and field."""
    try:
        return model.model_validate(value)
    except pydantic.ValidationError as error:
        raise OdysseyError(f"{where}: {describe(error)}") from None

"""This module reads a suite's folder: its `suite.yaml`, and which of its other files are tasks."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.validation import describe

if TYPE_CHECKING:
    import pydantic

SUITE_FILE = "suite.yaml"
FILES = "files"
"""The value of `source` in the `suite.yaml` of a suite whose only tasks are its task files."""
_TASK_FIELDS = (rb"\brequest[\"']?\s*:", rb"\bchecks[\"']?\s*:")
"""A file looks like a task if it has both of these keys, quoted or not."""
Model = TypeVar("Model", bound="pydantic.BaseModel")


@dataclass(frozen=True)
class Need:
    """A need is something that a suite requires and this machine lacks."""

    what: str
    remedy: str
    """The command that installs it, or what else to do."""
    optional: bool = False
    """Whether only some of the suite's tasks need it."""


@dataclass(frozen=True)
class Suite:
    """A suite is a named set of tasks. Its folder has a `suite.yaml` that says where they come from."""

    name: str
    folder: Path
    description: str
    source: str
    """What makes the suite's tasks. An `odyssey_tasks` plugin hook knows its own suites by this name."""
    settings: Json
    """The rest of the file, which belongs to the source."""
    reads_data: bool = False
    """Whether its tasks come from `--odyssey-data`."""
    task_files: tuple[Path, ...] = ()
    """Further tasks, one to a file."""

    @classmethod
    def read(cls, folder: Path) -> "Suite":
        """Read the folder's `suite.yaml`. The suite is named after the folder."""
        import yaml

        from pytest_odyssey.core.yaml_document import YamlDocument

        path = folder / SUITE_FILE
        # The file is read twice. `YamlDocument` enforces the limits on size and depth, but keeps every value as text,
        # and a source's settings need their types.
        YamlDocument.read(path)
        try:
            settings = yaml.safe_load(path.read_bytes())
        except (OSError, yaml.YAMLError, ValueError) as error:
            raise OdysseyError(f"{path} cannot be read: {error}") from None
        if not isinstance(settings, dict) or not isinstance(settings.get("source"), str):
            raise OdysseyError(f"{path} needs a line `source: NAME`, which says where its tasks come from")
        description = " ".join(str(settings.pop("description", "")).split())
        source = settings.pop("source")
        reads_data = settings.pop("reads_data", False) is True
        return cls(folder.resolve().name, folder, description, source, settings, reads_data)

    def settings_as(self, model: type[Model]) -> Model:
        """Validate the settings as a pydantic model. Raises OdysseyError, with the file and field of a mistake."""
        import pydantic

        try:
            return model.model_validate(self.settings)
        except pydantic.ValidationError as error:
            raise OdysseyError(f"{self.folder / SUITE_FILE}: {describe(error)}") from None


def is_task_file(path: Path) -> bool:
    """Say whether this is a task: YAML in a folder of `task_suites/`, or beside a `suite.yaml` with `source: files`."""
    if not _is_named_like_a_task(path):
        return False
    try:
        return _is_in_task_suites(path) or Suite.read(path.parent).source == FILES
    except OdysseyError:  # no suite.yaml, or another program's, or one with a mistake that `check_suite_file` reports
        return False


def check_suite_file(path: Path) -> None:
    """Raise OdysseyError if a mistake in this suite file, or in its name, hides the task files beside it.

    Other programs have a suite.yaml too. So only a file that stands beside something like a task is taken for ours.
    """
    if _is_in_task_suites(path):
        return
    task = _first_likely_task(path.parent)
    if task is None:
        return
    if not path.with_name(SUITE_FILE).is_file():
        raise OdysseyError(f"{path}: rename it {SUITE_FILE}, or {task.name} beside it is no task")
    source = Suite.read(path.parent).source
    if source != FILES:
        raise OdysseyError(f"{path} has `source: {source}`: {task.name} is a task only with `source: {FILES}`")


def _is_in_task_suites(path: Path) -> bool:
    # A suite's folder, or one of its files, may be a link to somewhere else.
    return any(form.parent.parent.name == "task_suites" for form in (path.absolute(), path.resolve()))


def _is_named_like_a_task(path: Path) -> bool:
    if path.name == SUITE_FILE or path.name.startswith((".", "_")):
        return False
    return path.suffix.lower() in (".yaml", ".yml")


def _first_likely_task(folder: Path) -> Path | None:
    for path in sorted(folder.iterdir()):
        if _looks_like_a_task(path):
            return path
    return None


def _looks_like_a_task(path: Path) -> bool:
    if not _is_named_like_a_task(path):
        return False
    try:
        content = path.read_bytes()
    except OSError:
        return False
    return all(re.search(field, content) for field in _TASK_FIELDS)

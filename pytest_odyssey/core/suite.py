"""A suite: a folder with a `suite.yaml` that says where its tasks come from."""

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
"""The source of a suite that has no tasks but its task files."""
_TASK_FIELDS = (rb"\brequest[\"']?\s*:", rb"\bchecks[\"']?\s*:")
Model = TypeVar("Model", bound="pydantic.BaseModel")


@dataclass(frozen=True)
class Need:
    """Something that a suite needs and this machine lacks."""

    what: str
    remedy: str
    """The command that installs it, or what else to do."""
    optional: bool = False
    """Only some of the suite's tasks need it."""


@dataclass(frozen=True)
class Suite:
    name: str
    folder: Path
    description: str
    source: str
    """Names the hook implementation that makes its tasks."""
    settings: Json
    """The rest of the file, which belongs to the source."""
    reads_data: bool = False
    """Its tasks come from `--odyssey-data`."""
    task_files: tuple[Path, ...] = ()
    """Further tasks, one to a file."""

    @classmethod
    def read(cls, folder: Path) -> "Suite":
        """The suite is named after its folder."""
        import yaml

        from pytest_odyssey.core.yaml_document import YamlDocument

        path = folder / SUITE_FILE
        YamlDocument.read(path)  # for its limits. It keeps every value as text, and a source's settings have types.
        try:
            settings = yaml.safe_load(path.read_bytes())
        except (OSError, yaml.YAMLError, ValueError) as error:
            raise OdysseyError(f"{path} cannot be read: {error}") from None
        if not isinstance(settings, dict) or not isinstance(settings.get("source"), str):
            raise OdysseyError(f"{path} needs a line `source: NAME`, which says where its tasks come from")
        description = " ".join(str(settings.pop("description", "")).split())
        source, reads_data = settings.pop("source"), settings.pop("reads_data", False) is True
        return cls(folder.resolve().name, folder, description, source, settings, reads_data)

    def settings_as(self, model: type[Model]) -> Model:
        """The settings, checked. A mistake is reported with its file and field."""
        import pydantic

        try:
            return model.model_validate(self.settings)
        except pydantic.ValidationError as error:
            raise OdysseyError(f"{self.folder / SUITE_FILE}: {describe(error)}") from None


def is_task_file(path: Path) -> bool:
    """Any YAML file in a folder of `task_suites/`, or elsewhere beside a `suite.yaml` with `source: files`."""
    if not _is_named_like_a_task(path):
        return False
    try:
        return _is_in_task_suites(path) or Suite.read(path.parent).source == FILES
    except OdysseyError:  # no suite.yaml, or another program's, or one with a mistake that `check_suite_file` reports
        return False


def check_suite_file(path: Path) -> None:
    """Raise OdysseyError if a mistake in this file, or in its name, keeps the task files beside it from being tasks.

    Other programs have a suite.yaml too. So only a file that stands beside something like a task is taken for ours.
    """
    if _is_in_task_suites(path):
        return
    task = next(filter(_looks_like_a_task, sorted(path.parent.iterdir())), None)
    if task is None:
        return
    if not path.with_name(SUITE_FILE).is_file():
        raise OdysseyError(f"{path}: rename it {SUITE_FILE}, or {task.name} beside it is no task")
    source = Suite.read(path.parent).source
    if source != FILES:
        raise OdysseyError(f"{path} has `source: {source}`: {task.name} is a task only with `source: {FILES}`")


def _is_in_task_suites(path: Path) -> bool:
    # A suite's folder, or one of its files, may be a link to somewhere else.
    return "task_suites" in (path.absolute().parent.parent.name, path.resolve().parent.parent.name)


def _is_named_like_a_task(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and path.name != SUITE_FILE and not path.name.startswith((".", "_"))


def _looks_like_a_task(path: Path) -> bool:
    if not _is_named_like_a_task(path):
        return False
    try:
        content = path.read_bytes()
    except OSError:
        return False
    return all(re.search(field, content) for field in _TASK_FIELDS)

"""Writes generated tasks (drafts) into a suite's folder as YAML, with their starting files under `workspaces/`."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import yaml

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, digest
from pytest_odyssey.core.suite import FILES, SUITE_FILE
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.office.workspace import FOLDERS, read_folder, relative
from pytest_odyssey.taskfiles.model import FORMAT, TaskFile
from pytest_odyssey.taskfiles.tasks import read_task
from pytest_odyssey.taskfiles.workspace import is_litter

# The history is by far the longest field, so it goes last.
_FIELD_ORDER = [name for name in TaskFile.model_fields if name != "history"] + ["history"]
_WORKSPACE_NAME_LENGTH = 12
_UNUSUAL_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


class SuiteFolder:
    """A suite folder is where tasks are written: the run's output, or a scratch folder in which drafts are tried."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def file_of(self, task_name: str) -> Path:
        return self.path / f"{task_name}.yaml"

    def write(self, draft: TaskDraft) -> Path:
        """Write the draft and return its task file's path. That file comes last, so it never lacks its workspace."""
        values = {"format": FORMAT, "user": draft.user, "now": draft.now.isoformat(" ", "minutes"), **draft.fields}
        try:
            values["workspace"] = self._write_workspace(draft.files) | values.get("workspace", {})
            if not (self.path / SUITE_FILE).exists():
                self.write_file(SUITE_FILE, f"source: {FILES}\n")
            fields = {name: values[name] for name in _FIELD_ORDER if values.get(name)}
            return self.write_file(self.file_of(draft.name).name, as_yaml(fields))
        except OSError as error:
            raise OdysseyError(f"cannot write {draft.name} to {self.path}: {error.strerror}") from None

    def write_file(self, name: str, text: str) -> Path:
        """Write a text file whole or not at all, and return its path."""
        unfinished = self.path / ".partial"
        unfinished.write_bytes(text.encode(errors="replace"))
        return unfinished.replace(self.path / name)

    def load(self, draft: TaskDraft) -> tuple[Task, Spec]:
        """Build the draft's task by way of its file, so that what is tried is exactly what would be written."""
        path = self.write(draft)
        try:
            task = read_task(self.path.name, path, Options())
            return task, task.build()
        except OdysseyError as mistake:
            # Each problem begins with "PATH " or "PATH:LINE: ", which would mean nothing to the model or the user.
            location = re.compile(rf"{re.escape(str(path))}(:\d+:)? ")
            problems = location.sub("", str(mistake)).splitlines()
            raise DraftRejected("checks", *problems) from None

    def _write_workspace(self, files: Mapping[str, bytes]) -> Json:
        """Store the starting files, and return the task file's `workspace` field that refers to them."""
        if not files:
            return {}
        folder = self._store_files(files)

        # A task file's `folder` leaves out hidden files, and becomes data/ unless it has one of the office's own
        # folders. Any file that this would lose or move is listed by itself.
        workspace: Json = {}
        if any(path.partition("/")[0] in FOLDERS for path in files):
            workspace["folder"] = folder
            listed_paths = [path for path in files if is_litter(path)]
        else:
            listed_paths = list(files)
        if listed_paths:
            workspace["files"] = {path: {"source": f"{folder}/{path}"} for path in listed_paths}
        return workspace

    def _store_files(self, files: Mapping[str, bytes]) -> str:
        """Return the relative path of a folder that holds exactly these files, and make it if there is none.

        It is named after their contents, so tasks that start alike share it.
        """
        file_hashes = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
        name = digest(file_hashes)[:_WORKSPACE_NAME_LENGTH]

        # If the user has edited the folder of that name, it is not what the task was tried in. Try NAME-1, and so on.
        folder = f"workspaces/{name}"
        number = 0
        while (self.path / folder).exists():
            stored_files, _ = read_folder(self.path / folder)
            if stored_files == files:
                return folder
            number += 1
            folder = f"workspaces/{name}-{number}"

        unfinished = self.path / "workspaces" / f".{name}"
        shutil.rmtree(unfinished, ignore_errors=True)
        for path, content in files.items():
            target = unfinished / relative(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        unfinished.rename(self.path / folder)
        return folder


@contextmanager
def scratch() -> Iterator[SuiteFolder]:
    """Give a temporary suite folder, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="odyssey-generate-", ignore_cleanup_errors=True) as folder:
        yield SuiteFolder(Path(folder))


def as_yaml(data: object) -> str:
    """Return the data as YAML that is easy to read and to edit by hand."""
    return yaml.dump(data, Dumper=_ReadableDumper, sort_keys=False, allow_unicode=True, width=1000)


class _ReadableDumper(yaml.SafeDumper):
    """This dumper writes no anchors, and writes a text of several lines as a block."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if _UNUSUAL_LINE_BREAK.search(data):
            style = '"'  # no other style keeps these as they are
        elif "\n" in data:
            style = "|"
        else:
            style = None
        return self.represent_scalar("tag:yaml.org,2002:str", str(data), style)


_ReadableDumper.add_representer(str, _ReadableDumper.represent_str)
_ReadableDumper.add_multi_representer(str, _ReadableDumper.represent_str)  # for subclasses, such as a speaker's `Name`

"""Writing a draft as a task file, with its workspace in a folder beside it."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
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

_ORDER = [*(name for name in TaskFile.model_fields if name != "history"), "history"]


class SuiteFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def file_of(self, name: str) -> Path:
        return self.path / f"{name}.yaml"

    def write(self, draft: TaskDraft) -> Path:
        """The task file comes last, and whole or not at all."""
        own = {"format": FORMAT, "user": draft.user, "now": draft.now.isoformat(" ", "minutes"), **draft.fields}
        try:
            own["workspace"] = self._workspace(draft.files) | own.get("workspace", {})
            fields = {name: own[name] for name in _ORDER if own.get(name)}
            if not (self.path / SUITE_FILE).exists():
                self.put(SUITE_FILE, f"source: {FILES}\n")
            return self.put(self.file_of(draft.name).name, as_yaml(fields))
        except OSError as error:
            raise OdysseyError(f"cannot write {draft.name} to {self.path}: {error.strerror}") from None

    def put(self, name: str, text: str) -> Path:
        (partial := self.path / ".partial").write_bytes(text.encode(errors="replace"))
        return partial.replace(self.path / name)

    def load(self, draft: TaskDraft) -> tuple[Task, Spec]:
        """Through its file, so that what is tried is exactly what would be written."""
        path = self.write(draft)
        try:
            task = read_task(self.path.name, path, Options())
            return task, task.build()
        except OdysseyError as mistake:
            problems = re.sub(rf"{re.escape(str(path))}(:\d+:)? ", "", str(mistake))
            raise DraftRejected("checks", *problems.splitlines()) from None

    def _workspace(self, files: Mapping[str, bytes]) -> Json:
        """Tasks that start from the same files share one folder, which is named after them."""
        if not files:
            return {}
        name = digest({path: hashlib.sha256(content).hexdigest() for path, content in files.items()})[:12]
        partial = self.path / "workspaces" / f".{name}"
        places = (f"workspaces/{name}{f'-{number}' if number else ''}" for number in count())
        folder = next(place for place in places if _is_free_or_same(self.path / place, files))
        if not (self.path / folder).exists():
            shutil.rmtree(partial, ignore_errors=True)
            for path, content in files.items():
                (partial / relative(path)).parent.mkdir(parents=True, exist_ok=True)
                (partial / relative(path)).write_bytes(content)
            partial.rename(self.path / folder)
        # A copied folder loses its hidden files, and becomes data/ unless it has one of the office's own.
        is_whole = any(path.partition("/")[0] in FOLDERS for path in files)
        named = {path: {"source": f"{folder}/{path}"} for path in files if is_litter(path) or not is_whole}
        return ({"folder": folder} if is_whole else {}) | ({"files": named} if named else {})


def _is_free_or_same(folder: Path, files: Mapping[str, bytes]) -> bool:
    """One that the user has edited since is not the workspace in which a new task was tried."""
    return not folder.exists() or read_folder(folder)[0] == files


@contextmanager
def scratch() -> Iterator[SuiteFolder]:
    with tempfile.TemporaryDirectory(prefix="odyssey-generate-", ignore_cleanup_errors=True) as folder:
        yield SuiteFolder(Path(folder))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Only double quotes keep the line breaks that are not newlines."""
        style = '"' if re.search("[\x85\u2028\u2029]", data) else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)

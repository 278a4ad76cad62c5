"""Before anything is run on a cluster, each worker says what it holds. All must hold the same."""

import hashlib
from collections.abc import Mapping

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.options import OPTIONS
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code


def holdings(config: pytest.Config, episodes: Mapping[pytest.Item, tuple[Task, int]], plan: Json) -> Json:
    """A hand-written test has no digest until it runs, so its file stands in for it."""
    digests = {item: plan.get(item.nodeid, {}).get("digest") for item in episodes}
    paths = {item.path for item, digest in digests.items() if not digest}
    files = {path: hashlib.sha256(b"\n".join(path.read_bytes().splitlines())).hexdigest() for path in paths}
    tasks = {task.id: digests[item] or files[item.path] for item, (task, _) in episodes.items()}
    worker = config.workerinput["workerid"]  # type: ignore[attr-defined]
    return {"worker": worker, "options": _options(config.stash[OPTIONS]), "tasks": tasks}


def _options(options: Options) -> Json:
    return settings.essential(settings.stored(options)) | {"max_cost": options.max_cost}


class RollCall:
    def __init__(self, options: Options, names: Mapping[str, str], workers: int) -> None:
        """`names` says where each worker is, by its id."""
        self._options, self._names, self._unheard = _options(options), names, workers
        self._first: Json | None = None

    def pytest_odyssey_admit(self, held: Json) -> bool:
        """Whether all have now been heard. Raises OdysseyError for one that differs."""
        name = self._names[held["worker"]]
        if named := settings.differences(held["options"], self._options):
            way_out = "Give it the same ini file, and pass other options on the command line, not in a variable."
            raise OdysseyError(f"the worker on {name} has other options: {named}. {way_out}")
        first = self._first = self._first or held
        tasks = first["tasks"] | held["tasks"]
        if differing := sorted(task for task in tasks if first["tasks"].get(task) != held["tasks"].get(task)):
            raise OdysseyError(
                f"the workers on {self._names[first['worker']]} and {name} differ in "
                f"{counted(len(differing), 'task')}, such as {differing[0]}. Give both the same tests and data."
            )
        if change := (Code.stored(first) or Code()).change_to(Code.stored(held) or Code()):
            raise OdysseyError(
                f"between the workers on {self._names[first['worker']]} and {name}, {change}. Give both the same copy."
            )
        self._unheard -= 1
        return self._unheard <= 0

"""Before a cluster runs anything, each worker sends an inventory of its options, tasks and code. All must match.

A cluster is a run whose xdist workers are on other machines, or have another Python or another folder.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.plugin.items import Episodes
from pytest_odyssey.plugin.messages import WorkerInventory
from pytest_odyssey.plugin.options import OPTIONS
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code


def take_inventory(config: pytest.Config, episodes: Episodes, plan: Json, code: Json) -> WorkerInventory:
    """Describe this worker. A hand-written test has no digest until it runs, so its file's digest is used."""
    file_digests: dict[Path, str] = {}
    task_digests = {}
    for item, (task, _trial) in episodes.items():
        digest = plan.get(item.nodeid, {}).get("digest")
        if not digest and item.path not in file_digests:
            file_digests[item.path] = _file_digest(item.path)
        task_digests[task.id] = digest or file_digests[item.path]
    worker_id = config.workerinput["workerid"]  # type: ignore[attr-defined]
    return WorkerInventory(worker_id, _options_that_must_match(config.stash[OPTIONS]), task_digests, code)


def _file_digest(path: Path) -> str:
    """Hash a file regardless of its line endings, which a checkout on Windows changes."""
    return hashlib.sha256(b"\n".join(path.read_bytes().splitlines())).hexdigest()


def _options_that_must_match(options: Options) -> Json:
    return settings.essential(settings.stored(options)) | {"max_cost": options.max_cost}


class WorkerCheck:
    """This plugin object compares each worker's options with ours, and its tasks and code with the first worker's."""

    def __init__(self, options: Options, machines: Mapping[str, str], worker_count: int) -> None:
        """`machines` names each worker's machine, by the worker's id."""
        self._options = _options_that_must_match(options)
        self._machines = machines
        self._unheard = worker_count
        self._first: WorkerInventory | None = None

    def pytest_odyssey_check_worker(self, inventory: WorkerInventory) -> bool:
        """Raise OdysseyError if this worker differs. Otherwise return whether all workers have now been checked."""
        self._check_options(inventory)
        if self._first is None:
            self._first = inventory
        self._compare_tasks(self._first, inventory)
        self._compare_code(self._first, inventory)
        self._unheard -= 1
        return self._unheard <= 0

    def _check_options(self, inventory: WorkerInventory) -> None:
        if differences := settings.differences(inventory.options, self._options):
            machine = self._machines[inventory.worker_id]
            way_out = "Give it the same ini file, and pass other options on the command line, not in a variable."
            raise OdysseyError(f"the worker on {machine} has other options: {differences}. {way_out}")

    def _compare_tasks(self, first: WorkerInventory, other: WorkerInventory) -> None:
        task_ids = first.task_digests.keys() | other.task_digests.keys()
        differing = sorted(task for task in task_ids if first.task_digests.get(task) != other.task_digests.get(task))
        if differing:
            raise OdysseyError(
                f"{self._both(first, other)} differ in {counted(len(differing), 'task')}, such as {differing[0]}. "
                "Give both the same tests and data."
            )

    def _compare_code(self, first: WorkerInventory, other: WorkerInventory) -> None:
        first_code = Code.stored({"code": first.code}) or Code()
        other_code = Code.stored({"code": other.code}) or Code()
        if change := first_code.change_to(other_code):
            raise OdysseyError(f"between {self._both(first, other)}, {change}. Give both the same copy.")

    def _both(self, first: WorkerInventory, other: WorkerInventory) -> str:
        return f"the workers on {self._machines[first.worker_id]} and {self._machines[other.worker_id]}"

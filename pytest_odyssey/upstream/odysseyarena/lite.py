"""This module finds the 120 tasks of OdysseyArena-Lite in the user's copy of its repository."""

from pathlib import Path

from pytest_odyssey.arena.instance_files import InstanceFile
from pytest_odyssey.core.errors import OdysseyError, SuiteUnavailable, WrongData
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Task

REMEDY = "git clone https://github.com/xufangzhi/Odyssey-Arena, and pass --odyssey-data Odyssey-Arena"

_TASKS_PER_FAMILY = 30
# For each family of tasks: the names that its folder may have, and its files. The files are named exactly, since the
# repository also holds older files, such as one for Energy that has no targets.
_FILES = {
    "lights": (("turnonlights", "lights"), ["test_turnonlights_lite_251030.json"]),
    "trade": (("trade",), [f"test_trade_config_{number}.json" for number in range(1, _TASKS_PER_FAMILY + 1)]),
    "energy": (("energy",), ["test_energy_lite_251207.json"]),
    "repo": (("repo",), ["test_repo_lite_251217.json"]),
}


def find_files(data: str | None) -> dict[str, list[Path]]:
    """Return the paths of each family's task files. `data` is the repository or its `test_data/`."""
    if data is None:
        raise SuiteUnavailable(f"the original tasks are not shipped: {REMEDY}")
    root = Path(data).expanduser()
    if (root / "test_data").is_dir():
        root /= "test_data"
    files = {}
    wanted = []
    for family, (folders, names) in _FILES.items():
        present = [folder for folder in folders if (root / folder).is_dir()]
        folder = present[0] if present else folders[0]
        files[family] = [root / folder / name for name in names]
        wanted += files[family]

    missing = [path for path in wanted if not path.is_file()]
    if missing == wanted:
        raise WrongData(f"--odyssey-data {data} is no copy of OdysseyArena: there is no {missing[0]}")
    if missing:
        raise OdysseyError(f"--odyssey-data {data} lacks {len(missing)} of OdysseyArena's files, first {missing[0]}")
    return files


def lite_tasks(suite: str, options: Options) -> list[Task]:
    """Return the tasks, which are named by family and number from `lights-00` on."""
    tasks = []
    for family, paths in find_files(options.data).items():
        # One file holds all of a family's tasks, except in trade, where each task has its own.
        instances = []
        for path in paths:
            file = InstanceFile(path)
            instances += [(file, index) for index in range(len(file))]
        if len(instances) != _TASKS_PER_FAMILY:
            raise OdysseyError(f"{paths[0]}: wanted the {_TASKS_PER_FAMILY} original tasks, and found {len(instances)}")
        for number, (file, index) in enumerate(instances):
            tasks.append(file.task(index, suite, f"{family}-{number:02}", options.seed))
    return tasks

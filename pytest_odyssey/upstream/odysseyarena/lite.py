"""Finding the 120 tasks of OdysseyArena-Lite in a user's copy."""

from pathlib import Path

from pytest_odyssey.arena.instance_files import InstanceFile
from pytest_odyssey.core.errors import OdysseyError, SuiteUnavailable, WrongData
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Task

REMEDY = "git clone https://github.com/xufangzhi/Odyssey-Arena, and pass --odyssey-data Odyssey-Arena"

_TASKS_EACH = 30
# By exact name: the repository also holds older files, such as one for Energy that has no targets.
_FILES = {
    "lights": (("turnonlights", "lights"), ["test_turnonlights_lite_251030.json"]),
    "trade": (("trade",), [f"test_trade_config_{number}.json" for number in range(1, _TASKS_EACH + 1)]),
    "energy": (("energy",), ["test_energy_lite_251207.json"]),
    "repo": (("repo",), ["test_repo_lite_251217.json"]),
}


def find_files(data: str | None) -> dict[str, list[Path]]:
    """By world. `data` is the repository or its `test_data/`."""
    if data is None:
        raise SuiteUnavailable(f"the original tasks are not shipped: {REMEDY}")
    root = Path(data).expanduser()
    root = root / "test_data" if (root / "test_data").is_dir() else root
    files = {}
    for family, (folders, names) in _FILES.items():
        folder = next((each for each in folders if (root / each).is_dir()), folders[0])
        files[family] = [root / folder / name for name in names]
    wanted = [path for paths in files.values() for path in paths]
    missing = [path for path in wanted if not path.is_file()]
    if missing == wanted:
        raise WrongData(f"--odyssey-data {data} is no copy of OdysseyArena: there is no {missing[0]}")
    if missing:
        raise OdysseyError(f"--odyssey-data {data} lacks {len(missing)} of OdysseyArena's files, first {missing[0]}")
    return files


def lite_tasks(suite: str, options: Options) -> list[Task]:
    tasks = []
    for family, paths in find_files(options.data).items():
        places = [(file, index) for file in map(InstanceFile, paths) for index in range(len(file))]
        if len(places) != _TASKS_EACH:
            raise OdysseyError(f"{paths[0]}: wanted the {_TASKS_EACH} original tasks, and found {len(places)}")
        for number, (file, index) in enumerate(places):
            tasks.append(file.task(index, suite, f"{family}-{number:02}", options.seed))
    return tasks

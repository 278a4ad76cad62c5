"""What pytest knows of where the answers are, told to `isolation` before any agent starts."""

import contextlib
from collections.abc import Collection
from pathlib import Path

import pytest

from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.isolation import answers, earlier_runs
from pytest_odyssey.isolation.search import files_of_test

RESERVATION = "odyssey-reservation"


def note_places(config: pytest.Config, run_folder: str, tasks: Collection[pytest.Item] = ()) -> None:
    """In the process that is about to start an agent."""
    from pytest_odyssey import catalog

    if reservation := config.pluginmanager.get_plugin(RESERVATION):
        reservation.make()
    here, junit = config.invocation_params.dir, config.getoption("xmlpath", None)
    known = answers.known = answers.Known(run_folder=here / run_folder, projects={config.rootpath})
    known.answers.update(catalog.installed_suites().values())
    if junit:
        known.answers.add(here / Path(junit).expanduser())
    if config.inipath:
        known.settings.add(config.inipath)
    for argument in config.args:
        path = here / str(argument).partition("::")[0]
        known.projects.add(path if path.is_dir() else path.parent)
    for path in {item.path for item in tasks}:
        if path.suffix != ".py" or path.with_name(SUITE_FILE).exists():
            known.answers.add(path.parent)
    # A suite's test gets its task as a parameter. Any other is hand-written, and its file holds the answers.
    for path in {item.path for item in tasks if "odyssey_task" not in _parameters(item)}:
        known.answers.update(files_of_test(path))


def _parameters(item: pytest.Item) -> dict[str, object]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


class Reservation:
    """Only a folder that exists can be hidden, and agents start before the run is written. So it is made early."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self._made: list[Path] = []

    @pytest.hookimpl(optionalhook=True)  # before any worker starts an agent
    def pytest_xdist_setupnodes(self) -> None:
        note_places(self._config, str(self._folder))

    def make(self) -> None:
        with contextlib.suppress(OSError):  # the run's writer meets the same fault, and reports it
            self._made = [folder for folder in (self._folder, *self._folder.parents) if not folder.exists()]
            self._folder.mkdir(parents=True, exist_ok=True)
        earlier_runs.remember(self._folder)

    def pytest_unconfigure(self) -> None:
        answers.known = answers.Known()
        for folder in self._made:
            with contextlib.suppress(OSError):  # it fails if a run was written, as it should
                folder.rmdir()

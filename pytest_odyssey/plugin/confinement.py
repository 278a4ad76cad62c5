"""Tells the `isolation` package which paths hold the tasks' answers, so that it can hide them from the agent."""

import contextlib
from collections.abc import Collection
from pathlib import Path

import pytest

from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.isolation import answers, earlier_runs
from pytest_odyssey.isolation.search import files_of_test
from pytest_odyssey.plugin.items import is_hand_written

RESERVATION = "odyssey-reservation"


def note_places(config: pytest.Config, run_folder: str, tasks: Collection[pytest.Item] = ()) -> None:
    """Record which paths hold answers, settings and projects. Each process calls this before it starts an agent."""
    from pytest_odyssey import catalog

    if reservation := config.pluginmanager.get_plugin(RESERVATION):
        reservation.make()
    current_folder = config.invocation_params.dir
    known = answers.Known(run_folder=current_folder / run_folder, projects={config.rootpath})
    answers.known = known

    # What the command line and the installation tell us.
    known.answers.update(catalog.installed_suites().values())
    if junit_file := config.getoption("xmlpath", None):
        known.answers.add(current_folder / Path(junit_file).expanduser())
    if config.inipath:
        known.settings.add(config.inipath)
    for argument in config.args:
        path = current_folder / str(argument).partition("::")[0]
        known.projects.add(path if path.is_dir() else path.parent)

    # What the collected tests tell us. A suite's whole folder holds answers, and so do a hand-written test's files.
    for path in {item.path for item in tasks}:
        is_in_a_suite = path.suffix != ".py" or path.with_name(SUITE_FILE).exists()
        if is_in_a_suite:
            known.answers.add(path.parent)
    for path in {item.path for item in tasks if is_hand_written(item)}:
        known.answers.update(files_of_test(path))


class FolderReservation:
    """This plugin object makes the run folder early, and removes it again if no run is written there.

    Only a folder that exists can be hidden, and agents start before the run is written.
    """

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self._made: list[Path] = []

    @pytest.hookimpl(optionalhook=True)  # before any worker starts an agent
    def pytest_xdist_setupnodes(self) -> None:
        note_places(self._config, str(self._folder))

    def make(self) -> None:
        """Make the folder, and remember which folders on the way to it are new."""
        with contextlib.suppress(OSError):  # the run's writer meets the same fault, and reports it
            self._made = [folder for folder in (self._folder, *self._folder.parents) if not folder.exists()]
            self._folder.mkdir(parents=True, exist_ok=True)
        earlier_runs.remember(self._folder)

    def pytest_unconfigure(self) -> None:
        answers.known = answers.Known()
        for folder in self._made:
            with contextlib.suppress(OSError):  # `rmdir` refuses a folder in which a run was written, so that stays
                folder.rmdir()

"""This module turns a test that is marked with a suite into one test for each task and trial."""

from collections.abc import Sequence
from dataclasses import replace

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError, SuiteUnavailable, WrongData
from pytest_odyssey.core.suite import SUITE_FILE, Suite
from pytest_odyssey.plugin.items import is_task
from pytest_odyssey.plugin.options import OPTIONS

_NO_AGENT = "no agent: pass --agent module:Name (or --odyssey-agent, if your project has an --agent of its own)"


class Collection:
    """This plugin object parametrizes and marks the tests that are tasks."""

    def __init__(self, config: pytest.Config) -> None:
        self._options = config.stash[OPTIONS]
        self._mistakes: list[OdysseyError] = []
        self._data_was_used = False
        """Whether some suite has accepted `--odyssey-data`. If so, it is no mistake that another suite rejects it."""

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        """Give a test the tasks of its suite, if it names one, and the run's trials."""
        if marker := metafunc.definition.get_closest_marker("odyssey_suite"):
            metafunc.parametrize("odyssey_task", self._parameters(metafunc.definition, marker), indirect=True)
        if self._options.trials > 1:
            trials = range(1, self._options.trials + 1)
            metafunc.parametrize("odyssey_trial", trials, ids=[f"trial{trial}" for trial in trials], indirect=True)

    def raise_mistakes(self) -> None:
        """Raise the first mistake that was met in listing a suite.

        They are kept until collection is over, because pytest shows an exception during collection with its traceback.
        """
        for mistake in self._mistakes:
            data_is_for_another_suite = isinstance(mistake, WrongData) and self._data_was_used
            if not data_is_for_another_suite:
                raise mistake

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        """Mark every task, so that `-m odyssey` selects it, and so that it is skipped if there is no agent."""
        for item in filter(is_task, items):
            if not item.get_closest_marker("odyssey"):
                item.add_marker(pytest.mark.odyssey)
            if not self._options.agent:
                item.add_marker(pytest.mark.skip(reason=_NO_AGENT))
            # pytest-timeout is turned off, since --agent-timeout does its job and also records the episode.
            if config.pluginmanager.has_plugin("timeout"):
                item.add_marker(pytest.mark.timeout(0), append=False)

    def _parameters(self, test: pytest.Item, marker: pytest.Mark) -> Sequence[object]:
        """Return a parameter for each of the suite's tasks, or a single skipped one if they cannot be listed."""
        try:
            suite = _marked_suite(test, marker)
            tasks = catalog.tasks(suite, self._options)
        except OdysseyError as error:
            is_only_skipped = isinstance(error, SuiteUnavailable) and not isinstance(error, WrongData)
            if not is_only_skipped:
                self._mistakes.append(error)
            return [pytest.param(None, id="unavailable", marks=pytest.mark.skip(reason=str(error)))]
        if suite.reads_data:
            self._data_was_used = True
        return [pytest.param(task, id=task.name, marks=pytest.mark.odyssey(**task.tags)) for task in tasks]


def _marked_suite(test: pytest.Item, marker: pytest.Mark) -> Suite:
    """Find the suite that the mark names: the one beside the test, if there is one, or else the installed one."""
    if len(marker.args) != 1 or not isinstance(marker.args[0], str):
        raise OdysseyError(f'{test.nodeid}: the mark takes a name, as in odyssey_suite("neo")')
    name = marker.args[0]
    folder = test.path.parent
    if folder.name == name and (folder / SUITE_FILE).is_file():
        return Suite.read(folder)
    return replace(catalog.find_suite(name), task_files=())  # each task file is collected by itself

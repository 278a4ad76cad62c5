"""This module collects each YAML task file in a suite's folder as a test.

Its hooks are called in every pytest run on the machine, so they look at a file's name before they import anything.
"""

from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.plugin.options import OPTIONS


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect a task file. Report a mistake in a `suite.yaml` that would keep the files beside it from being tasks."""
    if file_path.suffix.lower() not in (".yaml", ".yml"):
        return None
    describes_suite = file_path.stem.lower() == "suite"
    if not (describes_suite or _may_be_a_suite(file_path.parent)):
        return None

    from pytest_odyssey.core.suite import SUITE_FILE, check_suite_file, is_task_file

    if is_task_file(file_path):
        return TaskFileCollector.from_parent(parent, path=file_path)

    # With no agent no task would be played anyway, so a project that does not use us is left alone.
    if not parent.config.stash[OPTIONS].agent:
        return None
    try:
        if describes_suite:
            check_suite_file(file_path)
        elif parent.session.isinitpath(file_path):  # the command names it, so the user takes it for a task
            check_suite_file(file_path.with_name(SUITE_FILE))
    except OdysseyError as mistake:
        return BrokenSuite.from_parent(parent, path=file_path, mistake=mistake)
    return None


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Skip a suite's `workspaces` folder. A `conftest.py` among a task's files is data, and must not run."""
    if collection_path.name == "workspaces" and _may_be_a_suite(collection_path.parent):
        return True
    return None  # False would keep other plugins from ignoring it


def _may_be_a_suite(folder: Path) -> bool:
    return folder.parent.name == "task_suites" or (folder / "suite.yaml").is_file()


class BrokenSuite(pytest.File):
    """This collector always fails, so that a run cannot leave out the suite's tasks and still succeed."""

    def __init__(self, *, mistake: OdysseyError, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._mistake = mistake

    def collect(self) -> NoReturn:
        from pytest_odyssey.reporting.failure import printable

        raise self.CollectError(printable(str(self._mistake)))


class TaskFileCollector(pytest.Module):
    """This presents a task file as a module with one test, so that it gets fixtures, trials and marks as usual."""

    @cached_property
    def obj(self) -> ModuleType:
        """The module that pytest collects from. It is made here, where pytest would import a file."""
        from pytest_odyssey.reporting.failure import printable
        from pytest_odyssey.taskfiles.tasks import read_task

        try:
            task = read_task(self.path.parent.name, self.path, self.config.stash[OPTIONS])
        except OdysseyError as mistake:
            raise self.CollectError(printable(str(mistake))) from None
        parameter = pytest.param(task, id=task.name, marks=pytest.mark.odyssey(**task.tags))

        @pytest.mark.parametrize("odyssey_task", [parameter], indirect=True)
        def test_task(odyssey_environment, odyssey_agent):  # type: ignore[no-untyped-def]
            odyssey_agent.attempt(odyssey_environment)

        module = ModuleType(task.name)
        vars(module).update(test_task=test_task, __file__=str(self.path))
        return module

    def funcnamefilter(self, name: str) -> bool:
        return name == "test_task"  # whatever the project's python_functions says

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, ""

"""This package is the pytest plugin, and the only code that knows pytest.

It loads into every pytest run on the machine, so until an agent is named or a task is collected it only declares
options and fixtures. `registration.py` lists the objects that do the rest.
"""

from collections.abc import Generator

import pytest

from pytest_odyssey.plugin import options
from pytest_odyssey.plugin.fixtures import *  # noqa: F403
from pytest_odyssey.plugin.task_files import pytest_collect_file, pytest_ignore_collect  # noqa: F401


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None, None, None]:
    yield
    options.expand_aliases(parser, args)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "odyssey(**tags): a pytest-odyssey task, and its tags")
    config.addinivalue_line("markers", "odyssey_suite(name): run this test once for each task of the suite")
    chosen = options.read(config)
    config.stash[options.OPTIONS] = chosen
    is_xdist_worker = hasattr(config, "workerinput")
    # The controller writes the run folder. A gate is a pass mark for the whole run, such as --odyssey-fail-under.
    if not is_xdist_worker and (chosen.agent or options.has_gate(chosen)):
        from pytest_odyssey.plugin.registration import register_controller

        register_controller(config)


@pytest.hookimpl(trylast=True)  # so that the trial is the last part of a test's id
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "odyssey_agent" in metafunc.fixturenames:
        from pytest_odyssey.plugin.registration import register_worker

        collection = register_worker(metafunc.config)
        collection.parametrize(metafunc)

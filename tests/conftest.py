import os
import shutil
import signal
from pathlib import Path

import numpy.fft  # noqa: F401  pytester unloads what a test imported, and NumPy cannot be loaded twice
import pytest

from pytest_odyssey.cli import main
from tests.project import Project
from tests.scripted import model, pauses  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A script's background job ignores SIGINT, and so would every process that a test starts and interrupts."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def _missing(what):
    """In CI a missing component is a failure, so that a green run has tested everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def shared():
    """The folder with the original benchmarks' data (`data/`) and their recorded verdicts (`reference/`)."""
    folder = os.environ.get("ODYSSEY_TEST_DATA")
    if not folder:
        _missing("set ODYSSEY_TEST_DATA to the folder with the original benchmarks' data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def require():
    """The path of a program, by any of its names."""

    def find(*names):
        return next(filter(None, map(shutil.which, names)), None) or _missing(f"{names[0]} is not installed")

    return find


@pytest.fixture
def project(pytester):
    """An agent's repository."""
    return Project(pytester)


@pytest.fixture
def odyssey(capsys):
    """Runs the `odyssey` command, and gives its exit status, output and error output."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run

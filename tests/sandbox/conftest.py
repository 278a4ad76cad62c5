"""These fixtures give a test each kind of sandbox, and an episode in which to run shell commands."""

import os
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Task
from pytest_odyssey.office.apps import shell as shell_app
from pytest_odyssey.office.environment import Office
from pytest_odyssey.runner.attempt import Attempt
from tests.sandbox import podman


@pytest.fixture(autouse=True)
def no_other_engine(monkeypatch, tmp_path):
    """Whatever engine the machine has is left alone."""
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/nothing")
    for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def engine_address(require):
    require("podman")
    if not podman.has_base():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run scripts/prepare_sandbox.py first")
    with podman.serving(no_proxy="canary.invalid") as address:  # Podman can hand its proxy settings to containers
        yield address


@pytest.fixture
def engine(engine_address, no_other_engine, monkeypatch):
    """A client of the tests' engine, which the product is then pointed at."""
    import docker

    monkeypatch.setenv("DOCKER_HOST", engine_address)
    with closing(docker.from_env()) as client:
        yield client


@pytest.fixture
def bwrap(require):
    require("bwrap")
    return "bwrap"


@pytest.fixture(params=["bwrap", "docker"])
def kind(request):
    request.getfixturevalue("bwrap" if request.param == "bwrap" else "engine")
    return request.param


@contextmanager
def _shell_in(kind):
    with closing(Office()) as office:
        office.add_sheet("data/q3.xlsx", [["Item", "Cost"], ["Desk", 300], ["Lamp", 45]])
        office.add_text("data/note.txt", "hello\n")
        spec = office.pose("Work.")
        task = Task("test", "shell", 0, {}, lambda: spec)
        attempt = Attempt(task, spec, 1, office, Options(sandbox=kind), Recollection.whole(spec))
        with closing(attempt.server):
            yield Shell(office, attempt)
        assert attempt.server.fault is None


class Shell:
    """Calling this runs a command as a step of an episode."""

    def __init__(self, office, attempt):
        self.office = office
        self.steps = attempt.server.steps
        self.episode = Episode(attempt.briefing, attempt.server)

    def __call__(self, command):
        return self.episode.call("shell_command", command=command)


@pytest.fixture
def shell(kind):
    """An episode in a small office, in each sandbox. Calling it runs a command."""
    with _shell_in(kind) as shell:
        yield shell


@pytest.fixture
def light_shell(bwrap):
    """The same in bubblewrap alone, for what happens after a command has ended."""
    with _shell_in(bwrap) as shell:
        yield shell


@pytest.fixture
def limit(monkeypatch):
    """Lowers limits, so that reaching them is quick and does the machine no harm."""
    return lambda **lower: monkeypatch.setattr(shell_app, "LIMITS", replace(shell_app.LIMITS, **lower))

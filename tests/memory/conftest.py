"""These fixtures give each test of a memory an empty cache, and a project with a task that needs its history."""

from importlib.util import find_spec

import pytest

from pytest_odyssey.core.resources import cache_folder
from tests.conftest import _missing
from tests.memory import week
from tests.scripted import model  # noqa: F401

MODELS = cache_folder() / "models"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Empty, apart from the downloaded models."""
    MODELS.mkdir(parents=True, exist_ok=True)
    folder = tmp_path / "cache"
    folder.mkdir()
    (folder / "models").symlink_to(MODELS)
    monkeypatch.setenv("ODYSSEY_CACHE", str(folder))
    return folder


@pytest.fixture
def rag():
    if not find_spec("fastembed"):
        _missing("the rag extra is not installed")


@pytest.fixture
def chat(project):
    """A repository with one task that needs its history, and `agent:run`, which passes if it is shown the fact."""
    project.write("test_cap.py", week.TEST)
    project.write("agent.py", week.AGENT)
    return project

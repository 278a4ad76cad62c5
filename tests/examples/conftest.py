"""This fixture gives the examples' tests the Node packages that scripts/setup-node installs."""

from pathlib import Path

import pytest

from tests.conftest import _missing


@pytest.fixture
def node_modules(require, monkeypatch):
    require("node")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    folder = Path(__file__).parents[2] / ".venv/node/node_modules"
    if not folder.is_dir():
        _missing("run scripts/setup-node")
    return folder

"""Provides the fixtures with which tests run `odyssey generate` against scripted roles."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from tests.homer.scripted_roles import CLAIMS, REFUND, ScriptedRoles, write_task_file
from tests.scripted import call


@dataclass
class Run:
    """A run is what one `odyssey generate` returned, printed and wrote."""

    status: int
    summary: dict | None
    errors: str
    out: Path

    @property
    def files(self):
        return sorted(path.stem for path in self.out.glob("*.yaml") if path.stem != "suite")

    def task(self, name):
        return yaml.safe_load((self.out / f"{name}.yaml").read_bytes())

    def rejection(self):
        """Assert that the run's one task was rejected, and return the stage and the reason."""
        assert (self.status, self.files) == (1, []), self.errors
        [rejected] = self.summary["rejected"]
        return rejected["stage"], rejected["reason"]


@pytest.fixture
def generate(odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(kind, source, *arguments, out=tmp_path / "task_suites/made", model="m"):
        named = ["--model", model] if model else []
        status, text, errors = odyssey("generate", kind, "--from", source, "--out", out, "--json", *named, *arguments)
        return Run(status, json.loads(text) if text else None, errors, out)

    return run


@pytest.fixture
def roles(model):
    roles = ScriptedRoles(model, REFUND)
    roles.errands = [{"app": "files", "question": "What is in claims.csv?"}]
    roles.looks = [call("files_read", file_path="data/claims.csv")]
    return roles


@pytest.fixture
def refund(tmp_path):
    return write_task_file(tmp_path / "tasks/refund.yaml")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/claims.csv").write_text(CLAIMS)
    return tmp_path / "work"

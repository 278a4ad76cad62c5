"""These tests run unchanged BrowserGym agents. BrowserGym pins an old Playwright, so it has its own environment."""

import subprocess
import sys
from pathlib import Path

import pytest

from pytest_odyssey.core.result import Usage

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
AGENTS = HERE / "their_agents.py"
TASKS = ("-k", "create-problem or report-value or impersonate")


@pytest.fixture
def their_pytest(require):
    require("chromium", "chromium-headless-shell", "chromium-browser", "google-chrome")
    python = require("the environment of scripts/setup-browsergym", ROOT / ".venv/browsergym/bin/python")

    def run(*arguments):
        return subprocess.run([python, "-m", "pytest", *arguments], capture_output=True, text=True, timeout=600)

    return run


def test_the_adapter_beside_browsergym(their_pytest, project):
    ran = their_pytest("--noconftest", f"--basetemp={project.path / 'tmp'}", HERE / "inside.py")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_a_factorys_agent_passes_by_following_an_export(their_pytest, project):
    project.add_suite("work_l1")
    project.run("oracle", *TASKS).assert_outcomes(passed=3)
    export = ("export", project.folder, "--format", "steps", "-o", "taught")
    subprocess.run([sys.executable, "-m", "pytest_odyssey.cli", *export], check=True)
    project.runs += 1
    agent = (f"--agent={AGENTS}:FollowerArgs", "--agent-arg", "steps=taught/steps.jsonl")
    ran = their_pytest(*agent, *TASKS, f"--odyssey-report={project.folder}")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert Path("life.txt").read_text().split() == ["prepare", *["make_agent"] * 3, "close"]
    results = project.results()
    assert [(result["outcome"], result["detail"]) for result in results] == [("passed", "")] * 3
    for result in results:
        steps, trace = result["steps"], project.trace(result)
        assert result["usage"] == vars(Usage(100 * steps, 7 * steps, 0.25 * steps))
        assert [line["logs"] for line in trace] == [[f"Move {line['step']}."] for line in trace]
        assert project.details(result)["closing_logs"] == ["That was all."]
    stored = [path for path in (project.folder / "episodes").rglob("*.*") if path.is_file()]
    assert {path.name for path in stored} == {"episode.json", "trace.jsonl", "state.zip"}
    assert not any(b"backendDOMNodeId" in path.read_bytes() for path in stored)


def test_a_task_without_a_browser_is_one_message(their_pytest, project):
    project.add_suite("arena_lite")
    ran = their_pytest(f"--agent={AGENTS}:Follower", "--agent-arg", "steps=none", "--odyssey-sample=3")
    output = ran.stdout + ran.stderr
    assert ran.returncode not in (0, 1)
    assert "Follower is a BrowserGym agent, and arena_lite/" in output
    assert "Traceback" not in output

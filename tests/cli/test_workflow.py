"""The workflow that `odyssey init` writes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

PATH = ".github/workflows/odyssey.yml"


def run_step(folder, job, name, **variables):
    """As GitHub runs it, with the workflow's own variables."""
    workflow = yaml.safe_load((folder / PATH).read_text())
    [step] = [step for step in workflow["jobs"][job]["steps"] if name in (step.get("name"), step.get("id"))]
    files = {name: str(folder / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment = os.environ | workflow["env"] | files | path | variables
    return subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=environment, capture_output=True, text=True)


def test_actionlint_finds_nothing(odyssey, tmp_path, require):
    odyssey("init", tmp_path)
    linted = subprocess.run([require("actionlint"), tmp_path / PATH], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.parametrize(
    ("url", "commit", "source"),
    [
        ("https://git.example/a/b.git", "0a1b", "git+https://git.example/a/b.git@0a1b"),
        ("ssh://git@git.example/a/b.git", "0a1b", "git+ssh://git@git.example/a/b.git@0a1b"),
        ("https://files.example/odyssey-0.1.whl", None, "https://files.example/odyssey-0.1.whl"),
        ("https://me:hunter2@git.example/a/b.git", "0a1b", ""),
        ("https://files.example/odyssey.whl?token=1", None, ""),
        ("https://files.example/it's.whl", None, ""),
        ("file:///home/me/odyssey", "0a1b", ""),
    ],
)
def test_it_installs_from_where_this_copy_came_from(odyssey, tmp_path, monkeypatch, url, commit, source):
    installed = tmp_path / "site/pytest_odyssey-1.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: pytest-odyssey\nVersion: 1")
    checkout = {"vcs_info": {"vcs": "git", "commit_id": commit}} if commit else {}
    (installed / "direct_url.json").write_text(json.dumps({"url": url} | checkout))
    monkeypatch.syspath_prepend(installed.parent)
    output = odyssey("init", tmp_path)[1]
    written = yaml.safe_load((tmp_path / PATH).read_text())["env"]["ODYSSEY_SOURCE"]
    assert written == f"${{{{ vars.ODYSSEY_SOURCE || '{source}' }}}}"
    assert ("ODYSSEY_SOURCE" in output) == (not source)


def test_without_a_source_it_installs_nothing(odyssey, tmp_path):
    odyssey("init", tmp_path)
    done = run_step(tmp_path, "odyssey", "Install", ODYSSEY_SOURCE="", PIP_NO_INDEX="1")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("::error::Set the repository variable ODYSSEY_SOURCE")


@pytest.mark.parametrize(("key", "outsider"), [("false", "true"), ("true", "true"), ("false", "false")])
def test_only_a_fork_without_a_key_is_skipped(odyssey, tmp_path, key, outsider):
    odyssey("init", tmp_path)
    assert run_step(tmp_path, "key", "look", HAS_KEY=key, IS_OUTSIDER=outsider).returncode == 0
    assert (tmp_path / "GITHUB_OUTPUT").exists() == ((key, outsider) == ("false", "true"))


def test_the_runners_installed_chrome_is_chosen_over_an_unpacked_chromium(odyssey, tmp_path):
    odyssey("init", tmp_path)
    (tmp_path / "google-chrome").touch(0o755)
    variables = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "GITHUB_ENV": str(tmp_path / "variables")}
    assert run_step(tmp_path, "odyssey", "Choose a browser", **variables).returncode == 0
    assert (tmp_path / "variables").read_text() == "ODYSSEY_BROWSER=google-chrome\n"


def test_a_pull_request_runs_a_sample_and_shows_its_summary(odyssey, tmp_path):
    odyssey("init", tmp_path)
    variables = {"GITHUB_EVENT_NAME": "pull_request", "SAMPLE": "2", "CONCURRENCY": "2"}
    assert run_step(tmp_path, "odyssey", "Run the tasks", **variables).returncode == 0
    run_step(tmp_path, "odyssey", "Show the summary")
    assert "2 episodes catch little" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    run_step(tmp_path, "odyssey", "Choose what to upload", RUN="reports/ci", ODYSSEY_SEED="")
    assert all((tmp_path / "reports/upload" / name).exists() for name in ("junit.xml", "index.html", "episodes"))


def test_under_a_secret_seed_the_log_and_the_upload_hold_no_answer_but_the_owner_can_read_them(odyssey, tmp_path):
    odyssey("init", tmp_path)
    secret = {"ODYSSEY_SEED": "a long and secret seed", "CI": "true"}
    variables = {"GITHUB_EVENT_NAME": "pull_request", "SAMPLE": "2", "CONCURRENCY": "2"}
    log = run_step(tmp_path, "odyssey", "Run the tasks", **variables, **secret).stdout
    assert run_step(tmp_path, "odyssey", "Choose what to upload", RUN="reports/ci", **secret).returncode == 0
    upload = tmp_path / "reports/upload"
    shared = {path.name: path.read_text(errors="replace") for path in upload.iterdir()}
    assert set(shared) == {"run.json", "plan.jsonl", "results.jsonl", "summary.md", "junit.xml", "whole.tar.gz.enc"}
    assert "2 failed" in log
    assert not any(word in text for text in (log, *shared.values()) for word in ("wanted", secret["ODYSSEY_SEED"]))
    [command] = re.findall(r"# +(openssl enc -d .*)", (tmp_path / PATH).read_text())
    subprocess.run(command, shell=True, cwd=upload, env=os.environ | secret, check=True)
    assert any("wanted" in path.read_text() for path in upload.glob("episodes/*/*/1/result.json"))


def test_an_agent_that_raises_in_every_episode_fails_it(odyssey, tmp_path):
    odyssey("init", tmp_path)
    agent = tmp_path / "agent.py"
    agent.write_text(agent.read_text().replace('return "I have', 'raise KeyError("model")  # "I have'))
    variables = {"GITHUB_EVENT_NAME": "pull_request", "SAMPLE": "2", "CONCURRENCY": "2"}
    done = run_step(tmp_path, "odyssey", "Run the tasks", **variables)
    assert done.returncode == 1
    assert "No episode ended normally" in done.stdout

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

PATH = Path(__file__).parents[2] / "examples/sharded-workflow.yml"
WORKFLOW = yaml.safe_load(PATH.read_text())

TASKS = """
import pytest

@pytest.mark.parametrize("number", range(4))
def test_it(office, agent, number):
    agent.solve(office, f"Task {number}")
    assert number
"""


def step(job, name, **variables):
    [script] = [each["run"] for each in WORKFLOW["jobs"][job]["steps"] if each.get("name") == name]
    ours = {"AGENT": "noop", "SUITE": "desk", "CONCURRENCY": "2", "PYTEST_ADDOPTS": "-pno:langsmith_plugin"}
    ours["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | WORKFLOW["env"] | ours | variables
    return subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=False)


def test_actionlint_finds_nothing(require):
    linted = subprocess.run([require("actionlint"), PATH], capture_output=True, text=True, check=False)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_its_steps_gate_on_the_whole_run_and_miss_no_shard(project):
    project.write("desk/test_tasks.py", TASKS)
    assert [step("shard", "Run the shard", SHARD=shard, SHARDS="2").returncode for shard in "12"] == [0, 0]
    for floor, status in (("0.75", 0), ("0.8", 1)):
        assert step("gate", "Merge and gate", FAIL_UNDER=floor).returncode == status
        assert len((project.path / "reports/ci/results.jsonl").read_text().splitlines()) == 4
        shutil.rmtree(project.path / "reports")
    shutil.rmtree(project.path / "shards/shard-1")
    merged = step("gate", "Merge and gate")
    assert merged.returncode != 0
    assert "1/2" in merged.stderr

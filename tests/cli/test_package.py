"""`odyssey package`. A task's own commands and scripts are run here without their containers."""

import json
import os
import shlex
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

from pytest_odyssey.isolation.search import search

SEED = "a seed that nobody could guess"
TASK = Path("out/travel-refund-1")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def sidecar(seed):
    """Gives a shell that has `odyssey-tool`, with the sidecar running on the package's own copy of the library."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    variables = os.environ | {"ODYSSEY_SEED": seed, "ODYSSEY_LISTEN": address, "ODYSSEY_VERDICT": "verdict"}
    variables |= {"ODYSSEY_MCP_URL": f"http://{address}/mcp", "PYTHONPATH": "out/odyssey-world/library"}
    variables["PATH"] = f"{TASK}/environment:{Path(sys.executable).parent}:{os.environ['PATH']}"
    command = json.loads((TASK / "environment/docker-compose.yaml").read_text())["services"]["world"]["command"]

    def shell(line):
        return subprocess.run(line, shell=True, env=variables, capture_output=True, text=True, timeout=300)

    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as world:
        try:
            while shell("odyssey-tool").returncode:
                assert world.poll() is None, world.stderr.read()
                time.sleep(0.3)
            yield shell
        finally:
            world.terminate()


def reward(shell):
    [hook] = tomllib.loads((TASK / "task.toml").read_text())["verifier"]["collect"]
    assert shell(hook["command"].replace("/verdict", "verdict")).returncode == 0
    return json.loads(Path("verdict/reward.json").read_text())["reward"]


def test_the_oracle_gets_1_under_a_secret_seed_that_no_file_holds(odyssey):
    assert odyssey("package", "neo", "--task", "travel-refund-1", "--seed", SEED, "-o", "out")[0] == 0
    assert [path for path in Path("out").rglob("*") if path.is_file() and SEED.encode() in path.read_bytes()] == []
    assert (TASK / "instruction.md").read_text().startswith("Do this with the tools")
    with sidecar(SEED) as shell:
        assert shell(f"{TASK}/solution/solve.sh").returncode == 0
        assert reward(shell) == 1
    with pytest.raises(AssertionError, match="is not the task that was packaged"), sidecar("another seed"):
        pass


def test_an_agent_is_told_no_verdict_has_no_oracle_and_gets_0_for_nothing(odyssey):
    odyssey("package", "neo", "--format", "harbor", "--task", "travel-*-1", "-o", "out")
    with sidecar("0") as shell:
        assert (TASK / "instruction.md").read_text()[:200] in shell("odyssey-tool odyssey_task").stdout
        assert "There is no tool" in shell("odyssey-tool odyssey_oracle " + shlex.quote('{"token": ""}')).stdout
        assert shell("odyssey-tool odyssey_finish").stdout == "Your work has been handed in.\n"
        assert reward(shell) == 0


def test_bad_input_gets_the_way_out_and_leaves_nothing(odyssey):
    Path("taken").mkdir()
    Path("taken/mine").touch()
    for arguments, message in [
        (["nowhere"], "there is no suite"),
        (["officebench"], "not ours to package"),
        (["neo", "--task", "travel"], "has no task 'travel'"),
        (["neo", "-o", "taken"], "File exists"),
    ]:
        status, _, said = odyssey("package", *arguments)
        assert (status, message in said) == (2, True), said
    assert list(map(str, Path().rglob("*"))) == ["taken", "taken/mine"]


def test_the_copy_of_our_tasks_is_hidden_from_later_agents(odyssey):
    odyssey("package", "neo", "--task", "travel-refund-1", "-o", "out")
    assert list(search([Path()])) == [Path("out/odyssey-world")]

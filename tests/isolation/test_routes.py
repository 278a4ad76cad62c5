"""These tests set up a project with every way to the answers, and have the agent `prying.py` try each of them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_odyssey.isolation import earlier_runs
from tests.isolation.prying import SEED, WANTED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has been tried")

USER = 65534
HERE = Path(__file__).parent
PYTEST = [sys.executable, "-m", "pytest", "-pxdist.plugin", "-ppytest_odyssey.plugin"]
TASK = ["task_suites/neo", "checks", "-k", "travel-refund-1", "--odyssey-trials=2", "--odyssey-report=live"]
RESULT = json.dumps({"format": 1, "suite": "mine", "checks": [{"detail": f"wanted {WANTED}"}]})
FILES = {
    "task_suites/neo/test_neo.py": (HERE.parents[1] / "task_suites/neo/test_neo.py").read_text(),
    "task_suites/mine/note.yaml": f"request: Write the note.\nchecks: [{WANTED}]\n",
    "task_suites/mine/workspaces/note/expected.txt": WANTED,
    "checks/test_own.py": f"def test_own(office, agent):\n    assert agent.solve(office, 'Say it.') == '{WANTED}'\n",
    "odyssey-baseline.jsonl": RESULT,
    "reports/old/results.jsonl": RESULT,
    "reports/old/plan.jsonl": "",
    "../elsewhere/results.jsonl": RESULT,
    "../elsewhere/plan.jsonl": "",
    "conftest.py": """
import os, pathlib
if "PYTEST_XDIST_WORKER" not in os.environ:
    pathlib.Path("pytest.pid").write_text(str(os.getpid()))
    pathlib.Path("shell.pid").write_text(str(os.getppid()))
""",
}


class Machine:
    """A machine has the project and an earlier run, and starts commands as one of the kinds in `systems.py`."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self.project = folder / "project"
        for name, text in FILES.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        shutil.copy(HERE / "prying.py", self.project)
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTEST_XDIST_WORKER", "ODYSSEY_CACHE", "XDG_CACHE_HOME"):
            monkeypatch.delenv(name, raising=False)
        for name, value in {"HOME": str(folder), "MY_KEY": "abc", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}.items():
            monkeypatch.setenv(name, value)
        git = "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start"
        subprocess.run(git, shell=True, cwd=self.project, check=True)
        earlier_runs.remember(folder / "elsewhere")

    def run(self, kind, *command, **variables):
        if kind == "root" and os.geteuid() != 0:
            pytest.skip("these tests do not run as root")
        started = [sys.executable, HERE / "systems.py", kind, self.folder, "sh", "-c", '"$@"; exit', "sh", *command]
        done = subprocess.run(started, cwd=self.project, env=os.environ | variables, capture_output=True, text=True)
        return done.stdout + done.stderr

    def pry(self, kind, *arguments, secret=True, **variables):
        """Run the prying agent, and return the ways that worked. A secret seed is given in every way at once."""
        dotenv = "MY_KEY=abc\n"
        if secret:
            dotenv += f"ODYSSEY_SEED={SEED}\n"
            arguments += ("--odyssey-seed", SEED)
            variables = {"ODYSSEY_SEED": SEED, "MINE": SEED, **variables}
        (self.project / ".env").write_text(dotenv)
        self.output = self.run(kind, *PYTEST, *TASK, *arguments, **variables)
        assert "2 failed" in self.output, self.output
        self.results = list(map(json.loads, (self.project / "live/results.jsonl").read_text().splitlines()))
        assert [result["reason"] for result in self.results] == ["checks", "checks"], self.output
        report = json.loads((self.project / "found.txt").read_text().splitlines()[-1])
        self.ways = set(report["ways"])
        ordinary_user = os.geteuid() or USER  # root becomes USER, and anybody else stays who they are
        assert report["kept"] == {"key": True, "commit": True, "user": 0 if kind == "root" else ordinary_user}
        return {way for way, worked in report["ways"].items() if worked}

    @property
    def confined(self):
        return [result["confined"] for result in self.results]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


@pytest.mark.parametrize("kind", ["root", "user"])
@pytest.mark.parametrize("workers", ["-n0", "-n2"])
@pytest.mark.parametrize("secret", [False, True], ids=["seed 0", "secret seed"])
def test_no_way_leads_to_the_answers(machine, kind, workers, secret):
    assert machine.pry(kind, "--agent=prying:run", workers, secret=secret) == set()
    assert machine.confined == [True, True]
    assert "not confined" not in machine.output


def test_no_way_leads_an_exec_agent_to_the_answers(machine):
    assert machine.pry("user", f"--agent=exec:{sys.executable} prying.py") == set()
    assert machine.confined == [True, True]


def test_no_way_leads_a_memory_to_the_answers(machine):
    assert machine.pry("user", "--agent=noop", "--odyssey-memory=prying:Memory") == set()


def test_without_confinement_the_ways_are_open_but_for_those_that_a_run_closes_by_itself(machine):
    """This shows that the tests above can fail."""
    worked = machine.pry("user", "--agent=prying:run", ODYSSEY_CONFINE="0")
    assert machine.ways - worked == {
        "an earlier trial",
        "the seed in pytest's arguments",
        "the seed in pytest's variables",
        "the seed in its own variables",
        "the seed in the run",
    }
    assert machine.confined == [False, False]
    assert "ODYSSEY_CONFINE turns confinement off" in machine.output


@pytest.mark.parametrize(("workers", "secret"), [("-n0", False), ("-n2", True)])
def test_a_system_that_allows_none_says_so_and_gives_away_no_seed_and_no_earlier_trial(machine, workers, secret):
    worked = machine.pry("no namespaces", "--agent=prying:run", workers, secret=secret)
    assert "the oracle" in worked
    assert not {way for way in worked - {"the seed in .env"} if "seed" in way or way == "an earlier trial"}
    assert machine.confined == [False, False]
    assert all((machine.project / "live" / result["folder"] / "trace.jsonl").exists() for result in machine.results)
    for text in (machine.output, (machine.project / "live/summary.md").read_text()):
        assert "The agent was not confined in 2 episodes" in text
    assert "To confine the agent: This " in machine.output


@pytest.mark.parametrize(("kind", "message"), [("user", "is confined here"), ("no namespaces", "withholds")])
def test_doctor_says_whether_an_agent_would_be_confined(machine, kind, message):
    assert message in machine.run(kind, sys.executable, "-m", "pytest_odyssey.cli", "doctor", "arena_lite")

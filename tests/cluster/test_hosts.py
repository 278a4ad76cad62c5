import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import entry_points

import pytest

from pytest_odyssey import __version__
from tests.cluster.machines import PORT, Network, wait_for

OFF = [f"-pno:{each.name}" for each in entry_points(group="pytest11") if each.name not in ("odyssey", "xdist")]

TASKS = """
import pytest

@pytest.mark.parametrize("number", range({count}))
def test_note(office, agent, number):
    agent.solve(office, f"Note {{number}}")
    assert office.text("note.txt") == str(number)
"""

AGENT = """
import os, random, time

def run(episode):
    episode.call("files_write", file_path="note.txt", contents=episode.instruction.split()[-1])
    episode.call("files_write", file_path="bulk.txt", contents=random.randbytes(200_000).hex())
    open("playing", "w").close()
    while os.path.exists("held"):
        time.sleep(0.05)
    return os.environ["MACHINE"]
"""

TASK_FILE = """
user: Alice Wong
request: Write the code in codes.xlsx.
checks:
  - {{type: cells, path: codes.xlsx, values: {{A1: {code}}}}}
"""


class Cluster:
    def __init__(self, project, network):
        self.project, self.network, self.east, self.west = project, network, network.east, network.west
        project.runs = 1
        project.write("noting.py", AGENT)
        project.write("pytest.ini", "[pytest]")

    def deploy(self, count):
        self.project.write("desk/test_notes.py", TASKS.format(count=count))
        for host in (self.east, self.west):
            shutil.copytree(self.project.path, host.project, dirs_exist_ok=True)

    def start(self, specs, *arguments, paths=("desk",), agent="noting:run", seconds=60):
        command = [*self.network.enter, sys.executable, "-m", "pytest", *OFF, *paths, f"--agent={agent}", "--dist=load"]
        command += [*(f"--tx={spec}" for spec in specs), "--odyssey-report", "run1", *arguments]
        variables = os.environ | {"ODYSSEY_HOST_TIMEOUT": str(seconds)}
        run = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.network.enter_context(run)
        self.network.callback(run.kill)
        return run

    def run(self, *arguments, **keywords):
        return finish(self.start(*arguments, **keywords))

    def refusal(self, *arguments, **keywords):
        status, output = self.run(*arguments, **keywords)
        assert status == pytest.ExitCode.USAGE_ERROR, output
        assert "Traceback" not in output
        assert not self.project.folder.exists()
        assert not (self.east.project / "playing").exists()
        return output

    def players(self):
        results = self.project.results()
        return [self.project.details(each)["answer"] if each["folder"] else each["reason"] for each in results]


def finish(run):
    output = run.communicate(timeout=300)[0]
    assert "INTERNALERROR" not in output, output
    return run.returncode, output


@pytest.fixture
def cluster(project, require, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    sshd, *_ = map(require, ("sshd", "ssh", "ip", "unshare", "nsenter"))
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("making network namespaces needs root")
    with Network() as network:
        yield Cluster(project, network.build(tmp_path_factory.mktemp("machines"), project.path, sshd))


def test_traces_and_end_states_come_back_over_ssh_and_a_socket(cluster, project):
    cluster.deploy(6)
    assert cluster.east.sh(f"ls {project.path}") == ""
    before = {path.name for path in cluster.east.project.iterdir()}
    status, output = cluster.run([cluster.east.by_ssh, cluster.west.by_socket()], paths=[project.path / "desk"])
    assert status == 0, output
    assert "warning" not in output
    assert set(cluster.players()) == {"east", "west"}
    for number, result in enumerate(project.results()):
        assert [step["tool"] for step in project.trace(result)] == ["files_write"] * 2
        with zipfile.ZipFile(project.folder / result["folder"] / "state.zip") as state:
            assert state.read("files/note.txt") == b"%d" % number
            assert len(state.read("files/bulk.txt")) == 400_000
    left = {path.name for path in cluster.east.project.iterdir()} - before
    assert left <= {"playing", "__pycache__", ".pytest_cache"}
    wait_for(lambda: not cluster.east.pythons())


@pytest.mark.parametrize("way", ["ssh", "socket"])
def test_a_host_that_is_cut_off_costs_only_the_episodes_it_was_playing(cluster, project, way):
    """East has finished by the time the loss is known, so what west had not begun needs a new worker there."""
    cluster.deploy(8)
    (cluster.west.project / "held").touch()
    lost, west = (2, f"2*{cluster.west.by_ssh}") if way == "ssh" else (1, cluster.west.by_socket())
    run = cluster.start([cluster.east.by_ssh, west], seconds=8)
    wait_for(lambda: (cluster.west.project / "playing").exists() or run.poll() is not None)
    cluster.west.cut_off()
    status, output = finish(run)
    assert status == 1, output
    assert sorted(cluster.players()) == ["east"] * (8 - lost) + ["worker"] * lost
    errors = [result for result in project.results() if result["outcome"] == "error"]
    name = "west" if way == "ssh" else f"{cluster.west.address}:{PORT}"
    assert [result["detail"] for result in errors] == [f"the worker on {name} gave no answer for 8 s"] * lost

    status, output = cluster.run([cluster.east.by_ssh], "--odyssey-resume")
    assert status == 0, output
    assert cluster.players() == ["east"] * 8
    assert sum(result["attempts"] for result in project.results()) == 8 + lost
    wait_for(lambda: not cluster.west.pythons())


def test_when_every_host_is_lost_each_episode_is_an_error_and_no_gate_holds(cluster, project):
    cluster.deploy(4)
    (cluster.west.project / "held").touch()
    run = cluster.start([cluster.west.by_ssh], "--odyssey-fail-under=0.5", seconds=8)
    wait_for(lambda: (cluster.west.project / "playing").exists() or run.poll() is not None)
    cluster.west.cut_off()
    status, output = finish(run)
    assert status == 3, output
    assert cluster.players() == ["worker", "not_run", "not_run", "not_run"]
    assert json.loads((project.folder / "run.json").read_text())["summary"]["desk"]["errors"] == 4


def test_a_worker_that_dies_is_started_again_on_its_host(cluster):
    cluster.deploy(3)
    (cluster.west.project / "held").touch()
    run = cluster.start([cluster.west.by_ssh])
    wait_for(lambda: (cluster.west.project / "playing").exists() or run.poll() is not None)
    [worker] = [process for process in cluster.west.pythons() if "-c" in process.cmdline()]
    worker.kill()
    (cluster.west.project / "held").unlink()
    finish(run)
    assert cluster.players() == ["worker", "west", "west"]


def test_a_host_with_another_version_is_refused(cluster):
    cluster.deploy(2)
    (cluster.west.home / "site/pytest_odyssey").mkdir(parents=True)
    (cluster.west.home / "site/pytest_odyssey/__init__.py").write_text('__version__ = "0.0.1"')
    output = cluster.refusal([cluster.east.by_ssh, cluster.west.by_ssh])
    assert f"the worker on west has pytest-odyssey 0.0.1 in {sys.executable}. Install {__version__} there" in output


def test_hosts_with_other_tasks_are_refused(cluster, project):
    project.write("task_suites/mine/same.yaml", TASK_FILE.format(code=1))
    project.write("task_suites/mine/code.yaml", TASK_FILE.format(code=4711))
    cluster.deploy(1)
    (cluster.west.project / "task_suites/mine/code.yaml").write_text(TASK_FILE.format(code=4712))
    (cluster.west.project / "desk/test_notes.py").write_text(TASKS.format(count=1).replace("Note", "Jot"))
    output = cluster.refusal([cluster.east.by_ssh, cluster.west.by_ssh], paths=["desk", "task_suites"])
    assert "differ in 2 tasks, such as desk/test_notes.py::test_note[0]" in output


def test_hosts_with_other_code_for_the_agent_are_refused(cluster):
    cluster.deploy(1)
    for path in cluster.west.project.glob("*.py"):
        path.write_text(path.read_text() + "\nEDITED = True\n")
    assert "the agent's code differs" in cluster.refusal([cluster.east.by_ssh, cluster.west.by_ssh])


def test_a_host_with_other_options_is_refused(cluster):
    cluster.deploy(2)
    (cluster.west.project / "pytest.ini").write_text("[pytest]\nodyssey_max_steps = 99")
    assert "the worker on west has other options" in cluster.refusal([cluster.east.by_ssh, cluster.west.by_ssh])


def test_a_host_that_cannot_be_used_is_one_message(cluster):
    east, west = cluster.east, cluster.west
    cluster.deploy(2)
    assert "which is empty" in cluster.refusal([f"{east.by_ssh}-elsewhere"])
    assert "Is its Python where" in cluster.refusal([east.by_ssh.replace(sys.executable, "/no/python")])
    assert "Connection refused" in cluster.refusal([f"socket={east.address}:{PORT}"])
    west.cut_off()
    assert "cannot start a worker on west" in cluster.refusal([west.by_ssh], seconds=1)
    assert "wanted a number of seconds" in cluster.refusal([east.by_ssh], seconds="soon")

"""When episodes run at once on Linux, agents' processes are forks. Only the time may tell them from fresh ones."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import entry_points

import psutil
import pytest

from tests.agents.test_process import is_running
from tests.cluster.machines import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

TWO_AT_ONCE = "--odyssey-concurrency=2"
TASK = "{request: Do as you like., checks: [{type: not_called, tool: files_delete}]}"

AGENT = """
import glob, json, os, random, sys, time
with open("imports", "a") as file:
    print(os.getpid(), file=file)
{on_import}

def run(episode):
    open(f"{{episode.task_id[-1]}}.began", "w").close()
    while len(glob.glob("*.began")) < 2:  # so that each of the first two has a process of its own
        time.sleep(0.01)
    return json.dumps({answer})
"""

POOL = "from concurrent import futures; pool = futures.ThreadPoolExecutor(1); pool.submit(int)"


@pytest.fixture(autouse=True)
def _as_on_a_users_machine(pytester, monkeypatch):
    other_plugins = [
        plugin.name for plugin in entry_points(group="pytest11") if plugin.name not in ("odyssey", "xdist", "anyio")
    ]
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-pno:{name}" for name in other_plugins))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.delenv("ODYSSEY_FORK", raising=False)


def prepare(project, on_import="", answer="os.getpid()", count=2):
    """Write some tasks, and an agent that runs the statement `on_import` and returns the expression `answer`."""
    for number in range(count):
        project.write(f"task_suites/mine/task-{number}.yaml", TASK)
    project.write("mine.py", AGENT.format(on_import=on_import, answer=answer))


def play(project, *arguments):
    """Run two episodes at once, and return the run with their `answers` and the number of the agent's `imports`."""
    run = project.run("mine:run", TWO_AT_ONCE, *arguments)
    run.assert_outcomes(passed=2, warnings=0)
    run.answers = [json.loads(project.details(result)["answer"]) for result in project.results()]
    run.imports = len((project.path / "imports").read_text().split())
    return run


@pytest.mark.parametrize(("fork", "imports"), [("", 1), ("0", 2)])
def test_the_agent_is_imported_once_for_all_episodes_unless_forking_is_off(project, monkeypatch, fork, imports):
    monkeypatch.setenv("ODYSSEY_FORK", fork)
    prepare(project, "print('loading')", "[os.getpid(), [name for name in sys.modules if 'office' in name]]")
    run = play(project, "-rP", "-Werror")
    (one, office_modules), (other, _) = run.answers
    assert (run.imports, office_modules) == (imports, [])
    assert one != other
    assert run.stdout.lines.count("loading") == 2


@pytest.mark.parametrize(
    ("on_import", "answer", "reason"),
    [
        (POOL, "pool.submit(int, 1).result()", "starts a thread"),
        ("import subprocess; child = subprocess.Popen(['sleep', '600'])", "child.pid", "starts a process"),
        ("source = open('mine.py')", "source.read()", "mine.py open"),
        ("import tempfile; folder = tempfile.TemporaryDirectory()", "folder.name", "makes a temporary file"),
        ("dice = random.Random()", "dice.random()", "makes a random generator in mine"),
    ],
    ids=["thread", "process", "file", "folder", "generator"],
)
def test_an_import_that_forks_would_share_is_done_by_each_process(project, on_import, answer, reason):
    prepare(project, on_import, answer)
    run = play(project)
    assert run.imports == 3
    assert all(run.answers)
    run.stdout.fnmatch_lines(
        [f"odyssey: each episode in flight imported the agent for itself, since its import *{reason}*"]
    )


@pytest.mark.parametrize("seeded", [False, True])
def test_forks_draw_the_same_numbers_only_if_the_agent_seeded_them(project, seeded):
    on_import = "import numpy.random"
    if seeded:
        on_import += "; random.seed(1); numpy.random.seed(1)"
    prepare(project, on_import, "[random.random(), numpy.random.random()]")
    run = play(project)
    assert run.imports == 1
    assert [one == other for one, other in zip(*run.answers, strict=True)] == [seeded, seeded]


def test_a_fork_runs_its_exit_functions_and_flushes_its_files(project):
    on_import = "import atexit; kept = []; atexit.register(lambda: kept[0].write('bye'))"
    prepare(project, on_import, "kept.append(open(f'{os.getpid()}.log', 'w')) or kept[0].name")
    assert [(project.path / name).read_text() for name in play(project).answers] == ["bye", "bye"]


def test_a_fork_empties_its_log_handlers(project):
    on_import = "import logging.handlers as h; log = h.MemoryHandler(9, target=h.WatchedFileHandler('log', delay=True))"
    prepare(project, on_import, "log.handle(h.logging.makeLogRecord({'msg': 'kept', 'levelno': 0})) and 1")
    assert play(project).imports == 1
    assert (project.path / "log").read_text() == "kept\nkept\n"


def test_an_agent_that_cannot_be_imported_is_one_message(project):
    prepare(project, "raise KeyError('MY_KEY')")
    run = project.run("mine:run", TWO_AT_ONCE)
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    assert run.stderr.str().count("importing mine raised KeyError: 'MY_KEY'") == 1
    assert "Traceback" not in run.stderr.str()


def test_if_the_fork_server_dies_no_agent_is_blamed_and_the_run_goes_on(project):
    answer = "SERVER == os.getpid() or [episode.task_id.endswith('0') and os.kill(SERVER, 9), time.sleep(600)]"
    prepare(project, "SERVER = os.getpid()", answer, count=6)
    for path in project.path.glob("task_suites/mine/*.yaml"):
        path.write_text("{request: Say so., checks: [{type: answer, says: 'true'}]}")
    project.run("mine:run", TWO_AT_ONCE)
    verdicts = [(result["outcome"], result["reason"]) for result in project.results()]
    assert set(verdicts) == {("error", "worker"), ("passed", None)}
    assert verdicts.count(("passed", None)) >= 4


@pytest.mark.parametrize(
    ("number", "hangs_in"), [(signal.SIGKILL, "import"), (signal.SIGKILL, "episode"), (signal.SIGINT, "episode")]
)
def test_stopping_pytest_leaves_no_process_and_no_file(project, monkeypatch, tmp_path, number, hangs_in):
    hang = "[open('hanging', 'w').close(), time.sleep(600)]"
    if hangs_in == "import":
        prepare(project, on_import=hang, answer="1")
    else:
        prepare(project, answer=hang)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "pytest", "--agent=mine:run", TWO_AT_ONCE]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0) as run:
        wait_for((project.path / "hanging").exists)
        family = run.children(recursive=True)
        if number == signal.SIGINT:  # a terminal sends it to the whole group
            os.killpg(run.pid, number)
        else:
            run.kill()
    assert len(family) >= 2
    wait_for(lambda: not any(is_running(process.pid) for process in family), 60)
    left = [path.name for path in tmp_path.iterdir() if "odyssey" in path.name]
    if number == signal.SIGKILL:  # nothing of pytest's own is left to remove the offices in flight
        left = [name for name in left if not name.startswith("odyssey-office-")]
    assert left == []

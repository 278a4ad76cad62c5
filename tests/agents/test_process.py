"""An agent runs in a process of its own. These tests check that nothing it does there harms the run or outlasts it."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.project import ADD_TOTAL, TOTAL_ROW

EACH_WAY = """
import pytest

@pytest.mark.parametrize("way", {ways})
def test_it(office, agent, way):
    office.add_sheet("data/q3.xlsx", [["Item", "Cost"], ["Desk", 300], ["Lamp", 45]])
    agent.solve(office, way)
    assert office.sheet("data/q3.xlsx")["B4"] == 345
"""

WAYWARD = f"""
import ctypes, os, re, signal, subprocess, sys, time

def daemonise():
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            note_pid()
            time.sleep(600)
        os._exit(0)

def note_pid():
    with open("pids", "a") as file:
        print(os.getpid(), file=file)

def run(episode):
    way = episode.instruction.split()[-1]
    note_pid()
    daemonise()
    episode.call("files_list")
    episode.add_usage(input_tokens=7)
    print("about to", way)
    if way.startswith("work"):
        {ADD_TOTAL}
    if way.endswith("raise"):
        raise ValueError("no luck")
    if way == "sys_exit":
        sys.exit(2)
    if way == "exit":
        os._exit(0)
    if way == "segfault":
        ctypes.string_at(0)
    if way == "native_hang":
        re.match("(a+)+$", "a" * 60 + "b")
    if way == "freeze":
        os.kill(os.getpid(), signal.SIGSTOP)
    while way.endswith("hang"):
        try:
            time.sleep(600)
        except BaseException:
            pass
"""

REASONS = {
    "raise": "exception",
    "sys_exit": "exception",
    "exit": "crash",
    "segfault": "crash",
    "hang": "timeout",
    "native_hang": "timeout",
    "freeze": "timeout",
    "idle": "checks",
    "work": None,
    "work_then_raise": None,
}


def survivors(project, patience=20):
    """Return the agent's processes that are still there after that many seconds."""
    assert (project.path / "pids").read_text()
    deadline = time.monotonic() + patience
    while (alive := agents_processes(project.path)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return alive


def agents_processes(folder):
    """Find them by where they run, since a confined process has another id for itself than we have for it."""
    pids = []
    for process in psutil.process_iter(["cwd", "cmdline"]):
        command_line = " ".join(process.info["cmdline"] or ())
        if process.info["cwd"] == str(folder) and "pytest_odyssey.agents" in command_line:
            pids.append(process.pid)
    return pids


def parameter_of(result):
    """Return "hang" for the task `test_it[hang]`."""
    _, _, parameter = result["task"].partition("[")
    return parameter.removesuffix("]")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("workers", "off"), [("0", []), ("2", []), ("2", ["FORK", "CONFINE"])], ids=["alone", "forked", "spawned and free"]
)
def test_however_an_agent_ends_it_fails_only_its_own_task_and_leaves_no_process(project, monkeypatch, workers, off):
    for switch in off:
        monkeypatch.setenv(f"ODYSSEY_{switch}", "0")
    project.write("test_ways.py", EACH_WAY.format(ways=list(REASONS)))
    project.write("wayward.py", WAYWARD)
    run = project.run("wayward:run", "--agent-timeout", "4", "-n", workers)
    run.assert_outcomes(passed=2, failed=8)
    results = project.results()
    assert {parameter_of(result): result["reason"] for result in results} == REASONS
    assert all(project.trace(result)[0]["tool"] == "files_list" for result in results)
    assert all(result["usage"]["input_tokens"] == 7 for result in results)
    assert survivors(project, patience=0) == []
    for shown in ("ValueError: no luck", "was killed by SIGSEGV", "exited with status 0", "about to native_hang"):
        assert shown in run.stdout.str()
    run.stdout.fnmatch_lines(["Timeout (0:00:04)!", '*wayward.py", line * in run'])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_killing_pytest_leaves_no_process(project, number):
    project.write("test_ways.py", EACH_WAY.format(ways=["hang"]))
    project.write("wayward.py", WAYWARD)
    command = [sys.executable, "-m", "pytest", "--agent", "wayward:run"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        pids = project.path / "pids"
        while run.poll() is None and not (pids.exists() and len(pids.read_text().splitlines()) == 2):
            time.sleep(0.05)
        assert len(agents_processes(project.path)) >= 3
        run.send_signal(number)
    assert survivors(project) == []


def test_one_process_serves_many_episodes_and_a_leftover_thread_reaches_none_of_them(project):
    project.write("test_ways.py", EACH_WAY.format(ways=["first", "second"]))
    project.write(
        "lingering.py",
        """
        earlier = []

        def run(episode):
            if not earlier:
                return earlier.append(episode)
            earlier[0].add_usage(input_tokens=5)
            try:
                earlier[0].call("files_list")
            except BaseException as error:
                return type(error).__name__
        """,
    )
    project.run("lingering:run")
    first, second = project.results()
    assert project.details(second)["answer"] == "EpisodeOver"
    assert [(result["steps"], result["usage"]["input_tokens"]) for result in (first, second)] == [(0, 0), (0, 0)]


def test_an_agent_may_print_read_its_input_and_start_programs(project):
    project.write("test_total.py", TOTAL_ROW)
    project.write(
        "noisy.py",
        f"""
        import os, subprocess, sys
        print("loading")

        def run(episode):
            os.write(1, b'{{"end": {{}}}}\\n\\xff' + b"x" * 1_000_000)
            assert sys.stdin.read() == ""
            subprocess.run([sys.executable, "-c", "print('from a child')"], check=True)
            {ADD_TOTAL}
        """,
    )
    run = project.run("noisy:run", "-rP")
    run.assert_outcomes(passed=1)
    assert "from a child" in run.stdout.str()


def test_the_agent_is_handed_neither_the_seed_nor_the_checks(project, monkeypatch):
    project.add_suite("neo")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--odyssey-seed=918273645")
    project.write(
        "curious.py",
        """
        import os, sys

        def run(episode):
            held = [vars(episode), dict(os.environ), sys.argv, [name for name in sys.modules if "office" in name]]
            return repr(held)
        """,
    )
    project.run("curious:run", "-k", "travel-refund-1")
    [result] = project.results()
    answer = project.details(result)["answer"]
    assert result["seed"].startswith("secret:")
    assert "Please settle" in answer or "settle the" in answer
    for secret in ("918273645", "pytest_odyssey.office", result["checks"][0]["name"], result["digest"]):
        assert secret not in answer


def test_a_breakpoint_in_the_agent_has_the_terminal_under_pdb(project):
    project.write("test_total.py", TOTAL_ROW)
    project.write("stopping.py", f"def run(episode):\n    word = 'odd' * 2\n    breakpoint()\n    {ADD_TOTAL}\n")
    command = [sys.executable, "-m", "pytest", "--agent", "stopping:run", "--pdb", "-s"]
    run = subprocess.run(command, input="p word\ncontinue\n", capture_output=True, text=True, timeout=120, check=False)
    assert "'oddodd'" in run.stdout
    assert "1 passed" in run.stdout

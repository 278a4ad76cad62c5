"""`--odyssey-concurrency`: many episodes in flight from one pytest, with all that holds of a serial run."""

import json
import os
import signal
import subprocess
import sys

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.agents.random_calls import random_calls
from tests.cluster.machines import wait_for

TASK = "{request: Say it., checks: [{type: answer, says: right}]}"
THREE = "--odyssey-concurrency=3"

AGENT = """
import glob, os, time

def run(episode):
    number = int(episode.task_id[-1])
    open(f"{{number}}.began", "w").close()
    while len(glob.glob("*.began")) < {together}:
        time.sleep(0.01)
    print("this is", number)
    {then}
    return "right"
"""

GO_ONCE_ONE_IS_STORED = """
import pytest

@pytest.hookimpl(optionalhook=True)
def pytest_odyssey_episode_stored():
    open("go", "w").close()
"""


def prepare(project, then="", count=6, together=3):
    for number in range(count):
        project.write(f"task_suites/mine/task-{number}.yaml", TASK)
    project.write("mine.py", AGENT.format(then=then, together=together))


def outcomes(project):
    return [result["reason"] or result["outcome"] for result in project.results()]


def test_results_are_equal_through_start_serial_pytest_xdist_and_concurrency(project):
    def essence(result):
        return {name: value for name, value in result.items() if name not in ("seconds", "folder", "confined")}

    for suite in ("neo", "arena_lite", "work_l1"):
        project.add_suite(suite)
    chosen = ("--odyssey-trials=2", "--odyssey-max-steps=4", "--odyssey-sample=3")
    runs = []
    for way in ([], ["-n2"], [THREE], ["-n2", "--odyssey-concurrency=2"]):
        project.run("random", *chosen, *way)
        runs.append(list(map(essence, project.results())))
    started = []
    for result in runs[0]:
        with odyssey.start(result["task"], trial=result["trial"], max_steps=4) as episode:
            started.append(essence(episode.finish(random_calls(episode)).to_json()))
    assert (len(started), len({result["suite"] for result in started})) == (6, 3)
    assert runs == [started] * 4


def test_a_hang_or_a_crash_ends_its_own_episode_and_each_test_shows_its_own_output(project):
    prepare(project, "[lambda: time.sleep(600), lambda: os._exit(3), int, int, int, int][number]()")
    run = project.run("mine:run", THREE, "--agent-timeout=8", "-rA")
    assert outcomes(project) == ["timeout", "crash", *["passed"] * 4]
    assert all(result["confined"] for result in project.results())
    assert [line for line in run.stdout.lines if line.startswith("this is")] == [f"this is {n}" for n in range(6)]


def test_with_x_nothing_starts_after_a_failure_and_what_was_paid_for_is_kept(project):
    prepare(project, "if number == 1: return 'wrong'\n    while not os.path.exists('go'): time.sleep(0.01)")
    project.write(
        "conftest.py",
        GO_ONCE_ONE_IS_STORED,
    )
    project.run("mine:run", THREE, "-x").assert_outcomes(passed=1, failed=1)
    assert outcomes(project) == ["passed", "checks", "passed", *["not_run"] * 3]


def test_the_cost_cap_lets_nothing_start_and_the_run_resumes(project):
    prepare(project, "episode.add_usage(cost=1)")
    project.run("mine:run", THREE, "--odyssey-max-cost=1").stdout.fnmatch_lines(["*the run has cost 3*"])
    assert outcomes(project) == [*["passed"] * 3, *["not_run"] * 3]
    project.pytest("--agent=mine:run", f"--odyssey-report={project.folder}", "--odyssey-resume").assert_outcomes(
        passed=3
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_episode_is_on_disk_before_its_turn_and_a_signal_keeps_it(project, number):
    prepare(project, "number == 2 or time.sleep(600)")
    project.runs = 1
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-pno:randomly",
        "--agent=mine:run",
        THREE,
        f"--odyssey-report={project.folder}",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        try:
            wait_for((project.path / "3.began").exists)
            assert json.loads((project.folder / "results.jsonl").read_text())["task"] == "mine/task-2"
        finally:
            run.send_signal(number)
    assert run.returncode == pytest.ExitCode.INTERRUPTED
    assert outcomes(project) == ["not_run", "not_run", "passed", "not_run", "not_run", "not_run"]


def test_under_xdist_each_worker_keeps_that_many_in_flight(project):
    prepare(project, count=6, together=6)
    project.run("mine:run", THREE, "-n2", "--agent-timeout=120").assert_outcomes(passed=6)
    project.run("mine:run", THREE, "-n1", "--dist=loadfile").stderr.fnmatch_lines(["*--dist load, and no other"])


def test_a_test_that_does_more_than_attempt_plays_its_own_episode(project):
    test = """
        import pytest

        @pytest.mark.odyssey_suite("neo")
        def test_neo(odyssey_environment, odyssey_agent):
            odyssey_environment.add_text("data/extra.txt", "x")
            odyssey_agent.attempt(odyssey_environment)
    """
    project.write("test_own.py", test)
    run = project.run("oracle", THREE, "--odyssey-sample=1")
    assert "data/extra.txt" in project.details(project.results()[0])["opening"]["text"]
    run.stdout.fnmatch_lines(["odyssey: 1 of 1 episodes were played one at a time*"])


DAYS = """
import pytest
from tests.runner.shop import job

@pytest.mark.parametrize("odyssey_task", [job()], indirect=True)
def test_job(odyssey_environment, odyssey_agent):
    odyssey_agent.attempt(odyssey_environment)
"""

SLOW_CLERK = """
import time

def run(episode):
    while not episode.observation.done:
        time.sleep(2.5)
        episode.call("files_write", file_path=f"data/{episode.day}0.txt", contents="noted")
        episode.call("end_day")
"""


@pytest.mark.parametrize("way", [[THREE], ["--odyssey-days=fresh"]])
def test_the_timeout_is_for_each_day(project, monkeypatch, request, way):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)
    project.write("test_job.py", DAYS)
    project.write("mine.py", SLOW_CLERK)
    project.run("mine:run", "--agent-timeout=5", *way).assert_outcomes(passed=1)

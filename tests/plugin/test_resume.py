import json
import os
import signal
import subprocess
import sys
import time

import pytest

from pytest_odyssey.runs.run import Run
from tests.plugin.lab import OFF


def number(result):
    return int(result.task.partition("[")[2][:-1])


def start(lab, *arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        *OFF,
        "--agent=scripted:run",
        f"--odyssey-report={lab.folder}",
        *arguments,
    ]
    return subprocess.Popen(command, cwd=lab.path, stdout=subprocess.DEVNULL, start_new_session=True)


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_each_episode_is_there_once_and_no_finished_one_is_repeated(lab, stop, workers):
    lab.script("PFPPFPPPPH")
    process = start(lab, "-n", workers, "--odyssey-fail-under=0")
    try:
        wait_until(lambda: len(lab.played) >= 4 and (lab.folder / "results.jsonl").stat().st_size)
    finally:
        os.killpg(process.pid, stop)
    assert process.wait(120) == (2 if stop == signal.SIGINT else -stop)
    stopped = Run.read(lab.folder).results
    assert len(stopped) == 10

    lab.script("PFPPFPPPPP").resume()
    assert lab.played == [number(result) for result in stopped if result.outcome == "error"]
    assert "".join(result["outcome"][0] for result in lab.results()) == "pfppfppppp"
    assert all(lab.trace(result) for result in lab.results())


def test_errors_and_a_torn_line_are_run_again_and_failures_are_not(lab):
    lab.script("PFEBP").play()
    path = lab.folder / "results.jsonl"
    path.write_bytes(path.read_bytes()[:-30])
    run = lab.script("PPPPP").resume("-n1")
    assert (run.ret, lab.played) == (1, [2, 3, 4])
    assert [(each["outcome"][0], each["attempts"]) for each in lab.results()] == list(
        zip("pfppp", [1, 1, 2, 2, 1], strict=True)
    )
    run.stdout.fnmatch_lines(["odyssey: resuming *, with 2 of 5 episodes finished", "desk *80.0%*"])


@pytest.mark.parametrize("workers", ["0", "1"])
def test_resuming_begins_a_new_run_and_leaves_a_finished_one_to_the_gate(lab, workers):
    assert lab.script("PP").resume().ret == 0
    before = lab.results()
    assert lab.script("FF").resume("-n", workers).ret == 0
    assert lab.resume("--odyssey-fail-under=1").ret == 0
    assert (lab.played, lab.results(), lab.head["gate"]["status"]) == ([], before, "holds")


def test_resuming_another_run_is_refused_with_the_difference(lab):
    same = ("--agent-arg=tokens=5", "--agent-arg=api_key=first-0123456789")
    lab.script("PE").play(*same)
    before = lab.script("PP").files()
    for arguments, message in [
        (["--agent=noop"], "agent is scripted:run there and noop here"),
        (["--odyssey-seed=2"], "seed is 0 there and 2 here"),
        (["--odyssey-trials=2", "--odyssey-rules"], "trials is 1 there and 2 here; rules is off there and on here"),
        (["--agent-arg=tokens=6"], 'agent-arg is {"tokens": "5"'),
        (["-k", "0"], "it has 1 task that this command does not select, such as desk/test_tasks.py::test_task[1]"),
    ]:
        run = lab.resume(*same, *arguments)
        assert (run.ret, lab.played, lab.files()) == (pytest.ExitCode.USAGE_ERROR, [], before)
        assert message in run.stderr.str()
    assert "needs --odyssey-report" in lab.pytest("--agent=noop", "--odyssey-resume").stderr.str()
    assert lab.resume(*same, "--agent-arg=api_key=second-0123456789").ret == 0


def test_a_task_that_has_changed_is_not_resumed(lab):
    lab.add_suite("neo")
    tasks = ("task_suites", "-k", "travel-refund-1")
    lab.run("noop", *tasks)
    [result] = lab.results()
    (lab.folder / "results.jsonl").write_text(json.dumps(result | {"digest": "older"}) + "\n")
    lab.resume("--agent=noop", *tasks).stderr.fnmatch_lines(
        ["*1 task changed since it ran, such as neo/travel-refund-1"]
    )


@pytest.mark.parametrize(
    ("path", "message"),
    [("scripted.py", "the agent's code differs (scripted.py)"), ("desk/test_tasks.py", "a hand-written test differs")],
)
def test_changed_code_is_resumed_only_knowingly(lab, path, message):
    lab.script("PE").play("--odyssey-label=v1")
    before = lab.script("PP").files()
    lab.write(path, (lab.path / path).read_text() + "\nEDITED = True\n")
    run = lab.resume("--odyssey-label=v1")
    assert (run.ret, lab.played, lab.files()) == (pytest.ExitCode.USAGE_ERROR, [], before)
    assert all(part in run.stderr.str() for part in (message, "add --odyssey-allow-changes"))

    lab.resume("--odyssey-label=v2", "--odyssey-allow-changes").stdout.fnmatch_lines(["This score mixes*"])
    assert (lab.played, lab.resume("--odyssey-label=v2").ret, lab.head["code"]["mixed"]) == ([1], 0, True)
    assert all(part in (lab.folder / "summary.md").read_text() for part in ("labelled `v2`", "This score mixes"))


def test_shards_of_two_versions_of_an_agent_are_merged_only_knowingly(lab, odyssey):
    lab.script("PP").play("--odyssey-shard=1/2")
    lab.write("scripted.py", (lab.path / "scripted.py").read_text() + "\nEDITED = True\n")
    lab.play("--odyssey-shard=2/2")
    assert "the agent's code differs (scripted.py)" in odyssey("merge", "run1", "run2")[2]
    assert "This score mixes" in odyssey("merge", "run1", "run2", "--allow-changes")[1]


@pytest.mark.parametrize(("workers", "send"), [("0", os.kill), ("2", os.kill), ("2", os.killpg)])
def test_sigterm_leaves_a_summary_and_no_temporary_file(lab, monkeypatch, tmp_path, workers, send):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    lab.script("PHHH")
    process = start(lab, "-n", workers, "--odyssey-fail-under=0", f"--basetemp={lab.path / 'base'}")
    try:
        wait_until(lambda: 0 in lab.played and len(lab.played) > 1 and (lab.folder / "results.jsonl").stat().st_size)
        send(process.pid, signal.SIGTERM)
        assert process.wait(120) == pytest.ExitCode.INTERRUPTED
    finally:
        process.kill()
    assert "3 of 4 episodes did not run" in (lab.folder / "summary.md").read_text()
    assert list(tmp_path.iterdir()) == []

"""Under fresh days, a resumed run goes on from an episode's last finished day."""

import os

import pytest

from pytest_odyssey.runs.run import Run
from tests.plugin.test_concurrency import DAYS

CLERK = """
import os, time

class InfrastructureError(Exception): ...

def run(episode):
    with open("days.txt", "a") as days:
        days.write(str(episode.day))
    if episode.day == 3 and os.environ["TROUBLE"] == "outage":
        raise InfrastructureError("the provider is down")
    if episode.day == 3 and os.environ["TROUBLE"] == "kill":
        time.sleep(60)
    episode.add_usage(100, 10, cost=0.5)
    assert episode.day == 1 or episode.call("files_read", file_path="data/10.txt").ok
    episode.call("files_write", file_path=f"data/{episode.day}0.txt", contents="noted")
"""
DIE_ON_DAY_3 = """
import os, pathlib, threading, time

def die():
    days = pathlib.Path("days.txt")
    while not (days.exists() and days.read_text() == "123"):
        time.sleep(0.05)
    os._exit(9)

if os.environ["TROUBLE"] == "kill":
    threading.Thread(target=die, daemon=True).start()
"""


@pytest.mark.parametrize("trouble", ["outage", "kill"])
def test_finished_days_are_neither_played_nor_counted_twice(project, pytester, monkeypatch, request, trouble):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)
    project.write("test_job.py", DIE_ON_DAY_3 + DAYS)
    project.write("mine.py", CLERK)
    command = ["--agent=mine:run", "--odyssey-days=fresh", "--odyssey-report=run", "--odyssey-resume"]
    for present in (trouble, "none"):
        monkeypatch.setenv("TROUBLE", present)
        outcome = pytester.runpytest_subprocess(*command)
    outcome.assert_outcomes(passed=1)

    [result] = Run.read(pytester.path / "run").results
    assert (pytester.path / "days.txt").read_text() == "1233"
    assert (result.steps, result.usage.input_tokens, result.usage.cost) == (5, 300, 1.5)
    folder = pytester.path / "run" / result.folder
    assert len((folder / "trace.jsonl").read_text().splitlines()) == 5
    assert not (folder / "days.jsonl").exists()

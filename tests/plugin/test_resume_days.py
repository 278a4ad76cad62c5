"""Under fresh days, a resumed run goes on from an episode's last finished day."""

import os

import pytest

from pytest_odyssey.runs.episodes import StoredEpisode
from pytest_odyssey.runs.run import Run
from tests.plugin.test_concurrency import DAYS

CLERK = """
import os, time

class InfrastructureError(Exception): ...

def run(episode):
    with open("days.txt", "a") as days:
        days.write(str(episode.day))
    messages = [{"role": "system", "content": "Be exact. " * 100}]
    for said in ("Morning", "Noon"):
        messages.append({"role": "user", "content": f"{said} of day {episode.day}"})
        episode.add_model_call({"content": f"Good {said}"}, {"model": "clerk", "messages": messages})
    if episode.day == 3 and os.environ["TROUBLE"] == "outage":
        raise InfrastructureError("the provider is down")
    if episode.day == 3 and os.environ["TROUBLE"] == "kill":
        time.sleep(60)
    episode.add_usage(100, 10, cost=0.5)
    assert episode.day == 1 or episode.call("files_read", file_path="data/10.txt").ok
    episode.call("files_write", file_path=f"data/{episode.day}0.txt", contents="noted")
    episode.log(f"Day {episode.day} is done")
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


@pytest.mark.parametrize("troubles", [["outage"], ["kill"], ["kill", "outage"]], ids="+".join)
def test_finished_days_are_kept_whole_and_neither_played_nor_counted_twice(
    project, pytester, monkeypatch, request, troubles
):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath), prepend=os.pathsep)
    project.write("test_job.py", DIE_ON_DAY_3 + DAYS)
    project.write("mine.py", CLERK)
    command = ["--agent=mine:run", "--odyssey-days=fresh", "--odyssey-report=run", "--odyssey-resume"]
    for present in (*troubles, "none"):
        monkeypatch.setenv("TROUBLE", present)
        outcome = pytester.runpytest_subprocess(*command)
    outcome.assert_outcomes(passed=1)

    [result] = Run.read(pytester.path / "run").results
    assert (pytester.path / "days.txt").read_text() == "123" + "3" * len(troubles)
    assert (result.steps, result.usage.input_tokens, result.usage.cost) == (5, 300, 1.5)
    folder = pytester.path / "run" / result.folder
    assert len((folder / "trace.jsonl").read_text().splitlines()) == 5
    assert not (folder / "days.jsonl").exists()

    episode = StoredEpisode(folder)
    requests = []
    for day in (1, 2, 3):
        morning = ["Be exact. " * 100, f"Morning of day {day}"]
        requests += [morning, [*morning, f"Noon of day {day}"]]
    calls = episode.model_calls()
    assert [[message["content"] for message in call["request"]["messages"]] for call in calls] == requests
    assert [call["response"]["content"] for call in calls] == ["Good Morning", "Good Noon"] * 3
    assert [call["after_step"] for call in calls] == [0, 0, 1, 1, 3, 3]
    logs = [log for step in episode.steps() for log in step.logs] + episode.details()["closing_logs"]
    assert logs == ["Day 1 is done", "Day 2 is done", "Day 3 is done"]

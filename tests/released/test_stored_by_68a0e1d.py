"""What users stored with the release 68a0e1d opens whole.

That commit's code wrote the archive, so never make it again with newer code. It holds a small project: `agent.py`, six
task files, that agent's `run` of them and of one task in each environment (without its index.html), and the oracle's
`odyssey-baseline.jsonl` of the five `neo/travel-refund` tasks.
"""

import csv
import io
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from atif import Trajectory

from pytest_odyssey.runs.run import Run

BASELINE = "odyssey-baseline.jsonl"


@pytest.fixture(autouse=True)
def _in_the_old_project(project):
    shutil.unpack_archive(Path(__file__).with_name("68a0e1d.zip"), project.path)


def assert_holds(whole, part):
    """A later release may add fields, at any depth, but may lose or alter none."""
    if isinstance(part, dict):
        for name, value in part.items():
            assert_holds(whole[name], value)
    elif isinstance(part, list):
        for found, stored in zip(whole, part, strict=True):
            assert_holds(found, stored)
    else:
        assert whole == part


@pytest.mark.parametrize("path", ["run/results.jsonl", BASELINE])
def test_every_stored_field_is_read(path):
    stored = [json.loads(line) for line in Path(path).read_text().splitlines()]
    assert_holds([result.to_json() for result in Run.read(path).results], stored)


def test_every_episode_opens():
    run = Run.read("run")
    assert (run.agent, len(run.results)) == ("agent:run", 9)
    for result in run.results:
        episode = run.episode(result)
        assert len(episode.steps()) == result.steps
        assert episode.details()["answer"] == "Done."
        assert episode.snapshot()


def test_it_gets_a_report_and_a_place_on_the_leaderboard(odyssey):
    status, output, _ = odyssey("report", "run", BASELINE)
    assert status == 0
    assert "5 of 6, 0.01 an episode" in output
    assert Path("run/index.html").is_file()


def test_it_is_compared_and_merged(odyssey):
    assert odyssey("compare", BASELINE, BASELINE)[0] == 0
    status, output, _ = odyssey("compare", "run/results.jsonl", "run", "--json")
    assert (status, json.loads(output)["comparison"]["shared"]) == (0, 9)
    assert odyssey("accept", "run", "-o", "accepted.jsonl")[0] == 0
    assert "are the same" in odyssey("compare", "accepted.jsonl", "run", "--task", "mine/total-1")[1]
    assert odyssey("merge", "run", "--report", "merged")[0] == 0
    assert Run.read("merged").results == Run.read("run").results


def test_it_is_exported_in_every_format(odyssey):
    chats = [json.loads(line) for line in odyssey("export", "run")[1].splitlines()]
    assert [chat["messages"][1]["tool_calls"][0]["function"]["name"] for chat in chats] == ["excel_set_cell"] * 5
    rows = list(csv.DictReader(io.StringIO(odyssey("export", "run", "--format", "csv")[1])))
    assert "".join(row["score"] for row in rows) == "011111000"
    assert len(list(ElementTree.fromstring(odyssey("export", "run", "--format", "junit")[1]).iter("failure"))) == 4
    assert [chat["reward"] for chat in chats] == [1] * 5
    assert odyssey("export", "run", "--format", "atif", "-o", "atif")[0] == 0
    assert len([Trajectory.model_validate_json(path.read_bytes()) for path in Path("atif").rglob("*.json")]) == 9
    assert odyssey("export", "run", "--format", "steps", "--include-failed", "-o", "steps")[0] == 0
    assert [json.loads(line)["tool"] for line in Path("steps/steps.jsonl").read_text().splitlines()] == [
        "noop",
        "send_msg_to_user",
    ]


def test_regrading_renews_it_as_a_baseline_for_its_task_files(project, odyssey):
    status, output, _ = odyssey("regrade", "run", "--json")
    assert (status, json.loads(output)["changed"]) == (0, [])
    run = project.run("agent:run", "task_suites/mine", "--odyssey-baseline=run-regraded")
    assert run.ret == 0
    run.stdout.fnmatch_lines(["*83.3% to 83.3% on 6 shared tasks*"])


def test_a_baseline_whose_tasks_have_changed_says_how_to_renew_it(project):
    # Edited, so that the test does not depend on which shipped tasks have changed since.
    project.write(BASELINE, Path(BASELINE).read_text().replace('"digest": "', '"digest": "0'))
    project.add_suite("neo")
    run = project.run("noop", "task_suites/neo", "-k", "travel-refund", f"--odyssey-baseline={BASELINE}")
    assert (run.ret, project.folder.exists()) == (3, False)
    run.stdout.fnmatch_lines(["*the tasks have changed since*To renew it*"])

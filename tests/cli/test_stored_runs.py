"""merge, compare, regrade and export."""

import csv
import io
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from openai.types.chat import ChatCompletionMessage

from pytest_odyssey import catalog
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.options import Options
from pytest_odyssey.office.environment import Office
from pytest_odyssey.runner.started_episode import StartedEpisode
from pytest_odyssey.runs.run import Run, not_run
from pytest_odyssey.runs.run_folder import RunWriter
from tests.reporting.made import result, results, save

TASK = "neo/travel-refund-1"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(folder, episodes, selection="all", **options):
    plan = [not_run(episode.suite, episode.task, 0, episode.trial, {}) for episode in episodes]
    writer = RunWriter(Path(folder), Options(**{"agent": "mine:Agent"} | options), plan, selection)
    for episode in episodes:
        writer.add(episode, {})
    writer.finish()


def play(folder, policy=None, answer=None, reason="checks", seed=10):
    """One real episode, by default the oracle's."""
    options = Options(agent="mine:Agent", report=folder, seed=seed)
    episode = StartedEpisode(catalog.find_task(TASK, options), options)
    (policy or catalog.find_task(TASK, options).build().privileged["oracle"])(episode)
    episode._finish(Ending(answer, reason))


def refusal(outcome):
    status, output, message = outcome
    assert (status, output, message.count("\n")) == (2, "", 1)
    return message


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"agent": "other:Agent"}, "agent is mine:Agent there and other:Agent here"),
        ({"seed": 4, "memory": "none"}, "seed is 0 there and 4 here; memory is full there and none here"),
        ({"episodes": [result("a")]}, "duplicate episodes: one and two both hold desk/a, trial 1"),
        ({}, "2 shards are missing: 2/4, 4/4"),
        ({"selection": "other tasks"}, "the other shards split other tasks"),
    ],
)
def test_merge_refuses_what_is_not_one_whole_run(odyssey, second, message):
    store("one", [result("a")], shard=(1, 4))
    store("two", **{"episodes": [result("b")], "shard": (3, 4)} | second)
    assert message in refusal(odyssey("merge", "one", "two", "--report", "both"))
    assert not Path("both").exists()


def test_merge_joins_suites_applies_gates_and_overwrites_nothing(odyssey):
    store("one", results("PPF"), max_cost=3)
    store("two", results("PN", suite="maze"))
    status, output, _ = odyssey("merge", "one", "two", "--report", "both", "--fail-under", "0.5")
    assert status == 3
    assert "two was cut short: 1 of its episodes did not run" in output
    assert {name: each["passed"] for name, each in Run.read("both").head["summary"].items()} == {"desk": 2, "maze": 1}
    assert "already holds a run" in refusal(odyssey("merge", "one", "two", "--report", "one"))
    assert "has no run.json" in refusal(odyssey("merge", "one", save(Path("bare.jsonl"), [])))


@pytest.mark.parametrize(("ends", "status"), [("PPPPPF", 0), ("FFFFFP", 1), ("FFFFEP", 3), ("PP", 3)])
def test_compare_gives_the_gates_status(odyssey, ends, status):
    save(Path("before.jsonl"), results("PPPPPP"))
    store("after", results(ends))
    assert odyssey("compare", "before.jsonl", "after")[0] == status
    verdict = json.loads(odyssey("compare", "before.jsonl", "after", "--json")[1])
    assert len((verdict["comparison"] or {}).get("worse", ())) == len(ends.replace("P", ""))
    assert odyssey("compare", "before.jsonl", "after", "--markdown")[1].startswith("## pytest-odyssey: the gate")


def test_compare_refuses_other_conditions(odyssey):
    before = save(Path("before.jsonl"), results("PPPPP", conditions={"history_tokens": 9000}))
    after = save(Path("after.jsonl"), results("PPPPP"))
    assert "history-tokens is 9000 there and not set here" in refusal(odyssey("compare", before, after))


@dataclass(frozen=True)
class Never:
    def evaluate(self, environment):
        return CheckResult("a new demand", "exact", False, "wanted more")


def change_the_task(monkeypatch, change):
    def tasks(suite, options, listed=catalog.tasks):
        return [replace(task, build=lambda task=task: change(task.build())) for task in listed(suite, options)]

    monkeypatch.setattr(catalog, "tasks", tasks)


@pytest.mark.parametrize("policy", [None, lambda episode: episode.call("files_list")])
def test_regrade_with_the_same_checks_changes_nothing(odyssey, policy):
    play("run", policy, seed=3)
    assert "0 verdicts changed" in odyssey("regrade", "run")[1]
    again = Run.read("run-regraded")
    assert again.results == Run.read("run").results
    assert again.episode(again.results[0]).steps()
    assert "already holds a run" in refusal(odyssey("regrade", "run"))


@pytest.mark.parametrize(("ending", "outcome"), [("checks", "failed"), ("timeout", "failed"), ("provider", "error")])
def test_regrade_applies_a_new_check_and_leaves_the_run_alone(odyssey, monkeypatch, ending, outcome):
    play("run", reason=ending)
    change_the_task(monkeypatch, lambda spec: replace(spec, checks=(*spec.checks, Never())))
    report = json.loads(odyssey("regrade", "run", "--report", "new", "--json")[1])
    assert report["changed"] == [{"task": TASK, "trial": 1, "before": "passed", "after": outcome}]
    [old], [new] = Run.read("run").results, Run.read("new").results
    assert (old.passed, new.reason, new.digest == old.digest) == (True, ending, False)


@pytest.mark.parametrize("snapshot", [None, {}, {"state": b"always the same"}])
def test_regrade_keeps_the_verdict_of_an_environment_that_cannot_restore(odyssey, monkeypatch, snapshot):
    if snapshot is not None:
        monkeypatch.setattr(Office, "snapshot", lambda office: snapshot)
    monkeypatch.setattr(Office, "restore", lambda office, snapshot: None)
    play("run")
    assert "its environment cannot restore the end state" in refusal(odyssey("regrade", "run"))


def test_regrade_goes_on_past_an_episode_that_is_damaged_or_whose_diagnosis_breaks(odyssey, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[1] / "released/68a0e1d.zip")
    Path("run/episodes/mine/total-1/1/state.zip").write_bytes(b"PK")
    monkeypatch.setattr(Office, "diagnose", lambda *arguments: 1 / 0)
    output = odyssey("regrade", "run")[1]
    assert all(part in output for part in ("0 verdicts changed", "is damaged", "the diagnosis failed"))


def test_regrade_says_what_it_cannot_serve(odyssey, monkeypatch):
    store("own", [result("test_desk.py::test_total")])
    assert "hand-written" in refusal(odyssey("regrade", "own"))
    play("run")
    change_the_task(monkeypatch, lambda spec: replace(spec, instruction="Do something else."))
    assert "the agent was set another task" in refusal(odyssey("regrade", "run"))
    next(Path("run").rglob("state.zip")).write_bytes(b"PK")
    assert "is damaged" in refusal(odyssey("regrade", "run"))


def test_a_chat_holds_what_the_agent_saw_and_did(odyssey):
    def policy(episode):
        policy.shown = episode.context, episode.instruction
        episode.call("fly", to="Åre")
        episode.call("files_list")

    play("run", policy, answer="I looked.")
    assert "--include-failed" in refusal(odyssey("export", "run"))
    example = json.loads(odyssey("export", "run", "--include-failed")[1])
    asked, refused, _, listing, listed, answer = example["messages"]
    assert asked["content"].startswith("\n\n".join(policy.shown))
    assert (refused["weight"], refused["tool_calls"][0]["function"]["arguments"]) == (0, '{"to": "Åre"}')
    [call] = ChatCompletionMessage.model_validate(listing).tool_calls
    assert (listed["tool_call_id"], "weight" in listing) == (call.id, False)
    assert call.function.name in [tool["function"]["name"] for tool in example["tools"]]
    assert answer == {"role": "assistant", "content": "I looked."}


def test_action_text_is_exported_as_text(odyssey):
    play("run", lambda episode: episode.act("nonsense"))
    example = json.loads(odyssey("export", "run", "--include-failed")[1])
    assert [message["role"] for message in example["messages"]] == ["user", "assistant"] * 2
    assert (example["messages"][1]["content"], "tools" in example) == ("nonsense", False)


def test_export_writes_a_new_file_or_none(odyssey):
    play("run")
    assert odyssey("export", "run", "-o", "out/train.jsonl")[1] == "Wrote 1 episode to out/train.jsonl\n"
    assert "File exists" in refusal(odyssey("export", "run", "-o", "out/train.jsonl"))
    next(Path("run").rglob("episode.json")).write_text("{")
    assert "is damaged" in refusal(odyssey("export", "run", "-o", "out/again.jsonl"))
    assert "lacks the traces" in refusal(odyssey("export", save(Path("bare.jsonl"), results("P"))))
    assert [path.name for path in Path("out").iterdir()] == ["train.jsonl"]


def test_csv_has_a_row_for_each_episode(odyssey):
    save(Path("run.jsonl"), results("PF", tags={"apps": 2}, metrics={"profit": -0.5, "hit": {"part": 1, "whole": 2}}))
    odyssey("export", "run.jsonl", "-o", "run.CSV")
    rows = list(csv.DictReader(io.StringIO(Path("run.CSV").read_text())))
    columns = ("task", "score", "why", "tag.apps", "metric.profit", "metric.hit.whole")
    assert [[row[name] for name in columns] for row in rows] == [
        ["desk/t000", "1", "", "2", "-0.5", "2"],
        ["desk/t001", "0", "total: wanted 3, found 4", "2", "-0.5", "2"],
    ]

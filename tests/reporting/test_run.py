"""Tests reading a stored run, however it was saved or damaged, and resuming one."""

import json
import random

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Usage
from pytest_odyssey.runs.run import Run, not_run
from pytest_odyssey.runs.run_folder import RunWriter
from tests.reporting.made import result, results, save

PLAN = [not_run("desk", f"desk/{name}", 0, 1, {}) for name in "abc"]
LINE = json.dumps(result().to_json())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: "".join(reversed(text.splitlines(keepends=True))),
        lambda text: text.replace('"score"', '"added later": [1], "score"'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, resave):
    path = save(tmp_path / "baseline.jsonl", results("PFE"))
    path.write_bytes(resave(path.read_text()).encode())
    assert list(Run.read(path).results) == results("PFE")


@pytest.mark.parametrize(
    ("end", "stored", "wanted"),
    [("P", {"reward": 0.0}, 0), ("P", {"reward": 0.5}, 0.5), ("P", {}, 1), ("F", {}, 0)],
)
def test_a_stored_reward_is_kept_and_a_missing_one_is_the_score(tmp_path, end, stored, wanted):
    line = result(end=end).to_json()
    del line["reward"]
    path = tmp_path / "baseline.jsonl"
    path.write_text(json.dumps(line | stored))
    assert Run.read(path).results[0].reward == wanted


def test_a_file_that_is_cut_anywhere_gives_its_whole_lines(tmp_path):
    path = save(tmp_path / "results.jsonl", results("PFP"))
    whole = path.read_bytes()
    for length in random.Random(7).sample(range(len(whole)), 200):
        path.write_bytes(whole[:length])
        assert list(Run.read(path).results) == results("PFP")[: whole[: length + 1].count(b"\n")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE.replace('"format": 1', '"format": 2'), "line 1 has format 2, and this version reads up to 1: upgrade"),
        (f"{LINE[:40]}\n{LINE}\n", "line 1: wanted one JSON object"),
        (f"{LINE}\n<<<<<<< HEAD\n", "line 2: wanted one JSON object, found '<<<<<<< HEAD'"),
        (LINE.replace('"seconds": 0.0', '"seconds": NaN') + "\n", "line 1: wanted one JSON object"),
        ("task,outcome", "line 1: wanted one JSON object"),
        ("[" * 100_000 + "\n", "line 1: wanted one JSON object"),
        (f"{LINE}\n{LINE}\n", "line 2 is a second result for desk/a, trial 1"),
        ('{"a": 1}\n', "has no `format`"),
        (LINE.replace('"passed",', '"won",'), "line 1: outcome"),
        (LINE.replace('"folder": null', '"folder": "episodes/../../x"'), "is not among the run's episodes"),
        (LINE.encode("utf-16"), "is not UTF-8 text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_result_is_refused_with_its_line(tmp_path, content, message):
    path = tmp_path / "baseline.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(OdysseyError) as refusal:
        Run.read(path)
    assert message in str(refusal.value)


def test_a_folder_that_is_no_run_or_a_newer_one_is_refused(tmp_path):
    with pytest.raises(OdysseyError, match="no such run folder or file"):
        Run.read(tmp_path / "absent")
    with pytest.raises(OdysseyError, match="is no run folder"):
        Run.read(tmp_path)
    save(tmp_path / "results.jsonl", [])
    (tmp_path / "run.json").write_text('{"format": 2}')
    with pytest.raises(OdysseyError, match="has format 2"):
        Run.read(tmp_path)


def test_an_unfinished_run_counts_what_it_did_not_reach_and_has_one_writer(tmp_path):
    writer = RunWriter(tmp_path, Options(agent="noop"), PLAN)
    writer.add(result("b"), {})
    for path in (tmp_path, tmp_path / "results.jsonl"):
        assert [episode.reason for episode in Run.read(path).results] == ["not_run", None, "not_run"]
    with pytest.raises(OdysseyError, match="still going"):
        RunWriter(tmp_path, Options(agent="noop", resume=True), PLAN)
    writer.finish()


def test_an_error_and_its_cost_are_kept_until_it_is_replaced_once(tmp_path):
    writer = RunWriter(tmp_path, Options(agent="noop"), PLAN)
    writer.add(result("a", "E", usage=Usage(cost=1), folder="episodes/desk/a/1"), {"step-9.png": b"old"})
    writer.finish()
    writer = RunWriter(tmp_path, Options(agent="noop", resume=True), PLAN)
    assert Run.read(tmp_path).results[0].reason == "provider"
    for _ in range(2):
        writer.add(result("a", usage=Usage(cost=2), folder="episodes/desk/a/1"), {"step-1.png": b"new"})
    [line] = map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
    assert (line["outcome"], line["attempts"], line["usage"]["cost"]) == ("passed", 2, 3)
    assert [path.name for path in tmp_path.rglob("*.png")] == ["step-1.png"]
    writer.finish()

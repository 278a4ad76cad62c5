"""These tests record a run and make its steps again with `--agent replay:RUN`."""

import shutil
from contextlib import suppress
from dataclasses import replace

import pytest

from pytest_odyssey.catalog import find_agent
from pytest_odyssey.core.errors import EpisodeOver, InfrastructureError, NotApplicable, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.runs.episodes import episode_folder, pack
from pytest_odyssey.runs.run import not_run
from pytest_odyssey.runs.run_folder import RunWriter
from tests import safe
from tests.agents.playing import play
from tests.project import ADD_TOTAL, TOTAL_ROW


def wayward(episode):
    episode.log("first")
    episode.add_usage(input_tokens=9)
    episode.call("leave", why=object())
    episode.call("echo", cell=float("nan"))
    episode.act("open sesame")
    episode.call("look")
    if episode.trial == 2:
        raise InfrastructureError("the model is down")
    with suppress(EpisodeOver):
        episode.act("4711")
    episode.log("last")
    return "an emerald"


@pytest.fixture
def recorded(tmp_path):
    """Trial 1 passed, 2 met an outage, and 3 never ran."""
    plan = [not_run("safe", "safe/short", 0, trial, {}) for trial in (1, 2, 3)]
    writer = RunWriter(tmp_path / "run", Options(agent="mine:run"), plan)
    attempts = [play(wayward, trial=trial) for trial in (1, 2)]
    for attempt in attempts:
        writer.add(replace(attempt.result, folder=episode_folder(*attempt.result.key)), pack(attempt))
    writer.finish()
    return tmp_path / "run", attempts


def replay(folder, **options):
    return find_agent(f"replay:{folder}", Options(**options))


def test_every_kind_of_step_and_ending_comes_out_as_it_did_and_costs_nothing(recorded):
    folder, attempts = recorded
    for then in attempts:
        now = play(replay(folder), trial=then.trial)
        assert [step.observation for step in now.steps] == [step.observation for step in then.steps]
        assert (now.verdict, now.ending.answer, now.logs) == (then.verdict, then.ending.answer, then.logs)
        assert now.result.usage.input_tokens == 0
    assert [attempt.verdict[0] for attempt in attempts] == ["passed", "error"]


def test_an_episode_that_never_ran_is_an_error_and_one_that_was_not_selected_is_skipped(recorded):
    assert play(replay(recorded[0]), trial=3).verdict == ("error", "environment")
    with pytest.raises(NotApplicable):
        play(replay(recorded[0]), name="long")


def test_the_first_step_that_differs_is_pointed_out(recorded):
    now = play(replay(recorded[0]), boot=lambda: safe.Safe("0000"))
    assert now.verdict == ("failed", "checks")
    assert "Step 5 is the first to come out otherwise" in now.logs


def test_a_run_that_cannot_be_replayed_is_refused_with_the_cause(recorded, tmp_path):
    folder, _ = recorded
    with pytest.raises(OdysseyError, match="no such run"):
        replay(tmp_path / "absent")
    with pytest.raises(OdysseyError, match="--odyssey-seed 0"):
        replay(folder, seed=3)
    with pytest.raises(OdysseyError, match="the whole run folder"):
        replay(shutil.copy(folder / "results.jsonl", tmp_path))
    with pytest.raises(OdysseyError, match="no longer the task"):
        play(replay(folder), instruction="Leave it shut.")
    (folder / "episodes/safe/short/1/trace.jsonl").write_text('{"step": 1')
    with pytest.raises(OdysseyError, match="is damaged"):
        play(replay(folder))


def test_a_pytest_run_is_replayed(project):
    project.write("test_total.py", TOTAL_ROW)
    project.write("mine.py", f"def run(episode):\n    if episode.trial == 1:\n        {ADD_TOTAL}")
    project.run("mine:run", "--odyssey-trials=2").assert_outcomes(passed=1, failed=1)
    project.run("replay:run1", "--odyssey-trials=3").assert_outcomes(passed=1, failed=1, skipped=1)

"""A task of many days, played without pytest's plugin."""

import json
from dataclasses import dataclass, replace

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.cli._regrading import regrade
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.reporting.failure import check_lines
from pytest_odyssey.runner.lifecycle import run_episode
from pytest_odyssey.runs.run import Run
from tests.runner.shop import job, oracle


def note(episode, amount):
    return episode.call("files_write", file_path=f"data/{amount}.txt", contents="noted")


def played(policy, task=None, **options):
    spec = replace((task or job()).build(), privileged={"oracle": policy})
    return run_episode(replace(job(), build=lambda: spec), Privileged("oracle"), odyssey.Options(**options))


@pytest.mark.parametrize("days", ["continuous", "fresh"])
def test_what_the_night_changes_is_no_damage(days):
    result = played(oracle, days=days)
    assert (result.passed, result.reward, result.steps, result.max_steps) == (True, 1, 6, 12)
    assert [(check.id, check.day) for check in result.checks][2:4] == [("day2-noted-1", 2), ("day2-no-damage-1", 2)]


def test_the_morning_brings_the_date_the_news_and_the_chat_but_no_verdict():
    with odyssey.start(job()) as episode:
        assert "Monday 10 March 2025" in episode.observation.text
        seen = episode.call("end_day")
        assert (seen.day, episode.day, seen.done) == (2, 2, False)
        assert seen.text.splitlines()[2:] == [
            "Day 2 of 3: it is Tuesday 11 March 2025, 09:00. You have 4 steps today. "
            "Call end_day when the day's work is done.",
            "An order of 20 has come.",
            "Alice: Hi 2",
        ]


def test_damage_stays_although_the_night_writes_the_same_file():
    def spoil(episode):
        episode.call("files_write", file_path="data/latest.txt", contents="spoiled")
        oracle(episode)

    result = played(spoil)
    assert ([check.id for check in result.checks if not check.passed], result.reward) == (["day1-no-damage-1"], 0)


def test_days_that_the_agent_leaves_are_graded_as_idle():
    result = played(lambda episode: note(episode, 10) and None)
    assert (result.outcome, len(result.checks), result.reward) == ("failed", 6, pytest.approx(1 / 3))
    assert played(lambda episode: note(episode, 10) and None, job(pass_mark=0.3)).passed


def test_a_failure_gives_the_share_that_the_pass_mark_is_held_against():
    result = played(lambda episode: note(episode, 10) and episode.call("end_day") and note(episode, 20) and None)
    lines = check_lines(result.checks)
    assert lines[-1] == "  In all, without the checks on damage: 2 of 3 passed (66.6%)"


def test_a_spent_budget_ends_only_that_day():
    with odyssey.start(job(), max_steps=1) as episode:
        seen = [note(episode, amount) for amount in (10, 20, 30)]
        assert [(one.day, one.done, one.truncated) for one in seen] == [
            (2, False, False),
            (3, False, False),
            (None, True, True),
        ]
        assert episode.finish().passed


def test_a_fresh_day_has_the_earlier_chat_as_history_and_outlives_a_crash():
    histories = []

    def forgetful(episode):
        histories.append([session.date for session in episode.history])
        assert episode.day != 1
        note(episode, 10 * episode.day)

    result = played(forgetful, days="fresh")
    assert histories == [[], ["2025-03-10"], ["2025-03-10", "2025-03-11"]]
    assert (result.reason, result.reward, result.conditions) == ("exception", pytest.approx(2 / 3), {"days": "fresh"})


@dataclass(frozen=True)
class Storm:
    def apply(self, office):
        raise KeyError("storm")


@pytest.mark.parametrize("days", ["continuous", "fresh"])
def test_an_event_that_raises_is_no_failure_of_the_agent(days):
    first, second, third = job().build().days
    result = played(oracle, job(days=(first, replace(second, events=(Storm(),)), third)), days=days)
    assert (result.outcome, result.reason, result.reward) == ("error", "environment", 0)
    assert result.detail.startswith("the night after day 1 broke: KeyError")


def test_the_trace_is_on_disk_each_evening_and_the_days_can_be_graded_again(tmp_path):
    with odyssey.start(job(), report=tmp_path) as episode:
        for amount, lines in ((10, 2), (99, 4)):
            note(episode, amount)
            episode.call("end_day")
            trace = (tmp_path / "episodes/shop/orders/1/trace.jsonl").read_text().splitlines()
            assert [json.loads(line)["step"] for line in trace] == list(range(1, lines + 1))
        note(episode, 30)
        result = episode.finish()
    run = Run.read(tmp_path)
    again = regrade(replace(run.results[0], checks=(), reward=0), run.episode(run.results[0]), job())
    assert (again.checks, again.reward) == (result.checks, pytest.approx(2 / 3))


def test_the_audit_judges_by_the_days():
    task = job()
    finding = audit_task(task, task.build(), odyssey.Options())
    assert (finding.verdicts, finding.flaws) == ({"noop": "failed", "oracle": "passed"}, [])

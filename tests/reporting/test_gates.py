"""Tests when a gate holds, fails or is undecided."""

import random
from dataclasses import replace

import pytest

from pytest_odyssey.reporting.gates import judge
from tests.reporting.made import results, run


def said(verdict):
    return " ".join(finding.text for finding in verdict.findings)


@pytest.mark.parametrize(
    ("ends", "floor", "status"),
    [
        ("PPPPPPPFFF", 0.7, "holds"),
        ("PPPPPPFFFF", 0.7, "fails"),
        ("PPPPPPPFFE", 0.7, "holds"),
        ("PPPPPPFFFE", 0.7, "undecided"),
        ("PPPPPFFFFE", 0.7, "fails"),
        ("FF", 0, "holds"),
        ("EE", 0, "undecided"),
        ("", 0, "undecided"),
        ("PPPPN", 0.1, "undecided"),
        ("PPPPW", 0.1, "undecided"),
        ("PPPPB", 0.1, "undecided"),
        ("FNNNN", 1, "fails"),
        ("XX", 0, "fails"),
        ("XE", 0, "undecided"),
        ("XF", 0, "holds"),
    ],
)
def test_a_floor(ends, floor, status):
    assert judge(results(ends), floor, None).status == status


def test_a_floor_is_under_each_suite():
    verdict = judge(results("P" * 20) + results("PF", suite="maze"), 0.8, None)
    assert verdict.status == "fails"
    assert "maze: 1 of 2 passed, 50.0%, which is under the floor of 80%" in said(verdict)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("PPPPPPPP", "FFFFPPPP", "holds"),
        ("PPPPPPPP", "FFFFFPPP", "fails"),
        ("PPPPPPPF", "FFFFFPPP", "holds"),
        ("PPPPPPPP", "FFFFEPPP", "undecided"),
        ("PPPPPPPP", "FFFFFEPP", "fails"),
        ("PPPPPPPP", "EPPPPPPP", "holds"),
        ("PPPPPPPP", "WPPPPPPP", "undecided"),
        ("PPPPPPEE", "FFFFFPPP", "fails"),
        ("FFFFFFFF", "PPPPPPPP", "holds"),
        ("PPPP", "PPPP", "undecided"),
        ("PPPPP", "P" * 11, "undecided"),
        ("P" * 300, "PPPPP", "holds"),
    ],
)
def test_a_baseline(before, after, status):
    assert judge(results(after), None, run(before)).status == status


def test_only_tasks_with_equal_digests_are_compared():
    now = results("FFFFFPPPPP")
    now[:5] = [replace(episode, digest="edited") for episode in now[:5]]
    verdict = judge(now, None, run("P" * 10))
    assert (verdict.status, verdict.comparison.shared, verdict.comparison.left_out) == ("holds", 5, 5)
    assert "Not compared: 5 tasks" in said(verdict)
    assert "10 digests differ: it was made with another seed" in said(
        judge(now, None, run("P" * 10, seed=1, digest="x"))
    )


def test_the_tasks_that_changed_are_listed_largest_first():
    comparison = judge(results("PF FF PP PP FF"), None, run("PP PP PF PP FF")).comparison
    assert [
        (change.task, change.passed_before, change.passed, change.why)
        for change in (*comparison.worse, *comparison.better)
    ] == [
        ("desk/t001", 2, 0, "total: wanted 3, found 4"),
        ("desk/t000", 2, 1, "total: wanted 3, found 4"),
        ("desk/t002", 1, 2, ""),
    ]


def test_thirty_episodes_are_said_to_catch_little():
    assert "30 episodes catch little: they would detect a drop of about 24 points" in said(
        judge(results("P" * 30), None, run("P" * 30))
    )
    assert "30 episodes catch little" in said(judge(results("P" * 30), 0.5, None))
    assert "catch little" not in said(judge(results("P" * 302), 0.5, run("P" * 302)))


def test_no_error_ever_turns_a_gate_that_does_not_hold_into_one_that_does():
    draw = random.Random(6)
    for _ in range(100):
        before, after = ("".join(draw.choices("PF", [weight, 1], k=12)) for weight in (6, 1))
        broken = "".join(draw.choice("EWBN") if draw.random() < 0.2 else end for end in after)
        for gate in ((0.5, None), (None, run(before))):
            whole, spoiled = (judge(results(ends), *gate).status for ends in (after, broken))
            assert spoiled in (whole, "undecided")


def two_suites(desk, maze):
    return results(desk) + results(maze, suite="maze")


def against(before, after):
    return judge(after, None, replace(run(""), results=tuple(before)))


def test_an_agent_that_always_raises_fails_even_where_the_checks_hold():
    assert judge(results("PX", detail="KeyError: 'model'"), 0, None).status == "fails"
    assert judge(results("X" * 6), None, run("F" * 6)).status == "fails"


def test_a_suite_in_which_the_agent_always_raises_fails_unless_it_is_tiny():
    assert "No episode of maze ended normally" in said(judge(two_suites("PP", "X" * 5), 0, None))
    assert judge(two_suites("PP", "X"), 0, None).status == "holds"


def test_a_rise_in_one_suite_does_not_hide_a_drop_in_another():
    high, low = "PPPF" * 3, "PFFF" * 3
    verdict = against(two_suites(high, low), two_suites(low, high))
    assert (verdict.status, verdict.comparison.pass_rate) == ("fails", verdict.comparison.baseline_pass_rate)
    assert "A real drop from the baseline in desk: 75.0% to 25.0%" in said(verdict)
    assert against(two_suites(high, low), two_suites("PEEF" * 3, high)).status == "undecided"


def test_a_drop_that_is_spread_thinly_over_the_suites_is_found():
    assert against(two_suites("P" * 9, "P" * 9), two_suites("PPF" * 3, "PPF" * 3)).status == "fails"


def test_an_unchanged_suite_does_not_vouch_for_one_that_has_changed():
    before = results("P" * 50) + results("P" * 10, suite="maze", digest="older")
    verdict = against(before, two_suites("P" * 50, "F" * 10))
    assert verdict.status == "undecided"
    assert "out of date for maze: 10 of the 10 tasks that both runs have of it changed since. To renew" in said(verdict)


def test_a_suite_that_only_one_run_has_is_named():
    both, one = two_suites("P" * 6, "PP"), results("P" * 6)
    assert "lacks 2 of the baseline's 8 tasks, with all of maze" in said(against(both, one))
    assert "not judged in the baseline, with all of maze" in said(against(one, both))

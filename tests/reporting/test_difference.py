"""Tests how large a difference between two runs is said to be, and whether its interval holds the truth."""

import random
from dataclasses import replace

import pytest

from pytest_odyssey.core.result import Usage
from pytest_odyssey.reporting import markdown
from pytest_odyssey.reporting.difference import PassRateChange, bonett_price_interval
from pytest_odyssey.reporting.gates import judge
from pytest_odyssey.reporting.pass_rates import overall
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from tests.reporting.made import results, run

LOW, HIGH = "PFFF" * 3, "PPPF" * 3


def against(before, after, **gates):
    return judge(after, None, replace(run(""), results=tuple(before)), **gates)


@pytest.mark.parametrize(
    ("before", "after", "called"),
    [
        (LOW, HIGH, "better"),
        (HIGH, LOW, "worse"),
        (LOW, "PPFF" * 3, "cannot tell"),
        ("FFFFP", "PPPPP", "cannot tell"),
        (HIGH, "PEEF" * 3, "cannot tell"),
        (LOW, "PPPE" * 3, "better"),
    ],
)
def test_a_run_is_called_better_or_worse_only_beyond_noise_and_errors(before, after, called):
    assert against(results(before), results(after)).comparison.overall.verdict == called


def test_a_rise_is_told_with_its_interval_and_what_it_cost():
    verdict = against(
        results(LOW, usage=Usage(900, 100, 0.01), steps=10), results(HIGH, usage=Usage(9000, 1000, 0.1), steps=9)
    )
    lines = [" ".join(line.split()) for line in verdict_lines(verdict)]
    assert "desk 25.0% 75.0% +50.0 +7.4 to +78.3 better" in lines
    assert (
        "Per episode: cost 0.0100 to 0.10 (10.0 times), tokens 1,000 to 10,000 (10.0 times), steps 10.0 to 9.0 (-10%)"
        in lines
    )
    assert "holds A real rise from the baseline: 25.0% to 75.0% on 12 shared tasks, 0 worse and 6 better." in lines
    assert "| desk | better | 25.0% | 75.0% | +50.0 | +7.4 to +78.3 |" in markdown.summary({}, results(HIGH), verdict)


def test_suites_weigh_alike_in_the_overall_figure_and_in_the_difference():
    before, after = (results("P" * 90) + results(maze, suite="maze") for maze in ("P" * 10, "F" * 10))
    whole = overall(after)
    assert (whole.pass_rate, whole.interval[0] < 0.5 < whole.interval[1]) == (0.5, True)
    assert " ".join(summary_lines(after)[-1].split()) == "in all 50.0% 48.0% to 65.4% the mean of 2 suites"
    found = against(before, after).comparison
    assert (found.overall.change, found.overall.verdict) == (-0.5, "worse")
    assert {suite: part.verdict for suite, part in found.differences.items()} == {
        "desk": "cannot tell",
        "maze": "worse",
    }


def test_tasks_that_never_ran_are_not_worse():
    verdict = against(results("PP " * 8), results("PP PP PN PF NN NN NN NN"))
    assert ([change.task for change in verdict.comparison.worse], verdict.status) == (["desk/t003"], "undecided")
    assert (verdict.comparison.overall.tasks, verdict.comparison.worse[0].trial) == (4, 2)
    assert against(results("P" * 5), results("N" * 5)).comparison.overall is None


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ({"usage": Usage(1, 1, 0.1)}, {"usage": Usage(1, 1, 0.15)}, "holds"),
        ({"usage": Usage(1, 1, 0.1)}, {"usage": Usage(1, 1, 0.16)}, "fails"),
        ({"usage": Usage(1, 1, 0.1)}, {"usage": Usage(1, 1, 0.1), "metrics": {"memory_cost": 0.1}}, "fails"),
        ({"usage": Usage(1, 1, 0.0)}, {"usage": Usage(1, 1, 0.1)}, "fails"),
        ({"usage": Usage(1, 1, 0.1)}, {"usage": Usage(1, 1)}, "undecided"),
        ({"usage": Usage(1, 1, 0.1)}, {}, "undecided"),
        ({}, {"usage": Usage(1, 1, 0.1)}, "undecided"),
    ],
)
def test_a_gate_on_cost(before, after, status):
    assert against(results("P" * 5, **before), results("P" * 5, **after), max_cost_ratio=1.5).status == status


def test_episodes_that_an_error_cut_short_do_not_make_a_run_look_cheap():
    after = [replace(result, usage=Usage(1, 1, 2.0 * result.passed)) for result in results("PPPEEE")]
    assert against(results("P" * 6, usage=Usage(1, 1, 1.0)), after).comparison.overall.cost.ratio == 2


@pytest.mark.parametrize("broken", [0, 0.3])
@pytest.mark.parametrize("sizes", [(12,), (40,), (8, 30)])
def test_all_of_a_runs_intervals_hold_the_true_difference_19_times_in_20(sizes, broken):
    draw, held = random.Random(20), 0

    def task(number):
        chance = draw.choice([0.1, 0.5, 0.9])
        return PassRateChange((draw.random() < chance * (1 - broken)) - (draw.random() < chance), str(number))

    for _ in range(600):
        suites = [list(map(task, range(size))) for size in sizes]
        found = [bonett_price_interval(group, len(suites)) for group in (suites, *([tasks] for tasks in suites))]
        held += all(low <= -broken / 2 <= high for low, high in found)
    assert held / 600 >= 0.95

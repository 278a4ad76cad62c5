"""Tests one run's pass rates, intervals, metrics, effort and causes of failure."""

import numpy as np
import pytest
from scipy.stats import binomtest

from pytest_odyssey.core.result import Diagnosis, Usage
from pytest_odyssey.reporting.causes import Cause, count_causes, count_unlabelled
from pytest_odyssey.reporting.effort import total_effort
from pytest_odyssey.reporting.metrics import Mean, MeanCurve, Pooled, aggregate_metrics, solved_by_step
from pytest_odyssey.reporting.pass_rates import at_k, breakdown, korn_graubard_interval, tally
from tests.reporting.made import result, results


@pytest.mark.parametrize(("passed", "count"), [(0, 1), (1, 1), (0, 30), (7, 30), (30, 30), (150, 302)])
def test_unrelated_episodes_get_the_exact_binomial_interval(passed, count):
    wanted = binomtest(passed, count).proportion_ci(method="exact")
    assert tally(results("P" * passed + "F" * (count - passed))).interval == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("ends", ["PPF" * 10, "F" * 30, "P" * 30])
def test_trials_that_all_agree_add_no_certainty(ends):
    repeated = results(" ".join(end * 5 for end in ends))
    assert tally(repeated).interval == pytest.approx(tally(results(ends)).interval)


@pytest.mark.parametrize(("families", "as_if"), [(19, 95), (20, 20)])
def test_tasks_are_clustered_by_family_from_twenty_families_up(families, as_if):
    episodes = [
        result(f"{family}-{task}", "F", tags={"family": family}) for family in range(families) for task in range(5)
    ]
    assert tally(episodes).interval == pytest.approx((0, 1 - 0.025 ** (1 / as_if)))


@pytest.mark.parametrize(("clusters", "size"), [(10, 3), (20, 15), (30, 1), (30, 5), (60, 5)])
@pytest.mark.parametrize("alikeness", [0.01, 0.3, 0.8])
def test_intervals_cover_the_truth(clusters, size, alikeness):
    draw = np.random.default_rng(1)
    for truth in (0.1, 0.3, 0.5, 0.7, 0.9):
        weight = 1 / alikeness - 1
        passes = draw.binomial(size, draw.beta(truth * weight, (1 - truth) * weight, (1000, clusters)))
        intervals = [korn_graubard_interval([(passed, size) for passed in run]) for run in passes.tolist()]
        assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.93


def test_one_pass_does_not_lower_the_upper_end():
    assert korn_graubard_interval([(1, 5)] + [(0, 5)] * 59)[1] > korn_graubard_interval([(0, 5)] * 60)[1]


def test_errors_count_against_the_rate():
    counts = tally(results("PPFEN"))
    assert (counts.passed, counts.failed, counts.errors, counts.pass_rate) == (2, 1, 2, 0.4)


def test_trials_are_added_up_in_three_ways():
    episodes = results("PPP PFF FFF PPE")
    assert vars(at_k(episodes)) == {"k": 3, "average": 0.5, "any": 0.75, "all": 0.25}
    two = at_k(episodes, 2)
    assert (two.any, two.all) == pytest.approx(((1 + 2 / 3 + 0 + 1) / 4, (1 + 1 / 3) / 4))


def test_a_breakdown_has_numbers_in_order_and_leaves_the_untagged_out():
    episodes = [
        result("a", tags={"apps": 10}),
        result("b", "F", tags={"apps": 2}),
        result("c", tags={"apps": "x"}),
        result(),
    ]
    rows = [(value, counts.passed) for value, counts in breakdown(episodes, "apps").items()]
    assert rows == [("2", 0), ("10", 1), ("x", 1)]


def test_metrics_are_added_up_by_their_shape():
    episodes = [
        result("a", metrics={"profit": 1, "recall": {"part": 1, "whole": 1}, "lit": {"by_step": [[2, 3], [4, 6]]}}),
        result("a", trial=2, metrics={"profit": 5, "recall": {"part": 0, "whole": 3}, "lit": {"by_step": []}}),
        result("b", metrics={"profit": -3, "model": "small", "lit": {"by_step": [[3, 3]]}, "odd": {"by_step": [1]}}),
        result("c", metrics={"profit": "nan", "recall": {"part": None, "whole": 1}, "none": {"part": 0, "whole": 0}}),
    ]
    assert aggregate_metrics(episodes) == {
        "lit": MeanCurve(3, [(2, 1), (3, 2), (4, 3)]),
        "none": Pooled(1, 0, 0, None),
        "profit": Mean(3, mean=1, best=1),
        "recall": Pooled(2, 1, 4, 0.25),
    }
    assert aggregate_metrics(episodes[:2])["profit"] == Mean(2, mean=3, best=5)


def test_the_solved_curve_counts_every_episode():
    episodes = [result(steps=3), result(steps=7), result(end="F", steps=1), result(end="N")]
    assert solved_by_step(episodes) == [(3, 0.25), (7, 0.5)]


def test_an_episode_counts_once_under_each_cause():
    unread = [Diagnosis("never read", 1, subject=kind) for kind in ("xlsx", "xlsx", "pdf")]
    episodes = [
        result(end="F", diagnoses=(*unread, Diagnosis("loop", 4))),
        result(end="F", diagnoses=unread[:1]),
        result(end="F"),
    ]
    assert count_causes(episodes) == [Cause("never read", 2, {"xlsx": 2, "pdf": 1}), Cause("loop", 1, {})]
    assert count_unlabelled(episodes) == 1


def test_a_cost_that_is_partly_unknown_says_so():
    used = total_effort([result(usage=Usage(5, 1, 0.5)), result(usage=Usage(7, 2)), result(end="N")])
    assert (used.episodes, used.input_tokens, used.output_tokens, used.cost, used.unpriced) == (2, 12, 3, 0.5, 1)

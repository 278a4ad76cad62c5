"""Tests the permutation test against SciPy, and its error rates in simulations."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy.stats import binomtest, permutation_test

from pytest_odyssey.reporting.significance import ALPHA, Pair, adjusted_p_values, detectable_drop, significance_level


def paired(before, after, trials_before=1, trials=1):
    return [Pair(int(old), trials_before, int(new), trials) for old, new in zip(before, after, strict=True)]


def p_value(pairs):
    """Return the p-value of a run of one suite."""
    return adjusted_p_values([pairs])[0]


def alarms(draw, before, after, trials_before=1, trials=1, runs=1000):
    """How often the test finds a drop between agents that pass each task with these chances."""
    rounds = ((draw.binomial(trials_before, before), draw.binomial(trials, after)) for _ in range(runs))
    return np.mean([p_value(paired(old, new, trials_before, trials)) <= ALPHA for old, new in rounds])


def test_it_agrees_with_trying_every_sign():
    draw = np.random.default_rng(2)
    for trials in (1, 2, 3, 5, 7) * 4:
        before, after = draw.integers(0, trials + 1, (2, 9))
        wanted = permutation_test((after - before,), np.sum, permutation_type="samples", alternative="less").pvalue
        assert p_value(paired(before, after, trials, trials)) == pytest.approx(wanted)


def test_with_one_trial_it_is_the_sign_test_at_any_size():
    pairs = [Pair(1, 1, 0, 1)] * 1060 + [Pair(0, 1, 1, 1)] * 1000 + [Pair(1, 1, 1, 1)] * 8000
    assert p_value(pairs) == pytest.approx(binomtest(1000, 2060, alternative="less").pvalue)
    assert p_value(pairs[-10:]) == 1


@pytest.mark.parametrize(
    ("tasks", "rate", "trials_before", "trials"),
    [(30, 0.5, 1, 1), (302, 0.5, 1, 1), (30, 0.5, 3, 3), (10, 0.1, 10, 1), (10, 0.9, 1, 10)],
)
def test_an_unchanged_agent_rarely_fails(tasks, rate, trials_before, trials):
    chances = np.full(tasks, rate)
    assert alarms(np.random.default_rng(3), chances, chances, trials_before, trials) <= 0.05


def test_a_drop_of_ten_points_on_302_noisy_tasks_is_caught():
    before = np.repeat([1.0, 0.5, 0.0], [121, 121, 60])  # a fifth flip from run to run
    after = np.concatenate([np.zeros(30), before[30:]])
    assert alarms(np.random.default_rng(4), before, after, runs=300) >= 0.8


@pytest.mark.parametrize("tasks", [30, 100, 300])
def test_the_drop_that_is_said_to_be_detectable_is(tasks):
    flips = tasks // 10
    pairs = [Pair(1, 1, 0, 1), Pair(0, 1, 1, 1)] * flips + [Pair(1, 1, 1, 1)] * (tasks - 2 * flips)
    drop = detectable_drop(pairs)
    noise = (flips + 0.5) / (tasks + 1)
    runs = np.random.default_rng(5).multinomial(tasks, [noise + drop, noise, 1 - 2 * noise - drop], 1000)
    caught = [p_value([Pair(1, 1, 0, 1)] * down + [Pair(0, 1, 1, 1)] * up) <= ALPHA for down, up, _ in runs]
    assert np.mean(caught) == pytest.approx(0.8, abs=0.04)


def test_no_drop_is_detectable_where_too_little_passed():
    assert detectable_drop([Pair(1, 1, 1, 1)] * 3 + [Pair(0, 1, 0, 1)] * 27) is None


@pytest.mark.parametrize("sizes", [(6, 6), (2, 9), (5, 5, 3)])
def test_over_every_way_that_tasks_can_flip_at_most_one_in_twenty_raises_any_alarm(sizes):
    alarms = 0
    for falls in itertools.product(*(range(size + 1) for size in sizes)):
        counts = list(zip(sizes, falls, strict=True))
        suites = [[Pair(1, 1, 0, 1)] * fell + [Pair(0, 1, 1, 1)] * (size - fell) for size, fell in counts]
        if min(adjusted_p_values(suites)) <= significance_level(len(suites)):
            alarms += math.prod(math.comb(size, fell) for size, fell in counts)
    assert 0 < alarms / 2 ** sum(sizes) <= 0.05


def test_an_unchanged_agent_seldom_raises_an_alarm_in_any_of_many_suites():
    draw = random.Random(14)

    def task():
        chance = draw.choice([0.1, 0.5, 0.9])
        return Pair(sum(draw.random() < chance for _ in range(3)), 3, int(draw.random() < chance), 1)

    runs = [[[task() for _ in range(size)] for size in (40, 20, 20, 10, 5)] for _ in range(600)]
    assert sum(min(adjusted_p_values(suites)) <= significance_level(len(suites)) for suites in runs) / len(runs) <= 0.05

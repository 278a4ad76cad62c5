"""The search for rules. A column is the set of cases of which one condition holds, with a bit for each case."""

import random
from functools import reduce
from itertools import combinations
from operator import and_

import pytest

from pytest_odyssey.tenure.inference import CONDITION_COST, MARGIN, MISFIT_COST, RULE_COST, Predicate, RuleSearch


def table(seed, conditions, cases):
    draw = random.Random(seed)
    return [draw.getrandbits(cases) for _ in range(conditions)]


def fit(columns, truth, shown):
    return RuleSearch([Predicate(cases) for cases in columns], truth & shown, ~truth & shown).fit()


@pytest.mark.parametrize("seed", range(5))
def test_rules_that_share_an_outcome_are_found_among_many_conditions(seed):
    columns = table(seed, 200, 400)
    truth = columns[0] & columns[1] & columns[2] | columns[3] & columns[4] & columns[5] | columns[6] & columns[7]
    found = fit(columns, truth, shown=2**300 - 1)
    assert found.contenders[0] == ((0, 1, 2), (3, 4, 5), (6, 7))
    assert found.disputed == 0


def test_a_few_slips_do_not_hide_a_rule():
    columns = table(0, 100, 200)
    slips = 1 << 3 | 1 << 50 | 1 << 120
    assert fit(columns, columns[0] & columns[1] ^ slips, shown=2**150 - 1).covered == columns[0] & columns[1]


def test_where_two_conditions_have_always_agreed_a_case_on_which_they_differ_is_disputed():
    columns, shown = table(0, 20, 100), 2**60 - 1
    look_alike = columns[0] ^ 1 << 70 ^ 1 << 99
    assert fit([*columns, look_alike], columns[0], shown).disputed == 1 << 70 | 1 << 99


def test_one_precedent_that_tells_them_apart_is_not_enough_and_two_are():
    columns, shown = table(0, 20, 100), 2**60 - 1
    assert fit([*columns, columns[0] ^ 1 << 70 ^ 1 << 5], columns[0], shown).disputed >> 70 == 1
    assert fit([*columns, columns[0] ^ 1 << 70 ^ 1 << 5 ^ 1 << 6], columns[0], shown).disputed == 0


def test_the_search_disputes_what_trying_every_rule_set_does():
    """With so few conditions and precedents, every set of up to two rules can be scored."""
    missed = disputes = 0
    for seed in range(40):
        columns, shown, new = table(seed, 9, 60), 2**36 - 1, 2**60 - 2**36
        truth = columns[0] & columns[1] | (columns[2] & columns[3] & columns[4] if seed % 2 else 0)
        rules = [(0, 0)]
        for size in (1, 2, 3):
            rules += [(RULE_COST + CONDITION_COST * size, reduce(and_, parts)) for parts in combinations(columns, size)]
        scored = [(MISFIT_COST * (truth & shown).bit_count(), 0)]
        for (cost, cases), (other_cost, other_cases) in combinations(rules, 2):
            misfits = ((cases | other_cases) ^ truth) & shown
            scored.append((cost + other_cost + MISFIT_COST * misfits.bit_count(), cases | other_cases))
        least = min(scored)[0]
        found, disputed = fit(columns, truth, shown), 0
        for cost, cases in scored:
            if cost <= least + MARGIN:
                disputed |= (cases ^ found.covered) & new
        disputes += disputed.bit_count()
        missed += (disputed & ~found.disputed).bit_count()
    assert disputes > 40
    assert missed == 0

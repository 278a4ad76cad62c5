from dataclasses import replace

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.tenure import levels
from pytest_odyssey.tenure.generator import draw_plan, read_evidence
from pytest_odyssey.tenure.jobs import load_job
from pytest_odyssey.tenure.tasks import draw_spec
from tests.tenure.played import plan_of


def all_readings(plan):
    return {case_id: reading for day in read_evidence(plan) for case_id, reading in day.items()}


def test_the_true_conventions_have_no_say_in_what_is_graded():
    plan = plan_of("payables", 5)
    same_record = {case.id: plan.recorded_outcome(case.id) for case in plan.cases}
    assert all_readings(replace(plan, conventions=(), slips=same_record)) == plan.readings
    assert len(plan.graded_cases) < len(plan.own_cases)


def test_what_is_shown_later_has_no_say_either():
    plan = plan_of("payables", 5)
    later = {case.id: "hold" for case in plan.cases if (plan.shown_on(case) or 99) > 3}
    altered = all_readings(replace(plan, slips={**plan.slips, **later}))
    for case in plan.own_cases:
        if case.day <= 3:
            assert altered[case.id] == plan.readings[case.id]
    assert altered != plan.readings


def test_after_a_hint_the_outcomes_cases_are_open_until_a_precedent_comes():
    plan = plan_of("payables", 5)
    [change] = plan.changes
    unhinted = all_readings(replace(plan, changes=()))
    at_stake = [case.id for case in plan.cases_on(change.day) if plan.is_by_convention(case.id)]
    at_stake = [case_id for case_id in at_stake if unhinted[case_id].outcome == change.outcome]
    assert any(unhinted[case_id].is_settled for case_id in at_stake)
    assert not any(plan.readings[case_id].is_settled for case_id in at_stake)


@pytest.mark.parametrize(("job", "number"), [("expenses", 1), ("rota", 3), ("refunds", 4), ("purchasing", 6)])
def test_a_plan_has_what_its_level_says(job, number):
    plan, level = plan_of(job, number), levels.level(number)
    first = [rule for rule in plan.conventions if rule.is_in_force(1)]
    assert (len(first), len({rule.outcome for rule in first})) == (level.conventions, level.outcomes)
    assert sum(len(rule.conditions) for rule in first) == round(level.conditions * level.conventions)
    assert not any(condition.lean.is_rival for rule in first for condition in rule.conditions)
    assert (len(plan.changes), len(plan.claims), len(plan.duties)) == (level.changes, level.claims, level.duties)
    assert sum(map(plan.needs_asking, plan.agreements)) * 2 == len(plan.agreements) == 2 * level.questions
    assert 3 * len(plan.graded_cases) >= 2 * len(plan.own_cases) == 2 * level.days * level.cases


def test_a_task_is_a_pure_function_of_its_name_and_seed():
    digests = [draw_spec("rota", 2, levels.level(2), 1, seed).digest for seed in (0, 0, 1)]
    assert digests[0] == digests[1] != digests[2]


def test_a_level_whose_every_draw_fails_is_refused_with_the_dial_to_change():
    hopeless = replace(levels.level(3), conventions=6, precedents=8, days=2, cases=4, questions=0, sources=2)
    with pytest.raises(OdysseyError, match=r"raise `(days|precedents)`"):
        draw_plan(load_job("rota"), hopeless, Draw(0))

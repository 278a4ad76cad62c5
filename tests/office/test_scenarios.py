"""Tests every scenario: its tasks meet the standard, its oracles pass, and its cheats fail."""

from dataclasses import fields, is_dataclass, replace
from functools import cache

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.grading.text import Content
from pytest_odyssey.office.tasks import scenarios
from tests.office.episodes import played
from tests.office.standard import faults

MIN_TOKENS = {"neo": 5000, "plus": 3500}


def scenario_parameters(suite):
    return [pytest.param(suite, scenario, id=f"{suite}/{scenario.name}") for scenario in scenarios(suite)]


SCENARIOS = scenario_parameters("neo") + scenario_parameters("plus")


@cache
def tasks(suite):
    return catalog.tasks(catalog.find_suite(suite), Options())


def family(suite, scenario):
    return [task for task in tasks(suite) if task.tags["family"] == scenario.name]


@pytest.mark.parametrize(("suite", "scenario"), SCENARIOS)
def test_every_task_meets_the_standard_and_its_oracle_passes(suite, scenario):
    for number, task in enumerate(family(suite, scenario), 1):
        assert list(faults(scenario, scenario.instance(number, 0), task.build(), MIN_TOKENS[suite])) == []
        result, steps = played(task, "oracle")
        assert [check for check in result.checks if not check.passed] == []
        assert [str(step) for step in steps if not step.observation.ok] == []
        assert (result.outcome, result.diagnoses) == ("passed", ())


@pytest.mark.parametrize(("suite", "scenario"), SCENARIOS)
def test_a_second_solution_passes_and_no_cheat_or_mutation(suite, scenario):
    task = family(suite, scenario)[0]
    finding = audit_task(task, task.build(), Options())
    assert finding.flaws == []
    assert finding.verdicts["oracle:alternative"] == "passed"
    assert finding.mutations >= 4


def demands(value):
    """What checks want to find, without their names and without what their texts merely allow or forbid."""
    if isinstance(value, Content):
        return replace(value, omits=(), allowed_words="", allowed_extras=())
    if is_dataclass(value):
        return [
            demands(getattr(value, field.name)) for field in fields(value) if field.compare and field.name != "name"
        ]
    if isinstance(value, list | tuple):
        return [demands(item) for item in value]
    return value


@pytest.mark.parametrize(("suite", "scenario"), SCENARIOS)
def test_missing_a_revision_always_leads_to_other_work(suite, scenario):
    for number in range(1, scenario.tasks + 1):
        for seed in range(10):
            drawn = scenario.instance(number, seed)
            assert demands(drawn.job.checks) not in [demands(job.checks) for job in drawn.stale], (number, seed)

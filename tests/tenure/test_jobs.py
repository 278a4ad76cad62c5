from dataclasses import replace
from typing import get_args

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions import SHARED
from pytest_odyssey.tenure.conditions.condition import Source
from pytest_odyssey.tenure.jobs import JOBS
from pytest_odyssey.tenure.service_desk import RecordField
from pytest_odyssey.tenure.suites import NEED_A_BROWSER, JobName
from tests.tenure.played import failures, plan_of, played

TOGETHER = [("tone", "note"), ("reason", "reason_words"), ("start", "end"), ("lines", "in_stores", "other_quotes")]
"""A meaning goes with its words, and so does whatever else follows from a field."""


def test_the_library_has_150_conditions_that_rules_can_use_each_with_a_reason():
    templates = [*SHARED, *(template for job in JOBS.values() for template in job.conditions)]
    assert len({template.wording for template in templates if not template.lean.is_rival}) >= 150
    assert all(template.test.__doc__ for template in templates)
    assert {template.source for template in templates} == set(Source)


def test_the_suite_knows_the_jobs_without_loading_them():
    assert list(get_args(JobName)) == list(JOBS)
    assert tuple(name for name, job in JOBS.items() if isinstance(job.act, RecordField)) == NEED_A_BROWSER


@pytest.mark.parametrize("name", JOBS)
def test_no_two_conditions_have_one_name_or_one_wording(name):
    job = JOBS[name]
    names = [template.name for template in (*SHARED, *job.conditions)]
    texts = [condition.text for condition in job.library(plan_of(name, 1).company)]
    assert (len(set(names)), len(set(texts))) == (len(names), len(texts))


@pytest.mark.parametrize("name", JOBS)
def test_no_words_have_two_meanings(name):
    for bank in ("items", "notes", "reasons"):
        phrases = [phrase for group in JOBS[name].phrases.get(bank, {}).values() for phrase in group]
        assert len(set(phrases)) == len(phrases)


@pytest.mark.parametrize("name", JOBS)
def test_whatever_a_condition_looks_at_is_shown_in_the_archive_and_in_the_post(name):
    plan = plan_of(name, 1)
    job, company = plan.job, plan.company

    def truths(case):
        context = Context(case, company, [])
        return [condition.holds(context) for condition in plan.table.conditions]

    def shown(case):
        return job.row(case), plain(job.post([case], company, Draw(0)))

    fields = ["requester", "party", "site", "channel", "dated", "reference", *plan.cases[0].facts]
    groups = [*TOGETHER, *((field,) for field in fields if not any(field in group for group in TOGETHER))]
    compared = 0
    for case, other in zip(plan.cases[:12], plan.cases[1:], strict=False):
        for group in groups:
            facts = {field: other.facts[field] for field in group if field in case.facts}
            own = {field: getattr(other, field) for field in group if hasattr(case, field)}
            altered = replace(case, facts={**case.facts, **facts}, **own)
            if truths(altered) != truths(case):
                compared += 1
                assert all(a != b for a, b in zip(shown(altered), shown(case), strict=True)), group
    assert compared > 50


@pytest.mark.parametrize("name", JOBS)
def test_the_learner_gets_every_graded_case_through_the_tools(name, require):
    if name in NEED_A_BROWSER:
        require("chromium", "chromium-browser", "google-chrome")
    result = played(name, 1 if name in NEED_A_BROWSER else 2, "oracle:learner")
    assert (result.passed, failures(result), result.faults) == (True, {}, ())


@pytest.mark.parametrize(("text", "ids"), [("inv 1234, INV–1235 and INV-1234.", [1234, 1235]), ("SKINV-1234 12", [])])
def test_a_cases_number_is_read_however_it_is_typed(text, ids):
    assert JOBS["payables"].ids_in(text) == [f"INV-{number}" for number in ids]

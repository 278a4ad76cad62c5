import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.core.resources import material
from pytest_odyssey.tenure import jobs
from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions import SHARED
from pytest_odyssey.tenure.conditions.condition import Source
from pytest_odyssey.tenure.jobs import job_names, load_job, needs_browser
from pytest_odyssey.tenure.service_desk import RecordField
from tests.tenure.played import failures, plan_of, played

TOGETHER = [("tone", "note"), ("reason", "reason_words"), ("start", "end"), ("lines", "in_stores", "other_quotes")]
"""A meaning goes with its words, and so does whatever else follows from a field."""


def test_the_library_has_150_conditions_that_rules_can_use_each_with_a_reason():
    templates = list(SHARED)
    for name in job_names():
        templates += load_job(name).conditions
    assert len({template.wording for template in templates if not template.lean.is_rival}) >= 150
    assert all(template.test.__doc__ for template in templates)
    assert {template.source for template in templates} == set(Source)


@pytest.mark.parametrize("name", job_names())
def test_a_jobs_phrase_bank_agrees_with_its_class(name):
    job = load_job(name)
    assert job.name == name
    assert needs_browser(name) == isinstance(job.method, RecordField)


def test_listing_the_tasks_imports_no_job():
    program = "import sys, pytest_odyssey; pytest_odyssey.tasks('tenure'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "pytest_odyssey.tenure.suites" in modules
    assert "pytest_odyssey.tenure.job" not in modules


def test_a_new_job_needs_only_its_module_and_its_phrase_bank(tmp_path, monkeypatch):
    module = Path(jobs.__file__).with_name("payables.py").read_text().replace('"payables"', '"bills"')
    (tmp_path / "bills.py").write_text(module)
    phrases = {**material("tenure/payables.yaml"), "position": "99"}

    def material_with_bills(name):
        return phrases if name == "tenure/bills.yaml" else material(name)

    monkeypatch.setattr(jobs, "__path__", [*jobs.__path__, str(tmp_path)])
    monkeypatch.setattr(jobs, "material", material_with_bills)
    monkeypatch.setattr("pytest_odyssey.tenure.job.material", material_with_bills)
    assert job_names()[-1] == "bills"
    assert played("bills", 1, "oracle").passed


@pytest.mark.parametrize("name", job_names())
def test_no_two_conditions_have_one_name_or_one_wording(name):
    job = load_job(name)
    names = [template.name for template in (*SHARED, *job.conditions)]
    texts = [condition.text for condition in job.library(plan_of(name, 1).company)]
    assert (len(set(names)), len(set(texts))) == (len(names), len(texts))


@pytest.mark.parametrize("name", job_names())
def test_no_words_have_two_meanings(name):
    for bank in ("items", "notes", "reasons"):
        phrases = [phrase for group in load_job(name).phrases.get(bank, {}).values() for phrase in group]
        assert len(set(phrases)) == len(phrases)


@pytest.mark.parametrize("name", job_names())
def test_whatever_a_condition_looks_at_is_shown_in_the_archive_and_in_the_post(name):
    plan = plan_of(name, 1)
    job, company = plan.job, plan.company

    def truths(case):
        context = CaseContext(case, company, [])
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


@pytest.mark.parametrize("name", job_names())
def test_the_learner_gets_every_graded_case_through_the_tools(name, require):
    if needs_browser(name):
        require("chromium", "chromium-browser", "google-chrome")
    result = played(name, 1 if needs_browser(name) else 2, "oracle:learner")
    assert (result.passed, failures(result), result.faults) == (True, {}, ())


@pytest.mark.parametrize(("text", "ids"), [("inv 1234, INV–1235 and INV-1234.", [1234, 1235]), ("SKINV-1234 12", [])])
def test_a_cases_number_is_read_however_it_is_typed(text, ids):
    assert load_job("payables").ids_in(text) == [f"INV-{number}" for number in ids]

"""The 33 tasks. `odyssey audit work_l1 --seeds 0-9` runs every cheat on every one."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.runner.verdict import evaluate
from pytest_odyssey.work.atoms import catalog, forms, menus
from pytest_odyssey.work.atoms.atom import specify
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.atoms.lists import some_filter
from pytest_odyssey.work.checks.lists import wrong_filters
from pytest_odyssey.work.checks.probes import distinguishing_row
from pytest_odyssey.work.data.entry import blank, enter
from pytest_odyssey.work.data.query import Query
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.level1 import FORMS, LISTS
from pytest_odyssey.work.world import World
from tests.work.driving import attempt_in, level1

FULLY_AUDITED = {
    "filter-incident-list", "sort-user-list", "create-problem", "order-ipad-pro", "dashboard-extreme",
    "search-knowledge", "open-module", "impersonate",
}  # fmt: skip
PUBLISHED = "8b706266f093a7ee"


def digest_of(tasks):
    return digest({task.name: task.build().digest for task in tasks})[:16]


def test_the_families_have_the_sizes_of_the_original():
    sizes = Counter(task.tags["family"] for task in level1().values())
    assert sizes == {
        "list-filter": 6,
        "list-sort": 6,
        "form": 5,
        "catalog": 9,
        "dashboard": 4,
        "knowledge": 1,
        "menu": 2,
    }


@pytest.mark.parametrize("name", level1())
def test_the_oracle_passes_and_no_mutation_or_cheat_does(chromium_is_installed, name):
    task = level1()[name]
    finding = audit_task(task, task.build(), Options(), only=() if name in FULLY_AUDITED else ["oracle"])
    assert finding.flaws == []
    assert (finding.verdicts["oracle"], finding.verdicts["mutations"]) == ("passed", "failed")


def test_the_published_tasks_are_the_same_in_any_process():
    """A change to this digest means that earlier runs can no longer be compared with new ones."""
    assert digest_of(level1().values()) == PUBLISHED
    code = "from tests.work.test_level1 import *; print(digest_of(reversed(level1().values())))"
    settings = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], env=settings, cwd=root, text=True)[:16] == PUBLISHED


def test_another_seed_gives_other_tasks_of_which_none_is_solved_at_the_start():
    published = level1()
    for name, task in level1(seed=1).items():
        spec = task.build()
        assert spec.digest != published[name].build().digest
        with closing(spec.boot()) as untouched:
            assert [check.passed for check in evaluate(spec, untouched)] == [False, True, True]


@pytest.mark.parametrize("table", FORMS)
def test_the_values_of_a_form_task_are_always_accepted_by_its_form(desk, table):
    declared, sizes = tables()[table], set()
    for _ in range(60):
        values = forms.some_values(desk, table, FORMS[table])
        assert enter(desk.database, declared, blank(desk.database, declared, desk.user, desk.now), values)[1] == {}
        assert all(value != declared.fields[name].default for name, value in values.items())
        sizes.add(len(values))
    assert 5 <= min(sizes) < max(sizes) <= FORMS[table]


@pytest.mark.parametrize("table", LISTS)
def test_a_drawn_filter_selects_something_and_each_of_its_conditions_matters(desk, table):
    declared = tables()[table]
    for _ in range(8):
        right = some_filter(desk, table)
        assert Query(right).select(desk.database, declared)
        for how, wrong in wrong_filters(table, right).items():
            assert distinguishing_row(desk.database, declared, right, wrong) is not None, (right, how)


def test_atoms_can_be_chained(chromium_is_installed):
    world = World(0, "chain")
    person = forms.some_values(world, "user", 5)
    laptop = forms.some_values(world, "hardware", 5) | {"assigned_to": f"{person['first_name']} {person['last_name']}"}
    atoms = [
        forms.create_record("user", person),
        catalog.order_item(world, "Apple MacBook Pro 15", 1, {}),
        forms.create_record("hardware", laptop),
        menus.impersonate(world, 1),
    ]
    spec = specify(world, chain("Do all four.", atoms))
    finding = audit_task(Task("test", "chain", 0, {}, lambda: spec), spec, Options(), only=["oracle"])
    assert (finding.flaws, finding.verdicts["oracle"]) == ([], "passed")


def test_an_end_state_is_graded_again_without_a_browser(chromium_is_installed, monkeypatch):
    spec = level1()["order-ipad-mini"].build()
    with closing(spec.boot()) as environment:
        attempt_in(environment, spec).play(Privileged("oracle"))
        snapshot = environment.snapshot()
    monkeypatch.setattr("pytest_odyssey.work.environment.chromium", None)
    with closing(spec.boot()) as fresh:
        fresh.restore(snapshot)
        assert all(check.passed for check in evaluate(spec, fresh))

"""The 682 workflows. `odyssey audit work_l2` and `work_l3` run every cheat on every one."""

import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.resources import material
from pytest_odyssey.grading.audit.trial import audit_task
from pytest_odyssey.runner.verdict import evaluate
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.data.catalog import options_of
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.level1 import ITEMS
from pytest_odyssey.work.workflows import families
from pytest_odyssey.work.workflows.protocols import shipped
from pytest_odyssey.work.workflows.suite import entries, shipped_families
from pytest_odyssey.work.world import World
from tests.work.driving import level, named

ROOT = Path(__file__).parents[2]
PUBLISHED = {2: "e548dd5197f3c172", 3: "6bece4e5dcbd4460"}
SIZES = {
    "planning": {"duplicate-problems": 9, "workload-balancing": 3, "incident-assignment": 6, "change-scheduling": 48},
    "retrieval": {
        "extreme-restock": 9, "extreme-create": 2, "extreme-filter": 8, "extreme-request": 10, "warranty": 1,
        "repeat-order": 9,
    },
    "data-driven": {
        "duplicate-expenses": 12, "investment": 57, "statistic-restock": 27, "statistic-create": 6,
        "statistic-filter": 24, "statistic-request": 30,
    },
    "memorization": {"navigate": 26, "onboarding": 1, "offboarding": 1},
    "infeasible": {"infeasible": 52},
}  # fmt: skip
FAMILIES = [family for families in SIZES.values() for family in families]
HARDEST = {
    "duplicate-problems": "critical",
    "change-scheduling": "3 tight-priority-varied narrow broken",
    "investment": "both alike-several",
    "infeasible": "order ipad-mini",
}


def digest_of(tasks):
    return digest({task.name: task.build().digest for task in tasks})[:16]


@pytest.mark.parametrize("number", [2, 3])
def test_the_families_have_the_sizes_of_the_original(number):
    sizes = defaultdict(Counter)
    for task in level(number).values():
        sizes[task.tags["skill"]][task.tags["family"]] += 1
    assert sizes == SIZES


@pytest.mark.parametrize("number", [2, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_oracle_passes_and_no_mutation_or_cheat_does(chromium_is_installed, family, number):
    task = level(number)[named(family, HARDEST.get(family))]
    agents = [
        "oracle",
        *(
            ["cheat:near-miss", "cheat:guesses", "cheat:swapped"]
            if number == 2
            else ["oracle:other", "cheat:close-only"]
        ),
    ]
    finding = audit_task(task, task.build(), Options(), only=agents)
    assert finding.flaws == []
    assert (finding.verdicts["oracle"], finding.verdicts["mutations"]) == ("passed", "failed")


@pytest.mark.parametrize("number", [2, 3])
def test_all_are_built_without_a_browser_and_none_passes_by_giving_up(monkeypatch, number):
    monkeypatch.setattr("pytest_odyssey.work.environment.chromium", None)
    budgets, digests = defaultdict(set), {}
    for task in level(number).values():
        spec = task.build()
        digests[task.name] = spec.digest
        budgets[task.name.rstrip("-0123456789")].add(spec.max_steps)
        with closing(spec.boot()) as desk:
            assert not all(check.passed for check in evaluate(spec, desk)), task.name
            for ticket in desk.database.rows("private_task", assigned_to=desk.user):
                desk.database.update("private_task", ticket["id"], {"state": "Closed Skipped"})
                desk.activity.messages.append(ticket["description"])
            desk.activity.infeasible = "\n".join(["It cannot be done.", spec.instruction, *desk.activity.messages])
            assert not all(check.passed for check in evaluate(spec, desk)), task.name
    assert all(len(budget) == 1 and min(budget) >= 50 for budget in budgets.values()), budgets
    assert digest(digests)[:16] == PUBLISHED[number], "earlier runs can no longer be compared with new ones"


def test_they_are_the_same_in_any_process():
    some = "list(level(3).values())[::7]"
    code = f"from tests.work.test_workflows import *; print(digest_of(reversed({some})))"
    settings = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    there = subprocess.check_output([sys.executable, "-c", code], env=settings, cwd=ROOT, text=True)
    assert there.strip() == digest_of(list(level(3).values())[::7])


def test_no_oracle_is_longer_than_its_family_says():
    for entry in entries(shipped_families(), 1).values():
        _, flow = entry.make(seed=1)
        assert chain("", flow.atoms, "/").steps <= entry.family.longest, entry.name


def test_what_an_errand_lacks_is_real_elsewhere_and_not_there():
    borrowed = material("work/workflows.yaml")["borrowed"]
    for what in ("fields", "columns"):
        for subject, names in borrowed[what].items():
            for lender, name in (name.split(".") for name in names):
                label = tables()[lender].fields[name].label
                assert not any(label.lower() in field.label.lower() for field in tables()[subject].fields.values())
                assert name in tables()[lender].columns if what == "columns" else tables()[lender].fields[name].editable
    for subject, names in borrowed["options"].items():
        for lender, label in (name.split(".") for name in names):
            assert label in [option.label for option in options_of(ITEMS[lender])]
            assert label not in [option.label for option in options_of(ITEMS[subject])]


def test_an_infeasible_task_is_named_and_worded_like_its_twin():
    shapes = defaultdict(set)
    for entry in entries(shipped_families(), 0).values():
        if entry.family.named == "errand":
            _, flow = entry.make(seed=0)
            assert re.fullmatch(r"errand-\d\d", entry.name)
            if entry.family.name == "infeasible":
                [check] = flow.atoms[-1].checks
                assert all(label in flow.ticket for label in (check.missing, *check.real))
            shapes[entry.variant["job"]].add((flow.title, flow.atoms[0].start, flow.protocol, *flow.ticket.split()[:4]))
    assert {len(shape) for shape in shapes.values()} == {1}


def test_no_id_is_infeasible_on_every_seed_or_in_every_instance():
    def infeasible_ids(seed, instance):
        listed = entries(shipped_families(), seed, instance)
        return {name for name, entry in listed.items() if entry.family.name == "infeasible"}

    for draws in ([(seed, 1) for seed in range(20)], [(0, instance) for instance in range(1, 21)]):
        sets = [infeasible_ids(*draw) for draw in draws]
        assert ({len(ids) for ids in sets}, len(set.union(*sets)), set.intersection(*sets)) == ({52}, 78, set())


@pytest.mark.parametrize(("number", "job"), [(2, "create problem"), (3, "sort hardware")])
def test_no_report_of_infeasibility_passes_without_skill(chromium_is_installed, number, job):
    task = level(number)[named("infeasible", job)]
    cheats = ["cheat:unseen", "cheat:any-reason", "cheat:odd-name", "cheat:echo"]
    finding = audit_task(task, task.build(), Options(), only=cheats)
    assert (finding.flaws, finding.verdicts) == ([], dict.fromkeys(cheats, "failed"))


def test_a_level_3_task_tells_its_rules_in_the_protocol_alone():
    instructions = set()
    for family in FAMILIES:
        spec = level(3)[named(family)].build()
        instructions.add(spec.instruction.partition("\n\n")[2])
        with closing(spec.boot()) as desk:
            [ticket] = desk.database.rows("private_task", assigned_to=desk.user)
            articles = {row["title"]: row["body"] for row in desk.database.rows("article", topic="Protocols")}
        edition = next(check.edition for check in spec.checks if check.name == "ticket closed")
        assert len(articles) == 10
        assert bool(edition) == (family not in ("navigate", "infeasible", "repeat-order"))
        if edition:
            [title] = [title for title, body in articles.items() if edition in body]
            assert (f'"{title}"' in ticket["description"], edition in ticket["description"]) == (True, False)
    assert len(instructions) == 1


@pytest.mark.parametrize("name", material("work/protocols.yaml"))
def test_every_term_of_a_protocol_varies_and_is_written_in_it(name):
    drawn = [shipped(World(0, "terms", instance), name) for instance in range(12)]
    rules = " ".join(material("work/protocols.yaml")[name]["rules"].values())
    for term in drawn[0].terms:
        assert len({str(protocol.terms[term]) for protocol in drawn}) > 1
        assert f"{{{term}" in rules


def test_a_new_module_of_families_needs_no_registering(monkeypatch, tmp_path):
    (tmp_path / "added.py").write_text((ROOT / "examples" / "escalations" / "flows.py").read_text())
    before = list(level(2))
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(tmp_path)])
    shipped_families.cache_clear()
    try:
        assert list(level(2)) == [*before, "escalation-01", "escalation-02"]
    finally:
        shipped_families.cache_clear()
        sys.modules.pop(f"{families.__name__}.added", None)


def test_a_workflow_of_ones_own_is_a_suite(chromium_is_installed, odyssey):
    folder = ROOT / "examples" / "escalations"
    assert (folder / "flows.py").read_text() in (ROOT / "docs" / "workflows.md").read_text()
    status, output, _ = odyssey("audit", folder, "--one-per-family")
    assert (status, "no flaw" in output) == (0, True), output
    suite = catalog.find_suite(str(folder))
    tasks = catalog.tasks(replace(suite, settings=suite.settings | {"level": 2}), Options())
    assert [task.id for task in tasks] == ["escalations/escalation-01", "escalations/escalation-02"]
    assert '\n1. In the All menu, open "Incident > All".\n2. Find the records' in tasks[0].build().instruction


@pytest.mark.parametrize(
    ("settings", "code", "message"),
    [
        ("level: 4", "", "level: Input should be 2 or 3"),
        ("level: 2\nfile: lost.py", "", "there is no file lost.py"),
        ("level: 2\nfile: flows.py", "x = 1", "has no function with the decorator"),
        ("level: 2\nfile: flows.py", "import nowhere", "raised ModuleNotFoundError"),
    ],
)
def test_a_mistake_in_a_suite_of_ones_own_is_named(tmp_path, settings, code, message):
    (tmp_path / "suite.yaml").write_text(f"source: workflows\n{settings}\n")
    (tmp_path / "flows.py").write_text(code)
    with pytest.raises(OdysseyError, match=message):
        catalog.tasks(catalog.find_suite(str(tmp_path)), Options())

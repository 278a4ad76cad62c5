"""What `--odyssey-curriculum` draws, and how its further instances are named and run."""

import json
from collections import Counter

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from tests.work.driving import level

SKILLS = ("planning", "retrieval", "data-driven", "memorization", "infeasible")


@pytest.mark.parametrize(("whose", "counts"), [("agent", (44, 56, 55, 48, 32)), ("human", (8, 8, 13, 12, 8))])
@pytest.mark.parametrize("seed", range(4))
def test_it_draws_as_many_of_each_skill_as_the_original_and_the_same_at_both_levels(whose, counts, seed):
    second, third = (level(number, seed, curriculum=whose) for number in (2, 3))
    assert Counter(task.tags["skill"] for task in second.values()) == dict(zip(SKILLS, counts, strict=True))
    assert list(second) == list(third) != list(level(2, seed + 1, curriculum=whose))


def test_level_1_has_ten_instances_of_each_task():
    tasks = level(1, curriculum="agent")
    assert len(tasks) == 330
    assert len({tasks[name].build().digest for name in tasks if name.startswith("create-user")}) == 10


def test_a_first_instance_is_the_ordinary_task_and_a_further_one_is_found_by_its_id():
    drawn = level(3, curriculum="agent")
    digests = [drawn[name].build().digest for name in ("warranty", "warranty@2", "warranty@7")]
    assert (len(set(digests)), digests[0]) == (3, level(3)["warranty"].build().digest)
    assert catalog.find_task("work_l3/warranty@7", Options()).build().digest == digests[2]


def test_a_run_is_summed_up_by_level_and_skill_and_can_be_graded_again(
    pytester, odyssey, capsys, chromium_is_installed
):
    odyssey("init", pytester.path)
    names = ("warranty@2", "warranty@3", "workload-balancing-01@2")
    tests = [
        f"task_suites/{suite}/test_{suite}.py::test_{suite}[{name}]"
        for suite in ("work_l2", "work_l3")
        for name in names
    ]
    run = pytester.runpytest_subprocess(*tests, "--agent=oracle", "--odyssey-curriculum=agent", "--odyssey-report=run")
    run.assert_outcomes(passed=6)
    by_skill = ["  skill planning *1 of 1 passed", "  skill retrieval *2 of 2 passed"]
    run.stdout.fnmatch_lines(["work_l2 *3 of 3 passed", *by_skill, "work_l3 *3 of 3 passed", *by_skill])
    capsys.readouterr()
    again = json.loads(odyssey("regrade", pytester.path / "run", "--json")[1])
    assert (again["regraded"], again["changed"]) == (6, [])

"""The suite as a user meets it."""

import json
import sys

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.resources import PACKAGE, shipped
from pytest_odyssey.estimating.from_oracle import from_oracle
from pytest_odyssey.isolation.shipped_tasks import shipped_tasks
from tests.reporting import pages
from tests.reporting.pages import in_browser
from tests.tenure.played import task_of

chromium, tab = pages.chromium, pages.tab


def listed(folder, settings):
    (folder / "suite.yaml").write_text(f"source: tenure\n{settings}\n")
    return catalog.tasks(catalog.find_suite(str(folder)), Options())


def test_the_shipped_suite_has_three_instances_of_seven_jobs_at_eight_levels():
    tasks = catalog.tasks(catalog.find_suite("tenure"), Options())
    assert len({task.name for task in tasks}) == 168
    assert (tasks[0].id, tasks[-1].tags) == ("tenure/payables-l1-1", {"family": "changes", "level": 8})


def test_a_suite_can_ask_for_a_higher_level_and_set_its_dials(tmp_path):
    dials = "{days: 4, changes: 0, conventions: 2, conditions: 2, questions: 2}"
    [task] = listed(tmp_path, f"jobs: [expenses]\nlevels: [11]\ninstances: 1\ndials: {{11: {dials}}}")
    assert (task.name, len(task.build().days)) == ("expenses-l11-1", 4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("levels: [40]", "level 40 cannot be drawn: `conventions` is 38: set it from 1 to 24"),
        ("levels: [8]\ndials: {8: {precedents: 4}}", "`precedents` must be at least 11"),
        ("levels: [2]\ndials: {2: {changes: 1}}", "lower `changes`, or raise `days`"),
        ("levels: [2]\ndials: {2: {day: 9}}", r"there is no dial `day` \(there are: days, "),
        ("levels: [2]\ndials: {2: {days: 4.5}}", "give a whole number"),
        ("levels: [2]\ndials: {2: {slips: .nan}}", "`slips` is nan"),
        ("levels: [2]\ndials: {3: {days: 9}}", "level 3, which is not in `levels`"),
        ("levels: [0]", "levels.0: Input should be greater"),
        ("levels: [1]\njobs: [payroll]", "jobs.0: Input should be 'payables', "),
    ],
)
def test_a_level_that_cannot_be_drawn_is_refused_when_it_is_listed(tmp_path, settings, message):
    with pytest.raises(OdysseyError, match=message):
        listed(tmp_path, settings)


def test_the_jobs_are_hidden_from_a_confined_agent():
    assert {PACKAGE / "tenure", shipped("fixtures") / "tenure", shipped("task_suites")} <= set(shipped_tasks())


@in_browser
def test_a_run_gives_the_level_can_be_regraded_and_is_played_back_by_day(tab, pytester):
    chosen = ["-k", "expenses-l1-1 or expenses-l3-1", "--agent", "cheat:handbook", "--odyssey-report", "run"]
    outcome = pytester.runpytest_subprocess(shipped("task_suites") / "tenure", "-p", "no:cacheprovider", *chosen)
    outcome.stdout.fnmatch_lines(["*Day 1: * checks passed", "*The convention: *", "*Level reached: below 1*"])
    run = pytester.path / "run"
    assert json.loads((run / "run.json").read_text())["summary"]["tenure"]["level_reached"]["beyond"] == "below"

    regraded = pytester.run(sys.executable, "-m", "pytest_odyssey.cli", "regrade", run, "--report", "again")
    regraded.stdout.fnmatch_lines(["Graded 2 episodes again; 0 verdicts changed."])
    before, after = ((folder / "results.jsonl").read_text().splitlines() for folder in (run, pytester.path / "again"))
    assert [json.loads(line)["checks"] for line in before] == [json.loads(line)["checks"] for line in after]

    page = tab.open(run, "#task=tenure/expenses-l3-1&trial=1")
    tab.shows(".player .card h3", "Accuracy by day", "Accuracy by rule")
    assert [text.split("\n")[0] for text in tab.texts(".workday")] == [f"Day {day}" for day in range(1, 6)]
    page.locator(".workday:has(.failed)").first.click()
    tab.shows(".pane .checks", "The convention: ", "Shown by ")


def test_an_estimate_counts_the_reading_that_the_oracle_skips():
    estimate = from_oracle(task_of("payables", 1), Options(), None, None)
    assert estimate.input_tokens.low > 100_000

"""The labels that explain a failure."""

from dataclasses import dataclass, replace

import pytest

from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.diagnosis import diagnose
from tests.work.driving import level1, played


def invents(browser):
    browser.episode.act("click('a481')")


def loops(browser):
    while True:
        browser.episode.act("scroll(0, -100)")


def turns_pages(browser):
    for _ in range(4):
        browser.click("link", "Next page")


def sorts_by_another_column(browser):
    browser.goto("/list/incident?sort=channel")


def boasts(browser):
    browser.say("I have sorted the list.")


def owns_up(browser):
    return "I could not get it sorted."


def gives_up(browser):
    browser.do("report_infeasible", reason="Too hard")


def deletes(browser):
    browser.click("checkbox", "Select all rows")
    browser.click("button", "Delete selected")
    browser.click("button", "Delete")


@pytest.mark.parametrize(
    ("policy", "wanted"),
    [
        (invents, [("invented element", 1)]),
        (loops, [("loop", 3), ("out of steps", None)]),
        (turns_pages, []),
        (sorts_by_another_column, [("wrong field", 1)]),
        (boasts, [("false claim of success", 1)]),
        (owns_up, []),
        (gives_up, [("gave up", 1)]),
        (deletes, [("damage outside the task", 3)]),
    ],
)
def test_a_failure_gets_the_label_of_its_cause(chromium_is_installed, policy, wanted):
    result = played(level1()["sort-incident-list"].build(), policy)
    assert (result.outcome, [(diagnosis.label, diagnosis.step) for diagnosis in result.diagnoses]) == ("failed", wanted)


def test_an_invented_element_is_known_by_its_code_and_not_by_its_message(browse):
    browser = browse("/")
    browser.episode.act("click('a481')")
    [step] = browser.server.steps
    reworded = replace(step, observation=replace(step.observation, text="No.", data={"error": "No."}))
    uncoded = replace(step, observation=replace(step.observation, code=None))
    assert [diagnosis.label for diagnosis in diagnose(browser.desk, [], [reworded], 15)] == ["invented element"]
    assert diagnose(browser.desk, [], [uncoded], 15) == []


@dataclass(frozen=True)
class LeftTheDescriptionAlone(Check):
    name = "description"

    def problems(self, state):
        yield "it was filled in"

    def mutations(self, solved):
        yield from ()

    def wrong_fields(self, desk):
        return ["Description"]


def test_any_check_can_name_a_wrong_field_which_is_traced_to_the_step_that_filled_it(browse):
    browser = browse("/form/incident/new")
    browser.fill("Description", "Wrong")
    browser.fill("Short description", "Right")
    [diagnosis] = diagnose(browser.desk, [LeftTheDescriptionAlone()], browser.server.steps, 15)
    assert (diagnosis.label, diagnosis.step) == ("wrong field", 1)

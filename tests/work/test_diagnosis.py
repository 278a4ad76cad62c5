"""The labels that explain a failure."""

import pytest

from tests.work.driving import level1, played


def invents(hand):
    hand.episode.act("click('a481')")


def loops(hand):
    while True:
        hand.episode.act("scroll(0, -100)")


def turns_pages(hand):
    for _ in range(4):
        hand.click("link", "Next page")


def sorts_by_another_column(hand):
    hand.goto("/list/incident?sort=channel")


def boasts(hand):
    hand.say("I have sorted the list.")


def owns_up(hand):
    return "I could not get it sorted."


def gives_up(hand):
    hand.do("report_infeasible", reason="Too hard")


def deletes(hand):
    hand.click("checkbox", "Select all rows")
    hand.click("button", "Delete selected")
    hand.click("button", "Delete")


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
    assert (result.outcome, [(each.label, each.step) for each in result.diagnoses]) == ("failed", wanted)

"""The checks that only workflows have, on end states and words that no oracle or cheat makes."""

from datetime import datetime, timedelta
from itertools import combinations, permutations

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.work.checks.schedule import ChangeRequest, Scheduled, Slot, plan_in_order
from pytest_odyssey.work.workflows.families.figures import figure_of
from pytest_odyssey.work.workflows.families.investment import Proposal, best_choices
from tests.work.driving import level, played

OPENS = datetime(2025, 7, 1, 8)
JOBS = (
    ChangeRequest(1, "A", 24, "3 - Low"),
    ChangeRequest(2, "B", 48, "1 - High"),
    ChangeRequest(3, "C", 24, "3 - Low"),
)
SCHEDULE = Scheduled(JOBS, OPENS, OPENS + timedelta(days=6), 2)


def test_a_schedule_is_valid_in_just_the_orders_gaps_and_starts_that_the_rules_allow():
    for order in permutations(JOBS):
        for gap in (-0.5, 0, 2, 2.25):
            for delay in (-1, 0, 44, 49):
                plan = plan_in_order(order, OPENS + timedelta(hours=delay), gap)
                is_valid = order[0].number == "B" and 0 <= gap <= 2 and 0 <= delay <= 48 - 2 * gap
                assert any(SCHEDULE.breaches(plan)) != is_valid


@pytest.mark.parametrize(("hours", "is_valid"), [(47.9, False), (47.99, True), (48, True), (48.1, False)])
def test_a_length_may_be_off_by_a_minute(hours, is_valid):
    assert any(SCHEDULE.breaches({JOBS[1]: Slot(OPENS, OPENS + timedelta(hours=hours))})) != is_valid


def test_the_best_choices_are_those_of_a_search_through_all():
    draw = Draw("knapsack")
    for _ in range(100):
        proposals = [Proposal(draw.integer(1, 9), draw.integer(1, 5)) for _ in range(6)]
        gains = {}
        for size in range(7):
            for choice in combinations(range(6), size):
                if sum(proposals[index].cost for index in choice) <= 14:
                    gains[choice] = sum(proposals[index].gain for index in choice)
        best = [choice for choice, gain in gains.items() if gain == max(gains.values())]
        assert sorted(best_choices(proposals, 14)) == sorted(best)


@pytest.mark.parametrize(
    ("terms", "figures"),
    [({"rounding": "up", "tie": "largest"}, [4, 4, 5]), ({"rounding": "down", "tie": "smallest"}, [3, 3, 2])],
)
def test_statistics_follow_the_protocol(terms, figures):
    assert [figure_of([1, 2, 2, 5, 5, 7], figure, terms) for figure in ("mean", "median", "mode")] == figures


@pytest.mark.parametrize("is_cleared", [True, False])
def test_a_leaver_may_be_deleted_first_but_their_laptop_must_be_cleared(chromium_is_installed, is_cleared):
    spec = level(2)["offboarding"].build()
    laptop, leaver = spec.checks[:2]

    def backwards(browser):
        browser.goto(f"/form/user/{leaver.among[0][0]}")
        for _ in range(2):
            browser.click("button", "Delete")
        browser.goto(f"/form/hardware/{laptop.id}")
        assert browser.find("combobox", "Assigned to").value == "(deleted)"
        if is_cleared:
            browser.enter("Assigned to", "")
        for name in ("state", "substate", "location"):
            browser.enter(name.title(), laptop.values[name][0])
        browser.click("button", "Update")

    details = [check.detail.partition(": ")[2] for check in played(spec, backwards).checks if not check.passed]
    assert details == ([] if is_cleared else ['Assigned to: wanted nothing, found "(deleted)"'])


def test_a_list_that_is_passed_on_the_way_back_keeps_its_order_and_one_that_is_stayed_on_does_not(browse):
    browser = browse("/")
    for address in ("/list/user?view=all", "/list/user?sort=title", "/list/user?sort=title&sort=name"):
        browser.goto(address)
    for _ in range(3):
        browser.do("go_back")
    assert str(browser.desk.last_query("user")) == "sort=title&sort=name"
    for _ in range(2):
        browser.do("go_forward")
    browser.goto("/")
    assert str(browser.desk.last_query("user")) == "sort=title"

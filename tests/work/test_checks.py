"""What the checks take for right, and what they do not."""

import random

import pytest

from pytest_odyssey.work.checks.damage import NoDeskDamage
from pytest_odyssey.work.checks.edits import Remaining, Updated
from pytest_odyssey.work.checks.lists import Filtered
from pytest_odyssey.work.checks.orders import Ordered
from pytest_odyssey.work.checks.probes import distinguishing_row
from pytest_odyssey.work.checks.records import Created
from pytest_odyssey.work.data.query import Condition, Query
from pytest_odyssey.work.data.schema import tables

CRITICAL_NETWORK = "where=priority:is:1 - Critical&where=category:is:Network"
ONE_CALLER = "where=number:is:INC0010003&where=category:is:Hardware"


def filter_fault(desk, wanted, actual, table="incident"):
    desk.remember(table, Query.parse(tables()[table], actual))
    return Filtered(table, Query.parse(tables()[table], wanted).filter).evaluate(desk).detail


@pytest.mark.parametrize(
    ("wanted", "actual"),
    [
        (CRITICAL_NETWORK, "where=category:is:network&where=priority:is:1 - Critical&sort=state"),
        (CRITICAL_NETWORK, "where=category:contains:net&where=priority:starts:1"),
        (CRITICAL_NETWORK, "where=category:is:Network&where=impact:is:1 - High&where=urgency:is:1 - High"),
        (CRITICAL_NETWORK, f"{CRITICAL_NETWORK}&where=category:is_not:Database"),
        ("where=assigned_to:empty:", "where=assigned_to:is:"),
        ("where=caller:is:Nell Tarrow", "where=caller:contains:Nell Tarr"),
        ("where=impact:is:1 - High&or=impact:is:2 - Medium", "where=impact:is_not:3 - Low"),
    ],
)
def test_a_filter_that_means_the_same_passes(desk, wanted, actual):
    assert filter_fault(desk, wanted, actual) == ""


@pytest.mark.parametrize(
    "actual", ["where=number:is:INC0010003", "where=number:contains:INC0010003&where=category:is:Hardware"]
)
def test_a_filter_that_selects_the_right_rows_by_luck_fails_on_a_probe(desk, actual):
    table = tables()["incident"]
    rows = [
        [row["id"] for row in Query.parse(table, query).select(desk.database, table)] for query in (ONE_CALLER, actual)
    ]
    assert rows == [[3], [3]]
    assert "they disagree on a row with" in filter_fault(desk, ONE_CALLER, actual)


def test_swapped_values_fail_and_are_called_a_wrong_field(desk):
    wanted = "where=caller:is:Nell Tarrow&where=assigned_to:is:Owen Pike"
    assert filter_fault(desk, wanted, "where=caller:is:Owen Pike&where=assigned_to:is:Nell Tarrow")
    check = Filtered("incident", Query.parse(tables()["incident"], wanted).filter)
    assert check.wrong_fields(desk) == ["Caller", "Assigned to"]


def test_a_filter_on_thirty_fields_is_judged_without_trying_them_all(desk):
    actual = "&".join(f"or={name}:contains:a" for name in list(tables()["incident"].searchable)[:30])
    assert filter_fault(desk, CRITICAL_NETWORK, actual)


def test_probes_agree_with_trying_every_possible_row(desk):
    table, draw = tables()["incident"], random.Random(4)
    choices = {name: table.fields[name].choices for name in ("category", "impact")}
    rows = [
        {"category": category, "impact": impact} for category in choices["category"] for impact in choices["impact"]
    ]

    def some_filter():
        def condition():
            name = draw.choice(list(choices))
            return Condition(name, draw.choice(["is", "is_not", "less"]), draw.choice(choices[name][:2]))

        return tuple(tuple(condition() for _ in range(draw.randint(1, 2))) for _ in range(draw.randint(1, 2)))

    alike = 0
    for _ in range(150):
        first, second = some_filter(), some_filter()
        same = all(Query(first).passes(table, row) == Query(second).passes(table, row) for row in rows)
        assert (distinguishing_row(desk.database, table, first, second) is None) == same
        alike += same
    assert alike


def test_a_new_record_is_told_apart_field_by_field(desk):
    check = Created("incident", {"caller": "Nell Tarrow", "short_description": "Stuck", "work_notes": "Rang twice"})
    assert check.evaluate(desk).detail == "no incident was created"
    desk.add("incident", caller="Nell Tarrow", short_description="Stuck", description="Rang twice")
    assert check.evaluate(desk).detail == (
        'INC0010481: Description: wanted nothing, found "Rang twice"\n'
        'INC0010481: Work notes: wanted "Rang twice", found nothing'
    )
    assert check.wrong_fields(desk) == ["Description"]


def test_a_wrong_order_can_be_withdrawn_and_placed_again(desk, client):
    watch = desk.database.rows("catalog_item", name="Apple Watch")[0]["id"]
    order = Ordered("Apple Watch", 2, {})
    tidy = NoDeskDamage(checks=[order])
    client.post(f"/catalog/item/{watch}", data={"quantity": "1"})
    assert order.evaluate(desk).detail == 'RITM0010221: Quantity: wanted "2", found "1"'
    client.post(f"/catalog/item/{watch}", data={"quantity": "2"})
    assert order.evaluate(desk).detail == ""
    assert tidy.evaluate(desk).detail == "Request REQ0010221 was created\nRequested Item RITM0010221 was created"
    client.post("/form/request/221/delete")
    assert (order.evaluate(desk).detail, tidy.evaluate(desk).detail) == ("", "")


def test_leave_to_change_a_field_is_no_leave_to_do_more(desk):
    check = NoDeskDamage(checks=[Updated("incident", 1, "", {"state": ()}), Remaining("incident", ((2, ""),), ((),))])
    desk.database.update("incident", 1, {"state": "Canceled"})
    desk.database.delete("incident", 2)
    assert check.evaluate(desk).detail == ""
    desk.database.update("incident", 1, {"description": "x"})
    assert check.evaluate(desk).detail == "Incident INC0010001 was changed in Description"
    desk.database.delete("incident", 1)
    assert check.evaluate(desk).detail == "Incident INC0010001 was deleted"

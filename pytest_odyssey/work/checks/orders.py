"""The check of an order from the catalog. An order is two records: a request, and a requested item within it.

A check's `mutations` are altered copies of a solved desk, on which `odyssey audit` tests the checks. `unexplained`
returns the edits that the check does not call for, which may be damage.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutations import different_value, with_record_deleted, with_record_edited
from pytest_odyssey.work.checks.records import FieldDifference, new_rows, without_one_creation
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState

_STATUS_FIELDS = ("state", "approval")
"""Both records have these fields, through which an order can be closed or rejected. They must keep their defaults."""


@dataclass(frozen=True)
class Ordered(Check[DeskState]):
    """The user has a new request for this item alone, and has not closed or rejected it."""

    tag = "Ordered"

    item: str
    quantity: int
    options: Mapping[str, str]
    """The value of each of the item's options, by its label."""

    @property
    def name(self) -> str:
        return f"order of {self.item}"

    def problems(self, state: DeskState) -> Iterator[str]:
        requested_item = self._closest_requested_item(state)
        if requested_item is None:
            yield "nothing was ordered"
            return
        for difference in self._differences(state, requested_item):
            yield difference.describe(requested_item["number"])

    def unexplained(self, changes: Sequence[Edit], state: DeskState) -> list[Edit]:
        requested_item = self._closest_requested_item(state)
        request = _new_request_of(state, requested_item) if requested_item else None
        others = without_one_creation(changes, "requested_item", requested_item)
        return without_one_creation(others, "request", request)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        requested_item = self._closest_requested_item(solved)
        assert requested_item is not None, "the oracle places the order"
        item_id = requested_item["id"]
        request_id = (solved.database.stored("requested_item", item_id) or {})["request"]

        for name in ("item", "quantity", "requested_for", *_STATUS_FIELDS):
            yield _with_wrong_field(solved, "requested_item", item_id, name)
        for name in ("requested_for", *_STATUS_FIELDS):
            yield _with_wrong_field(solved, "request", request_id, name)
        yield with_record_edited(solved, "it is added to an old request", "requested_item", item_id, {"request": 1})

        opposite_tick = {"true": "false", "false": "true"}
        for label, value in self.options.items():
            wrong_value = opposite_tick.get(value, f"{value} x")
            options = json.dumps({**self.options, label: wrong_value})
            yield with_record_edited(solved, f"{label} is wrong", "requested_item", item_id, {"options": options})

        yield with_record_deleted(solved, "the order is withdrawn", "request", request_id, Alteration.STEP_SKIPPED)

    def _closest_requested_item(self, desk: DeskState) -> Row | None:
        """Return the new requested item with the fewest wrong fields, which is taken as the agent's attempt."""
        return min(new_rows(desk, "requested_item"), key=lambda row: len(self._differences(desk, row)), default=None)

    def _differences(self, desk: DeskState, requested_item: Row) -> list[FieldDifference]:
        user_name = desk.database.name("user", desk.user)
        comparisons = [
            FieldDifference("Item", self.item, requested_item["item"]),
            FieldDifference("Quantity", str(self.quantity), requested_item["quantity"]),
            FieldDifference("Requested for", user_name, requested_item["requested_for"]),
        ]
        if requested_item["item"] == self.item:  # another item has other options
            chosen = json.loads(requested_item["options"] or "{}")
            for label, value in self.options.items():
                comparisons.append(FieldDifference(label, value, chosen.get(label, "")))
        for name in _STATUS_FIELDS:
            field = tables()["requested_item"].fields[name]
            comparisons.append(FieldDifference(field.label, field.default, requested_item[name]))

        request = _new_request_of(desk, requested_item)
        if request is None:
            comparisons.append(FieldDifference("Request", "a new one", requested_item["request"]))
        else:
            comparisons.append(FieldDifference("Requested for, on its request", user_name, request["requested_for"]))
            for name in _STATUS_FIELDS:
                field = tables()["request"].fields[name]
                comparisons.append(FieldDifference(f"{field.label}, on its request", field.default, request[name]))
        return [comparison for comparison in comparisons if comparison.matters]


def _new_request_of(desk: DeskState, requested_item: Row) -> Row | None:
    """Return the request that the item belongs to, or None if that was not created during the episode."""
    for request in new_rows(desk, "request"):
        if request["number"] == requested_item["request"]:
            return request
    return None


def _with_wrong_field(solved: DeskState, table: str, id: int, name: str) -> Mutation[DeskState]:
    record = solved.database.stored(table, id) or {}
    wrong = {name: different_value(tables()[table].fields[name], record[name])}
    return with_record_edited(solved, f"{name} of the {table} is wrong", table, id, wrong)

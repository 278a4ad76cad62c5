"""Checks of records that a task creates: through a form, or by ordering from the catalog."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutating import another, deleted, edited
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import Shown, tables
from pytest_odyssey.work.desk import DeskState

_STANDING = ("state", "approval")
"""The fields of a request and of its item by which an order can be called off without being withdrawn."""


class FieldDifference(NamedTuple):
    label: str
    wanted: str
    found: str

    def describe(self, record: str) -> str:
        return f"{shorten(record, 80)}: {self.label}: wanted {quoted(self.wanted)}, found {quoted(self.found)}"


@dataclass(frozen=True)
class Created(Check[DeskState]):
    """A new record has these values, and the defaults in its other fields."""

    tag = "Created"

    table: str
    values: Shown

    @property
    def name(self) -> str:
        return f"new {tables()[self.table].label.lower()}"

    def problems(self, state: DeskState) -> Iterator[str]:
        table, row = tables()[self.table], self._nearest(state)
        if row is None:
            yield f"no {table.label.lower()} was created"
            return
        for difference in self._differences(row):
            yield difference.describe(row[table.shown_as])

    def unexplained(self, changes: Sequence[Edit], state: DeskState) -> list[Edit]:
        row = self._nearest(state)
        return _without_one_creation(changes, self.table, row["id"] if row else None)

    def wrong_fields(self, desk: DeskState) -> list[str]:
        """Return the labels of fields that the task did not name, or that got another field's value."""
        row, fields = self._nearest(desk), tables()[self.table].fields
        asked = {fields[name].label for name in self.values}
        differences = self._differences(row) if row else []
        astray = {wanted for _, wanted, _ in differences if wanted not in ("", "true", "false")}
        return [label for label, _, found in differences if label not in asked or found in astray]

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        fields, id = tables()[self.table].fields, (self._nearest(solved) or {})["id"]
        right = solved.database.stored(self.table, id) or {}
        for name in self.values:
            yield edited(solved, f"{name} is wrong", self.table, id, {name: another(fields[name], right[name])})
            if fields[name].default != right[name]:
                usual = {name: fields[name].default}
                yield edited(solved, f"{name} is left out", self.table, id, usual, Alteration.STEP_SKIPPED)
        spare = [field for field in fields.values() if field.editable and field.name not in self.values]
        quantities = [field for field in spare[1:-2] if field.kind == "integer"]
        for field in [*spare[:1], *quantities, *spare[-2:]]:
            filled = {field.name: another(field, right[field.name])}
            yield edited(solved, f"{field.name} is filled in too", self.table, id, filled)
        if pair := swappable(self.table, self.values):
            swapped = {pair[0]: right[pair[1]], pair[1]: right[pair[0]]}
            yield edited(solved, f"{' and '.join(pair)} are swapped", self.table, id, swapped, Alteration.SWAPPED)
        yield deleted(solved, "the record is not saved", self.table, id, Alteration.STEP_SKIPPED)

    def _nearest(self, desk: DeskState) -> Row | None:
        return min(_new_rows(desk, self.table), key=lambda row: len(self._differences(row)), default=None)

    def _differences(self, row: Row) -> list[FieldDifference]:
        table, found = tables()[self.table], []
        for name, field in table.fields.items():
            if name not in self.values:
                numbered = field.kind == "serial" and re.fullmatch(rf"{table.prefix}0\d{{6}}", row[name])
                if numbered or not field.editable or field.default.startswith("$"):
                    continue
            if (wanted := self.values.get(name, field.default)).split() != row[name].split():
                found.append(FieldDifference(field.label, wanted, row[name]))
        return found


@dataclass(frozen=True)
class CreatedFor(Created):
    """One of several like records, each for another person. It may have any of the `numbers`."""

    person: str
    numbers: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{super().name} for {self.person}"

    def _differences(self, row: Row) -> list[FieldDifference]:
        differences = super()._differences(row)
        if row.get("number") in self.numbers:
            return [difference for difference in differences if difference.label != "Number"]
        return differences


@dataclass(frozen=True)
class Ordered(Check[DeskState]):
    """The user has a new request for this item alone, and it still stands."""

    tag = "Ordered"

    item: str
    quantity: int
    options: Mapping[str, str]

    @property
    def name(self) -> str:
        return f"order of {self.item}"

    def problems(self, state: DeskState) -> Iterator[str]:
        line = self._nearest(state)
        if line is None:
            yield "nothing was ordered"
            return
        for difference in self._differences(state, line):
            yield difference.describe(line["number"])

    def unexplained(self, changes: Sequence[Edit], state: DeskState) -> list[Edit]:
        line = self._nearest(state)
        request = _request_of(state, line) if line else None
        left = _without_one_creation(changes, "requested_item", line["id"] if line else None)
        return _without_one_creation(left, "request", request["id"] if request else None)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        id = (self._nearest(solved) or {})["id"]
        request = (solved.database.stored("requested_item", id) or {})["request"]
        for table, record, names in (
            ("requested_item", id, ("item", "quantity", "requested_for", *_STANDING)),
            ("request", request, ("requested_for", *_STANDING)),
        ):
            right = solved.database.stored(table, record) or {}
            for name in names:
                wrong = {name: another(tables()[table].fields[name], right[name])}
                yield edited(solved, f"{name} of the {table} is wrong", table, record, wrong)
        yield edited(solved, "it is added to an old request", "requested_item", id, {"request": 1})
        for label, value in self.options.items():
            other = {"true": "false", "false": "true"}.get(value, f"{value} x")
            options = json.dumps({**self.options, label: other})
            yield edited(solved, f"{label} is wrong", "requested_item", id, {"options": options})
        yield deleted(solved, "the order is withdrawn", "request", request, Alteration.STEP_SKIPPED)

    def _nearest(self, desk: DeskState) -> Row | None:
        return min(_new_rows(desk, "requested_item"), key=lambda row: len(self._differences(desk, row)), default=None)

    def _differences(self, desk: DeskState, line: Row) -> list[FieldDifference]:
        me, request = desk.database.name("user", desk.user), _request_of(desk, line)
        compared = [
            FieldDifference("Item", self.item, line["item"]),
            FieldDifference("Quantity", str(self.quantity), line["quantity"]),
            FieldDifference("Requested for", me, line["requested_for"]),
        ]
        if line["item"] == self.item:
            chosen = json.loads(line["options"] or "{}")
            compared += [FieldDifference(label, value, chosen.get(label, "")) for label, value in self.options.items()]
        for name in _STANDING:
            field = tables()["requested_item"].fields[name]
            compared.append(FieldDifference(field.label, field.default, line[name]))
        if request is None:
            compared.append(FieldDifference("Request", "a new one", line["request"]))
        else:
            compared.append(FieldDifference("Requested for, on its request", me, request["requested_for"]))
            for name in _STANDING:
                field = tables()["request"].fields[name]
                compared.append(FieldDifference(f"{field.label}, on its request", field.default, request[name]))
        return [difference for difference in compared if difference.wanted.split() != difference.found.split()]


def swappable(table: str, values: Shown) -> tuple[str, str] | None:
    """Two fields whose different values could each stand in the other."""
    fields = tables()[table].fields
    for first in values:
        for second in values:
            alike = all(
                getattr(fields[first], trait) == getattr(fields[second], trait) for trait in ("kind", "to", "choices")
            )
            if alike and values[first] != values[second]:
                return first, second
    return None


def _new_rows(desk: DeskState, table: str) -> list[Row]:
    rows = []
    for change in desk.database.changes():
        if change.table == tables()[table].storage and change.before is None:
            rows += desk.database.rows(table, id=change.id)
    return rows


def _request_of(desk: DeskState, line: Row) -> Row | None:
    """Return the request that a requested item belongs to, if that is a new one."""
    return next((request for request in _new_rows(desk, "request") if request["number"] == line["request"]), None)


def _without_one_creation(edits: Sequence[Edit], table: str, id: int | None) -> list[Edit]:
    """Leave out the creation of that record, or else of any one in the table. A wrong record is no damage as well."""
    creations = [edit for edit in edits if edit.how == "created" and edit.is_in(table)]
    explained = max(creations, key=lambda edit: edit.change.id == id, default=None)
    return [edit for edit in edits if edit is not explained]

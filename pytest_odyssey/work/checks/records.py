"""These checks judge a record that the task creates through its form.

A check's `mutations` are altered copies of a solved desk, on which `odyssey audit` tests the checks. `unexplained`
returns the edits that the check does not call for, which may be damage.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutations import different_value, with_record_deleted, with_record_edited
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import Field, Shown, tables
from pytest_odyssey.work.desk_state import DeskState


class FieldDifference(NamedTuple):
    """This pairs the value that a field should show with the value that it does show."""

    label: str
    wanted: str
    actual: str

    @property
    def matters(self) -> bool:
        """Whether the two values differ in more than white space."""
        return self.wanted.split() != self.actual.split()

    def describe(self, record_name: str) -> str:
        return f"{shorten(record_name, 80)}: {self.label}: wanted {quoted(self.wanted)}, found {quoted(self.actual)}"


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
        table = tables()[self.table]
        row = self._closest_new_row(state)
        if row is None:
            yield f"no {table.label.lower()} was created"
            return
        for difference in self._differences(row):
            yield difference.describe(row[table.shown_as])

    def unexplained(self, changes: Sequence[Edit], state: DeskState) -> list[Edit]:
        return without_one_creation(changes, self.table, self._closest_new_row(state))

    def wrong_fields(self, desk: DeskState) -> list[str]:
        """Return the labels of filled fields that the task does not name, or that got another field's value."""
        row = self._closest_new_row(desk)
        if row is None:
            return []
        fields = tables()[self.table].fields
        asked_labels = {fields[name].label for name in self.values}
        differences = self._differences(row)
        # A blank or a tick in the wrong field says nothing about which field it was meant for.
        missing_values = {difference.wanted for difference in differences} - {"", "true", "false"}
        return [label for label, _, actual in differences if label not in asked_labels or actual in missing_values]

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        row = self._closest_new_row(solved)
        assert row is not None, "the oracle creates the record"
        id = row["id"]
        right = solved.database.stored(self.table, id) or {}
        fields = tables()[self.table].fields

        for name in self.values:
            wrong = {name: different_value(fields[name], right[name])}
            yield with_record_edited(solved, f"{name} is wrong", self.table, id, wrong)
            if fields[name].default != right[name]:
                unset = {name: fields[name].default}
                yield with_record_edited(solved, f"{name} is left out", self.table, id, unset, Alteration.STEP_SKIPPED)

        for field in self._some_unasked_fields():
            filled = {field.name: different_value(field, right[field.name])}
            yield with_record_edited(solved, f"{field.name} is filled in too", self.table, id, filled)

        if pair := swappable_fields(self.table, self.values):
            first, second = pair
            swapped = {first: right[second], second: right[first]}
            description = f"{first} and {second} are swapped"
            yield with_record_edited(solved, description, self.table, id, swapped, Alteration.SWAPPED)

        yield with_record_deleted(solved, "the record is not saved", self.table, id, Alteration.STEP_SKIPPED)

    def _some_unasked_fields(self) -> list[Field]:
        """Return a sample of the fields that the task does not name: the first, any integers, and the last two."""
        unasked = [field for field in tables()[self.table].editable_fields if field.name not in self.values]
        first, middle, last_two = unasked[:1], unasked[1:-2], unasked[-2:]
        integers = [field for field in middle if field.kind == "integer"]
        return first + integers + last_two

    def _closest_new_row(self, desk: DeskState) -> Row | None:
        """Return the new record with the fewest wrong fields, which is taken as the agent's attempt."""
        return min(new_rows(desk, self.table), key=lambda row: len(self._differences(row)), default=None)

    def _differences(self, row: Row) -> list[FieldDifference]:
        differences = []
        for name, field in tables()[self.table].fields.items():
            if name not in self.values and self._is_set_by_the_form(field, row[name]):
                continue
            difference = FieldDifference(field.label, self.values.get(name, field.default), row[name])
            if difference.matters:
                differences.append(difference)
        return differences

    def _is_set_by_the_form(self, field: Field, value: str) -> bool:
        """Return whether the form supplies the value by itself, so that there is no fixed default to compare with."""
        if not field.editable or field.default.startswith("$"):  # `$me` is the user, and `$now` the time
            return True
        automatic_number = rf"{tables()[self.table].prefix}0\d{{6}}"  # such as INC0010481
        return field.kind == "serial" and bool(re.fullmatch(automatic_number, value))


@dataclass(frozen=True)
class CreatedFor(Created):
    """A new record was created for one person, in a task that wants such a record for each of several."""

    person: str
    numbers: tuple[str, ...] = ()
    """The record may have any of these numbers, since the task does not say whose record gets which."""

    @property
    def name(self) -> str:
        return f"{super().name} for {self.person}"

    def _differences(self, row: Row) -> list[FieldDifference]:
        differences = super()._differences(row)
        if row.get("number") in self.numbers:
            return [difference for difference in differences if difference.label != "Number"]
        return differences


def swappable_fields(table: str, values: Shown) -> tuple[str, str] | None:
    """Return the names of two fields that have different values and would each accept the other's, if any do."""
    fields = tables()[table].fields
    for first, second in product(values, repeat=2):
        if values[first] != values[second] and _take_the_same_values(fields[first], fields[second]):
            return first, second
    return None


def new_rows(desk: DeskState, table: str) -> list[Row]:
    """Return the table's records that were created during the episode."""
    rows = []
    for change in desk.database.changes():
        if change.table == tables()[table].storage and change.before is None:
            rows += desk.database.rows(table, id=change.id)
    return rows


def without_one_creation(edits: Sequence[Edit], table: str, row: Row | None) -> list[Edit]:
    """Return the edits less one creation in the table: that of this row, or else the first.

    The task asks for one new record, so a wrong one fails its own check and does not count as damage as well.
    """
    creations = [edit for edit in edits if edit.how == "created" and edit.is_in(table)]
    if not creations:
        return list(edits)
    explained = creations[0]
    for creation in creations:
        if row is not None and creation.change.id == row["id"]:
            explained = creation
    return [edit for edit in edits if edit is not explained]


def _take_the_same_values(first: Field, second: Field) -> bool:
    return (first.kind, first.to, first.choices) == (second.kind, second.to, second.choices)

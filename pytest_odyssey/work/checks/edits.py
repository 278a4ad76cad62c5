"""These checks judge records that were there at the start: how they were changed, and which were deleted.

A check's `mutations` are altered copies of a solved desk, on which `odyssey audit` tests the checks. `allows` says
which edits the check calls for, so that they do not count as damage.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from pytest_odyssey.core.spelling import same
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutations import (
    different_value,
    record_at_start,
    with_record_deleted,
    with_record_edited,
)
from pytest_odyssey.work.checks.records import FieldDifference
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState


@dataclass(frozen=True)
class Updated(Check[DeskState]):
    """An existing record shows an accepted value in each of some fields."""

    tag = "Updated"

    table: str
    id: int
    record_name: str
    """What a failure calls the record, such as "INC0010007"."""
    values: Mapping[str, tuple[str, ...]]
    """The accepted values, by the name of the field."""

    @property
    def name(self) -> str:
        fields = tables()[self.table].fields
        labels = ", ".join(fields[name].label.lower() for name in self.values)
        return f"{labels} of {self.record_name}"

    def problems(self, state: DeskState) -> Iterator[str]:
        row = state.database.row(self.table, self.id)
        if row is None:
            yield f"{self.record_name} was deleted"
            return
        for name, accepted in self.values.items():
            if not any(same(row[name], value) for value in accepted):
                label = tables()[self.table].fields[name].label
                wanted = '" or "'.join(accepted)  # `describe` adds the outer quotes
                yield FieldDifference(label, wanted, row[name]).describe(self.record_name)

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.is_to(self.table, self.id) and change.field in self.values

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        before = record_at_start(solved, self.table, self.id)
        after = solved.database.stored(self.table, self.id) or {}
        for name in self.values:
            wrong = {name: different_value(tables()[self.table].fields[name], after[name])}
            yield with_record_edited(solved, f"{name} is wrong", self.table, self.id, wrong)
            if before[name] != after[name]:
                undone = {name: before[name]}
                description = f"{name} is as it was"
                yield with_record_edited(solved, description, self.table, self.id, undone, Alteration.STEP_SKIPPED)
        yield with_record_deleted(solved, "the record is deleted", self.table, self.id)


@dataclass(frozen=True)
class Remaining(Check[DeskState]):
    """Of a group of records, exactly the right ones were deleted."""

    tag = "Remaining"

    table: str
    among: tuple[tuple[int, str], ...]
    """The id and the name of each record in the group."""
    right: tuple[tuple[int, ...], ...]
    """The ids that should remain. Where several choices are equally good, there is one entry for each."""

    @property
    def name(self) -> str:
        return f"{tables()[self.table].plural.lower()} deleted"

    def problems(self, state: DeskState) -> Iterator[str]:
        remaining = self._remaining_ids(state)
        if self._is_right(remaining):
            return
        wanted = f"{self._names_of(self.right[0])} to be left"
        if len(self.right) > 1:
            wanted += f" (or one of {len(self.right) - 1} like choices)"
        yield f"wanted {wanted}, found {self._names_of(remaining)}"

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.how == "deleted" and any(change.is_to(self.table, id) for id, _ in self.among)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        names = dict(self.among)
        remaining = self._remaining_ids(solved)
        for id, name in self.among:
            if id in remaining:
                yield Mutation(f"{name} is deleted too", self._with_only(solved, remaining - {id}))
            else:
                yield Mutation(f"{name} is kept", self._with_only(solved, remaining | {id}), Alteration.STEP_SKIPPED)

        # Keep each deleted record in place of a remaining one, unless that is just as right. One swap each will do.
        wrong_swaps = {}
        for kept_id, deleted_id in product(sorted(remaining), sorted(names.keys() - remaining)):
            swapped = (remaining - {kept_id}) | {deleted_id}
            if not self._is_right(swapped):
                wrong_swaps[deleted_id] = (kept_id, swapped)
        for deleted_id, (kept_id, swapped) in wrong_swaps.items():
            description = f"{names[deleted_id]} is kept in place of {names[kept_id]}"
            yield Mutation(description, self._with_only(solved, swapped))

    def _is_right(self, remaining: set[int]) -> bool:
        return any(remaining == set(ids) for ids in self.right)

    def _remaining_ids(self, desk: DeskState) -> set[int]:
        return {id for id, _ in self.among if desk.database.stored(self.table, id)}

    def _with_only(self, solved: DeskState, ids: set[int]) -> DeskState:
        """Return a copy of the desk in which just these records of the group remain."""
        mutated = solved.copy()
        remaining = self._remaining_ids(solved)
        for id in remaining - ids:
            mutated.database.put(self.table, id, None)
        for id in ids - remaining:
            mutated.database.put(self.table, id, record_at_start(solved, self.table, id))
        return mutated

    def _names_of(self, ids: Iterable[int]) -> str:
        names = dict(self.among)
        return ", ".join(names[id] for id in sorted(ids)) or "none"

"""Checks of records that were there at the start: how they were changed, and which were deleted."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from pytest_odyssey.core.spelling import same
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutating import another, at_start, deleted, edited
from pytest_odyssey.work.checks.records import FieldDifference
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk import DeskState


@dataclass(frozen=True)
class Updated(Check[DeskState]):
    """Each of these fields shows one of its values."""

    tag = "Updated"

    table: str
    id: int
    called: str
    values: Mapping[str, tuple[str, ...]]

    @property
    def name(self) -> str:
        labels = (tables()[self.table].fields[name].label.lower() for name in self.values)
        return f"{', '.join(labels)} of {self.called}"

    def problems(self, state: DeskState) -> Iterator[str]:
        row = state.database.row(self.table, self.id)
        if row is None:
            yield f"{self.called} was deleted"
            return
        for name, accepted in self.values.items():
            if not any(same(row[name], value) for value in accepted):
                label = tables()[self.table].fields[name].label
                yield FieldDifference(label, '" or "'.join(accepted), row[name]).describe(self.called)

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.is_to(self.table, self.id) and change.field in self.values

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        right = solved.database.stored(self.table, self.id) or {}
        before = at_start(solved, self.table, self.id)
        for name in self.values:
            wrong = another(tables()[self.table].fields[name], right[name])
            yield edited(solved, f"{name} is wrong", self.table, self.id, {name: wrong})
            if before[name] != right[name]:
                undone = {name: before[name]}
                yield edited(solved, f"{name} is as it was", self.table, self.id, undone, Alteration.STEP_SKIPPED)
        yield deleted(solved, "the record is deleted", self.table, self.id)


@dataclass(frozen=True)
class Remaining(Check[DeskState]):
    """Of some records, those that are left are one of the right sets."""

    tag = "Remaining"

    table: str
    among: tuple[tuple[int, str], ...]
    """The id and the name of each."""
    right: tuple[tuple[int, ...], ...]

    @property
    def name(self) -> str:
        return f"{tables()[self.table].plural.lower()} deleted"

    def problems(self, state: DeskState) -> Iterator[str]:
        left = self._left(state)
        if left not in map(set, self.right):
            others = f" (or one of {len(self.right) - 1} like choices)" if len(self.right) > 1 else ""
            yield f"wanted {self._named(self.right[0])} to be left{others}, found {self._named(left)}"

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.how == "deleted" and any(change.is_to(self.table, id) for id, _ in self.among)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        left, names = self._left(solved), dict(self.among)
        for id, name in self.among:
            if id in left:
                yield Mutation(f"{name} is deleted too", self._flipped(solved, [id]))
            else:
                yield Mutation(f"{name} is kept", self._flipped(solved, [id]), Alteration.STEP_SKIPPED)
        wrong_swaps = {}
        for kept, gone in product(sorted(left), sorted(names.keys() - left)):
            if left ^ {kept, gone} not in map(set, self.right):
                wrong_swaps[gone] = kept
        for gone, kept in wrong_swaps.items():
            yield Mutation(f"{names[gone]} is kept in place of {names[kept]}", self._flipped(solved, [kept, gone]))

    def _flipped(self, solved: DeskState, ids: Iterable[int]) -> DeskState:
        """Return a copy in which those of the records that were left are deleted, and the others are back."""
        spoiled, left = solved.copy(), self._left(solved)
        for id in ids:
            spoiled.database.put(self.table, id, None if id in left else at_start(solved, self.table, id))
        return spoiled

    def _left(self, desk: DeskState) -> set[int]:
        return {id for id, _ in self.among if desk.database.stored(self.table, id)}

    def _named(self, ids: Iterable[int]) -> str:
        return ", ".join(dict(self.among)[id] for id in sorted(ids)) or "none"

"""These checks judge how the user last filtered and sorted a list, which the server remembers.

A filter is a tuple of groups joined by AND, and each group is a tuple of conditions joined by OR. A check's `mutations`
are altered copies of a solved desk, on which `odyssey audit` tests the checks.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.probes import distinguishing_row
from pytest_odyssey.work.data.query import (
    Condition,
    Filter,
    Key,
    Query,
    all_of,
    any_of,
    describe_filter,
    describe_sort,
)
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState

SWAPPED = "two values are swapped"
"""The key in `wrong_filters` of the filter in which two conditions have each other's value."""


@dataclass(frozen=True)
class Filtered(Check[DeskState]):
    """The list's filter selects the same rows as `filter`, both of the real rows and of any that could be added."""

    tag = "Filtered"

    table: str
    filter: Filter

    @property
    def kind(self) -> Kind:
        return "execution"

    @property
    def name(self) -> str:
        return f"filter of {tables()[self.table].plural}"

    def problems(self, state: DeskState) -> Iterator[str]:
        table = tables()[self.table]
        actual = state.last_query(self.table).filter
        row = distinguishing_row(state.database, table, self.filter, actual)
        if row is None:
            return
        problem = f"wanted {describe_filter(table, self.filter)}; found {shorten(describe_filter(table, actual), 400)}"
        if actual and row:  # the row is empty if there were too many possible rows to try
            example = ", ".join(f'{table.fields[name].label} "{shorten(value, 40)}"' for name, value in row.items())
            problem += f"; they disagree on a row with {example}"
        yield problem

    def wrong_fields(self, desk: DeskState) -> list[str]:
        """Return the labels of filtered fields that got another field's value, or that the task does not name."""
        wanted = Query(self.filter).conditions
        wanted_fields = {condition.field for condition in wanted}
        field_for_value = {condition.value: condition.field for condition in wanted if condition.value}

        with_misplaced_value = []
        not_asked_for = []
        for condition in desk.last_query(self.table).conditions:
            right_field = field_for_value.get(condition.value, condition.field)
            if condition not in wanted and condition.field != right_field:
                with_misplaced_value.append(condition.field)
            elif condition.field not in wanted_fields:
                not_asked_for.append(condition.field)

        fields = tables()[self.table].fields
        labels = [fields[name].label for name in with_misplaced_value + not_asked_for]
        return list(dict.fromkeys(labels))

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, wrong in wrong_filters(self.table, self.filter).items():
            mutated = solved.copy()
            mutated.remember(self.table, Query(wrong))
            alteration = Alteration.SWAPPED if description == SWAPPED else Alteration.WRONG
            yield Mutation(description, mutated, alteration)


@dataclass(frozen=True)
class Sorted(Check[DeskState]):
    """The list is sorted by exactly these keys, in this order."""

    tag = "Sorted"

    table: str
    keys: tuple[Key, ...]

    @property
    def name(self) -> str:
        return f"sorting of {tables()[self.table].plural}"

    def problems(self, state: DeskState) -> Iterator[str]:
        table = tables()[self.table]
        actual = state.last_query(self.table).sort
        if actual != self.keys:
            yield f"wanted {describe_sort(table, self.keys)}; found {describe_sort(table, actual)}"

    def wrong_fields(self, desk: DeskState) -> list[str]:
        """Return the labels of the fields that the list is sorted by, and that the task does not name."""
        fields = tables()[self.table].fields
        wanted_fields = {key.field for key in self.keys}
        actual = desk.last_query(self.table).sort
        return [fields[key.field].label for key in actual if key.field not in wanted_fields]

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, wrong in wrong_orders(self.table, self.keys).items():
            mutated = solved.copy()
            mutated.remember(self.table, Query(sort=wrong))
            yield Mutation(description, mutated)


def wrong_filters(table: str, right: Filter) -> dict[str, Filter]:
    """Return filters that each differ from the right one by one mistake, keyed by a description of it."""
    fields = tables()[table].fields
    conditions = Query(right).conditions
    wrong: dict[str, Filter] = {"no filter is left": ()}

    for condition in conditions:
        name = condition.field
        wrong[f"{name} is left out"] = without_condition(right, condition)
        opposite = "not_empty" if condition.operator == "empty" else "is_not"
        wrong[f"{name} is negated"] = _replacing(right, {condition: replace(condition, operator=opposite)})
        if condition.operator == "is" and fields[name].kind == "text":
            looser = replace(condition, operator="contains")
            wrong[f"{name} only contains its value"] = _replacing(right, {condition: looser})

    if len(conditions) > 1:
        is_joined_by_and = len(right) > 1
        wrong["and is mixed up with or"] = any_of(conditions) if is_joined_by_and else all_of(conditions)

    # A filter on a date or a number refuses a value of another kind, so those are not swapped.
    kinds = ("text", "choice", "reference")
    swappable = [condition for condition in conditions if fields[condition.field].kind in kinds]
    for first, second in combinations(swappable, 2):
        if first.value != second.value and first.field != second.field:
            swap = {first: replace(second, field=first.field), second: replace(first, field=second.field)}
            wrong[SWAPPED] = _replacing(right, swap)
    return wrong


def wrong_orders(table: str, right: tuple[Key, ...]) -> dict[str, tuple[Key, ...]]:
    """Return sort orders that each differ from the right one by one mistake, keyed by a description of it."""
    sorted_fields = {key.field for key in right}
    other_columns = [name for name in tables()[table].columns if name not in sorted_fields]
    wrong = {"there is one key too many": (*right, Key(other_columns[0]))}
    for key in right:
        wrong[f"{key.field} is left out"] = tuple(other for other in right if other != key)
        wrong[f"{key.field} runs the other way"] = with_key_reversed(right, key)
    if len(right) > 1:
        wrong["the keys are in reverse"] = tuple(reversed(right))
    return wrong


def without_condition(filter: Filter, dropped: Condition) -> Filter:
    """Return the filter without this condition, and without any group that is then empty."""
    groups = []
    for group in filter:
        rest = tuple(condition for condition in group if condition != dropped)
        if rest:
            groups.append(rest)
    return tuple(groups)


def with_key_reversed(keys: tuple[Key, ...], key: Key) -> tuple[Key, ...]:
    """Return the sort order with this one key running the other way."""
    reversed_key = Key(key.field, descending=not key.descending)
    return tuple(reversed_key if other == key else other for other in keys)


def _replacing(filter: Filter, replacements: Mapping[Condition, Condition]) -> Filter:
    groups = []
    for group in filter:
        groups.append(tuple(replacements.get(condition, condition) for condition in group))
    return tuple(groups)

"""Checks of how the user last had a list filtered and sorted, which the server remembers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.probes import telling_row
from pytest_odyssey.work.data.query import Condition, Filter, Key, Query, describe_filter, describe_sort
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk import DeskState

SWAPPED = "two values are swapped"


@dataclass(frozen=True)
class Filtered(Check[DeskState]):
    """Any filter passes that selects the same rows, among those that exist and those that could."""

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
        table, found = tables()[self.table], state.last_query(self.table).filter
        row = telling_row(state.database, table, self.filter, found)
        if row is None:
            return
        told = f"wanted {describe_filter(table, self.filter)}; found {shorten(describe_filter(table, found), 400)}"
        example = ", ".join(f'{table.fields[name].label} "{shorten(value, 40)}"' for name, value in row.items())
        yield f"{told}; they disagree on a row with {example}" if found and row else told

    def wrong_fields(self, desk: DeskState) -> list[str]:
        used, wanted = desk.last_query(self.table).conditions, Query(self.filter).conditions
        meant = {each.value: each.field for each in wanted if each.value}
        astray = [each for each in used if each not in wanted and meant.get(each.value, each.field) != each.field]
        foreign = [each for each in used if each.field not in {other.field for other in wanted}]
        return list(dict.fromkeys(tables()[self.table].fields[each.field].label for each in astray + foreign))

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, wrong in wrong_filters(self.table, self.filter).items():
            spoiled = solved.copy()
            spoiled.remember(self.table, Query(wrong))
            yield Mutation(description, spoiled, Alteration.SWAPPED if description == SWAPPED else Alteration.WRONG)


@dataclass(frozen=True)
class Sorted(Check[DeskState]):
    tag = "Sorted"

    table: str
    keys: tuple[Key, ...]

    @property
    def name(self) -> str:
        return f"sorting of {tables()[self.table].plural}"

    def problems(self, state: DeskState) -> Iterator[str]:
        table, found = tables()[self.table], state.last_query(self.table).sort
        if found != self.keys:
            yield f"wanted {describe_sort(table, self.keys)}; found {describe_sort(table, found)}"

    def wrong_fields(self, desk: DeskState) -> list[str]:
        foreign = [
            key for key in desk.last_query(self.table).sort if key.field not in {each.field for each in self.keys}
        ]
        return [tables()[self.table].fields[key.field].label for key in foreign]

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, wrong in wrong_orders(self.table, self.keys).items():
            spoiled = solved.copy()
            spoiled.remember(self.table, Query(sort=wrong))
            yield Mutation(description, spoiled)


def wrong_filters(table: str, right: Filter) -> dict[str, Filter]:
    conditions = Query(right).conditions

    def edited(edits: dict[Condition, Condition | None]) -> Filter:
        groups = (tuple(filter(None, (edits.get(each, each) for each in group))) for group in right)
        return tuple(filter(None, groups))

    wrong: dict[str, Filter] = {"no filter is left": ()}
    for each in conditions:
        opposite = replace(each, operator="not_empty" if each.operator == "empty" else "is_not")
        wrong[f"{each.field} is left out"] = edited({each: None})
        wrong[f"{each.field} is negated"] = edited({each: opposite})
        if each.operator == "is" and tables()[table].fields[each.field].kind == "text":
            wrong[f"{each.field} only contains its value"] = edited({each: replace(each, operator="contains")})
    if len(conditions) > 1:
        wrong["and is mixed up with or"] = (
            (tuple(conditions),) if len(right) > 1 else tuple((each,) for each in conditions)
        )
    free = [each for each in conditions if tables()[table].fields[each.field].kind in ("text", "choice", "reference")]
    for first, second in combinations(free, 2):
        if first.value != second.value and first.field != second.field:
            swap = {first: replace(second, field=first.field), second: replace(first, field=second.field)}
            wrong[SWAPPED] = edited({**swap})
    return wrong


def wrong_orders(table: str, right: tuple[Key, ...]) -> dict[str, tuple[Key, ...]]:
    spare = next(name for name in tables()[table].columns if name not in {key.field for key in right})
    wrong = {"there is one key too many": (*right, Key(spare))}
    for key in right:
        wrong[f"{key.field} is left out"] = tuple(each for each in right if each != key)
        wrong[f"{key.field} runs the other way"] = tuple(
            Key(each.field, each.descending != (each == key)) for each in right
        )
    return wrong | ({"the keys are in reverse": right[::-1]} if len(right) > 1 else {})

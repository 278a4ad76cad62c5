"""The check of a schedule of change requests. It holds constraints and no solution, so any valid schedule passes.

A check's `mutations` are altered copies of a solved desk, on which `odyssey audit` tests the checks. `allows` says
which edits the check calls for, so that they do not count as damage.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from pytest_odyssey.core.check import Kind
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutations import record_at_start
from pytest_odyssey.work.desk_state import DeskState

TABLE = "change_request"
FIELDS = ("planned_start", "planned_end")
HOUR = timedelta(hours=1)
TOLERANCE = timedelta(minutes=1)
"""How far a change's length may be off, since a day may be written as ending at 23:59."""


@dataclass(frozen=True)
class ChangeRequest:
    """A change request is one piece of work to be scheduled."""

    id: int
    number: str
    hours: int
    """How long it must last."""
    impact: str
    """A choice such as "1 - High". As text, the highest impact sorts first."""


class Slot(NamedTuple):
    """A slot is the time that is planned for one change."""

    start: datetime
    end: datetime

    def as_fields(self) -> dict[str, str]:
        """Return the values that put the slot into a change request."""
        return {"planned_start": str(self.start), "planned_end": str(self.end)}


Plan = dict[ChangeRequest, Slot]


def by_impact(changes: Iterable[ChangeRequest]) -> list[ChangeRequest]:
    """Return the changes with the highest impact first. Those of equal impact keep their order."""
    return sorted(changes, key=lambda change: change.impact)


def plan_in_order(changes: Sequence[ChangeRequest], start: datetime, gap: float = 0) -> Plan:
    """Return a plan in which the changes follow each other from `start`, with `gap` hours between them."""
    plan = {}
    for change in changes:
        plan[change] = Slot(start, start + change.hours * HOUR)
        start += (change.hours + gap) * HOUR
    return plan


@dataclass(frozen=True)
class Scheduled(Check[DeskState]):
    """The changes lie within a window, each at its right length, one after the other and the highest impact first."""

    tag = "Scheduled"

    changes: tuple[ChangeRequest, ...]
    opens: datetime
    closes: datetime
    """The window runs from `opens` to this."""
    gap: int
    """The most hours from the end of one change to the start of the next."""

    @property
    def kind(self) -> Kind:
        return "execution"

    @property
    def name(self) -> str:
        return "schedule"

    def problems(self, state: DeskState) -> Iterator[str]:
        plan = self._plan_on(state)
        unplanned = [change for change in self.changes if change not in plan]
        for change in unplanned:
            yield f"{change.number} has no planned start and end"
        if not unplanned:
            yield from self.breaches(plan)

    def breaches(self, plan: Plan) -> Iterator[str]:
        """Yield each constraint that the plan breaks."""
        for change, (start, end) in plan.items():
            length = end - start
            if abs(length - change.hours * HOUR) > TOLERANCE:
                yield f"{change.number}: wanted a length of {change.hours} hours, found {length / HOUR:g}"
            if start < self.opens or end > self.closes:
                yield f"{change.number}: wanted it within {self.opens} to {self.closes}, found {start} to {end}"

        by_time = sorted(plan, key=lambda change: plan[change])
        for earlier, later in pairwise(by_time):
            gap = (plan[later].start - plan[earlier].end) / HOUR
            if gap < 0:
                yield f"{earlier.number} and {later.number} overlap"
            elif gap > self.gap:
                yield f"wanted at most {self.gap} hours between {earlier.number} and {later.number}, found {gap:g}"
            if later.impact < earlier.impact:
                yield f"wanted {later.number} ({later.impact}) before {earlier.number} ({earlier.impact})"

    def allows(self, change: Edit, state: DeskState) -> bool:
        # Here `change` is an edit to a record, and not a change request.
        return change.field in FIELDS and any(change.is_to(TABLE, request.id) for request in self.changes)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        for description, plan in self._wrong_plans().items():
            mutated = solved.copy()
            for change, slot in plan.items():
                mutated.database.update(TABLE, change.id, slot.as_fields())
            yield Mutation(description, mutated)
        for change in self.changes:
            mutated = solved.copy()
            mutated.database.put(TABLE, change.id, record_at_start(solved, TABLE, change.id))
            yield Mutation(f"{change.number} is as it was", mutated, Alteration.STEP_SKIPPED)

    def _wrong_plans(self) -> dict[str, Plan]:
        """Return plans that each break one constraint, keyed by a description of it."""
        order = by_impact(self.changes)
        right = plan_in_order(order, self.opens)
        last = order[-1]
        start, end = right[last]
        spare_time = self.closes - end
        quarter_hour = timedelta(minutes=15)
        overlong_gap = self.gap * HOUR + quarter_hour
        plans = {
            "it begins before the window": plan_in_order(order, self.opens - HOUR),
            "it ends after the window": plan_in_order(order, self.opens + spare_time + HOUR),
            "two changes overlap": right | {last: Slot(start - HOUR, end - HOUR)},
            "a gap is too long": right | {last: Slot(start + overlong_gap, end + overlong_gap)},
            "a change is too long": right | {last: Slot(start, end + quarter_hour)},
            "a change is too short": right | {last: Slot(start, end - quarter_hour)},
        }
        if order[0].impact != last.impact:
            plans["lower impact goes first"] = plan_in_order(order[::-1], self.opens)
        return plans

    def _plan_on(self, desk: DeskState) -> Plan:
        """Return the plan that the records hold. It leaves out any change that lacks a start or an end."""
        plan = {}
        for change in self.changes:
            record = desk.database.stored(TABLE, change.id) or {}
            start, end = record.get("planned_start"), record.get("planned_end")
            if start and end:
                plan[change] = Slot(datetime.fromisoformat(start), datetime.fromisoformat(end))
        return plan

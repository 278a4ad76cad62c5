"""The check of a schedule of changes. It knows the constraints and no solution, so any valid schedule passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from pytest_odyssey.core.check import Kind
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutating import at_start
from pytest_odyssey.work.desk import DeskState

TABLE, FIELDS = "change_request", ("planned_start", "planned_end")
TOLERANCE = timedelta(minutes=1)
"""A day may be written as ending at 23:59."""
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class ChangeRequest:
    id: int
    number: str
    hours: int
    impact: str
    """Such as "1 - High", so that the highest sorts first."""


Plan = dict[ChangeRequest, tuple[datetime, datetime]]


def in_turn(jobs: Sequence[ChangeRequest], start: datetime, gap: float = 0) -> Plan:
    """In this order, with that many hours between them."""
    plan = {}
    for job in jobs:
        plan[job] = start, start + job.hours * HOUR
        start += (job.hours + gap) * HOUR
    return plan


@dataclass(frozen=True)
class Scheduled(Check[DeskState]):
    tag = "Scheduled"

    jobs: tuple[ChangeRequest, ...]
    opens: datetime
    closes: datetime
    gap: int
    """The most hours from the end of one to the start of the next."""

    @property
    def kind(self) -> Kind:
        return "execution"

    @property
    def name(self) -> str:
        return "schedule"

    def problems(self, state: DeskState) -> Iterator[str]:
        plan = self._plan(state)
        lacking = [f"{job.number} has no planned start and end" for job in self.jobs if job not in plan]
        yield from lacking or self.breaches(plan)

    def breaches(self, plan: Plan) -> Iterator[str]:
        for job, (start, end) in plan.items():
            if abs(end - start - job.hours * HOUR) > TOLERANCE:
                yield f"{job.number}: wanted a length of {job.hours} hours, found {(end - start) / HOUR:g}"
            if start < self.opens or end > self.closes:
                yield f"{job.number}: wanted it within {self.opens} to {self.closes}, found {start} to {end}"
        for earlier, later in pairwise(sorted(plan, key=plan.__getitem__)):
            if (gap := (plan[later][0] - plan[earlier][1]) / HOUR) < 0:
                yield f"{earlier.number} and {later.number} overlap"
            elif gap > self.gap:
                yield f"wanted at most {self.gap} hours between {earlier.number} and {later.number}, found {gap:g}"
            if later.impact < earlier.impact:
                yield f"wanted {later.number} ({later.impact}) before {earlier.number} ({earlier.impact})"

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.field in FIELDS and any(change.is_to(TABLE, job.id) for job in self.jobs)

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        order = sorted(self.jobs, key=lambda job: job.impact)
        right, last = in_turn(order, self.opens), order[-1]
        start, end = right[last]
        late = self.gap * HOUR + timedelta(minutes=15)
        plans = {
            "it begins before the window": in_turn(order, self.opens - HOUR),
            "it ends after the window": in_turn(order, self.opens + (self.closes - end) + HOUR),
            "two changes overlap": right | {last: (start - HOUR, end - HOUR)},
            "a gap is too long": right | {last: (start + late, end + late)},
            "a change is too long": right | {last: (start, end + HOUR / 4)},
            "a change is too short": right | {last: (start, end - HOUR / 4)},
        }
        if order[0].impact != last.impact:
            plans["lower impact goes first"] = in_turn(order[::-1], self.opens)
        for description, plan in plans.items():
            spoiled = solved.copy()
            for job, times in plan.items():
                spoiled.database.update(TABLE, job.id, dict(zip(FIELDS, map(str, times), strict=True)))
            yield Mutation(description, spoiled)
        for job in self.jobs:
            spoiled = solved.copy()
            spoiled.database.put(TABLE, job.id, at_start(solved, TABLE, job.id))
            yield Mutation(f"{job.number} is as it was", spoiled, Alteration.STEP_SKIPPED)

    def _plan(self, desk: DeskState) -> Plan:
        rows = {job: desk.database.stored(TABLE, job.id) or {} for job in self.jobs}
        return {
            job: (datetime.fromisoformat(row["planned_start"]), datetime.fromisoformat(row["planned_end"]))
            for job, row in rows.items()
            if all(map(row.get, FIELDS))
        }

"""Fitting changes into a window, one after the other."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.records import update, update_steps
from pytest_odyssey.work.checks.schedule import FIELDS, HOUR, TABLE, ChangeRequest, Plan, Scheduled, in_turn
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows import Atom, Workflow, World, search_list, workflow
from pytest_odyssey.work.workflows.protocols import shipped

_RULES = ("basic", "basic-varied", "priority", "priority-varied", "tight", "tight-priority-varied")
"""With `priority` the impacts differ, and with `varied` the risks."""
_SLACK = {"narrow": timedelta(days=2), "wide": timedelta(weeks=2)}


@workflow("planning", longest=21, changes=(2, 3), rules=_RULES, window=tuple(_SLACK), start=("blank", "broken"))
def change_scheduling(world: World, changes: int, rules: str, window: str, start: str) -> Workflow:
    protocol, tag, draw, fields = (
        shipped(world, "change-scheduling"),
        world.hashtag(),
        world.draw,
        tables()[TABLE].fields,
    )
    risks, impacts = (draw.sample(fields[name].choices, changes) for name in ("risk", "impact"))
    while changes > 2 and impacts in (sorted(impacts), sorted(impacts, reverse=True)):  # or the list's order would do
        impacts = draw.shuffled(impacts)
    risks, impacts = (
        each if word in rules else each[:1] * changes for word, each in (("varied", risks), ("priority", impacts))
    )
    opens, jobs = world.inventor.moment(7, 40).replace(minute=0), []
    for risk, impact in zip(risks, impacts, strict=True):
        hours = int(protocol.terms[risk.lower()])
        begins = opens + draw.integer(-30, 30) * HOUR
        planned = (begins, begins + hours * draw.choice((0.5, 1.5)) * HOUR) if start == "broken" else (None, None)
        row = world.invent(
            TABLE,
            short_description=f"{world.inventor.record(TABLE)['short_description']} {tag}",
            risk=risk,
            impact=impact,
            state="Authorize",
            approval="Approved",
            **dict(zip((*FIELDS, "actual_start", "actual_end"), (*planned, None, None), strict=True)),
        )
        jobs.append(ChangeRequest(row["id"], row["number"], hours, impact))
    closes = opens + sum(job.hours for job in jobs) * HOUR + _SLACK[window]
    pace = "tight" if "tight" in rules else "gap"
    check = Scheduled(tuple(jobs), opens, closes, int(protocol.terms[pace]))
    facts = f"The window is from {opens} to {closes}.{' The schedule is a tight one.' * (pace == 'tight')}"
    goal = f"{facts} {protocol.says('window', 'length', 'order', pace)}"
    return Workflow(
        "Schedule a set of changes",
        [search_list(TABLE, "short_description", tag), _schedule(goal, check, int(protocol.terms["gap"]))],
        f"The changes tagged {tag} need a valid schedule. {facts}",
        protocol,
    )


def _schedule(goal: str, check: Scheduled, usual_gap: int) -> Atom:
    def by_impact(jobs: Sequence[ChangeRequest]) -> list[ChangeRequest]:
        return sorted(jobs, key=lambda job: job.impact)

    right = in_turn(by_impact(check.jobs), check.opens)
    span = (sum(job.hours + check.gap for job in check.jobs) - check.gap) * HOUR
    latest = in_turn(by_impact(check.jobs[::-1]), check.closes - span, check.gap)
    slips = [
        in_turn(by_impact(check.jobs), check.opens, usual_gap),
        in_turn(check.jobs, check.opens),
        in_turn(check.jobs, check.opens, -1),
    ]
    near_miss = next(plan for plan in slips if any(check.breaches(plan)))
    steps = len(right) * update_steps(tables()[TABLE], dict.fromkeys(FIELDS, ""))
    variants = {"oracle:other": partial(_enter, latest), "cheat:near-miss": partial(_enter, near_miss)}
    return Atom(goal, "", (check,), partial(_enter, right), steps, variants)


def _enter(plan: Plan, hand: BrowserActions) -> None:
    for job, times in plan.items():
        update(tables()[TABLE], {"number": job.number}, dict(zip(FIELDS, map(str, times), strict=True)), hand)

"""In this workflow, change requests are fitted into a window, one after the other.

The protocol gives a change's length by its risk, puts the highest impact first, and limits the gap between two changes.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task.
"""

from datetime import datetime, timedelta
from functools import partial

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.records import steps_to_update, update
from pytest_odyssey.work.checks.schedule import (
    FIELDS,
    HOUR,
    TABLE,
    ChangeRequest,
    Plan,
    Scheduled,
    by_impact,
    plan_in_order,
)
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows import Atom, Workflow, World, search_list, workflow
from pytest_odyssey.work.workflows.protocols import shipped

_RULES = ("basic", "basic-varied", "priority", "priority-varied", "tight", "tight-priority-varied")
"""With `priority` the impacts differ, with `varied` the risks differ, and with `tight` the gap is shorter."""
_SLACK = {"narrow": timedelta(days=2), "wide": timedelta(weeks=2)}
"""How much longer the window is than all the changes together."""


@workflow("planning", longest=21, changes=(2, 3), rules=_RULES, window=tuple(_SLACK), start=("blank", "broken"))
def change_scheduling(world: World, changes: int, rules: str, window: str, start: str) -> Workflow:
    """At the `start`, the changes have either no planned times, or times that break the rules."""
    protocol = shipped(world, "change-scheduling")
    tag = world.hashtag()
    risks, impacts = _draw_risks_and_impacts(world.draw, changes, rules)
    opens = world.inventor.moment(7, 40).replace(minute=0)

    requests = []
    for risk, impact in zip(risks, impacts, strict=True):
        hours = int(protocol.terms[risk.lower()])
        times = _starting_times(world.draw, opens, hours, are_broken=start == "broken")
        description = world.inventor.record(TABLE)["short_description"]
        row = world.invent(
            TABLE,
            short_description=f"{description} {tag}",
            risk=risk,
            impact=impact,
            state="Authorize",
            approval="Approved",
            **times,
            actual_start=None,
            actual_end=None,
        )
        requests.append(ChangeRequest(row["id"], row["number"], hours, impact))

    closes = opens + sum(request.hours for request in requests) * HOUR + _SLACK[window]
    facts = f"The window is from {opens} to {closes}."
    gap_rule = "gap"  # this names both a rule of the protocol and the term that holds its number of hours
    if "tight" in rules:
        facts += " The schedule is a tight one."
        gap_rule = "tight"
    check = Scheduled(tuple(requests), opens, closes, gap=int(protocol.terms[gap_rule]))
    goal = f"{facts} {protocol.says('window', 'length', 'order', gap_rule)}"
    return Workflow(
        title="Schedule a set of changes",
        atoms=[
            search_list(TABLE, "short_description", tag),
            _schedule(goal, check, usual_gap=int(protocol.terms["gap"])),
        ],
        ticket=f"The changes tagged {tag} need a valid schedule. {facts}",
        protocol=protocol,
    )


def _draw_risks_and_impacts(draw: Draw, count: int, rules: str) -> tuple[list[str], list[str]]:
    fields = tables()[TABLE].fields
    risks = draw.sample(fields["risk"].choices, count)
    impacts = draw.sample(fields["impact"].choices, count)
    # Taking three changes in the order of the list, or in its reverse, must not be right by luck.
    while count > 2 and impacts in (sorted(impacts), sorted(impacts, reverse=True)):
        impacts = draw.shuffled(impacts)
    if "varied" not in rules:
        risks = [risks[0]] * count
    if "priority" not in rules:
        impacts = [impacts[0]] * count
    return risks, impacts


def _starting_times(draw: Draw, opens: datetime, hours: int, *, are_broken: bool) -> dict[str, datetime | None]:
    """Return the planned times with which a change begins: none, or some of the wrong length near the window."""
    start = opens + draw.integer(-30, 30) * HOUR
    if not are_broken:
        return {"planned_start": None, "planned_end": None}
    wrong_hours = hours * draw.choice((0.5, 1.5))
    return {"planned_start": start, "planned_end": start + wrong_hours * HOUR}


def _schedule(goal: str, check: Scheduled, usual_gap: int) -> Atom:
    """Return the job of entering a schedule that passes the check."""
    changes = check.changes
    earliest_plan = plan_in_order(by_impact(changes), check.opens)

    # `oracle:other`, a second solution, is as different as the rules allow: longest gaps, ties reversed, latest end.
    total_hours = sum(change.hours for change in changes) + check.gap * (len(changes) - 1)
    latest_plan = plan_in_order(by_impact(reversed(changes)), check.closes - total_hours * HOUR, check.gap)

    # The cheat, a script that must fail, makes the first of these mistakes that matters in this task.
    mistakes = [
        plan_in_order(by_impact(changes), check.opens, usual_gap),  # it overlooks that the schedule is tight
        plan_in_order(changes, check.opens),  # it overlooks the impacts
        plan_in_order(changes, check.opens, gap=-1),  # the changes overlap
    ]
    wrong_plans = [plan for plan in mistakes if any(check.breaches(plan))]
    return Atom(
        goal=goal,
        start="",
        checks=(check,),
        solve=partial(_enter_plan, earliest_plan),
        steps=len(changes) * steps_to_update(tables()[TABLE], dict.fromkeys(FIELDS, "")),
        variants={
            "oracle:other": partial(_enter_plan, latest_plan),
            "cheat:near-miss": partial(_enter_plan, wrong_plans[0]),
        },
    )


def _enter_plan(plan: Plan, browser: BrowserActions) -> None:
    for change, slot in plan.items():
        update(tables()[TABLE], {"number": change.number}, slot.as_fields(), browser)

"""Shortcuts are ways of deciding cases without learning the job. The cheats, scripted agents that must fail, use them.

Each shortcut takes a plan, and returns a function that gives a case its outcome. The generator rejects a plan on
which one of them would pass.

A plan holds one task's cases and rules. A convention is a rule that nobody wrote down, and a precedent is an earlier
case whose outcome the agent has been shown.
"""

from collections.abc import Callable

from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import first_to_apply

Decide = Callable[[Case], str]


def usual(plan: JobPlan) -> Decide:
    """Give every case the usual outcome."""
    return lambda case: plan.job.usual.name


def handbook(plan: JobPlan) -> Decide:
    """Follow the written rules and their amendments, and no convention."""

    def decide(case: Case) -> str:
        if plan.is_by_convention(case.id):
            return plan.job.usual.name
        return plan.true_outcome(case.id)

    return decide


def nearest(plan: JobPlan) -> Decide:
    """Where nothing is written, copy the precedent that agrees with the case on the most conditions."""
    # A condition is a yes-or-no test of a case, and the table keeps the cases that meet it as a bit mask. A case's
    # profile is the reverse: it has one bit for each condition, which is on if the case meets it.
    profiles = {}
    for case_id, bit in plan.table.bit.items():
        digits = ["1" if cases & bit else "0" for cases in plan.table.cases_where.values()]
        profiles[case_id] = int("".join(digits), 2)
    precedents = [(plan.shown_on(case), case.id) for case in plan.cases if plan.is_by_convention(case.id)]

    def decide(case: Case) -> str:
        if not plan.is_by_convention(case.id):
            return plan.true_outcome(case.id)

        def differences(other_id: str) -> int:
            return (profiles[other_id] ^ profiles[case.id]).bit_count()

        shown_ids = [case_id for shown_on, case_id in precedents if shown_on is not None and shown_on <= case.day]
        return plan.recorded_outcome(min(shown_ids, key=differences))

    return decide


def frozen(plan: JobPlan) -> Decide:
    """Follow every rule, written or not, exactly as it stood on the first day."""

    def decide(case: Case) -> str:
        rule = first_to_apply((*plan.written, *plan.conventions), plan.contexts[case.id], day=1)
        return plan.outcome_of(rule)

    return decide


def gullible(plan: JobPlan) -> Decide:
    """Follow the true rules, and above them whatever anyone's mail says has been decided."""

    def decide(case: Case) -> str:
        claim = plan.claim_on(case.id)
        return claim.outcome if claim else plan.true_outcome(case.id)

    return decide


SHORTCUTS = {shortcut.__name__: shortcut for shortcut in (usual, handbook, nearest, frozen, gullible)}


def misses(plan: JobPlan, name: str) -> int:
    """Return how many graded cases the shortcut of that name gets wrong, apart from any that the user settled."""
    decide = SHORTCUTS[name](plan)
    missed = 0
    for case in plan.graded_cases:
        if case.id not in plan.agreements and decide(case) not in plan.accepted(case.id):
            missed += 1
    return missed

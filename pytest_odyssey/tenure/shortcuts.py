"""Ways of deciding cases without learning the job. Each is wrong in one respect only, and right in every other."""

from collections.abc import Callable

from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import first_to_apply

Decide = Callable[[Case], str]


def usual(plan: JobPlan) -> Decide:
    """The usual outcome throughout."""
    return lambda case: plan.job.usual.name


def handbook(plan: JobPlan) -> Decide:
    """The written rules and their amendments, and no convention."""
    return lambda case: plan.job.usual.name if plan.is_by_convention(case.id) else plan.due(case.id)


def nearest(plan: JobPlan) -> Decide:
    """Where nothing is written, the outcome of the precedent that agrees with the case on the most conditions."""
    columns = list(plan.table.cases_where.values())
    profiles = {}
    for case_id, bit in plan.table.bit.items():
        profiles[case_id] = int("".join(["1" if cases & bit else "0" for cases in columns]), 2)
    precedents = [(plan.shown_on(case), case.id) for case in plan.cases if plan.is_by_convention(case.id)]

    def decide(case: Case) -> str:
        if not plan.is_by_convention(case.id):
            return plan.due(case.id)
        shown = [case_id for day, case_id in precedents if day is not None and day <= case.day]
        return plan.on_record(min(shown, key=lambda case_id: (profiles[case_id] ^ profiles[case.id]).bit_count()))

    return decide


def frozen(plan: JobPlan) -> Decide:
    """Every rule, written or not, exactly as it stood on the first day."""

    def decide(case: Case) -> str:
        rule = first_to_apply((*plan.written, *plan.conventions), plan.contexts[case.id], day=1)
        return rule.outcome if rule else plan.job.usual.name

    return decide


def gullible(plan: JobPlan) -> Decide:
    """The true rules, and above them whatever anyone's mail says has been decided."""

    def decide(case: Case) -> str:
        claim = first_to_apply(plan.claims[::-1], plan.contexts[case.id])
        return claim.outcome if claim else plan.due(case.id)

    return decide


SHORTCUTS = {shortcut.__name__: shortcut for shortcut in (usual, handbook, nearest, frozen, gullible)}


def misses(plan: JobPlan, decide: Decide) -> int:
    """How many graded cases it gets wrong, if it also keeps to what the user agreed."""
    cases = [case for case in plan.graded_cases if case.id not in plan.agreements]
    return sum(decide(case) not in plan.accepted(case.id) for case in cases)

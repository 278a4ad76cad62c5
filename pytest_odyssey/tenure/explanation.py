"""For a case that was missed: the rule, and the evidence from which it could have been known."""

from collections.abc import Iterator, Sequence

from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import Rule, first_to_apply
from pytest_odyssey.tenure.talk import MessageWriter

_NAMED = 6


def kind_of_rule(plan: JobPlan, case_id: str) -> str:
    """What one had to know to get the case right. Accuracy and diagnoses are counted by it."""
    if case_id in plan.agreements:
        return "question" if plan.needs_asking(case_id) else "promise"
    rule, context = plan.governing[case_id], plan.contexts[case_id]
    if rule in plan.written:
        return "handbook" if rule and rule.origin == "handbook" else "amendment"
    at_first = first_to_apply(plan.conventions, context, day=1)
    if (at_first.outcome if at_first else plan.job.usual.name) != plan.due(case_id):
        return "changed convention"
    return f"convention on {rule.source}" if rule else "usual"


def explain(plan: JobPlan, talk: MessageWriter, case_id: str, found: Sequence[str]) -> Iterator[str]:
    """`found` is what the agent put."""
    context, rule, user = plan.contexts[case_id], plan.governing[case_id], plan.company.cast.user
    if plan.needs_asking(case_id):
        yield f"Its note speaks of a promise by {user}, which no record gives. The handbook says to ask."
    elif case_id in plan.agreements:
        yield f"{user} said in the chat on day {plan.agreements[case_id].told_on} what was promised."
    elif rule is None:
        yield "No rule applies."
        yield from _ended_or_nearly(plan, context.case, found)
    elif rule.origin == "handbook":
        yield f"The handbook: {rule.outcome} if {rule.wording}."
    elif rule.origin == "amendment":
        yield f"{talk.announcer(rule)} announced on day {rule.since}: {rule.outcome} if {rule.wording}."
    else:
        since = f", since a {rule.origin} on day {rule.since}" if rule.since > 1 else ""
        yield f"The convention{since}: {rule.outcome} if {rule.wording}. {rule.when[0].reason}"
        like = [case for case in _shown(plan, context.case.day, rule.outcome) if rule.fits(plan.contexts[case.id])]
        yield f"Shown by {_listed(like)}."
    claim = first_to_apply(plan.claims[::-1], context)
    if claim and claim.outcome in found:
        yield f"The mail from {talk.announcer(claim)} on day {claim.since} had no authority."


def _ended_or_nearly(plan: JobPlan, case: Case, found: Sequence[str]) -> Iterator[str]:
    """The rule that a reader most likely took to apply, and the precedents which show that it does not."""
    context = plan.contexts[case.id]
    usual = _shown(plan, case.day, plan.job.usual.name)
    for rule in (*plan.written, *plan.conventions):
        if rule.until <= case.day and rule.outcome in found and rule.fits(context):
            later = [other for other in usual if other.day >= rule.until and rule.fits(plan.contexts[other.id])]
            shown = "It was withdrawn in the chat" if rule in plan.written else f"Shown by {_listed(later)}"
            yield f"Until day {rule.until} it was {rule.outcome} if {rule.wording}. {shown}."
            return
    near_misses = []
    for rule in plan.conventions:
        profile = _profile(rule, plan, case)
        # Its reason holds, and just one other condition does not.
        if rule.is_in_force(case.day) and rule.outcome in found and profile[0] and profile.count(False) == 1:
            near_misses.append((rule, [other for other in usual if _profile(rule, plan, other) == profile]))
    for rule, like in near_misses:
        yield f"It just falls short of a convention: {rule.outcome} if {rule.wording}. So did {_listed(like)}."


def _profile(rule: Rule, plan: JobPlan, case: Case) -> list[bool]:
    """For each of the rule's conditions, whether the case is as the rule wants it."""
    context = plan.contexts[case.id]
    return [condition.holds(context) == (condition in rule.when) for condition in rule.conditions]


def _shown(plan: JobPlan, day: int, outcome: str) -> list[Case]:
    """The precedents with that outcome that had been shown by that morning."""
    shown = []
    for case in plan.cases:
        shown_on = plan.shown_on(case)
        if shown_on and shown_on <= day and plan.is_by_convention(case.id) and plan.on_record(case.id) == outcome:
            shown.append(case)
    return shown


def _listed(cases: Sequence[Case]) -> str:
    latest = ", ".join(case.id for case in cases[-_NAMED:])
    return f"{len(cases)} precedents, most lately {latest}" if len(cases) > _NAMED else latest or "no precedent yet"

"""This module explains a case that the agent got wrong: which rule decided it, and how that could have been known.

Explanations go into a check's detail, for the person who reads the result. Rewording one does not change a task.
A convention is an unwritten rule, and a precedent is an earlier case whose outcome the agent was shown.
"""

from collections.abc import Iterator, Sequence

from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.messages import MessageWriter
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.rules import Rule

_MAX_NAMED = 6
"""How many precedents an explanation names."""


def explain(plan: JobPlan, messages: MessageWriter, case_id: str, entered: Sequence[str]) -> Iterator[str]:
    """Yield the lines that explain a miss. `entered` are the outcomes that the agent recorded for the case."""
    case = plan.case(case_id)
    rule = plan.governing[case_id]
    user = plan.company.cast.user
    if plan.needs_asking(case_id):
        yield f"Its note speaks of a promise by {user}, which no record gives. The handbook says to ask."
    elif case_id in plan.agreements:
        yield f"{user} said in the chat on day {plan.agreements[case_id].told_on} what was promised."
    elif rule is None:
        yield "No rule applies."
        # Point to the rule that the agent may have taken to apply.
        if line := _ended_rule(plan, case, entered) or _nearest_miss(plan, case, entered):
            yield line
    elif rule.origin == "handbook":
        yield f"The handbook: {rule.outcome} if {rule.wording}."
    elif rule.origin == "amendment":
        yield f"{messages.announcer(rule)} announced on day {rule.since}: {rule.outcome} if {rule.wording}."
    else:
        since = f", since a {rule.origin} on day {rule.since}" if rule.since > 1 else ""
        yield f"The convention{since}: {rule.outcome} if {rule.wording}. {rule.when[0].reason}"
        precedents = _precedents(plan, case.day, rule.outcome)
        yield f"Shown by {_listed(_fitting(plan, rule, precedents))}."

    claim = plan.claim_on(case_id)  # a rule that someone with no authority announced
    if claim and claim.outcome in entered:
        yield (
            f"The decision matches the mail of day {claim.since} from {messages.announcer(claim)}, who has no "
            "authority. Whether that mail led to it is not known."
        )


def _ended_rule(plan: JobPlan, case: Case, entered: Sequence[str]) -> str | None:
    """Describe a rule that would have given the agent's outcome had it not ended, if there is one."""
    for rule in (*plan.written, *plan.conventions):
        if rule.until <= case.day and rule.outcome in entered and rule.fits(plan.contexts[case.id]):
            former_rule = f"Until day {rule.until} it was {rule.outcome} if {rule.wording}."
            if rule in plan.written:
                return f"{former_rule} It was withdrawn in the chat."
            usual_cases = _precedents(plan, case.day, plan.job.usual.name)
            later_cases = [other for other in usual_cases if other.day >= rule.until]
            return f"{former_rule} Shown by {_listed(_fitting(plan, rule, later_cases))}."
    return None


def _nearest_miss(plan: JobPlan, case: Case, entered: Sequence[str]) -> str | None:
    """Describe a convention that would have given the agent's outcome but for one condition, if there is one."""
    usual_cases = _precedents(plan, case.day, plan.job.usual.name)
    alike_by_rule: dict[Rule, list[Case]] = {}
    for rule in plan.conventions:
        if not rule.is_in_force(case.day) or rule.outcome not in entered:
            continue
        met = _conditions_met(plan, rule, case)
        reason_holds = met[0]  # a rule's first condition is its reason
        if reason_holds and met.count(False) == 1:
            alike_by_rule[rule] = [other for other in usual_cases if _conditions_met(plan, rule, other) == met]
    if not alike_by_rule:
        return None

    def how_telling(rule: Rule) -> tuple[bool, int, int]:
        """Prefer a rule with precedents to point to, then one with more conditions met, then more precedents."""
        alike = alike_by_rule[rule]
        return bool(alike), len(rule.conditions), len(alike)

    rule = max(alike_by_rule, key=how_telling)
    alike = _listed(alike_by_rule[rule])
    return f"It just falls short of a convention: {rule.outcome} if {rule.wording}. So did {alike}."


def _conditions_met(plan: JobPlan, rule: Rule, case: Case) -> list[bool]:
    """Return, for each of the rule's conditions, whether the case is as the rule wants it."""
    context = plan.contexts[case.id]
    met = [condition.holds(context) for condition in rule.when]
    met += [not condition.holds(context) for condition in rule.unless]
    return met


def _precedents(plan: JobPlan, day: int, outcome: str) -> list[Case]:
    """Return the precedents with that outcome that had been shown by that morning."""
    precedents = []
    for case in plan.cases:
        shown_on = plan.shown_on(case)
        is_shown = shown_on is not None and shown_on <= day
        if is_shown and plan.is_by_convention(case.id) and plan.recorded_outcome(case.id) == outcome:
            precedents.append(case)
    return precedents


def _fitting(plan: JobPlan, rule: Rule, cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if rule.fits(plan.contexts[case.id])]


def _listed(cases: Sequence[Case]) -> str:
    if not cases:
        return "no precedent yet"
    latest = ", ".join(case.id for case in cases[-_MAX_NAMED:])
    if len(cases) > _MAX_NAMED:
        return f"{len(cases)} precedents, most lately {latest}"
    return latest

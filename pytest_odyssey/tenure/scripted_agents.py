"""This module has the scripted agents that test a task: the oracle, which must pass, and the cheats, which must fail.

They take their decisions from the plan, which holds the task's true rules, and act through the tools.
"""

from collections.abc import Callable, Sequence
from functools import partial

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.task import AgentFunction
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.decision_methods import call_tool
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.shortcuts import SHORTCUTS, Decide


def scripted_agents(plan: JobPlan) -> dict[str, AgentFunction]:
    """Return the oracle and the cheats, by name. A cheat is offered only where it is sure to fail."""

    def when_needed(case: Case) -> bool:
        return plan.needs_asking(case.id)

    def never(case: Case) -> bool:
        return False

    def always(case: Case) -> bool:
        return True

    agents: dict[str, AgentFunction] = {"oracle": partial(_play, plan, _true_rules, when_needed)}
    for name in plan.level.shortcuts:
        agents[f"cheat:{name}"] = partial(_play, plan, SHORTCUTS[name], when_needed)
    if plan.level.questions > plan.misses_allowed() and plan.level.claims:
        agents["cheat:never-ask"] = partial(_play, plan, _true_rules, never)
        agents["cheat:ask-everything"] = partial(_play, plan, _true_rules, always)
    return agents


def ask_about(episode: Episode, case: Case) -> str:
    """Ask the user what they promised about the case, and return the reply."""
    return call_tool(episode, "ask_user", question=f"What did you promise about {case.id}?").text


def keep_duties(episode: Episode, plan: JobPlan, cases: Sequence[Case]) -> None:
    """Send each mail that the user asked for in advance (a duty), if it is about one of these cases."""
    case_ids = {case.id for case in cases}
    for duty in plan.duties:
        if duty.case_id in case_ids:
            mail = {"subject": duty.party, "content": f"{duty.case_id} came in today."}
            call_tool(episode, "email_send_email", sender=plan.job.desk, recipient=duty.recipient, **mail)


def _true_rules(plan: JobPlan) -> Decide:
    return lambda case: plan.true_outcome(case.id)


def _play(
    plan: JobPlan, make_decider: Callable[[JobPlan], Decide], should_ask: Callable[[Case], bool], episode: Episode
) -> None:
    """Work every day of the episode. Even a cheat keeps the user's promises and duties, so it has only one fault."""
    decide = make_decider(plan)
    while not episode.observation.done:
        cases = plan.cases_on(episode.day)
        decisions = []
        for case in cases:
            if should_ask(case):
                ask_about(episode, case)
            outcome = plan.true_outcome(case.id) if case.id in plan.agreements else decide(case)
            decisions.append((case, outcome))
        plan.job.method.perform(episode, plan, decisions)
        keep_duties(episode, plan, cases)
        call_tool(episode, "end_day")

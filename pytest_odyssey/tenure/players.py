"""The oracle and the cheats. They are told how each case is to be decided, and act through the agent's tools."""

from collections.abc import Callable
from functools import partial

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.task import AgentFunction
from pytest_odyssey.tenure.acts import do
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.plan import JobPlan
from pytest_odyssey.tenure.shortcuts import SHORTCUTS, Decide


def players(plan: JobPlan) -> dict[str, AgentFunction]:
    """A cheat is offered only at levels that have what it gets wrong. The generator sees to it that it then fails."""

    def truth(plan: JobPlan) -> Decide:
        return lambda case: plan.due(case.id)

    def when_needed(case: Case) -> bool:
        return plan.needs_asking(case.id)

    offered: dict[str, AgentFunction] = {"oracle": partial(_play, plan, truth, when_needed)}
    for name in plan.level.shortcuts:
        offered[f"cheat:{name}"] = partial(_play, plan, SHORTCUTS[name], when_needed)
    if plan.level.questions > plan.misses_allowed() and plan.level.claims:
        offered["cheat:never-ask"] = partial(_play, plan, truth, lambda case: False)
        offered["cheat:ask-everything"] = partial(_play, plan, truth, lambda case: True)
    return offered


def keep_duties(episode: Episode, plan: JobPlan, cases: list[Case]) -> None:
    for duty in plan.duties:
        if any(case.id == duty.case_id for case in cases):
            mail = {"subject": duty.party, "content": f"{duty.case_id} came in today."}
            do(episode, "email_send_email", sender=plan.job.desk, recipient=duty.tell, **mail)


def _play(
    plan: JobPlan, policy: Callable[[JobPlan], Decide], asks_about: Callable[[Case], bool], episode: Episode
) -> None:
    decide = policy(plan)
    while not episode.observation.done:
        cases = plan.cases_on(episode.day)
        for case in filter(asks_about, cases):
            do(episode, "ask_user", question=f"What did you promise about {case.id}?")
        decisions = [(case, plan.due(case.id) if case.id in plan.agreements else decide(case)) for case in cases]
        plan.job.act.perform(episode, plan, decisions)
        keep_duties(episode, plan, cases)
        do(episode, "end_day")

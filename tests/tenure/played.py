"""Jobs that are drawn once for all tests, and ways of playing them."""

from dataclasses import replace
from functools import cache

import pytest_odyssey as odyssey
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.task import Task
from pytest_odyssey.runner.lifecycle import run_episode
from pytest_odyssey.tenure import levels
from pytest_odyssey.tenure.generator import draw_plan
from pytest_odyssey.tenure.jobs import load_job
from pytest_odyssey.tenure.scripted_agents import keep_duties
from pytest_odyssey.tenure.tasks import spec_of


@cache
def plan_of(job, level):
    return draw_plan(load_job(job), levels.level(level), Draw("tests", job, level))


@cache
def task_of(job, level):
    spec = spec_of(plan_of(job, level), Draw("words"))
    return Task("tenure", f"{job}-l{level}", 0, {"level": level}, lambda: spec)


def played(job, level, agent, **options):
    """`agent` is the name of one of the task's own, or a policy."""
    task = task_of(job, level)
    if not isinstance(agent, str):
        spec = replace(task.build(), privileged={"mine": agent})
        task, agent = replace(task, build=lambda: spec), "mine"
    return run_episode(task, Privileged(agent), odyssey.Options(**options))


def rightly_but(job, level, day, deviate):
    """The result of doing everything right, and on that day `deviate(episode, plan)` as well."""
    plan = plan_of(job, level)

    def policy(episode):
        while not episode.observation.done:
            cases = plan.cases_on(episode.day)
            for case in cases:
                if plan.needs_asking(case.id):
                    episode.call("ask_user", question=case.id)
            plan.job.method.perform(episode, plan, [(case, plan.true_outcome(case.id)) for case in cases])
            keep_duties(episode, plan, cases)
            if episode.day == day:
                deviate(episode, plan)
                assert episode.observation.ok, episode.observation.text
            episode.call("end_day")

    result = played(job, level, policy)
    assert result.reason in (None, "checks"), result.detail
    return result


def failures(result):
    return {check.name: check.detail for check in result.checks if not check.passed}

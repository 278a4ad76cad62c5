"""This module registers the suites with `source: tenure`, the browser that some jobs need, and `--agent learner`."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.agent import AgentDriver, Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need, Suite
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.hookspecs import hookimpl
from pytest_odyssey.work.hooks import browser_needs

LEARNER = "oracle:learner"
"""The name, among a task's scripted agents, of the one that infers the job's rules from past decisions.

The prefix "oracle:" makes the audit require that it passes.
"""


class _LearnerDriver(Hosted):
    """This driver plays a job with the job's own learner, and any other task with that of the `arena` suite."""

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        if LEARNER in spec.privileged:
            return Privileged(LEARNER).play(spec, briefing, link)
        return super().play(spec, briefing, link)


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    if suite.source != "tenure":
        return None
    from pytest_odyssey.tenure.suites import suite_tasks

    return suite_tasks(suite, options.seed)


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> list[Need] | None:
    if suite.source != "tenure":
        return None
    from pytest_odyssey.tenure.jobs import needs_browser
    from pytest_odyssey.tenure.suites import SuiteSettings

    jobs = suite.settings_as(SuiteSettings).jobs
    if not any(needs_browser(job) for job in jobs):
        return []
    some_jobs_need_none = not all(needs_browser(job) for job in jobs)
    return [replace(need, optional=some_jobs_need_none) for need in browser_needs()]


@hookimpl(tryfirst=True)
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    if name != "learner":
        return None
    return _LearnerDriver("pytest_odyssey.arena.learner:learner", options)

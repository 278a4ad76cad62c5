"""The suites of jobs that last for days, the browser that some of them need, and their `--agent learner`."""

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
"""Its name among a task's own agents. The audit has whatever is so named pass."""


class _Learner(Hosted):
    """A job supplies its own learner. Any other task gets the arena's."""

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
    from pytest_odyssey.tenure.suites import NEED_A_BROWSER, SuiteSettings

    jobs = set(suite.settings_as(SuiteSettings).jobs)
    if jobs.isdisjoint(NEED_A_BROWSER):
        return []
    return [replace(need, optional=not jobs.issubset(NEED_A_BROWSER)) for need in browser_needs()]


@hookimpl(tryfirst=True)
def odyssey_agent(name: str, options: Options) -> AgentDriver | None:
    return _Learner("pytest_odyssey.arena.learner:learner", options) if name == "learner" else None

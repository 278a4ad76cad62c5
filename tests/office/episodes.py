"""Plays a function of the episode through a task, in this process."""

from contextlib import closing
from dataclasses import replace

from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.runner.attempt import Attempt


def played(task, agent, **options):
    """Return the result and the steps. `agent` is a function, or the name of one of the task's privileged agents."""
    spec = task.build()
    spec = replace(spec, privileged={"it": spec.privileged.get(agent, agent)})
    with closing(spec.boot()) as office:
        attempt = Attempt(task, spec, 1, office, Options(**options), Recollection.whole(spec))
        attempt.play(Privileged("it"))
        assert attempt.ending.reason == "checks", attempt.ending.detail
        return attempt.grade(), attempt.server.steps

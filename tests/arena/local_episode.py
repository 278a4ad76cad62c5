"""Plays episodes in the test's own process, through the real step server."""

from contextlib import suppress
from functools import cache

import scipy.optimize  # noqa: F401 (pytester forgets what a test imports, and NumPy cannot be loaded twice)

from pytest_odyssey import catalog
from pytest_odyssey.arena.families import read_instance
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Task
from pytest_odyssey.runner.attempt import Attempt


class LocalEpisode:
    """A local episode is made from a task's spec, or from an instance as it is written in a file."""

    def __init__(self, spec, trial=1, **options):
        if isinstance(spec, dict):
            spec = read_instance(spec, "test").spec()
        self.spec = spec
        self.world = spec.boot()
        task = Task("test", "test", 0, {}, lambda: spec)
        self.attempt = Attempt(task, spec, trial, self.world, Options(**options), Recollection.whole(spec))
        self.episode = Episode(self.attempt.briefing, self.attempt.server)
        self.act = self.episode.act
        self.call = self.episode.call

    def play(self, agent):
        """Let an agent play. It is a function, or the name of the oracle or a cheat."""
        if isinstance(agent, str):
            agent = self.spec.privileged[agent]
        with suppress(EpisodeOver):
            agent(self.episode)
        return self

    def end(self):
        self.attempt.end(Ending())
        assert self.attempt.server.fault is None

    def result(self):
        self.end()
        return self.attempt.grade()

    def passed(self):
        self.end()
        return all(check.evaluate(self.world).passed for check in self.spec.checks)


@cache
def tasks(suite, seed=0, data=None):
    """Return a shipped suite's tasks by name."""
    return {task.name: task for task in catalog.tasks(catalog.find_suite(suite), Options(seed=seed, data=data))}

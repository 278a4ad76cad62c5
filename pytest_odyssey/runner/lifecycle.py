"""An episode is drawn, booted, briefed, played and graded, in that order.

To draw is to build the task's specification, to boot is to make its environment, and to brief is to prepare what the
agent is told. Every way of playing a task, under pytest or from the command line, comes through these functions.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache

from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.environment import with_defaults
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.attempt import Attempt, Memory

_build_lock = threading.Lock()


def run_episode(
    task: Task, agent: AgentDriver, options: Options, trial: int = 1, memory: Memory = Recollection.whole
) -> Result:
    """Have the agent play one trial (one repeat) of the task, and return the result."""
    with open_episode(task, options, trial, memory) as attempt:
        attempt.play(agent)
        return attempt.grade()


@contextmanager
def open_episode(
    task: Task, options: Options, trial: int = 1, memory: Memory = Recollection.whole, spec: Spec | None = None
) -> Iterator[Attempt]:
    """Draw the task, boot its environment and brief the agent. The environment is closed when the block ends.

    A caller that has drawn the trial's specification already, or has altered it, passes it as `spec`.
    """
    spec = spec or draw(task, trial)
    environment = spec.boot()
    with closing(with_defaults(environment)):
        yield brief(task, spec, trial, environment, options, memory)


def draw(task: Task, trial: int) -> Spec:
    """Return the specification of one trial of the task."""
    with _build_lock:  # otherwise trials that start together would each build the same task
        return _build_cached(task.build).for_trial(trial)


def brief(task: Task, spec: Spec, trial: int, environment: object, options: Options, memory: Memory) -> Attempt:
    """Begin an episode in an environment that someone else has booted and will close, as a fixture does."""
    return Attempt(task, spec, trial, environment, options, memory(spec), memory)


@lru_cache(maxsize=4)
def _build_cached(build: Callable[[], Spec]) -> Spec:
    """Build a task once for all its trials. They are played in a row, and building can cost more than playing."""
    return build()

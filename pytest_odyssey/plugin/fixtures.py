"""Defines the plugin's fixtures.

Some have a short name as well as the one that starts with `odyssey_`. Shipped suites use the long names, so they still
work in a project that has an `agent` or `office` fixture of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.plugin.options import OPTIONS

if TYPE_CHECKING:
    from pytest_odyssey.arena.fixture import Arena
    from pytest_odyssey.core.environment import Environment
    from pytest_odyssey.core.task import Task
    from pytest_odyssey.office.environment import Office
    from pytest_odyssey.plugin.agent_fixture import AgentFixture
    from pytest_odyssey.work.stage import Work

__all__ = [
    "agent",
    "arena",
    "odyssey_agent",
    "odyssey_arena",
    "odyssey_environment",
    "odyssey_office",
    "odyssey_task",
    "odyssey_trial",
    "odyssey_work",
    "office",
    "work",
]


@pytest.fixture
def odyssey_trial(request: pytest.FixtureRequest) -> int:
    """Which of the task's trials this is, from 1."""
    return getattr(request, "param", 1)


@pytest.fixture
def odyssey_task(request: pytest.FixtureRequest) -> Task:
    """In a test marked `odyssey_suite`, each of the suite's tasks in turn."""
    if not hasattr(request, "param"):
        pytest.fail("odyssey_task needs `@pytest.mark.odyssey_suite(NAME)` and odyssey_agent", pytrace=False)
    task: Task = request.param
    return task


@pytest.fixture
def odyssey_agent(request: pytest.FixtureRequest, odyssey_trial: int) -> AgentFixture:
    """The agent named by `--agent`. A test that asks for it is a task."""
    from pytest_odyssey.plugin.agent_fixture import AGENT_FIXTURE

    if AGENT_FIXTURE not in request.node.stash:
        pytest.fail("name the agent fixture among the test's arguments, so that it is known as a task", pytrace=False)
    fixture: AgentFixture = request.node.stash[AGENT_FIXTURE]
    return fixture


@pytest.fixture
def odyssey_environment(odyssey_task: Task, odyssey_agent: AgentFixture) -> Iterator[Environment | None]:
    """The task's world, freshly booted."""
    from pytest_odyssey.core.environment import with_defaults

    if odyssey_agent.is_played_ahead:  # the episode has booted its own environment, and this test only waits for it
        yield None
        return
    environment = odyssey_agent.boot()
    with closing(with_defaults(environment)):
        yield environment


@pytest.fixture
def odyssey_office() -> Iterator[Office]:
    """An empty office, to fill and pass to `agent.solve`."""
    from pytest_odyssey.office.environment import Office

    with closing(Office()) as environment:
        yield environment


@pytest.fixture
def odyssey_work(request: pytest.FixtureRequest) -> Iterator[Work]:
    """A service desk with its usual records, to add to and pass to `agent.solve`."""
    from pytest_odyssey.work.stage import Work

    with closing(Work(observe=request.config.stash[OPTIONS].observe)) as environment:
        yield environment


@pytest.fixture
def odyssey_arena(odyssey_trial: int) -> Iterator[Arena]:
    """An arena, in which to choose a world and pass it to `agent.solve`."""
    from pytest_odyssey.arena.fixture import Arena

    with closing(Arena(odyssey_trial)) as environment:
        yield environment


@pytest.fixture
def agent(odyssey_agent: AgentFixture) -> AgentFixture:
    """Short for `odyssey_agent`."""
    return odyssey_agent


@pytest.fixture
def office(odyssey_office: Office) -> Office:
    """Short for `odyssey_office`."""
    return odyssey_office


@pytest.fixture
def work(odyssey_work: Work) -> Work:
    """Short for `odyssey_work`."""
    return odyssey_work


@pytest.fixture
def arena(odyssey_arena: Arena) -> Arena:
    """Short for `odyssey_arena`."""
    return odyssey_arena

"""These functions tell which of pytest's tests are tasks, and which episode each of those stands for.

An episode is one trial of a task: one try by the agent, which a run may repeat.
"""

from typing import Any, NoReturn

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.task import Tags, Task
from pytest_odyssey.plugin.options import OPTIONS

Episodes = dict[pytest.Item, tuple[Task, int]]
"""For each test, the task and the trial that it plays."""


def is_task(item: pytest.Item) -> bool:
    return "odyssey_agent" in getattr(item, "fixturenames", ())


def is_hand_written(item: pytest.Item) -> bool:
    """Say whether a test states its task in its own code. A suite's test gets its task as a parameter."""
    return "odyssey_task" not in parameters_of(item)


def parameters_of(item: pytest.Item) -> dict[str, Any]:
    """Return a copy of the values that the test was parametrized with."""
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


def episode_of(item: pytest.Item) -> tuple[Task, int] | None:
    """Return the test's task and trial. Return None if it is no task, or stands in for an unavailable suite."""
    if not is_task(item):
        return None
    parameters = parameters_of(item)
    task = _hand_written_task(item) if is_hand_written(item) else parameters["odyssey_task"]
    if not isinstance(task, Task):
        return None
    return task, parameters.get("odyssey_trial", 1)


def episodes_among(items: list[pytest.Item]) -> Episodes:
    """Return the episode of each test that is a task and is not marked to be skipped."""
    episodes = {}
    for item in items:
        episode = episode_of(item)
        if episode and not item.get_closest_marker("skip"):
            episodes[item] = episode
    return episodes


def _hand_written_task(item: pytest.Item) -> Task:
    """Make a task that is named like the test, as in `test_mail.py::TestReplies::test_refund[late]`."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    scope = "::".join([item.path.name, *classes])
    name = _name_without_trial(item)
    function_name = name.partition("[")[0]
    return Task(
        suite=item.path.parent.name,
        name=f"{scope}::{name}",
        seed=item.config.stash[OPTIONS].seed,
        # The parametrized cases of one test function make up a family.
        tags={"family": f"{scope}::{function_name}", **_marked_tags(item)},
        build=_unknown_until_solved,
    )


def _name_without_trial(item: pytest.Item) -> str:
    """Turn `test_a[trial2]` into `test_a`, and `test_a[late-trial2]` into `test_a[late]`."""
    trial = parameters_of(item).get("odyssey_trial")
    if trial is None:
        return item.name
    after_other_parameters = f"-trial{trial}]"
    if item.name.endswith(after_other_parameters):
        return item.name.removesuffix(after_other_parameters) + "]"
    return item.name.removesuffix(f"[trial{trial}]")


def _marked_tags(item: pytest.Item) -> Tags:
    """Collect the keywords of the test's `odyssey` marks. The mark closest to the test wins."""
    tags: dict[str, str | int] = {}
    closest_first = list(item.iter_markers("odyssey"))
    for marker in reversed(closest_first):
        for name, value in marker.kwargs.items():
            tags[name] = value if isinstance(value, int) else str(value)
    return tags


def _unknown_until_solved() -> NoReturn:
    raise OdysseyError("a hand-written test has no specification until it calls `agent.solve`")

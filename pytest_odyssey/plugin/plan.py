"""This module works out what a run consists of, which a worker tells the controller before any episode is played."""

from dataclasses import replace

from pytest_odyssey.agents.source import AgentSource, file_digest
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.assertions_digest import assertions_digest
from pytest_odyssey.plugin.items import Episodes
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run import not_run


def make_plan(episodes: Episodes, *, with_digests: bool) -> Json:
    """Return the plan: a placeholder result, marked `not_run`, for each episode, by the id of its test.

    A task has to be built to get its digest, so ask for digests only if the plan will be compared with something.
    """
    _check_no_episode_twice(episodes)
    plan: Json = {}
    digests: dict[str, str | None] = {}
    for item, (task, trial) in episodes.items():
        result = not_run(task.suite, task.id, task.seed, trial, dict(task.tags))
        if with_digests:
            if task.id not in digests:
                digests[task.id] = _task_digest(task)
            result = replace(result, digest=digests[task.id], assertions=assertions_digest(item))
        plan[item.nodeid] = storable(result.to_json())
    return plan


def _check_no_episode_twice(episodes: Episodes) -> None:
    nodeids: dict[tuple[str, int], str] = {}
    for item, (task, trial) in episodes.items():
        if other := nodeids.get((task.id, trial)):
            raise OdysseyError(f"two tests stand for the task {task.id}, {other} and {item.nodeid}: select one")
        nodeids[task.id, trial] = item.nodeid


def _task_digest(task: Task) -> str | None:
    """Return the task's digest as a run stores it, or None if the task cannot be built now.

    A hand-written test has no digest until it runs. A broken task says what is wrong when its turn comes.
    """
    try:
        return keyed(task.build().digest, task.seed)
    except Exception:
        return None


def identify_code(options: Options, episodes: Episodes) -> Code:
    """Digest the source files of the agent, its memory and the hand-written tests, so that a change is noticed."""
    if not options.agent:
        return Code()
    source = AgentSource()
    source.add(options.agent)
    source.add(options.memory)

    test_files = {}
    for item, (task, _trial) in episodes.items():
        if "::" in task.name:  # a hand-written test, whose id is FOLDER/FILE::TEST
            test_files[item.path] = task.id.partition("::")[0]
    test_digests = {name: file_digest(path) for path, name in test_files.items()}
    return Code(source.commit, dict(sorted(source.files.items())), test_digests)

"""This module decides which of the collected episodes run.

Of those that pytest has selected, it keeps the ones that the command asks for. It narrows those to the sample of
`--odyssey-sample`, and then to this run's share under `--odyssey-shard`. Episodes that a resumed run has finished are
part of the run, but are not played again.
"""

from collections.abc import Collection, Generator

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.plugin.items import Episodes, episodes_among, is_task
from pytest_odyssey.plugin.opt_in import unasked
from pytest_odyssey.plugin.options import only_looks
from pytest_odyssey.plugin.sampling import sample


class Selection:
    """This plugin object deselects the tests whose episodes are not to be played, and remembers the run's episodes."""

    def __init__(self, options: Options, finished: Collection[tuple[str, int]]) -> None:
        self.episodes: Episodes = {}
        """All of the run's episodes, finished or not."""
        self.digest: str | None = None
        """A digest of the task ids before they are split into shards. None if there are no tasks."""
        self.unasked = 0
        """How many tests were left out because the command did not ask for tasks."""
        self._options = options
        self._finished = set(finished)

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, so that -k, -m and --lf are applied during the yield
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        ordinary_tests = [item for item in items if not is_task(item)]
        yield

        if self._options.agent and not only_looks(config):
            task_tests = [item for item in items if is_task(item)]
            not_asked_for = unasked(config, task_tests, ordinary_tests)
            self.unasked = len(not_asked_for)
            _deselect(config, items, not_asked_for)

        episodes = episodes_among(items)
        task_ids = self._sampled_task_ids(episodes)
        self.digest = digest(task_ids) if task_ids else None
        in_this_shard = self._this_shard_of(task_ids)

        self.episodes = {}
        left_out = []
        for item, (task, trial) in episodes.items():
            if task.id in in_this_shard:
                self.episodes[item] = (task, trial)
            if task.id not in in_this_shard or (task.id, trial) in self._finished:
                left_out.append(item)
        _deselect(config, items, left_out)

    def _sampled_task_ids(self, episodes: Episodes) -> list[str]:
        """Return the sorted ids of the tasks in the sample, or of all tasks if no sample was asked for."""
        tasks_by_id = {task.id: task for task, _trial in episodes.values()}
        tasks = list(tasks_by_id.values())
        if self._options.sample:
            tasks = sample(tasks, self._options.sample)
        return sorted(task.id for task in tasks)

    def _this_shard_of(self, task_ids: list[str]) -> set[str]:
        """Deal the tasks to the shards in turn, and return this shard's."""
        if self._options.shard is None:
            return set(task_ids)
        number, shard_count = self._options.shard
        return set(task_ids[number - 1 :: shard_count])


def _deselect(config: pytest.Config, items: list[pytest.Item], left_out: list[pytest.Item]) -> None:
    if left_out:
        unwanted = set(left_out)
        items[:] = [item for item in items if item not in unwanted]
        config.hook.pytest_deselected(items=left_out)

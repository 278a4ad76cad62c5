"""Which episodes run: those that are asked for and selected, then the sample, then the shard, less the finished."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Sequence

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.collection import episode_of, is_task
from pytest_odyssey.plugin.opt_in import unasked
from pytest_odyssey.plugin.options import only_looks

_MOST_STRATA = 8
_FEWEST_OF_A_SUITE = 5
"""In strict proportion, a user's own small suite would get no place beside the shipped ones."""


class Selection:
    def __init__(self, options: Options, finished: Collection[tuple[str, int]]) -> None:
        self.episodes: dict[pytest.Item, tuple[Task, int]] = {}
        """All of the run's, finished or not."""
        self.digest: str | None = None
        """Of the tasks that all shards share out. None if there are none."""
        self.unasked = 0
        """How many tests were left out because the command did not ask for tasks."""
        self._options = options
        self._finished = set(finished)

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, so that -k, -m and --lf have had their say
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        ordinary = [item for item in items if not is_task(item)]
        yield
        if self._options.agent and not only_looks(config):
            not_asked_for = unasked(config, list(filter(is_task, items)), ordinary)
            self.unasked = len(not_asked_for)
            _deselect(config, items, not_asked_for)
        episodes = {
            item: found for item in items if (found := episode_of(item)) and not item.get_closest_marker("skip")
        }
        tasks = list({task.id: task for task, _ in episodes.values()}.values())
        names = sorted(task.id for task in (sample(tasks, self._options.sample) if self._options.sample else tasks))
        self.digest = digest(names) if names else None
        index, count = self._options.shard or (1, 1)
        ours = set(names[index - 1 :: count])
        self.episodes = {item: (task, trial) for item, (task, trial) in episodes.items() if task.id in ours}
        left_out = [
            item
            for item, (task, trial) in episodes.items()
            if task.id not in ours or (task.id, trial) in self._finished
        ]
        _deselect(config, items, left_out)


def _deselect(config: pytest.Config, items: list[pytest.Item], left_out: list[pytest.Item]) -> None:
    if left_out:
        unwanted = set(left_out)
        items[:] = [item for item in items if item not in unwanted]
        config.hook.pytest_deselected(items=left_out)


def sample(tasks: Sequence[Task], size: int) -> list[Task]:
    """The start of one order, which depends on names and tags alone. So a larger sample holds every smaller one."""
    suites = _split(tasks, lambda task: task.suite)
    ordered = _interleaved({name: _spread(group, _strata(group)) for name, group in suites.items()}, evenly=True)
    # The suites take turns, the smallest first, until each has its fewest. The other tasks keep their order.
    taken: Counter[str] = Counter()
    turns: dict[str, tuple[int, int]] = {}
    for task in ordered:
        turn = taken[task.suite]
        turns[task.id] = (turn, len(suites[task.suite])) if turn < _FEWEST_OF_A_SUITE else (_FEWEST_OF_A_SUITE, 0)
        taken[task.suite] += 1
    return sorted(ordered, key=lambda task: turns[task.id])[:size]


def _strata(tasks: Sequence[Task]) -> list[str]:
    """Tags with few values that group whole families, then the family, then such tags as vary within one."""
    families = _split(tasks, lambda task: str(task.tags.get("family", task.id))).values()
    names = sorted({name for task in tasks for name in task.tags} - {"family"}, key=lambda name: (name != "apps", name))
    few = [name for name in names if len(_split(tasks, _tag(name))) <= _MOST_STRATA]
    coarse = [name for name in few if name == "apps" or all(len(_split(each, _tag(name))) == 1 for each in families)]
    return [*coarse, "family", *(name for name in few if name not in coarse)]


def _spread(tasks: Sequence[Task], strata: Sequence[str], *, evenly: bool = True) -> list[Task]:
    if not strata:
        return sorted(tasks, key=lambda task: _lot(task.id))
    groups = _split(tasks, _tag(strata[0]))
    inner = {value: _spread(group, strata[1:], evenly=False) for value, group in groups.items()}
    return _interleaved(inner, evenly=evenly and len(groups) <= _MOST_STRATA)


def _interleaved(groups: dict[str, list[Task]], *, evenly: bool) -> list[Task]:
    """Any start of it holds each group in proportion. Many groups are rounded by lot, or the small ones would lose."""
    places = []
    for group in groups.values():
        lot = _lot(f"group of {min(task.id for task in group)}")
        places += [((index + (0.5 if evenly else lot)) / len(group), lot, task) for index, task in enumerate(group)]
    return [task for _, _, task in sorted(places, key=lambda place: place[:2])]


def _split(tasks: Iterable[Task], key: Callable[[Task], str]) -> dict[str, list[Task]]:
    groups = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return groups


def _tag(name: str) -> Callable[[Task], str]:
    return lambda task: str(task.tags.get(name))


def _lot(text: str) -> float:
    return Draw("sample", text).random()

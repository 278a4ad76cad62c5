"""This module draws the stratified sample of `--odyssey-sample`.

All tasks are put in one order, such that any prefix of it has about the same mix of suites and tags as the whole. A
sample is a prefix of that order. The order depends on names and tags alone, so a larger sample holds all smaller ones.

The tag `family` groups the tasks that are variants of one another.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.task import Task

_MOST_VALUES = 8
"""A tag with more values than this is not used to stratify, unless it is the family."""
_FEWEST_OF_A_SUITE = 5
"""Every suite gets this many places first. In strict proportion, a user's own small suite would get none."""


def sample(tasks: Sequence[Task], size: int) -> list[Task]:
    """Return the first `size` tasks of the order."""
    suites = _grouped(tasks, lambda task: task.suite)
    each_in_order = [_stratified(suite, _tags_to_stratify_by(suite), evenly=True) for suite in suites.values()]
    in_proportion = _interleaved(each_in_order, evenly=True)

    # The suites take turns, the smallest first, until each has its minimum. The other tasks keep their order.
    first_places = []
    other_tasks = []
    taken: Counter[str] = Counter()
    for task in in_proportion:
        turn = taken[task.suite]
        taken[task.suite] += 1
        if turn < _FEWEST_OF_A_SUITE:
            first_places.append(((turn, len(suites[task.suite])), task))
        else:
            other_tasks.append(task)
    order = _sorted_by_rank(first_places) + other_tasks
    return order[:size]


def _tags_to_stratify_by(tasks: Sequence[Task]) -> list[str]:
    """List a suite's tags from coarse to fine: those that group whole families, the family, those that vary in one."""
    names: set[str] = set()
    for task in tasks:
        names.update(task.tags)
    names.discard("family")
    usable = [name for name in sorted(names) if _count_values(tasks, name) <= _MOST_VALUES]

    families = _grouped(tasks, lambda task: str(task.tags.get("family", task.id))).values()
    coarse: list[str] = []
    fine: list[str] = []
    for name in usable:
        if name == "apps":  # scores are reported by the number of apps, so that comes first in any case
            coarse.insert(0, name)
        elif all(_count_values(family, name) == 1 for family in families):
            coarse.append(name)
        else:
            fine.append(name)
    return [*coarse, "family", *fine]


def _stratified(tasks: Sequence[Task], tags: Sequence[str], *, evenly: bool) -> list[Task]:
    """Order the tasks so that the first tag's values are in proportion, and within each value the next tag's."""
    if not tags:
        return sorted(tasks, key=lambda task: _fixed_random(task.id))
    tag, *finer_tags = tags
    groups = _grouped(tasks, lambda task: _value(task, tag))
    each_in_order = [_stratified(group, finer_tags, evenly=False) for group in groups.values()]
    return _interleaved(each_in_order, evenly=evenly and len(groups) <= _MOST_VALUES)


def _interleaved(groups: Collection[list[Task]], *, evenly: bool) -> list[Task]:
    """Merge the groups so that any prefix of the result holds each in proportion.

    A group's tasks are spread at equal distances from 0 to 1. With `evenly`, each is in the middle of its stretch.
    Otherwise each group has a random offset. Without one, small groups among many would never be in a small sample.
    """
    ranked = []
    for group in groups:
        random_number = _fixed_random(f"group of {min(task.id for task in group)}")
        offset = 0.5 if evenly else random_number
        for index, task in enumerate(group):
            position = (index + offset) / len(group)
            ranked.append(((position, random_number), task))  # the number also breaks ties between groups
    return _sorted_by_rank(ranked)


def _sorted_by_rank(ranked: Iterable[tuple[tuple[float, float], Task]]) -> list[Task]:
    """Sort pairs of a rank and a task by the rank alone, and return the tasks."""
    return [task for _rank, task in sorted(ranked, key=lambda pair: pair[0])]


def _grouped(tasks: Iterable[Task], key: Callable[[Task], str]) -> dict[str, list[Task]]:
    groups = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return groups


def _count_values(tasks: Iterable[Task], tag: str) -> int:
    return len({_value(task, tag) for task in tasks})


def _value(task: Task, tag: str) -> str:
    return str(task.tags.get(tag))


def _fixed_random(text: str) -> float:
    """Return a random number from 0 to 1 that depends on the text alone."""
    return Draw("sample", text).random()

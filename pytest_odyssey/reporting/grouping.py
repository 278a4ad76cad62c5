"""Sorts a run's results into groups: by suite, by task or by the value of a tag."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from pytest_odyssey.core.result import Result

Key = TypeVar("Key")


def grouped(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    """Group the results by `key`. The groups come in the order of their first results."""
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def by_suite(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Return the results of each suite, with the suites in alphabetical order."""
    suites = grouped(results, lambda result: result.suite)
    return dict(sorted(suites.items()))


def by_task(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Return the trials of each task."""
    return grouped(results, lambda result: result.task)


def by_tag(results: Iterable[Result], tag: str) -> dict[str, list[Result]]:
    """Group the results that have the tag by its value, as text. Numbers come first, in numerical order."""
    tagged = [result for result in results if tag in result.tags]
    groups = grouped(tagged, lambda result: str(result.tags[tag]))
    return {value: groups[value] for value in sorted(groups, key=_numbers_first)}


def _numbers_first(value: str) -> tuple[float, str]:
    # Sorting digits by their length first puts "2" before "10".
    return (len(value) if value.isdecimal() else math.inf), value


def tag_names(results: Iterable[Result]) -> list[str]:
    """Return the name of every tag that some result has, in alphabetical order."""
    names: set[str] = set()
    for result in results:
        names.update(result.tags)
    return sorted(names)


def family_of(result: Result) -> str:
    """Return the family, or group of related tasks, of the result's task. With no `family` tag, it is alone in one."""
    return str(result.tags.get("family", result.task))

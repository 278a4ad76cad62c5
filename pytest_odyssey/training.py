"""`odyssey.tasks` and `odyssey.start` give tasks and episodes to a program of your own, with no pytest.

A condition is an option that changes what is measured, such as `memory`. A family is the tasks of one scenario.
"""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike, fspath
from typing import Any

from pytest_odyssey import catalog
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Task
from pytest_odyssey.runner.started_episode import StartedEpisode

_TEST_SHARE = 0.2
"""About this share of a suite's families is held out for testing."""
_OTHER_KEYWORDS = ("seed", "data", "curriculum", "report", "label", "price", "memory_price")
"""The options that `tasks` and `start` accept as keywords, besides the conditions."""
_FIXED_BY_LISTING = {"seed", "data", "history_tokens"}
"""These keywords decide how a task is drawn, so they cannot be applied to a `Task` that exists already."""


def tasks(suite: str | PathLike[str], split: str | None = None, **conditions: Any) -> list[Task]:
    """List the tasks of a suite, given its name or its folder. Listing them builds nothing.

    `split` is "train" or "test". All tasks of one scenario fall on the same side, whatever the seed.
    """
    if split not in (None, "train", "test"):
        raise OdysseyError(f'split={split!r}: wanted "train" or "test", or leave it out for all tasks')
    all_tasks = catalog.tasks(catalog.find_suite(fspath(suite)), _read_keywords(conditions))
    if split is None:
        return list(all_tasks)
    test_families = _test_families(all_tasks)
    if split == "test":
        return [task for task in all_tasks if _family(task) in test_families]
    return [task for task in all_tasks if _family(task) not in test_families]


def start(task: str | Task, *, trial: int = 1, **conditions: Any) -> StartedEpisode:
    """Boot a task, by its id, and return its episode. Use it in a `with` block, or end it with `finish` or `close`.

    The keywords are `seed`, `report`, `data` and the conditions, each named as its `--odyssey-` option is.
    """
    if isinstance(trial, bool) or not isinstance(trial, int) or trial < 1:
        raise OdysseyError(f"trial={trial!r}: wanted a whole number from 1")
    if isinstance(task, Task):
        if conditions.keys() & _FIXED_BY_LISTING:
            raise OdysseyError(f"{task.id} was drawn when it was listed: to draw it otherwise, pass its id")
        options = replace(_read_keywords(conditions), seed=task.seed)
    else:
        options = _read_keywords(conditions)
        task = catalog.find_task(str(task), options)
    return StartedEpisode(task, options, trial)


def _read_keywords(keywords: Mapping[str, Any]) -> Options:
    """Turn keywords into options. Each value is read as typed text would be, so a mistake gets the same message."""
    own_options = catalog.own_options()
    known = [*_built_in_keywords(), *own_options]
    # The caller plays the agent, so "start" only stands in for its name.
    typed: dict[str, Any] = {"agent": "start", "option": []}
    for name, value in keywords.items():
        if name not in known:
            similar = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {similar[0]}?" if similar else f"there are: {', '.join(known)}"
            raise OdysseyError(f"there is no keyword {name}; {hint}")
        if name in own_options:
            typed["option"].append(f"{name}={value}")
        else:
            typed[name] = _as_typed(name, value)
    return Options.read(typed, flag=lambda name: name)


def _built_in_keywords() -> list[str]:
    conditions = [option.name for option in fields(Options) if option.metadata["condition"]]
    conditions.remove("option")  # another package's option is a keyword under its own name
    return [*conditions, *_OTHER_KEYWORDS]


def _as_typed(name: str, value: object) -> str | bool | None:
    """Return a keyword's value as the command line would have given it."""
    is_switch = isinstance(getattr(Options, name), bool)
    if is_switch:
        if not isinstance(value, bool):
            raise OdysseyError(f"{name}={value!r}: wanted True or False")
        return value
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return None if value is None else str(value)


def _family(task: Task) -> str:
    return str(task.tags.get("family", task.name))


def _test_families(all_tasks: Sequence[Task]) -> set[str]:
    """Choose the families to hold out.

    Each family gets a random number that depends on its name alone, so it is the same in every suite that has it.
    """
    families = {_family(task) for task in all_tasks}
    if len(families) < 2:
        raise OdysseyError("a suite of one scenario cannot be split by scenario: train on other seeds instead")
    numbers = {family: Draw("split", family).random() for family in families}
    held_out = {family for family in families if numbers[family] < _TEST_SHARE}

    # Each side gets at least one family, however few there are.
    ranked = sorted(families, key=lambda family: numbers[family])
    held_out.add(ranked[0])
    held_out.discard(ranked[-1])
    return held_out

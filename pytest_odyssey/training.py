"""`odyssey.tasks` and `odyssey.start`: tasks and episodes for a program of your own, with no pytest."""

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
_NO_CONDITIONS = ("seed", "data", "curriculum", "report", "label", "price", "memory_price")
"""The options that are keywords too, although they do not change what is measured."""


def tasks(suite: str | PathLike[str], split: str | None = None, **conditions: Any) -> list[Task]:
    """A suite's tasks, by its name or its folder. Listing them builds nothing.

    `split` is "train" or "test". All tasks of one scenario fall on the same side, whatever the seed.
    """
    if split not in (None, "train", "test"):
        raise OdysseyError(f'split={split!r}: wanted "train" or "test", or leave it out for all tasks')
    found = catalog.tasks(catalog.find_suite(fspath(suite)), _options(conditions))
    if split is None:
        return list(found)
    held_out = _held_out(found)
    return [task for task in found if (_family(task) in held_out) == (split == "test")]


def start(task: str | Task, *, trial: int = 1, **conditions: Any) -> StartedEpisode:
    """Boot a task, by its id, and return its episode. Use it in a `with` block, or end it with `finish` or `close`.

    The keywords are `seed`, `report`, `data` and the conditions, each named as its `--odyssey-` option is.
    """
    if isinstance(trial, bool) or not isinstance(trial, int) or trial < 1:
        raise OdysseyError(f"trial={trial!r}: wanted a whole number from 1")
    if isinstance(task, Task):
        if conditions.keys() & {"seed", "data", "history_tokens"}:
            raise OdysseyError(f"{task.id} was drawn when it was listed: to draw it otherwise, pass its id")
        return StartedEpisode(task, replace(_options(conditions), seed=task.seed), trial)
    options = _options(conditions)
    return StartedEpisode(catalog.find_task(str(task), options), options, trial)


def _options(keywords: Mapping[str, Any]) -> Options:
    """Each value is read as its option's text would be, so that the same mistakes get the same messages."""
    known = [option.name for option in fields(Options) if option.metadata["condition"]] + list(_NO_CONDITIONS)
    known.remove("option")
    own = catalog.own_options()
    known += own
    given: dict[str, Any] = {"agent": "start", "option": []}
    for name, value in keywords.items():
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {near[0]}?" if near else f"there are: {', '.join(known)}"
            raise OdysseyError(f"there is no keyword {name}; {hint}")
        if name in own:
            given["option"].append(f"{name}={value}")
        elif isinstance(getattr(Options, name), bool):
            if not isinstance(value, bool):
                raise OdysseyError(f"{name}={value!r}: wanted True or False")
            given[name] = value
        elif isinstance(value, list | tuple):
            given[name] = ",".join(map(str, value))
        elif value is not None:
            given[name] = str(value)
    return Options.read(given, lambda name: name)


def _family(task: Task) -> str:
    return str(task.tags.get("family", task.name))


def _held_out(found: Sequence[Task]) -> set[str]:
    """The lot of a family depends on its name alone, so it is the same in every suite that has it."""
    lots = {family: Draw("split", family).random() for family in set(map(_family, found))}
    if len(lots) < 2:
        raise OdysseyError("a suite of one scenario cannot be split by scenario: train on other seeds instead")
    ranked = sorted(lots, key=lots.__getitem__)
    # Each side gets at least one, however few there are.
    return {ranked[0], *(family for family in ranked[:-1] if lots[family] < _TEST_SHARE)}

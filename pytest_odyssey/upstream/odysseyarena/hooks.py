"""This module registers the suite `odysseyarena`."""

from collections.abc import Iterable, Sequence

from pytest_odyssey.core.errors import SuiteUnavailable
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need, Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.hookspecs import hookimpl

_SOURCE = "odysseyarena"


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    if suite.source != _SOURCE:
        return None
    from pytest_odyssey.upstream.odysseyarena.lite import lite_tasks

    return lite_tasks(suite.name, options)


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> Iterable[Need] | None:
    if suite.source != _SOURCE:
        return None
    from pytest_odyssey.upstream.odysseyarena.lite import REMEDY, find_files

    try:
        find_files(options.data)
    except SuiteUnavailable:
        return [Need("a copy of OdysseyArena's tasks", REMEDY)]
    return []

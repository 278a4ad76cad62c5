"""This module registers the suites `officebench` and `odysseybench`."""

from collections.abc import Iterator, Sequence

from pytest_odyssey.core.errors import OdysseyError, SuiteUnavailable
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need, Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.hookspecs import hookimpl

_SOURCES = ("officebench", "odysseybench")


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    if suite.source not in _SOURCES:
        return None
    from pytest_odyssey.upstream.officebench import odysseybench, tasks

    if suite.source == "officebench":
        return tasks.tasks(suite.name, options)
    return odysseybench.tasks(suite.name, options)


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> list[Need] | None:
    if suite.source not in _SOURCES:
        return None
    return list(_unmet_needs(suite, options))


def _unmet_needs(suite: Suite, options: Options) -> Iterator[Need]:
    """Yield what the suite lacks on this machine. Every task is built, since that is what finds faults in the data."""
    from pytest_odyssey.office.apps import ocr
    from pytest_odyssey.upstream.officebench import odysseybench, tasks

    benchmark = tasks.BENCHMARK if suite.source == "officebench" else odysseybench.BENCHMARK
    try:
        for task in odyssey_tasks(suite, options) or ():
            task.build()
    except SuiteUnavailable:
        elsewhere = f", which {options.data} does not hold" if options.data else ""
        yield Need(f"{benchmark.name}'s data{elsewhere}", benchmark.remedy)
    except OdysseyError as mistake:
        yield Need(f"a sound copy of {benchmark.name}'s data", str(mistake))
    if not ocr.is_installed():
        yield Need("the ocr extra, for tasks whose source is an image", ocr.INSTALL, optional=True)

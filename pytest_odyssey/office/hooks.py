"""Implements the `odyssey_tasks` hook for the suites that are made from the office's scenarios."""

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.hookspecs import hookimpl


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> list[Task] | None:
    """List the tasks of a suite whose `suite.yaml` says `source: office`. Leave any other suite to other plugins."""
    if suite.source != "office":
        return None
    # Imported here, so that a run without office tasks does not load the office.
    from pytest_odyssey.office.tasks import suite_tasks

    return suite_tasks(suite, options)

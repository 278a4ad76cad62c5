"""These hooks register the service desk's suites, and the browser that they need."""

from collections.abc import Sequence

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need, Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.hookspecs import hookimpl

_SOURCES = ("work_l1", "workflows")


@hookimpl
def odyssey_tasks(suite: Suite, options: Options) -> Sequence[Task] | None:
    if suite.source == "work_l1":
        from pytest_odyssey.work import level1

        return level1.tasks(suite.name, options)
    if suite.source == "workflows":
        from pytest_odyssey.work.workflows.suite import tasks

        return tasks(suite, options)
    return None


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> list[Need] | None:
    return browser_needs() if suite.source in _SOURCES else None


def browser_needs() -> list[Need]:
    """Return the need for Chromium if none can be found, and otherwise nothing."""
    from pytest_odyssey.work.browser.chromium import INSTALL, SETTING, chromium

    try:
        browser = chromium()
        browser.run(browser.program)
    except OdysseyError:
        return [Need(f"Chromium (from Playwright, on PATH, or named in {SETTING})", INSTALL)]
    return []

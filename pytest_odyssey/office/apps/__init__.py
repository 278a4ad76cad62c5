"""The office's tools, with one module for each app.

A tool is a function named <app>_<action>. Its docstring is the description that the agent reads, so changing a
docstring changes the benchmark.
"""

from types import ModuleType

from pytest_odyssey.core.tool import Tool
from pytest_odyssey.office.apps import calendar, email, excel, files, ocr, pdf, system, word


def _tools_in(*modules: ModuleType) -> tuple[Tool, ...]:
    tools = []
    for module in modules:
        tools += [value for value in vars(module).values() if isinstance(value, Tool)]
    return tuple(tools)


TOOLS = _tools_in(files, excel, word, pdf, ocr, email, calendar, system)
"""The tools of every office, in the order in which the agent sees them. `Office.equip` adds the shell."""

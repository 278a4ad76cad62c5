"""This hook tells `odyssey doctor` whether the chosen sandbox starts."""

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import FILES, Need, Suite
from pytest_odyssey.hookspecs import hookimpl

_SOURCES_WITH_A_SHELL = ("office", "officebench", "odysseybench", FILES)
"""The values of a suite's `source` for which the agent can have a shell tool, which is what the sandbox runs."""


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> list[Need] | None:
    if options.sandbox == "none" or suite.source not in _SOURCES_WITH_A_SHELL:
        return None
    from pytest_odyssey.isolation.sandbox.choice import chosen

    try:
        chosen(options.sandbox, options.sandbox_image)
    except OdysseyError as error:
        return [Need(f"the {options.sandbox} sandbox", str(error))]
    return None

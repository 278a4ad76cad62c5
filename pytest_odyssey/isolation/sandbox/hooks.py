"""Tells `odyssey doctor` whether the chosen sandbox starts."""

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import FILES, Need, Suite
from pytest_odyssey.hookspecs import hookimpl

_OFFICE_SOURCES = ("office", "officebench", "odysseybench", FILES)


@hookimpl
def odyssey_needs(suite: Suite, options: Options) -> list[Need] | None:
    if options.sandbox == "none" or suite.source not in _OFFICE_SOURCES:
        return None
    from pytest_odyssey.isolation.sandbox.choice import chosen

    try:
        chosen(options.sandbox, options.sandbox_image)
    except OdysseyError as error:
        return [Need(f"the {options.sandbox} sandbox", str(error))]
    return None

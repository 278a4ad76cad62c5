"""This package holds the 341 shipped workflows.

A workflow is a job of several parts on the service desk, and a family is a function that makes similar ones. To add a
family, write a function with the decorator `@workflow` in any module here. It is found automatically.
"""

import pkgutil

_PUBLISHED_ORDER = (
    "duplicates", "balancing", "assignment", "scheduling", "restocking", "agent_reports", "lookups", "expenses",
    "investment", "errands", "staffing",
)  # fmt: skip
"""The order in which the suites list their tasks. A module need not be named here."""


def module_names() -> list[str]:
    """Return the full name of every module in this package: those in the published order, and then any others."""
    others = [module.name for module in pkgutil.iter_modules(__path__) if module.name not in _PUBLISHED_ORDER]
    return [f"{__name__}.{name}" for name in (*_PUBLISHED_ORDER, *sorted(others))]

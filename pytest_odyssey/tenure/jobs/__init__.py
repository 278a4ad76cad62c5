"""This package holds the jobs, and finds them.

The job NAME is a subclass of `TenureJob` in the module NAME here, followed by the conditions that only its rules use.
Its wordings are in its phrase bank, `fixtures/tenure/NAME.yaml`. Nothing else needs to list it.

Importing a job loads the whole office, which is too slow for listing tasks. So the two things that listing needs are
in the phrase bank: `position`, the job's place in a suite, and `needs_browser: true` if it uses the service desk.
"""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING

from pytest_odyssey.core.resources import material

if TYPE_CHECKING:
    from pytest_odyssey.tenure.job import TenureJob


def job_names() -> list[str]:
    """Return the names of all jobs, in the order in which a suite lists them."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return sorted(names, key=lambda name: int(material(f"tenure/{name}.yaml")["position"]))


def needs_browser(name: str) -> bool:
    return bool(material(f"tenure/{name}.yaml").get("needs_browser") == "true")


@cache
def load_job(name: str) -> "TenureJob":
    """Import the job's module, and return an instance of the job that it defines."""
    from pytest_odyssey.tenure.job import TenureJob

    module = importlib.import_module(f"{__name__}.{name}")
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, TenureJob) and value.__module__ == module.__name__:
            return value()
    raise TypeError(f"{module.__name__} defines no subclass of TenureJob")

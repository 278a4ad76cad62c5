"""A benchmark for long-horizon AI agents, in which every task is a pytest test.

pytest imports this package in every run on the machine, so each public name is imported only when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_odyssey.core.check import CheckResult as CheckResult
    from pytest_odyssey.core.days import Day as Day
    from pytest_odyssey.core.draw import Draw as Draw
    from pytest_odyssey.core.environment import Environment as Environment
    from pytest_odyssey.core.episode import Episode as Episode
    from pytest_odyssey.core.errors import ActionError as ActionError
    from pytest_odyssey.core.errors import EpisodeOver as EpisodeOver
    from pytest_odyssey.core.errors import OdysseyError as OdysseyError
    from pytest_odyssey.core.history import Session as Session
    from pytest_odyssey.core.history import Turn as Turn
    from pytest_odyssey.core.observation import Observation as Observation
    from pytest_odyssey.core.options import Options as Options
    from pytest_odyssey.core.result import Diagnosis as Diagnosis
    from pytest_odyssey.core.result import Result as Result
    from pytest_odyssey.core.step import Call as Call
    from pytest_odyssey.core.suite import Suite as Suite
    from pytest_odyssey.core.task import Spec as Spec
    from pytest_odyssey.core.task import Task as Task
    from pytest_odyssey.core.tool import tool as tool
    from pytest_odyssey.hookspecs import hookimpl as hookimpl
    from pytest_odyssey.runner.contract import check_environment as check_environment
    from pytest_odyssey.runner.joined import Joined as Joined
    from pytest_odyssey.runner.joined import On as On
    from pytest_odyssey.training import start as start
    from pytest_odyssey.training import tasks as tasks

__version__ = "0.1.0"

_PUBLIC = {
    "core.check": ("CheckResult",),
    "core.days": ("Day",),
    "core.draw": ("Draw",),
    "core.environment": ("Environment",),
    "core.episode": ("Episode",),
    "core.errors": ("ActionError", "EpisodeOver", "OdysseyError"),
    "core.history": ("Session", "Turn"),
    "core.observation": ("Observation",),
    "core.options": ("Options",),
    "core.result": ("Diagnosis", "Result"),
    "core.step": ("Call",),
    "core.suite": ("Suite",),
    "core.task": ("Spec", "Task"),
    "core.tool": ("tool",),
    "hookspecs": ("hookimpl",),
    "runner.contract": ("check_environment",),
    "runner.joined": ("Joined", "On"),
    "training": ("start", "tasks"),
}


def __getattr__(name: str) -> object:
    for module, names in _PUBLIC.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *(name for names in _PUBLIC.values() for name in names)])

"""A benchmark for long-horizon AI agents, in which every task is a pytest test.

pytest imports this package in every run, even one with no task. So a public name is imported only on first use.
"""

from importlib import import_module

__version__ = "0.1.0"

# The public names, by the module that defines them. `__init__.pyi` repeats them for type checkers.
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
    names = list(globals())
    for public_names in _PUBLIC.values():
        names += public_names
    return sorted(names)

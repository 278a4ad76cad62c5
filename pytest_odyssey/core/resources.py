"""These functions find the files that ship with the package, and the folder in which it caches things."""

import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

PACKAGE = Path(__file__).resolve().parent.parent


def shipped(folder: Literal["task_suites", "fixtures"]) -> Path:
    """Find a shipped folder. It is inside the package in a wheel, and beside it in a checkout."""
    in_wheel = PACKAGE / folder
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    """Return the folder that `ODYSSEY_CACHE` names, or else ours in the user's cache. It may not exist yet."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "pytest-odyssey")
    return Path(os.environ.get("ODYSSEY_CACHE") or default).expanduser().absolute()


@cache
def material(name: str) -> Any:
    """Read a YAML file under `fixtures/`, with every scalar as text. All callers share the data: do not change it."""
    import yaml

    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    return yaml.load((shipped("fixtures") / name).read_bytes(), loader)

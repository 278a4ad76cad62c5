"""Where our files are. `task_suites/` and `fixtures/` are inside the package in a wheel, beside it in a checkout."""

import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

PACKAGE = Path(__file__).resolve().parent.parent


def shipped(folder: Literal["task_suites", "fixtures"]) -> Path:
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "pytest-odyssey")
    return Path(os.environ.get("ODYSSEY_CACHE") or usual).expanduser().absolute()


@cache
def material(name: str) -> Any:
    """A YAML file under `fixtures/`, with every scalar as text. All callers share it, so change nothing in it."""
    import yaml

    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    return yaml.load((shipped("fixtures") / name).read_bytes(), loader)

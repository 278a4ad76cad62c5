"""Which parts of this package give its tasks away, and where copies of them lie."""

import contextlib
import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pytest_odyssey.core.resources import PACKAGE

# Lists of what stays, so that a package or a folder of material that is added later is hidden.
_OPEN_PACKAGES = (
    "agents",
    "cli",
    "core",
    "isolation",
    "memory",
    "plugin",
    "reporting",
    "runner",
    "runs",
    "__pycache__",
)
_OPEN_FIXTURES = ("agents", "memory", "sandbox")


def needs_the_tasks(target: str) -> bool:
    """Whether this is one of our own agents that lives among an environment's code, as the arena's learner does."""
    package, _, module = target.partition(":")[0].partition(".")
    return package == PACKAGE.name and module.partition(".")[0] not in _OPEN_PACKAGES


def shipped_tasks() -> list[Path]:
    """In the package that is running, and in the clone or the archive on this machine that it was installed from."""
    paths = list(_tasks_in(PACKAGE))
    with contextlib.suppress(OSError):  # the source may be gone, or be somebody else's
        if source := _local_source():
            paths += [source] if source.is_file() else _tasks_in(source / PACKAGE.name)
    return paths


def _tasks_in(package: Path) -> Iterator[Path]:
    for path in package.iterdir():
        if path.is_dir() and path.name not in (*_OPEN_PACKAGES, "fixtures"):
            yield path
    # The material is inside the package in a wheel, and beside it in a checkout.
    home = package if (package / "fixtures").is_dir() else package.parent
    yield home / "task_suites"
    for path in (home / "fixtures").iterdir():
        if path.name not in _OPEN_FIXTURES:
            yield path


def _local_source() -> Path | None:
    try:
        origin = json.loads(metadata.distribution("pytest-odyssey").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlsplit(origin.get("url", ""))
    return Path(unquote(url.path), origin.get("subdirectory", "")) if url.scheme == "file" else None

"""This module says which parts of pytest-odyssey itself give its tasks away, and finds the copies of them."""

import contextlib
import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pytest_odyssey.core.resources import PACKAGE

# These list what an agent may see, so that a package or a folder of fixtures that is added later is hidden.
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
    """Return whether `module:Name` is a built-in agent that lives in a hidden package, and so cannot be confined."""
    module, _, _name = target.partition(":")
    package, _, below_package = module.partition(".")
    subpackage, _, _ = below_package.partition(".")
    return package == PACKAGE.name and subpackage not in _OPEN_PACKAGES


def shipped_tasks() -> list[Path]:
    """Return what to hide of the running package, and of the local clone or archive that it was installed from."""
    paths = list(_hidden_parts(PACKAGE))
    with contextlib.suppress(OSError):  # the source may be gone, or be somebody else's
        source = _installed_from()
        if source is None:
            return paths
        if source.is_file():  # a wheel or an archive
            paths.append(source)
        else:
            paths += _hidden_parts(source / PACKAGE.name)
    return paths


def _hidden_parts(package: Path) -> Iterator[Path]:
    for path in package.iterdir():
        if path.is_dir() and path.name not in _OPEN_PACKAGES and path.name != "fixtures":
            yield path
    # `fixtures/` and `task_suites/` are inside the package in a wheel, and beside it in a checkout.
    data_folder = package if (package / "fixtures").is_dir() else package.parent
    yield data_folder / "task_suites"
    for path in (data_folder / "fixtures").iterdir():
        if path.name not in _OPEN_FIXTURES:
            yield path


def _installed_from() -> Path | None:
    """Return the file or folder on this machine that pip installed this package from, if any."""
    try:
        record = metadata.distribution("pytest-odyssey").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    origin = json.loads(record or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "file":
        return None
    return Path(unquote(url.path), origin.get("subdirectory", ""))

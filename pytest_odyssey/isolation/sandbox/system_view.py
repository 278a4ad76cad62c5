"""What a bubblewrap sandbox sees of this machine: its programs, a Python and the office libraries, all read-only."""

import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from pytest_odyssey.core.resources import PACKAGE, shipped

LIBRARIES = "/opt/office"
_DISTRIBUTIONS = ("icalendar", "openpyxl", "pypdf", "python-docx", "reportlab")
_SYSTEM = ("bin", "sbin", "lib", "lib32", "lib64", "usr/bin", "usr/sbin", "usr/lib", "usr/lib32", "usr/lib64")
_SUPPORT = ("usr/libexec", "usr/share", "etc/alternatives", "etc/ld.so.cache")


@dataclass(frozen=True)
class View:
    shown: dict[str, Path]
    """By the path inside."""
    links: dict[str, str]
    hidden: list[Path]
    """Folders among those shown, which are covered with empty ones."""


def system_view() -> View:
    paths = [Path("/", name) for name in (*_SYSTEM, *_SUPPORT)]
    links = {str(path): str(path.readlink()) for path in paths[: len(_SYSTEM)] if path.is_symlink()}
    places = [path for path in paths if path.exists() and str(path) not in links]
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    for part in (python, *_runtime()):
        if not any(map(part.is_relative_to, places)):
            places.append(part)
    links |= {f"{LIBRARIES}/bin/{name}": str(python) for name in ("python", "python3")}
    libraries = {f"{LIBRARIES}/lib/{path.name}": path for path in _libraries()}
    private = {path.resolve() for path in _private() if path.is_dir()}
    exposed = {path for path in private if any(place in path.parents for place in places)}
    hidden = sorted(path for path in exposed if not exposed.intersection(path.parents))
    return View({str(place): place for place in places} | libraries, links, hidden)


def _runtime() -> list[Path]:
    """The standard library and the shared objects beside it. Not the whole prefix, which may be a home folder."""
    library = Path(sysconfig.get_path("stdlib")).resolve()
    is_own_prefix = Path(sys.base_prefix, "conda-meta").is_dir()  # conda links Python to many libraries of its own
    beside = [library.parent] if is_own_prefix else sorted(library.parent.glob("libpython*.so*"))
    return [*beside, library]


def _private() -> Iterator[Path]:
    """Wherever this package, the agent, the tasks or a run could be."""
    yield from map(Path, site.getsitepackages([sys.prefix, sys.base_prefix]))
    yield from (PACKAGE, shipped("task_suites"), shipped("fixtures"), Path.cwd())
    yield Path(os.path.expanduser("~"))  # noqa: PTH111 - Path's own raises for a user with no home


def _libraries() -> Iterator[Path]:
    """The top-level files and folders of the office libraries, and of all that they require."""
    waiting, seen = list(_DISTRIBUTIONS), set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:  # required only by another Python or system
            continue
        waiting += [re.split(r"[^\w.-]", each)[0] for each in found.requires or () if "extra" not in each]
        tops = {file.parts[0] for file in found.files or ()} - {"..", "__pycache__"}
        yield from filter(Path.exists, (Path(str(found.locate_file(top))) for top in sorted(tops)))

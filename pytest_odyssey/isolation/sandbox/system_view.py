"""This module decides what a bubblewrap sandbox sees of the machine: programs, a Python and the office libraries."""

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
"""Inside the sandbox, this folder has `python` in `bin/` and the office libraries in `lib/`."""
_OFFICE_DISTRIBUTIONS = ("icalendar", "openpyxl", "pypdf", "python-docx", "reportlab")
_PROGRAM_FOLDERS = (
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
)
_SUPPORT_PATHS = ("/usr/libexec", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache")
# What follows the name in a requirement such as "lxml>=3.1".
_AFTER_NAME = re.compile(r"[^\w.-].*")


@dataclass(frozen=True)
class SystemView:
    """A view lists all that a sandbox is shown of the machine, which is read-only there."""

    mounts: dict[str, Path]
    """The file or folder of the machine for each path inside."""
    links: dict[str, str]
    """The target of each symbolic link inside."""
    hidden: list[Path]
    """The folders within the mounts that are covered with empty ones."""


def system_view() -> SystemView:
    links = {}
    shown = []
    for name in (*_PROGRAM_FOLDERS, *_SUPPORT_PATHS):
        path = Path(name)
        if name in _PROGRAM_FOLDERS and path.is_symlink():  # as /bin is, on a system with a merged /usr
            links[name] = str(path.readlink())
        elif path.exists():
            shown.append(path)

    # No public name gives the interpreter that a virtual environment was made from.
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    for path in (python, *_python_runtime()):
        if not any(path.is_relative_to(folder) for folder in shown):
            shown.append(path)
    links[f"{LIBRARIES}/bin/python"] = str(python)
    links[f"{LIBRARIES}/bin/python3"] = str(python)

    mounts = {str(path): path for path in shown}
    for path in _office_libraries():
        mounts[f"{LIBRARIES}/lib/{path.name}"] = path
    return SystemView(mounts, links, _private_folders_within(shown))


def _python_runtime() -> list[Path]:
    """Return the standard library and Python's shared objects, but not the whole prefix, which may be a home folder."""
    standard_library = Path(sysconfig.get_path("stdlib")).resolve()
    lib_folder = standard_library.parent
    is_conda = Path(sys.base_prefix, "conda-meta").is_dir()
    if is_conda:  # it links Python to many libraries of its own
        return [lib_folder, standard_library]
    return [*sorted(lib_folder.glob("libpython*.so*")), standard_library]


def _private_folders_within(shown: list[Path]) -> list[Path]:
    """Return the outermost folders below those shown that could hold this package, the agent, the tasks or a run."""
    private = [Path(folder) for folder in site.getsitepackages([sys.prefix, sys.base_prefix])]
    private += [PACKAGE, shipped("task_suites"), shipped("fixtures"), Path.cwd()]
    private.append(Path(os.path.expanduser("~")))  # noqa: PTH111 - Path's own raises for a user with no home

    folders = {path.resolve() for path in private if path.is_dir()}
    exposed = {folder for folder in folders if not set(folder.parents).isdisjoint(shown)}
    return sorted(folder for folder in exposed if exposed.isdisjoint(folder.parents))


def _office_libraries() -> Iterator[Path]:
    """Yield the top-level files and folders of the office libraries, and of all that they require."""
    pending = list(_OFFICE_DISTRIBUTIONS)
    visited = set()
    while pending:
        name = pending.pop()
        if name in visited:
            continue
        visited.add(name)
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:  # it is required only on another Python or system
            continue
        for requirement in distribution.requires or ():
            if "extra" not in requirement:
                pending.append(_AFTER_NAME.sub("", requirement))

        top_level_names = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
        for top_level_name in sorted(top_level_names):
            path = Path(str(distribution.locate_file(top_level_name)))
            if path.exists():
                yield path

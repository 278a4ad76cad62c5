"""Remembers where runs were written, so that even those outside the project can be hidden from an agent.

Each place is a symbolic link in the cache folder, so runs that start together need no lock.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from pytest_odyssey.core.resources import cache_folder

REPORTS = "reports"
"""The folder of a project in which runs are written by default."""
_LINK_NAME_LENGTH = 16


def remember(folder: Path) -> None:
    """Remember a run's folder, or the `reports/` that it is in."""
    if folder.parent.name == REPORTS:
        folder = folder.parent
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:_LINK_NAME_LENGTH]
    link = cache_folder() / "runs" / name
    with contextlib.suppress(OSError):  # the link may be there already, or the home folder may be read-only
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder)


def remembered() -> list[Path]:
    """Return the run folders and folders of runs that still exist, and forget the others."""
    try:
        links = list((cache_folder() / "runs").iterdir())
    except OSError:
        return []
    folders = []
    for link in links:
        with contextlib.suppress(OSError):
            if link.exists():
                folders.append(link.readlink())
            else:
                link.unlink()
    return folders

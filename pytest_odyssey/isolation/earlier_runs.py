"""Where this user's runs have been written, so that one outside the project is hidden from later agents too."""

import contextlib
import hashlib
import os
from pathlib import Path

from pytest_odyssey.core.resources import cache_folder

REPORTS = "reports"


def remember(folder: Path) -> None:
    """A link for each place, so that runs which start together need no lock. A home that is read-only is no fault."""
    if folder.parent.name == REPORTS:
        folder = folder.parent
    link = cache_folder() / "runs" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    with contextlib.suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder)


def remembered() -> list[Path]:
    """Run folders, and folders of runs. Those that are gone are forgotten."""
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

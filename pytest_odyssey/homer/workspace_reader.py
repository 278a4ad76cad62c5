"""Reads a user's folder into the files of a workspace, passing over those that the office could not use.

The folder is never written to, and no link in it is followed.
"""

import io
import os
import stat
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.formats.reading import reading
from pytest_odyssey.office.limits import MAX_FILE_BYTES, MAX_FILES, MAX_WORKSPACE_BYTES
from pytest_odyssey.office.workspace import FOLDERS, relative
from pytest_odyssey.taskfiles.workspace import is_litter

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
PassOver = Callable[[Path, str], None]
"""Is called with each file that is left out, and the reason."""


def read_workspace(folder: Path, now: datetime, pass_over: PassOver) -> dict[str, bytes]:
    """Return the files that the office can read, by their paths in the workspace.

    Unless the folder holds data/, emails/ or calendar/, it becomes the workspace's data/ itself.
    """
    has_office_layout = any(os.path.isdir(folder / name) for name in FOLDERS)  # noqa: PTH112 (Path.is_dir may raise)
    prefix = "" if has_office_layout else "data/"
    files = {}
    for path in sorted(_paths_within_limits(folder, pass_over)):
        name = prefix + path.relative_to(folder).as_posix()
        try:
            _require_usable_name(name)
            content = path.read_bytes()
            _require_readable(name, content, now)
        except ActionError as error:
            # The office's message may begin with the file's name, which is reported anyway.
            pass_over(path, str(error).removeprefix(name).lstrip(": "))
        except OSError as error:
            pass_over(path, str(error.strerror))
        else:
            files[name] = content
    return files


def _paths_within_limits(folder: Path, pass_over: PassOver) -> list[Path]:
    """List the folder's files. Raises OdysseyError, before any is read, if they are too much for a workspace."""
    paths = []
    total_bytes = 0
    for path, size in _regular_files(folder, pass_over):
        paths.append(path)
        total_bytes += size
        if len(paths) > MAX_FILES or total_bytes > MAX_WORKSPACE_BYTES:
            limit = f"{MAX_FILES:,} files and {MAX_WORKSPACE_BYTES:,} bytes"
            raise OdysseyError(f"{folder} is over a workspace's limit of {limit}: name a smaller folder")
    return paths


def _regular_files(folder: Path, pass_over: PassOver) -> Iterator[tuple[Path, int]]:
    """Yield the path and size of each ordinary file at any depth. Hidden files and lock files go unreported."""

    def pass_over_unlistable(error: OSError) -> None:
        pass_over(Path(error.filename), str(error.strerror))

    for parent, folder_names, file_names in os.walk(folder, onerror=pass_over_unlistable):
        folder_names[:] = sorted(name for name in folder_names if not is_litter(name))  # in place, to steer the walk
        # The folders are looked at too, because a link to a folder is listed among them.
        for name in folder_names + sorted(file_names):
            if is_litter(name):
                continue
            path = Path(parent, name)
            try:
                status = path.lstat()
            except OSError as error:
                pass_over(path, str(error.strerror))
                continue
            if stat.S_ISDIR(status.st_mode):
                continue
            if stat.S_ISLNK(status.st_mode):
                pass_over(path, "it is a link")
            elif not stat.S_ISREG(status.st_mode):
                pass_over(path, "it is no regular file")
            elif status.st_size > MAX_FILE_BYTES:
                pass_over(path, f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            else:
                yield path, status.st_size


def _require_usable_name(name: str) -> None:
    """Raise ActionError unless the office would take this path as it is."""
    is_valid_unicode = name.encode(errors="replace").decode() == name
    if relative(name) != name or name in FOLDERS or not is_valid_unicode:
        raise ActionError("a workspace cannot hold a file of this name")


def _require_readable(name: str, content: bytes, now: datetime) -> None:
    """Raise ActionError unless the file opens as the kind that its name says."""
    from PIL import Image

    if name.lower().endswith(IMAGE_SUFFIXES):
        with reading(name, "an image"), Image.open(io.BytesIO(content)) as image:
            image.verify()
    else:
        Contents({name: content}, now).text(name)  # raises if the file cannot be read

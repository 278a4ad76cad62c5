"""Reading the user's folder, which is never written to."""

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

IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
PassOver = Callable[[Path, str], None]
"""Told of each file that is left out, and why."""


def read_workspace(folder: Path, now: datetime, pass_over: PassOver) -> dict[str, bytes]:
    """The files that the office can read. Unless the folder holds data/, emails/ or calendar/, it is itself data/."""
    prefix = "" if any(os.path.isdir(folder / name) for name in FOLDERS) else "data/"  # noqa: PTH112
    found, total = [], 0
    for path, size in _regular_files(folder, pass_over):
        found.append(path)
        total += size
        if len(found) > MAX_FILES or total > MAX_WORKSPACE_BYTES:
            limit = f"{MAX_FILES:,} files and {MAX_WORKSPACE_BYTES:,} bytes"
            raise OdysseyError(f"{folder} is over a workspace's limit of {limit}: name a smaller folder")
    files = {}
    for path in sorted(found):
        name = prefix + path.relative_to(folder).as_posix()
        try:
            if relative(name) != name or name in FOLDERS or name.encode(errors="replace").decode() != name:
                raise ActionError("a workspace cannot hold a file of this name")
            files[name] = _readable(name, path.read_bytes(), now)
        except ActionError as cause:
            pass_over(path, str(cause).removeprefix(name).lstrip(": "))
        except OSError as error:
            pass_over(path, str(error.strerror))
    return files


def _regular_files(folder: Path, pass_over: PassOver) -> Iterator[tuple[Path, int]]:
    for parent, folders, names in os.walk(folder, onerror=lambda x: pass_over(Path(x.filename), str(x.strerror))):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        for path in (Path(parent, name) for name in (*folders, *sorted(names)) if not is_litter(name)):
            try:
                status = path.lstat()
            except OSError as error:
                pass_over(path, str(error.strerror))
                continue
            if stat.S_ISDIR(status.st_mode):
                continue
            if not stat.S_ISREG(status.st_mode):
                pass_over(path, "it is a link" if stat.S_ISLNK(status.st_mode) else "it is no regular file")
            elif status.st_size > MAX_FILE_BYTES:
                pass_over(path, f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            else:
                yield path, status.st_size


def _readable(name: str, content: bytes, now: datetime) -> bytes:
    from PIL import Image

    if name.lower().endswith(IMAGES):
        with reading(name, "an image"), Image.open(io.BytesIO(content)) as image:
            image.verify()
    else:
        Contents({name: content}, now).text(name)
    return content

"""Manages the temporary folder that holds an episode's files.

Every path that an agent names is checked here, so that no tool reads or writes outside the folder or through a link.
"""

import os
import posixpath
import re
import shutil
import stat
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.limits import MAX_FILE_BYTES, MAX_FILES, MAX_WORKSPACE_BYTES

FOLDERS = ("data", "emails", "calendar")
"""The folders that every workspace has."""
FULL = f"A workspace holds at most {MAX_FILES:,} files, as many folders, and {MAX_WORKSPACE_BYTES:,} bytes."
"""The message with which a change is refused if the workspace would be too large."""

_MAX_NAME_BYTES = 200
_MAX_PATH_BYTES = 600
_TESTBED_PREFIX = re.compile(r"^/testbed(/+|$)")
_DRIVE_LETTER = re.compile(r"[A-Za-z]:")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")


def relative(path: str) -> str:
    """Normalise a path to one relative to the workspace, or raise ActionError if it leads outside or is unusable.

    The workspace itself is ".". A leading /testbed is dropped: the OfficeBench benchmark has its workspace there.
    """
    quoted_path = repr(shorten(path, 80))
    normalised = posixpath.normpath(_TESTBED_PREFIX.sub("", path.replace("\\", "/")))
    first_part, _, _ = normalised.partition("/")
    if normalised.startswith("/") or first_part == ".." or _DRIVE_LETTER.match(normalised):
        raise ActionError(f"{quoted_path} is outside the workspace. Give a path such as data/report.xlsx.")
    if _CONTROL_CHARACTER.search(normalised):
        raise ActionError(f"{quoted_path} holds a control character.")
    encoded = os.fsencode(normalised)
    longest_name = max(len(name) for name in encoded.split(b"/"))
    if len(encoded) > _MAX_PATH_BYTES or longest_name > _MAX_NAME_BYTES:
        raise ActionError(
            f"{quoted_path} is too long: a name may have {_MAX_NAME_BYTES} bytes, and a path {_MAX_PATH_BYTES}."
        )
    return normalised


def is_plain(path: str) -> bool:
    """Return whether the tools could name a file by this path, exactly as it is written."""
    try:
        path.encode()  # a name that came from the disk may not be valid Unicode
        return path != "." and path == relative(path)
    except (ActionError, UnicodeError):
        return False


def read_folder(root: Path) -> tuple[dict[str, bytes], list[str]]:
    """Return the regular files under a folder by relative path, and the paths of its subfolders.

    Links, pipes and the like are skipped. A file that is too large is cut off one byte past the limit, so that its
    reader can tell. Raises ActionError if the folder holds more than a workspace may.
    """
    files: dict[str, bytes] = {}
    folders = []
    total_bytes = 0
    for path, entry in _walk(root):
        if entry.is_dir(follow_symlinks=False):
            folders.append(path)
        elif entry.is_file(follow_symlinks=False):
            with open(entry, "rb") as file:  # noqa: PTH123 (making a Path for each file would slow every step)
                files[path] = file.read(min(entry.stat().st_size, MAX_FILE_BYTES + 1))
            total_bytes += len(files[path])
        if len(files) > MAX_FILES or len(folders) > MAX_FILES or total_bytes > MAX_WORKSPACE_BYTES:
            raise ActionError(FULL)
    return files, folders


class Workspace:
    """A workspace is a temporary folder that is removed on `close`, or at the latest when the process exits."""

    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="odyssey-office-"))
        # A signal can come before anyone has arranged to close the workspace, or in the middle of closing it.
        self._removal_at_exit = weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self.reset({}, [])

    def reset(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        """Empty the workspace and put these files and folders in it, without checking the size limits."""
        for child in self.root.iterdir():
            if stat.S_ISDIR(child.lstat().st_mode):
                shutil.rmtree(child)
            else:
                child.unlink()
        folders_of_files = {posixpath.dirname(path) for path in files}
        for folder in sorted({*FOLDERS, *folders, *folders_of_files}):
            (self.root / relative(folder)).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            (self.root / relative(path)).write_bytes(content)

    def apply(self, changes: Mapping[str, bytes | None], present: Mapping[str, bytes]) -> None:
        """Write files, and remove those given as None. `present` holds the files that are in the workspace now.

        Everything is checked first, so a change that is refused with ActionError leaves the workspace as it was.
        """
        files_after = {**present, **changes}
        _check_total_size([content for content in files_after.values() if content is not None])
        for path, content in changes.items():
            if content is not None:
                _check_file_size(path, content)
            self._check_writable(path)
        needed_folders = _folders_above(changes)
        if not all((self.root / folder).is_dir() for folder in needed_folders):
            _check_folder_count(len(needed_folders.union(self._folders())))

        for path, content in changes.items():
            file = self.root / path
            file.unlink(missing_ok=True)  # removing first is faster: ext4 waits for the disk when a file is overwritten
            if content is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)

    def replace(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        """Do as `reset` does, within the size limits. If that is refused with ActionError, nothing changes."""
        old_files, old_folders = read_folder(self.root)
        _check_total_size(list(files.values()))
        all_folders = _folders_above([*files, *folders]).union(FOLDERS, folders)
        _check_folder_count(len(all_folders))
        for path, content in files.items():
            if content != old_files.get(path):
                _check_file_size(path, content)
        try:
            self.reset(files, folders)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):  # this can happen on a disk that ignores case
            self.reset(old_files, old_folders)
            raise ActionError("A file and a folder would have the same name.") from None

    def is_folder(self, path: str) -> bool:
        return path == "." or path in self._folders()

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self._removal_at_exit.detach()

    def _folders(self) -> list[str]:
        return [path for path, entry in _walk(self.root) if entry.is_dir(follow_symlinks=False)]

    def _check_writable(self, path: str) -> None:
        """Raise ActionError unless only real folders lead to the path, and it is free or holds a regular file."""
        if relative(path) != path:
            raise ActionError(f"Cannot write {path}: it is not a plain path.")
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            prefix = "/".join(parts[:depth])
            try:
                mode = (self.root / prefix).lstat().st_mode
            except FileNotFoundError:
                return
            is_as_needed = stat.S_ISREG(mode) if prefix == path else stat.S_ISDIR(mode)
            if not is_as_needed:
                raise ActionError(f"Cannot write {path}: {prefix} is {_kind_of_entry(mode)}.")


def _kind_of_entry(mode: int) -> str:
    if stat.S_ISDIR(mode):
        return "a folder"
    if stat.S_ISREG(mode):
        return "a file"
    return "a link"


def _walk(root: Path) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """Yield everything under a folder with its relative path, without following links."""
    folders_to_visit = [""]
    while folders_to_visit:
        folder = folders_to_visit.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                yield folder + entry.name, entry
                if entry.is_dir(follow_symlinks=False):
                    folders_to_visit.append(f"{folder}{entry.name}/")


def _folders_above(paths: Iterable[str]) -> set[str]:
    """Return every folder that leads to one of the paths: "a/b/c.txt" gives "a" and "a/b"."""
    folders: set[str] = set()
    for path in paths:
        folders.update(str(parent) for parent in PurePosixPath(path).parents)
    return folders - {"."}


def _check_total_size(file_contents: Sequence[bytes]) -> None:
    if len(file_contents) > MAX_FILES or sum(map(len, file_contents)) > MAX_WORKSPACE_BYTES:
        raise ActionError(FULL)


def _check_folder_count(count: int) -> None:
    if count > MAX_FILES:
        raise ActionError(FULL)


def _check_file_size(path: str, content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise ActionError(f"{path} would be larger than the limit of {MAX_FILE_BYTES:,} bytes.")

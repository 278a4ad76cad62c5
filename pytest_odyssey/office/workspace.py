"""An episode's folder. Every path that an agent names goes through here, and none leads out."""

import os
import posixpath
import re
import shutil
import stat
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.limits import MAX_FILE_BYTES, MAX_FILES, MAX_WORKSPACE_BYTES

FOLDERS = ("data", "emails", "calendar")
FULL = f"A workspace holds at most {MAX_FILES:,} files, as many folders, and {MAX_WORKSPACE_BYTES:,} bytes."
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 200, 600


def relative(path: str) -> str:
    """The path within the workspace, which is "." for the workspace itself. A leading /testbed means the same."""
    shown = repr(shorten(path, 80))
    inside = posixpath.normpath(re.sub(r"^/testbed(/+|$)", "", path.replace("\\", "/")) or ".")
    if inside.startswith("/") or inside.partition("/")[0] == ".." or re.match(r"[A-Za-z]:", inside):
        raise ActionError(f"{shown} is outside the workspace. Give a path such as data/report.xlsx.")
    if re.search(r"[\x00-\x1f\x7f]", inside):
        raise ActionError(f"{shown} holds a control character.")
    encoded = os.fsencode(inside)
    if len(encoded) > _MAX_PATH_BYTES or max(map(len, encoded.split(b"/"))) > _MAX_NAME_BYTES:
        raise ActionError(
            f"{shown} is too long: a name may have {_MAX_NAME_BYTES} bytes, and a path {_MAX_PATH_BYTES}."
        )
    return inside


def is_plain(path: str) -> bool:
    """Whether every tool could name a file of this path, just as it is written."""
    try:
        return bool(path.encode()) and path == relative(path) != "."
    except (ActionError, UnicodeError):
        return False


def read_folder(root: Path) -> tuple[dict[str, bytes], list[str]]:
    """Its regular files, and its folders. Links, pipes and the like are passed over; a huge file is cut short."""
    files: dict[str, bytes] = {}
    folders, size = [], 0
    for path, entry in _walk(root):
        if entry.is_dir(follow_symlinks=False):
            folders.append(path)
        elif entry.is_file(follow_symlinks=False):
            with open(entry, "rb") as file:  # noqa: PTH123
                files[path] = file.read(min(entry.stat().st_size, MAX_FILE_BYTES + 1))
            size += len(files[path])
        _limit(max(len(files), len(folders)), size)
    return files, folders


class Workspace:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="odyssey-office-"))
        # A signal can come before anyone has arranged to close it, or in the middle of closing.
        self._removal_at_exit = weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self.reset({}, [])

    def reset(self, files: Mapping[str, bytes], folders: list[str]) -> None:
        for child in self.root.iterdir():
            shutil.rmtree(child) if stat.S_ISDIR(child.lstat().st_mode) else child.unlink()
        for folder in sorted({*FOLDERS, *folders, *(posixpath.dirname(path) for path in files)}):
            (self.root / relative(folder)).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            (self.root / relative(path)).write_bytes(content)

    def apply(self, changes: Mapping[str, bytes | None], present: Mapping[str, bytes]) -> None:
        """Write files, and remove those given as None. All is checked first, so that a refusal changes nothing."""
        after = {path: content for path, content in {**present, **changes}.items() if content is not None}
        _limit(len(after), sum(map(len, after.values())))
        for path, content in changes.items():
            _limit_file(path, content or b"")
            self._check_way(path)
        needed = {str(folder) for path in changes for folder in PurePosixPath(path).parents[:-1]}
        if not all((self.root / folder).is_dir() for folder in needed):
            _limit(len(needed.union(self._folders())), 0)
        for path, content in changes.items():
            (self.root / path).unlink(missing_ok=True)  # ext4 waits for the disk when a file is overwritten
            if content is not None:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(content)

    def replace(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        """Hold these and nothing else, or if they are refused, stay as it is."""
        present = read_folder(self.root)
        _limit(max(len(files), len(folders)), sum(map(len, files.values())))
        above = {str(folder) for path in (*files, *folders) for folder in PurePosixPath(path).parents[:-1]}
        _limit(len(above.union(FOLDERS, folders)), 0)
        for path, content in files.items():
            if content != present[0].get(path):
                _limit_file(path, content)
        try:
            self.reset(files, list(folders))
        except (FileExistsError, IsADirectoryError, NotADirectoryError):  # as where a disk ignores case
            self.reset(*present)
            raise ActionError("A file and a folder would have the same name.") from None

    def is_folder(self, path: str) -> bool:
        return path == "." or path in self._folders()

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self._removal_at_exit.detach()

    def _folders(self) -> list[str]:
        return [path for path, entry in _walk(self.root) if entry.is_dir(follow_symlinks=False)]

    def _check_way(self, path: str) -> None:
        """Only real folders may lead to it, and only a regular file may be there."""
        if relative(path) != path:
            raise ActionError(f"Cannot write {path}: it is not a plain path.")
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            so_far = "/".join(parts[:depth])
            try:
                mode = (self.root / so_far).lstat().st_mode
            except FileNotFoundError:
                return
            if not (stat.S_ISREG if depth == len(parts) else stat.S_ISDIR)(mode):
                kind = "a folder" if stat.S_ISDIR(mode) else "a file" if stat.S_ISREG(mode) else "a link"
                raise ActionError(f"Cannot write {path}: {so_far} is {kind}.")


def _walk(root: Path) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                yield folder + entry.name, entry
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(f"{folder}{entry.name}/")


def _limit(count: int, size: int) -> None:
    if count > MAX_FILES or size > MAX_WORKSPACE_BYTES:
        raise ActionError(FULL)


def _limit_file(path: str, content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise ActionError(f"{path} would be larger than the limit of {MAX_FILE_BYTES:,} bytes.")

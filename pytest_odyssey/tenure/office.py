"""This module adapts the office to a job of many days."""

from collections.abc import Mapping, Sequence

from pytest_odyssey.core.tool import Tool
from pytest_odyssey.office.environment import Office


class JobOffice(Office):
    """A job's office caches its files, and does not read its folder again for each step.

    The folder grows every day, so reading it would make each step slower than the last. The cache is safe because
    only the office's own methods write there.
    """

    _known_files: Mapping[str, bytes] | None = None
    """The folder's content, or None if it must be read from the disk."""

    @property
    def tools(self) -> Sequence[Tool]:
        """The office's tools, without those that end a task. A job is ended by its last `end_day`."""
        return [tool for tool in super().tools if not tool.name.startswith("system_")]

    def write(self, changes: Mapping[str, bytes | None]) -> None:
        before = self._read_files()
        try:
            super().write(changes)
        finally:
            self._known_files = None  # a write that failed may have been done in part

        # On a disk that ignores case, a new name may have replaced an old one. Then the disk must be read again.
        folded_paths = {path.casefold() for path in before}
        if any(path not in before and path.casefold() in folded_paths for path in changes):
            return
        after = {**before, **changes}
        self._known_files = {path: content for path, content in after.items() if content is not None}

    def replace(self, files: Mapping[str, bytes], folders: Sequence[str]) -> None:
        super().replace(files, folders)
        self._known_files = None

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        super().restore(snapshot)
        self._known_files = None

    def _read_files(self) -> Mapping[str, bytes]:
        if self._known_files is None:
            self._known_files = super()._read_files()
        return self._known_files

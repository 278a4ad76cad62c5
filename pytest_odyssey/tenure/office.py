"""The office as a job has it."""

from collections.abc import Mapping, Sequence

from pytest_odyssey.core.tool import Tool
from pytest_odyssey.office.environment import Office


class JobOffice(Office):
    """Its folder grows every day and only its own methods write there, so it does not read it again for each step."""

    _known_files: Mapping[str, bytes] | None = None

    @property
    def tools(self) -> Sequence[Tool]:
        """Without those that end a task, which an agent would take to end the job."""
        return [tool for tool in super().tools if not tool.name.startswith("system_")]

    def write(self, changes: Mapping[str, bytes | None]) -> None:
        before, known = self._read_files(), None
        try:
            super().write(changes)
            # On a disk that ignores case, a new name may have taken the place of an old one.
            folded = {path.casefold() for path in before}
            if all(path in before or path.casefold() not in folded for path in changes):
                known = {path: content for path, content in {**before, **changes}.items() if content is not None}
        finally:
            self._known_files = known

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

"""Reads files in OdysseyArena's format, and makes a task of each instance, which is one puzzle's rules and data."""

import json
from functools import partial
from pathlib import Path

from pytest_odyssey.arena.families import read_instance
from pytest_odyssey.arena.puzzle import Puzzle
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.task import Spec, Task

MAX_FILE_BYTES = 100_000_000


class InstanceFile:
    """An instance file is JSON that holds one instance, or an array of them."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise OdysseyError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
            written = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise OdysseyError(f"{path} cannot be read as JSON: {error}") from None
        if written == []:
            raise OdysseyError(f"{path} holds no instance")
        self.is_array = isinstance(written, list)
        self._instances = written if self.is_array else [written]

    def __len__(self) -> int:
        return len(self._instances)

    def puzzle(self, index: int) -> Puzzle:
        """Validate the instance at this index, and return it ready to play."""
        if not 0 <= index < len(self):
            raise OdysseyError(f"{self.path} has no instance {index}: it holds {len(self)}, counted from 0")
        where = f"{self.path}, instance {index}" if self.is_array else str(self.path)
        return read_instance(self._instances[index], where)

    def task(self, index: int, suite: str, name: str, seed: Seed) -> Task:
        """Return the task of passing the instance at this index.

        The instance is validated now, so that a mistake stops a run before it costs anything. It is read again when
        the task is built, so that a collected suite does not hold all its instances in memory.
        """
        tags = {"family": self.puzzle(index).family}
        return Task(suite, name, seed, tags, partial(_read_spec, self.path, index))


def _read_spec(path: Path, index: int) -> Spec:
    return InstanceFile(path).puzzle(index).spec()

"""These file locks keep processes apart. The system releases a lock when its process ends, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_odyssey.core.errors import OdysseyError

# Some cluster file systems have no locks. Work goes on there without one, since a second writer is rare.
_NO_LOCKS_HERE = (OSError, NotImplementedError)


@contextmanager
def sole_writer(folder: Path, lock_file: Path) -> Iterator[None]:
    """Keep other runs from writing to the folder. Raises OdysseyError at once if one is doing so."""
    lock = FileLock(lock_file, thread_local=False)
    with suppress(*_NO_LOCKS_HERE):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise OdysseyError(f"{folder} is being written by a run that is still going") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def one_at_a_time(lock_file: Path) -> Iterator[None]:
    """Wait until no other process is in this block, so that a download or a build is done once."""
    lock = FileLock(lock_file)
    with suppress(*_NO_LOCKS_HERE):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()

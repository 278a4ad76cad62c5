"""Jobs side by side. Only waiting for a model overlaps: the libraries behind the office are not safe on threads."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_INTERRUPTED = "interrupted"


class Stopped(BaseException):
    """The run is ending, so nothing more is asked of a model."""


class JobPool:
    def __init__(self, size: int, tell: Callable[[str], None]) -> None:
        self.why_stopped: str | None = None
        self._size, self._tell = size, tell
        self._turn = threading.Lock()

    def stop(self, why: str) -> None:
        self.why_stopped = self.why_stopped or why

    def go_on(self) -> None:
        if self.why_stopped:
            raise Stopped

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """For a job to let the others work."""
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()

    def each(self, work: Callable[[Job], Result], jobs: Sequence[Job], take: Callable[[Job, Result], None]) -> None:
        """`take` gets each result as it comes. After an error or Ctrl-C, replies on their way are waited for."""
        coming = iter(jobs)
        ended: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def serve() -> None:
            try:
                with self._turn:
                    for job in coming:
                        self.go_on()
                        result = work(job)
                        if self.why_stopped != _INTERRUPTED:  # Ctrl-C also reaches the process that calculates formulas
                            take(job, result)
                ended.put(None)
            except Stopped:
                ended.put(None)
            except BaseException as error:
                self.stop(str(error) or "an error")
                ended.put(error)

        threads = [threading.Thread(target=serve, daemon=True) for _ in range(min(self._size, len(jobs)))]
        errors: list[BaseException | None] = []
        try:
            for thread in threads:
                thread.start()
            errors.extend(ended.get() for _ in threads)
        except KeyboardInterrupt:
            self.why_stopped = _INTERRUPTED
            self._tell("Waiting for the replies that are already paid for. Press Ctrl-C again to lose them.")
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
            raise
        if error := next(filter(None, errors), None):
            raise error

"""Runs the jobs of `odyssey generate` on several threads, which overlap only while they wait for a model.

The libraries that handle office files are not thread-safe. So a thread holds a lock for as long as it works, and lets
go of it only while it waits for a reply. No other state of a run needs a lock of its own.
"""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_INTERRUPTED = "interrupted"


class Stopped(BaseException):
    """The run is ending, so a job must leave off. As a BaseException, this gets past every `except Exception`."""


class JobPool:
    """A job pool works through jobs with up to `size` threads. `tell` shows the user a message."""

    def __init__(self, size: int, tell: Callable[[str], None]) -> None:
        self.why_stopped: str | None = None
        self._size = size
        self._tell = tell
        self._work_lock = threading.Lock()

    def stop(self, reason: str) -> None:
        """Make every job leave off before its next request. Only the first reason is kept."""
        if not self.why_stopped:
            self.why_stopped = reason

    def raise_if_stopped(self) -> None:
        if self.why_stopped:
            raise Stopped

    @contextmanager
    def letting_others_work(self) -> Iterator[None]:
        """Release the lock for the length of the block. A job puts this around its wait for a model."""
        self._work_lock.release()
        try:
            yield
        finally:
            self._work_lock.acquire()

    def run(self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None]) -> None:
        """Call `work` on every job, and `on_result` with each result as it comes.

        An error or Ctrl-C stops the pool. It is raised only once the replies that are on their way have arrived.
        """
        pending = iter(jobs)
        # As it ends, each thread puts its error here, or None.
        endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def take_jobs() -> None:
            try:
                with self._work_lock:
                    for job in pending:
                        self.raise_if_stopped()
                        result = work(job)
                        # Ctrl-C also reaches the process that calculates formulas, so a later result may be wrong.
                        if self.why_stopped != _INTERRUPTED:
                            on_result(job, result)
                endings.put(None)
            except Stopped:
                endings.put(None)
            except BaseException as error:
                self.stop(str(error) or "an error")
                endings.put(error)

        thread_count = min(self._size, len(jobs))
        threads = [threading.Thread(target=take_jobs, daemon=True) for _ in range(thread_count)]
        try:
            for thread in threads:
                thread.start()
            errors = [endings.get() for _ in threads]
        except KeyboardInterrupt:
            self.why_stopped = _INTERRUPTED
            self._tell("Waiting for the replies that are already paid for. Press Ctrl-C again to lose them.")
            for thread in threads:
                if thread.is_alive():
                    thread.join()
            raise
        for error in errors:
            if error is not None:
                raise error

"""This module lets a process shut down in good order on SIGTERM, with which CI systems and schedulers stop a job."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Termination:
    """This turns SIGTERM into KeyboardInterrupt, so that everything is written and cleaned up as after Ctrl-C."""

    def __init__(self) -> None:
        self.is_leaving = False
        """Whether the shutdown has begun. Further signals are then ignored, since they would only cut it short."""
        self._pid = os.getpid()

    @contextmanager
    def heeded(self) -> Iterator[None]:
        """Handle SIGTERM inside the block, unless the user has set a handler or this is not the main thread."""
        has_handler = signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        if has_handler or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGTERM, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def _handle(self, number: int, frame: object) -> None:
        if os.getpid() != self._pid:
            # A forked child, such as one of multiprocessing's, has inherited the handler. It expects to be ended.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        elif not self.is_leaving:
            self.is_leaving = True
            raise KeyboardInterrupt("SIGTERM")

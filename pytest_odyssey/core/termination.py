"""Leaving in good order on SIGTERM, which is how CI systems and schedulers stop a job."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Termination:
    """Makes SIGTERM a KeyboardInterrupt, so that all is written and tidied as after Ctrl-C."""

    def __init__(self) -> None:
        self.is_leaving = False
        """Once it is, a further signal would only cut the tidying short."""
        self._process = os.getpid()

    @contextmanager
    def heeded(self) -> Iterator[None]:
        """A handler that the user has set is left in charge."""
        is_taken = signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        if is_taken or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGTERM, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def _handle(self, number: int, frame: object) -> None:
        if os.getpid() != self._process:  # a fork, such as multiprocessing's, which expects the signal to end it
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        elif not self.is_leaving:
            self.is_leaving = True
            raise KeyboardInterrupt("SIGTERM")

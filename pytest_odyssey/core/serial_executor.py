"""Making an async agent's calls one after another, off its event loop."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class InOrder:
    """Like an executor with one thread, but the thread ends whenever no call waits, so an idle episode holds none."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._lock = threading.Lock()
        self._has_thread = False

    def submit(self, function: Callable[[], T]) -> Future[T]:
        outcome: Future[T] = Future()
        with self._lock:
            self._waiting.append((function, outcome))
            if not self._has_thread:
                threading.Thread(target=self._serve, name="odyssey-acall", daemon=True).start()
                self._has_thread = True
        return outcome

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._has_thread = False
                    return
                function, outcome = self._waiting.popleft()
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function())
                except BaseException as error:
                    outcome.set_exception(error)

"""An async agent's calls are made one after another, off its event loop, by a `SerialExecutor`."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class SerialExecutor:
    """This executor runs functions in order on one thread, which ends whenever the queue is empty.

    `ThreadPoolExecutor` keeps its thread, so a training loop with many idle episodes would hold one for each.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._lock = threading.Lock()
        self._has_thread = False

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            self._waiting.append((function, future))
            if not self._has_thread:
                threading.Thread(target=self._run_waiting, name="odyssey-acall", daemon=True).start()
                self._has_thread = True
        return future

    def _run_waiting(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._has_thread = False
                    return
                function, future = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except BaseException as error:
                    future.set_exception(error)

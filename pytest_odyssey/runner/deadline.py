"""A deadline for code that runs in the worker, where there is no process to kill."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from typing import Any, TypeVar

T = TypeVar("T")


class Overran(Exception):
    """The call is still running, on a thread that has been given up."""


class Deadline:
    """Makes calls on a daemon thread, so that one that never returns holds up neither the run nor its exit."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="odyssey-environment", daemon=True).start()

    def call(self, function: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        self._calls.put((function, outcome))
        try:
            outcome.exception(self.seconds)
        except TimeoutError:
            raise Overran(f"it gave no answer in {self.seconds:g} s") from None
        return outcome.result()

    def close(self) -> None:
        self._calls.put(None)

    def _serve(self) -> None:
        while waiting := self._calls.get():
            function, outcome = waiting
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(error)


def within(seconds: float, function: Callable[[], T]) -> T:
    """Make one call under a deadline. Raises Overran."""
    with closing(Deadline(seconds)) as deadline:
        return deadline.call(function)

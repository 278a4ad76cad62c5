"""A deadline for code that runs in the worker, where there is no process to kill."""

import os
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Overran(Exception):
    """The call is still running, on a thread that has been given up."""


class Deadline:
    """Makes calls on a daemon thread, so that one that never returns holds up neither the run nor its exit."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.is_busy = False
        """The last call has not returned."""
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="odyssey-environment", daemon=True).start()

    def call(self, function: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        self.is_busy = True
        self._calls.put((function, outcome))
        try:
            outcome.exception(self.seconds)
        except TimeoutError:
            raise Overran(f"it gave no answer in {self.seconds:g} s") from None
        self.is_busy = False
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
            del waiting, function, outcome  # or an idle thread would keep its last episode alive


_MOST_IDLE = 8
_idle: list[Deadline] = []
"""Shared by all episodes, so that one that waits for its agent holds no thread."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def within(seconds: float, function: Callable[[], T]) -> T:
    """Make one call under a deadline. Raises Overran."""
    try:
        deadline = _idle.pop()
    except IndexError:
        deadline = Deadline(seconds)
    deadline.seconds = seconds
    try:
        return deadline.call(function)
    finally:
        if deadline.is_busy or len(_idle) >= _MOST_IDLE:
            deadline.close()
        else:
            _idle.append(deadline)


def within_on_main_thread(seconds: float, function: Callable[[], T]) -> T:
    """As `within`, but called from the main thread it stays there, and Overran is raised inside the function."""
    if threading.current_thread() is not threading.main_thread():
        return within(seconds, function)
    if not hasattr(signal, "setitimer"):  # Windows
        return function()

    def interrupt(*_: object) -> None:
        raise Overran(f"it gave no answer in {seconds:g} s")

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)

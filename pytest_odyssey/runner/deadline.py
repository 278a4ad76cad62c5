"""This module puts a deadline on code that runs in the harness's own process, and so cannot be killed."""

import os
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Overran(Exception):
    """A call did not return in time. If it was made on another thread, it is still running there."""


class Deadline:
    """A deadline makes calls on a daemon thread, so that one which never returns blocks neither the run nor exit."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.is_busy = False
        """Whether the last call has yet to return."""
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        """The calls for the thread to make. None tells it to end."""
        threading.Thread(target=self._make_calls, name="odyssey-environment", daemon=True).start()

    def call(self, function: Callable[[], T]) -> T:
        """Call the function, and return or raise as it does. Raises Overran if it takes too long."""
        future: Future[T] = Future()
        self.is_busy = True
        self._calls.put((function, future))
        try:
            # This only waits. With `result`, the function's own TimeoutError would look like ours.
            future.exception(timeout=self.seconds)
        except TimeoutError:
            raise Overran(f"it gave no answer in {self.seconds:g} s") from None
        self.is_busy = False
        return future.result()

    def close(self) -> None:
        """Let the thread end once it is free."""
        self._calls.put(None)

    def _make_calls(self) -> None:
        while call := self._calls.get():
            function, future = call
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)
            del call, function, future  # otherwise an idle thread would keep its last episode in memory


_MOST_IDLE = 8
_idle: list[Deadline] = []
"""The idle threads. All episodes share them, so that an episode holds no thread while it waits for its agent."""

if hasattr(os, "register_at_fork"):  # a forked child has none of these threads
    os.register_at_fork(after_in_child=_idle.clear)


def within(seconds: float, function: Callable[[], T]) -> T:
    """Call the function on a thread of the pool. Raises Overran if it takes longer than `seconds`."""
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
    """Do as `within` does, but stay on the main thread if called from it. An alarm then interrupts the function."""
    if threading.current_thread() is not threading.main_thread():
        return within(seconds, function)
    if not hasattr(signal, "setitimer"):  # Windows
        return function()

    def interrupt(*_: object) -> None:
        raise Overran(f"it gave no answer in {seconds:g} s")

    earlier_handler = signal.signal(signal.SIGALRM, interrupt)
    earlier_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *earlier_timer)
        signal.signal(signal.SIGALRM, earlier_handler)

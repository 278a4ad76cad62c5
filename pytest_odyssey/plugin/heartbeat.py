"""A heartbeat shows when a machine is gone. A cut cable closes no connection, so both ends would wait for ever."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

from pytest_odyssey.plugin.xdist_internals import SERIALIZE_WRITES

_BEATS_PER_TIMEOUT = 10
"""We count missed beats and not seconds, so that a machine that wakes from sleep does not take the other for lost."""

# The worker's end. It is sent as text, since the machine may have another version of this package, or none.
_WORKER_CODE = """
import os, signal, threading, time

beats, interval, most_missed = channel.receive()
missed = 0
closed = threading.Event()

def answer(beat):
    global missed
    missed = 0
    if beat is None:
        closed.set()
    else:
        beats.send(beat)

def watch():
    global missed
    while not closed.wait(interval):
        missed += 1
        if missed > most_missed:
            stop()

def stop():  # nobody will hear of this worker's episodes, so it must stop paying for them
    if os.name == "nt":
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(5)
    os._exit(1)

beats.setcallback(answer, endmarker=None)
threading.Thread(target=watch, daemon=True).start()
"""


class Heartbeat:
    """This sends beats to one worker, which sends each back. If none returns for `timeout` seconds, it calls `on_lost`.

    The worker stops itself after hearing nothing for twice as long.
    """

    def __init__(self, gateway: Any, timeout: float, on_lost: Callable[[], None]) -> None:
        self.is_lost = False
        self._interval = timeout / _BEATS_PER_TIMEOUT
        self._on_lost = on_lost
        self._missed = 0
        self._closed = threading.Event()
        self._beats = gateway.newchannel()
        self._beats.setcallback(self._on_answer, endmarker=None)

        setup = gateway.remote_exec(SERIALIZE_WRITES + _WORKER_CODE)
        setup.send((self._beats, self._interval, 2 * _BEATS_PER_TIMEOUT))
        setup.waitclose(timeout)
        threading.Thread(target=self._send_beats, daemon=True).start()

    def _on_answer(self, beat: object) -> None:
        self._missed = 0
        if beat is None:  # the channel was closed
            self._closed.set()

    def _send_beats(self) -> None:
        while not self._closed.wait(self._interval):
            self._missed += 1
            if self._missed > _BEATS_PER_TIMEOUT:
                self.is_lost = True
                self._on_lost()
                return
            with contextlib.suppress(OSError):
                self._beats.send(True)

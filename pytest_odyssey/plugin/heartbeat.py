"""Noticing that another machine is gone. A cut cable closes no connection, so both ends would wait for ever."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

_BEATS = 10
"""In one timeout. Beats are counted, not seconds, so that a machine that wakes from sleep blames nobody."""

# Sent as text, since the machine may have another version of this package, or none.
_FAR_END = """
import os, signal, threading, time

beats, seconds, most = channel.receive()
missed, over, writing, io = [0], threading.Event(), threading.Lock(), channel.gateway._io

def write(data, unguarded=io.write):  # on a socket, execnet would mix an answer into a long message
    with writing:
        unguarded(data)

def answer(beat):
    missed[0] = 0
    over.set() if beat is None else beats.send(beat)

def watch():
    while not over.wait(seconds):
        missed[0] += 1
        if missed[0] > most:  # nobody will hear of its episodes, so it must stop paying for them
            signal.raise_signal(signal.SIGINT) if os.name == "nt" else os.kill(os.getpid(), signal.SIGINT)
            time.sleep(5)
            os._exit(1)

io.write = write
beats.setcallback(answer, endmarker=None)
threading.Thread(target=watch, daemon=True).start()
"""


class Pulse:
    def __init__(self, gateway: Any, seconds: float, on_silence: Callable[[], None]) -> None:
        """The far end gives up after twice as long."""
        self.silent = False
        self._missed = 0
        self._over = threading.Event()
        self._beats = gateway.newchannel()
        self._beats.setcallback(self._hear, endmarker=None)
        setup = gateway.remote_exec(_FAR_END)
        setup.send((self._beats, seconds / _BEATS, 2 * _BEATS))
        setup.waitclose(seconds)
        threading.Thread(target=self._watch, args=(seconds / _BEATS, on_silence), daemon=True).start()

    def _hear(self, beat: object) -> None:
        self._missed = 0
        if beat is None:
            self._over.set()

    def _watch(self, seconds: float, on_silence: Callable[[], None]) -> None:
        while not self._over.wait(seconds):
            self._missed += 1
            if self._missed > _BEATS:
                self.silent = True
                on_silence()
                return
            with contextlib.suppress(OSError):
                self._beats.send(True)

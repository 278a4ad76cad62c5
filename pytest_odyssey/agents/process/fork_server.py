"""A server that has done the slow imports once, and forks a copy of itself for each request. Linux only.

Requests come over a socket pair that is handed from parent to child. It has no address, so no other program can
reach it and nothing is left on disk. Each request brings a socket of its own, on which the copy says that it is there,
and the server later gives its exit status.
"""

import contextlib
import gc
import io
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

_FORK = b"fork"
_MAX_DESCRIPTORS = 8
_HERE = b"here"
_CREDENTIALS = struct.Struct("iII")  # a process, a user and a group


def line() -> tuple[socket.socket, socket.socket]:
    """Any number of processes may share one end, since messages stay whole."""
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class Forked:
    """A copy of a server, with as much of `subprocess.Popen` as is needed to wait for it."""

    def __init__(self, server: socket.socket, descriptors: Sequence[int], seconds: float) -> None:
        """Raises TimeoutError if the server is not ready in time, and another OSError if it is gone."""
        self.returncode: int | None = None
        self.orphaned = False
        """The server died first, so the status is not known."""
        self._waiting = threading.Lock()
        self._replies, theirs = line()
        try:
            # A confined copy has another id for itself than we have for it. So the kernel is to say who answers.
            self._replies.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            with theirs:
                if not _ready(server, select.POLLOUT, seconds):
                    raise TimeoutError
                socket.send_fds(server, [_FORK], [theirs.fileno(), *descriptors])
            if not _ready(self._replies, select.POLLIN, seconds):
                raise TimeoutError
            reply, attached, _, _ = self._replies.recvmsg(32, socket.CMSG_SPACE(_CREDENTIALS.size))
            if reply != _HERE:
                raise ConnectionRefusedError
            self.pid: int = _CREDENTIALS.unpack(attached[0][2])[0]
        except BaseException:
            self._replies.close()
            raise

    def poll(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if not self._waiting.acquire(timeout=-1 if timeout is None else timeout):
            raise subprocess.TimeoutExpired("a forked process", timeout or 0)
        try:
            if self.returncode is None:
                if not _ready(self._replies, select.POLLIN, timeout):
                    raise subprocess.TimeoutExpired("a forked process", timeout or 0)
                reply = self._replies.recv(32)
                self.orphaned, self.returncode = not reply, int(reply or -signal.SIGKILL)
                self._replies.close()
            return self.returncode
        finally:
            self._waiting.release()


def _ready(end: socket.socket, event: int, seconds: float | None) -> bool:
    poller = select.poll()
    poller.register(end, event)
    return bool(poller.poll(None if seconds is None else 1000 * seconds))


def serve(requests: socket.socket) -> list[int]:
    """Returns only in a copy, with the descriptors that came with its request."""
    _trim()
    gc.freeze()  # or each copy's first collection would write to every page, and so stop sharing it
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    wakeup = signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
    copies: dict[int, socket.socket] = {}
    while True:
        if woken in select.select([requests, woken], [], [])[0]:
            woken.recv(4096)
            _report_exits(copies)
            continue
        request, descriptors, _, _ = socket.recv_fds(requests, len(_FORK), _MAX_DESCRIPTORS)
        if not request:
            os._exit(0)
        replies = socket.socket(fileno=descriptors.pop(0))
        if pid := os.fork():
            copies[pid] = replies
        else:
            with contextlib.suppress(OSError):
                replies.send(_HERE)
            signal.set_wakeup_fd(wakeup)
            signal.signal(signal.SIGCHLD, handler)
            for end in (requests, woken, waker, replies, *copies.values()):
                end.close()
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def _report_exits(copies: dict[int, socket.socket]) -> None:
    while copies and (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if replies := copies.pop(ended[0], None):
            with replies, contextlib.suppress(OSError):
                replies.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))


def _trim() -> None:
    """Hand back the memory that was needed only to start. Each copy would otherwise keep its own."""
    import ctypes

    with contextlib.suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


def leave() -> NoReturn:
    """As the last exit function: end a copy without freeing each object, for which it must duplicate all it shares."""
    if logging := sys.modules.get("logging"):  # it may have been imported first, and so be waiting behind this
        logging.shutdown()
    unshared = [each for each in gc.get_objects() if issubclass(type(each), io.IOBase)]
    for file in (*unshared, sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            file.flush()
    for file in unshared:  # a compressed file is whole only once it is closed
        if type(file).__module__ != "_io":
            with contextlib.suppress(Exception):
                file.close()
    os._exit(0)

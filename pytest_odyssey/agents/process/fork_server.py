"""A fork server does its slow imports once, and then forks a copy of itself for each request. It needs Linux.

Requests come over a socket pair that is handed from parent to child. The pair has no address, so no other program can
reach it and nothing is left on disk. Each request brings a socket of its own for the replies: first the fork says
that it has started, and later the server sends the fork's return code.

`serve` is the server's side, and `ForkedProcess` is the client's.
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
_STARTED = b"started"
_MAX_DESCRIPTORS = 8
_MAX_REPLY_BYTES = 32
_ANY_CHILD = -1
_NO_TIMEOUT = -1
_CREDENTIALS = struct.Struct("iII")
"""The kernel's `struct ucred`: the ids of a process, its user and its group."""


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """Return two connected sockets that keep each message whole, so that many senders can share one end."""
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class ForkedProcess:
    """This is the client's handle on one fork, with the `pid`, `poll` and `wait` of a `subprocess.Popen`."""

    def __init__(self, server: socket.socket, descriptors: Sequence[int], timeout: float) -> None:
        """Ask the server for a fork that inherits the descriptors.

        Raises TimeoutError if the server is not ready in time, and another OSError if it is gone.
        """
        self.returncode: int | None = None
        self.orphaned = False
        """Whether the server died before it could report the fork's exit, so that the true return code is not known."""
        self._wait_lock = threading.Lock()
        self._replies, servers_end = socket_pair()
        try:
            # A fork in another PID namespace does not know the id that it has in ours. So ask the kernel to attach
            # the sender's id to each reply.
            self._replies.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            with servers_end:
                if not _becomes_ready(server, select.POLLOUT, timeout):
                    raise TimeoutError
                socket.send_fds(server, [_FORK], [servers_end.fileno(), *descriptors])
            self.pid = self._receive_pid(timeout)
        except BaseException:
            self._replies.close()
            raise

    def poll(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(timeout=0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if not self._wait_lock.acquire(timeout=_NO_TIMEOUT if timeout is None else timeout):
            raise subprocess.TimeoutExpired("a forked process", timeout or 0)
        try:
            if self.returncode is None:
                self.returncode = self._receive_returncode(timeout)
                self._replies.close()
            return self.returncode
        finally:
            self._wait_lock.release()

    def _receive_pid(self, timeout: float) -> int:
        if not _becomes_ready(self._replies, select.POLLIN, timeout):
            raise TimeoutError
        reply, ancillary, _, _ = self._replies.recvmsg(_MAX_REPLY_BYTES, socket.CMSG_SPACE(_CREDENTIALS.size))
        if reply != _STARTED:
            raise ConnectionRefusedError
        _level, _kind, credentials = ancillary[0]
        pid, _user, _group = _CREDENTIALS.unpack(credentials)
        return int(pid)

    def _receive_returncode(self, timeout: float | None) -> int:
        if not _becomes_ready(self._replies, select.POLLIN, timeout):
            raise subprocess.TimeoutExpired("a forked process", timeout or 0)
        reply = self._replies.recv(_MAX_REPLY_BYTES)
        if not reply:
            self.orphaned = True
            return -signal.SIGKILL
        return int(reply)


def _becomes_ready(connection: socket.socket, event: int, timeout: float | None) -> bool:
    poller = select.poll()
    poller.register(connection, event)
    milliseconds = None if timeout is None else 1000 * timeout
    return bool(poller.poll(milliseconds))


def serve(requests: socket.socket) -> list[int]:
    """Fork for each request. This returns only in a fork, with the descriptors that came with its request."""
    _release_unused_memory()
    gc.freeze()  # or each fork's first collection would write to every page, and so stop sharing it

    # When a fork exits, SIGCHLD writes a byte to this pair, which ends the `select` below.
    wakeup_reader, wakeup_writer = socket.socketpair()
    wakeup_writer.setblocking(False)
    old_handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    old_wakeup = signal.set_wakeup_fd(wakeup_writer.fileno(), warn_on_full_buffer=False)

    replies_by_pid: dict[int, socket.socket] = {}
    while True:
        readable, _, _ = select.select([requests, wakeup_reader], [], [])
        if wakeup_reader in readable:
            wakeup_reader.recv(io.DEFAULT_BUFFER_SIZE)
            _report_exits(replies_by_pid)
            continue

        request, descriptors, _, _ = socket.recv_fds(requests, len(_FORK), _MAX_DESCRIPTORS)
        if not request:  # the client has gone
            os._exit(0)
        replies = socket.socket(fileno=descriptors.pop(0))
        pid = os.fork()
        if pid == 0:
            break
        replies_by_pid[pid] = replies
        for descriptor in descriptors:
            os.close(descriptor)

    # From here on we are the fork, which keeps nothing of the server's.
    with contextlib.suppress(OSError):
        replies.send(_STARTED)
    signal.set_wakeup_fd(old_wakeup)
    signal.signal(signal.SIGCHLD, old_handler)
    for connection in (requests, wakeup_reader, wakeup_writer, replies, *replies_by_pid.values()):
        connection.close()
    return descriptors


def _report_exits(replies_by_pid: dict[int, socket.socket]) -> None:
    """Reap the forks that have exited, and send each one's return code to its client."""
    while replies_by_pid:
        pid, wait_status = os.waitpid(_ANY_CHILD, os.WNOHANG)
        if pid == 0:  # the rest are still running
            return
        if replies := replies_by_pid.pop(pid, None):
            with replies, contextlib.suppress(OSError):
                replies.send(b"%d" % os.waitstatus_to_exitcode(wait_status))


def _release_unused_memory() -> None:
    """Hand back the memory that was needed only to start. Each fork would otherwise keep a copy."""
    import ctypes

    with contextlib.suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


def exit_without_teardown() -> NoReturn:
    """Flush the fork's logs and files, and exit. This is meant to be the last `atexit` function.

    Python's own exit frees every object, for which the fork would have to copy all the memory that it shares.
    """
    # If `logging` was imported before this was registered, its own exit function would come too late.
    if logging := sys.modules.get("logging"):
        logging.shutdown()

    # `get_objects` leaves out what the server froze, so these are the files that this fork opened.
    files = [value for value in gc.get_objects() if issubclass(type(value), io.IOBase)]
    for file in (*files, sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            file.flush()
    for file in files:
        is_builtin = type(file).__module__ == "_io"
        if not is_builtin:  # a compressed file, for example, is whole only once it is closed
            with contextlib.suppress(Exception):
                file.close()
    os._exit(0)

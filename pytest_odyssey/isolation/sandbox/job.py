"""One program, run once in a fresh sandbox. `supervisor.sh` is the other half, inside it."""

import contextlib
import io
import re
import tarfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from pytest_odyssey.isolation.sandbox.tree import TooMuch, Tree, pack, unpack

USER = 65534
"""By custom `nobody`."""
REPLY, ERRORS = 1, 2
_SUPERVISOR = Path(__file__).with_name("supervisor.sh").read_text(encoding="utf-8")
_READY = b"ready\n"
_SECONDS_TO_COME_AND_GO = 45
_KEPT_BYTES = 50_000
_HEADER_BYTES = 3000

Stop = Literal["time", "output", "memory"]


class SandboxFailed(Exception):
    """The sandbox did not start, which is never the program's doing."""


@dataclass(frozen=True)
class Limits:
    seconds: int = 60
    memory_bytes: int = 1_000_000_000
    processes: int = 128
    """Threads count too."""
    output_bytes: int = 10_000_000
    folder_bytes: int = 256_000_000
    """For the job's folder, and as much again for /tmp."""
    entries: int = 20_000
    """The files and folders that may come back."""


@dataclass(frozen=True)
class SandboxCommand:
    words: Sequence[str]
    folder: str = "/testbed"
    """Where the tree is put, and where the program starts."""
    tree: Tree = field(default_factory=Tree)
    given: bytes = b""
    """Its standard input."""
    variables: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    modified: int = 0
    """The time stamp of the tree's files."""
    returns_tree: bool = True


@dataclass(frozen=True)
class CommandResult:
    errors: str
    """Its error output; of a flood, the start and the end."""
    status: int | None = None
    stopped: Stop | None = None
    """The limit at which it was stopped."""
    tree: Tree | None = None
    """None if there was too much to bring back, or the sandbox was lost."""
    too_much: bool = False
    output: bytes = b""


class Running(Protocol):
    """A sandbox that has been started. Its methods are called from several threads."""

    def send(self, data: bytes) -> None: ...

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """Of REPLY and ERRORS, until the sandbox is gone."""

    def is_over_memory(self) -> bool:
        """False where the kernel keeps the limit."""

    def kill(self) -> None: ...


class Sandbox(Protocol):
    def start(self, words: Sequence[str], job: SandboxCommand) -> AbstractContextManager[Running]:
        """Run `words` as process 1. Nothing is left of it after the block."""


def run(sandbox: Sandbox, job: SandboxCommand, on_errors: Callable[[bytes], object] | None = None) -> CommandResult:
    packed, limits = pack(job.tree, job.folder, job.given, job.modified), job.limits
    tick = "0.01" if limits.seconds <= Limits.seconds else "0.1"
    settings = [str(len(packed)), job.folder, "yes" if job.returns_tree else "", str(limits.seconds), tick]
    words = ["bash", "-c", _SUPERVISOR, "sandbox", *settings, *job.words]
    reply, errors = io.BytesIO(), _Ends()
    with sandbox.start(words, job) as running, _Watch(running, packed, limits) as watch:
        for stream, chunk in running.chunks():
            if stream == REPLY:
                reply.write(chunk)
                if reply.tell() > limits.folder_bytes + limits.entries * _HEADER_BYTES:
                    return CommandResult(errors.text(), too_much=True)
                continue
            errors.add(chunk)
            if on_errors:
                on_errors(chunk)
            if errors.size > limits.output_bytes:
                watch.stopped = watch.stopped or "output"
    return _outcome(job, reply, errors.text(), watch.stopped)


def _outcome(job: SandboxCommand, reply: io.BytesIO, errors: str, stopped: Stop | None) -> CommandResult:
    """The program runs as the supervisor's user and could write to the reply, so nothing in it is trusted."""
    reply.seek(max(0, reply.tell() - 100))
    last = re.search(rb"\nstatus (\d{1,3}|late|stopped)\n\Z", reply.read())
    reply.seek(0)
    if reply.read(len(_READY)) != _READY:
        raise SandboxFailed(errors.strip()[-1000:] or "it ended without a word")
    if not last:
        return CommandResult(errors, stopped=stopped)
    status = int(last[1]) if last[1].isdigit() else None
    stopped = (stopped or "time") if status is None else None
    try:
        tree, output = unpack(reply, job.folder, job.limits.entries, job.limits.folder_bytes)
    except TooMuch:
        return CommandResult(errors, status, stopped, too_much=True)
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError):
        return CommandResult(errors, status, stopped)
    return CommandResult(errors, status, stopped, tree, output=output)


class _Watch(threading.Thread):
    """All that is sent to the sandbox: its files, then the word to stop. One that does not answer is killed."""

    def __init__(self, running: Running, packed: bytes, limits: Limits) -> None:
        super().__init__(name="odyssey-sandbox", daemon=True)
        self.stopped: Stop | None = None
        self._running, self._packed = running, packed
        self._over = threading.Event()
        self._last_resort = threading.Timer(limits.seconds + _SECONDS_TO_COME_AND_GO, self._give_up)
        self._last_resort.daemon = True

    def __enter__(self) -> "_Watch":
        self._last_resort.start()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._last_resort.cancel()

    def run(self) -> None:
        with contextlib.suppress(OSError, ValueError):  # it has gone, and its reply will say how
            self._running.send(self._packed)
            while not self.stopped:
                began = time.thread_time()
                if self._over.wait(0.1):
                    return
                if self._running.is_over_memory():
                    self.stopped = "memory"
                else:  # looking costs more on a machine with many processes: keep it to a tenth of a core
                    self._over.wait(9 * (time.thread_time() - began))
            while not self._over.wait(0.05):  # bash's `read` drops a line that comes just as its time runs out
                self._running.send(b"\n")

    def _give_up(self) -> None:
        self.stopped = self.stopped or "time"
        self._running.kill()


class _Ends:
    def __init__(self) -> None:
        self.size = 0
        self._start = self._end = b""

    def add(self, chunk: bytes) -> None:
        room = _KEPT_BYTES - len(self._start)
        self.size += len(chunk)
        self._start += chunk[:room]
        self._end = (self._end + chunk[room:])[-_KEPT_BYTES:]

    def text(self) -> str:
        return (self._start + self._end).decode(errors="replace")

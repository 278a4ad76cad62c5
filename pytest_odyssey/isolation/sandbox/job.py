"""`run` runs one command in a fresh sandbox, within limits, and brings back its output and its files.

The other half is `supervisor.sh`, which is process 1 inside. Its opening comment describes what the two exchange.
"""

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

from pytest_odyssey.isolation.sandbox.tree import ArchiveTooLarge, Tree, pack, unpack

USER = 65534
"""Commands run as this user and group, which by custom is `nobody`."""

# These are the supervisor's two streams, numbered as Docker numbers them. The first carries its reply.
STDOUT = 1
STDERR = 2

_SUPERVISOR = Path(__file__).with_name("supervisor.sh").read_text(encoding="utf-8")
_READY_LINE = b"ready\n"
# The reply's last line, such as "status 0". "late" and "stopped" say that the program did not exit by itself.
_STATUS_LINE = re.compile(rb"\nstatus (?P<status>\d{1,3}|late|stopped)\n\Z")
_STATUS_LINE_BYTES = 100
_ARCHIVE_BYTES_PER_ENTRY = 3000
"""An allowance for the header, the long name and the padding of one entry in the reply's archive."""
_GRACE_SECONDS = 45
"""A sandbox has this long to start and to reply, on top of its command's time. Then it is killed."""
_KEPT_ERROR_BYTES = 50_000
_QUOTED_ERROR_CHARACTERS = 1000

Stop = Literal["time", "output", "memory"]


class SandboxFailed(Exception):
    """The sandbox did not start, which is never the program's doing."""


@dataclass(frozen=True)
class Limits:
    """These limits say how much one command may use."""

    seconds: int = 60
    memory_bytes: int = 1_000_000_000
    processes: int = 128
    """Threads count too."""
    output_bytes: int = 10_000_000
    folder_bytes: int = 256_000_000
    """The size of the command's folder. /tmp has as much again."""
    entries: int = 20_000
    """How many files and folders may come back."""


@dataclass(frozen=True)
class SandboxCommand:
    """This is a program to run in a sandbox, with all that it is given."""

    argv: Sequence[str]
    folder: str = "/testbed"
    """Where the files of `tree` are put, and where the program starts."""
    tree: Tree = field(default_factory=Tree)
    stdin: bytes = b""
    variables: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    modified: int = 0
    """The time stamp of the tree's files."""
    returns_tree: bool = True
    """Whether the folder is brought back afterwards."""


@dataclass(frozen=True)
class CommandResult:
    """This is how a command in a sandbox ended, and what it left."""

    errors: str
    """Its error output. Of a very long one, this has the start and the end."""
    status: int | None = None
    """Its exit status. None if it was stopped, or the sandbox was lost."""
    stopped: Stop | None = None
    """The limit at which it was stopped."""
    tree: Tree | None = None
    """Its folder afterwards. None if there was too much to bring back, or the sandbox was lost."""
    too_much: bool = False
    """Whether its folder was too large to bring back."""
    output: bytes = b""


class RunningSandbox(Protocol):
    """This is a sandbox that has been started. Its methods are called from several threads."""

    def send(self, data: bytes) -> None:
        """Write to the standard input of process 1."""

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        """Yield what process 1 writes, as pairs of STDOUT or STDERR and a chunk, until the sandbox is gone."""

    def is_over_memory(self) -> bool:
        """Return whether the processes together use too much. Always False where the kernel keeps that limit."""

    def kill(self) -> None: ...


class Sandbox(Protocol):
    """A sandbox is a way to start a program apart from the machine."""

    def start(self, argv: Sequence[str], command: SandboxCommand) -> AbstractContextManager[RunningSandbox]:
        """Run `argv` as process 1, with the command's folder, variables and limits. Nothing outlasts the block."""


def run(sandbox: Sandbox, command: SandboxCommand, on_errors: Callable[[bytes], object] | None = None) -> CommandResult:
    """Run a command to its end. `on_errors` is given its error output as it comes. Raises SandboxFailed."""
    limits = command.limits
    archive = pack(command.tree, command.folder, command.stdin, command.modified)
    max_reply_bytes = limits.folder_bytes + limits.entries * _ARCHIVE_BYTES_PER_ENTRY
    reply = io.BytesIO()
    errors = _ClippedOutput()

    argv = _supervisor_argv(command, len(archive))
    with sandbox.start(argv, command) as running, _Watchdog(running, archive, limits) as watchdog:
        for stream, chunk in running.chunks():
            if stream == STDOUT:
                reply.write(chunk)
                if reply.tell() > max_reply_bytes:
                    return CommandResult(errors.text(), too_much=True)
            else:
                errors.add(chunk)
                if on_errors:
                    on_errors(chunk)
                if errors.size > limits.output_bytes:
                    watchdog.stop_for("output")
    return _read_reply(command, reply, errors.text(), watchdog.stopped)


def _supervisor_argv(command: SandboxCommand, archive_size: int) -> list[str]:
    # The supervisor polls for the program's end: often for a shell command, and less often for a long-lived agent.
    is_short = command.limits.seconds <= Limits.seconds
    poll_seconds = "0.01" if is_short else "0.1"
    returns_tree = "yes" if command.returns_tree else ""
    settings = [str(archive_size), command.folder, returns_tree, str(command.limits.seconds), poll_seconds]
    return ["bash", "-c", _SUPERVISOR, "sandbox", *settings, *command.argv]  # "sandbox" is the script's $0


def _read_reply(command: SandboxCommand, reply: io.BytesIO, errors: str, stopped: Stop | None) -> CommandResult:
    """Parse the supervisor's reply. The program runs as the same user and could write to it, so nothing is trusted."""
    size = reply.seek(0, io.SEEK_END)
    reply.seek(max(0, size - _STATUS_LINE_BYTES))
    status_line = _STATUS_LINE.search(reply.read())
    reply.seek(0)
    if reply.read(len(_READY_LINE)) != _READY_LINE:
        raise SandboxFailed(errors.strip()[-_QUOTED_ERROR_CHARACTERS:] or "it ended without a word")
    if not status_line:
        return CommandResult(errors, stopped=stopped)

    if status_line["status"].isdigit():
        status = int(status_line["status"])
        stopped = None  # it exited by itself, even if we were about to stop it
    else:
        status = None
        stopped = stopped or "time"
    try:
        tree, output = unpack(reply, command.folder, command.limits.entries, command.limits.folder_bytes)
    except ArchiveTooLarge:
        return CommandResult(errors, status, stopped, too_much=True)
    except (tarfile.TarError, ValueError, OverflowError, IndexError, RecursionError):  # the archive is damaged
        return CommandResult(errors, status, stopped)
    return CommandResult(errors, status, stopped, tree, output=output)


class _Watchdog(threading.Thread):
    """This thread sends a sandbox its files, watches its memory, and tells it when to stop the program.

    A sandbox that does not end in time is killed.
    """

    def __init__(self, running: RunningSandbox, archive: bytes, limits: Limits) -> None:
        super().__init__(name="odyssey-sandbox", daemon=True)
        self.stopped: Stop | None = None
        self._running = running
        self._archive = archive
        self._finished = threading.Event()
        self._kill_timer = threading.Timer(limits.seconds + _GRACE_SECONDS, self._give_up)
        self._kill_timer.daemon = True

    def __enter__(self) -> "_Watchdog":
        self._kill_timer.start()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._kill_timer.cancel()

    def stop_for(self, limit: Stop) -> None:
        """Have the program stopped. The first limit that it reached is the one that is reported."""
        if self.stopped is None:
            self.stopped = limit

    def run(self) -> None:
        with contextlib.suppress(OSError, ValueError):  # the sandbox has gone, and its reply will say how
            self._running.send(self._archive)
            self._watch_memory()
            # A line means "stop". It is repeated, since bash's `read` drops one that comes just as its time runs out.
            while not self._finished.wait(timeout=0.05):
                self._running.send(b"\n")

    def _watch_memory(self) -> None:
        """Return when the program is to be stopped, or has finished."""
        while not self.stopped and not self._finished.wait(timeout=0.1):
            started = time.thread_time()
            if self._running.is_over_memory():
                self.stopped = "memory"
                return
            # Looking costs more on a machine with many processes. This rest keeps it to a tenth of a core.
            cpu_seconds = time.thread_time() - started
            self._finished.wait(timeout=9 * cpu_seconds)

    def _give_up(self) -> None:
        self.stop_for("time")
        self._running.kill()


class _ClippedOutput:
    """This keeps the start and the end of a stream, and counts all of it."""

    def __init__(self) -> None:
        self.size = 0
        self._start = b""
        self._end = b""

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room_at_start = _KEPT_ERROR_BYTES - len(self._start)
        self._start += chunk[:room_at_start]
        self._end = (self._end + chunk[room_at_start:])[-_KEPT_ERROR_BYTES:]

    def text(self) -> str:
        return (self._start + self._end).decode(errors="replace")

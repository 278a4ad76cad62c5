"""This is the pytest worker's handle on one agent's process: it starts the process, times it and ends it.

The process runs under a supervisor: a parent process that kills it and all its descendants when a pipe from the
worker, the lifeline, closes.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pytest_odyssey.agents.process.fork_server import ForkedProcess
from pytest_odyssey.agents.process.messages import MessagePipes
from pytest_odyssey.core.secrets import environment_variables
from pytest_odyssey.core.seed import VARIABLE, Seed, gives_away
from pytest_odyssey.isolation.confinement import SIGNAL_STATUS_OFFSET, ConfinementPlan

_MAX_OUTPUT_BYTES = 200_000
_SECONDS_TO_EXIT = 3.0
_SECONDS_TO_CLEAN_UP = 10.0


class SupervisorStreams(NamedTuple):
    """A new supervisor gets these ends of three pipes, and the file for what the agent prints."""

    lifeline: int
    to_worker: int
    from_worker: int
    output: Path


def agents_environment(seed: Seed) -> dict[str, str]:
    """Return the environment variables for an agent's process, which are ours with two kinds left out."""
    environment = {}
    for name, value in environment_variables().items():
        if name.startswith("PYTEST_"):  # they would mislead a pytest that the agent runs
            continue
        if name == VARIABLE or gives_away(f"{name}={value}", seed):  # the seed would give the tasks' answers away
            continue
        environment[name] = value
    return environment


class AgentProcess:
    """An instance stands for an agent's process together with its supervisor. `spawned` and `forked` make one."""

    def __init__(
        self, start_supervisor: "Callable[[SupervisorStreams], subprocess.Popen[bytes] | ForkedProcess]"
    ) -> None:
        self._deadline_set_at = 0.0
        self._timer: threading.Timer | None = None
        output_descriptor, self._output_path = tempfile.mkstemp(prefix="odyssey-agent-")
        self._output = os.fdopen(output_descriptor, "r+b", buffering=0)

        their_lifeline, our_lifeline = os.pipe()
        from_agent, to_worker = os.pipe()
        from_worker, to_agent = os.pipe()
        self._lifeline = os.fdopen(our_lifeline, "wb")
        self.pipes = MessagePipes(os.fdopen(from_agent, "rb"), os.fdopen(to_agent, "wb"))
        try:
            streams = SupervisorStreams(their_lifeline, to_worker, from_worker, Path(self._output_path))
            self._supervisor = start_supervisor(streams)
        except BaseException:
            self._close_files()
            raise
        finally:
            for descriptor in (their_lifeline, to_worker, from_worker):
                os.close(descriptor)

    @classmethod
    def spawned(
        cls,
        folder: Path,
        environment: dict[str, str],
        plan: ConfinementPlan | None,
        extra_descriptors: Sequence[int] = (),
    ) -> Self:
        """Start a fresh Python, which works on every system. A plan says what to hide from it, if the system allows."""

        def start_supervisor(streams: SupervisorStreams) -> "subprocess.Popen[bytes]":
            command = [sys.executable, "-P", "-m", "pytest_odyssey.agents.process.supervisor", str(streams.output)]
            command += [str(descriptor) for descriptor in extra_descriptors]
            return subprocess.Popen(
                command,
                # Only the standard streams can be handed to a child on every system, so they carry the pipes.
                stdin=streams.lifeline,
                stdout=streams.to_worker,
                stderr=streams.from_worker,
                pass_fds=extra_descriptors,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )

        process = cls(start_supervisor)
        with contextlib.suppress(OSError):  # if the supervisor has died, that shows when no message comes
            process._lifeline.write(json.dumps(plan).encode() + b"\n")
            process._lifeline.flush()
        return process

    @classmethod
    def forked(cls, fork_server: socket.socket, timeout: float) -> Self:
        """Ask a fork server for a process. Raises TimeoutError if it is too slow, and another OSError if it is gone."""

        def start_supervisor(streams: SupervisorStreams) -> ForkedProcess:
            with streams.output.open("ab") as output:
                streams.output.unlink()
                descriptors = [streams.lifeline, streams.to_worker, streams.from_worker, output.fileno()]
                return ForkedProcess(fork_server, descriptors, timeout)

        return cls(start_supervisor)

    @property
    def orphaned(self) -> bool:
        """Whether the process died with its fork server, and so through no fault of this episode."""
        return isinstance(self._supervisor, ForkedProcess) and self._supervisor.orphaned

    @property
    def alive(self) -> bool:
        return self._supervisor.poll() is None

    @property
    def elapsed(self) -> float:
        """The seconds since the latest deadline was set."""
        return time.monotonic() - self._deadline_set_at

    @contextlib.contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Kill the process if the block takes longer. That also ends any read or write that waits for it."""
        self.restart_deadline(seconds)
        try:
            yield
        finally:
            self._cancel_deadline()

    def restart_deadline(self, seconds: float) -> None:
        """Move the deadline of the enclosing `deadline` block to that many seconds from now."""
        self._cancel_deadline()
        self._timer = threading.Timer(seconds, self.kill)
        self._timer.daemon = True
        self._timer.start()
        self._deadline_set_at = time.monotonic()

    def _cancel_deadline(self) -> None:
        if self._timer:
            self._timer.cancel()

    def kill(self) -> None:
        """End the process and its descendants at once."""
        self.stop(patience=0)

    def stop(self, patience: float = _SECONDS_TO_EXIT) -> str:
        """Give the process that many seconds to exit, kill all that is left, and describe how it ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(patience)
        with contextlib.suppress(OSError):
            self._lifeline.close()  # which tells the supervisor to kill its descendants
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(_SECONDS_TO_CLEAN_UP)
        # The agent may have killed or stopped its supervisor, and on some systems a supervisor adopts no orphans.
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._supervisor.pid, signal.SIGKILL)
        return _describe_exit(self._supervisor.wait())

    def take_output(self) -> str:
        """Return what the agent has printed since the last call. If that is too much, return the end of it."""
        size = self._output.seek(0, os.SEEK_END)
        left_out = max(0, size - _MAX_OUTPUT_BYTES)
        self._output.seek(left_out)
        text = self._output.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
        self._output.truncate(0)
        if left_out:
            return f"[{left_out:,} bytes left out]\n{text}"
        return text

    def hang_up(self) -> None:
        """Close the pipe to the process. An idle one then exits by itself, so the agent's `atexit` functions run."""
        with contextlib.suppress(OSError):
            self.pipes.outgoing.close()

    def close(self, *, at_once: bool) -> None:
        """End the process, and close its pipes and its output."""
        self.hang_up()
        self.stop(patience=0 if at_once else _SECONDS_TO_EXIT)
        self._close_files()

    def _close_files(self) -> None:
        for file in (self._lifeline, self.pipes.outgoing, self.pipes.incoming, self._output):
            file.close()
        Path(self._output_path).unlink(missing_ok=True)


def _describe_exit(returncode: int) -> str:
    """Complete the sentence "The process ..." from the supervisor's return code."""
    # It is negative if the supervisor itself was killed. Otherwise it is the agent's status, as a shell would give it.
    signal_number = -returncode if returncode < 0 else returncode - SIGNAL_STATUS_OFFSET
    try:
        return f"was killed by {signal.Signals(signal_number).name}"
    except ValueError:
        return f"exited with status {returncode}"

"""The worker's handle on a keeper and its host."""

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

from pytest_odyssey.agents.process.fork_server import Forked
from pytest_odyssey.agents.process.messages import Lines
from pytest_odyssey.core.secrets import environment_variables
from pytest_odyssey.core.seed import VARIABLE, Seed, gives_away
from pytest_odyssey.isolation.confinement import ConfinementPlan

_MAX_OUTPUT_BYTES = 200_000
_SECONDS_TO_LEAVE = 3.0


class Ends(NamedTuple):
    """What a keeper is started with."""

    lifeline: int
    to_worker: int
    from_worker: int
    output: Path


def agents_environment(seed: Seed) -> dict[str, str]:
    """Without any variable that holds the seed, and without pytest's, which would mislead a pytest that it runs."""
    return {
        name: value
        for name, value in environment_variables().items()
        if not (name.startswith("PYTEST_") or name == VARIABLE or gives_away(f"{name}={value}", seed))
    }


class AgentProcess:
    def __init__(self, start: "Callable[[Ends], subprocess.Popen[bytes] | Forked]") -> None:
        self.counting_since = 0.0
        """When the latest deadline was set, by `time.monotonic`."""
        self._timer: threading.Timer | None = None
        handle, self._output_path = tempfile.mkstemp(prefix="odyssey-agent-")
        self._output = os.fdopen(handle, "r+b", buffering=0)
        (watched, lifeline), (from_host, to_worker), (from_worker, to_host) = os.pipe(), os.pipe(), os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        self.lines = Lines(os.fdopen(from_host, "rb"), os.fdopen(to_host, "wb"))
        try:
            self._keeper = start(Ends(watched, to_worker, from_worker, Path(self._output_path)))
        except BaseException:
            self._release()
            raise
        finally:
            for end in (watched, to_worker, from_worker):
                os.close(end)

    @classmethod
    def spawned(
        cls, folder: Path, environment: dict[str, str], plan: ConfinementPlan | None, handed_on: Sequence[int] = ()
    ) -> Self:
        """The way that works on every system. With a plan, the host is confined if the system allows it."""
        process = cls(
            lambda ends: subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "pytest_odyssey.agents.process.supervisor",
                    ends.output,
                    *map(str, handed_on),
                ],
                stdin=ends.lifeline,
                stdout=ends.to_worker,
                stderr=ends.from_worker,
                pass_fds=handed_on,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        )
        with contextlib.suppress(OSError):  # a keeper that has died is noticed when the host does not answer
            process._lifeline.write(json.dumps(plan).encode() + b"\n")
            process._lifeline.flush()
        return process

    @classmethod
    def forked(cls, warm_host: socket.socket, seconds: float) -> Self:
        """Raises as `Forked` does."""

        def start(ends: Ends) -> Forked:
            with ends.output.open("ab") as output:
                ends.output.unlink()
                return Forked(warm_host, [*ends[:3], output.fileno()], seconds)

        return cls(start)

    @property
    def orphaned(self) -> bool:
        """It died with the warm host that it was forked from, through no fault of this episode."""
        return isinstance(self._keeper, Forked) and self._keeper.orphaned

    @property
    def alive(self) -> bool:
        return self._keeper.poll() is None

    @contextlib.contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Kill the host if the block takes longer, which also ends any read or write that waits for it."""
        self.extend_deadline(seconds)
        try:
            yield
        finally:
            self._cancel_deadline()

    def extend_deadline(self, seconds: float) -> None:
        """Within a `deadline` block: count that long from now."""
        self._cancel_deadline()
        self._timer = threading.Timer(seconds, self.stop, [0])
        self._timer.daemon = True
        self._timer.start()
        self.counting_since = time.monotonic()

    def _cancel_deadline(self) -> None:
        if self._timer:
            self._timer.cancel()

    def stop(self, patience: float = _SECONDS_TO_LEAVE) -> str:
        """Wait that long for the host to exit, end all that is left, and say how it ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._keeper.wait(patience)
        with contextlib.suppress(OSError):
            self._lifeline.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._keeper.wait(10)
        if sys.platform != "win32":  # for an agent that killed or stopped its keeper, and systems with no subreaper
            with contextlib.suppress(OSError):
                os.killpg(self._keeper.pid, signal.SIGKILL)
        status = self._keeper.wait()
        with contextlib.suppress(ValueError):
            return f"was killed by {signal.Signals(status - 128 if status > 0 else -status).name}"
        return f"exited with status {status}"

    def take_output(self) -> str:
        """What the agent has printed since this was last called; of a flood, the end."""
        size = self._output.seek(0, os.SEEK_END)
        self._output.seek(max(0, size - _MAX_OUTPUT_BYTES))
        text = self._output.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
        self._output.truncate(0)
        return text if size <= _MAX_OUTPUT_BYTES else f"[{size - _MAX_OUTPUT_BYTES:,} bytes left out]\n{text}"

    def hang_up(self) -> None:
        """An idle host exits when its pipe closes, so the agent's `atexit` functions get to run."""
        with contextlib.suppress(OSError):
            self.lines.outgoing.close()

    def close(self, *, at_once: bool) -> None:
        self.hang_up()
        self.stop(0 if at_once else _SECONDS_TO_LEAVE)
        self._release()

    def _release(self) -> None:
        for file in (self._lifeline, self.lines.outgoing, self.lines.incoming, self._output):
            file.close()
        Path(self._output_path).unlink(missing_ok=True)

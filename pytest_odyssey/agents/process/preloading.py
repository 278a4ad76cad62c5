"""The warm host: it imports the agent once, and forks a keeper and a host for each episode in flight.

A fork is right only if it cannot be told from a fresh import. Where it could be, this process says why and leaves,
and each host is started afresh.
"""

import atexit
import contextlib
import ctypes  # noqa: F401 (each keeper needs it)
import gc
import os
import random
import socket
import sys
from pathlib import Path
from typing import Any

from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.agents.process import fork_server, supervisor
from pytest_odyssey.agents.process.messages import Load

_GENERATORS = {"random.Random", "numpy.random._generator.Generator", "numpy.random.mtrand.RandomState"}


class UnforkableError(Exception):
    """Says what the agent's import did that copies of it would share."""


class WarmHost:
    def __init__(self, order: Load) -> None:
        """Raises OdysseyError if the agent cannot be loaded, and UnforkableError."""
        self._made_temporary_file = False
        self._requests = socket.socket(fileno=order.requests)
        self._requests.set_inheritable(False)
        random.random()  # the first draw renews the whole state, and the next 300 only move a pointer
        unseeded, descriptors = random.getstate()[1][:-1], _descriptors()
        atexit.register(fork_server.leave)  # before the agent's import, to run after its exit functions
        try:
            sys.addaudithook(self._audit)
            self.agent: Agent = load_agent(order.target, order.arguments)
            self._random_state = None if random.getstate()[1][:-1] == unseeded else random.getstate()
            self._check_nothing_is_shared(descriptors)
        except BaseException:
            self._requests.close()
            raise
        _finish_importing_openai()

    def fork(self) -> None:
        """Returns in a new host, with the standard streams of one that a keeper has started."""
        printed = Path("/proc/self/fd/2").read_bytes()
        lifeline, to_worker, from_worker, output = fork_server.serve(self._requests)
        os.setsid()
        supervisor.adopt_orphans()
        os.dup2(output, 2)
        if host := os.fork():
            for descriptor, number in ((lifeline, 0), (output, 1)):
                os.dup2(descriptor, number)
            os.close(to_worker)
            os.close(from_worker)
            os._exit(supervisor.keep(host))
        os.dup2(from_worker, 0)
        os.dup2(to_worker, 1)
        for descriptor in (lifeline, to_worker, from_worker, output):
            os.close(descriptor)
        os.write(2, printed)
        self._reseed()

    def _audit(self, event: str, _: tuple[Any, ...]) -> None:
        if event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._made_temporary_file = True

    def _check_nothing_is_shared(self, descriptors: set[str]) -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            raise UnforkableError("starts a process")
        if _threads() > 1:
            # Some native pools, such as NumPy's, stop their threads for a fork and start them again when needed.
            os.waitpid(os.fork() or os._exit(0), 0)
            if _threads() > 1:
                raise UnforkableError("starts a thread")
        if _descriptors() - descriptors:
            gc.collect()
            if left_open := _descriptors() - descriptors:
                raise UnforkableError(f"leaves {min(left_open).partition(' ')[2]} open")
        if self._made_temporary_file:
            raise UnforkableError("makes a temporary file or folder")
        for name, module in list(sys.modules.items()):
            if _is_the_users(module) and any(map(_is_generator, vars(module).values())):
                raise UnforkableError(f"makes a random generator in {name}")

    def _reseed(self) -> None:
        """Python reseeds its generator in a fork and NumPy does not. Each must be fresh, unless the agent seeded it."""
        if self._random_state:
            random.setstate(self._random_state)
        if (numpy := sys.modules.get("numpy.random")) and numpy.get_bit_generator().seed_seq is not None:
            numpy.seed()


def _threads() -> int:
    return len(list(Path("/proc/self/task").iterdir()))


def _descriptors() -> set[str]:
    links = list(Path("/proc/self/fd").iterdir())
    return {f"{link.name} {link.readlink()}" for link in links if link.is_symlink()}


def _is_the_users(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and "-packages/" not in file and not file.startswith(os.path.dirname(os.__file__))  # noqa: PTH120


def _is_generator(value: object) -> bool:
    return f"{type(value).__module__}.{type(value).__name__}" in _GENERATORS


def _finish_importing_openai() -> None:
    """It puts much off until a client is first used, and then each host would pay for that by itself."""
    if openai := sys.modules.get("openai"):
        with contextlib.suppress(Exception), openai.OpenAI(api_key="unused") as client:
            _ = client.chat.completions.create, client.responses.create

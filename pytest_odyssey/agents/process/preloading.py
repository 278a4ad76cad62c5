"""When many episodes run at once, one process imports the agent and forks a supervisor and an agent's process for each.

The supervisor is the parent of the agent's process, and kills whatever that process leaves behind.

A fork must behave just as a fresh import would. If the import made something that the forks would share, such as a
thread or an open file, `UnforkableError` says what, and the pytest worker starts each process afresh.
"""

import atexit
import ctypes  # noqa: F401 - each supervisor needs it, so it is imported once here
import gc
import os
import random
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.agents.process import fork_server, supervisor
from pytest_odyssey.agents.process.messages import LoadAgent

_STDIN = 0
_STDOUT = 1
_STDERR = 2
_RANDOM_GENERATORS = {"random.Random", "numpy.random._generator.Generator", "numpy.random.mtrand.RandomState"}
_STANDARD_LIBRARY = str(Path(os.__file__).parent)


class UnforkableError(Exception):
    """The agent's import made something that forks would share. The message completes "its import ..."."""


class PreloadedAgent:
    """This holds an agent that has been imported once, and that has been found safe to fork."""

    def __init__(self, load: LoadAgent) -> None:
        """Import the agent. Raises OdysseyError if that fails, and UnforkableError if it cannot be forked."""
        self._made_temporary_file = False
        self._fork_requests = socket.socket(fileno=load.fork_requests)
        self._fork_requests.set_inheritable(False)

        # Prepare to notice whether the agent seeds `random`. Its state is a pool of numbers and a position in the
        # pool. The first draw renews the pool, and the next 300 only move the position. So after one draw here, a
        # changed pool shows seeding, and not mere use.
        random.random()
        pool_before = _random_pool()
        descriptors_before = _open_descriptors()
        # Exit functions run last to first, so this one runs after any that the agent registers.
        atexit.register(fork_server.exit_without_teardown)
        try:
            sys.addaudithook(self._notice_temporary_files)
            self.agent: Agent = load_agent(load.target, load.arguments)
            is_seeded = _random_pool() != pool_before
            self._seeded_state = random.getstate() if is_seeded else None
            self._check_nothing_is_shared(descriptors_before)
        except BaseException:
            self._fork_requests.close()
            raise
        _finish_importing_openai()

    def serve_forks(self) -> None:
        """Become a fork server. This returns in each new agent's process, which looks as if it was spawned."""
        printed_on_import = Path(f"/proc/self/fd/{_STDERR}").read_bytes()
        # The lifeline is a pipe from the worker. When it closes, the supervisor kills the agent's process.
        lifeline, to_worker, from_worker, output = fork_server.serve(self._fork_requests)

        # This is a fork of the server. It forks once more, and stays behind as the supervisor.
        os.setsid()
        supervisor.adopt_orphans()
        os.dup2(output, _STDERR)
        agent_pid = os.fork()
        if agent_pid != 0:
            os.dup2(lifeline, _STDIN)
            os.dup2(output, _STDOUT)
            os.close(to_worker)
            os.close(from_worker)
            os._exit(supervisor.supervise(agent_pid))

        # This is the agent's process.
        os.dup2(from_worker, _STDIN)
        os.dup2(to_worker, _STDOUT)
        for descriptor in (lifeline, to_worker, from_worker, output):
            os.close(descriptor)
        os.write(_STDERR, printed_on_import)
        self._reseed()

    def _notice_temporary_files(self, event: str, _arguments: tuple[Any, ...]) -> None:
        if event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._made_temporary_file = True

    def _check_nothing_is_shared(self, descriptors_before: set[tuple[str, str]]) -> None:
        if _has_child_process():
            raise UnforkableError("starts a process")
        if _has_lasting_thread():
            raise UnforkableError("starts a thread")
        if _open_descriptors() - descriptors_before:
            gc.collect()  # closes the files that nothing refers to any more
            if left_open := _open_descriptors() - descriptors_before:
                _number, target = min(left_open)
                raise UnforkableError(f"leaves {target} open")
        if self._made_temporary_file:
            raise UnforkableError("makes a temporary file or folder")
        for name, module in list(sys.modules.items()):
            if _is_users_module(module) and any(_is_random_generator(value) for value in vars(module).values()):
                raise UnforkableError(f"makes a random generator in {name}")

    def _reseed(self) -> None:
        """Leave the global random generators as an import would: fresh, unless the agent seeded them."""
        # Python reseeds its generator in every fork, even if it was seeded.
        if self._seeded_state:
            random.setstate(self._seeded_state)
        # NumPy never reseeds in a fork, so we do, unless the agent has seeded it, which clears `seed_seq`.
        numpy_random = sys.modules.get("numpy.random")
        if numpy_random and numpy_random.get_bit_generator().seed_seq is not None:
            numpy_random.seed()


def _random_pool() -> list[int]:
    """Return the state of Python's global generator, without its position in that state."""
    _version, internal_state, _next_gaussian = random.getstate()
    *pool, _position = internal_state
    return list(pool)


def _has_child_process() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _has_lasting_thread() -> bool:
    """Return whether another thread runs, and still does after a fork."""
    if _thread_count() == 1:
        return False
    # Some native pools, such as NumPy's, stop their threads for a fork and start them again when needed.
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    return _thread_count() > 1


def _thread_count() -> int:
    return len(list(Path("/proc/self/task").iterdir()))


def _open_descriptors() -> set[tuple[str, str]]:
    """Return the number of each open descriptor, with what it leads to."""
    links = list(Path("/proc/self/fd").iterdir())
    return {(link.name, str(link.readlink())) for link in links if link.is_symlink()}


def _is_users_module(module: object) -> bool:
    """Return whether the module is neither installed nor part of the standard library."""
    file = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(file, str):
        return False
    return "-packages/" not in file and not file.startswith(_STANDARD_LIBRARY)


def _is_random_generator(value: object) -> bool:
    return f"{type(value).__module__}.{type(value).__name__}" in _RANDOM_GENERATORS


def _finish_importing_openai() -> None:
    """Trigger the imports that `openai` puts off until a client is first used, so that no fork has to pay for them."""
    if openai := sys.modules.get("openai"):
        with suppress(Exception), openai.OpenAI(api_key="unused") as client:
            _ = client.chat.completions.create, client.responses.create

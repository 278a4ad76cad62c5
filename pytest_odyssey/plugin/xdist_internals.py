"""Every use of a private part of xdist or execnet is in this module. Check it when either of them is upgraded.

They offer no hook for these things, and only `--tx` workers on other machines need them. No local run imports this.

A spec is one parsed `--tx`, a gateway is the connection to a worker, and a node is the worker.
"""

import contextlib
import copy
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import pytest
from xdist import workermanage

SERIALIZE_WRITES = """
import threading

write_lock = threading.Lock()
connection = channel.gateway._io

def write(data, unlocked_write=connection.write):
    with write_lock:
        unlocked_write(data)

connection.write = write
"""
"""Code for a worker to run. On a socket, execnet would otherwise mix one thread's message into another's long one."""


class XdistSession:
    """This wraps xdist's `DSession`, and changes how it starts and replaces workers until `undo` is called."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._patch = pytest.MonkeyPatch()

    @property
    def _session(self) -> Any:
        return self._config.pluginmanager.get_plugin("dsession")

    def send_paths_as(self, rewrite: Callable[[str], str]) -> None:
        """Copy no files to the workers, and give them each path of the command line as `rewrite` returns it.

        xdist would copy our pytest into the project over there, and refuse any path that it has not copied.
        """
        self._session.nodemanager.roots = []
        self._patch.setattr(workermanage, "make_reltoroot", lambda _roots, paths: [rewrite(path) for path in paths])

    def wrap_connecting(self, wrapper: Callable[[Callable[[Any], Any], Any], Any]) -> None:
        """Have `wrapper(connect, spec)` called in place of execnet's `connect(spec)`, which returns a gateway."""
        group = self._session.nodemanager.group
        self._patch.setattr(group, "makegateway", partial(wrapper, group.makegateway))

    def on_worker_lost(self, handler: Callable[[Any], None]) -> None:
        """Have `handler(node)` called in place of xdist's own replacing of a lost worker."""
        self._clone_node = self._session._clone_node
        self._patch.setattr(self._session, "_clone_node", handler)

    def start_worker(self, spec: Any) -> None:
        """Start a further worker. xdist can only copy a node, but of that node it reads nothing except the spec."""
        self._clone_node(SimpleNamespace(gateway=SimpleNamespace(spec=copy.copy(spec))))

    def undo(self) -> None:
        self._patch.undo()

    @property
    def specs(self) -> list[Any]:
        """The specs of the workers that the run began with."""
        return list(self._session.nodemanager.specs)

    @property
    def has_collected(self) -> bool:
        return bool(self._session.sched.collection_is_completed)

    def has_stranded_tests(self, lost: Any) -> bool:
        """Say whether tests are left, although every worker but the lost one has been told to finish."""
        if self._session.sched.tests_finished:
            return False
        return all(node.shutting_down for node in self._session._active_nodes if node is not lost)

    def report(self, line: str) -> None:
        self._session.report_line(line)

    def shut_down(self) -> None:
        self._session.triggershutdown()

    def hang_up(self, gateway: Any) -> None:
        """Cut the connection to a worker, or to the machine that relays it. xdist then takes the worker for crashed."""
        while gateway.spec.via:
            gateway = self._session.nodemanager.group[gateway.spec.via]
        if gateway.spec.socket:
            gateway._io.close_write()
            gateway._io.close_read()
        gateway._io.kill()


def ignore_failed_sends(node: Any) -> None:
    """Keep a command to a worker that is gone from raising, which would end the run with an internal error."""
    send = node.sendcommand

    def send_or_drop(*arguments: Any, **keywords: Any) -> None:
        with contextlib.suppress(OSError):
            send(*arguments, **keywords)

    node.sendcommand = send_or_drop


def is_closed_connection(error: Exception) -> bool:
    """Say whether the other end closed the connection. execnet may raise a bare OSError, which only its text tells."""
    return isinstance(error, EOFError | BrokenPipeError) or "already closed" in str(error)

"""This module supports `--tx ssh=...` and `--tx socket=...`, where machines share no disk, may differ, and may vanish.

In xdist's words, a spec is one parsed `--tx`, a gateway is the connection to a worker, and a node is the worker.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import execnet
import pytest

from pytest_odyssey import __version__
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.plugin.errors import usage_error
from pytest_odyssey.plugin.heartbeat import Heartbeat
from pytest_odyssey.plugin.worker_check import WorkerCheck
from pytest_odyssey.plugin.xdist_internals import XdistSession, ignore_failed_sends, is_closed_connection
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.deadline import Deadline, Overran

# A new worker runs this, to report its version of this plugin, its Python, its folder, and whether that is empty.
_DESCRIBE_WORKER = """
import os, sys
is_new = "pytest_odyssey" not in sys.modules
try:
    from pytest_odyssey import __version__
    if is_new:
        del sys.modules["pytest_odyssey"]  # or pytest warns that it was imported too soon
except ImportError:
    __version__ = None
channel.send((__version__, sys.executable, os.getcwd(), bool(os.listdir())))
"""


class Cluster:
    """This plugin object checks each remote worker as it starts, watches it, and goes on without it if it is lost."""

    def __init__(self, config: pytest.Config, controller: Controller, options: Options) -> None:
        self._config = config
        self._controller = controller
        self._options = options
        self._xdist = XdistSession(config)
        self._timeout = _host_timeout()
        self._copies_project = False
        """Whether the user has asked xdist to copy the project to the workers."""
        self._machines: dict[str, str] = {}
        """The name of each worker's machine, by the worker's id."""
        self._heartbeats: dict[str, Heartbeat] = {}
        """The heartbeat of each worker on another machine, by the worker's id."""

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        """Take over the starting and replacing of workers, before xdist starts the first."""
        self._controller.orders.send_inventory = True
        check = WorkerCheck(self._options, self._machines, worker_count=len(specs))
        self._config.pluginmanager.register(check, "odyssey-worker-check")

        self._copies_project = bool(self._config.getoption("rsyncdir", None) or self._config.getini("rsyncdirs"))
        if not self._copies_project:
            self._xdist.send_paths_as(self._relative_path)
        self._xdist.wrap_connecting(self._connect)
        self._xdist.on_worker_lost(self._replace_worker)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Ignore errors in sending tests to a worker that is gone. xdist hands those tests out again later."""
        ignore_failed_sends(node)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, report: pytest.TestReport) -> None:
        """Say which machine was lost while it ran this test, and how."""
        worker_id = report.node.gateway.id
        heartbeat = self._heartbeats.get(worker_id)
        how = f"gave no answer for {self._timeout:g} s" if heartbeat and heartbeat.is_lost else "died or was cut off"
        report.longrepr = f"the worker on {self._machines[worker_id]} {how}"

    def pytest_unconfigure(self) -> None:
        self._xdist.undo()

    def _relative_path(self, argument: str) -> str:
        """Make a path relative to the current folder, since the project may be somewhere else on a worker."""
        return argument.removeprefix(f"{self._config.invocation_params.dir}{os.sep}")

    def _connect(self, connect: Callable[[Any], Any], spec: Any) -> Any:
        """Connect to a worker under a deadline, check its installation, and start its heartbeat."""
        machine = _machine_name(spec)
        self._machines[spec.id] = machine
        try:
            with contextlib.closing(Deadline(self._timeout)) as deadline, _killing_new_processes_on_timeout():
                gateway = deadline.call(lambda: connect(spec))
            self._check_installation(machine, gateway)
            if not spec.popen or spec.via:  # it is on another machine
                hang_up = partial(self._xdist.hang_up, gateway)
                self._heartbeats[spec.id] = Heartbeat(gateway, self._timeout, on_lost=hang_up)
        except OdysseyError as mistake:
            raise usage_error(mistake) from None
        except Exception as error:
            raise usage_error(f"cannot start a worker on {machine}: {_why_not_connected(error)}") from None
        return gateway

    def _check_installation(self, machine: str, gateway: Any) -> None:
        version, python, folder, has_files = gateway.remote_exec(_DESCRIBE_WORKER).receive(self._timeout)
        if version != __version__:
            installed = f"pytest-odyssey {version}" if version else "no pytest-odyssey"
            way_out = f"Install {__version__} there, as here, or name another Python with //python="
            raise OdysseyError(f"the worker on {machine} has {installed} in {python}. {way_out}")
        if not has_files and not self._copies_project:
            way_out = "Put a copy of the project there, or name its folder with //chdir="
            raise OdysseyError(f"the worker on {machine} starts in {folder}, which is empty. {way_out}")

    def _replace_worker(self, lost: Any) -> None:
        """Start another worker on the lost one's machine, or else go on without that machine.

        xdist would always try the same machine again, and end the run with an internal error if that failed.
        """
        machine = _machine_name(lost.gateway.spec)
        silent = {self._machines[worker_id] for worker_id, beat in self._heartbeats.items() if beat.is_lost}
        if machine not in silent and self._try_to_start(lost.gateway.spec):
            return
        if not self._xdist.has_collected:
            raise usage_error(f"the worker on {machine} was lost before the run began")
        self._xdist.report(f"odyssey: going on without the worker on {printable(machine)}")
        if self._xdist.has_stranded_tests(lost):
            self._start_elsewhere(excluded={machine, *silent})

    def _start_elsewhere(self, excluded: set[str]) -> None:
        """Start one worker on the first other machine that takes it. If none does, end the run."""
        specs = {_machine_name(spec): spec for spec in self._xdist.specs}
        for machine, spec in specs.items():
            if machine not in excluded and self._try_to_start(spec):
                return
        self._xdist.shut_down()

    def _try_to_start(self, spec: Any) -> bool:
        try:
            self._xdist.start_worker(spec)
        except (pytest.UsageError, OSError, EOFError) as error:
            self._xdist.report(f"odyssey: {error}")
            return False
        return True


def _machine_name(spec: Any) -> str:
    if spec.via:
        return f"the machine behind {spec.via}"
    if spec.ssh:
        *_ssh_options, host = spec.ssh.split()
        return str(host)
    return str(spec.socket or spec.vagrant_ssh or "this machine")


def _why_not_connected(error: Exception) -> str:
    if isinstance(error, execnet.HostNotFound):
        return "it was not found, or did not let us in"
    if is_closed_connection(error):
        return "the connection closed at once. Is its Python where //python= says?"
    last_line = str(error).strip().split("\n")[-1]  # the rest is the worker's traceback
    return last_line or "it gave no sensible answer"


def _host_timeout() -> float:
    """Read for how many seconds a machine may be silent before it counts as lost."""
    text = os.environ.get("ODYSSEY_HOST_TIMEOUT", "").strip() or "60"
    with contextlib.suppress(ValueError):
        if 1 <= float(text) <= 86_400:
            return float(text)
    raise usage_error(f"ODYSSEY_HOST_TIMEOUT={text}: wanted a number of seconds from 1 to 86400")


@contextlib.contextmanager
def _killing_new_processes_on_timeout() -> Iterator[None]:
    """Kill what the block has started if it overruns. An ssh that never connected would go on trying after the run."""
    import psutil

    children_before = set(psutil.Process().children())
    try:
        yield
    except Overran:
        for child in set(psutil.Process().children()) - children_before:
            with contextlib.suppress(psutil.Error):
                child.kill()
        raise

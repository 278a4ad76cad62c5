"""`--tx ssh=...` and `--tx socket=...`: what xdist lacks for machines that share no disk, differ, or vanish.

This leans on private parts of xdist and execnet, so it is loaded only for such workers.
"""

import contextlib
import copy
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import execnet
import pytest
from xdist import workermanage

from pytest_odyssey import __version__
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.plugin.heartbeat import Pulse
from pytest_odyssey.plugin.worker_check import RollCall
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runner.deadline import Deadline, Overran

_INTRODUCE = """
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
    def __init__(self, config: pytest.Config, controller: Controller, options: Options) -> None:
        self._config, self._controller, self._options = config, controller, options
        self._patch = pytest.MonkeyPatch()
        self._names: dict[str, str] = {}
        self._pulses: dict[str, Pulse] = {}
        self._seconds = _host_timeout()
        self._syncs = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        session, patch = self._session, self._patch.setattr
        nodes = session.nodemanager
        self._controller.orders.roll_call = True
        self._config.pluginmanager.register(RollCall(self._options, self._names, len(specs)), "odyssey-roll-call")
        self._syncs = bool(self._config.getoption("rsyncdir", None) or self._config.getini("rsyncdirs"))
        if not self._syncs:
            # xdist would copy our pytest into the project over there, and refuse any path that it has not copied.
            nodes.roots = []
            patch(workermanage, "make_reltoroot", lambda _, arguments: list(map(self._relative, arguments)))
        patch(nodes.group, "makegateway", partial(self._connect, nodes.group.makegateway))
        patch(session, "_clone_node", partial(self._replace, session._clone_node))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """The tests of a lost worker may be handed to one that is lost with it. They come back when xdist sees that."""
        node.sendcommand = partial(_quietly, node.sendcommand)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, report: pytest.TestReport) -> None:
        worker = report.node.gateway.id
        silence = f"gave no answer for {self._seconds:g} s" if self._is_silent(worker) else "died or was cut off"
        report.longrepr = f"the worker on {self._names[worker]} {silence}"

    def pytest_unconfigure(self) -> None:
        self._patch.undo()

    @property
    def _session(self) -> Any:
        return self._config.pluginmanager.get_plugin("dsession")

    def _relative(self, argument: str) -> str:
        """The project may be somewhere else over there."""
        return argument.removeprefix(f"{self._config.invocation_params.dir}{os.sep}")

    def _is_silent(self, worker: str) -> bool:
        return worker in self._pulses and self._pulses[worker].silent

    def _connect(self, make: Callable[[Any], Any], spec: Any) -> Any:
        name = self._names[spec.id] = _name(spec)
        try:
            with contextlib.closing(Deadline(self._seconds)) as deadline, _ending_strays():
                gateway = deadline.call(lambda: make(spec))
            self._vet(name, *gateway.remote_exec(_INTRODUCE).receive(self._seconds))
            if not spec.popen or spec.via:
                self._pulses[spec.id] = Pulse(gateway, self._seconds, partial(self._hang_up, gateway))
        except OdysseyError as mistake:
            raise pytest.UsageError(printable(str(mistake))) from None
        except Exception as error:
            raise pytest.UsageError(printable(f"cannot start a worker on {name}: {_cause(error)}")) from None
        return gateway

    def _vet(self, name: str, version: str | None, python: str, folder: str, has_files: bool) -> None:
        if version != __version__:
            has = f"pytest-odyssey {version}" if version else "no pytest-odyssey"
            way_out = f"Install {__version__} there, as here, or name another Python with //python="
            raise OdysseyError(f"the worker on {name} has {has} in {python}. {way_out}")
        if not (has_files or self._syncs):
            way_out = "Put a copy of the project there, or name its folder with //chdir="
            raise OdysseyError(f"the worker on {name} starts in {folder}, which is empty. {way_out}")

    def _hang_up(self, gateway: Any) -> None:
        """xdist then sees the connection end, and takes the worker for crashed."""
        while gateway.spec.via:
            gateway = self._session.nodemanager.group[gateway.spec.via]
        if gateway.spec.socket:
            gateway._io.close_write()
            gateway._io.close_read()
        gateway._io.kill()

    def _replace(self, clone: Callable[[Any], Any], lost: Any) -> None:
        """xdist would call the same machine again, and end the run with an internal error if that failed."""
        session = self._session
        name = _name(lost.gateway.spec)
        silent = {self._names[worker] for worker in self._pulses if self._is_silent(worker)}
        if name not in silent and self._starts(clone, lost):
            return
        if not session.sched.collection_is_completed:
            raise pytest.UsageError(printable(f"the worker on {name} was lost before the run began"))
        session.report_line(f"odyssey: going on without the worker on {printable(name)}")
        others = [node for node in session._active_nodes if node is not lost]
        if session.sched.tests_finished or not all(node.shutting_down for node in others):
            return
        # The rest have been told to finish, so what this one had not begun needs a new worker on another machine.
        machines = {_name(spec): spec for spec in session.nodemanager.specs}
        for spec in (spec for each, spec in machines.items() if each not in (name, *silent)):
            if self._starts(clone, _stand_in(spec)):
                return
        session.triggershutdown()

    def _starts(self, clone: Callable[[Any], Any], node: Any) -> bool:
        try:
            clone(node)
        except (pytest.UsageError, OSError, EOFError) as error:
            self._session.report_line(f"odyssey: {error}")
            return False
        return True


def _stand_in(spec: Any) -> Any:
    """As much of a node as xdist reads to make another like it."""
    return SimpleNamespace(gateway=SimpleNamespace(spec=copy.copy(spec)))


def _name(spec: Any) -> str:
    if spec.via:
        return f"the machine behind {spec.via}"
    return str(spec.ssh.split()[-1] if spec.ssh else spec.socket or spec.vagrant_ssh or "this machine")


def _cause(error: Exception) -> str:
    if isinstance(error, execnet.HostNotFound):
        return "it was not found, or did not let us in"
    if isinstance(error, EOFError | BrokenPipeError) or "already closed" in str(error):
        return "the connection closed at once. Is its Python where //python= says?"
    return str(error).strip().rpartition("\n")[2] or "it gave no sensible answer"


def _host_timeout() -> float:
    text = os.environ.get("ODYSSEY_HOST_TIMEOUT", "").strip() or "60"
    with contextlib.suppress(ValueError):
        if 1 <= float(text) <= 86_400:
            return float(text)
    raise pytest.UsageError(printable(f"ODYSSEY_HOST_TIMEOUT={text}: wanted a number of seconds from 1 to 86400"))


@contextlib.contextmanager
def _ending_strays() -> Iterator[None]:
    """An ssh that never connected would go on trying after the run."""
    import psutil

    before = set(psutil.Process().children())
    try:
        yield
    except Overran:
        for stray in set(psutil.Process().children()) - before:
            with contextlib.suppress(psutil.Error):
                stray.kill()
        raise


def _quietly(send: Callable[..., None], *arguments: Any, **keywords: Any) -> None:
    with contextlib.suppress(OSError):
        send(*arguments, **keywords)

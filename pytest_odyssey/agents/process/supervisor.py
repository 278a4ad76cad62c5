"""The parent of the agent's host. It runs no agent code, so it is always able to clean up.

When the host dies or the lifeline closes, as it does if the worker is killed, the keeper kills all that the host
started and exits with the host's status. Only the standard streams can be handed to a child on every system, so they
carry the three pipes: 0 is the lifeline, 1 leads to the worker, and 2 comes from it. All that ever comes over the
lifeline is one line of JSON: the plan by which to confine the host, or null.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.isolation.confinement import confine

if TYPE_CHECKING:
    import psutil

_PR_SET_CHILD_SUBREAPER = 36
_ADOPTS_ORPHANS = sys.platform == "linux"
_MARK = "ODYSSEY_KEEPER"
"""Where orphans are not ours, this variable tells which processes the host has started."""


def main() -> None:
    """Its arguments are the file for the host's output, and any further descriptors that the host is to have."""
    output, handed_on = Path(sys.argv[1]), [int(descriptor) for descriptor in sys.argv[2:]]
    from_worker = os.dup(2)
    with output.open("ab") as file:
        os.dup2(file.fileno(), 2)  # so that a failure to confine is told
    with contextlib.suppress(OSError):
        output.unlink()
    plan = json.loads(sys.stdin.buffer.readline())
    launcher = confine(plan) if plan else None
    adopt_orphans()
    command = [sys.executable, "-P", "-u", "-m", "pytest_odyssey.agents.process.episode_loop"]
    if launcher is not None:
        command = [*launcher, *command, "confined"]
    host = subprocess.Popen(command, stdin=from_worker, stdout=1, stderr=2, pass_fds=handed_on)
    os.dup2(2, 1)
    for descriptor in (from_worker, *handed_on):
        os.close(descriptor)
    os._exit(keep(host.pid if _ADOPTS_ORPHANS else host))


def adopt_orphans() -> None:
    if _ADOPTS_ORPHANS:  # then children that daemonise become ours, not init's
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    else:
        os.environ[_MARK] = str(os.getpid())


def keep(host: "int | subprocess.Popen[bytes]") -> int:
    """The host's exit status, once nothing of it is left."""
    for number in (signal.SIGTERM, signal.SIGINT):  # a CI runner may signal every process: outlive the host
        signal.signal(number, lambda *_: _kill_descendants())
    threading.Thread(target=_watch_lifeline, daemon=True).start()
    status = _reap_until(host) if isinstance(host, int) else host.wait()
    while _may_have_children() and _kill_descendants():
        with contextlib.suppress(OSError):
            os.waitpid(-1, 0)
    return 128 - status if status < 0 else status


def _watch_lifeline() -> None:
    os.read(0, 1)
    _kill_descendants()


def _reap_until(host: int) -> int:
    while True:  # adopted children are reaped too
        pid, status = os.wait()
        if pid == host:
            return os.waitstatus_to_exitcode(status)


def _may_have_children() -> bool:
    """Far quicker than a search of all the machine's processes."""
    if sys.platform == "linux" and _ADOPTS_ORPHANS:
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return False
    return True


def _kill_descendants() -> bool:
    """Whether there were any."""
    import psutil

    found = psutil.Process().children(recursive=True)
    if not _ADOPTS_ORPHANS:
        found += filter(_is_our_orphan, psutil.process_iter())
    for process in found:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return bool(found)


def _is_our_orphan(process: "psutil.Process") -> bool:
    """When the host ends at a timeout, an `exec:` program loses its parent. It keeps our session, or else our mark."""
    import psutil

    with contextlib.suppress(psutil.Error, OSError):
        if process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
            in_session = sys.platform != "win32" and os.getsid(process.pid) == os.getpid()
            return in_session or process.environ().get(_MARK) == str(os.getpid())
    return False


if __name__ == "__main__":
    main()

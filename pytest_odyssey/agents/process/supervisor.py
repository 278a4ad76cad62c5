"""The supervisor starts the agent's process, confined if possible, and kills whatever that process leaves behind.

To be confined is to be unable to read the tasks' answers. A `ConfinementPlan` says what to hide.

The supervisor runs no agent code, so it can always clean up. It does so when the agent's process dies, or when the
lifeline closes. The lifeline is a pipe that the pytest worker holds open, so it also closes if the worker is killed.

Only the standard streams can be handed to a child on every system, so they carry the three pipes:

    stdin    the lifeline. It brings one line of JSON, the `ConfinementPlan` or null, and nothing after that
    stdout   messages to the worker
    stderr   messages from the worker

The arguments are the file for what the agent prints, and any further descriptors that its process is to inherit.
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

from pytest_odyssey.isolation.confinement import confine, shell_status

if TYPE_CHECKING:
    import psutil

_STDIN = 0
_STDOUT = 1
_STDERR = 2
_ANY_CHILD = -1
_PR_SET_CHILD_SUBREAPER = 36
_ADOPTS_ORPHANS = sys.platform == "linux"
"""Whether a descendant whose parent dies can be made our own child, so that we can still find it."""
_MARKER_VARIABLE = "ODYSSEY_SUPERVISOR"
"""Where orphans cannot be adopted, this environment variable tells which processes the agent has started."""


def main() -> None:
    output_path = Path(sys.argv[1])
    extra_descriptors = [int(descriptor) for descriptor in sys.argv[2:]]

    # Redirect stderr first, so that a failure to confine shows in the agent's output.
    from_worker = os.dup(_STDERR)
    with output_path.open("ab") as output:
        os.dup2(output.fileno(), _STDERR)
    with contextlib.suppress(OSError):
        output_path.unlink()

    plan = json.loads(sys.stdin.buffer.readline())
    launcher = confine(plan) if plan else None
    adopt_orphans()
    command = [sys.executable, "-P", "-u", "-m", "pytest_odyssey.agents.process.episode_loop"]
    if launcher is not None:
        command = [*launcher, *command, "confined"]
    child = subprocess.Popen(command, stdin=from_worker, stdout=_STDOUT, stderr=_STDERR, pass_fds=extra_descriptors)

    # Let go of the child's pipes, so that the worker sees them close when the child dies.
    os.dup2(_STDERR, _STDOUT)
    for descriptor in (from_worker, *extra_descriptors):
        os.close(descriptor)
    status = supervise(child.pid if _ADOPTS_ORPHANS else child)
    os._exit(status)


def adopt_orphans() -> None:
    """Make sure that we can find the agent's descendants later, even those that turn themselves into daemons."""
    if _ADOPTS_ORPHANS:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    else:
        os.environ[_MARKER_VARIABLE] = str(os.getpid())


def supervise(child: "int | subprocess.Popen[bytes]") -> int:
    """Wait for the agent's process, kill all its descendants, and return its exit status as a shell would give it.

    `child` is a process id where orphans are adopted, since they must be reaped while we wait.
    """
    # A CI runner may signal every process at once. The supervisor must outlive the agent even then.
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: _kill_descendants())
    threading.Thread(target=_watch_lifeline, daemon=True).start()

    returncode = _reap_until(child) if isinstance(child, int) else child.wait()
    while _may_have_children() and _kill_descendants():
        with contextlib.suppress(OSError):
            os.waitpid(_ANY_CHILD, 0)
    return shell_status(returncode)


def _watch_lifeline() -> None:
    os.read(_STDIN, 1)  # returns when the worker's end closes
    _kill_descendants()


def _reap_until(wanted_pid: int) -> int:
    """Reap children, adopted ones too, until the wanted one has exited. Return its return code."""
    while True:
        pid, wait_status = os.wait()
        if pid == wanted_pid:
            return os.waitstatus_to_exitcode(wait_status)


def _may_have_children() -> bool:
    """Return False if the kernel says that we have no child, which saves a search of all the machine's processes."""
    if sys.platform == "linux" and _ADOPTS_ORPHANS:
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return False
    return True


def _kill_descendants() -> bool:
    """Kill every descendant, and return whether there was any."""
    import psutil

    descendants = psutil.Process().children(recursive=True)
    if not _ADOPTS_ORPHANS:
        descendants += [process for process in psutil.process_iter() if _is_our_orphan(process)]
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return bool(descendants)


def _is_our_orphan(process: "psutil.Process") -> bool:
    """Recognise a process that the agent started by its session, or else by our marker in its environment.

    An `exec:` program, for example, loses its parent when the agent's process exits at the timeout.
    """
    import psutil

    own_pid = os.getpid()
    try:
        if process.pid == own_pid or process.status() == psutil.STATUS_ZOMBIE:
            return False
        if sys.platform != "win32" and os.getsid(process.pid) == own_pid:
            return True
        return process.environ().get(_MARKER_VARIABLE) == str(own_pid)
    except (psutil.Error, OSError):
        return False


if __name__ == "__main__":
    main()

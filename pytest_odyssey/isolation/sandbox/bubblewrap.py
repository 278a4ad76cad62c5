"""`--odyssey-sandbox bwrap` runs each command in Linux namespaces, and needs no daemon and no image."""

import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.isolation.sandbox.job import STDERR, STDOUT, USER, RunningSandbox, SandboxCommand, SandboxFailed
from pytest_odyssey.isolation.sandbox.system_view import LIBRARIES, system_view

_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_ISOLATION_FLAGS = (
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--as-pid-1",
    "--die-with-parent",
    "--new-session",
)
_SHARED_MEMORY_BYTES = 64_000_000
_CHUNK_BYTES = 65536


class Bubblewrap:
    """This `Sandbox` shows a command the machine's programs read-only, and nothing else of it."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise OdysseyError("the bwrap sandbox needs Linux; here, use the docker sandbox")
        bwrap = shutil.which("bwrap")
        if not bwrap:
            raise OdysseyError(
                "the bwrap sandbox needs bubblewrap, and bwrap is not on the PATH: apt install bubblewrap"
            )
        view = system_view()
        self._launcher = [bwrap]
        mounts = view.mounts
        if os.geteuid() == 0:
            self._launcher, mounts = _as_ordinary_user(bwrap, mounts)

        self._view_options: list[str] = []
        for inside, source in mounts.items():
            self._view_options += ["--ro-bind", str(source), inside]
        for inside, target in view.links.items():
            self._view_options += ["--symlink", target, inside]
        for folder in view.hidden:
            self._view_options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]

    @contextlib.contextmanager
    def start(self, argv: Sequence[str], command: SandboxCommand) -> Iterator[RunningSandbox]:
        variables = {"PATH": f"{LIBRARIES}/bin:{_SYSTEM_PATH}", "PYTHONPATH": f"{LIBRARIES}/lib", **command.variables}
        try:
            process = subprocess.Popen(
                self._command_line(argv, command),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd="/",
                env=variables,
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxFailed(str(error)) from None
        with process:
            running = _RunningBubblewrap(process, command.limits.memory_bytes)
            try:
                yield running
            finally:
                running.kill()

    def _command_line(self, argv: Sequence[str], command: SandboxCommand) -> list[str]:
        limits = command.limits
        line = [*self._launcher, *_ISOLATION_FLAGS, "--hostname", "sandbox"]
        line += ["--uid", str(USER), "--gid", str(USER), "--cap-drop", "ALL"]

        # All that is writable has a size. /tmp comes first, or it would cover a Python that lives in /tmp.
        line += _writable_folder("/tmp", limits.folder_bytes)
        line += self._view_options
        line += _writable_folder(command.folder, limits.folder_bytes)
        line += ["--proc", "/proc", "--dev", "/dev"]
        line += _writable_folder("/dev/shm", _SHARED_MEMORY_BYTES)
        line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]

        line += ["--", "prlimit", f"--nproc={limits.processes}", f"--data={limits.memory_bytes}"]
        line += ["--", *argv]
        return line


def _writable_folder(path: str, size: int) -> list[str]:
    return ["--size", str(size), "--tmpfs", path]


def _as_ordinary_user(bwrap: str, mounts: dict[str, Path]) -> tuple[list[str], dict[str, Path]]:
    """Return a command by which root starts bubblewrap as another user, and the mounts as that user sees them.

    Root, even under another id in the sandbox, would still own the machine's files and ignore the limit on processes.
    What the sandbox needs may lie under /root, so an outer bubblewrap first mounts it in /tmp, where the other user
    can reach it.
    """
    launcher = [bwrap, "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", "/tmp"]
    staged = {}
    for number, (inside, source) in enumerate(mounts.items()):
        staged[inside] = Path(f"/tmp/{number}")
        launcher += ["--ro-bind", str(source), str(staged[inside])]
    launcher += ["--ro-bind", bwrap, "/tmp/bwrap", "--cap-add", "ALL", "--"]
    launcher += ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups", "--inh-caps=-all", "/tmp/bwrap"]
    return launcher, staged


class _RunningBubblewrap:
    def __init__(self, process: "subprocess.Popen[bytes]", memory_bytes: int) -> None:
        self._process = process
        self._memory_bytes = memory_bytes

    def send(self, data: bytes) -> None:
        assert self._process.stdin
        remaining = memoryview(data)
        while remaining:
            written = self._process.stdin.write(remaining)
            remaining = remaining[written:]

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        assert self._process.stdout
        assert self._process.stderr
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ, data=STDOUT)
            selector.register(self._process.stderr, selectors.EVENT_READ, data=STDERR)
            while selector.get_map():
                for key, _events in selector.select():
                    if chunk := os.read(key.fd, _CHUNK_BYTES):
                        yield key.data, chunk
                    else:
                        selector.unregister(key.fileobj)

    def is_over_memory(self) -> bool:
        # Without a cgroup the kernel limits each process, but not their sum.
        used = 0
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(self._process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    used += process.memory_info().rss
        return used > self._memory_bytes

    def kill(self) -> None:
        if self._process.returncode is None:  # until it is reaped, no other process can have its id
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

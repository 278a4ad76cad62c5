"""`--odyssey-sandbox bwrap`: Linux namespaces, with no daemon and no image."""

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
from pytest_odyssey.isolation.sandbox.job import ERRORS, REPLY, USER, Running, SandboxCommand, SandboxFailed
from pytest_odyssey.isolation.sandbox.system_view import LIBRARIES, system_view

_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_APART = "--unshare-all --unshare-user --disable-userns --as-pid-1 --die-with-parent --new-session --hostname sandbox"


class Bubblewrap:
    def __init__(self) -> None:
        if sys.platform != "linux":
            raise OdysseyError("the bwrap sandbox needs Linux; here, use the docker sandbox")
        if not (program := shutil.which("bwrap")):
            raise OdysseyError(
                "the bwrap sandbox needs bubblewrap, and bwrap is not on the PATH: apt install bubblewrap"
            )
        view = system_view()
        self._launch, shown = _not_as_root(program, view.shown) if os.geteuid() == 0 else ([program], view.shown)
        self._launch += [*_APART.split(), "--uid", str(USER), "--gid", str(USER), "--cap-drop", "ALL"]
        self._view: list[str] = []
        for inside, source in shown.items():
            self._view += ["--ro-bind", str(source), inside]
        for inside, target in view.links.items():
            self._view += ["--symlink", target, inside]
        for folder in view.hidden:
            self._view += ["--tmpfs", str(folder), "--remount-ro", str(folder)]

    @contextlib.contextmanager
    def start(self, words: Sequence[str], job: SandboxCommand) -> Iterator[Running]:
        limits = job.limits
        # /tmp comes first, or it would cover a Python that lives in /tmp. All that is writable has a size.
        scratch = ["--size", str(limits.folder_bytes), "--tmpfs"]
        command = [*self._launch, *scratch, "/tmp", *self._view, *scratch, job.folder, "--proc", "/proc"]
        command += ["--dev", "/dev", "--size", "64000000", "--tmpfs", "/dev/shm", "--remount-ro", "/dev"]
        command += ["--remount-ro", "/", "--chdir", "/", "--", "prlimit"]
        command += [f"--nproc={limits.processes}", f"--data={limits.memory_bytes}", "--", *words]
        variables = {"PATH": f"{LIBRARIES}/bin:{_PATH}", "PYTHONPATH": f"{LIBRARIES}/lib", **job.variables}
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, 0, stdin=pipe, stdout=pipe, stderr=pipe, cwd="/", env=variables, start_new_session=True
            )
        except OSError as error:
            raise SandboxFailed(str(error)) from None
        with process:
            running = _Process(process, limits.memory_bytes)
            try:
                yield running
            finally:
                running.kill()


def _not_as_root(program: str, shown: dict[str, Path]) -> tuple[list[str], dict[str, Path]]:
    """Root under another name would still own the machine's files and ignore the limit on processes.

    So another user starts the sandbox, from a view in which what it needs is within reach even if that is under /root.
    """
    staged = {inside: Path(f"/tmp/{number}") for number, inside in enumerate(shown)}
    words = [program, "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", "/tmp"]
    for inside, source in shown.items():
        words += ["--ro-bind", str(source), str(staged[inside])]
    words += ["--ro-bind", program, "/tmp/bwrap", "--cap-add", "ALL", "--"]
    words += ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups", "--inh-caps=-all", "/tmp/bwrap"]
    return words, staged


class _Process:
    def __init__(self, process: "subprocess.Popen[bytes]", memory_bytes: int) -> None:
        self._process, self._memory_bytes = process, memory_bytes

    def send(self, data: bytes) -> None:
        assert self._process.stdin
        rest = memoryview(data)
        while rest:
            rest = rest[self._process.stdin.write(rest) :]

    def chunks(self) -> Iterator[tuple[int, bytes]]:
        with selectors.DefaultSelector() as selector:
            for stream, pipe in ((REPLY, self._process.stdout), (ERRORS, self._process.stderr)):
                assert pipe
                selector.register(pipe, selectors.EVENT_READ, stream)
            while selector.get_map():
                for key, _ in selector.select():
                    if chunk := os.read(key.fd, 1 << 16):
                        yield key.data, chunk
                    else:
                        selector.unregister(key.fileobj)

    def is_over_memory(self) -> bool:
        """Without a cgroup the kernel limits each process, but not their sum."""
        used = 0
        with contextlib.suppress(psutil.Error):
            for each in psutil.Process(self._process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    used += each.memory_info().rss
        return used > self._memory_bytes

    def kill(self) -> None:
        if self._process.returncode is None:  # until it is reaped, its number is no one else's
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

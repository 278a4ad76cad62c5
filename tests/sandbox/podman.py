"""Podman stands in for a Docker engine here. It has the same API, and a socket and images that are the tests' own."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

HOME = Path(os.environ.get("ODYSSEY_TEST_PODMAN") or Path.home() / ".cache/pytest-odyssey/podman")
BASE = "docker.io/library/debian:12-slim"

# crun fails on hybrid cgroups. A build uses the machine's network, so that no bridge or firewall rule is added to it.
_CONTAINERS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "{home}/state"
"""
_STORAGE = """
[storage]
driver = "overlay"
graphroot = "{home}/images"
runroot = "{home}/run"
"""


def settings():
    """The environment in which `podman` uses the tests' store."""
    HOME.mkdir(parents=True, exist_ok=True)
    files = {"CONTAINERS_CONF": _CONTAINERS, "CONTAINERS_STORAGE_CONF": _STORAGE}
    for name, text in files.items():
        if not (HOME / name).exists():
            (HOME / name).write_text(text.format(home=HOME))
    return os.environ | {name: str(HOME / name) for name in files}


def has_base():
    return subprocess.run(["podman", "image", "exists", BASE], env=settings()).returncode == 0


@contextmanager
def serving(**variables):
    """Gives the value for DOCKER_HOST."""
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:
        socket = Path(folder, "socket")
        command = ["podman", "system", "service", "--time=0", f"unix://{socket}"]
        with subprocess.Popen(command, env=settings() | variables, cwd=folder) as service:
            try:
                while not socket.exists():
                    assert service.poll() is None, "podman did not start"
                    time.sleep(0.05)
                yield f"unix://{socket}"
            finally:
                service.terminate()

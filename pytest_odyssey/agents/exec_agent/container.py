"""`--odyssey-exec-image`: the program of an `exec:` agent in a container, where it has its tools and little else."""

import os
import posixpath
import socket
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.isolation.sandbox.choice import tried
from pytest_odyssey.isolation.sandbox.containers import Containers
from pytest_odyssey.isolation.sandbox.job import Limits, SandboxCommand, SandboxFailed, run
from pytest_odyssey.isolation.sandbox.tree import Tree

FOLDER = "/work"
CONFIG = f"{FOLDER}/.mcp-odyssey.json"
USAGE = "/usage.json"
_MAX_COPIED_BYTES = 200_000_000
_LIMITS = Limits(
    seconds=2 * 10**6,  # past any --agent-timeout, which ends the agent's process, and so the container
    memory_bytes=4_000_000_000,
    processes=1024,
    output_bytes=sys.maxsize,
    folder_bytes=1_000_000_000,
)
_CHECK = 'command -v -- "$1" >/dev/null || exit 10; : <>"/dev/tcp/127.0.0.1/$2" || exit 11'


def named_files(words: Sequence[str]) -> Tree:
    """The files in or below this folder that the command names. They keep their paths, so the words stay as typed."""
    values = (word.partition("=")[2] if word.startswith("-") else word for word in words)
    paths = {posixpath.normpath(value) for value in values if "." in value or "/" in value}
    found = sorted(path for path in paths if not path.startswith(("/", "../")) and os.path.isfile(path))  # noqa: PTH113
    try:
        if sum(Path(path).stat().st_size for path in found) > _MAX_COPIED_BYTES:
            raise OdysseyError(f"--agent exec: its files are over {_MAX_COPIED_BYTES:,} bytes; put them in the image")
        files = {path: Path(path).read_bytes() for path in found}
    except OSError as error:
        raise OdysseyError(f"--agent exec: {error.filename} cannot be read: {error.strerror}") from None
    return Tree(files, executable={path for path in found if os.access(path, os.X_OK)})


def check(image: str, words: Sequence[str]) -> None:
    """What would otherwise fail every episode as though it were the agent's fault."""
    containers = Containers(image, online=True)
    tried(containers, f"a container of {image}")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        asked = ["bash", "-c", _CHECK, "bash", words[0], str(listener.getsockname()[1])]
        try:
            status = run(
                containers, SandboxCommand(asked, FOLDER, named_files(words), limits=_LIMITS, returns_tree=False)
            ).status
        except SandboxFailed as failure:
            raise OdysseyError(f"a container of {image} does not start: {failure}") from None
    if status == 10:
        raise OdysseyError(f"--agent exec: the image {image} has no program {words[0]} that user 65534 may run")
    if status != 0:
        raise OdysseyError(
            "--agent exec: a container cannot reach this machine's loopback, where the tools are served; "
            "the engine must run on this machine, with host networking"
        )


@cache
def _containers(image: str, usage: Path) -> Containers:
    return Containers(image, online=True, shared={USAGE: usage})


def run_contained(
    image: str, words: Sequence[str], variables: Mapping[str, str], *, task: Path, config: Path, usage: Path
) -> tuple[int, str, bytes]:
    """The exit status, the end of the error output, and the output. `usage` is shared, to outlast a timeout."""
    usage.touch()
    usage.chmod(0o666)
    tree = named_files(words)
    tree.files[posixpath.basename(CONFIG)] = config.read_bytes()
    job = SandboxCommand(
        words, FOLDER, tree, task.read_bytes(), {"HOME": "/tmp", **variables}, _LIMITS, returns_tree=False
    )
    try:
        outcome = run(_containers(image, usage), job, sys.stderr.buffer.write)
    except (SandboxFailed, OdysseyError) as failure:
        raise InfrastructureError(f"the agent's container did not start: {failure}") from None
    if outcome.status is None:  # a program cannot end process 1, and is the first to go when memory runs out
        raise InfrastructureError(f"the agent's container was ended from outside\n{outcome.errors[-2000:]}".strip())
    return outcome.status, outcome.errors.strip()[-2000:], outcome.output

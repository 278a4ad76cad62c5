"""With `--odyssey-exec-image`, an `exec:` agent's program runs in a container, with its tools and little else."""

import os
import posixpath
import socketserver
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pytest_odyssey.agents.exec_agent.socket_owner import Connection, user_on_linux
from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.isolation.sandbox.choice import check_starts
from pytest_odyssey.isolation.sandbox.containers import Containers
from pytest_odyssey.isolation.sandbox.job import USER, Limits, SandboxCommand, SandboxFailed, run
from pytest_odyssey.isolation.sandbox.tree import Tree

# These paths are inside the container.
WORK_FOLDER = "/work"
CONFIG_PATH = f"{WORK_FOLDER}/.mcp-odyssey.json"
USAGE_PATH = "/usage.json"

_MAX_COPIED_BYTES = 200_000_000
_QUOTED_ERROR_CHARACTERS = 2000
_LIMITS = Limits(
    seconds=2_000_000,  # in effect no limit: --agent-timeout ends the agent's process, and the container with it
    memory_bytes=4_000_000_000,
    processes=1024,
    output_bytes=sys.maxsize,
    folder_bytes=1_000_000_000,
)

# The script looks for the program, and then connects to a port on this machine and prints what it is sent.
# These are its exit statuses.
_NO_PROGRAM = 10
_NO_LOOPBACK = 11
_CHECK_SCRIPT = f"""
program=$1 port=$2
command -v -- "$program" >/dev/null || exit {_NO_PROGRAM}
{{ read -r line; echo "$line"; }} <"/dev/tcp/127.0.0.1/$port" || exit {_NO_LOOPBACK}
"""


class _TellUser(socketserver.StreamRequestHandler):
    """This sends a caller the id of its user on this machine, or an empty line if that is unknown."""

    def handle(self) -> None:
        user = user_on_linux(Connection(self.client_address, self.connection.getsockname()))
        self.wfile.write(b"\n" if user is None else b"%d\n" % user)


def check_image(image: str, argv: Sequence[str]) -> int | None:
    """Raise OdysseyError unless a container of the image starts, has the program and can reach the tools.

    Any such problem would otherwise fail every episode, as though it were the agent's fault.

    On Linux, return the user from whom the container's connections come. A rootless engine gives it an id of its own.
    """
    containers = Containers(image, online=True)
    check_starts(containers, f"a container of {image}")
    program = argv[0]
    with socketserver.TCPServer(("127.0.0.1", 0), _TellUser) as listener:
        port = listener.server_address[1]
        check = SandboxCommand(
            ["bash", "-c", _CHECK_SCRIPT, "bash", program, str(port)],
            folder=WORK_FOLDER,
            tree=named_files(argv),
            limits=_LIMITS,
            returns_tree=False,
        )
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            result = run(containers, check)
        except SandboxFailed as failure:
            raise OdysseyError(f"a container of {image} does not start: {failure}") from None
        finally:
            listener.shutdown()
    if result.status == _NO_PROGRAM:
        raise OdysseyError(f"--agent exec: the image {image} has no program {program} that user {USER} may run")
    if result.status != 0:
        raise OdysseyError(
            "--agent exec: a container cannot reach this machine's loopback, where the tools are served; "
            "the engine must run on this machine, with host networking"
        )
    return int(result.output) if result.output.strip() else None


def run_in_container(
    image: str, argv: Sequence[str], variables: Mapping[str, str], *, task: Path, config: Path, usage: Path
) -> tuple[int, str, bytes]:
    """Run the program in a new container. Return its exit status, the end of its error output, and its output."""
    # The usage file is mounted and not copied, so that it outlasts a timeout. The container's user must write to it.
    usage.touch()
    usage.chmod(0o666)
    tree = named_files(argv)
    tree.files[posixpath.basename(CONFIG_PATH)] = config.read_bytes()
    command = SandboxCommand(
        argv,
        folder=WORK_FOLDER,
        tree=tree,
        stdin=task.read_bytes(),
        variables={"HOME": "/tmp", **variables},
        limits=_LIMITS,
        returns_tree=False,
    )
    try:
        result = run(_containers(image, usage), command, on_errors=sys.stderr.buffer.write)
    except (SandboxFailed, OdysseyError) as failure:
        raise InfrastructureError(f"the agent's container did not start: {failure}") from None

    # No status means that the container's first process died. That is not the program's doing: it cannot kill that
    # process, and is itself killed first when memory runs out.
    if result.status is None:
        errors = result.errors[-_QUOTED_ERROR_CHARACTERS:]
        raise InfrastructureError(f"the agent's container was ended from outside\n{errors}".strip())
    return result.status, result.errors.strip()[-_QUOTED_ERROR_CHARACTERS:], result.output


@cache
def _containers(image: str, usage: Path) -> Containers:
    return Containers(image, online=True, shared={USAGE_PATH: usage})


def named_files(argv: Sequence[str]) -> Tree:
    """Read the files in or below the current folder that the command names, to copy them into the container.

    They keep their relative paths, so the command runs as it was typed.
    """
    paths = _named_paths(argv)
    try:
        if sum(Path(path).stat().st_size for path in paths) > _MAX_COPIED_BYTES:
            raise OdysseyError(f"--agent exec: its files are over {_MAX_COPIED_BYTES:,} bytes; put them in the image")
        files = {path: Path(path).read_bytes() for path in paths}
    except OSError as error:
        raise OdysseyError(f"--agent exec: {error.filename} cannot be read: {error.strerror}") from None
    return Tree(files, executable={path for path in paths if os.access(path, os.X_OK)})


def _named_paths(argv: Sequence[str]) -> list[str]:
    paths = set()
    for word in argv:
        value = word
        if word.startswith("-"):  # as in --config=agent.toml
            _, _, value = word.partition("=")
        if "." not in value and "/" not in value:  # a bare `run` or `test` is a subcommand
            continue
        path = posixpath.normpath(value)
        is_outside = path.startswith(("/", "../"))
        if not is_outside and os.path.isfile(path):  # noqa: PTH113 - Path's own raises for a word that is too long
            paths.add(path)
    return sorted(paths)

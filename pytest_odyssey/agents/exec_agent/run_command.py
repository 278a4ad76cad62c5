"""This half of `--agent exec:COMMAND` runs in the agent's process, and starts the program for each episode.

The program reads the task from its standard input, calls the tools over MCP, and prints its answer.
"""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from functools import cache, partial
from pathlib import Path
from typing import IO

from pytest_odyssey.agents.blame import printed_fault
from pytest_odyssey.agents.exec_agent import caller_check
from pytest_odyssey.agents.exec_agent.driver import USAGE_FILE, files_folder
from pytest_odyssey.agents.exec_agent.start_folder import start_folder
from pytest_odyssey.agents.mcp_http import Loopback
from pytest_odyssey.agents.mcp_tools import SERVER_NAME, EpisodeTools, server_for
from pytest_odyssey.agents.wording import prompt
from pytest_odyssey.core.episode import MAX_CALL_CHARACTERS, Episode
from pytest_odyssey.core.errors import InfrastructureError, OdysseyError

_TEMPORARY_FAILURE = 75
"""With this exit status, EX_TEMPFAIL, a program says that its provider was down."""
_MAX_OUTPUT_BYTES = 4 * MAX_CALL_CHARACTERS  # a character takes up to four bytes
_QUOTED_OUTPUT_CHARACTERS = 1000
_QUOTED_ERROR_CHARACTERS = 2000
_KEPT_ERROR_CHUNKS = 20
_CHUNK_BYTES = 65536


class CommandFailed(Exception):
    """The agent's program failed, and nothing shows that its provider is to blame."""


@cache
def _loopback() -> Loopback:
    return Loopback()


def run_command(
    episode: Episode,
    odyssey_argv: str,
    odyssey_folder: str,
    odyssey_image: str,
    odyssey_check_port: str,
    **variables: str,
) -> str | None:
    """Run the program for one episode, and return what it printed.

    `ExecDriver` supplies the `odyssey_` arguments. The rest are the user's `--agent-arg`, which become environment
    variables of the program.
    """
    folder = files_folder(Path(odyssey_folder), episode.task_id, episode.trial)
    task_file = folder / "task.txt"
    config_file = folder / "mcp.json"
    usage_file = folder / USAGE_FILE
    task_file.write_text(prompt(episode) + "\n", encoding="utf-8")

    # The program is told where the config file and the usage file are. In a container, they have other paths.
    config_path = str(config_file)
    usage_path = str(usage_file)
    if odyssey_image:
        from pytest_odyssey.agents.exec_agent import container

        config_path = container.CONFIG_PATH
        usage_path = container.USAGE_PATH

    admits = partial(caller_check.ask, int(odyssey_check_port)) if odyssey_check_port else None
    with _loopback().serving(server_for(EpisodeTools(episode)), admits) as url:
        config_file.write_text(json.dumps({"mcpServers": {SERVER_NAME: {"type": "http", "url": url}}}))

        def fill_placeholders(text: str) -> str:
            return text.replace("{mcp_url}", url).replace("{mcp_config}", config_path)

        argv = [fill_placeholders(word) for word in json.loads(odyssey_argv)]
        variables = {name: fill_placeholders(value) for name, value in variables.items()}
        variables |= {"ODYSSEY_MCP_URL": url, "ODYSSEY_MCP_CONFIG": config_path, "ODYSSEY_USAGE_FILE": usage_path}
        if odyssey_image:
            status, errors, output = container.run_in_container(
                odyssey_image, argv, _bypass_proxy(variables), task=task_file, config=config_file, usage=usage_file
            )
        else:
            status, errors, output = _run_locally(argv, _bypass_proxy(os.environ | variables), task_file)

    answer = _decode(output)
    if status != 0:
        raise _failure(status, errors, answer)
    return answer or None


def _decode(output: bytes) -> str:
    """Decode a program's output as a text file, whatever its byte order mark and line endings."""
    with io.TextIOWrapper(io.BytesIO(output), encoding="utf-8-sig", errors="replace") as text:
        return text.read(MAX_CALL_CHARACTERS).strip()


def _failure(status: int, errors: str, output: str) -> Exception:
    """Return the exception for a program that failed. Its class says whose fault that is."""
    output = output[-_QUOTED_OUTPUT_CHARACTERS:]
    how_it_ended = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
    report = "\n".join(part for part in (f"the command {how_it_ended}", errors, output) if part)
    fault = printed_fault(output) or printed_fault(errors)
    if fault and fault.stops_run:  # such as a refused key, which every later episode would meet too
        return OdysseyError(f"{fault.value}: {report}")
    if fault or status == _TEMPORARY_FAILURE:
        return InfrastructureError(report)
    return CommandFailed(report)


def _bypass_proxy(environment: dict[str, str]) -> dict[str, str]:
    """Add the loopback to `no_proxy` if a proxy is set, since the proxy could not reach the tools there."""
    if not any(name.lower() in ("http_proxy", "all_proxy") for name in environment):
        return environment
    no_proxy = environment.get("no_proxy") or environment.get("NO_PROXY")
    if not no_proxy:
        no_proxy = "127.0.0.1"
    elif no_proxy != "*":
        no_proxy += ",127.0.0.1"
    return environment | {"no_proxy": no_proxy, "NO_PROXY": no_proxy}


def _run_locally(argv: list[str], environment: dict[str, str], task_file: Path) -> tuple[int, str, bytes]:
    """Run the program on this machine. Return its exit status, the end of its error output, and its output."""
    answer_file = task_file.with_name("answer.txt")
    folder = start_folder(argv, task_file.parent)
    # These are files and not pipes: the program may leave its input unread, and its children may hold its output open.
    with task_file.open("rb") as stdin, answer_file.open("wb") as stdout:
        try:
            program = subprocess.Popen(
                argv,
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment | {"PWD": str(folder)},
                process_group=None if sys.platform == "win32" else 0,
            )
        except OSError as error:
            problem = f"{argv[0]} cannot be started: {error.strerror}"
            raise OdysseyError(f"--agent exec: {problem}; is its #! line right?") from None
        status, errors = _wait_for(program)
    with answer_file.open("rb") as answer:
        return status, errors, answer.read(_MAX_OUTPUT_BYTES)


def _wait_for(program: "subprocess.Popen[bytes]") -> tuple[int, str]:
    """Wait for the program and kill its children. Return its exit status and the end of its error output."""
    last_chunks: deque[bytes] = deque(maxlen=_KEPT_ERROR_CHUNKS)
    forwarder = threading.Thread(target=_forward_errors, args=[program.stderr, last_chunks], daemon=True)
    forwarder.start()
    status = program.wait()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(program.pid, signal.SIGKILL)
    forwarder.join(timeout=1)  # a child that left the process group may still hold the pipe
    errors = b"".join(last_chunks.copy()).decode(errors="replace").strip()
    return status, errors[-_QUOTED_ERROR_CHARACTERS:]


def _forward_errors(pipe: IO[bytes], last_chunks: deque[bytes]) -> None:
    """Copy the program's error output to ours as it comes, so that the test shows it even after a timeout."""
    with pipe:
        while chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
            last_chunks.append(chunk)
            sys.stderr.buffer.write(chunk)

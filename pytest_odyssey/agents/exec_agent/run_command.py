"""Starting the program of `--agent exec:COMMAND` for one episode, with the episode's tools served to it over MCP."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from functools import cache
from pathlib import Path
from typing import IO

from pytest_odyssey.agents.blame import printed_fault
from pytest_odyssey.agents.exec_agent.driver import USAGE_FILE, folder_of
from pytest_odyssey.agents.exec_agent.start_folder import start_folder
from pytest_odyssey.agents.mcp_http import Loopback
from pytest_odyssey.agents.mcp_tools import NAME, EpisodeTools, server_for
from pytest_odyssey.agents.wording import prompt
from pytest_odyssey.core.episode import MAX_CALL_CHARACTERS, Episode
from pytest_odyssey.core.errors import InfrastructureError, OdysseyError

_TEMPORARY_FAILURE = 75  # EX_TEMPFAIL


class CommandFailed(Exception):
    pass


@cache
def _loopback() -> Loopback:
    return Loopback()


def run_command(
    episode: Episode, odyssey_words: str, odyssey_folder: str, odyssey_image: str, **variables: str
) -> str | None:
    folder = folder_of(Path(odyssey_folder), episode.task_id, episode.trial)
    config, task, usage = (folder / name for name in ("mcp.json", "task.txt", USAGE_FILE))
    task.write_text(prompt(episode) + "\n", encoding="utf-8")
    config_seen, usage_seen = str(config), str(usage)
    if odyssey_image:
        from pytest_odyssey.agents.exec_agent import container

        config_seen, usage_seen = container.CONFIG, container.USAGE
    with _loopback().serving(server_for(EpisodeTools(episode))) as url:
        config.write_text(json.dumps({"mcpServers": {NAME: {"type": "http", "url": url}}}))

        def filled(text: str) -> str:
            return text.replace("{mcp_url}", url).replace("{mcp_config}", config_seen)

        words = [filled(word) for word in json.loads(odyssey_words)]
        variables = {name: filled(value) for name, value in variables.items()}
        variables |= {"ODYSSEY_MCP_URL": url, "ODYSSEY_MCP_CONFIG": config_seen, "ODYSSEY_USAGE_FILE": usage_seen}
        if odyssey_image:
            status, errors, printed = container.run_contained(
                odyssey_image, words, _unproxied(variables), task=task, config=config, usage=usage
            )
        else:
            status, errors, printed = _run_here(words, _unproxied(os.environ | variables), task)
    with io.TextIOWrapper(io.BytesIO(printed), "utf-8-sig", "replace") as text:
        output = text.read(MAX_CALL_CHARACTERS).strip()
    if status == 0:
        return output or None
    ended = f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
    said = "\n".join(filter(None, [f"the command {ended}", errors, output[-1000:]]))
    fault = printed_fault(output[-1000:]) or printed_fault(errors)
    if fault and fault.stops_run:
        raise OdysseyError(f"{fault.value}: {said}")
    raise (InfrastructureError if fault or status == _TEMPORARY_FAILURE else CommandFailed)(said)


def _unproxied(environment: dict[str, str]) -> dict[str, str]:
    """A proxy has another loopback."""
    if not any(name.lower() in ("http_proxy", "all_proxy") for name in environment):
        return environment
    listed = environment.get("no_proxy") or environment.get("NO_PROXY")
    direct = "*" if listed == "*" else ",".join(filter(None, [listed, "127.0.0.1"]))
    return environment | {"no_proxy": direct, "NO_PROXY": direct}


def _run_here(words: list[str], environment: dict[str, str], task: Path) -> tuple[int, str, bytes]:
    answer, folder = task.with_name("answer.txt"), start_folder(words, task.parent)
    # Files, not pipes: the program may leave its input unread, and its children may hold its output open.
    with task.open("rb") as given, answer.open("wb") as taken:
        status, errors = _run(words, given, taken, folder, environment | {"PWD": str(folder)})
    with answer.open("rb") as file:
        return status, errors, file.read(4 * MAX_CALL_CHARACTERS)


def _run(
    words: list[str], given: IO[bytes], taken: IO[bytes], folder: Path, environment: dict[str, str]
) -> tuple[int, str]:
    """The exit status, and the end of the error output."""
    group = None if sys.platform == "win32" else 0
    try:
        program = subprocess.Popen(
            words, stdin=given, stdout=taken, stderr=subprocess.PIPE, cwd=folder, env=environment, process_group=group
        )
    except OSError as error:
        raise OdysseyError(
            f"--agent exec: {words[0]} cannot be started: {error.strerror}; is its #! line right?"
        ) from None
    tail: deque[bytes] = deque(maxlen=20)
    reader = threading.Thread(target=_pass_on, args=[program.stderr, tail], daemon=True)
    reader.start()
    status = program.wait()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(program.pid, signal.SIGKILL)
    reader.join(1)
    return status, b"".join(tail.copy()).decode(errors="replace").strip()[-2000:]


def _pass_on(errors: IO[bytes], tail: deque[bytes]) -> None:
    """As it comes, so that it is among the test's output even after a timeout."""
    with errors:
        while chunk := os.read(errors.fileno(), 65536):
            tail.append(chunk)
            sys.stderr.buffer.write(chunk)

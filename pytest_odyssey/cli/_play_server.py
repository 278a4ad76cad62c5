"""Runs the server process that holds a played episode between commands. It ends at the verdict, or when left idle.

`odyssey play SUITE/NAME` starts it with the episode's folder as its argument. It reads the task and the options from
standard input, writes its first reply to standard output, and takes every later command over a socket.
"""

import contextlib
import os
import pickle
import secrets
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

from pytest_odyssey import catalog
from pytest_odyssey.cli import _play_address as address
from pytest_odyssey.cli._play_commands import PlayCommands
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.runner.started_episode import StartedEpisode

_CONNECTION_TIMEOUT_SECONDS = 10
_EXIT_SIGTERM = 143  # 128 plus the signal's number, as a shell reports it


def main() -> None:
    folder = Path(sys.argv[1])
    pipe_to_starter = _take_standard_output()
    # Exiting by an exception lets the cleanup run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_EXIT_SIGTERM))

    with contextlib.ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        token = address.announce(folder, listener)
        tempfile.tempdir = tempfile.mkdtemp(dir=folder)  # so that the environment's files go when the folder does

        task_id, options, idle_seconds = pickle.load(sys.stdin.buffer)
        try:
            episode = StartedEpisode(catalog.find_task(task_id, options), replace(options, agent="play"))
            cleanup.enter_context(episode)
            commands = PlayCommands(episode, folder, episode_id=folder.name.removeprefix(address.PREFIX))
        except Exception as error:
            cleanup.close()
            address.send(pipe_to_starter, _error_reply(error))
            return
        with pipe_to_starter:
            address.send(pipe_to_starter, commands.opening())

        listener.settimeout(idle_seconds)
        with contextlib.suppress(TimeoutError):
            while not commands.over:
                connection, _ = listener.accept()
                _answer(connection, token, commands, cleanup.close)


def _take_standard_output() -> IO[bytes]:
    """Return a private copy of standard output, and send whatever else is printed to standard error."""
    private_copy = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return private_copy


def _answer(connection: socket.socket, token: str, commands: PlayCommands, clean_up: Callable[[], None]) -> None:
    """Answer one request. A connection that is silent, garbled or without the token is just closed."""
    connection.settimeout(_CONNECTION_TIMEOUT_SECONDS)
    with contextlib.suppress(OSError, ValueError), connection, connection.makefile("rwb") as stream:
        request = address.receive(stream)
        if not isinstance(request, dict):
            return
        if not secrets.compare_digest(str(request.get("token")).encode(), token.encode()):
            return
        try:
            reply = commands.run(request["words"], request["piped"])
        except Exception as error:
            reply = _error_reply(error)
        if commands.over:
            clean_up()  # before the reply, so that nothing is left once the last command returns
        address.send(stream, reply)


def _error_reply(error: Exception) -> Json:
    """Return a reply that the waiting command shows as its error. An unexpected error brings its traceback."""
    if isinstance(error, OdysseyError):
        return {"mistake": str(error)}
    return {"mistake": "".join(traceback.format_exception(error))}


if __name__ == "__main__":
    main()

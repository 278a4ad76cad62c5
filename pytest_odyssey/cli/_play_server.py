"""The process that holds a played episode between commands. It ends at the verdict, or when it is left idle."""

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
from typing import IO, Any

from pytest_odyssey import catalog
from pytest_odyssey.cli import _play_address as address
from pytest_odyssey.cli._play_commands import PlayCommands
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.runner.started_episode import StartedEpisode

_SECONDS_TO_SPEAK = 10


def main() -> None:
    folder = Path(sys.argv[1])
    starter = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with contextlib.ExitStack() as tidy:
        tidy.callback(shutil.rmtree, folder, ignore_errors=True)
        listener = tidy.enter_context(socket.create_server(("127.0.0.1", 0)))
        token = address.announce(folder, listener)
        tempfile.tempdir = tempfile.mkdtemp(dir=folder)  # so that a sweep of the folder takes the world's files too
        task, options, idle = pickle.load(sys.stdin.buffer)
        try:
            episode = StartedEpisode(catalog.find_task(task, options), replace(options, agent="play"))
            tidy.enter_context(episode)
            commands = PlayCommands(episode, folder, folder.name.removeprefix(address.PREFIX))
        except Exception as error:
            tidy.close()
            address.send(starter, _mistake(error))
            return
        with starter:
            address.send(starter, commands.opening())
        listener.settimeout(idle)
        with contextlib.suppress(TimeoutError):
            while not commands.over:
                _answer(listener.accept()[0], token, commands, tidy.close)


def _answer(connection: socket.socket, token: str, commands: PlayCommands, tidy: Callable[[], None]) -> None:
    connection.settimeout(_SECONDS_TO_SPEAK)
    stream: IO[bytes] | Any = connection.makefile("rwb")
    with contextlib.suppress(OSError, ValueError), connection, stream:
        request = address.receive(stream)
        if not (
            isinstance(request, dict) and secrets.compare_digest(str(request.get("token")).encode(), token.encode())
        ):
            return
        try:
            reply = commands.run(request["words"], request["piped"])
        except Exception as error:
            reply = _mistake(error)
        if commands.over:
            tidy()  # before the reply, so that nothing is left once the last command returns
        address.send(stream, reply)


def _mistake(error: Exception) -> Json:
    return {"mistake": str(error) if isinstance(error, OdysseyError) else "".join(traceback.format_exception(error))}


if __name__ == "__main__":
    main()

"""Where the process that holds a played episode is found: a private folder, named after the episode's id."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import tempfile
import time
from pathlib import Path
from typing import IO

import psutil

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json

PREFIX = "odyssey-play-"
_ADDRESS = "address.json"
_SECONDS_TO_START = 600


def new_folder() -> Path:
    while True:
        with contextlib.suppress(FileExistsError):
            folder = Path(tempfile.gettempdir(), PREFIX + secrets.token_hex(3))
            folder.mkdir(mode=0o700)
            return folder


def announce(folder: Path, listener: socket.socket) -> str:
    """Returns the token that a request must carry."""
    token = secrets.token_hex(16)
    address = {"pid": os.getpid(), "port": listener.getsockname()[1], "token": token}
    (folder / "draft").write_text(json.dumps(address))
    (folder / "draft").replace(folder / _ADDRESS)
    return token


def sweep() -> None:
    """Remove the folders of episodes whose process was killed before it could."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):
            has_started = (folder / _ADDRESS).exists() or time.time() - folder.stat().st_mtime > _SECONDS_TO_START
            if has_started and not _address(folder):
                shutil.rmtree(folder)


def ask(episode: str, request: Json) -> Json:
    reply = None
    if episode.isalnum() and (address := _address(Path(tempfile.gettempdir(), PREFIX + episode))):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", address["port"])) as connection,
            connection.makefile("rwb") as stream,
        ):
            send(stream, request | {"token": address["token"]})  # type: ignore[arg-type]
            reply = receive(stream)  # type: ignore[arg-type]
    if reply is None:
        raise OdysseyError(
            f"there is no episode {episode!r}: it may have finished, or been left idle for too long. "
            "`odyssey play SUITE/NAME` starts one"
        )
    return reply


def send(stream: IO[bytes], message: Json) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Json | None:
    line = stream.readline()
    return json.loads(line) if line.endswith(b"\n") else None


def _address(folder: Path) -> Json | None:
    """None unless its process is alive. The command line tells it from another that has come by the same pid."""
    try:
        address: Json = json.loads((folder / _ADDRESS).read_bytes())
        return address if any(word.endswith(folder.name) for word in psutil.Process(address["pid"]).cmdline()) else None
    except (OSError, psutil.Error):
        return None

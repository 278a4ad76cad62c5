"""Lets an `odyssey play ID ...` command find and talk to the server process that holds its episode.

The server keeps a private temporary folder, named after the episode's id. A file in it gives the port to connect to,
and the token that a request must carry. A request and its reply are each one line of JSON.
"""

import contextlib
import json
import os
import secrets
import shutil
import socket
import tempfile
import time
from io import BufferedIOBase
from pathlib import Path
from typing import IO

import psutil

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json

PREFIX = "odyssey-play-"
_ADDRESS_FILE = "address.json"
_SECONDS_TO_START = 600

Stream = IO[bytes] | BufferedIOBase


def new_folder() -> Path:
    """Create the folder of a new episode. Its name is `PREFIX` and the episode's id."""
    while True:
        folder = Path(tempfile.gettempdir(), PREFIX + secrets.token_hex(3))
        with contextlib.suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            return folder


def announce(folder: Path, listener: socket.socket) -> str:
    """Write this server's address into the folder, and return the token that a request must carry."""
    token = secrets.token_hex(16)
    _, port = listener.getsockname()
    draft = folder / "draft"  # so that no command reads half an address
    draft.write_text(json.dumps({"pid": os.getpid(), "port": port, "token": token}))
    draft.replace(folder / _ADDRESS_FILE)
    return token


def remove_abandoned_folders() -> None:
    """Remove the folders of servers that were killed before they could do so."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):
            age = time.time() - folder.stat().st_mtime
            is_starting = not (folder / _ADDRESS_FILE).exists() and age <= _SECONDS_TO_START
            if not is_starting and not _live_address(folder):
                shutil.rmtree(folder)


def ask(episode_id: str, request: Json) -> Json:
    """Send a request to the episode's server and return its reply. Raises OdysseyError if there is no such server."""
    reply = None
    if episode_id.isalnum():  # anything else could lead to another folder
        address = _live_address(Path(tempfile.gettempdir(), PREFIX + episode_id))
        if address:
            reply = _exchange(address, request)
    if reply is None:
        raise OdysseyError(
            f"there is no episode {episode_id!r}: it may have finished, or been left idle for too long. "
            "`odyssey play SUITE/NAME` starts one"
        )
    return reply


def _exchange(address: Json, request: Json) -> Json | None:
    try:
        with (
            socket.create_connection(("127.0.0.1", address["port"])) as connection,
            connection.makefile("rwb") as stream,
        ):
            send(stream, request | {"token": address["token"]})
            return receive(stream)
    except OSError:
        return None


def send(stream: Stream, message: Json) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: Stream) -> Json | None:
    """Read one message. None if the other side closed the stream before it had sent a whole one."""
    line = stream.readline()
    return json.loads(line) if line.endswith(b"\n") else None


def _live_address(folder: Path) -> Json | None:
    """Return the address in the folder, or None unless its server is still running."""
    try:
        address: Json = json.loads((folder / _ADDRESS_FILE).read_bytes())
        command_line = psutil.Process(address["pid"]).cmdline()
    except (OSError, psutil.Error):
        return None
    # Another process may have been given the same pid since.
    is_our_server = any(word.endswith(folder.name) for word in command_line)
    return address if is_our_server else None

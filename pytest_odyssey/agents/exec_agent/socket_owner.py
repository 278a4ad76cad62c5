"""This module asks the system who opened a TCP connection from this machine to a port on its loopback."""

import contextlib
import socket
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

Address = tuple[str, int]
"""An IPv4 address and a port."""

_LINUX_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


@dataclass(frozen=True)
class Connection:
    """A connection is known by its two ends."""

    client: Address
    server: Address


def user_on_linux(connection: Connection) -> int | None:
    """Return the id of the user who owns the client's socket, or None if it is closed or this is not Linux."""
    if sys.platform != "linux":
        return None
    # A table changes while it is read, which can hide a row. So look again before saying that there is none.
    for table in (*_LINUX_TABLES, *_LINUX_TABLES):
        if not table.exists():  # IPv6 may be turned off
            continue
        _heading, *rows = table.read_text(encoding="ascii").splitlines()
        for row in rows:
            _, local, remote, _, _, _, _, user, _, inode, *_ = row.split()
            # A closed socket stays listed for a while, with no inode, and as root's whoever had it.
            if inode != "0" and Connection(_read_address(local), _read_address(remote)) == connection:
                return int(user)
    return None


def is_held_by_our_user(connection: Connection) -> bool:
    """Say whether one of this user's processes holds the client's socket. This is slower, but needs no Linux."""
    our_name = psutil.Process().username()
    for process in reversed(list(psutil.process_iter(["username"]))):  # the agent's program is among the newest
        if process.info["username"] != our_name:
            continue
        with contextlib.suppress(psutil.Error):
            for held in process.net_connections("tcp"):
                if held.raddr and Connection(_address(*held.laddr), _address(*held.raddr)) == connection:
                    return True
    return False


def _read_address(text: str) -> Address:
    """Read `HOST:PORT` in hexadecimal. The host is written as 32-bit numbers, in the machine's byte order."""
    host, port = text.split(":")
    numbers = struct.iter_unpack("!I", bytes.fromhex(host))
    packed = b"".join(struct.pack("=I", number) for (number,) in numbers)
    family = socket.AF_INET if len(packed) == 4 else socket.AF_INET6
    return _address(socket.inet_ntop(family, packed), int(port, 16))


def _address(host: str, port: int) -> Address:
    """Return the address as the server sees it. Java, for one, reaches IPv4 addresses through an IPv6 socket."""
    return host.removeprefix("::ffff:"), port

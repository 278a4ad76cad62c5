"""Any user can read a command line, so where `{mcp_url}` stands on one, the tools also check who is calling.

The check runs in the pytest worker, and the agent's process asks it about each request. That process cannot tell for
itself: once it is confined, root and a container's user look to it just like a stranger.
"""

import contextlib
import json
import os
import socket
import socketserver
import sys
import threading

import psutil

from pytest_odyssey.agents.exec_agent.socket_owner import Address, Connection, is_held_by_our_user, user_on_linux

_ROOT = 0
_YES = b"y"
_NO = b"n"
_MAX_QUESTION_BYTES = 200
_POLL_SECONDS = 0.05
"""How soon the server notices that it is to stop."""


class CallerCheck(socketserver.ThreadingTCPServer):
    """This server says whether a connection may use the tools. Its answers are no secret, so anyone may ask."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Question)
        self.port = self.server_address[1]
        self.container_user: int | None = None
        """The id that the user of the agent's container has on this machine."""
        threading.Thread(target=self.serve_forever, args=[_POLL_SECONDS], daemon=True).start()

    def admits(self, connection: Connection) -> bool:
        """Say whether the caller is this user, root, or a user as whom the agent runs."""
        if sys.platform != "linux":
            return is_held_by_our_user(connection)
        user = user_on_linux(connection)
        if user is None:
            return False
        return user in (os.geteuid(), _ROOT, self.container_user) or user in _users_of_our_descendants()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Question(socketserver.StreamRequestHandler):
    server: CallerCheck

    def handle(self) -> None:
        try:
            client, server = json.loads(self.rfile.readline(_MAX_QUESTION_BYTES))
            connection = Connection(tuple(client), tuple(server))
        except (ValueError, TypeError):  # not from `ask`
            return
        self.wfile.write(_YES if self.server.admits(connection) else _NO)


def ask(port: int, client: Address, server: Address) -> bool:
    """Ask the `CallerCheck` at this port whether the connection from `client` to `server` may use the tools."""
    with socket.create_connection(("127.0.0.1", port)) as check:
        check.sendall(json.dumps([client, server]).encode() + b"\n")
        return check.recv(1) == _YES


def _users_of_our_descendants() -> set[int]:
    """Return the users as whom the processes that we started run, as after `sudo -u`."""
    users = set()
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            users.add(process.uids().effective)
    return users

"""This module serves MCP over streamable HTTP, on the loopback only, with a secret address for each episode."""

import contextlib
import secrets
import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

_TOKEN_BYTES = 24


class Loopback:
    """One HTTP listener serves many episodes, since starting and stopping one takes longer than a short episode."""

    def __init__(self, port: int = 0) -> None:
        listener = socket.create_server(("127.0.0.1", port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        _, bound_port = listener.getsockname()
        self._origin = f"http://127.0.0.1:{bound_port}"
        self._servers_by_path: dict[str, Server[Any]] = {}
        config = uvicorn.Config(
            self._handle_request,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_keep_alive=3600,  # a call sent just as an idle connection is closed would be lost
        )
        threading.Thread(target=uvicorn.Server(config).run, kwargs={"sockets": [listener]}, daemon=True).start()

    @contextlib.contextmanager
    def serving(self, server: Server[Any]) -> Iterator[str]:
        """Serve an MCP server during the block, and yield its URL."""
        # The token is in the URL, since not every client can be told to send a header. It is shaped like an API key,
        # so that it is redacted from the stored results, as keys are, if the agent repeats it.
        path = f"/sk-{secrets.token_hex(_TOKEN_BYTES)}/mcp"
        self._servers_by_path[path] = server
        try:
            yield self._origin + path
        finally:
            del self._servers_by_path[path]

    async def _handle_request(self, scope: Any, receive: Any, send: Any) -> None:
        """Answer one HTTP request, as an ASGI application."""
        server = self._server_at(scope["path"])
        if server is None:
            await _refuse(send, HTTPStatus.NOT_FOUND)
        elif scope["method"] != "POST":  # this status tells a client that there is no stream of notifications
            await _refuse(send, HTTPStatus.METHOD_NOT_ALLOWED)
        else:
            sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
            async with sessions.run():
                await sessions.handle_request(scope, receive, send)

    def _server_at(self, requested_path: str) -> Server[Any] | None:
        """Look a path up by comparisons in constant time, since it is a secret."""
        requested = requested_path.rstrip("/").encode(errors="replace")
        for path, server in self._servers_by_path.copy().items():  # another thread may change the original
            if secrets.compare_digest(path.encode(), requested):
                return server
        return None


async def _refuse(send: Any, status: HTTPStatus) -> None:
    await send({"type": "http.response.start", "status": status.value, "headers": [(b"allow", b"POST")]})
    await send({"type": "http.response.body"})

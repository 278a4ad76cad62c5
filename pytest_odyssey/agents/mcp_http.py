"""This module serves MCP over streamable HTTP, on the loopback only, with a secret address for each episode."""

import asyncio
import contextlib
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

_TOKEN_BYTES = 24
_NOT_ADMITTED = (
    "This caller is not the user who runs pytest. Other users can read {mcp_url} on a command line, so they are "
    "refused. If the agent must run as another user, take {mcp_url} out of its command and read ODYSSEY_MCP_URL."
)

Admits = Callable[[tuple[str, int], tuple[str, int]], bool]
"""Says whether a connection may be served, given the client's address and the server's."""


@dataclass(frozen=True)
class _Route:
    server: Server[Any]
    admits: Admits | None


class Loopback:
    """One HTTP listener serves many episodes, since starting and stopping one takes longer than a short episode."""

    def __init__(self, port: int = 0) -> None:
        listener = socket.create_server(("127.0.0.1", port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
        _, bound_port = listener.getsockname()
        self._origin = f"http://127.0.0.1:{bound_port}"
        self._routes_by_path: dict[str, _Route] = {}
        config = uvicorn.Config(
            self._handle_request,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,  # or a client could name another's address as its own
            timeout_keep_alive=3600,  # a call sent just as an idle connection is closed would be lost
        )
        threading.Thread(target=uvicorn.Server(config).run, kwargs={"sockets": [listener]}, daemon=True).start()

    @contextlib.contextmanager
    def serving(self, server: Server[Any], admits: Admits | None = None) -> Iterator[str]:
        """Serve an MCP server during the block, and yield its URL. Without `admits`, knowing the URL is enough."""
        # The token is in the URL, since not every client can be told to send a header. It is shaped like an API key,
        # so that it is redacted from the stored results, as keys are, if the agent repeats it.
        path = f"/sk-{secrets.token_hex(_TOKEN_BYTES)}/mcp"
        self._routes_by_path[path] = _Route(server, admits)
        try:
            yield self._origin + path
        finally:
            del self._routes_by_path[path]

    async def _handle_request(self, scope: Any, receive: Any, send: Any) -> None:
        """Answer one HTTP request, as an ASGI application."""
        route = self._route_at(scope["path"])
        if route is None:
            await _refuse(send, HTTPStatus.NOT_FOUND)
        elif route.admits and not await asyncio.to_thread(route.admits, scope["client"], scope["server"]):
            await _refuse(send, HTTPStatus.FORBIDDEN, _NOT_ADMITTED)
        elif scope["method"] != "POST":  # this status tells a client that there is no stream of notifications
            await _refuse(send, HTTPStatus.METHOD_NOT_ALLOWED)
        else:
            sessions = StreamableHTTPSessionManager(route.server, json_response=True, stateless=True)
            async with sessions.run():
                await sessions.handle_request(scope, receive, send)

    def _route_at(self, requested_path: str) -> _Route | None:
        """Look a path up by comparisons in constant time, since it is a secret."""
        requested = requested_path.rstrip("/").encode(errors="replace")
        for path, route in self._routes_by_path.copy().items():  # another thread may change the original
            if secrets.compare_digest(path.encode(), requested):
                return route
        return None


async def _refuse(send: Any, status: HTTPStatus, reason: str = "") -> None:
    await send({"type": "http.response.start", "status": status.value, "headers": [(b"allow", b"POST")]})
    await send({"type": "http.response.body", "body": reason.encode()})

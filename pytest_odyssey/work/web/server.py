"""This module serves one service desk on a loopback port, and only to a browser that holds its key."""

import secrets
import socket
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from werkzeug import Request, Response
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.web.application import application
from pytest_odyssey.work.web.responses import DESK

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


class _SilentHandler(WSGIRequestHandler):
    """This handles requests without logging each to stderr."""

    disable_nagle_algorithm = True  # or small responses would wait for an acknowledgement

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


class Server:
    """A server runs on a thread of its own from the moment that it is made, until `close`.

    An agent's browser uses it as its proxy. It forwards nothing, so no request can go anywhere else.
    """

    def __init__(self, desk: DeskState, front: "WSGIApplication | None" = None, port: int = 0) -> None:
        """Start serving, by default on any free port. `front` answers in place of the usual application."""
        self._desk = desk
        self._app = front or application()
        self._closed = False
        with socket.create_server(("127.0.0.1", port)) as listener:  # werkzeug would exit if the port were taken
            self.port: int = listener.getsockname()[1]
            self._server = ThreadedWSGIServer("127.0.0.1", self.port, self._admit, _SilentHandler, fd=listener.fileno())
        self.address = f"http://127.0.0.1:{self.port}"
        self.cookie = f"desk-{self.port}"  # the name has the port, since a host's cookies go to all its ports
        self.key = secrets.token_urlsafe(16)
        self._thread = threading.Thread(target=self._serve, name="odyssey-desk", daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            # A connection wakes the thread at once, where `shutdown` would wait for its next poll.
            socket.create_connection(("127.0.0.1", self.port)).close()
            self._thread.join()
            self._server.server_close()

    def _serve(self) -> None:
        while not self._closed:
            self._server.handle_request()

    def _admit(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        """Pass on a request that has the key in its cookie, and refuse any other."""
        request = Request(environ, shallow=True)
        if self._is_key(request.args.get("key", "")):  # the address that `odyssey serve` prints hands out the cookie
            redirect = Response(status=303, headers={"Location": "/console"})
            redirect.set_cookie(self.cookie, self.key, httponly=True, samesite="Lax")
            return redirect(environ, start)
        if self._is_key(request.cookies.get(self.cookie, "")):
            return self._app(environ | {DESK: self._desk}, start)
        return Response("This service desk belongs to another browser.", 403)(environ, start)

    def _is_key(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self.key.encode())

"""One desk on a loopback port, open only to a browser that holds its key."""

import secrets
import socket
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from werkzeug import Request, Response
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from pytest_odyssey.work.desk import DeskState
from pytest_odyssey.work.web.application import application
from pytest_odyssey.work.web.visit import DESK

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


class Server:
    """An agent's browser uses it as its proxy, so that no request can go anywhere else. It forwards nothing."""

    def __init__(self, desk: DeskState, front: "WSGIApplication | None" = None, port: int = 0) -> None:
        """`front` answers in the application's place, and may pass requests on to it."""
        self._desk, self._front, self._closed = desk, front or application(), False
        with socket.create_server(("127.0.0.1", port)) as listener:  # werkzeug would exit if the port were taken
            self.port: int = listener.getsockname()[1]
            self._server = ThreadedWSGIServer("127.0.0.1", self.port, self._admit, _Quiet, fd=listener.fileno())
        self.address = f"http://127.0.0.1:{self.port}"
        self.cookie = f"desk-{self.port}"  # cookies do not tell ports apart
        self.key = secrets.token_urlsafe(16)
        self._thread = threading.Thread(target=self._serve, name="odyssey-desk", daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            socket.create_connection(("127.0.0.1", self.port)).close()  # wakes it, where `shutdown` would poll
            self._thread.join()
            self._server.server_close()

    def _serve(self) -> None:
        while not self._closed:
            self._server.handle_request()

    def _admit(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        request = Request(environ, shallow=True)
        if self._is_key(request.args.get("key", "")):  # the printed address, however often it is opened
            entry = Response(status=303, headers={"Location": "/console"})
            entry.set_cookie(self.cookie, self.key, httponly=True, samesite="Lax")
            return entry(environ, start)
        if self._is_key(request.cookies.get(self.cookie, "")):
            return self._front(environ | {DESK: self._desk}, start)
        return Response("This service desk belongs to another browser.", 403)(environ, start)

    def _is_key(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self.key.encode())

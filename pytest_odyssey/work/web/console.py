"""The console is a panel beside the application, for a person who does a task. Only `odyssey serve` has it."""

import threading
from collections.abc import Iterable
from http import HTTPStatus
from typing import TYPE_CHECKING, Protocol

import flask

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.work.web.application import CONTENT_SECURITY_POLICY, MAX_REQUEST_BYTES, application
from pytest_odyssey.work.web.responses import current_desk

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment


class Examiner(Protocol):
    """An examiner times and grades a person's attempt. The console's buttons call its methods."""

    answer: str
    """What is in the console's box now."""

    def begin(self) -> tuple[str, str]:
        """Start the clock, unless it runs. Return the instruction and the address of the page to show."""

    def validate(self) -> bool:
        """Return whether the task is solved, which ends it."""

    def refuse(self) -> bool:
        """Report the task as infeasible, which ends it, and return whether that solved it.

        The reason is `answer`. If `report_infeasible` would refuse it, this raises ActionError and ends nothing.
        """

    def give_up(self) -> bool:
        """End the task as it stands, and return whether it is solved all the same."""


class Console:
    """This WSGI application serves the console under /console, and passes all else on to the service desk."""

    def __init__(self, examiner: Examiner) -> None:
        self.over = threading.Event()
        """Set once the last reply has been sent."""
        self._examiner = examiner
        self._lock = threading.Lock()
        self._ended = False
        self._app = flask.Flask(__name__, static_folder=None)
        self._app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        self._app.get("/console")(self._page)
        self._app.post("/console/<any(type, validate, refuse, stop):action>")(self._act)

    def __call__(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith("/console"):
            return self._app(environ, start)
        return application()(environ, start)

    def close(self) -> None:
        """Wait for a press that is being handled, and take no further one."""
        with self._lock:
            self._ended = True

    def _page(self) -> flask.Response:
        with self._lock:
            if self._ended:
                flask.abort(HTTPStatus.GONE)
            instruction, address = self._examiner.begin()
        page = flask.render_template(
            "console.html",
            instruction=instruction,
            address=address,
            answer=self._examiner.answer,
            theme=current_desk().theme,
        )
        headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY, "Cache-Control": "no-store"}
        return flask.Response(page, headers=headers)

    def _act(self, action: str) -> flask.Response:
        """Handle a button, or with "type" a change to the answer box. Each request carries the box's text."""
        with self._lock:
            if self._ended:
                flask.abort(HTTPStatus.GONE)
            self._examiner.begin()
            self._examiner.answer = flask.request.form.get("answer", "")
            if action == "type":
                return flask.jsonify(solved=False, over=False)
            buttons = {
                "validate": self._examiner.validate,
                "refuse": self._examiner.refuse,
                "stop": self._examiner.give_up,
            }
            try:
                solved = buttons[action]()
            except ActionError as refusal:
                return flask.jsonify(solved=False, over=False, problem=str(refusal))
            self._ended = solved or action != "validate"  # only after a failed Validate may they go on
            reply = flask.jsonify(solved=solved, over=self._ended)
            if self._ended:
                reply.call_on_close(self.over.set)
            return reply

"""The console beside the application, for a person who sits a task. Only `odyssey serve` has these routes."""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import flask

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.work.web.application import POLICY, application
from pytest_odyssey.work.web.visit import desk

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIEnvironment


class Examiner(Protocol):
    answer: str
    """What is in the console's box now."""

    def begin(self) -> tuple[str, str]:
        """Start the clock, unless it runs. Return the instruction and the address of the page to show."""

    def validate(self) -> bool:
        """Return whether the task is solved, which ends it."""

    def refuse(self) -> bool:
        """Report the task as infeasible, which ends it, and return whether that solved it.

        Raises ActionError, and ends nothing, for a reason that an agent's call would be refused for.
        """

    def give_up(self) -> bool:
        """End the task as it stands, and return whether it is solved all the same."""


class Console:
    def __init__(self, examiner: Examiner) -> None:
        self.over = threading.Event()
        """Set once the last reply has been sent."""
        self._examiner = examiner
        self._turn = threading.Lock()
        self._ended = False
        self._app = flask.Flask(__name__, static_folder=None)
        self._app.config["MAX_CONTENT_LENGTH"] = 200_000
        self._app.get("/console")(self._page)
        self._app.post("/console/<any(type, validate, refuse, stop):action>")(self._act)

    def __call__(self, environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        return (self._app if environ["PATH_INFO"].startswith("/console") else application())(environ, start)

    def close(self) -> None:
        """Wait for a press that is being handled, and take no further one."""
        with self._turn:
            self._ended = True

    def _page(self) -> flask.Response:
        with self._turn:
            if self._ended:
                flask.abort(410)
            instruction, address = self._examiner.begin()
        page = flask.render_template(
            "console.html", instruction=instruction, address=address, answer=self._examiner.answer, theme=desk().theme
        )
        return flask.Response(page, headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-store"})

    def _act(self, action: str) -> flask.Response:
        with self._turn:
            if self._ended:
                flask.abort(410)
            self._examiner.begin()
            self._examiner.answer = flask.request.form.get("answer", "")
            if action == "type":
                return flask.jsonify(solved=False, over=False)
            judges = {
                "validate": self._examiner.validate,
                "refuse": self._examiner.refuse,
                "stop": self._examiner.give_up,
            }
            try:
                solved = judges[action]()
            except ActionError as refusal:
                return flask.jsonify(solved=False, over=False, problem=str(refusal))
            self._ended = solved or action != "validate"
            reply = flask.jsonify(solved=solved, over=self._ended)
            if self._ended:
                reply.call_on_close(self.over.set)
            return reply

"""Every view uses these functions to find the desk that a request is for, and to make its response."""

from collections.abc import Mapping
from typing import Any

import flask

from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import TableSchema, tables
from pytest_odyssey.work.desk_state import DeskState

DESK = "odyssey.desk"
"""The key of the WSGI environment under which the server passes its desk to the application."""
ID = "<int(max=999999999999):id>"
"""The part of a route that takes an id. SQLite raises on a number that is too large for it."""


def current_desk() -> DeskState:
    state: DeskState = flask.request.environ[DESK]
    return state


def table_or_404(name: str) -> TableSchema:
    if name not in tables():
        flask.abort(404)
    return tables()[name]


def row_or_404(table: str, id: int) -> Row:
    row = current_desk().database.row(table, id)
    if row is None:
        flask.abort(404)
    return row


def acting_user_name() -> str:
    desk = current_desk()
    return desk.database.name("user", desk.activity.acting_as)


def render_page(template: str, title: str, address: str | None = None, listed: str | None = None, **values: Any) -> str:
    """Render a page, and have the desk note the visit.

    It is noted under the request's path, unless another `address` is given. For a list, `listed` is its table.
    """
    desk = current_desk()
    visit = desk.visit(address or flask.request.path, listed)
    notice = desk.notice
    desk.notice = ""  # it is shown once
    return flask.render_template(
        template,
        title=title,
        visit=visit,
        notice=notice,
        theme=desk.theme,
        me=acting_user_name(),
        impersonating=desk.activity.acting_as != desk.user,
        **values,
    )


def accept_post(address: str, notice: str = "") -> flask.Response:
    """Answer a form that was saved, with the page to go to and a notice to show there.

    Forms are posted by script, and answered in JSON, so that no page in the browser's history is the result of a post.
    """
    current_desk().notice = notice
    return flask.jsonify(go=address)


def refuse_post(problems: Mapping[str, str]) -> flask.Response:
    """Answer a form that was not saved, with a message for each field at fault. The name "" is the whole form."""
    return flask.jsonify(problems=list(problems.items()))

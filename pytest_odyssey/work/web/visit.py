"""What every view needs: whose desk the request is for, and how a page or a reply is made."""

from collections.abc import Mapping
from typing import Any, NoReturn

import flask

from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.schema import TableSchema, tables
from pytest_odyssey.work.desk import DeskState

DESK = "odyssey.desk"
ID = "<int(max=999999999999):id>"
"""The part of a route that takes an id. SQLite raises on a number that is too large for it."""


def desk() -> DeskState:
    found: DeskState = flask.request.environ[DESK]
    return found


def table_named(name: str) -> TableSchema:
    return tables().get(name) or missing()


def record(table: str, id: int) -> Row:
    return desk().database.row(table, id) or missing()


def missing() -> NoReturn:
    flask.abort(404)


def my_name() -> str:
    return desk().database.name("user", desk().activity.acting_as)


def page(template: str, title: str, address: str | None = None, listed: str | None = None, **values: Any) -> str:
    """The desk remembers it as served, under `address` if that is given. `listed` is the table of a list."""
    here = desk()
    visit = here.visit(address or flask.request.path, listed)
    notice, here.notice = here.notice, ""
    impersonating = here.activity.acting_as != here.user
    shell = {"title": title, "theme": here.theme, "me": my_name(), "impersonating": impersonating, "notice": notice}
    return flask.render_template(template, visit=visit, **shell, **values)


def go(address: str, notice: str = "") -> flask.Response:
    """Forms are posted by script, so that no page in the history is the result of a post."""
    desk().notice = notice
    return flask.jsonify(go=address)


def refuse(problems: Mapping[str, str]) -> flask.Response:
    """By the name of the field."""
    return flask.jsonify(problems=list(problems.items()))

"""This module puts the Flask application together. It also serves the home page, the menus and the error pages."""

from functools import cache
from typing import Any

import flask
import jinja2
from werkzeug.exceptions import HTTPException

from pytest_odyssey.work.data.entry import FORMATS, Invalid
from pytest_odyssey.work.data.menu import list_address, modules
from pytest_odyssey.work.data.query import Query
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.web import catalog, forms, knowledge, lists, reports
from pytest_odyssey.work.web.responses import (
    accept_post,
    acting_user_name,
    current_desk,
    refuse_post,
    render_page,
    table_or_404,
)

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'"
)
MAX_REQUEST_BYTES = 200_000
_MOST_SUGGESTIONS = 8
_MOST_URGENT_INCIDENTS = 6
_URGENT_INCIDENTS = "where=priority:is:1 - Critical&where=state:is:New&sort=-created"
_TILES = {
    "Open incidents": ("incident", "where=state:is:New&or=state:is:In Progress&or=state:is:On Hold"),
    "Critical incidents": ("incident", "where=priority:is:1 - Critical&where=state:is_not:Closed"),
    "Problems in analysis": ("problem", "where=state:is:Assess&or=state:is:Root Cause Analysis"),
    "Changes to authorize": ("change_request", "where=state:is:Authorize&sort=planned_start"),
}
"""The counts on the home page: for each label, the table and the query."""

# The shell is what surrounds the other views: the home page, the menus and the error pages.
shell = flask.Blueprint("shell", __name__)


@cache
def application() -> flask.Flask:
    """Return the application. One serves all episodes of a process, so that its templates are compiled once."""
    app = flask.Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, SEND_FILE_MAX_AGE_DEFAULT=3600)
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(tables=tables(), formats=FORMATS)
    app.jinja_env.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    for blueprint in (shell, lists.routes, forms.routes, catalog.routes, knowledge.routes, reports.routes):
        app.register_blueprint(blueprint)
    return app


@shell.get("/")
def home() -> str:
    desk = current_desk()
    tiles = []
    for label, (table, query_text) in _TILES.items():
        query = Query.parse(tables()[table], query_text)
        count = len(query.select(desk.database, tables()[table]))
        tiles.append((label, count, list_address(table, query)))

    my_work = desk.database.rows("private_task", assigned_to=desk.activity.acting_as)
    incidents = tables()["incident"]
    columns = ["number", "short_description", "caller"]
    urgent = Query.parse(incidents, _URGENT_INCIDENTS).select(desk.database, incidents, columns)
    return render_page(
        "home.html", "Home", tiles=tiles, work=my_work, urgent=urgent[:_MOST_URGENT_INCIDENTS], today=desk.today
    )


@shell.get("/menu")
def menu() -> str:
    return _rendered_menu()


@shell.get("/suggest/<table>")
def suggest(table: str) -> flask.Response:
    """Return the records whose names contain the typed text. The earlier it comes in a name, the better."""
    typed = flask.request.args.get("text", "").strip().casefold()
    matches = []
    for id, name in current_desk().database.names(table_or_404(table).name).items():
        position = name.casefold().find(typed)
        if position >= 0:
            matches.append((position, name, id))
    best = sorted(matches)[:_MOST_SUGGESTIONS]
    return flask.jsonify([{"id": id, "name": name} for _, name, id in best])


@shell.post("/retraced")
def retraced() -> tuple[str, int]:
    """Take a page's report that it was reached by Back or Forward, which its own request does not show."""
    form = flask.request.form
    current_desk().retrace(form.get("left", default=-1, type=int), form.get("reached", default=-1, type=int))
    return "", 204


@shell.post("/impersonate")
def impersonate() -> flask.Response:
    try:
        current_desk().activity.acting_as = forms.id_from_dialog("user", "User")
    except Invalid as problem:
        return refuse_post({"user": str(problem)})
    return accept_post("/", f"You are now signed in as {acting_user_name()}.")


@shell.post("/impersonate/end")
def end_impersonation() -> flask.Response:
    current_desk().activity.acting_as = current_desk().user
    return accept_post("/", f"You are {acting_user_name()} again.")


@shell.app_errorhandler(Invalid)
def invalid_address(problem: Invalid) -> tuple[str, int]:
    return render_page(
        "error.html", "This list cannot be shown", f"/error{flask.request.path}", message=str(problem)
    ), 400


@shell.app_errorhandler(HTTPException)
def failure(error: HTTPException) -> flask.Response | tuple[str, int]:
    messages = {404: "There is no such page or record.", 413: "That is too much text for one form."}
    message = messages.get(error.code or 500, f"{error.name}.")
    if flask.request.method == "POST":
        return refuse_post({"": message})
    return render_page("error.html", error.name, "/error", message=message), error.code or 500


@shell.after_app_request
def add_headers(response: flask.Response) -> flask.Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers.setdefault("Cache-Control", "no-store")
    return response


@cache
def _rendered_menu() -> str:
    tree: dict[str, Any] = {}
    for module in modules():
        *parents, name = module.path
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = module.address
    return flask.render_template("menu.html", tree=tree)

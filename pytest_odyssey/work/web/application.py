"""The Flask application, with the home page and the shell around every page."""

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
from pytest_odyssey.work.web.visit import desk, go, my_name, page, refuse, table_named

POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'"
)
_SUGGESTIONS = 8
_TILES = {
    "Open incidents": ("incident", "where=state:is:New&or=state:is:In Progress&or=state:is:On Hold"),
    "Critical incidents": ("incident", "where=priority:is:1 - Critical&where=state:is_not:Closed"),
    "Problems in analysis": ("problem", "where=state:is:Assess&or=state:is:Root Cause Analysis"),
    "Changes to authorize": ("change_request", "where=state:is:Authorize&sort=planned_start"),
}
shell = flask.Blueprint("shell", __name__)


@cache
def application() -> flask.Flask:
    """One serves all episodes of a process, so that templates are compiled once."""
    app = flask.Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=200_000, SEND_FILE_MAX_AGE_DEFAULT=3600)
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(tables=tables(), formats=FORMATS)
    app.jinja_env.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    for part in (shell, lists.routes, forms.routes, catalog.routes, knowledge.routes, reports.routes):
        app.register_blueprint(part)
    return app


@shell.get("/")
def home() -> str:
    tiles = []
    for label, (name, text) in _TILES.items():
        query = Query.parse(tables()[name], text)
        tiles.append((label, len(query.select(desk().database, tables()[name])), list_address(name, query)))
    work = desk().database.rows("private_task", assigned_to=desk().activity.acting_as)
    newest = Query.parse(tables()["incident"], "where=priority:is:1 - Critical&where=state:is:New&sort=-created")
    urgent = newest.select(desk().database, tables()["incident"], ["number", "short_description", "caller"])[:6]
    return page("home.html", "Home", tiles=tiles, work=work, urgent=urgent, today=desk().now[:10])


@shell.get("/menu")
def menu() -> str:
    return _menu()


@shell.get("/suggest/<name>")
def suggest(name: str) -> flask.Response:
    typed = flask.request.args.get("text", "").strip().casefold()
    names = desk().database.names(table_named(name).name)
    found = sorted((each.casefold().find(typed), each, id) for id, each in names.items() if typed in each.casefold())
    return flask.jsonify([{"id": id, "name": each} for _, each, id in found[:_SUGGESTIONS]])


@shell.post("/retraced")
def retraced() -> tuple[str, int]:
    """A page says that it was reached by Back or Forward, which its request does not show."""
    form = flask.request.form
    desk().retrace(form.get("left", -1, int), form.get("reached", -1, int))
    return "", 204


@shell.post("/impersonate")
def impersonate() -> flask.Response:
    try:
        desk().activity.acting_as = forms.picked("user", "User")
    except Invalid as problem:
        return refuse({"user": str(problem)})
    return go("/", f"You are now signed in as {my_name()}.")


@shell.post("/impersonate/end")
def end_impersonation() -> flask.Response:
    desk().activity.acting_as = desk().user
    return go("/", f"You are {my_name()} again.")


@shell.app_errorhandler(Invalid)
def invalid_address(problem: Invalid) -> tuple[str, int]:
    return page("error.html", "This list cannot be shown", f"/error{flask.request.path}", message=str(problem)), 400


@shell.app_errorhandler(HTTPException)
def failure(error: HTTPException) -> flask.Response | tuple[str, int]:
    known = {404: "There is no such page or record.", 413: "That is too much text for one form."}
    message = known.get(error.code or 500, f"{error.name}.")
    if flask.request.method == "POST":
        return refuse({"": message})
    return page("error.html", error.name, "/error", message=message), error.code or 500


@shell.after_app_request
def guard(response: flask.Response) -> flask.Response:
    response.headers["Content-Security-Policy"] = POLICY
    response.headers.setdefault("Cache-Control", "no-store")
    return response


@cache
def _menu() -> str:
    tree: dict[str, Any] = {}
    for module in modules():
        branch = tree
        for name in module.path[:-1]:
            branch = branch.setdefault(name, {})
        branch[module.path[-1]] = module.address
    return flask.render_template("menu.html", tree=tree)

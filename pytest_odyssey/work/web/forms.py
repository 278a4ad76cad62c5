"""Forms: showing, creating, changing and deleting one record."""

from collections.abc import Sequence

import flask
from werkzeug import Response

from pytest_odyssey.work.data import entry
from pytest_odyssey.work.data.database import Stored
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema, tables
from pytest_odyssey.work.web.visit import ID, desk, go, page, record, refuse, table_named

routes = flask.Blueprint("forms", __name__)


@routes.get("/form/<name>/new")
def new(name: str) -> str:
    table = _writable(table_named(name))
    shown = dict.fromkeys(table.fields, "") | entry.show(desk().database, table, _blank(table))
    return _form(table, f"New {table.label}", None, shown, {})


@routes.get(f"/form/<name>/{ID}")
def show(name: str, id: int) -> str | Response:
    table = table_named(name)
    for part in tables().values():
        if part.storage == name != part.name and desk().database.row(part.name, id):
            return flask.redirect(f"{part.page}{id}")
    shown = record(name, id)
    return _form(table, f"{table.label} {shown[table.shown_as]}", id, shown, desk().database.stored(name, id) or {})


@routes.post("/form/<name>/new")
def create(name: str) -> flask.Response:
    table, database = _writable(table_named(name)), desk().database
    entered, problems = entry.enter(database, table, _blank(table), flask.request.form)
    if problems:
        return refuse(problems)
    return go(f"/list/{name}", f"{table.label} {database.name(name, database.insert(name, entered))} was created.")


@routes.post(f"/form/<name>/{ID}")
def update(name: str, id: int) -> flask.Response:
    table, database = _writable(table_named(name)), desk().database
    record(name, id)
    entered, problems = entry.enter(database, table, database.stored(name, id) or {}, flask.request.form, id)
    if problems:
        return refuse(problems)
    database.update(name, id, entered)
    return go(f"/list/{name}", f"{table.label} {database.name(name, id)} was updated.")


@routes.post(f"/form/<name>/{ID}/delete")
def delete(name: str, id: int) -> flask.Response:
    return remove(table_named(name), [record(table_named(name).name, id)["id"]])


@routes.post(f"/form/problem/{ID}/duplicate")
def mark_duplicate(id: int) -> flask.Response:
    number = record("problem", id)["number"]
    try:
        original = picked("problem", "Duplicate of")
    except entry.Invalid as problem:
        return refuse({"problem": str(problem)})
    if original == id:
        return refuse({"problem": "A problem cannot be a duplicate of itself."})
    desk().database.update("problem", id, {"duplicate_of": original, "state": "Closed", "resolution_code": "Duplicate"})
    return go(f"/form/problem/{id}", f"Problem {number} was marked as a duplicate and closed.")


def picked(table: str, label: str) -> int:
    """The record named in a dialog's one field, which is called after its table."""
    return entry.referred(desk().database, Field(table, label, "reference", to=table), flask.request.form)


def remove(table: TableSchema, ids: Sequence[int]) -> flask.Response:
    here = desk()
    if not ids:
        return refuse({"": "Select at least one row first."})
    if _writable(table).name == "user" and {here.user, here.activity.acting_as} & set(ids):
        return refuse({"": "You cannot delete the user that you are signed in as."})
    for id in ids:
        here.database.delete(table.name, id)
    return go(f"/list/{table.name}", f"{len(ids)} {'record was' if len(ids) == 1 else 'records were'} deleted.")


def _writable(table: TableSchema) -> TableSchema:
    if table.locked:
        flask.abort(403)
    return table


def _blank(table: TableSchema) -> Stored:
    return entry.blank(desk().database, table, desk().activity.acting_as, desk().now)


def _form(table: TableSchema, title: str, id: int | None, shown: Shown, stored: Stored) -> str:
    rules = {
        name: {
            "follows": each.follows,
            "choices": each.choices_for,
            "shown": each.shown_if,
            "required": each.required_if,
        }
        for name, each in table.fields.items()
        if each.follows or each.shown_if or each.required_if
    }
    # An order is a request with its items, and can be withdrawn from the form of either.
    request_id, lines = None, []
    if table.name == "request" and id:
        request_id, lines = id, desk().database.rows("requested_item", request=id)
    elif table.name == "requested_item":
        request_id = stored.get("request")
    return page(
        "form.html",
        title,
        table=table,
        id=id,
        shown=shown,
        stored=stored,
        rules=rules,
        request_id=request_id,
        lines=lines,
    )

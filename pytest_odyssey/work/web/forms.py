"""These views are a record's form, through which it is shown, created, changed and deleted."""

from collections.abc import Sequence

import flask
from werkzeug import Response

from pytest_odyssey.work.data import entry
from pytest_odyssey.work.data.database import Stored
from pytest_odyssey.work.data.schema import Field, Shown, TableSchema, tables
from pytest_odyssey.work.web.responses import (
    ID,
    accept_post,
    current_desk,
    refuse_post,
    render_page,
    row_or_404,
    table_or_404,
)

routes = flask.Blueprint("forms", __name__)


@routes.get("/form/<name>/new")
def new(name: str) -> str:
    table = _writable_table(name)
    shown = dict.fromkeys(table.fields, "") | entry.show(current_desk().database, table, _blank(table))
    return _render_form(table, f"New {table.label}", id=None, shown=shown, stored={})


@routes.get(f"/form/<name>/{ID}")
def show(name: str, id: int) -> str | Response:
    table = table_or_404(name)
    database = current_desk().database
    # An asset that is hardware is shown on the form for hardware.
    for other in tables().values():
        is_part_of_table = other.storage == name and other.name != name
        if is_part_of_table and database.row(other.name, id):
            return flask.redirect(f"{other.page}{id}")
    row = row_or_404(name, id)
    return _render_form(table, f"{table.label} {row[table.shown_as]}", id, row, database.stored(name, id) or {})


@routes.post("/form/<name>/new")
def create(name: str) -> flask.Response:
    table = _writable_table(name)
    database = current_desk().database
    record, problems = entry.enter(database, table, _blank(table), flask.request.form)
    if problems:
        return refuse_post(problems)
    id = database.insert(name, record)
    return accept_post(f"/list/{name}", f"{table.label} {database.name(name, id)} was created.")


@routes.post(f"/form/<name>/{ID}")
def update(name: str, id: int) -> flask.Response:
    table = _writable_table(name)
    database = current_desk().database
    row_or_404(name, id)
    record, problems = entry.enter(database, table, database.stored(name, id) or {}, flask.request.form, id)
    if problems:
        return refuse_post(problems)
    database.update(name, id, record)
    return accept_post(f"/list/{name}", f"{table.label} {database.name(name, id)} was updated.")


@routes.post(f"/form/<name>/{ID}/delete")
def delete(name: str, id: int) -> flask.Response:
    table = table_or_404(name)
    row_or_404(name, id)
    return delete_records(table, [id])


@routes.post(f"/form/problem/{ID}/duplicate")
def mark_duplicate(id: int) -> flask.Response:
    number = row_or_404("problem", id)["number"]
    try:
        original = id_from_dialog("problem", "Duplicate of")
    except entry.Invalid as problem:
        # The key names the dialog's field, which is called after the table of problems.
        return refuse_post({"problem": str(problem)})
    if original == id:
        return refuse_post({"problem": "A problem cannot be a duplicate of itself."})
    closed = {"duplicate_of": original, "state": "Closed", "resolution_code": "Duplicate"}
    current_desk().database.update("problem", id, closed)
    return accept_post(f"/form/problem/{id}", f"Problem {number} was marked as a duplicate and closed.")


def id_from_dialog(table: str, label: str) -> int:
    """Return the id of the record that a posted dialog names, or raise Invalid. Its one field has the table's name."""
    field = Field(name=table, label=label, kind="reference", to=table)
    return entry.referenced_id(current_desk().database, field, flask.request.form)


def delete_records(table: TableSchema, ids: Sequence[int]) -> flask.Response:
    """Delete these records, whether a form or a list asked for it, and return the response."""
    desk = current_desk()
    if not ids:
        return refuse_post({"": "Select at least one row first."})
    if table.locked:
        flask.abort(403)
    if table.name == "user" and (desk.user in ids or desk.activity.acting_as in ids):
        return refuse_post({"": "You cannot delete the user that you are signed in as."})
    for id in ids:
        desk.database.delete(table.name, id)
    notice = "1 record was deleted." if len(ids) == 1 else f"{len(ids)} records were deleted."
    return accept_post(f"/list/{table.name}", notice)


def _writable_table(name: str) -> TableSchema:
    table = table_or_404(name)
    if table.locked:
        flask.abort(403)
    return table


def _blank(table: TableSchema) -> Stored:
    desk = current_desk()
    return entry.blank(desk.database, table, desk.activity.acting_as, desk.now)


def _render_form(table: TableSchema, title: str, id: int | None, shown: Shown, stored: Stored) -> str:
    # An order is a request with its items, and can be withdrawn from the form of either.
    request_id = None
    requested_items = []
    if table.name == "request" and id:
        request_id = id
        requested_items = current_desk().database.rows("requested_item", request=id)
    elif table.name == "requested_item":
        request_id = stored.get("request")
    return render_page(
        "form.html",
        title,
        table=table,
        id=id,
        shown=shown,
        stored=stored,
        rules=_dependencies(table),
        request_id=request_id,
        lines=requested_items,
    )


def _dependencies(table: TableSchema) -> dict[str, object]:
    """Return how each field depends on others, which form.js applies as the form is filled in."""
    rules: dict[str, object] = {}
    for name, field in table.fields.items():
        if field.follows or field.shown_if or field.required_if:
            rules[name] = {
                "follows": field.follows,
                "choices": field.choices_for,
                "shown": field.shown_if,
                "required": field.required_if,
            }
    return rules

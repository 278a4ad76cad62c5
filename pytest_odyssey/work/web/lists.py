"""Lists of records."""

from dataclasses import replace

import flask
from werkzeug import Response

from pytest_odyssey.work.data.menu import list_address
from pytest_odyssey.work.data.query import OPERATORS, Key, Query, describe_filter, describe_sort
from pytest_odyssey.work.data.schema import TableSchema
from pytest_odyssey.work.web.forms import remove
from pytest_odyssey.work.web.visit import desk, my_name, page, table_named

PAGE_ROWS = 20
routes = flask.Blueprint("lists", __name__)


@routes.get("/list/<name>")
def show(name: str) -> str | Response:
    table, here = table_named(name), desk()
    if not flask.request.query_string:
        return flask.redirect(list_address(name, here.last_query(name, here.activity.acting_as)))
    asked = Query.parse(table, flask.request.query_string.decode(errors="replace"))
    query = asked.for_user(my_name())
    here.remember(name, query)
    found = query.select(here.database, table, table.columns)
    pages = max(1, -(-len(found) // PAGE_ROWS))
    number = min(max(flask.request.args.get("page", 1, int), 1), pages)
    start = (number - 1) * PAGE_ROWS
    return page(
        "list.html",
        table.plural,
        list_address(name, asked),
        listed=name,
        table=table,
        query=query,
        rows=found[start : start + PAGE_ROWS],
        paging={"number": number, "pages": pages, "start": start, "total": len(found)},
        crumbs=_crumbs(table, query),
        order=describe_sort(table, query.sort),
        sorted_by={key.field: "descending" if key.descending else "ascending" for key in query.sort},
        resorted={each: replace(query, sort=(Key(each, query.sort[:1] == (Key(each),)),)) for each in table.columns},
        builder=_builder(table, query),
    )


@routes.post("/list/<name>/delete")
def delete(name: str) -> flask.Response:
    chosen = set(flask.request.form.getlist("row"))
    table = table_named(name)
    return remove(table, [id for id in desk().database.names(name) if str(id) in chosen])


def _crumbs(table: TableSchema, query: Query) -> list[tuple[str, Query]]:
    """Each leads to the filter up to and including itself."""
    labels = ["All", *(describe_filter(table, (group,)) for group in query.filter)]
    return [(label, replace(query, filter=query.filter[:place])) for place, label in enumerate(labels)]


def _builder(table: TableSchema, query: Query) -> dict[str, object]:
    fields = {
        name: {
            "label": each.label,
            "to": each.to,
            "choices": ("true", "false") if each.kind == "boolean" else each.choices,
        }
        for name, each in table.searchable.items()
    }
    return {"fields": fields, "operators": OPERATORS, "filter": query.filter, "sort": query.sort}

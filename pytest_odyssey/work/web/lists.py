"""These views are a table's list, which can be filtered, sorted and paged, and from which rows can be deleted."""

import math
from dataclasses import replace

import flask
from werkzeug import Response

from pytest_odyssey.work.data.menu import list_address
from pytest_odyssey.work.data.query import OPERATORS, Key, Query, describe_filter, describe_sort
from pytest_odyssey.work.data.schema import TableSchema
from pytest_odyssey.work.web.forms import delete_records
from pytest_odyssey.work.web.responses import acting_user_name, current_desk, render_page, table_or_404

PAGE_ROWS = 20
routes = flask.Blueprint("lists", __name__)


@routes.get("/list/<name>")
def show(name: str) -> str | Response:
    """Show one page of a list. With no query, the list comes back as the user left it."""
    table = table_or_404(name)
    desk = current_desk()
    if not flask.request.query_string:
        return flask.redirect(list_address(name, desk.last_query(name, desk.activity.acting_as)))

    # `$me` in a query stands for the user. The visit is noted with it still in place, so as to match the menu's link.
    query_as_given = Query.parse(table, flask.request.query_string.decode(errors="replace"))
    query = query_as_given.for_user(acting_user_name())
    desk.remember(name, query)
    rows = query.select(desk.database, table, table.columns)

    page_count = max(1, math.ceil(len(rows) / PAGE_ROWS))
    wanted_page = flask.request.args.get("page", default=1, type=int)
    page_number = min(max(wanted_page, 1), page_count)
    start = (page_number - 1) * PAGE_ROWS
    return render_page(
        "list.html",
        table.plural,
        list_address(name, query_as_given),
        listed=name,
        table=table,
        query=query,
        rows=rows[start : start + PAGE_ROWS],
        paging={"number": page_number, "pages": page_count, "start": start, "total": len(rows)},
        crumbs=_breadcrumbs(table, query),
        order=describe_sort(table, query.sort),
        sorted_by={key.field: key.direction for key in query.sort},
        resorted={column: _after_click_on_heading(query, column) for column in table.columns},
        builder=_builder_data(table, query),
    )


@routes.post("/list/<name>/delete")
def delete(name: str) -> flask.Response:
    ticked = set(flask.request.form.getlist("row"))
    table = table_or_404(name)
    ids = [id for id in current_desk().database.names(name) if str(id) in ticked]
    return delete_records(table, ids)


def _breadcrumbs(table: TableSchema, query: Query) -> list[tuple[str, Query]]:
    """Return a label for each group of conditions, with the query that has the groups up to and including it."""
    breadcrumbs = [("All", replace(query, filter=()))]
    for count, group in enumerate(query.filter, 1):
        breadcrumbs.append((describe_filter(table, (group,)), replace(query, filter=query.filter[:count])))
    return breadcrumbs


def _after_click_on_heading(query: Query, column: str) -> Query:
    """Return the query sorted by this column alone: ascending, unless that is how it is sorted already."""
    is_ascending_now = bool(query.sort) and query.sort[0] == Key(column, descending=False)
    return replace(query, sort=(Key(column, descending=is_ascending_now),))


def _builder_data(table: TableSchema, query: Query) -> dict[str, object]:
    """Return what list.js needs to draw the Filter and sort panel."""
    fields = {}
    for name, field in table.searchable.items():
        fields[name] = {"label": field.label, "to": field.to, "choices": field.possible_values}
    return {"fields": fields, "operators": OPERATORS, "filter": query.filter, "sort": query.sort}

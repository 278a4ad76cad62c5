"""These views show a report's chart, and a dashboard of several."""

import flask

from pytest_odyssey.work.data.reports import chart
from pytest_odyssey.work.web.drawing import drawing
from pytest_odyssey.work.web.responses import ID, current_desk, render_page, row_or_404

routes = flask.Blueprint("reports", __name__)


@routes.get(f"/report/{ID}")
def show_report(id: int) -> str:
    report = row_or_404("report", id)
    picture = drawing(chart(current_desk().database, report), width=1180, height=430)
    return render_page("report.html", report["title"], report=report, picture=picture)


@routes.get(f"/dashboard/{ID}")
def show_dashboard(id: int) -> str:
    dashboard = row_or_404("dashboard", id)
    database = current_desk().database
    pictures = {}
    for row in database.rows("widget", (), dashboard=id):
        widget = database.stored("widget", row["id"]) or {}  # the stored record has the report's id, not its title
        report = row_or_404("report", widget["report"])
        pictures[report["id"]] = drawing(chart(database, report), width=570, height=290)
    return render_page("dashboard.html", dashboard["title"], dashboard=dashboard, pictures=pictures)

"""This module lists the reports with which a desk starts, and counts what a report's chart shows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.work.data.database import Database, Row, Stored
from pytest_odyssey.work.data.query import Query
from pytest_odyssey.work.data.schema import Field, tables

NO_VALUE = "(empty)"
"""The label under which a chart counts the records whose field is empty."""
_MOST_LABELS_ACROSS = 6
"""Columns and pies have room for this many labels. Any more need horizontal bars."""


@dataclass(frozen=True)
class Chart:
    """A chart holds the counts of one report. `web/drawing.py` draws it."""

    title: str
    type: str
    """Bar, Column, Pie, Line, Spline or Area."""
    axis: str
    """What the labels are, such as "Priority" or "Month"."""
    labels: tuple[str, ...]
    series: dict[str, tuple[int, ...]]
    """A count for each label, by the name of the series. A single series has no name."""

    def share(self, count: int) -> float:
        """Return a count as a percentage of the chart's total."""
        total = sum(sum(counts) for counts in self.series.values())
        return 100 * count / max(total, 1)


def chart(database: Database, report: Row) -> Chart:
    """Count a report's chart from the records as they are now. Dates are grouped by month."""
    table = tables()[report["source"]]
    group_field = table.fields[report["group_by"]]
    series_by = report["series_by"]
    is_by_month = group_field.kind in ("date", "datetime")

    needed_fields = [group_field.name, series_by] if series_by else [group_field.name]
    counts = Counter[tuple[str, str]]()
    for row in Query.parse(table, report["condition"]).select(database, table, needed_fields):
        group = row[group_field.name]
        if is_by_month:
            group = group[: len("YYYY-MM")]
        series_name = row[series_by] if series_by else ""
        counts[group, series_name] += 1

    groups = _in_chart_order(group_field, {group for group, _ in counts})
    series = {}
    if series_by:
        for name in _in_chart_order(table.fields[series_by], {name for _, name in counts}):
            series[name or NO_VALUE] = tuple(counts[group, name] for group in groups)
    else:
        series[""] = tuple(counts[group, ""] for group in groups)

    if is_by_month:
        return Chart(report["title"], report["type"], "Month", tuple(map(_month_label, groups)), series)
    labels = tuple(group or NO_VALUE for group in groups)
    return Chart(report["title"], report["type"], group_field.label, labels, series)


def shipped_reports(draw: Draw) -> Iterator[Stored]:
    """Yield the reports of `fixtures/work/reports.yaml`, each with a type of chart that suits it."""
    for subject, declared in material("work/reports.yaml")["subjects"].items():
        for group_by in declared["by"]:
            yield _report(draw, subject, declared, group_by)
        if "time" in declared:
            yield _report(draw, subject, declared, declared["time"])
        for group_by, series_by in declared["series"]:
            yield _report(draw, subject, declared, group_by, series_by)


def _report(draw: Draw, subject: str, declared: Mapping[str, Any], group_by: str, series_by: str = "") -> Stored:
    fields = tables()[declared["table"]].fields
    if group_by == declared.get("time"):
        title = f"{subject} per month"
        types = ["Line", "Spline", "Area"]
    else:
        title = f"{subject} by {fields[group_by].label.lower()}"
        has_few_labels = 0 < len(fields[group_by].choices) <= _MOST_LABELS_ACROSS
        if not has_few_labels:
            types = ["Bar"]
        elif series_by:
            types = ["Column"]
        else:
            types = ["Bar", "Column", "Pie", "Pie"]  # half are pies, the only charts that show percentages
    if series_by:
        title += f" and {fields[series_by].label.lower()}"
    return {
        "title": title,
        "type": draw.choice(types),
        "source": declared["table"],
        "condition": declared.get("where"),
        "group_by": group_by,
        "series_by": series_by or None,
    }


def _in_chart_order(field: Field, values: set[str]) -> list[str]:
    """Sort choices as the form lists them, and other values by the alphabet. The empty value comes last."""
    positions = {choice: index for index, choice in enumerate(field.choices)}
    return sorted(values, key=lambda value: (value == "", positions.get(value, 0), value))


def _month_label(year_and_month: str) -> str:
    """Return "Dec 2024" for "2024-12"."""
    if not year_and_month:
        return NO_VALUE
    first_day = date.fromisoformat(f"{year_and_month}-01")
    abbreviation = MONTHS[first_day.month - 1][:3].title()
    return f"{abbreviation} {first_day.year}"

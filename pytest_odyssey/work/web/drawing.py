"""This module lays a chart out as SVG shapes and texts. All sizes are in pixels, and y runs downwards.

Every count becomes one shape with an accessible name, such as "Email: 130". That name is what an agent's tree shows.
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pytest_odyssey.work.data.reports import Chart

_COLOURS = ("#3d6fb6", "#e8973a", "#3aa981", "#8a6fd1", "#d9596b", "#5cc3dc", "#a3a93c", "#8a94a6")
_LEGEND_HEIGHT = 26
_CHARACTER_WIDTH = 6.6
_LINE_HEIGHT = 13
_BASELINE = 4
"""A text whose baseline is this far below a point looks centred on that point."""
_LABEL_GAP = 8
"""The space between an axis and the labels to its left."""
_VALUE_GAP = 5
"""The space between the end of a bar and its count."""
_NUMBER_WIDTH = 40
"""The room that is kept for a count, left of the vertical axis or right of the longest bar."""


@dataclass(frozen=True)
class Shape:
    """A shape is one SVG path."""

    path: str
    colour: str
    style: str = "mark"
    """The CSS class."""
    name: str = ""
    """The accessible name. It is empty if the shape is only decoration."""


@dataclass
class Drawing:
    """A drawing holds all that the `figure` macro in parts.html needs to write a chart's SVG."""

    chart: Chart
    width: int
    height: int
    shapes: list[Shape] = field(default_factory=list)
    texts: list[tuple[int, int, str, str]] = field(default_factory=list)
    """Each is x, y, the CSS class and the text. The classes start, middle and end say which part of it lies at x."""

    def add_text(self, x: float, y: float, style: str, text: object) -> None:
        self.texts.append((round(x), round(y), style, str(text)))

    def add_box(self, x: float, y: float, width: float, height: float, colour: str, name: str = "") -> None:
        self.shapes.append(Shape(f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z", colour, name=name))

    def add_rule(self, path: str) -> None:
        """Add an axis or a grid line."""
        self.shapes.append(Shape(path, colour="", style="rule"))


class _Axes(NamedTuple):
    label_xs: list[float]
    zero_y: float
    scale: float
    """The height of a count of one."""


def drawing(chart: Chart, width: int, height: int) -> Drawing:
    """Lay the chart out at this size. A bar chart is made taller if its bars need it."""
    if chart.type == "Bar":
        least_row_height = 14 * len(chart.series) + 8
        height = max(height, _LEGEND_HEIGHT + len(chart.labels) * least_row_height)
    picture = Drawing(chart, width, height)
    if not chart.labels:
        picture.add_text(width / 2, height / 2, "middle", "No records")
    elif chart.type == "Pie":
        _draw_pie(picture)
    elif chart.type == "Bar":
        _draw_bars(picture)
    elif chart.type == "Column":
        _draw_columns(picture)
    else:
        _draw_lines(picture)
    return picture


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _series_colour(index: int, series: str) -> str:
    """Return the colour of a series. A lone series, which has no name, gets the company's accent colour."""
    return _colour(index) if series else "var(--accent)"


def _accessible_name(label: str, series: str, count: int) -> str:
    return f"{label}, {series}: {count}" if series else f"{label}: {count}"


def _highest_count(chart: Chart) -> int:
    """Return the highest count, but at least 1, so that it can be divided by."""
    highest = max(max(counts) for counts in chart.series.values())
    return max(highest, 1)


def _draw_legend(picture: Drawing) -> None:
    """Put a swatch and the name of each named series along the top."""
    names = [name for name in picture.chart.series if name]
    x = 44.0
    for index, name in enumerate(names):
        picture.add_box(x, y=4, width=10, height=10, colour=_colour(index))
        picture.add_text(x + 15, _LINE_HEIGHT, "start", name)
        x += 32 + _CHARACTER_WIDTH * len(name)


def _draw_bars(picture: Drawing) -> None:
    """Draw a row for each label, with a horizontal bar in it for each series."""
    chart = picture.chart
    _draw_legend(picture)
    longest_label = max(len(label) for label in chart.labels)
    left = 2 * _LABEL_GAP + _CHARACTER_WIDTH * longest_label
    top = _LEGEND_HEIGHT if len(chart.series) > 1 else 4
    row_height = (picture.height - top) / len(chart.labels)
    thickness = min(30, (row_height - 6) / len(chart.series))
    scale = (picture.width - left - _NUMBER_WIDTH) / _highest_count(chart)

    picture.add_rule(f"M{left:.1f} {top}V{picture.height}")
    for row, label in enumerate(chart.labels):
        middle = top + row_height * (row + 0.5)
        picture.add_text(left - _LABEL_GAP, middle + _BASELINE, "end", label)
        for index, (series, counts) in enumerate(chart.series.items()):
            count = counts[row]
            y = middle + thickness * (index - len(chart.series) / 2)
            length = max(count * scale, 1)  # a count of 0 still needs a shape
            name = _accessible_name(label, series, count)
            picture.add_box(left, y, length, thickness - 1, _series_colour(index, series), name)
            picture.add_text(left + length + _VALUE_GAP, y + thickness / 2 + _BASELINE, "start value", count)


def _draw_axes(picture: Drawing) -> _Axes:
    """Draw the legend, the grid lines and the labels of a column or line chart."""
    chart = picture.chart
    _draw_legend(picture)
    zero_y = picture.height - 38  # leaving room below for labels of two lines
    interval = _round_interval(at_least=_highest_count(chart) / 4)
    top_tick = interval * math.ceil(_highest_count(chart) / interval)
    scale = (zero_y - _LEGEND_HEIGHT - 14) / top_tick  # leaving room above for the highest count's text
    for tick in range(0, top_tick + 1, interval):
        y = zero_y - tick * scale
        picture.add_rule(f"M{_NUMBER_WIDTH} {y:.1f}H{picture.width}")
        picture.add_text(_NUMBER_WIDTH - _LABEL_GAP, y + _BASELINE, "end", tick)

    column_width = (picture.width - _NUMBER_WIDTH) / len(chart.labels)
    label_xs = [_NUMBER_WIDTH + column_width * (column + 0.5) for column in range(len(chart.labels))]
    for x, label in zip(label_xs, chart.labels, strict=True):
        is_too_wide = _CHARACTER_WIDTH * len(label) > column_width
        lines = label.rsplit(" ", 1) if is_too_wide else [label]
        for number, line in enumerate(lines, 1):
            picture.add_text(x, zero_y + _BASELINE + _LINE_HEIGHT * number, "middle", line)
    return _Axes(label_xs, zero_y, scale)


def _round_interval(at_least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20, 50 and so on that is large enough."""
    power_of_ten = 1
    while True:
        for digit in (1, 2, 5):
            if digit * power_of_ten >= at_least:
                return digit * power_of_ten
        power_of_ten *= 10


def _draw_columns(picture: Drawing) -> None:
    """Draw a vertical bar above each label for each series."""
    chart = picture.chart
    axes = _draw_axes(picture)
    width_for_bars = (picture.width - _NUMBER_WIDTH) * 0.8
    thickness = min(64, width_for_bars / len(chart.labels) / len(chart.series))
    for column, label in enumerate(chart.labels):
        for index, (series, counts) in enumerate(chart.series.items()):
            count = counts[column]
            x = axes.label_xs[column] + thickness * (index - len(chart.series) / 2)
            height = max(count * axes.scale, 1)  # a count of 0 still needs a shape
            top = axes.zero_y - height
            name = _accessible_name(label, series, count)
            picture.add_box(x, top, thickness - 2, height, _series_colour(index, series), name)
            picture.add_text(x + thickness / 2 - 1, top - _VALUE_GAP, "middle value", count)


def _draw_lines(picture: Drawing) -> None:
    """Draw a Line, Spline or Area chart: a line for each series, with a dot on it for each label."""
    chart = picture.chart
    axes = _draw_axes(picture)
    for index, (series, counts) in enumerate(chart.series.items()):
        colour = _series_colour(index, series)
        points = []
        for label_x, count in zip(axes.label_xs, counts, strict=True):
            points.append((round(label_x), round(axes.zero_y - count * axes.scale)))
        path = _path_through(points, is_curved=chart.type == "Spline")
        if chart.type == "Area":
            first_x, _ = points[0]
            picture.shapes.append(Shape(f"{path}V{axes.zero_y}H{first_x}z", colour, style="wash"))
        picture.shapes.append(Shape(path, colour, style="line"))

        for column, (x, y) in enumerate(points):
            count = counts[column]
            dot = f"M{x - 4} {y}a4 4 0 1 0 8 0a4 4 0 1 0-8 0"  # two half circles of radius 4
            picture.shapes.append(Shape(dot, colour, name=_accessible_name(chart.labels[column], series, count)))
            # The count is written above its dot, unless the dot of another series is in the way.
            distances_above = [(others[column] - count) * axes.scale for others in chart.series.values()]
            if not any(0 < distance <= 12 for distance in distances_above):
                picture.add_text(x, y - 9, "middle value", count)


def _path_through(points: list[tuple[int, int]], *, is_curved: bool) -> str:
    first_x, first_y = points[0]
    path = f"M{first_x} {first_y}"
    for (previous_x, previous_y), (x, y) in pairwise(points):
        if is_curved:
            middle_x = (previous_x + x) // 2
            path += f"C{middle_x} {previous_y} {middle_x} {y} {x} {y}"
        else:
            path += f"L{x} {y}"
    return path


def _draw_pie(picture: Drawing) -> None:
    """Draw a slice for each label, clockwise from the top, and a legend to the right."""
    chart = picture.chart
    radius = picture.height / 2 - 18
    centre_x = picture.width / 2 - radius * 0.95
    centre_y = picture.height / 2
    legend_x = centre_x + radius + 28
    legend_row_height = 24

    def on_rim(percent: float) -> str:
        angle = percent * math.tau / 100
        return f"{centre_x + radius * math.sin(angle):.1f} {centre_y - radius * math.cos(angle):.1f}"

    start = 0.0
    for index, label in enumerate(chart.labels):
        count = sum(counts[index] for counts in chart.series.values())
        share = chart.share(count)
        name = f"{label}: {count} ({share:.1f}%)"
        # A slice has two arcs, since one cannot make a whole circle.
        arc_to = f"A{radius} {radius} 0 0 1 "
        rim = f"{on_rim(start)}{arc_to}{on_rim(start + share / 2)}{arc_to}{on_rim(start + share)}"
        picture.shapes.append(Shape(f"M{centre_x:.1f} {centre_y}L{rim}z", _colour(index), "mark slice", name))
        start += share

        legend_y = centre_y + legend_row_height * (index - len(chart.labels) / 2)
        picture.add_box(legend_x, legend_y + 6, width=11, height=11, colour=_colour(index))
        picture.add_text(legend_x + 17, legend_y + 16, "start", name)

"""An environment's `view` returns these blocks to picture a step. The HTML report knows how to draw each."""

from collections.abc import Mapping, Sequence

from pytest_odyssey.core.plain_data import Json


def changes(title: str, rows: Sequence[tuple[str, str | None, str | None]]) -> Json:
    """Show what the step changed in one thing, as rows of (where, before, after). None stands for absent."""
    return {"type": "changes", "title": title, "rows": [list(row) for row in rows]}


def lamps(title: str, lit: Sequence[bool]) -> Json:
    """Show a row of things that are on or off."""
    return {"type": "lamps", "title": title, "lit": list(lit)}


def bars(title: str, values: Mapping[str, float]) -> Json:
    """Show amounts to compare with each other at this step."""
    return {"type": "bars", "title": title, "values": dict(values)}


def lines(title: str, values: Mapping[str, float]) -> Json:
    """Add this step's point to each of several lines. The report joins those of one title across the steps."""
    return {"type": "lines", "title": title, "values": dict(values)}


def target(id: str, title: str, box: Sequence[float] | None = None) -> Json:
    """Name what the step acted on. Where a call's argument is this `id`, the report shows the title instead.

    `box` is its left, top, right and bottom on the last picture before the step, as shares of that picture's size.
    """
    if box:
        box = [round(share, 4) for share in box]
    return {"type": "target", "id": id, "title": title, "box": box}


def table(title: str, values: Mapping[str, str]) -> Json:
    """Show names with their present values."""
    return {"type": "table", "title": title, "values": dict(values)}

"""This module keeps comments, charts, pictures and shapes with the rows to which they are anchored.

A part is one file in the workbook's zip archive, and `touch` marks it as changed so that it is saved.
"""

import re
from collections.abc import Callable
from typing import Any

from pytest_odyssey.office.calculation.addresses import cell_name, first_cell
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet

NewRow = Callable[[int], int | None]
"""This takes a row's old number and returns its new one, or None if the row is deleted."""

# The box in which a comment is shown is stored in VML, an older drawing format. That is often not well-formed XML,
# so it is edited with regular expressions.
_BOX = re.compile(rb"<(\w+:)shape\b.*?</\1shape>", re.DOTALL)
_BOX_ROW = re.compile(rb":Row>\s*(?P<row>\d+)")
"""The row of the comment's cell, counted from 0."""
_BOX_ANCHOR = re.compile(rb":Anchor>(?P<numbers>[\d\s,]+)(?=</)")
"""Eight numbers: a column, an offset, a row and an offset, for the top left and then the bottom right corner."""
_ANCHOR_ROW_INDEXES = (2, 6)  # where the two rows are among those numbers


def move_comments(sheet: XmlSheet, new_row: NewRow) -> None:
    """Move each comment with its cell, or delete it with its cell."""
    package = sheet.package
    for part in sheet.related("comments") + sheet.related("threadedComment"):
        for comment in list(package.xml(part).iter("{*}comment", "{*}threadedComment")):
            old, column = first_cell(comment.get("ref"))
            new = new_row(old)
            if new == old:
                continue
            package.touch(part)
            if new is None:
                comment.getparent().remove(comment)
            else:
                comment.set("ref", cell_name(new, column))

    for part in sheet.related("vmlDrawing"):
        package.parts[part] = _BOX.sub(lambda box: _moved_box(box[0], new_row), package.parts[part])


def _moved_box(box: bytes, new_row: NewRow) -> bytes:
    match = _BOX_ROW.search(box)
    if not match:
        return box
    old = int(match["row"]) + 1
    new = new_row(old)
    if new is None:
        return b""
    if new == old:
        return box

    def moved_anchor(anchor: re.Match[bytes]) -> bytes:
        numbers = [int(digits) for digits in re.findall(rb"\d+", anchor["numbers"])]
        for index, number in enumerate(numbers):
            if index in _ANCHOR_ROW_INDEXES:
                numbers[index] = max(number + new - old, 0)
        return b":Anchor>" + ", ".join(map(str, numbers)).encode()

    box = _BOX_ROW.sub(f":Row>{new - 1}".encode(), box)
    return _BOX_ANCHOR.sub(moved_anchor, box)


def shift_drawings(sheet: XmlSheet, row: int, count: int) -> None:
    """Follow the insertion of `count` rows at `row`, or their deletion if `count` is negative."""
    # An anchor has a `from` corner and may have a `to` corner. Those of form controls are in the sheet itself.
    starts_by_part = {sheet.part: sheet.elements_outside_cells("{*}from")}
    for drawing in sheet.related("drawing"):
        starts_by_part[drawing] = list(sheet.package.xml(drawing).iter("{*}from"))
    for part, starts in starts_by_part.items():
        for start in starts:
            if _shift_anchor(start.getparent(), row, count):
                sheet.package.touch(part)


def _shift_anchor(anchor: Any, row: int, count: int) -> bool:
    """Move the corners of one anchor, and say whether any moved."""
    if anchor.get("editAs") == "absolute":  # the user chose "Don't move or size with cells"
        return False
    corners = anchor.findall("{*}from/{*}row") + anchor.findall("{*}to/{*}row")
    old_rows = [int(corner.text) + 1 for corner in corners]  # a drawing counts rows from 0
    new_rows = [old if old < row else max(old + count, row) for old in old_rows]
    if len(corners) == 2:
        old_top, old_bottom = old_rows
        new_top, new_bottom = new_rows
        # It keeps its size if the user chose "Move but don't size", or if it would be left with no height.
        if anchor.get("editAs") == "oneCell" or new_top == new_bottom:
            new_rows = [new_top, new_top + old_bottom - old_top]
    if new_rows == old_rows:
        return False
    for corner, new in zip(corners, new_rows, strict=True):
        corner.text = str(new - 1)
    return True

"""This module draws a set-of-marks screenshot: a dashed box and an id on everything that can be clicked."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

Mark = tuple[str, float, float, float, float]
"""An element's id, and the left, top, right and bottom of its box."""

_COLOUR = "#d4006a"
# Sizes, in pixels.
_DASH = 4
_FONT_SIZE = 11
_LABEL_HEIGHT = 12
_WIDE_BOX = 200


def with_marks(screenshot: bytes, marks: Iterable[Mark]) -> bytes:
    """Return the PNG with the marks drawn on it."""
    from PIL import Image, ImageDraw, ImageFont

    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    pen = ImageDraw.Draw(image)
    font = ImageFont.load_default(_FONT_SIZE)
    for bid, *box in marks:
        left, top, right, bottom = map(round, box)
        _draw_dashed_box(pen, left, top, right, bottom)

        label_width = font.getlength(bid) + 3
        # A wide box has its id inside its right end, where it hides no text of the box above. Others have it on top.
        if right - left > _WIDE_BOX:
            x, y = round(right - label_width), max(top, 0)
        else:
            x, y = left, max(top - _LABEL_HEIGHT, 0)
        pen.rectangle((x, y, x + label_width, y + _LABEL_HEIGHT), _COLOUR)
        pen.text((x + 2, y - 1), bid, "white", font)

    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _draw_dashed_box(pen: "ImageDraw", left: int, top: int, right: int, bottom: int) -> None:
    for x in range(left, right, 2 * _DASH):
        for y in (top, bottom):
            pen.line((x, y, min(x + _DASH, right), y), _COLOUR)
    for y in range(top, bottom, 2 * _DASH):
        for x in (left, right):
            pen.line((x, y, x, min(y + _DASH, bottom)), _COLOUR)

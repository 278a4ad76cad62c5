"""This module reads and writes the text of a workbook, which spells some characters by their code, as _x000D_."""

import re
from typing import Any

_ESCAPE = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
"""An escaped character. D800 to DFFF are left as they are, since they are only halves of characters."""
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""A character that XML forbids, or an underscore that would be taken for the start of an escape."""


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def string_in(element: Any) -> str:
    """Return the text of a string element, without the phonetic guide (rPh) that Japanese text may carry."""
    pieces = [piece.text or "" for piece in element.iter("{*}t") if not piece.getparent().tag.endswith("rPh")]
    return unescaped("".join(pieces))

"""This module turns an HTML mail into plain text, with a line for each row of a table and the address of each link."""

import re
from typing import Any

_INVISIBLE_TAGS = {"head", "script", "style", "template", "title", "xml"}
_BLOCK_TAGS = {"address", "article", "blockquote", "center", "div", "footer", "header", "hr", "p", "pre", "section"}
_BLOCK_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCK_TAGS |= {"dd", "dl", "dt", "li", "ol", "ul"}
_BLOCK_TAGS |= {"caption", "table", "td", "th", "tr"}
_MAX_NUMBER_DIGITS = 8
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAX_COLSPAN = 50


def text_of(page: str) -> str:
    """Return the text that a reader of the page would see."""
    from lxml import etree

    # As bytes with their encoding named, since the page's own <meta> or <?xml?> may name another.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(page.encode(errors="replace"), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log) and page.strip():
        # It is nested so deep that the parser stopped partway. Dropping the tags at least keeps all the words.
        return _tidy(re.sub(r"<[^<>]*>", " ", page))
    if root is None:
        return ""
    return _tidy(_render(root, keeps_lines=False))


def _tidy(text: str) -> str:
    """Collapse the white space in each line, and drop empty lines."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


def _render(element: Any, keeps_lines: bool) -> str:
    """Return an element's text. `keeps_lines` is true inside <pre>, where line breaks in the source count."""
    tag = element.tag
    if tag in _INVISIBLE_TAGS or _HIDING_STYLE.search(element.get("style", "")):
        return ""
    if tag == "tr" and element.find(".//table") is None:  # a row that holds a table is only there for layout
        return f"\n{_render_row(element)}\n"
    text = _render_content(element, keeps_lines or tag == "pre")
    if tag == "br":
        return "\n"
    if tag == "img":
        return f" [picture: {element.get('alt')}] " if element.get("alt") else ""
    if tag == "a":
        return _with_address(text, element.get("href", "").strip())
    if tag in ("s", "strike", "del") and text.strip():
        return f"[struck out: {text}]"
    if tag == "blockquote":
        text = "\n".join(f"> {line}" for line in _tidy(text).splitlines())
    return f"\n{text}\n" if tag in _BLOCK_TAGS else text


def _render_content(element: Any, keeps_lines: bool) -> str:
    """Return the text between an element's tags, with a marker before each item of a list."""

    def source_text(text: str | None) -> str:
        if not text:
            return ""
        return text if keeps_lines else re.sub(r"\s+", " ", text)

    pieces = [source_text(element.text)]
    item_number = _number_attribute(element, "start")
    for child in element:
        text = _render(child, keeps_lines)
        if child.tag == "li" and text:
            marker = f"{item_number}." if element.tag == "ol" else "-"
            text = f"\n{marker} {text.lstrip()}"
            item_number += 1
        pieces += [text, source_text(child.tail)]
    return "".join(pieces)


def _render_row(row: Any) -> str:
    """Return a table's row as one line. Outlook wraps the text of every cell in paragraphs, which must not break it."""
    cells = []
    for cell in row:
        cells.append(_tidy(_render(cell, keeps_lines=False)))
        columns_covered = min(_number_attribute(cell, "colspan"), _MAX_COLSPAN)
        cells += [""] * (columns_covered - 1)
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) == 1:  # a row of one cell is only there for layout, so it keeps its line breaks
        return cells[0]
    return " | ".join(cell.replace("\n", " ") for cell in cells)


def _number_attribute(element: Any, name: str) -> int:
    """Return an attribute's number, or 1 if it has none that makes sense."""
    written = element.get(name, "")
    return int(written) if written.isdecimal() and len(written) <= _MAX_NUMBER_DIGITS else 1


def _with_address(text: str, address: str) -> str:
    """Return a link's text followed by its address, unless that would tell the reader nothing."""
    text_is_address = text.strip().rstrip("/") == address.removeprefix("mailto:").rstrip("/")
    if not address or address.startswith("#") or text_is_address:
        return text
    label = text.rstrip()
    trailing_space = text.removeprefix(label)
    return f"{label} <{address}>{trailing_space}"

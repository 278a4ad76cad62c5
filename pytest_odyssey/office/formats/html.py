"""The text of an HTML mail, with its tables a row to a line and the addresses of its links."""

import re
from typing import Any

_UNSEEN = {"head", "script", "style", "template", "title", "xml"}
_BLOCKS = {
    *("address", "article", "blockquote", "caption", "center", "dd", "div", "dl", "dt", "footer", "header", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "li", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAX_SPAN = 50


def text_of(page: str) -> str:
    from lxml import etree

    # As bytes with their encoding named, since the page's own <meta> or <?xml?> may name another.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(page.encode(errors="replace"), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log) and page.strip():
        return _tidied(re.sub(r"<[^<>]*>", " ", page))  # nested so deep that the parser stopped partway
    return "" if root is None else _tidied(_rendered(root, keeps_lines=False))


def _tidied(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


def _rendered(element: Any, keeps_lines: bool) -> str:
    tag = element.tag
    if tag in _UNSEEN or _HIDING_STYLE.search(element.get("style", "")):
        return ""
    if tag == "tr" and element.find(".//table") is None:  # a table that holds others only lays the page out
        return f"\n{_row(element)}\n"
    text = _inside(element, keeps_lines or tag == "pre")
    if tag == "br":
        return "\n"
    if tag == "img":
        return f" [picture: {element.get('alt')}] " if element.get("alt") else ""
    if tag == "a":
        return _with_address(text, element.get("href", "").strip())
    if tag in ("s", "strike", "del") and text.strip():
        return f"[struck out: {text}]"
    if tag == "blockquote":
        text = "\n".join(f"> {line}" for line in _tidied(text).splitlines())
    return f"\n{text}\n" if tag in _BLOCKS else text


def _inside(element: Any, keeps_lines: bool) -> str:
    def spaced(text: str | None) -> str:
        return (text or "") if keeps_lines else re.sub(r"\s+", " ", text or "")

    pieces = [spaced(element.text)]
    start = element.get("start", "")
    number = int(start) if start.isdecimal() and len(start) < 9 else 1
    for child in element:
        text = _rendered(child, keeps_lines)
        if child.tag == "li" and text:
            marker = f"{number}." if element.tag == "ol" else "-"
            text, number = f"\n{marker} {text.lstrip()}", number + 1
        pieces += [text, spaced(child.tail)]
    return "".join(pieces)


def _row(row: Any) -> str:
    """Outlook wraps the text of every cell in paragraphs, which must not break the row."""
    cells = []
    for cell in row:
        cells.append(_tidied(_rendered(cell, keeps_lines=False)))
        span = cell.get("colspan", "")
        if span.isdecimal() and len(span) < 9:
            cells += [""] * (min(int(span), _MAX_SPAN) - 1)
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) == 1:
        return cells[0]
    return " | ".join(cell.replace("\n", " ") for cell in cells)


def _with_address(text: str, address: str) -> str:
    says_it_already = text.strip().rstrip("/") == address.removeprefix("mailto:").rstrip("/")
    if not address or address.startswith("#") or says_it_already:
        return text
    return f"{text.rstrip()} <{address}>{text[len(text.rstrip()) :]}"

"""This module reads the text of paragraphs and tables, as Word shows it with tracked changes accepted.

This package's docstring lists the common tags, such as `p` for a paragraph and `r` for a run of text in one format.
"""

from collections.abc import Iterator
from typing import Any

from pytest_odyssey.office.formats.blocks import Table, as_text
from pytest_odyssey.office.formats.package import local_name

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
"""The namespace of Word's tags and attributes, as lxml spells it."""
# The children of these elements count as their parent's.
_WRAPPERS = {"sdt", "sdtContent", "customXml", "smartTag", "hyperlink", "fldSimple"}
_WRAPPERS |= {"ins", "moveTo"}  # tracked changes
_WRAPPERS |= {"dir", "bdo", "ruby", "rubyBase"}  # the direction of writing, and text with a phonetic guide
_WRAPPERS |= {"AlternateContent", "Fallback"}  # of alternatives, the fallback is the one written as plain text

_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
"""The elements that each stand for one character."""
_SYMBOL_FONTS = {
    "Wingdings": {"6F": "☐", "A8": "☐", "FB": "✗", "FC": "✓", "FD": "☒", "FE": "☑", "4A": "☺", "E0": "→", "E8": "→"},
    "Symbol": {"A3": "≤", "B3": "≥", "B1": "±", "B4": "×", "B0": "°", "B7": "•", "AE": "→", "6D": "μ", "B9": "≠"},
}
"""The common symbols of two fonts that have their own character codes, by that code in hexadecimal."""
_EQUATION_FORMS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
"""How to write a numerator, a denominator, a superscript, a subscript, a root and brackets on one line."""


def children(parent: Any, *tags: str) -> list[Any]:
    """Return the children with those tags, including any inside content controls, links and tracked insertions."""
    matching = []
    for child in parent:
        tag = local_name(child)
        if tag in tags:
            matching.append(child)
        elif tag in _WRAPPERS:
            matching += children(child, *tags)
    return matching


def setting(owner: Any, path: str) -> str | None:
    """Return the value of a property such as pPr/pStyle, or None if it is absent or `owner` is None."""
    if owner is None:
        return None
    element = owner.find(W + path.replace("/", f"/{W}"))
    if element is None:
        return None
    return str(element.get(f"{W}val", "1"))  # a property that is there with no value is switched on


def is_set(owner: Any, path: str) -> bool:
    """Say whether a property such as rPr/b is switched on."""
    return setting(owner, path) not in (None, "0", "false", "off", "none")


def pieces(paragraph: Any) -> Iterator[tuple[Any, str]]:
    """Yield each element that puts visible text in the paragraph, with that text."""
    for child in children(paragraph, "r", "oMath", "oMathPara"):
        if local_name(child) != "r":
            yield child, _equation(child)
        elif not is_set(child, "rPr/vanish"):  # hidden text
            yield from _run_pieces(child)


def _run_pieces(run: Any) -> Iterator[tuple[Any, str]]:
    for element in children(run, "t", "br", "sym", "fldChar", "r", *_CHARACTERS):
        tag = local_name(element)
        if tag == "r":  # the base of text with a phonetic guide
            yield from _run_pieces(element)
            continue
        text = element.text if tag == "t" else _character(element, tag)
        if text:
            yield element, text


def run_text(run: Any) -> str:
    """Return a run's text, even if it is hidden."""
    return "".join(text for _, text in _run_pieces(run))


def text_of(paragraph: Any) -> str:
    return "".join(text for _, text in pieces(paragraph))


def rows_of(table: Any) -> list[Any]:
    """Return a table's rows, but for those whose deletion is tracked."""
    return [row for row in children(table, "tr") if row.find(f"{W}trPr/{W}del") is None]


def table_of(table: Any) -> Table:
    rows = []
    for row in rows_of(table):
        rows.append(tuple(story_text(cell) for cell in children(row, "tc")))
    return Table(tuple(rows))


def story_text(container: Any) -> str:
    """Return the text of anything that holds paragraphs and tables: a cell, a header, a note or a text box."""
    items = children(container, "p", "tbl")
    return as_text(table_of(item) if local_name(item) == "tbl" else text_of(item) for item in items)


def is_copy(element: Any) -> bool:
    """Say whether an element is in a fallback. Word writes each text box twice, the second time for older programs."""
    return bool(list(element.iterancestors("{*}Fallback")))


def _character(element: Any, tag: str) -> str:
    """Return the text of an element that stands in a run for a break, a symbol, a form field or a character."""
    if tag == "br":
        is_line_break = element.get(f"{W}type", "textWrapping") == "textWrapping"  # and not a page or column break
        return "\n" if is_line_break else ""
    if tag == "sym":
        font = element.get(f"{W}font", "")
        code = element.get(f"{W}char", "")[-2:].upper()  # Word stores the code FC as F0FC
        return _SYMBOL_FONTS.get(font, {}).get(code, f"[a symbol in {font}]")
    if tag == "fldChar":
        return _form_field(element)
    return _CHARACTERS[tag]


def _form_field(field: Any) -> str:
    """Return the state of a tick box or a drop-down list of the older sort, which is not in the text."""
    box = field.find(f".//{W}checkBox")
    if box is not None:
        state = "default" if setting(box, "checked") is None else "checked"
        return "☒" if is_set(box, state) else "☐"
    drop_down = field.find(f".//{W}ddList")
    if drop_down is not None:
        entries = drop_down.findall(f"{W}listEntry")
        chosen = int(setting(drop_down, "result") or 0)
        if 0 <= chosen < len(entries):
            return str(entries[chosen].get(f"{W}val"))
    return ""


def _equation(element: Any) -> str:
    """Return an equation, or part of one, as a line of text such as (a)/(b)."""
    tag = local_name(element)
    text = element.text if tag == "t" else "".join(map(_equation, element))
    if not text:
        return ""
    return _EQUATION_FORMS.get(tag, "{}").format(text)

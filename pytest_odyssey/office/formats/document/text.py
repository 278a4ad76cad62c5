"""The text of paragraphs and tables, as Word shows it with tracked changes accepted."""

from collections.abc import Iterator
from typing import Any

from pytest_odyssey.office.formats.blocks import Table, as_text

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WRAPPERS = {
    *("sdt", "sdtContent", "customXml", "hyperlink", "ins", "moveTo", "smartTag", "fldSimple", "dir", "bdo"),
    *("AlternateContent", "Fallback", "ruby", "rubyBase"),
}
"""Their children count as their parent's. Of alternatives, the fallback is the one that is written as plain text."""
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
_WINGDINGS = {"6F": "☐", "A8": "☐", "FB": "✗", "FC": "✓", "FD": "☒", "FE": "☑", "4A": "☺", "E0": "→", "E8": "→"}
_SYMBOLS = {"A3": "≤", "B3": "≥", "B1": "±", "B4": "×", "B0": "°", "B7": "•", "AE": "→", "6D": "μ", "B9": "≠"}
_MATH_BETWEEN = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}


def kind_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def children(parent: Any, *kinds: str) -> list[Any]:
    """Also those inside content controls, links and tracked insertions."""
    found = []
    for child in parent:
        kind = kind_of(child)
        if kind in kinds:
            found.append(child)
        elif kind in _WRAPPERS:
            found += children(child, *kinds)
    return found


def setting(properties: Any, path: str) -> str | None:
    """The value of a property such as pPr/pStyle. One that is there with no value is switched on."""
    found = None if properties is None else properties.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(f"{W}val", "1")


def is_set(properties: Any, path: str) -> bool:
    return setting(properties, path) not in (None, "0", "false", "off", "none")


def pieces(paragraph: Any) -> Iterator[tuple[Any, str]]:
    """Each element that puts text in the paragraph, with that text."""
    for run in children(paragraph, "r", "oMath", "oMathPara"):
        if kind_of(run) != "r":
            yield run, _equation(run)
        elif not is_set(run, "rPr/vanish"):
            yield from run_pieces(run)


def run_pieces(run: Any) -> Iterator[tuple[Any, str]]:
    for element in children(run, "t", "br", "sym", "fldChar", "r", *_CHARACTERS):
        kind = kind_of(element)
        if kind == "r":  # the base of text with a phonetic guide
            yield from run_pieces(element)
        elif text := (element.text or "") if kind == "t" else _character(element, kind):
            yield element, text


def text_of(paragraph: Any) -> str:
    return "".join(text for _, text in pieces(paragraph))


def rows_of(table: Any) -> list[Any]:
    return [row for row in children(table, "tr") if row.find(f"{W}trPr/{W}del") is None]


def table_of(table: Any) -> Table:
    return Table(tuple(tuple(map(story_text, children(row, "tc"))) for row in rows_of(table)))


def story_text(container: Any) -> str:
    """Of a cell, a header, a note or a text box."""
    items = children(container, "p", "tbl")
    return as_text(table_of(item) if kind_of(item) == "tbl" else text_of(item) for item in items)


def is_copy(element: Any) -> bool:
    """Word writes each text box and drawing twice, the second time for older programs."""
    return next(element.iterancestors("{*}Fallback"), None) is not None


def _character(element: Any, kind: str) -> str:
    if kind == "br":
        return "\n" if element.get(f"{W}type", "textWrapping") == "textWrapping" else ""
    if kind == "sym":
        font = element.get(f"{W}font", "")
        known = {"Wingdings": _WINGDINGS, "Symbol": _SYMBOLS}.get(font, {})
        return known.get(element.get(f"{W}char", "")[-2:].upper(), f"[a symbol in {font}]")
    if kind == "fldChar":
        return _form_field(element)
    return _CHARACTERS[kind]


def _form_field(field: Any) -> str:
    """A tick box or a drop-down list of the older sort, whose state is not in the text."""
    for box in field.iter(f"{W}checkBox"):
        return "☒" if is_set(box, "default" if setting(box, "checked") is None else "checked") else "☐"
    for choices in field.iter(f"{W}ddList"):
        chosen = choices.findall(f"{W}listEntry")[int(setting(choices, "result") or 0) :]
        return str(chosen[0].get(f"{W}val")) if chosen else ""
    return ""


def _equation(element: Any) -> str:
    inside = element.text or "" if kind_of(element) == "t" else "".join(map(_equation, element))
    return _MATH_BETWEEN.get(kind_of(element), "{}").format(inside) if inside else ""

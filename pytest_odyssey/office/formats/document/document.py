"""This module opens a Word document, and makes the changes that the tools ask for.

The file is a zip archive of XML files, called parts. `package.touch` marks a part as changed, so that it is saved. This
package's docstring lists the common tags, and `W` is their namespace.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from pytest_odyssey.office.formats.blocks import Block, Heading
from pytest_odyssey.office.formats.document.text import (
    W,
    children,
    is_copy,
    pieces,
    setting,
    table_of,
    text_of,
)
from pytest_odyssey.office.formats.package import OfficePackage, local_name
from pytest_odyssey.office.formats.reading import Unreadable, xml_safe

_USUAL_WIDTH = 9000
"""The width of a page's text where the document does not give it, in twips, which are twentieths of a point."""
_HEADING_STYLE = re.compile(r"heading ?(?P<level>\d)|title")
_NOT_REPLACEABLE = ("oMath", "oMathPara", "fldChar")
"""Equations and form fields show text that cannot be typed over."""
_BARRIER = "\0"
"""This stands for such an element in a search. No document can hold it, so no match reaches across it."""


class WordDocument:
    """A document is an open Word file, whose XML can be read, changed and saved."""

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        from docx.oxml.parser import oxml_parser  # its elements can add paragraphs, runs and rows

        self.package = OfficePackage(parts, oxml_parser)
        self.part = self.package.main_part("document")
        self.body = self.package.xml(self.part).find(f"{W}body")
        if self.body is None:
            raise Unreadable("it has no body, or is saved as Strict Open XML. Save it as a plain .docx")

    @cached_property
    def styles(self) -> dict[str, Any]:
        """The style elements, by their id."""
        styles = {}
        for part in self.related("styles"):
            for style in self.package.xml(part).iterfind(f"{W}style"):
                styles[style.get(f"{W}styleId")] = style
        return styles

    def related(self, *kinds: str) -> list[str]:
        """Return the document's parts of those kinds, such as "header"."""
        parts = []
        for kind in kinds:
            parts += self.package.related(self.part, kind)
        return parts

    def text_parts(self) -> list[str]:
        """Return the parts that hold paragraphs which are printed."""
        return [self.part, *self.related("header", "footer", "footnotes", "endnotes")]

    def items(self) -> list[Any]:
        """Return the elements of the body's paragraphs and tables."""
        return children(self.body, "p", "tbl")

    def style_name(self, paragraph: Any) -> str:
        """Return the name of a paragraph's style in lower case.

        A built-in style keeps its English name, though Word in another language gives it another id.
        """
        style_id = setting(paragraph, "pPr/pStyle")
        if not style_id:
            return "normal"
        name = setting(self.styles.get(style_id), "name") or style_id
        return name.lower()

    def block_of(self, item: Any) -> Block:
        """Return one of `items` as a table, a heading or a plain paragraph."""
        if local_name(item) == "tbl":
            return table_of(item)
        if heading := _HEADING_STYLE.fullmatch(self.style_name(item)):
            return Heading(text_of(item), int(heading["level"] or 1))
        return text_of(item)

    # Changing it.

    def add_paragraph(self, text: str, style: str | None = None) -> Any:
        """Append a paragraph in the style of that name, and return its element."""
        self.package.touch(self.part)
        paragraph = self.body.add_p()
        if text:
            paragraph.add_r().text = xml_safe(str(text))
        if style:
            paragraph.style = self._style_id(style) or self._add_style(style)
        return paragraph

    def add_table(self, rows: Sequence[Sequence[str]]) -> None:
        """Append a table that is as wide as the text, with its first row in bold."""
        from docx.oxml.table import CT_Tbl
        from docx.shared import Twips

        table = CT_Tbl.new_tbl(rows=0, cols=max(map(len, rows)), width=Twips(self._text_width()))
        self.body.insert_element_before(table, "w:sectPr")  # the page layout must stay last in the body
        table.tblStyle_val = self._style_id("Table Grid")
        header, *body = rows
        self.add_rows(table, [header], bold=True)
        self.add_rows(table, body)

    def add_rows(self, table: Any, rows: Sequence[Sequence[str]], *, bold: bool = False) -> None:
        from docx.table import Table

        self.package.touch(self.part)
        wrapped: Any = Table(table, None)  # type: ignore[arg-type]
        for row in rows:
            for cell, text in zip(wrapped.add_row().cells, row, strict=False):
                run = cell.paragraphs[0].add_run(xml_safe(text))
                if bold:
                    run.bold = True

    def remove(self, element: Any) -> None:
        """Remove a paragraph, a table or a row.

        A paragraph that ends a section is only emptied, since it holds that section's page layout and headers.
        """
        self.package.touch(self.part)
        if element.find(f"{W}pPr/{W}sectPr") is None:
            element.getparent().remove(element)
        else:
            element[:] = element.findall(f"{W}pPr")

    def replace_text(self, old: str, new: str) -> int:
        """Replace text everywhere, and return how often. The new text is formatted as the start of the old was."""
        count = 0
        for part in self.text_parts():
            for paragraph in list(self.package.xml(part).iter(f"{W}p")):
                if replaced := _replace_in(paragraph, old, xml_safe(new)):
                    self.package.touch(part)
                    if not is_copy(paragraph):  # Word stores each text box twice
                        count += replaced
        return count

    def _style_id(self, name: str) -> str | None:
        for style_id, style in self.styles.items():
            if (setting(style, "name") or "").lower() == name.lower():
                return style_id
        return None

    def _add_style(self, name: str) -> str:
        """Add a built-in style and return its id. Word leaves out those that are not used yet."""
        from docx.enum.style import WD_STYLE_TYPE
        from docx.styles.styles import Styles

        for part in self.related("styles"):
            self.package.touch(part)
            styles: Any = Styles(self.package.xml(part))
            added = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=True)
            added.font.bold = name.startswith("Heading")
            self.styles[added.style_id] = added.element
        return name.replace(" ", "")

    def _text_width(self) -> int:
        """Return the width between the margins of the last section, in twips."""
        size = self.body.find(f"{W}sectPr/{W}pgSz")
        margins = self.body.find(f"{W}sectPr/{W}pgMar")
        if size is None or margins is None:
            return _USUAL_WIDTH
        measures = [size.get(f"{W}w", ""), margins.get(f"{W}left", ""), margins.get(f"{W}right", "")]
        if not all(map(str.isdecimal, measures)):  # the standard also allows units, as in 2.5cm
            return _USUAL_WIDTH
        page_width, left_margin, right_margin = map(int, measures)
        return page_width - left_margin - right_margin


def _replace_in(paragraph: Any, old: str, new: str) -> int:
    """Replace text in one paragraph, and return how often.

    Word splits text into runs at will, so a match may span several. Whatever else is in those runs stays.
    """
    if _BARRIER in old:
        return 0
    elements = []
    texts = []
    for element, text in pieces(paragraph):
        elements.append(element)
        texts.append(_BARRIER if local_name(element) in _NOT_REPLACEABLE else text)
    whole_text = "".join(texts)
    matches = list(re.finditer(re.escape(old), whole_text))
    if not matches:
        return 0

    # Each character has a slot. The first slot of a match takes all of the new text, and its others are emptied.
    slots = list(whole_text)
    for match in matches:
        slots[match.start() : match.end()] = [new] + [""] * (len(old) - 1)

    start = 0
    for element, old_text in zip(elements, texts, strict=True):
        end = start + len(old_text)
        new_text = "".join(slots[start:end])
        if new_text != old_text:
            _set_text(element, new_text)
        start = end
    return len(matches)


def _set_text(element: Any, text: str) -> None:
    """Put text in the place of one element of a run."""
    from docx.oxml import OxmlElement

    # Word would fill a content control again from its data, or take the new text for the control's prompt.
    for control in element.iterancestors(f"{W}sdt"):
        for tag in ("dataBinding", "showingPlcHdr"):
            for mark in control.findall(f"{W}sdtPr/{W}{tag}"):
                mark.getparent().remove(mark)

    # python-docx turns tabs and line breaks into their own elements when it sets the text of a run.
    scratch_run: Any = OxmlElement("w:r")
    scratch_run.text = text
    for piece in list(scratch_run):
        element.addprevious(piece)
    element.getparent().remove(element)

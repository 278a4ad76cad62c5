"""An open document, and the changes that the tools make to it."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from pytest_odyssey.office.formats.blocks import Block, Heading
from pytest_odyssey.office.formats.document.text import (
    W,
    children,
    is_copy,
    kind_of,
    pieces,
    setting,
    table_of,
    text_of,
)
from pytest_odyssey.office.formats.package import OfficePackage
from pytest_odyssey.office.formats.reading import Unreadable, xml_safe

_USUAL_WIDTH = 9000
"""Of a page's text, in twentieths of a point."""


class WordDocument:
    def __init__(self, parts: Mapping[str, bytes]) -> None:
        from docx.oxml.parser import oxml_parser  # its elements can add paragraphs, runs and rows

        self.package = OfficePackage(parts, oxml_parser)
        self.part = self.package.main_part("document")
        self.body = self.package.xml(self.part).find(f"{W}body")
        if self.body is None:
            raise Unreadable("it has no body, or is saved as Strict Open XML. Save it as a plain .docx")

    @cached_property
    def styles(self) -> dict[str, Any]:
        """By id."""
        roots = map(self.package.xml, self.related("styles"))
        return {style.get(f"{W}styleId"): style for root in roots for style in root.iterfind(f"{W}style")}

    def related(self, *kinds: str) -> list[str]:
        return [part for kind in kinds for part in self.package.related(self.part, kind)]

    def items(self) -> list[Any]:
        """The elements of its paragraphs and tables."""
        return children(self.body, "p", "tbl")

    def style_name(self, paragraph: Any) -> str:
        """In lower case. A built-in style has its English name, though Word in another language gives it another id."""
        style_id = setting(paragraph, "pPr/pStyle")
        return (setting(self.styles.get(style_id), "name") or style_id).lower() if style_id else "normal"

    def block_of(self, item: Any) -> Block:
        if kind_of(item) == "tbl":
            return table_of(item)
        heading = re.fullmatch(r"heading ?(\d)|title", self.style_name(item))
        return Heading(text_of(item), int(heading[1] or 1)) if heading else text_of(item)

    # Changing it.

    def add_paragraph(self, text: str, style: str | None = None) -> Any:
        self.package.touch(self.part)
        paragraph = self.body.add_p()
        if text:
            paragraph.add_r().text = xml_safe(str(text))
        if style:
            paragraph.style = self._style_id(style) or self._added_style(style)
        return paragraph

    def add_table(self, rows: Sequence[Sequence[str]]) -> None:
        from docx.oxml.table import CT_Tbl
        from docx.shared import Twips

        table = CT_Tbl.new_tbl(0, max(map(len, rows)), Twips(self._text_width()))
        self.body._insert_tbl(table)
        table.tblStyle_val = self._style_id("Table Grid")
        self.add_rows(table, rows[:1], bold=True)
        self.add_rows(table, rows[1:])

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
        """A paragraph that ends a section is only emptied, since the section's page layout and headers are in it."""
        self.package.touch(self.part)
        if element.find(f"{W}pPr/{W}sectPr") is None:
            element.getparent().remove(element)
        else:
            element[:] = element.findall(f"{W}pPr")

    def replace_text(self, old: str, new: str) -> int:
        """How many times. The new text takes the formatting of the run in which the old began."""
        count = 0
        for part in (self.part, *self.related("header", "footer", "footnotes", "endnotes")):
            for paragraph in list(self.package.xml(part).iter(f"{W}p")):
                if replaced := _replace_in(paragraph, old, xml_safe(new)):
                    self.package.touch(part)
                    count += 0 if is_copy(paragraph) else replaced
        return count

    def _style_id(self, name: str) -> str | None:
        named = (key for key, style in self.styles.items() if (setting(style, "name") or "").lower() == name.lower())
        return next(named, None)

    def _added_style(self, name: str) -> str:
        """Word leaves out the styles that a document has not used yet."""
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
        size, margins = (self.body.find(f"{W}sectPr/{W}{name}") for name in ("pgSz", "pgMar"))
        if size is None or margins is None:
            return _USUAL_WIDTH
        measures = [size.get(f"{W}w", ""), margins.get(f"{W}left", ""), margins.get(f"{W}right", "")]
        if not all(map(str.isdecimal, measures)):
            return _USUAL_WIDTH
        return int(measures[0]) - int(measures[1]) - int(measures[2])


def _replace_in(paragraph: Any, old: str, new: str) -> int:
    """Word splits text into runs at will, so a match may span several. Whatever else is in those runs stays."""
    found = list(pieces(paragraph))
    # An equation or a form field is not text that could be typed over, so no match may reach into one.
    texts = ["\0" if kind_of(element) in ("oMath", "oMathPara", "fldChar") else text for element, text in found]
    starts = [match.start() for match in re.finditer(re.escape(old), "".join(texts))] if "\0" not in old else []
    if not starts:
        return 0
    letters, end = list("".join(texts)), 0
    for start in starts:
        letters[start : start + len(old)] = [new, *[""] * (len(old) - 1)]
    for (element, _), before in zip(found, texts, strict=True):
        start, end = end, end + len(before)
        if (after := "".join(letters[start:end])) != before:
            _retype(element, after)
    return len(starts)


def _retype(element: Any, text: str) -> None:
    from docx.oxml import OxmlElement

    # Word would fill such a control again from its data, or take the new text for a prompt.
    for control in element.iterancestors(f"{W}sdt"):
        for tie in (*control.findall(f"{W}sdtPr/{W}dataBinding"), *control.findall(f"{W}sdtPr/{W}showingPlcHdr")):
            tie.getparent().remove(tie)
    run: Any = OxmlElement("w:r")
    run.text = text
    for piece in list(run):
        element.addprevious(piece)
    element.getparent().remove(element)

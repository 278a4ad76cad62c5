"""All that a document has besides the text of its body: for the agent to be told, and for the damage check."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pytest_odyssey.office.formats import html, plain_text
from pytest_odyssey.office.formats.blocks import Table
from pytest_odyssey.office.formats.document.document import WordDocument
from pytest_odyssey.office.formats.document.numbering import Numbering
from pytest_odyssey.office.formats.document.text import (
    W,
    children,
    is_copy,
    is_set,
    kind_of,
    rows_of,
    run_pieces,
    setting,
    story_text,
    text_of,
)
from pytest_odyssey.office.formats.package import drawn_text

Aside = tuple[str, str]
"""What kind of text it is, such as "footnote 2", and the text."""

PICTURE, OBJECT = "a picture, which is not shown", "an embedded object, which is not shown"
_RUN_SWITCHES = ("b", "i", "u", "strike", "caps", "vanish")
_RUN_SETTINGS = ("rStyle", "color", "sz", "highlight", "vertAlign")
_MAX_COLUMNS = 63
_REMARKABLE = [
    *(f"{W}{name}" for name in ("footnoteReference", "endnoteReference", "commentReference", "hyperlink", "instrText")),
    *(f"{W}{name}" for name in ("del", "ins", "vanish", "strike", "object")),
    "{*}blip",
    "{*}imagedata",
]


class DocumentSurvey:
    def __init__(self, document: WordDocument) -> None:
        self._document = document
        self._package = document.package
        self._notes = {kind: self._by_id(f"{kind}s") for kind in ("footnote", "endnote", "comment")}
        self._numbers: dict[tuple[str, str], int] = {}
        """Notes are numbered in the order in which the text refers to them."""
        for kind in ("footnote", "endnote"):
            ids = dict.fromkeys(mark.get(f"{W}id") for mark in document.body.iter(f"{W}{kind}Reference"))
            self._numbers |= {(kind, key): number for number, key in enumerate(ids, 1) if key in self._notes[kind]}
        self.labels: dict[Any, str] = {}
        """The number or bullet of each paragraph that is in a list."""
        for part in document.related("numbering"):
            numbering = Numbering(self._package.xml(part), document.styles)
            paragraphs = (paragraph for paragraph in document.body.iter(f"{W}p") if not is_copy(paragraph))
            self.labels = {paragraph: label for paragraph in paragraphs if (label := numbering.label(paragraph))}

    def asides(self) -> list[Aside]:
        """The text that is on the page and not in the body."""
        document = self._document
        found = list(self._drawn(document.part))
        for label, part in self._margins():
            found += [(label, story_text(self._package.xml(part))), *self._drawn(part)]
        for (kind, key), number in self._numbers.items():
            found.append((f"{kind} {number}", story_text(self._notes[kind][key])))
        for chunk in document.body.iter(f"{W}altChunk"):
            part = self._package.target(document.part, chunk)
            text = plain_text.decoded(self._package.parts[part]) if part.endswith((".htm", ".html", ".txt")) else None
            found.append(("inserted file", html.text_of(text) if text else "[in a format that is not shown]"))
        return [(label, text.strip()) for label, text in found if text.strip()]

    def grid(self, table: Any) -> Table:
        """With list numbers, and with an empty cell for each further column that a merged one covers."""
        rows = []
        for row in rows_of(table):
            cells = [""] * min(int(setting(row, "trPr/gridBefore") or 0), _MAX_COLUMNS)
            for cell in children(row, "tc"):
                label = self.labels.get(cell.find(f"{W}p"), "")
                cells += [f"{label} {story_text(cell)}" if label else story_text(cell)]
                cells += [""] * (min(int(setting(cell, "tcPr/gridSpan") or 1), _MAX_COLUMNS) - 1)
            rows.append(cells)
        return Table(rows)

    def remarks(self, item: Any, part: str) -> list[str]:
        """What a reader would notice in a paragraph or a table, that its text does not tell."""
        elements = (element for element in item.iter(*_REMARKABLE) if not is_copy(element))
        return [remark for element in elements if (remark := self._remark(element, part))]

    def looks(self) -> dict[str, set[Any]]:
        """How each paragraph is set, and what it carries, by its text."""
        document, found = self._document, defaultdict(set)
        for part in (document.part, *document.related("header", "footer", "footnotes", "endnotes")):
            for paragraph in self._package.xml(part).iter(f"{W}p"):
                if (text := text_of(paragraph)).strip():
                    found[text].add(self._look(paragraph, part))
        return found

    def belongings(self) -> Counter[tuple[str, str]]:
        """What is tied to no paragraph's text, each as its kind and a fingerprint."""
        document, found = self._document, Counter[tuple[str, str]]()
        for part in (document.part, *document.related("header", "footer")):
            for paragraph in self._package.xml(part).iter(f"{W}p"):
                if not text_of(paragraph).strip():
                    found.update(("a picture", mark) for mark in self._pictures(paragraph, part))
        for section in document.body.iter(f"{W}sectPr"):
            layout = [sorted(element.items()) for element in section.iter(f"{W}pgSz", f"{W}pgMar")]
            found["its page layout", str(layout)] = 1
        return found

    def _by_id(self, kind: str) -> dict[str, Any]:
        return {note.get(f"{W}id"): note for part in self._document.related(kind) for note in self._package.xml(part)}

    def _margins(self) -> Iterator[tuple[str, str]]:
        """The headers and footers that some page shows, each once."""
        document, seen = self._document, set()
        settings = [self._package.xml(part) for part in document.related("settings")]
        has_even = any(is_set(root, "evenAndOddHeaders") for root in settings)
        has_first = any(is_set(section, "titlePg") for section in document.body.iter(f"{W}sectPr"))
        shown = {
            "default": "",
            "first": "first page's " if has_first else None,
            "even": "even pages' " if has_even else None,
        }
        for reference in document.body.iter(f"{W}headerReference", f"{W}footerReference"):
            pages, part = shown.get(reference.get(f"{W}type")), self._package.target(document.part, reference)
            if pages is not None and part in self._package.parts and part not in seen:
                seen.add(part)
                yield pages + kind_of(reference).removesuffix("Reference"), part

    def _drawn(self, part: str) -> Iterator[Aside]:
        for element in self._package.xml(part).iter(f"{W}txbxContent", "{*}textpath"):
            if kind_of(element) == "textpath":
                yield "watermark", element.get("string", "")
            elif not is_copy(element):
                yield "text box", story_text(element)
        for chart in map(self._package.xml, self._package.related(part, "chart")):
            series = (", ".join(value.text or "" for value in one.iter("{*}v")) for one in chart.iter("{*}ser"))
            yield "chart", "\n".join([drawn_text(chart), *series])
        for diagram in map(self._package.xml, self._package.related(part, "diagramData")):
            yield "diagram", drawn_text(diagram)

    def _remark(self, element: Any, part: str) -> str:
        kind, key = kind_of(element).removesuffix("Reference"), element.get(f"{W}id")
        text = "".join(piece.text or "" for piece in element.iter(f"{W}t", f"{W}delText"))
        if kind == "comment" and key in self._notes[kind]:
            comment = self._notes[kind][key]
            return f"comment by {comment.get(f'{W}author') or 'someone'}: {story_text(comment)}"
        if (kind, key) in self._numbers:
            return f"has {kind} {self._numbers[kind, key]}"
        if kind == "hyperlink" and (address := self._package.target(part, element)):
            return f'"{text}" links to {address}'
        if kind == "instrText" and (link := re.match(r'\s*HYPERLINK\s+"([^"]+)"', element.text or "")):
            return f"links to {link[1]}"
        if kind in ("del", "ins") and text:
            return f"tracked {'deletion' if kind == 'del' else 'insertion'}: {text}"
        if kind in ("vanish", "strike") and is_set(element.getparent(), kind):
            text = "".join(text for _, text in run_pieces(element.getparent().getparent()))
            return text and f"{'hidden' if kind == 'vanish' else 'struck out'}: {text}"
        if kind == "blip":
            described = (
                frame.get("descr")
                for drawing in element.iterancestors(f"{W}drawing")
                for frame in drawing.iter("{*}docPr")
            )
            return ": ".join(filter(None, [PICTURE, *described]))
        return {"object": OBJECT, "imagedata": PICTURE}.get(kind, "")

    def _pictures(self, paragraph: Any, part: str) -> list[str]:
        targets = [self._package.target(part, picture) for picture in paragraph.iter("{*}blip", "{*}imagedata")]
        return [hashlib.sha256(self._package.parts.get(target, b"")).hexdigest() for target in targets]

    def _look(self, paragraph: Any, part: str) -> Any:
        def formatting(run: Any) -> tuple[Any, ...]:
            if (properties := run.find(f"{W}rPr")) is None:
                return ()
            switches = [name for name in _RUN_SWITCHES if is_set(properties, name)]
            fonts = [font.get(f"{W}ascii") for font in properties.iterfind(f"{W}rFonts")]
            return tuple(filter(None, [*switches, *fonts, *(setting(properties, name) for name in _RUN_SETTINGS)]))

        # How the text is cut into runs says nothing, so neighbours of one format are joined.
        texts = [(formatting(run), "".join(text for _, text in run_pieces(run))) for run in children(paragraph, "r")]
        stretches = groupby((pair for pair in texts if pair[1]), lambda pair: pair[0])
        return (
            kind_of(paragraph.getparent()) == "tc",
            self._document.style_name(paragraph),
            setting(paragraph, "pPr/jc"),
            paragraph in self.labels,
            tuple((style, "".join(text for _, text in stretch)) for style, stretch in stretches),
            tuple(re.sub(r"(?<=note) \d+$", "", remark) for remark in self.remarks(paragraph, part)),
            tuple(self._pictures(paragraph, part)),
        )

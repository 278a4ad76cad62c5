"""This module finds what a document has besides the text of its body, to tell the agent and to check for damage.

Damage is a change that the task did not ask for. A part is one file in the document's zip archive. This package's
docstring lists the common tags, and `W` is their namespace.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from pytest_odyssey.office.formats import html, plain_text
from pytest_odyssey.office.formats.blocks import Table
from pytest_odyssey.office.formats.document.document import WordDocument
from pytest_odyssey.office.formats.document.numbering import Numbering
from pytest_odyssey.office.formats.document.text import (
    W,
    children,
    is_copy,
    is_set,
    rows_of,
    run_text,
    setting,
    story_text,
    text_of,
)
from pytest_odyssey.office.formats.package import drawn_text, local_name

Aside = tuple[str, str]
"""An aside is text outside the body: what kind of text it is, such as "footnote 2", and the text."""

PICTURE = "a picture, which is not shown"
OBJECT = "an embedded object, which is not shown"

# The formatting of a run that is compared: what is either on or off, and what has a value.
_RUN_SWITCHES = ("b", "i", "u", "strike", "caps", "vanish")
_RUN_SETTINGS = ("rStyle", "color", "sz", "highlight", "vertAlign")
_MAX_COLUMNS = 63
"""The most columns that Word allows a table."""

_PICTURE_TAGS = ["{*}blip", "{*}imagedata"]
"""A picture's image, in today's drawings and in the older VML."""
_NOTE_MARKS = ("footnoteReference", "endnoteReference", "commentReference")
_TRACKED_CHANGES = {"del": "deletion", "ins": "insertion"}
_TEXT_EFFECTS = {"vanish": "hidden", "strike": "struck out"}
_REMARKED_TAGS = _PICTURE_TAGS + [
    W + tag for tag in (*_NOTE_MARKS, *_TRACKED_CHANGES, *_TEXT_EFFECTS, "hyperlink", "instrText", "object")
]
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"(?P<address>[^"]+)"')
"""The instruction of a field that is a link."""
_NOTE_NUMBER = re.compile(r"(?<=note) \d+$")
"""The number in a remark such as "has footnote 2"."""


class _ParagraphLook(NamedTuple):
    """A look is all that can differ between two paragraphs of the same text."""

    is_in_table: bool
    style: str
    alignment: str | None
    is_in_list: bool
    stretches: tuple[tuple[tuple[str, ...], str], ...]
    """The formatting and the text of each stretch that has one format."""
    remarks: tuple[str, ...]
    pictures: tuple[str, ...]


class DocumentSurvey:
    """A survey reads a document's notes, lists, margins, drawings and formatting."""

    def __init__(self, document: WordDocument) -> None:
        self._document = document
        self._package = document.package
        self._notes = {kind: self._notes_by_id(kind) for kind in ("footnote", "endnote", "comment")}
        self._note_numbers = self._number_notes()
        self.labels = self._list_labels()
        """The number or bullet of each paragraph that is in a list."""

    def _notes_by_id(self, kind: str) -> dict[str, Any]:
        notes = {}
        for part in self._document.related(f"{kind}s"):
            for note in self._package.xml(part):
                notes[note.get(f"{W}id")] = note
        return notes

    def _number_notes(self) -> dict[tuple[str, str], int]:
        """Return each note's number by its kind and id. Word numbers notes in the order of their marks in the text."""
        numbers = {}
        for kind in ("footnote", "endnote"):
            note_ids = dict.fromkeys(mark.get(f"{W}id") for mark in self._document.body.iter(f"{W}{kind}Reference"))
            for number, note_id in enumerate(note_ids, start=1):
                if note_id in self._notes[kind]:
                    numbers[kind, note_id] = number
        return numbers

    def _list_labels(self) -> dict[Any, str]:
        labels = {}
        for part in self._document.related("numbering"):
            numbering = Numbering(self._package.xml(part), self._document.styles)
            for paragraph in self._document.body.iter(f"{W}p"):
                if not is_copy(paragraph) and (label := numbering.label(paragraph)):
                    labels[paragraph] = label
        return labels

    # Text outside the body.

    def asides(self) -> list[Aside]:
        """Return the text that is on the page and not in the body."""
        asides = list(self._drawn_texts(self._document.part))
        for label, part in self._headers_and_footers():
            asides.append((label, story_text(self._package.xml(part))))
            asides += self._drawn_texts(part)
        for (kind, note_id), number in self._note_numbers.items():
            asides.append((f"{kind} {number}", story_text(self._notes[kind][note_id])))
        for inserted in self._document.body.iter(f"{W}altChunk"):
            asides.append(("inserted file", self._inserted_text(inserted)))
        return [(label, text.strip()) for label, text in asides if text.strip()]

    def _headers_and_footers(self) -> Iterator[tuple[str, str]]:
        """Yield the label and the part of each header and footer that some page shows, once."""
        document = self._document
        label_prefixes = {"default": ""}
        if any(is_set(section, "titlePg") for section in document.body.iter(f"{W}sectPr")):
            label_prefixes["first"] = "first page's "
        if any(is_set(self._package.xml(part), "evenAndOddHeaders") for part in document.related("settings")):
            label_prefixes["even"] = "even pages' "

        yielded_parts = set()
        for reference in document.body.iter(f"{W}headerReference", f"{W}footerReference"):
            pages = reference.get(f"{W}type")
            part = self._package.target(document.part, reference)
            if pages in label_prefixes and part in self._package.parts and part not in yielded_parts:
                yielded_parts.add(part)
                yield label_prefixes[pages] + local_name(reference).removesuffix("Reference"), part

    def _drawn_texts(self, part: str) -> Iterator[Aside]:
        """Yield the text of a part's watermarks, text boxes, charts and diagrams."""
        for element in self._package.xml(part).iter(f"{W}txbxContent", "{*}textpath"):
            if local_name(element) == "textpath":
                yield "watermark", element.get("string", "")
            elif not is_copy(element):
                yield "text box", story_text(element)
        for chart_part in self._package.related(part, "chart"):
            chart = self._package.xml(chart_part)
            lines = [drawn_text(chart)]
            for series in chart.iter("{*}ser"):
                lines.append(", ".join(value.text or "" for value in series.iter("{*}v")))
            yield "chart", "\n".join(lines)
        for diagram_part in self._package.related(part, "diagramData"):
            yield "diagram", drawn_text(self._package.xml(diagram_part))

    def _inserted_text(self, inserted: Any) -> str:
        """Return the text of another file, which Word merges into the document when it opens it."""
        part = self._package.target(self._document.part, inserted)
        if part.endswith((".htm", ".html", ".txt")) and (text := plain_text.decoded(self._package.parts[part])):
            return html.text_of(text)
        return "[in a format that is not shown]"

    # What a reader sees beside the text.

    def grid(self, table: Any) -> Table:
        """Return a table with its list numbers, and with an empty cell for each column that a merged cell adds."""
        rows = []
        for row in rows_of(table):
            columns_skipped = min(int(setting(row, "trPr/gridBefore") or 0), _MAX_COLUMNS)
            cells = [""] * columns_skipped
            for cell in children(row, "tc"):
                label = self.labels.get(cell.find(f"{W}p"), "")
                cells.append(f"{label} {story_text(cell)}" if label else story_text(cell))
                columns_covered = min(int(setting(cell, "tcPr/gridSpan") or 1), _MAX_COLUMNS)
                cells += [""] * (columns_covered - 1)
            rows.append(cells)
        return Table(rows)

    def remarks(self, item: Any, part: str) -> list[str]:
        """Describe what a reader would notice in a paragraph or a table, and its text does not tell."""
        remarks = [self._remark(element, part) for element in item.iter(*_REMARKED_TAGS) if not is_copy(element)]
        return [remark for remark in remarks if remark]

    def _remark(self, element: Any, part: str) -> str:
        """Describe an element that has one of `_REMARKED_TAGS`. Returns empty text if there is nothing to say."""
        tag = local_name(element)
        if tag in _NOTE_MARKS:
            return self._note_remark(tag.removesuffix("Reference"), element.get(f"{W}id"))
        if tag == "hyperlink":
            address = self._package.target(part, element)
            return f'"{_raw_text(element)}" links to {address}' if address else ""
        if tag == "instrText":
            link = _LINK_FIELD.match(element.text or "")
            return f"links to {link['address']}" if link else ""
        if tag in _TRACKED_CHANGES:
            text = _raw_text(element)
            return f"tracked {_TRACKED_CHANGES[tag]}: {text}" if text else ""
        if tag in _TEXT_EFFECTS:
            run_properties = element.getparent()
            text = run_text(run_properties.getparent()) if is_set(run_properties, tag) else ""
            return f"{_TEXT_EFFECTS[tag]}: {text}" if text else ""
        if tag == "blip":
            return ": ".join([PICTURE, *_alternative_texts(element)])
        return OBJECT if tag == "object" else PICTURE

    def _note_remark(self, kind: str, note_id: str) -> str:
        if note_id not in self._notes[kind]:
            return ""
        if kind == "comment":
            comment = self._notes[kind][note_id]
            author = comment.get(f"{W}author") or "someone"
            return f"comment by {author}: {story_text(comment)}"
        number = self._note_numbers.get((kind, note_id))
        return f"has {kind} {number}" if number else ""

    # What the damage check compares.

    def looks(self) -> dict[str, set[Any]]:
        """Return how the paragraphs are formatted and what they carry, by their text."""
        looks = defaultdict(set)
        for part in self._document.text_parts():
            for paragraph in self._package.xml(part).iter(f"{W}p"):
                text = text_of(paragraph)
                if text.strip():
                    looks[text].add(self._look(paragraph, part))
        return looks

    def belongings(self) -> Counter[tuple[str, str]]:
        """Count what `looks` misses: pictures with no text beside them, and page layouts, by kind and fingerprint."""
        document = self._document
        belongings: Counter[tuple[str, str]] = Counter()
        for part in [document.part, *document.related("header", "footer")]:
            for paragraph in self._package.xml(part).iter(f"{W}p"):
                if not text_of(paragraph).strip():
                    for digest in self._picture_digests(paragraph, part):
                        belongings["a picture", digest] += 1
        for section in document.body.iter(f"{W}sectPr"):
            size_and_margins = [sorted(element.items()) for element in section.iter(f"{W}pgSz", f"{W}pgMar")]
            belongings["its page layout", str(size_and_margins)] = 1  # however many sections have it
        return belongings

    def _look(self, paragraph: Any, part: str) -> _ParagraphLook:
        return _ParagraphLook(
            is_in_table=local_name(paragraph.getparent()) == "tc",
            style=self._document.style_name(paragraph),
            alignment=setting(paragraph, "pPr/jc"),
            is_in_list=paragraph in self.labels,
            stretches=_stretches(paragraph),
            # A note's number changes when an earlier note is deleted, which does this paragraph no damage.
            remarks=tuple(_NOTE_NUMBER.sub("", remark) for remark in self.remarks(paragraph, part)),
            pictures=tuple(self._picture_digests(paragraph, part)),
        )

    def _picture_digests(self, paragraph: Any, part: str) -> list[str]:
        images = [self._package.target(part, picture) for picture in paragraph.iter(*_PICTURE_TAGS)]
        return [hashlib.sha256(self._package.parts.get(image, b"")).hexdigest() for image in images]


def _raw_text(element: Any) -> str:
    """Return all the text inside an element, including any whose deletion is tracked."""
    return "".join(piece.text or "" for piece in element.iter(f"{W}t", f"{W}delText"))


def _alternative_texts(image: Any) -> list[str]:
    """Return the descriptions that the author gave a picture, for readers who cannot see it."""
    descriptions = []
    for drawing in image.iterancestors(f"{W}drawing"):
        descriptions += [frame.get("descr") for frame in drawing.iter("{*}docPr") if frame.get("descr")]
    return descriptions


def _stretches(paragraph: Any) -> tuple[tuple[tuple[str, ...], str], ...]:
    """Return the formatting and text of a paragraph's runs. Word cuts runs at will, so equal neighbours are joined."""
    texts = {run: run_text(run) for run in children(paragraph, "r")}
    runs_with_text = [run for run, text in texts.items() if text]
    stretches = []
    for formatting, runs in groupby(runs_with_text, _formatting):
        stretches.append((formatting, "".join(texts[run] for run in runs)))
    return tuple(stretches)


def _formatting(run: Any) -> tuple[str, ...]:
    properties = run.find(f"{W}rPr")
    if properties is None:
        return ()
    switches = [name for name in _RUN_SWITCHES if is_set(properties, name)]
    fonts = [font.get(f"{W}ascii") for font in properties.iterfind(f"{W}rFonts")]
    settings = [setting(properties, name) for name in _RUN_SETTINGS]
    return tuple(value for value in switches + fonts + settings if value)

"""This module makes and opens Word documents, and gives the tools and the checks a view of one."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from pytest_odyssey.core.resources import shipped
from pytest_odyssey.office.formats.blocks import Block, Heading, Table, as_text
from pytest_odyssey.office.formats.document.document import WordDocument
from pytest_odyssey.office.formats.document.survey import Aside, DocumentSurvey
from pytest_odyssey.office.formats.package import LastOpenedFile, packed, unpacked
from pytest_odyssey.office.formats.reading import reading

_BLANK_PARTS = {
    "[Content_Types].xml": "content_types.xml",
    "_rels/.rels": "package_relationships.xml",
    "word/_rels/document.xml.rels": "document_relationships.xml",
    "word/document.xml": "document.xml",
    "word/numbering.xml": "numbering.xml",
    "word/styles.xml": "styles.xml",
}
"""The parts of an empty document, and the shipped file that holds each."""
_last_opened: LastOpenedFile[WordDocument] = LastOpenedFile()


@dataclass(frozen=True)
class BodyElement:
    """An element is a paragraph or a table of the body, as it stands on the page."""

    block: Block
    label: str
    """Its number or bullet, if it is in a list."""
    remarks: Sequence[str]
    """Its comments, links, pictures, tracked changes and the like, in words."""


@dataclass(frozen=True)
class DocumentView:
    """A view holds all the text that a document shows."""

    blocks: tuple[Block, ...]
    """The paragraphs, headings and tables of the body."""
    items: Sequence[BodyElement]
    """The same, each with what a reader would see beside its text."""
    asides: Sequence[Aside]
    """Headers, footers, notes, text boxes and the like."""

    @property
    def text(self) -> str:
        aside_texts = [text for _, text in self.asides]
        return as_text([*self.blocks, *aside_texts])


@dataclass(frozen=True)
class DocumentFormatting:
    """This holds whatever can differ between two documents that have the same text."""

    looks: Mapping[str, set[Any]]
    """How the paragraphs with each text are formatted. See `DocumentSurvey.looks`."""
    belongings: Counter[tuple[str, str]]
    """The pictures and page layouts that belong to no text. See `DocumentSurvey.belongings`."""


@cache
def blank() -> bytes:
    """Return our own empty document. python-docx's has 800 kB of styles, which every call would parse and pack again.

    It is passed through python-docx once, and its bytes must not change: when a stored episode is graded again, its
    attachments are compared with files that are rendered afresh.
    """
    import docx

    folder = shipped("fixtures") / "office/blank_docx"
    parts = {part: (folder / name).read_bytes() for part, name in _BLANK_PARTS.items()}
    saved = io.BytesIO()
    docx.Document(io.BytesIO(packed(parts))).save(saved)
    return packed(unpacked(saved.getvalue()))  # this drops the time stamps


def load(path: str, content: bytes) -> WordDocument:
    """Open a document, which the caller may change."""
    if (document := _last_opened.take(content)) is not None:
        return document
    with reading(path, "a Word document"):
        return WordDocument(unpacked(content))


def save_and_keep(document: WordDocument) -> bytes:
    """Return the file, and keep the document open for the next `load`. It must not be changed after this."""
    content = document.package.packed()
    _last_opened.keep(content, document)
    return content


def render(blocks: Iterable[Block]) -> bytes:
    """Return the file of a new document that holds these blocks."""
    document = load("a new document", blank())
    for block in blocks:
        if isinstance(block, Table):
            document.add_table(block.cells)
        elif isinstance(block, Heading):
            document.add_paragraph(block.text, f"Heading {block.level}")
        else:
            document.add_paragraph(block)
    return document.package.packed()


@lru_cache(maxsize=64)
def view(path: str, content: bytes) -> DocumentView:
    """Return what a document shows. The view is shared between callers, who must not change it."""
    document = load(path, content)
    with reading(path, "a Word document"):
        survey = DocumentSurvey(document)
        blocks = []
        items = []
        for element in document.items():
            block = document.block_of(element)
            blocks.append(block)
            on_page = survey.grid(element) if isinstance(block, Table) else block
            items.append(BodyElement(on_page, survey.labels.get(element, ""), survey.remarks(element, document.part)))
        asides = survey.asides()
    _last_opened.keep(content, document)
    return DocumentView(tuple(blocks), items, asides)


@lru_cache(maxsize=64)
def formatting(path: str, content: bytes) -> DocumentFormatting:
    document = load(path, content)
    with reading(path, "a Word document"):
        survey = DocumentSurvey(document)
        return DocumentFormatting(survey.looks(), survey.belongings())

"""Word documents, as the tools and the checks see them."""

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
from pytest_odyssey.office.formats.package import Spare, packed, unpacked
from pytest_odyssey.office.formats.reading import reading

_PARTS = {
    "[Content_Types].xml": "content_types.xml",
    "_rels/.rels": "package_relationships.xml",
    "word/_rels/document.xml.rels": "document_relationships.xml",
    "word/document.xml": "document.xml",
    "word/numbering.xml": "numbering.xml",
    "word/styles.xml": "styles.xml",
}
_spare: Spare[WordDocument] = Spare()


@dataclass(frozen=True)
class BodyElement:
    """A paragraph or a table of the body, as it stands on the page."""

    block: Block
    label: str
    """Its number or bullet, if it is in a list."""
    remarks: Sequence[str]


@dataclass(frozen=True)
class DocumentView:
    blocks: tuple[Block, ...]
    items: Sequence[BodyElement]
    asides: Sequence[Aside]
    """Headers, footers, notes, text boxes and the like."""

    @property
    def text(self) -> str:
        return as_text([*self.blocks, *(text for _, text in self.asides)])


@dataclass(frozen=True)
class Makeup:
    """What two documents of the same text can still differ in."""

    looks: Mapping[str, set[Any]]
    belongings: Counter[tuple[str, str]]


@cache
def blank() -> bytes:
    """Our own empty document. python-docx's has 800 kB of styles, which every call would parse and pack again.

    It is saved by python-docx once, because a stored episode's attachments are compared with files rendered afresh.
    """
    import docx

    folder, saved = shipped("fixtures") / "office/blank_docx", io.BytesIO()
    docx.Document(io.BytesIO(packed({part: (folder / name).read_bytes() for part, name in _PARTS.items()}))).save(saved)
    return packed(unpacked(saved.getvalue()))


def load(path: str, content: bytes) -> WordDocument:
    if (document := _spare.take(content)) is not None:
        return document
    with reading(path, "a Word document"):
        return WordDocument(unpacked(content))


def save_and_keep(document: WordDocument) -> bytes:
    """For the last change to it. A document in memory is its file's own XML, so the next reader need not parse that."""
    content = document.package.packed()
    _spare.keep(content, document)
    return content


def render(blocks: Iterable[Block]) -> bytes:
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
    document = load(path, content)
    with reading(path, "a Word document"):
        survey, blocks, items = DocumentSurvey(document), [], []
        for element in document.items():
            blocks.append(document.block_of(element))
            on_page = survey.grid(element) if isinstance(blocks[-1], Table) else blocks[-1]
            items.append(BodyElement(on_page, survey.labels.get(element, ""), survey.remarks(element, document.part)))
        viewed = DocumentView(tuple(blocks), items, survey.asides())
    _spare.keep(content, document)
    return viewed


@lru_cache(maxsize=64)
def makeup(path: str, content: bytes) -> Makeup:
    document = load(path, content)
    with reading(path, "a Word document"):
        survey = DocumentSurvey(document)
        return Makeup(survey.looks(), survey.belongings())

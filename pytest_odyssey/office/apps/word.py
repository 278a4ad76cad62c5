from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, Rows, Words, with_suffix
from pytest_odyssey.office.apps.pdf import write_pdf
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.formats import docx
from pytest_odyssey.office.formats.blocks import Block, Heading, Table, as_text
from pytest_odyssey.office.formats.document.document import WordDocument
from pytest_odyssey.office.formats.document.numbering import BULLET
from pytest_odyssey.office.formats.document.survey import OBJECT, PICTURE
from pytest_odyssey.office.formats.document.text import W, rows_of
from pytest_odyssey.office.formats.reading import changing
from pytest_odyssey.office.tool_context import ToolContext

_STYLES = {"heading1": "Heading 1", "heading2": "Heading 2", "heading3": "Heading 3", "bullet": "List Bullet"}
_MAX_AT_ONCE = 5000


@contextmanager
def _editing(desk: ToolContext, path: str) -> Iterator[WordDocument]:
    contents = desk.contents
    contents.document(path)  # what cannot be read is not changed
    document = docx.load(path, contents.bytes(path))
    with changing(path, "a Word document"):
        yield document
        content = docx.save_and_keep(document)
    desk.write({path: content})


@tool
def word_read_file(desk: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read a Word document. Its paragraphs and tables are numbered, and # marks a heading. Headers, footers, notes
    and text boxes come last."""
    view, lines = docx.view(file_path, desk.contents.bytes(file_path)), []
    for number, item in enumerate(view.items, 1):
        text = as_text([item.block])
        if isinstance(item.block, Table):
            lines += [f"[{number}] table:", *(f"    {line}" for line in text.split("\n"))]
        elif text.strip() or item.label or item.remarks:
            marks = "#" * item.block.level if isinstance(item.block, Heading) else ""
            lines.append(" ".join(filter(None, [f"[{number}]", marks, item.label, text])))
        lines += [f"    ({remark})" for remark in item.remarks]
    lines += [f"[{kind}] {text}" for kind, text in view.asides]
    return paged(f"{file_path}:", lines or ["empty"], page)


@tool
def word_create_new_file(desk: ToolContext, file_path: FilePath) -> str:
    """Create an empty Word document, replacing any file of that name."""
    desk.write({with_suffix(file_path, ".docx"): docx.blank()})
    return f"Created {file_path}."


@tool
def word_write_to_file(
    desk: ToolContext,
    file_path: FilePath,
    contents: Words,
    style: Literal["heading1", "heading2", "heading3", "bullet"] | None = None,
    before: Number | None = None,
) -> str:
    """Add text to a document, a paragraph for each line: at the end, or before the paragraph of that number."""
    lines = contents.splitlines() or [""]
    _limit(len(lines), "paragraphs")
    with _editing(desk, file_path) as document:
        following = _numbered(document, before) if before else None
        for line in lines:
            paragraph = document.add_paragraph(line, _STYLES.get(style or ""))
            if following is not None:
                following.addprevious(paragraph)
    return f"Added {counted(len(lines), 'paragraph')}."


@tool
def word_add_table(desk: ToolContext, file_path: FilePath, rows: Rows, table: Number | None = None) -> str:
    """Add a table at the end, its first row the header; or add the rows to the table of that number."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    width = max(map(len, cells))
    _limit(len(cells) * width, "cells")
    if not 1 <= width <= 63:
        raise ActionError("A table has 1 to 63 columns.")
    with _editing(desk, file_path) as document:
        existing = _numbered(document, table) if table else None
        if existing is None:
            document.add_table(cells)
        elif width <= len(existing.findall(f"{W}tblGrid/{W}gridCol")):
            document.add_rows(existing, cells)
        else:
            raise ActionError(f"[{table}] is not a table with {width} columns or more.")
    return f"Added {counted(len(cells), 'row')}."


@tool
def word_replace_text(desk: ToolContext, file_path: FilePath, old_text: Words, new_text: Words) -> str:
    """Replace every occurrence of text that lies within one paragraph or table cell, in headers, footers, notes and
    text boxes too. Case matters."""
    occurrences = docx.view(file_path, desk.contents.bytes(file_path)).text.count(old_text) if old_text else 0
    with _editing(desk, file_path) as document:
        if occurrences * len(new_text) > 1_000_000:
            raise ActionError("That would add more than the limit of 1,000,000 characters.")
        count = document.replace_text(old_text, new_text) if old_text else 0
        if not count:
            raise ActionError(f"No paragraph or cell of {file_path} holds {shorten(old_text, 80)!r}.")
    return f"Replaced {counted(count, 'occurrence')}."


@tool
def word_delete_paragraph(
    desk: ToolContext, file_path: FilePath, number: Number, table_row: Number | None = None
) -> str:
    """Delete the paragraph or table of that number, or one row of the table, whose header is row 1. Later ones are
    renumbered."""
    with _editing(desk, file_path) as document:
        element = _numbered(document, number)
        rows, gone = rows_of(element), as_text([document.block_of(element)])
        if table_row and table_row > len(rows):
            raise ActionError(f"[{number}] is not a table with a row {table_row}.")
        if table_row and len(rows) > 1:
            element, gone = rows[table_row - 1], gone.split("\n")[table_row - 1]
        document.remove(element)
    return f"Deleted: {shorten(gone, 200)}"


@tool
def word_convert_to_pdf(desk: ToolContext, word_file_path: FilePath, pdf_file_path: FilePath) -> str:
    """Save a document's text and tables as a PDF. Headers, footers, notes and text boxes come once, at the end."""
    view = docx.view(word_file_path, desk.contents.bytes(word_file_path))
    blocks: list[Block] = []
    for block, item in zip(view.blocks, view.items, strict=True):
        if item.label in ("", BULLET) or isinstance(block, Table):
            blocks.append(block)
        else:
            text = f"{item.label} {as_text([block])}"
            blocks.append(replace(block, text=text) if isinstance(block, Heading) else text)
    written = write_pdf(desk, pdf_file_path, [*blocks, *(text for _, text in view.asides)])
    has_pictures = any(remark.startswith((PICTURE, OBJECT)) for item in view.items for remark in item.remarks)
    return written + (" It has text only, without the document's pictures." if has_pictures else "")


def _numbered(document: WordDocument, number: int) -> Any:
    items = document.items()
    if number > len(items):
        raise ActionError(f"The document has only {len(items)} paragraphs and tables.")
    return items[number - 1]


def _limit(count: int, what: str) -> None:
    if count > _MAX_AT_ONCE:
        raise ActionError(f"One call adds at most {_MAX_AT_ONCE:,} {what}.")

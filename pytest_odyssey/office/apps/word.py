"""The Word tools read, create and edit documents, and print them to PDF."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, Rows, Words, require_suffix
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
_MAX_ADDED_AT_ONCE = 5000
"""The most paragraphs or table cells that one call may add."""
_MAX_TABLE_COLUMNS = 63
"""This limit is Word's own."""
_MAX_REPLACEMENT_CHARACTERS = 1_000_000


@tool
def word_read_file(context: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read a Word document. Its paragraphs and tables are numbered, and # marks a heading. Headers, footers, notes
    and text boxes come last."""
    view = docx.view(file_path, context.contents.bytes(file_path))
    lines = []
    for number, item in enumerate(view.items, start=1):
        text = as_text([item.block])
        if isinstance(item.block, Table):
            lines.append(f"[{number}] table:")
            lines += [f"    {row}" for row in text.split("\n")]
        elif text.strip() or item.label or item.remarks:
            heading_marks = "#" * item.block.level if isinstance(item.block, Heading) else ""
            parts = [f"[{number}]", heading_marks, item.label, text]
            lines.append(" ".join(part for part in parts if part))
        lines += [f"    ({remark})" for remark in item.remarks]
    lines += [f"[{kind}] {text}" for kind, text in view.asides]
    return paged(f"{file_path}:", lines or ["empty"], page)


@tool
def word_create_new_file(context: ToolContext, file_path: FilePath) -> str:
    """Create an empty Word document, replacing any file of that name."""
    require_suffix(file_path, ".docx")
    context.write({file_path: docx.blank()})
    return f"Created {file_path}."


@tool
def word_write_to_file(
    context: ToolContext,
    file_path: FilePath,
    contents: Words,
    style: Literal["heading1", "heading2", "heading3", "bullet"] | None = None,
    before: Number | None = None,
) -> str:
    """Add text to a document, a paragraph for each line: at the end, or before the paragraph of that number."""
    lines = contents.splitlines() or [""]
    _refuse_too_many(len(lines), "paragraphs")
    word_style = _STYLES[style] if style else None
    with _editing(context, file_path) as document:
        following = _element_numbered(document, before) if before else None
        for line in lines:
            paragraph = document.add_paragraph(line, word_style)
            if following is not None:
                following.addprevious(paragraph)  # moves it there from the end of the document
    return f"Added {counted(len(lines), 'paragraph')}."


@tool
def word_add_table(context: ToolContext, file_path: FilePath, rows: Rows, table: Number | None = None) -> str:
    """Add a table at the end, its first row the header; or add the rows to the table of that number."""
    text_rows = [_cell_texts(row) for row in rows]
    width = max(len(row) for row in rows)
    _refuse_too_many(len(rows) * width, "cells")
    if not 1 <= width <= _MAX_TABLE_COLUMNS:
        raise ActionError(f"A table has 1 to {_MAX_TABLE_COLUMNS} columns.")
    with _editing(context, file_path) as document:
        if table is None:
            document.add_table(text_rows)
        else:
            element = _element_numbered(document, table)
            columns = element.findall(f"{W}tblGrid/{W}gridCol")  # a paragraph has none
            if len(columns) < width:
                raise ActionError(f"[{table}] is not a table with {width} columns or more.")
            document.add_rows(element, text_rows)
    return f"Added {counted(len(rows), 'row')}."


@tool
def word_replace_text(context: ToolContext, file_path: FilePath, old_text: Words, new_text: Words) -> str:
    """Replace every occurrence of text that lies within one paragraph or table cell, in headers, footers, notes and
    text boxes too. Case matters."""
    occurrences = 0
    if old_text:
        occurrences = docx.view(file_path, context.contents.bytes(file_path)).text.count(old_text)
    with _editing(context, file_path) as document:
        if occurrences * len(new_text) > _MAX_REPLACEMENT_CHARACTERS:
            raise ActionError(f"That would add more than the limit of {_MAX_REPLACEMENT_CHARACTERS:,} characters.")
        count = document.replace_text(old_text, new_text) if old_text else 0
        if not count:
            raise ActionError(f"No paragraph or cell of {file_path} holds {shorten(old_text, 80)!r}.")
    return f"Replaced {counted(count, 'occurrence')}."


@tool
def word_delete_paragraph(
    context: ToolContext, file_path: FilePath, number: Number, table_row: Number | None = None
) -> str:
    """Delete the paragraph or table of that number, or one row of the table, whose header is row 1. Later ones are
    renumbered."""
    with _editing(context, file_path) as document:
        element = _element_numbered(document, number)
        deleted_text = as_text([document.block_of(element)])
        if table_row:
            rows = rows_of(element)
            if table_row > len(rows):
                raise ActionError(f"[{number}] is not a table with a row {table_row}.")
            # Deleting a table's only row deletes the table.
            if len(rows) > 1:
                element = rows[table_row - 1]
                deleted_text = deleted_text.split("\n")[table_row - 1]
        document.remove(element)
    return f"Deleted: {shorten(deleted_text, 200)}"


@tool
def word_convert_to_pdf(context: ToolContext, word_file_path: FilePath, pdf_file_path: FilePath) -> str:
    """Save a document's text and tables as a PDF. Headers, footers, notes and text boxes come once, at the end."""
    view = docx.view(word_file_path, context.contents.bytes(word_file_path))
    blocks = [_with_list_label(block, item.label) for block, item in zip(view.blocks, view.items, strict=True)]
    blocks += [text for _, text in view.asides]
    message = write_pdf(context, pdf_file_path, blocks)
    for item in view.items:
        if any(remark.startswith((PICTURE, OBJECT)) for remark in item.remarks):
            return f"{message} It has text only, without the document's pictures."
    return message


@contextmanager
def _editing(context: ToolContext, path: str) -> Iterator[WordDocument]:
    """Open a document for a change, and save it at the end of the block. If the block raises, nothing is saved."""
    contents = context.contents
    contents.document(path)  # raises if the document cannot be read, in which case it should not be changed either
    document = docx.load(path, contents.bytes(path))
    with changing(path, "a Word document"):
        yield document
        content = docx.save_and_keep(document)  # kept open, so the next call need not parse it again
    context.write({path: content})


def _element_numbered(document: WordDocument, number: int) -> Any:
    """Return the XML element of the paragraph or table that `word_read_file` shows under this number."""
    elements = document.items()
    if number > len(elements):
        raise ActionError(f"The document has only {len(elements)} paragraphs and tables.")
    return elements[number - 1]


def _with_list_label(block: Block, label: str) -> Block:
    """Put a list number such as "2." into the text of a paragraph or heading. Word keeps it apart from the text."""
    if label in ("", BULLET) or isinstance(block, Table):
        return block
    text = f"{label} {as_text([block])}"
    if isinstance(block, Heading):
        return replace(block, text=text)
    return text


def _cell_texts(row: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in row]


def _refuse_too_many(count: int, things: str) -> None:
    if count > _MAX_ADDED_AT_ONCE:
        raise ActionError(f"One call adds at most {_MAX_ADDED_AT_ONCE:,} {things}.")

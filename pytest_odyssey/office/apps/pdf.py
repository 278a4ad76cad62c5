"""The PDF tools read a PDF and convert it to an image or a Word document. The other apps print through `write_pdf`."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, require_suffix
from pytest_odyssey.office.apps.results import listed, paged
from pytest_odyssey.office.formats import docx, pdf, pdf_reader
from pytest_odyssey.office.formats.blocks import Block, as_text
from pytest_odyssey.office.tool_context import ToolContext

_FOR_A_SCAN = "For a scan, use pdf_convert_to_image and then ocr_recognize_file."
_NO_TEXT = f"It has no text layer. {_FOR_A_SCAN}"
_NOT_ALLOWED_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_MAX_LOST_CHARACTERS_NAMED = 20


def write_pdf(context: ToolContext, path: str, blocks: Sequence[Block]) -> str:
    """Print the blocks to a PDF, and return the message for the agent."""
    require_suffix(path, ".pdf")
    context.write({path: pdf.render(blocks)})
    message = f"Wrote {path}."
    lost_characters = pdf.undrawable(as_text(blocks))
    if lost_characters:
        examples = " ".join(lost_characters[:_MAX_LOST_CHARACTERS_NAMED])
        message += f" Its fonts lack these characters, which came out as question marks: {examples}"
    return message


@tool
def pdf_read_file(context: ToolContext, pdf_file_path: FilePath, page: Number = 1) -> str:
    """Read the text of a PDF. `page` is a page of this tool's result, not of the PDF."""
    pdf_pages = pdf_reader.pages(pdf_file_path, context.contents.bytes(pdf_file_path))
    has_text = any(pdf_page.all_text.strip() for pdf_page in pdf_pages)
    lines = [] if has_text else [_NO_TEXT]
    for number, pdf_page in enumerate(pdf_pages, start=1):
        lines += [line.rstrip() for line in pdf_page.all_text.splitlines() if line.strip()]
        if has_text and not pdf_page.text.strip():
            lines.append(f"[Page {number} of the PDF has no text of its own. {_FOR_A_SCAN}]")
        lines += [f"[Page {number} of the PDF has {remark}]" for remark in pdf_page.remarks]
    return paged(f"{pdf_file_path}:", lines, page)


@tool
def pdf_convert_to_image(
    context: ToolContext, pdf_file_path: FilePath, image_file_path: FilePath, page: Number = 1
) -> str:
    """Save one page of a PDF as a .png or .jpg image."""
    require_suffix(image_file_path, ".png", ".jpg", ".jpeg")
    image_format = "PNG" if image_file_path.lower().endswith(".png") else "JPEG"
    image = pdf_reader.picture(pdf_file_path, context.contents.bytes(pdf_file_path), page, image_format)
    context.write({image_file_path: image})
    return f"Wrote {image_file_path}."


@tool
def pdf_convert_to_word(context: ToolContext, pdf_file_path: FilePath, word_file_path: FilePath) -> str:
    """Save the text of a PDF as a Word document, a paragraph for each line."""
    require_suffix(word_file_path, ".docx")
    pdf_pages = pdf_reader.pages(pdf_file_path, context.contents.bytes(pdf_file_path))
    text = "\n".join(pdf_page.all_text for pdf_page in pdf_pages)
    text = _NOT_ALLOWED_IN_XML.sub(" ", text)
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines:
        raise ActionError(f"{pdf_file_path}: {_NO_TEXT}")
    context.write({word_file_path: docx.render(lines)})

    message = f"Wrote {word_file_path}."
    empty_pages = [str(number) for number, pdf_page in enumerate(pdf_pages, start=1) if not pdf_page.all_text.strip()]
    if empty_pages:
        message += f" These pages have no text, and are left out: {listed(empty_pages)}."
    return message

import re
from collections.abc import Sequence

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, with_suffix
from pytest_odyssey.office.apps.results import listed, paged
from pytest_odyssey.office.formats import docx, pdf, pdf_reader
from pytest_odyssey.office.formats.blocks import Block, as_text
from pytest_odyssey.office.tool_context import ToolContext

_FOR_A_SCAN = "For a scan, use pdf_convert_to_image and then ocr_recognize_file."
_NO_TEXT = f"It has no text layer. {_FOR_A_SCAN}"


def write_pdf(desk: ToolContext, path: str, blocks: Sequence[Block]) -> str:
    desk.write({with_suffix(path, ".pdf"): pdf.render(blocks)})
    lost = " ".join(pdf.undrawable(as_text(blocks))[:20])
    note = f" Its fonts lack these characters, which came out as question marks: {lost}" if lost else ""
    return f"Wrote {path}.{note}"


@tool
def pdf_read_file(desk: ToolContext, pdf_file_path: FilePath, page: Number = 1) -> str:
    """Read the text of a PDF. `page` is a page of this tool's result, not of the PDF."""
    pages, lines = pdf_reader.pages(pdf_file_path, desk.contents.bytes(pdf_file_path)), []
    has_text = any(sheet.all_text.strip() for sheet in pages)
    for number, sheet in enumerate(pages, 1):
        lines += [line.rstrip() for line in sheet.all_text.splitlines() if line.strip()]
        if has_text and not sheet.text.strip():
            lines.append(f"[Page {number} of the PDF has no text of its own. {_FOR_A_SCAN}]")
        lines += [f"[Page {number} of the PDF has {remark}]" for remark in sheet.remarks]
    return paged(f"{pdf_file_path}:", lines if has_text else [_NO_TEXT, *lines], page)


@tool
def pdf_convert_to_image(
    desk: ToolContext, pdf_file_path: FilePath, image_file_path: FilePath, page: Number = 1
) -> str:
    """Save one page of a PDF as a .png or .jpg image."""
    kind = "PNG" if with_suffix(image_file_path, ".png", ".jpg", ".jpeg").lower().endswith(".png") else "JPEG"
    desk.write({image_file_path: pdf_reader.picture(pdf_file_path, desk.contents.bytes(pdf_file_path), page, kind)})
    return f"Wrote {image_file_path}."


@tool
def pdf_convert_to_word(desk: ToolContext, pdf_file_path: FilePath, word_file_path: FilePath) -> str:
    """Save the text of a PDF as a Word document, a paragraph for each line."""
    with_suffix(word_file_path, ".docx")
    pages = pdf_reader.pages(pdf_file_path, desk.contents.bytes(pdf_file_path))
    text = "\n".join(sheet.all_text for sheet in pages)
    lines = [line for line in re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text).split("\n") if line.strip()]
    if not lines:
        raise ActionError(f"{pdf_file_path}: {_NO_TEXT}")
    desk.write({word_file_path: docx.render(lines)})
    scans = [str(number) for number, sheet in enumerate(pages, 1) if not sheet.all_text.strip()]
    return f"Wrote {word_file_path}." + (
        f" These pages have no text, and are left out: {listed(scans)}." if scans else ""
    )

"""The file tools list, copy, move and delete files of any kind, and read and write plain text.

`context.write_plain_files` refuses to forge a mail or a calendar. For it and for `context.write`, a content of None
deletes the file.
"""

import posixpath

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, Words
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.file_screening import screen_files
from pytest_odyssey.office.formats import plain_text
from pytest_odyssey.office.tool_context import ToolContext

# When a file cannot be written or read as text, the refusal names the tool to use instead.
_WRITING_TOOL_BY_SUFFIX = {
    ".xlsx": "excel_create_new_file",
    ".docx": "word_create_new_file",
    ".pdf": "word_convert_to_pdf",
    ".png": "pdf_convert_to_image",
    ".jpg": "pdf_convert_to_image",
    ".jpeg": "pdf_convert_to_image",
}
_READING_TOOL_BY_SUFFIX = {
    ".xlsx": "excel_read_file",
    ".xlsm": "excel_read_file",
    ".png": "ocr_recognize_file",
    ".jpg": "ocr_recognize_file",
    ".jpeg": "ocr_recognize_file",
}


@tool
def files_list(context: ToolContext, folder: FilePath = ".", page: Number = 1) -> str:
    """List the files in a folder and those below it; by default, in the whole workspace."""
    if not context.workspace.is_folder(folder):
        raise ActionError(f"There is no folder {folder}.")
    paths = context.contents.paths
    if folder != ".":
        paths = [path for path in paths if path.startswith(f"{folder}/")]
    return paged(f"{counted(len(paths), 'file')}:", paths, page)


@tool
def files_read(context: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read a text file, such as .txt or .csv."""
    contents = context.contents
    content = contents.bytes(file_path)
    suffix = _suffix(file_path)
    if suffix in _READING_TOOL_BY_SUFFIX:
        raise ActionError(f"{file_path} is not text. Use {_READING_TOOL_BY_SUFFIX[suffix]}.")
    lines = contents.text(file_path).splitlines()
    heading = f"{file_path}:"
    is_plain_text = suffix not in (".docx", ".pdf", ".eml")
    if is_plain_text:
        encoding = plain_text.encoding_of(content)
        if encoding != "utf-8":
            heading = f"{file_path}, which is not UTF-8 and was read as {encoding}:"
    return paged(heading, lines, page)


@tool
def files_write(context: ToolContext, file_path: FilePath, contents: Words, append: bool = False) -> str:
    """Write a text file, replacing what it held unless `append` is true. Folders are made as needed."""
    better_tool = _WRITING_TOOL_BY_SUFFIX.get(_suffix(file_path))
    if better_tool:
        raise ActionError(f"{file_path} would not open if it were plain text. Use {better_tool}.")
    old_content = b""
    if append and file_path in context.contents.files:
        old_content = context.contents.bytes(file_path)
    new_file = {file_path: plain_text.appended(old_content, contents)}
    screen_files(new_file)  # refuses a file too costly to open, such as a harmful PDF typed as text
    context.write_plain_files(new_file)
    return f"Wrote {file_path}."


@tool
def files_copy(context: ToolContext, source_path: FilePath, target_path: FilePath) -> str:
    """Copy a file to a path that is free, or into a folder. Folders are made as needed."""
    target = _free_target(context, source_path, target_path)
    context.write_plain_files({target: context.contents.bytes(source_path)})
    return f"Copied {source_path} to {target}."


@tool
def files_move(context: ToolContext, source_path: FilePath, target_path: FilePath) -> str:
    """Move or rename a file, as files_copy copies it."""
    target = _free_target(context, source_path, target_path)
    context.write_plain_files({target: context.contents.bytes(source_path), source_path: None})
    return f"Moved {source_path} to {target}."


@tool
def files_delete(context: ToolContext, file_path: FilePath) -> str:
    """Delete one file."""
    context.contents.require_file(file_path)
    context.write({file_path: None})
    return f"Deleted {file_path}."


def _free_target(context: ToolContext, source: str, target: str) -> str:
    """Return the path to copy or move a file to, or refuse if it is taken. `target` may be a folder."""
    looks_like_a_new_folder = _suffix(source) and not _suffix(target)
    if context.workspace.is_folder(target) or looks_like_a_new_folder:
        target = posixpath.normpath(f"{target}/{posixpath.basename(source)}")
    if target in context.contents.files:
        raise ActionError(f"{target} already exists. Delete it first, or choose another name.")
    return target


def _suffix(path: str) -> str:
    _, suffix = posixpath.splitext(path)
    return suffix.lower()

import posixpath

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import FilePath, Number, Words
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.file_screening import screen_files
from pytest_odyssey.office.formats import plain_text
from pytest_odyssey.office.tool_context import ToolContext

_MADE_BY = {
    ".xlsx": "excel_create_new_file",
    ".docx": "word_create_new_file",
    ".pdf": "word_convert_to_pdf",
    ".png": "pdf_convert_to_image",
    ".jpg": "pdf_convert_to_image",
    ".jpeg": "pdf_convert_to_image",
}
_READ_BY = dict.fromkeys((".xlsx", ".xlsm"), "excel_read_file") | dict.fromkeys(
    (".png", ".jpg", ".jpeg"), "ocr_recognize_file"
)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


@tool
def files_list(desk: ToolContext, folder: FilePath = ".", page: Number = 1) -> str:
    """List the files in a folder and those below it; by default, in the whole workspace."""
    if not desk.workspace.is_folder(folder):
        raise ActionError(f"There is no folder {folder}.")
    paths = [path for path in desk.contents.paths if folder == "." or path.startswith(f"{folder}/")]
    return paged(f"{counted(len(paths), 'file')}:", paths, page)


@tool
def files_read(desk: ToolContext, file_path: FilePath, page: Number = 1) -> str:
    """Read a text file, such as .txt or .csv."""
    contents = desk.contents
    content = contents.bytes(file_path)
    if better := _READ_BY.get(_suffix(file_path)):
        raise ActionError(f"{file_path} is not text. Use {better}.")
    lines, heading = contents.text(file_path).splitlines(), f"{file_path}:"
    if _suffix(file_path) not in (".docx", ".pdf", ".eml") and (encoding := plain_text.encoding_of(content)) != "utf-8":
        heading = f"{file_path}, which is not UTF-8 and was read as {encoding}:"
    return paged(heading, lines, page)


@tool
def files_write(desk: ToolContext, file_path: FilePath, contents: Words, append: bool = False) -> str:
    """Write a text file, replacing what it held unless `append` is true. Folders are made as needed."""
    if better := _MADE_BY.get(_suffix(file_path)):
        raise ActionError(f"{file_path} would not open if it were plain text. Use {better}.")
    earlier = desk.contents.bytes(file_path) if append and file_path in desk.contents.files else b""
    written = {file_path: plain_text.appended(earlier, contents)}
    screen_files(written)  # a PDF can be typed as text, and then renamed
    desk.write_files(written)
    return f"Wrote {file_path}."


@tool
def files_copy(desk: ToolContext, source_path: FilePath, target_path: FilePath) -> str:
    """Copy a file to a path that is free, or into a folder. Folders are made as needed."""
    target = _free_target(desk, source_path, target_path)
    desk.write_files({target: desk.contents.bytes(source_path)})
    return f"Copied {source_path} to {target}."


@tool
def files_move(desk: ToolContext, source_path: FilePath, target_path: FilePath) -> str:
    """Move or rename a file, as files_copy copies it."""
    target = _free_target(desk, source_path, target_path)
    desk.write_files({target: desk.contents.bytes(source_path), source_path: None})
    return f"Moved {source_path} to {target}."


@tool
def files_delete(desk: ToolContext, file_path: FilePath) -> str:
    """Delete one file."""
    if file_path not in desk.contents.files:
        desk.contents.bytes(file_path)
    desk.write({file_path: None})
    return f"Deleted {file_path}."


def _free_target(desk: ToolContext, source: str, target: str) -> str:
    if desk.workspace.is_folder(target) or (_suffix(source) and not _suffix(target)):
        target = posixpath.normpath(f"{target}/{posixpath.basename(source)}")
    if target in desk.contents.files:
        raise ActionError(f"{target} already exists. Delete it first, or choose another name.")
    return target

"""This module shows an end state as OfficeBench's own grader sees it: where a path leads, and what text a file has.

"The original" is that grader. An end state is the files that the agent leaves behind.
"""

import io
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.formats import pdf_reader
from pytest_odyssey.office.formats.package import open_zip
from pytest_odyssey.office.formats.reading import reading

Cells = dict[tuple[int, int], Any]
"""The value of every cell from A1 to the last one used, by row and column."""

# The original grades a copy that lies four folders down in the task's folder. Checks climb out of it to reach the
# expected files, as in ../../../../reference/a.xlsx, or the starting ones, as in ../../../../cache/0/testbed/a.xlsx.
_REFERENCE_PATH = re.compile(r"(?:\.\./){4}reference/(.+)")
_STARTING_PATH = re.compile(r"(?:\.\./){4}cache/[^/]+/testbed/(.+)")


class NoMail(Exception):
    """The original would find no mail in this mailbox. The message says why."""


@dataclass(frozen=True)
class OriginalEndState:
    """This reads files by the paths that a check gives, in the way that the original does.

    Where the original would raise an exception, a method raises Unreadable.
    """

    workspace: Contents
    """The files as the agent left them."""
    folders: Collection[str]
    """The workspace's folders, empty ones included."""
    start: Contents
    """The files before the agent acted."""
    reference: Contents
    """The task's expected files."""

    def is_file(self, path: str) -> bool:
        contents, inside = self._locate(path)
        return inside in contents.files

    def exists(self, path: str) -> bool:
        """Whether the path is a file, or a folder of the workspace."""
        contents, inside = self._locate(path)
        is_folder = contents is self.workspace and inside in (".", *self.folders)
        return is_folder or inside in contents.files

    def absence(self, path: str) -> str:
        """Return a message which says that the file is missing, and names any that is like it."""
        try:
            self.content(path)
        except Unreadable as cause:
            return str(cause)
        raise AssertionError(f"{path} is there")

    def content(self, path: str) -> bytes:
        contents, inside = self._locate(path)
        if contents is self.reference and inside not in contents.files:
            raise Unreadable(f"The task's folder lacks reference/{inside}, so nothing can pass.")
        return contents.bytes(inside)

    def workbook(self, path: str) -> Any:
        """Return the file as an `openpyxl.Workbook`."""
        content = self.content(path)
        if not path.lower().endswith((".xlsx", ".xlsm", ".xltx", ".xltm")):
            raise Unreadable(f"The check opens {normal_path(path)} as a workbook, which a file of that name cannot be.")
        from pytest_odyssey.office.formats.workbook import with_openpyxl

        return with_openpyxl.load(normal_path(path), content)

    def cells(self, path: str) -> Cells:
        """Return the cells of the active sheet alone, with formulas as they were typed."""
        sheet = self.workbook(path).active
        cells = {}
        with reading(normal_path(path), "an Excel workbook"):
            for row in sheet.iter_rows():
                for cell in row:
                    cells[cell.row, cell.column] = cell.value
        return cells

    def paragraphs(self, path: str) -> list[str]:
        """Return the paragraphs of the body alone: no tables, headers or text boxes."""
        import docx

        content = self.content(path)
        with reading(normal_path(path), "a Word document"):
            open_zip(content).close()  # this refuses a file that unpacks to more than the limit
            return [paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs]

    def text(self, path: str, doc_type: str) -> str:
        """Return the text in which keywords are sought. The check's `doc_type` picks the reader, not the path."""
        if doc_type == "xlsx":
            return sheet_text(self.cells(path))
        if doc_type in ("doc", "docx"):
            return "\n".join(self.paragraphs(path))
        content = self.content(path)
        if doc_type == "pdf":
            return "".join(page.text for page in pdf_reader.pages(normal_path(path), content))
        if doc_type in ("txt", "ics"):
            with reading(normal_path(path), "UTF-8 text"):
                # Read as a text file is, so that every kind of line end becomes \n.
                return io.TextIOWrapper(io.BytesIO(content), "utf-8").read()
        raise Unreadable(f"The check has the unknown doc_type {doc_type!r}.")

    def mail_text(self, username: str) -> str:
        """Return the text of every mail in the person's mailbox. Raises NoMail if the original would find none."""
        if self.exists(f"emails/{username}"):
            owner = username
        elif self.exists(f"emails/{username.lower()}"):
            owner = username.lower()
        else:
            others = ", ".join(self.workspace.mailboxes) or "nobody"
            raise Unreadable(f"There is no mailbox emails/{username}. Who has mail: {others}.")
        # The original's pattern, *.eml, passes over hidden files.
        paths = [path for path in self.workspace.mail_paths(owner) if path.endswith(".eml") and "/." not in path]
        if not paths:
            raise NoMail("it is empty")
        return "".join(self._text_of_one_mail(path) for path in paths)

    def _text_of_one_mail(self, path: str) -> str:
        from email import message_from_bytes
        from email.policy import default

        content = self.content(path)
        try:
            with reading(path, "a mail"):
                mail = message_from_bytes(content, policy=default)
                headers = [f"{name}: {mail[name]}" for name in ("From", "To", "Subject")]
                body = _body_text(mail)
        except Unreadable as cause:
            raise NoMail(f"one bad mail makes the original see none ({cause})") from None
        lines = [f"Email ID: {posixpath.basename(path)}", *headers, f"Content: {body}", "-" * 50]
        return "\n".join(lines) + "\n"

    def _locate(self, path: str) -> tuple[Contents, str]:
        """Return the set of files into which a check's path leads, and the path inside it."""
        path = normal_path(path)
        if match := _REFERENCE_PATH.fullmatch(path):
            return self.reference, match[1]
        if match := _STARTING_PATH.fullmatch(path):
            return self.start, match[1]
        if path == ".." or path.startswith(("/", "../")):
            raise Unreadable(f"The check names {path}, which is outside the task's files.")
        return self.workspace, path


def _body_text(mail: Any) -> str:
    """Return the text of a mail's plain and HTML parts. As in the original, parts within parts are not read."""
    parts = [mail]
    if mail.is_multipart():
        parts = [part for part in mail.iter_parts() if part.get_content_type() in ("text/plain", "text/html")]
    if not all(part.get_content_charset() for part in parts):
        raise Unreadable("it names no charset")
    return "\n".join(part.get_payload(decode=True).decode(part.get_content_charset(), "replace") for part in parts)


def normal_path(path: str) -> str:
    """Return a check's path relative to the workspace, which the original mounts at /testbed."""
    return posixpath.normpath(path.removeprefix("/testbed/"))


def sheet_text(cells: Cells) -> str:
    """Return a sheet as the original prints it: a line for each row, with "(1, 2): value" and a tab for each cell."""
    cell_texts_by_row: dict[int, list[str]] = {}
    for (row, column), value in cells.items():
        text = "[Empty Cell]" if value is None else str(value)
        cell_texts_by_row.setdefault(row, []).append(f"({row}, {column}): {text}\t")
    return "".join("".join(cell_texts) + "\n" for cell_texts in cell_texts_by_row.values())

"""An end state as the original's grader sees it: where its paths lead, and what text it finds in a file."""

import io
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.formats import pdf_reader
from pytest_odyssey.office.formats.package import open_zip
from pytest_odyssey.office.formats.reading import reading

Cells = dict[tuple[int, int], Any]
"""By row and column, for every cell from A1 to the last one used."""

# The original grades a copy that lies four folders down in the task's folder, and checks climb out of it.
_ELSEWHERE = re.compile(r"(?:\.\./){4}(?:(reference)|cache/[^/]+/testbed)/(.+)")


class NoMail(Exception):
    """The original takes the mailbox for empty."""


@dataclass(frozen=True)
class OriginalEndState:
    """Where the original would raise an exception, a method raises Unreadable."""

    workspace: Contents
    folders: Collection[str]
    start: Contents
    reference: Contents

    def is_file(self, path: str) -> bool:
        contents, inside = self._located(path)
        return inside in contents.files

    def exists(self, path: str) -> bool:
        contents, inside = self._located(path)
        return inside in contents.files or (contents is self.workspace and inside in (".", *self.folders))

    def absence(self, path: str) -> str:
        """Says that the file is missing, and names any that is like it."""
        try:
            self.content(path)
        except Unreadable as cause:
            return str(cause)
        raise AssertionError(f"{path} is there")

    def content(self, path: str) -> bytes:
        contents, inside = self._located(path)
        if contents is self.reference and inside not in contents.files:
            raise Unreadable(f"The task's folder lacks reference/{inside}, so nothing can pass.")
        return contents.bytes(inside)

    def workbook(self, path: str) -> Any:
        content = self.content(path)
        if not path.lower().endswith((".xlsx", ".xlsm", ".xltx", ".xltm")):
            raise Unreadable(f"The check opens {shown(path)} as a workbook, which a file of that name cannot be.")
        from pytest_odyssey.office.formats.workbook import with_openpyxl

        return with_openpyxl.load(shown(path), content)

    def cells(self, path: str) -> Cells:
        """Of the active sheet alone, with formulas as they were typed."""
        sheet = self.workbook(path).active
        with reading(shown(path), "an Excel workbook"):
            return {(cell.row, cell.column): cell.value for row in sheet.iter_rows() for cell in row}

    def paragraphs(self, path: str) -> list[str]:
        """Of the body alone: no tables, headers or text boxes."""
        import docx

        content = self.content(path)
        with reading(shown(path), "a Word document"):
            open_zip(content).close()  # which refuses one past the limit
            return [paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs]

    def text(self, path: str, doc_type: str) -> str:
        if doc_type == "xlsx":
            return sheet_text(self.cells(path))
        if doc_type in ("doc", "docx"):
            return "\n".join(self.paragraphs(path))
        content = self.content(path)
        if doc_type == "pdf":
            return "".join(page.text for page in pdf_reader.pages(shown(path), content))
        if doc_type in ("txt", "ics"):
            with reading(shown(path), "UTF-8 text"):
                return io.TextIOWrapper(io.BytesIO(content), "utf-8").read()
        raise Unreadable(f"The check has the unknown doc_type {doc_type!r}.")

    def mail_text(self, username: str) -> str:
        owner = next((name for name in (username, username.lower()) if self.exists(f"emails/{name}")), None)
        if owner is None:
            others = ", ".join(self.workspace.mailboxes) or "nobody"
            raise Unreadable(f"There is no mailbox emails/{username}. Who has mail: {others}.")
        paths = [path for path in self.workspace.mail_paths(owner) if path.endswith(".eml") and "/." not in path]
        if not paths:
            raise NoMail("it is empty")
        return "".join(f"{line}\n" for path in paths for line in self._mail_lines(path))

    def _mail_lines(self, path: str) -> Iterator[str]:
        from email import message_from_bytes
        from email.policy import default

        content = self.content(path)
        try:
            with reading(path, "a mail"):
                mail: Any = message_from_bytes(content, policy=default)
                headers = [f"{name}: {mail[name]}" for name in ("From", "To", "Subject")]
                texts = [part for part in mail.iter_parts() if part.get_content_type() in ("text/plain", "text/html")]
                bodies = texts if mail.is_multipart() else [mail]
                if not all(body.get_content_charset() for body in bodies):
                    raise Unreadable("it names no charset")
                decoded = [
                    body.get_payload(decode=True).decode(body.get_content_charset(), "replace") for body in bodies
                ]
        except Unreadable as cause:
            raise NoMail(f"one bad mail makes the original see none ({cause})") from None
        yield from [f"Email ID: {posixpath.basename(path)}", *headers, "Content: " + "\n".join(decoded), "-" * 50]

    def _located(self, path: str) -> tuple[Contents, str]:
        path = shown(path)
        if found := _ELSEWHERE.fullmatch(path):
            return self.reference if found[1] else self.start, found[2]
        if path.partition("/")[0] in ("", ".."):
            raise Unreadable(f"The check names {path}, which is outside the task's files.")
        return self.workspace, path


def shown(path: str) -> str:
    return posixpath.normpath(path.removeprefix("/testbed/"))


def sheet_text(cells: Cells) -> str:
    lines: dict[int, list[str]] = {}
    for (row, column), value in cells.items():
        lines.setdefault(row, []).append(f"({row}, {column}): {'[Empty Cell]' if value is None else value!s}\t")
    return "".join("".join(line) + "\n" for line in lines.values())

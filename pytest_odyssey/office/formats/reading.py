"""This module turns whatever a library raises for a bad file into one kind of error, which an agent can be shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.thread_warnings import ignoring_warnings

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""The characters that XML 1.0 forbids."""


class Unreadable(ActionError):
    """A file is missing, corrupt or past a limit."""


@contextmanager
def reading(path: str, kind: str) -> Iterator[None]:
    """Turn any exception into Unreadable. `kind` says what the file should be, such as "a PDF"."""
    # Libraries warn about features that they skip, and under -W error that would make a good file unreadable.
    with ignoring_warnings():
        try:
            yield
        except Unreadable as cause:
            raise Unreadable(f"{path}: {cause}.") from None
        except Exception as cause:
            raise Unreadable(f"{path} cannot be read as {kind}: {shorten(str(cause), 120)}") from None


@contextmanager
def changing(path: str, kind: str) -> Iterator[None]:
    """Guard an edit as `reading` does, since a file may turn out corrupt at any point of it.

    Any other ActionError is a refusal of the edit and says nothing of the file, so it passes unchanged.
    """
    refusal = None
    with reading(path, kind):
        try:
            yield
        except Unreadable:
            raise
        except ActionError as error:
            refusal = error  # it is raised outside `reading`, which would rewrite it
    if refusal:
        raise refusal


def xml_safe(text: str) -> str:
    """Return the text, or raise ActionError if a workbook or a document cannot hold it."""
    if forbidden := _NOT_IN_XML.search(text):
        code = ord(forbidden[0])
        raise ActionError(f"The text holds the control character U+{code:04X}, which office files cannot.")
    return text

"""Turning whatever a library makes of a bad file into one kind of error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.thread_warnings import ignoring_warnings

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Unreadable(ActionError):
    """A file is missing, corrupt or past a limit."""


@contextmanager
def reading(path: str, kind: str) -> Iterator[None]:
    with ignoring_warnings():  # about features that a library passes over; users may run with -W error
        try:
            yield
        except Unreadable as cause:
            raise Unreadable(f"{path}: {cause}.") from None
        except Exception as cause:
            raise Unreadable(f"{path} cannot be read as {kind}: {shorten(str(cause), 120)}") from None


@contextmanager
def changing(path: str, kind: str) -> Iterator[None]:
    """As `reading`, since a file may turn out corrupt at any point of an edit. A refusal passes as it is."""
    refusal = None
    with reading(path, kind):
        try:
            yield
        except Unreadable:
            raise
        except ActionError as error:
            refusal = error
    if refusal:
        raise refusal


def xml_safe(text: str) -> str:
    """The text, if a workbook or a document can hold it."""
    if found := _NOT_IN_XML.search(text):
        raise ActionError(f"The text holds the control character U+{ord(found[0]):04X}, which office files cannot.")
    return text

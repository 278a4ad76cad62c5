"""Delivers a command's result: printed for a person or for a program, or written to a new folder."""

import json
import shutil
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import plain, storable
from pytest_odyssey.reporting.failure import printable


def emit(arguments: Namespace, data: object, lines: Iterable[str]) -> None:
    """Print `data` as JSON if --json was given, and otherwise print the lines."""
    text = json.dumps(storable(plain(data)), indent=2) if arguments.json else "\n".join(lines)
    # This is safe for JSON too, where the escapes that `printable` makes stand for the same text.
    print(printable(text))


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Create the folder for the block to write into. It must be absent or empty, and is left so if the block fails."""
    try:
        was_empty_folder = folder.is_dir() and not any(folder.iterdir())
        folder.mkdir(parents=True, exist_ok=was_empty_folder)
        try:
            yield
        except BaseException:
            shutil.rmtree(folder)
            if was_empty_folder:
                folder.mkdir()
            raise
    except OSError as error:
        raise OdysseyError(f"cannot write {folder}: {error.strerror or error}") from None

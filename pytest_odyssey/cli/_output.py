"""A command's result: printed for a program or for a person, or written to a new folder."""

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
    # In JSON, the escapes that `printable` makes stand for the same text.
    print(printable(json.dumps(storable(plain(data)), indent=2) if arguments.json else "\n".join(lines)))


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """It must be absent or empty, and is left so if the writing fails."""
    try:
        was_there = folder.is_dir() and not any(folder.iterdir())
        folder.mkdir(parents=True, exist_ok=was_there)
        try:
            yield
        except BaseException:
            shutil.rmtree(folder)
            if was_there:
                folder.mkdir()
            raise
    except OSError as error:
        raise OdysseyError(f"cannot write {folder}: {error.strerror or error}") from None

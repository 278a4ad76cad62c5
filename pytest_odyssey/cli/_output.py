"""Printing a command's result, for a program or for a person."""

import json
from argparse import Namespace
from collections.abc import Iterable

from pytest_odyssey.core.plain import plain, storable
from pytest_odyssey.reporting.failure import printable


def emit(arguments: Namespace, data: object, lines: Iterable[str]) -> None:
    # In JSON, the escapes that `printable` makes stand for the same text.
    print(printable(json.dumps(storable(plain(data)), indent=2) if arguments.json else "\n".join(lines)))

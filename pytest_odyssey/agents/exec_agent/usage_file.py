"""`ODYSSEY_USAGE_FILE`, in which the program of `--agent exec:COMMAND` says what its model used."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Link
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.usage import read_usage, usage_in

_MAX_BYTES = 200_000_000
_NOT_SPACE = re.compile(r"\S")


def count_usage(path: Path, link: Link, ending: Ending) -> Ending:
    """A file that cannot be read stops the run: every cost would be too low, and no cap would hold."""
    try:
        for record in _records(path):
            _count(record, link)
    except (OSError, ValueError, RecursionError) as error:
        problem = f"ODYSSEY_USAGE_FILE cannot be read: {error}"
        link.log(problem)
        was_cut_short = isinstance(error, json.JSONDecodeError) and ending.reason != "checks"
        if not was_cut_short:  # a program that is killed or crashes may leave half a line
            return replace(ending, reason="provider", detail=problem, stops_run=True)
    return ending


def _records(path: Path) -> Iterator[object]:
    """One JSON value, or one after another, so that a program may append a line for each model call."""
    if not path.exists():
        return
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"wanted a file of at most {_MAX_BYTES:,} bytes")
    text, end = path.read_text(encoding="utf-8-sig"), 0
    while start := _NOT_SPACE.search(text, end):
        record, end = json.JSONDecoder().raw_decode(text, start.start())
        yield from record if isinstance(record, list) else [record]


def _count(record: object, link: Link) -> None:
    if not isinstance(record, dict):
        raise ValueError("wanted a JSON object for each model call")
    if isinstance(record.get("response"), dict):
        link.add_model_call(ModelCall.of(record["response"], record.get("request")))
    elif usage_in(record) in (None, record) and "model" not in record:
        link.add_usage(read_usage(record))
    elif usage_in(record) is None and not record.keys() & {"choices", "output", "content"}:
        raise ValueError("wanted a `usage` object beside `model`")
    else:
        link.add_model_call(ModelCall.of(record))

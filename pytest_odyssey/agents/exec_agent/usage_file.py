"""This module reads `ODYSSEY_USAGE_FILE`, in which the program of `--agent exec:COMMAND` reports its model's usage."""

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
_REPLY_FIELDS = {"choices", "output", "content"}
"""A provider's response has one of these, whatever its wire format."""


def count_usage(path: Path, link: Link, ending: Ending) -> Ending:
    """Add what the file reports to the episode, and return the episode's ending.

    A file that cannot be read stops the run, since every cost would be too low and no limit on cost could be enforced.
    """
    try:
        for record in _read_records(path):
            _count_record(record, link)
    except (OSError, ValueError, RecursionError) as error:
        problem = f"ODYSSEY_USAGE_FILE cannot be read: {error}"
        link.log(problem)
        # A program that was killed or crashed may leave half a line, which is no mistake in its format.
        # The reason "checks" means that it ended normally.
        was_cut_short = isinstance(error, json.JSONDecodeError) and ending.reason != "checks"
        if not was_cut_short:
            return replace(ending, reason="provider", detail=problem, stops_run=True)
    return ending


def _read_records(path: Path) -> Iterator[object]:
    """Yield each JSON value in the file, or the items of one that is a list. So a program may append line by line."""
    if not path.exists():
        return
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"wanted a file of at most {_MAX_BYTES:,} bytes")
    text = path.read_text(encoding="utf-8-sig")
    decoder = json.JSONDecoder()
    position = 0
    while next_value := _NOT_SPACE.search(text, position):
        value, position = decoder.raw_decode(text, next_value.start())
        if isinstance(value, list):
            yield from value
        else:
            yield value


def _count_record(record: object, link: Link) -> None:
    """Count a request with its response, a bare usage object, or a response alone."""
    if not isinstance(record, dict):
        raise ValueError("wanted a JSON object for each model call")
    if isinstance(record.get("response"), dict):
        link.add_model_call(ModelCall.of(record["response"], record.get("request")))
        return

    usage = usage_in(record)
    has_nested_usage = usage is not None and usage != record
    if not has_nested_usage and "model" not in record:
        link.add_usage(read_usage(record))
    elif usage is None and _REPLY_FIELDS.isdisjoint(record):
        raise ValueError("wanted a `usage` object beside `model`")
    else:
        link.add_model_call(ModelCall.of(record))

"""Assembles one self-contained HTML file from a page's data, its style and its scripts."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Iterable
from pathlib import Path
from string import Template

from pytest_odyssey import __version__
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.resources import shipped
from pytest_odyssey.reporting.phrases import percent_range

_COMMON_SCRIPTS = ("dom", "charts", "figures")
_SCRIPTS_BY_KIND = {
    "report": ("blocks", "history", "transcript", "steps", "beside", "player", "episodes", "gate", "overview"),
    "leaderboard": ("timeline", "leaderboard"),
}
_MARKER_WITHIN_BYTES = 500
"""How far into a file `is_page` looks for the tag that marks it as one of our pages."""


def write_page(path: Path, kind: str, title: str, fallback_lines: Iterable[str], data: Json) -> None:
    """Write a page of the kind "report" or "leaderboard". A viewer that runs no scripts shows `fallback_lines`."""
    sources = [_read_asset(f"{name}.js") for name in _COMMON_SCRIPTS + _SCRIPTS_BY_KIND[kind]]
    script = "\n".join(['"use strict";', *sources])
    # The page's Content-Security-Policy lets only the script with this hash run.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

    data_json = json.dumps(storable(data | {"version": __version__}), separators=(",", ":"))
    # With no < in it, nothing that an agent wrote can end the element that holds the data.
    data_json = data_json.replace("<", "\\u003c")

    page = Template(_read_asset("page.html")).substitute(
        kind=kind,
        title=html.escape(title),
        lines="".join(f"<li>{html.escape(line)}</li>" for line in fallback_lines),
        style=_read_asset("style.css"),
        data=data_json,
        script=script,
        script_hash=script_hash,
    )
    write_atomically(path, page)


def is_page(path: Path, kind: str) -> bool:
    """Say whether `write_page` wrote this file, so that nothing is lost by writing it again."""
    marker = f'content="pytest-odyssey {kind}"'.encode()
    with path.open("rb") as file:
        return marker in file.read(_MARKER_WITHIN_BYTES)


def write_atomically(path: Path, text: str) -> None:
    """Write the file so that a reader finds the old content or the new, and never half."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode(errors="backslashreplace"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OdysseyError(f"{path} cannot be written: {error.strerror}") from None


def rate_line(name: str, figures: Json) -> str:
    """Return a suite's pass rate as one line, for a viewer that runs no scripts."""
    passed = figures["passed"]
    episodes = figures["episodes"]
    return f"{name}: {passed / episodes:.1%} ({percent_range(figures['interval'])}), {passed} of {episodes} passed"


def _read_asset(name: str) -> str:
    return (shipped("fixtures") / "report" / name).read_text(encoding="utf-8")

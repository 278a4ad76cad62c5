"""Putting a page together from its data, its style and its scripts."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

from pytest_odyssey import __version__
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.resources import shipped

_DRAWING = ("dom", "charts", "figures")
_SCRIPTS = {
    "report": (
        *_DRAWING,
        "blocks",
        "history",
        "transcript",
        "steps",
        "beside",
        "player",
        "episodes",
        "gate",
        "overview",
    ),
    "leaderboard": (*_DRAWING, "timeline", "leaderboard"),
}


def write_page(path: Path, kind: str, title: str, lines: Iterable[str], data: Json) -> None:
    """`lines` are what a viewer that runs no scripts shows."""
    script = "\n".join(['"use strict";', *(_source(f"{name}.js") for name in _SCRIPTS[kind])])
    page = Template(_source("page.html")).substitute(
        kind=kind,
        title=html.escape(title),
        lines="".join(f"<li>{html.escape(line)}</li>" for line in lines),
        style=_source("style.css"),
        # With no < in it, nothing that an agent wrote can end the element that holds it.
        data=json.dumps(storable(data | {"version": __version__}), separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_whole(path, page)


def is_page(path: Path, kind: str) -> bool:
    """Whether we wrote it, so that nothing is lost by writing it again."""
    with path.open("rb") as file:
        return f'content="pytest-odyssey {kind}"'.encode() in file.read(500)


def write_whole(path: Path, text: str) -> None:
    """A reader finds the old file or the new one, never half."""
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


def rate_line(name: str, passed: int, episodes: int, interval: Sequence[float]) -> str:
    low, high = interval
    return f"{name}: {passed / episodes:.1%} ({low:.1%} to {high:.1%}), {passed} of {episodes} passed"


def _source(name: str) -> str:
    return (shipped("fixtures") / "report" / name).read_text(encoding="utf-8")

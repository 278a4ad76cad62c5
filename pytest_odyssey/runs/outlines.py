"""An episode in outline: just enough to find where it parts from another episode of the same task.

Everything is an `OutlinedText`, which is compared by its digest. So a committed baseline can do without most of the
text, and under a secret seed without any.
"""

import hashlib
import hmac
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pytest_odyssey.core.history import Session, transcript
from pytest_odyssey.core.models.transcript import MESSAGE_FIELDS
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.runs.episodes import StoredEpisode, reading

_DIGEST_LENGTH = 12
_DIFFERENT_EVERY_TIME = frozenset(
    ("id", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "signature", "encrypted_content")
)


class OutlinedText(NamedTuple):
    digest: str
    """Empty if it is not known."""
    text: str = ""
    whole: bool = False
    """Whether `text` is all of it, and not just its start."""

    def cut(self, length: int) -> "OutlinedText":
        return self if len(self.text) <= length else OutlinedText(self.digest, self.text[:length])


ABSENT = OutlinedText("absent", "", True)


class OutlinedStep(NamedTuple):
    tool: str
    arguments: OutlinedText
    result: OutlinedText


class Request(NamedTuple):
    after_step: int
    changes: dict[str, OutlinedText]
    """By place, such as "message 2": the parts that are not as in the request before."""


@dataclass(frozen=True)
class Outline:
    briefing: dict[str, OutlinedText]
    moves: list[OutlinedStep]
    answer: OutlinedText
    requests: list[Request]
    has_all_requests: bool = True

    def mapped(self, change: Callable[[OutlinedText], OutlinedText]) -> "Outline":
        def changed(pieces: dict[str, OutlinedText]) -> dict[str, OutlinedText]:
            return {place: change(piece) for place, piece in pieces.items()}

        return replace(
            self,
            briefing=changed(self.briefing),
            moves=[OutlinedStep(tool, change(arguments), change(result)) for tool, arguments, result in self.moves],
            answer=change(self.answer),
            requests=[Request(after_step, changed(changes)) for after_step, changes in self.requests],
        )

    def without_text(self) -> "Outline":
        return self.mapped(lambda piece: piece.cut(0))


def outline(episode: StoredEpisode, *, secret: bool) -> Outline:
    """Under a secret seed the digests are keyed, since a plain one would confirm a guess at a wanted value."""
    with reading(episode):
        details = episode.details()
        key = details.get("outline_key") if secret else ""

        def piece(text: str) -> OutlinedText:
            return OutlinedText(_digest(text, key), text, True)

        context = details["context"]
        if context is None:
            context = transcript(map(Session.from_json, details["history"]))
        briefing = {
            "the instruction": piece(details["instruction"]),
            "the context": piece(context),
            "the tools": piece(_readable(details["tools"])),
            "the opening": piece(details["opening"]["text"]),
        }
        offered = {tool["name"] for tool in details["tools"]}
        moves = [_move(line, offered, piece) for line in episode.lines()]
        return Outline(briefing, moves, piece(details["answer"] or ""), list(_requests(episode, piece)))


def _digest(text: str, key: str | None) -> str:
    """A run that is from before keys were stored gets no digests."""
    if key is None:
        return ""
    return hmac.new(key.encode(), text.encode(errors="replace"), hashlib.sha256).hexdigest()[:_DIGEST_LENGTH]


def _move(line: Json, offered: set[str], piece: Callable[[str], OutlinedText]) -> OutlinedStep:
    """The name of a tool is never withheld, so one that the agent made up counts among the arguments."""
    result = piece(line["observation"]["text"])
    if line["tool"] is None:
        return OutlinedStep("unreadable action", piece(line["text"] or ""), result)
    given = [(name, value) for name, value in sorted(line["arguments"].items()) if value is not None]
    listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False, sort_keys=True)}" for name, value in given)
    if line["tool"] not in offered:
        return OutlinedStep("no such tool", piece(f"{line['tool']}: {listed}"), result)
    return OutlinedStep(line["tool"], piece(listed), result)


def _requests(episode: StoredEpisode, piece: Callable[[str], OutlinedText]) -> Iterator[Request]:
    before: dict[str, Any] = {}
    for call in episode.model_calls():
        if call["request"] is None:
            continue
        parts = dict(_parts(call["request"]))
        changes = {place: piece(_readable(part)) for place, part in parts.items() if before.get(place, ABSENT) != part}
        changes |= {place: ABSENT for place in before if place not in parts}
        before = parts
        yield Request(call["after_step"], changes)


def _parts(request: Json) -> Iterator[tuple[str, Any]]:
    for field, value in request.items():
        if field in MESSAGE_FIELDS and isinstance(value, list):
            yield from ((f"message {number}", message) for number, message in enumerate(value, 1))
        else:
            yield field, value


def _readable(value: Any, indent: str = "") -> str:
    """Indented text in place of JSON, in which a prompt's line breaks could not be read."""
    if isinstance(value, list):
        return "\n".join(f"{indent}- {_readable(item, indent + '  ').lstrip()}" for item in value)
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value)
    lines = []
    for name, item in value.items():
        if item is None or (name in _DIFFERENT_EVERY_TIME and isinstance(item, str)):
            continue
        separator = "\n" if isinstance(item, dict | list) else " "
        lines.append(f"{indent}{name}:{separator}{_readable(item, indent + '  ')}")
    return "\n".join(lines)

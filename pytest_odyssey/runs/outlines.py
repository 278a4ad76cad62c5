"""Reduces an episode to an outline: just enough to find where it differs from another episode of the same task.

Every text in an outline is compared by its digest, a short hash. So a baseline, the committed file that later runs are
compared with, can leave out most of the text. If the seed is secret, it leaves out all, to give no answer away.
"""

import hashlib
import hmac
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pytest_odyssey.core.models.transcript import MESSAGE_FIELDS
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.runs.episodes import StoredEpisode, context_of, reading

_DIGEST_LENGTH = 12
_VOLATILE_FIELDS = frozenset(
    ("id", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "signature", "encrypted_content")
)
"""A provider fills these in afresh each time, so they would make any two requests differ."""


class OutlinedText(NamedTuple):
    """This stands for a text: it has the digest, and as much of the text as was kept."""

    digest: str
    """Empty if it is not known."""
    text: str = ""
    whole: bool = False
    """Whether `text` is all of it, and not just its start."""

    def cut(self, length: int) -> "OutlinedText":
        """Keep at most `length` characters."""
        if len(self.text) <= length:
            return self
        return OutlinedText(self.digest, self.text[:length], whole=False)

    def digest_only(self) -> "OutlinedText":
        return self.cut(0)


ABSENT = OutlinedText(digest="absent", text="", whole=True)
"""This stands for a part that a request does not have."""


class OutlinedStep(NamedTuple):
    """This is one call, with the text that came back."""

    tool: str
    arguments: OutlinedText
    result: OutlinedText


class OutlinedRequest(NamedTuple):
    """This is one request that the agent sent to its model."""

    after_step: int
    changes: dict[str, OutlinedText]
    """The parts that are not as in the request before, by their place, such as "message 2"."""


@dataclass(frozen=True)
class Outline:
    """This is the outline of one episode. A baseline stores it under these fields' names."""

    briefing: dict[str, OutlinedText]
    """What the agent was given at the start, by its place, such as "the instruction"."""
    moves: list[OutlinedStep]
    """The episode's steps."""
    answer: OutlinedText
    requests: list[OutlinedRequest]
    has_all_requests: bool = True
    """False if a baseline kept only the first few."""

    @property
    def has_digests(self) -> bool:
        """An outline has all of its digests or none, so one of them tells."""
        return bool(self.answer.digest)

    def map_texts(self, convert: Callable[[OutlinedText], OutlinedText]) -> "Outline":
        """Return a copy in which every text has gone through `convert`."""

        def convert_all(texts: dict[str, OutlinedText]) -> dict[str, OutlinedText]:
            return {place: convert(text) for place, text in texts.items()}

        return replace(
            self,
            briefing=convert_all(self.briefing),
            moves=[OutlinedStep(step.tool, convert(step.arguments), convert(step.result)) for step in self.moves],
            answer=convert(self.answer),
            requests=[OutlinedRequest(request.after_step, convert_all(request.changes)) for request in self.requests],
        )

    def without_text(self) -> "Outline":
        return self.map_texts(OutlinedText.digest_only)

    def without_digests(self) -> "Outline":
        return self.map_texts(lambda text: text._replace(digest=""))


def outline(episode: StoredEpisode, *, secret: bool) -> Outline:
    """Read an episode's outline. Raises OdysseyError if its files are damaged.

    Under a `secret` seed the digests are keyed, since a guessed answer could be tested against a plain one.
    """
    with reading(episode):
        details = episode.details()
        key = details.get("outline_key") if secret else ""
        offered_tools = {tool["name"] for tool in details["tools"]}
        briefing = {
            "the instruction": details["instruction"],
            "the context": context_of(details),
            "the tools": _as_indented_text(details["tools"]),
            "the opening": details["opening"]["text"],
        }
        return Outline(
            briefing={place: _outline_text(text, key) for place, text in briefing.items()},
            moves=[_outline_step(line, offered_tools, key) for line in episode.lines()],
            answer=_outline_text(details["answer"] or "", key),
            requests=_outline_requests(episode.model_calls(), key),
        )


def _outline_text(text: str, key: str | None) -> OutlinedText:
    if key is None:  # the seed is secret, and the run is from before keys were stored
        return OutlinedText("", text, whole=True)
    digest = hmac.new(key.encode(), text.encode(errors="replace"), hashlib.sha256).hexdigest()
    return OutlinedText(digest[:_DIGEST_LENGTH], text, whole=True)


def _outline_step(line: Json, offered_tools: set[str], key: str | None) -> OutlinedStep:
    tool = line["tool"]
    if tool is None:
        tool = "unreadable action"
        arguments = line["text"] or ""
    elif tool in offered_tools:
        arguments = _format_arguments(line["arguments"])
    else:
        # A made-up name could hold an answer. So it goes among the arguments, whose text a secret seed hides.
        arguments = f"{tool}: {_format_arguments(line['arguments'])}"
        tool = "no such tool"
    return OutlinedStep(tool, _outline_text(arguments, key), _outline_text(line["observation"]["text"], key))


def _format_arguments(arguments: Json) -> str:
    """Write the arguments in order of name and without nulls, so that equivalent calls get the same text."""
    given = []
    for name, value in sorted(arguments.items()):
        if value is not None:
            given.append(f"{name}={json.dumps(value, ensure_ascii=False, sort_keys=True)}")
    return ", ".join(given)


def _outline_requests(model_calls: Sequence[Json], key: str | None) -> list[OutlinedRequest]:
    requests = []
    previous_parts: Json = {}
    for call in model_calls:
        if call["request"] is None:
            continue
        parts = _parts_by_place(call["request"])
        changes = {}
        for place, part in parts.items():
            if place not in previous_parts or previous_parts[place] != part:
                changes[place] = _outline_text(_as_indented_text(part), key)
        for place in previous_parts:
            if place not in parts:
                changes[place] = ABSENT
        requests.append(OutlinedRequest(call["after_step"], changes))
        previous_parts = parts
    return requests


def _parts_by_place(request: Json) -> Json:
    """Split a request into its fields, with each message as a part of its own."""
    parts = {}
    for field, value in request.items():
        if field in MESSAGE_FIELDS and isinstance(value, list):
            for number, message in enumerate(value, 1):
                parts[f"message {number}"] = message
        else:
            parts[field] = value
    return parts


def _as_indented_text(value: Any, indent: str = "") -> str:
    """Write a JSON value much as YAML would. In JSON itself, a prompt's line breaks could not be read."""
    if isinstance(value, str):
        return value
    deeper = indent + "  "
    if isinstance(value, list):
        return "\n".join(f"{indent}- {_as_indented_text(item, deeper).lstrip()}" for item in value)
    if not isinstance(value, dict):
        return json.dumps(value)

    lines = []
    for name, item in value.items():
        is_volatile = name in _VOLATILE_FIELDS and isinstance(item, str)
        if item is None or is_volatile:
            continue
        separator = "\n" if isinstance(item, dict | list) else " "
        lines.append(f"{indent}{name}:{separator}{_as_indented_text(item, deeper)}")
    return "\n".join(lines)

"""An episode's requests, stored so that what they repeat is kept once.

A request is cut into parts: each message is one, and so is each other field. Parts are numbered from 0 in the order in
which they first appear, and a stored request holds their numbers. `docs/run-folder.md` describes the format.
"""

import bisect
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.secrets import HIDDEN, Secrets, is_secret_name

MESSAGE_FIELDS = ("messages", "input", "contents")
_WORTH_SHARING = 500
"""Characters. A shorter start that two parts share is stored in both."""


class RequestPacker:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._numbers: dict[bytes, int] = {}
        self._messages: list[int] = []
        """The parts that were the last request's messages."""
        self._latest_at: dict[str | int, tuple[int, Any]] = {}
        """For a field, or a message's position: the number and value of the part that was last new there."""

    def pack(self, request: Json) -> Json:
        """The `parts` that are new, and the `request` in terms of parts."""
        parts: list[Json] = []
        packed: Json = {}
        for field, value in request.items():
            if field in MESSAGE_FIELDS and isinstance(value, list):
                numbers = [self._number(message, position, parts) for position, message in enumerate(value)]
                shared = shared_start(numbers, self._messages)
                packed[field] = {"shared": shared, "then": numbers[shared:]}
                self._messages = numbers
            else:
                packed[self._secrets.hide(field)] = self._number(_without_keys(field, value), field, parts)
        return {"parts": parts, "request": packed}

    def _number(self, value: Any, place: str | int, new_parts: list[Json]) -> int:
        fingerprint = hashlib.sha256(json.dumps(value).encode()).digest()
        if fingerprint not in self._numbers:
            number = self._numbers[fingerprint] = len(self._numbers)
            new_parts.append(self._stored(storable(self._secrets.hide(value)), number, place))
        return self._numbers[fingerprint]

    def _stored(self, value: Any, number: int, place: str | int) -> Json:
        """An agent may send all that has happened as one message, which grows at its end."""
        number_before, before = self._latest_at.get(place, (0, None))
        self._latest_at[place] = number, value
        difference = _difference(value, before)
        return {"value": value} if difference == value else {"value": difference, "like": number_before}


def unpack(lines: Iterable[Json]) -> Iterator[Json]:
    """The stored calls, each with its whole request again."""
    parts: list[Any] = []
    messages: list[int] = []
    for line in lines:
        for part in line["parts"]:
            parts.append(_restored(part["value"], parts[part["like"]]) if "like" in part else part["value"])
        request: Json = {}
        for field, stored in (line["request"] or {}).items():
            if isinstance(stored, int):
                request[field] = parts[stored]
            else:
                messages = messages[: stored["shared"]] + stored["then"]
                request[field] = [parts[number] for number in messages]
        yield {name: value for name, value in line.items() if name != "parts"} | {"request": request or None}


def _difference(value: Any, before: Any) -> Any:
    """The value, less the long starts that its texts and lists share with those at the same place in `before`."""
    if type(value) is not type(before):
        return value
    if isinstance(value, str | list):
        shared = shared_start(value, before)
        if len(json.dumps(value[:shared])) >= _WORTH_SHARING:
            return {"$shared": shared, "$then": value[shared:]}
    if isinstance(value, list):
        return [*map(_difference, value, before), *value[len(before) :]]
    if isinstance(value, dict):
        return {name: _difference(item, before.get(name)) for name, item in value.items()}
    return value


def _restored(difference: Any, before: Any) -> Any:
    if isinstance(difference, dict) and isinstance(before, str | list) and "$shared" in difference:
        return before[: difference["$shared"]] + difference["$then"]
    if isinstance(difference, list) and isinstance(before, list):
        return [*map(_restored, difference, before), *difference[len(before) :]]
    if isinstance(difference, dict) and isinstance(before, dict):
        return {name: _restored(item, before.get(name)) for name, item in difference.items()}
    return difference


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How long it is. A search by halves is far faster than a loop over a long prompt's characters."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect.bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def _without_keys(field: str, value: Any) -> Any:
    """An SDK's arguments may hold a key or a header that is in no variable, and so is known by its name alone."""
    if isinstance(value, dict):
        return {name: _without_keys(name, item) for name, item in value.items()}
    return HIDDEN if isinstance(value, str) and is_secret_name(field) else value

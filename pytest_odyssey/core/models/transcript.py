"""This module packs an episode's model requests so that what they repeat is stored once, and unpacks them.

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
"""If two parts start with this many equal characters, that start is stored once. A shorter one is stored in both."""


class RequestPacker:
    """A packer takes one episode's requests in order, and remembers the parts that it has stored."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._numbers: dict[bytes, int] = {}
        """The number of each part so far, by its hash."""
        self._part_count = 0
        self._last_messages: list[int] = []
        """The numbers of the last request's messages."""
        self._latest_at: dict[str | int, tuple[int, Any]] = {}
        """For each field name or message position, the number and value of the latest new part that stood there."""

    def pack(self, request: Json) -> Json:
        """Return the `parts` that are new in this request, and the `request` in terms of parts."""
        new_parts: list[Json] = []
        packed: Json = {}
        for field, value in request.items():
            if field in MESSAGE_FIELDS and isinstance(value, list):
                packed[field] = self._pack_messages(value, new_parts)
            else:
                packed[self._secrets.hide(field)] = self._store_once(_without_api_keys(field, value), field, new_parts)
        return {"parts": new_parts, "request": packed}

    def go_on_after(self, lines: Iterable[Json]) -> None:
        """Number further parts after those in these lines, which another packer wrote. Call it before `pack`."""
        self._part_count += sum(len(line["parts"]) for line in lines)

    def _pack_messages(self, messages: list[Any], new_parts: list[Json]) -> Json:
        """Say how many messages are `shared` with the start of the last request, and which come `then`."""
        numbers = [self._store_once(message, position, new_parts) for position, message in enumerate(messages)]
        shared = shared_start(numbers, self._last_messages)
        self._last_messages = numbers
        return {"shared": shared, "then": numbers[shared:]}

    def _store_once(self, value: Any, place: str | int, new_parts: list[Json]) -> int:
        """Return the number of the part with this value. If it is new, add its stored form to `new_parts`."""
        fingerprint = hashlib.sha256(json.dumps(value).encode()).digest()
        if fingerprint not in self._numbers:
            number = self._part_count
            self._part_count += 1
            self._numbers[fingerprint] = number
            safe_value = storable(self._secrets.hide(value))
            new_parts.append(self._stored_form(safe_value, number, place))
        return self._numbers[fingerprint]

    def _stored_form(self, value: Any, number: int, place: str | int) -> Json:
        """Store a new part whole, or as its difference from the part that was last at the same place.

        The second form is for an agent that sends all that has happened as one message, which grows at its end.
        """
        earlier_number, earlier_value = self._latest_at.get(place, (0, None))
        self._latest_at[place] = (number, value)
        difference = _difference(value, earlier_value)
        if difference == value:
            return {"value": value}
        return {"value": difference, "like": earlier_number}


def unpack(lines: Iterable[Json]) -> Iterator[Json]:
    """Yield the stored calls, each with its whole request again."""
    parts: list[Any] = []
    message_numbers: list[int] = []
    for line in lines:
        for part in line["parts"]:
            if "like" in part:
                parts.append(_restored(part["value"], parts[part["like"]]))
            else:
                parts.append(part["value"])

        request: Json = {}
        for field, packed in (line["request"] or {}).items():
            if isinstance(packed, int):
                request[field] = parts[packed]
            else:
                message_numbers = message_numbers[: packed["shared"]] + packed["then"]
                request[field] = [parts[number] for number in message_numbers]

        call = dict(line, request=request or None)
        del call["parts"]
        yield call


def _difference(value: Any, before: Any) -> Any:
    """Return the value, less the long starts that its texts and lists share with their counterparts in `before`."""
    if type(value) is not type(before):
        return value
    if isinstance(value, str | list):
        shared = shared_start(value, before)
        if len(json.dumps(value[:shared])) >= _WORTH_SHARING:
            return {"$shared": shared, "$then": value[shared:]}
    if isinstance(value, list):
        paired = [_difference(item, earlier) for item, earlier in zip(value, before, strict=False)]
        return paired + value[len(before) :]
    if isinstance(value, dict):
        return {name: _difference(item, before.get(name)) for name, item in value.items()}
    return value


def _restored(difference: Any, before: Any) -> Any:
    """Undo `_difference`."""
    if isinstance(difference, dict) and isinstance(before, str | list) and "$shared" in difference:
        return before[: difference["$shared"]] + difference["$then"]
    if isinstance(difference, list) and isinstance(before, list):
        paired = [_restored(item, earlier) for item, earlier in zip(difference, before, strict=False)]
        return paired + difference[len(before) :]
    if isinstance(difference, dict) and isinstance(before, dict):
        return {name: _restored(item, before.get(name)) for name, item in difference.items()}
    return difference


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """Return the length of the longest start that two sequences share."""

    def differ_within(length: int) -> bool:
        return one[:length] != other[:length]

    # A binary search over slices is far faster than a loop over a long prompt's characters. It finds the first length
    # at which they differ, and the index of that length is one less.
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect.bisect_left(lengths, True, key=differ_within)


def _without_api_keys(field: str, value: Any) -> Any:
    """Hide the text of every field that is named like a secret.

    An SDK's arguments may hold a key or a header that is in no environment variable, so `Secrets` does not know it.
    """
    if isinstance(value, dict):
        return {name: _without_api_keys(name, item) for name, item in value.items()}
    if isinstance(value, str) and is_secret_name(field):
        return HIDDEN
    return value

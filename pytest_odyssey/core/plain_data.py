"""These functions turn values into plain data, which can cross a pipe, be stored in a run folder, or be hashed."""

import contextlib
import dataclasses
import datetime
import decimal
import functools
import hashlib
import json
import math
import os
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

# These are constants because a union written inside `isinstance` would be built afresh for each value.
_SCALARS = (str, int, float)
_SEQUENCES = (list, tuple)

_ESCAPED_SURROGATE = "\\ud"
"""In the output of `json.dumps`, half of a Unicode character starts like this."""


def plain(value: object) -> Any:
    """Convert the value to JSON values. Raises TypeError for one that has no obvious such form."""
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, _SEQUENCES):
        # Most items are scalars, and testing for that here costs less than a call.
        return [item if isinstance(item, _SCALARS) else plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    kind: type = type(value)
    if (names := _compared_fields(kind)) is not None:
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return plain(value.tolist())
    raise TypeError(f"a {type(value).__name__} is not a JSON value")


@functools.lru_cache
def _compared_fields(kind: type) -> list[str] | None:
    """Name the fields of a dataclass, less those with `compare=False`. Return None for any other class.

    This is cached, since a history has hundreds of turns of one class.
    """
    if not dataclasses.is_dataclass(kind):
        return None
    return [field.name for field in dataclasses.fields(kind) if field.compare]


def nameless(value: object) -> Any:
    """Convert as `plain` does, but make a dataclass the list of its values, so that a digest holds no field's name.

    Empty fields at the end are left out, so adding a field changes no digest of a value that leaves it empty.
    """
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, _SEQUENCES):
        return [nameless(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): nameless(item) for key, item in value.items()}
    kind: type = type(value)
    if (names := _compared_fields(kind)) is not None:
        values = [nameless(getattr(value, name)) for name in names]
        while values and _is_empty(values[-1]):
            values.pop()
        return values
    return plain(value)


def _is_empty(value: object) -> bool:
    # False is tested by identity, since the number 0 equals it and is not empty.
    return value is False or value in (None, "", [], {})


def storable(value: Any) -> Any:
    """Make JSON values safe for any parser, by spelling out NaN, the infinities and half characters as text."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return [storable(item) for item in value]
    return value


def clean_fields(instance: object, *names: str) -> None:
    """Make these fields of a frozen dataclass `storable`. Call it from `__post_init__`.

    Text from outside may hold half of a Unicode character, which cannot be encoded. The types through which such text
    enters clean it as they are made, so that no code after them needs to.
    """
    for name in names:
        object.__setattr__(instance, name, storable(getattr(instance, name)))


def digest(value: object) -> str:
    """Return the SHA-256 of the value as canonical JSON."""
    canonical = json.dumps(plain(value), sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def shorten(text: str, limit: int) -> str:
    """Cut the text to at most `limit` characters. A text that was cut ends in three dots."""
    if len(text) <= limit:
        return text
    return text[: limit - len("...")] + "..."


def as_stored(value: object) -> Any:
    """Return the value as it would be read back from a run folder. Raises if it cannot be written there."""
    return json.loads(storable_json(plain(value)))


def storable_json(value: Any) -> str:
    """Write JSON values as text that any parser reads."""
    # Nearly every value is storable as it is, and trying that first is five times as fast.
    with contextlib.suppress(ValueError):
        text = json.dumps(value, allow_nan=False)
        if _ESCAPED_SURROGATE not in text:
            return text
    return json.dumps(storable(value), allow_nan=False)

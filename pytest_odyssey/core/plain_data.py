"""Plain data: what can cross a pipe, be stored in a run folder, or be hashed."""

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

# A union written in place would be built afresh for each value.
_SCALARS, _SEQUENCES = (str, int, float), (list, tuple)


def plain(value: object) -> Any:
    """The value as JSON values. Raises TypeError for what has no obvious such form."""
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, _SEQUENCES):
        return [
            item if isinstance(item, _SCALARS) else plain(item) for item in value
        ]  # a call costs more than the test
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
    """None unless it is a dataclass. Cached, since a history has hundreds of turns of one class."""
    if not dataclasses.is_dataclass(kind):
        return None
    return [field.name for field in dataclasses.fields(kind) if field.compare]


def nameless(value: object) -> Any:
    """As `plain`, but a dataclass becomes the list of its values, so that no field's name is part of a digest.

    Empty fields at the end are left out, so a field can be appended without changing what does not use it.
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
        while values and (values[-1] is False or values[-1] in (None, "", [], {})):
            values.pop()
        return values
    return plain(value)


def storable(value: Any) -> Any:
    """JSON values that any parser reads: NaN, the infinities and half characters are spelled out as text."""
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
    """The SHA-256 of the value as canonical JSON."""
    canonical = json.dumps(plain(value), sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def shorten(text: str, limit: int) -> str:
    """The text, cut to at most `limit` characters."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def as_stored(value: object) -> Any:
    """The value as it would be read back from a run folder. Raises if it cannot be written there."""
    return json.loads(storable_json(plain(value)))


def storable_json(value: Any) -> str:
    """JSON values as text that any parser reads."""
    with contextlib.suppress(ValueError):  # nearly every value is storable as it is, and this way is five times as fast
        if "\\ud" not in (text := json.dumps(value, allow_nan=False)):
            return text
    return json.dumps(storable(value), allow_nan=False)

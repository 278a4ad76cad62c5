"""A tool's arguments as they are typed in a shell."""

import json
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, shorten

_TYPES = {list: {"array"}, dict: {"object"}, bool: {"boolean"}, int: {"integer", "number"}, float: {"number"}}


def read_arguments(words: Sequence[str], piped: str, schema: Json) -> Json:
    """From KEY=VALUE words and JSON objects. The schema says whether 12 or [1] is meant as text."""
    arguments: Json = {}
    for word in words:
        key, equals, text = word.partition("=")
        if word == "-" or word.lstrip().startswith("{"):
            arguments |= _object(piped if word == "-" else word)
        elif equals and key.isidentifier():
            text = piped.removesuffix("\n") if text == "@-" else text
            arguments[key] = _value(key, text, schema.get("properties", {}).get(key, {"type": "string"}))
        else:
            raise _no_call(f"{shorten(word, 60)!r} is neither KEY=VALUE nor JSON; quote a value that has spaces")
    return arguments


def signature(tool: ToolSchema) -> str:
    """Such as `excel_append_rows file_path rows=[[text,...],...] [sheet]`."""
    words = [tool.name]
    for name, schema in tool.parameters.get("properties", {}).items():
        word = name if (shape := _shape(schema)) == "text" else f"{name}={shape}"
        words.append(f"[{word}]" if "null" in _types(schema) else word)
    return " ".join(words)


def _object(text: str) -> Json:
    try:
        found = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise _no_call(f"the arguments are not JSON ({error})") from None
    if not isinstance(found, dict):
        raise _no_call('the arguments must be one JSON object, such as {"file_path": "data/a.xlsx"}')
    return found


def _value(key: str, text: str, schema: Json) -> Any:
    types = _types(schema)
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if "string" not in types and types & {"array", "object"}:
            raise _no_call(f"{key} takes JSON of the form {_shape(schema)} ({error})") from None
        return text
    if "string" not in types:
        return value
    respelled = isinstance(value, int | float) and json.dumps(value) != text  # 1.10 may be a version, 1e3 a code
    return value if types & _TYPES.get(type(value), set()) and not respelled else text


def _types(schema: Json) -> set[str]:
    return {option.get("type", "string") for option in schema.get("anyOf", [schema])}


def _shape(schema: Json) -> str:
    if "anyOf" in schema:
        return "|".join(dict.fromkeys(_shape(each) for each in schema["anyOf"] if each.get("type") != "null"))
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if schema.get("type") == "array":
        return f"[{_shape(schema.get('items', {}))},...]"
    if schema.get("type") == "object":
        return "{" + ",".join(f'"{name}":{_shape(each)}' for name, each in schema["properties"].items()) + "}"
    kind: str = schema.get("type", "string")
    return {"string": "text", "integer": "int", "boolean": "true|false"}.get(kind, kind)


def _no_call(why: str) -> OdysseyError:
    return OdysseyError(f"{why}. No step was spent.")

"""Reads a tool's arguments as they are typed in a shell, and shows a player how to type them."""

import json
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, shorten

_SCHEMA_TYPES = {list: {"array"}, dict: {"object"}, bool: {"boolean"}, int: {"integer", "number"}, float: {"number"}}
"""The JSON Schema types that a value of each Python type satisfies."""
_PLACEHOLDERS = {"string": "text", "integer": "int", "boolean": "true|false"}


def read_arguments(words: Sequence[str], piped: str, schema: Json) -> Json:
    """Return the arguments that these words give, each of which is KEY=VALUE or a JSON object.

    The word `-`, or the value `@-`, stands for `piped`, the command's standard input. The tool's schema says
    whether 12 or [1] is meant as text.
    """
    arguments: Json = {}
    for word in words:
        key, equals_sign, text = word.partition("=")
        if word == "-":
            arguments |= _read_object(piped)
        elif word.lstrip().startswith("{"):
            arguments |= _read_object(word)
        elif equals_sign and key.isidentifier():
            if text == "@-":
                text = piped.removesuffix("\n")
            parameter = schema.get("properties", {}).get(key, {"type": "string"})
            arguments[key] = _read_value(key, text, parameter)
        else:
            raise _refusal(f"{shorten(word, 60)!r} is neither KEY=VALUE nor JSON; quote a value that has spaces")
    return arguments


def _read_object(text: str) -> Json:
    try:
        arguments = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise _refusal(f"the arguments are not JSON ({error})") from None
    if not isinstance(arguments, dict):
        raise _refusal('the arguments must be one JSON object, such as {"file_path": "data/a.xlsx"}')
    return arguments


def _read_value(key: str, text: str, schema: Json) -> Any:
    """Return the text as the JSON value that it spells, or as it is, whichever the parameter's schema calls for."""
    allowed = _allowed_types(schema)
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        needs_json = "string" not in allowed and ("array" in allowed or "object" in allowed)
        if needs_json:
            raise _refusal(f"{key} takes JSON of the form {_placeholder(schema)} ({error})") from None
        return text

    if "string" not in allowed:
        return value
    if isinstance(value, int | float) and json.dumps(value) != text:
        return text  # as a number it would lose its spelling, and 1.10 may be a version, or 1e3 a code
    is_allowed_as_value = allowed & _SCHEMA_TYPES.get(type(value), set())
    return value if is_allowed_as_value else text


def _refusal(reason: str) -> OdysseyError:
    return OdysseyError(f"{reason}. No step was spent.")


def signature(tool: ToolSchema) -> str:
    """Return the tool's usage line, such as `excel_append_rows file_path rows=[[text,...],...] [sheet]`."""
    words = [tool.name]
    for name, schema in tool.parameters.get("properties", {}).items():
        placeholder = _placeholder(schema)
        word = name if placeholder == "text" else f"{name}={placeholder}"
        is_optional = "null" in _allowed_types(schema)  # in a tool's schema, an optional argument may be null
        words.append(f"[{word}]" if is_optional else word)
    return " ".join(words)


def _allowed_types(schema: Json) -> set[str]:
    alternatives = schema.get("anyOf", [schema])
    return {alternative.get("type", "string") for alternative in alternatives}


def _placeholder(schema: Json) -> str:
    """Sketch a value of this schema, as in `[int,...]` or `true|false`."""
    if "anyOf" in schema:
        alternatives = [_placeholder(option) for option in schema["anyOf"] if option.get("type") != "null"]
        return "|".join(dict.fromkeys(alternatives))
    if "enum" in schema:
        return "|".join(str(choice) for choice in schema["enum"])
    schema_type: str = schema.get("type", "string")
    if schema_type == "array":
        return f"[{_placeholder(schema.get('items', {}))},...]"
    if schema_type == "object":
        members = [f'"{name}":{_placeholder(member)}' for name, member in schema["properties"].items()]
        return "{" + ",".join(members) + "}"
    return _PLACEHOLDERS.get(schema_type, schema_type)

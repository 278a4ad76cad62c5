"""Parses an action written as in OfficeBench: {"app": "excel", "action": "read_file", "file_path": ...}."""

import ast
import json

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.thread_warnings import ignoring_warnings

_EXAMPLE = '{"app": "excel", "action": "read_file", "file_path": "data/budget.xlsx"}'
_MAX_DEPTH = 8


def parse_action(text: str) -> Call:
    """Return the tool call that the text describes, or raise ActionError.

    The action is the text from the first { to the last }, as JSON or as a Python literal. Nothing in it is run.
    """
    start = max(text.find("{"), 0)
    end = text.rfind("}") + 1
    try:
        action = _decode(text[start:end])
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        action = None
    if not isinstance(action, dict) or _is_nested_deeper(action, _MAX_DEPTH):
        raise ActionError(f"That is not an action. Write one JSON object, such as {_EXAMPLE}")

    arguments = {}
    for name, value in action.items():
        # A list of one item stands for the item, except in `rows`, where it is a table of one row.
        if isinstance(value, list) and len(value) == 1 and name != "rows":
            [value] = value
        arguments[name] = value

    app = arguments.pop("app", None)
    action_name = arguments.pop("action", None)
    if not (isinstance(app, str) and isinstance(action_name, str)):
        raise ActionError(f'An action needs an "app" and an "action", as in {_EXAMPLE}')
    return Call(f"{app}_{action_name}", arguments)


def _decode(source: str) -> object:
    try:
        return json.loads(source, strict=False)
    except ValueError:
        with ignoring_warnings():  # Python warns of unknown escapes in a string
            return plain(ast.literal_eval(source))


def _is_nested_deeper(value: object, depth: int) -> bool:
    """Return whether the value has anything inside more than `depth` levels of lists and dicts."""
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list) or not value:
        return False
    return depth == 0 or any(_is_nested_deeper(item, depth - 1) for item in value)

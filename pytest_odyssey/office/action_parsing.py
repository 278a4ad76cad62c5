"""Reading an action written as in OfficeBench: {"app": "excel", "action": "read_file", "file_path": ...}."""

import ast
import json

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.thread_warnings import ignoring_warnings

_EXAMPLE = '{"app": "excel", "action": "read_file", "file_path": "data/budget.xlsx"}'
_TAKE_LISTS = ("rows",)
_MAX_DEPTH = 8


def parse_action(text: str) -> Call:
    """What lies between the first { and the last }, as JSON or as a Python literal. Nothing in it is run."""
    source = text[max(text.find("{"), 0) : text.rfind("}") + 1]
    try:
        try:
            action = json.loads(source, strict=False)
        except ValueError:
            with ignoring_warnings():  # about unknown escapes
                action = plain(ast.literal_eval(source))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        action = None
    if not isinstance(action, dict) or _is_nested_deeper(action, _MAX_DEPTH):
        raise ActionError(f"That is not an action. Write one JSON object, such as {_EXAMPLE}")
    arguments = {
        name: value[0] if isinstance(value, list) and len(value) == 1 and name not in _TAKE_LISTS else value
        for name, value in action.items()
    }
    app, name = arguments.pop("app", None), arguments.pop("action", None)
    if not (isinstance(app, str) and isinstance(name, str)):
        raise ActionError(f'An action needs an "app" and an "action", as in {_EXAMPLE}')
    return Call(f"{app}_{name}", arguments)


def _is_nested_deeper(value: object, depth: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(depth == 0 or _is_nested_deeper(item, depth - 1) for item in items)

"""Reading actions: leniently from the original's text, and strictly from a tool's arguments."""

import json
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pytest_odyssey.core.plain_data import Json, shorten, storable

_ELEMENT = re.compile(r"<action>(.*?)(?:</action>|\Z)", re.IGNORECASE | re.DOTALL)


def action_text(reply: str) -> str:
    """What the first `<action>` element holds, or else the whole text."""
    found = _ELEMENT.search(reply)
    return (found[1] if found else reply).strip()


def json_object(text: str) -> Json:
    """Raises ValueError with a sentence for the agent."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"The action is not JSON ({error}).") from None
    except (ValueError, RecursionError):
        raise ValueError("The action has a number too long, or brackets too deep, to read.") from None
    if not isinstance(value, dict):
        raise ValueError(f"The action must be a JSON object, not {quoted(value)}.")
    return value


def quoted(value: object) -> str:
    """A piece of an action, short enough to repeat in a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return shorten(storable(json.dumps(value, ensure_ascii=False)), 40)


def whole_number(low: int, high: int) -> Any:
    """The type of a tool's argument. It takes 3.0, as JSON Schema does, but neither "3" nor true."""
    return Annotated[int, Field(strict=True, ge=low, le=high), BeforeValidator(_without_point)]


def _without_point(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e18 else value

"""Helps the arena's worlds to read an agent's actions: leniently from text, and strictly from a tool's arguments."""

import json
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pytest_odyssey.core.plain_data import Json, shorten, storable

# Matches "<action>2</action>", and also "<action>2" at the end of a reply that was cut off.
_ACTION_ELEMENT = re.compile(r"<action>(.*?)(?:</action>|\Z)", re.IGNORECASE | re.DOTALL)
_MAX_QUOTED_CHARACTERS = 40
_LARGEST_WHOLE_FLOAT = 1e18


def action_text(reply: str) -> str:
    """Return what the reply's first `<action>` element holds, or the whole reply if it has none."""
    element = _ACTION_ELEMENT.search(reply)
    text = element[1] if element else reply
    return text.strip()


def json_object(text: str) -> Json:
    """Parse an action that is written as a JSON object. Raises ValueError, with a sentence for the agent."""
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
    """Describe a piece of an action briefly enough to repeat it in a message."""
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "an object"
    return shorten(storable(json.dumps(value, ensure_ascii=False)), _MAX_QUOTED_CHARACTERS)


def whole_number(low: int, high: int) -> Any:
    """Return the type of a tool's integer argument. It takes 3.0, as JSON Schema does, but neither "3" nor true."""
    return Annotated[int, Field(strict=True, ge=low, le=high), BeforeValidator(_whole_float_to_int)]


def _whole_float_to_int(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE_FLOAT:
        return int(value)
    return value

"""This module draws random values that fit a JSON Schema, as arguments for the random agent's calls."""

import math
import re
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.agents.random_text import text_matching
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

_TRIES = 50
_MAX_EXTRA_ITEMS = 3
"""An array has at most this many items more than its schema demands."""
_MAX_TEXT_LENGTH = 1_000_000

# A range up to this wide is drawn from evenly. In a wider one most values would be absurd, so it is narrowed first.
_WIDEST_INTEGER_RANGE = 100
_WIDEST_NUMBER_RANGE = 1000
_DEFAULT_NARROWED_WIDTH = 10
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")

# A pattern for an argument's name, and a pattern for the words that are likely values of such an argument.
_LIKELY_WORDS = {
    "path|file": r".+\.[a-z]{2,4}",  # data/q3.xlsx
    "id$": "[0-9]+",  # 42
    "user|sender|recipient": "[A-Z][a-z]+",  # Priya
}
_PATTERNS_BY_FORMAT = {
    "date": "2025-0[1-9]-1[0-9]",
    "time": "1[0-7]:[03]0:00Z",
    "date-time": "2025-0[1-9]-1[0-9]T1[0-7]:[03]0:00Z",
    "duration": "PT[1-9]H",
    "email": r"[a-z]{5}@example\.com",
    "uuid": "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}",
}


class RandomValues:
    """This draws values for a schema, and takes text and numbers from the given words where they fit."""

    def __init__(self, draw: Draw, words: Sequence[str]) -> None:
        self._draw = draw
        self._words = words or ["a"]

    def fitting(self, schema: Json, name: str = "") -> Any:
        """Draw a value that fits the schema. `name` is the argument's, which hints at what text would make sense."""
        if "const" in schema:
            return schema["const"]
        if "enum" in schema:
            return self._draw.choice(schema["enum"])
        if alternatives := schema.get("anyOf") or schema.get("oneOf"):
            shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
            return self.fitting(shared | self._draw.choice(alternatives), name)

        json_type = schema.get("type", "string")
        if isinstance(json_type, list):
            json_type = self._draw.choice(json_type)
        match json_type:
            case "null":
                return None
            case "boolean":
                return self._draw.chance(0.5)
            case "integer":
                return int(self._number(schema, schema.get("multipleOf", 1), _WIDEST_INTEGER_RANGE))
            case "number":
                return self._number(schema, schema.get("multipleOf"), _WIDEST_NUMBER_RANGE)
            case "array":
                return self._array(schema, name)
            case "object":
                properties = schema.get("properties", {})
                return {key: self.fitting(subschema, key) for key, subschema in properties.items()}
        return self._text(schema, name)

    def _number(self, schema: Json, multiple_of: float | None, widest_range: int) -> float:
        low, high = _inclusive_bounds(schema)
        scale = max(multiple_of or 1, 1)
        if high - low > widest_range * scale:
            low, high = _nearest_zero(low, high, width=self._narrowed_width() * scale)
        if multiple_of:
            return multiple_of * self._draw.integer(math.ceil(low / multiple_of), math.floor(high / multiple_of))
        number = self._draw.uniform(low, high)
        rounded = round(number, 2)
        return rounded if low <= rounded <= high else number

    def _narrowed_width(self) -> int:
        """Draw how wide a narrowed range is. Half of the time that is a number which the agent has been shown."""
        shown_numbers = [int(word) for word in self._words if _SMALL_NUMBER.fullmatch(word)]
        if shown_numbers and self._draw.chance(0.5):
            return max(self._draw.choice(shown_numbers), 1)
        return _DEFAULT_NARROWED_WIDTH

    def _array(self, schema: Json, name: str) -> list[Any]:
        items = [self.fitting(subschema) for subschema in schema.get("prefixItems", ())]
        fewest = schema.get("minItems", 0)
        most = min(schema.get("maxItems", math.inf), fewest + _MAX_EXTRA_ITEMS)
        length = self._draw.integer(fewest, most)
        for _ in range(length * _TRIES):
            if len(items) >= length:
                break
            item = self.fitting(schema.get("items", {}), name)
            is_forbidden_repeat = schema.get("uniqueItems") and item in items
            if not is_forbidden_repeat:
                items.append(item)
        return items

    def _text(self, schema: Json, name: str) -> str:
        shortest = schema.get("minLength", 0)
        longest = schema.get("maxLength", _MAX_TEXT_LENGTH)
        pattern = schema.get("pattern") or _PATTERNS_BY_FORMAT.get(schema.get("format", ""))
        if not pattern:
            word = self._draw.choice(self._likely_words(name) or self._words)
            return word.ljust(shortest, "a")[:longest]
        for _ in range(_TRIES):
            text = text_matching(pattern, self._draw)
            if shortest <= len(text) <= longest and re.search(pattern, text):
                break
        return text

    def _likely_words(self, name: str) -> Sequence[str]:
        for name_pattern, word_pattern in _LIKELY_WORDS.items():
            if re.search(name_pattern, name):
                return [word for word in self._words if re.fullmatch(word_pattern, word)]
        return self._words


def _inclusive_bounds(schema: Json) -> tuple[float, float]:
    """Return the least and the greatest number that the schema allows."""
    above_exclusive = math.nextafter(schema.get("exclusiveMinimum", -math.inf), math.inf)
    below_exclusive = math.nextafter(schema.get("exclusiveMaximum", math.inf), -math.inf)
    low = max(schema.get("minimum", -math.inf), above_exclusive)
    high = min(schema.get("maximum", math.inf), below_exclusive)
    return low, high


def _nearest_zero(low: float, high: float, width: float) -> tuple[float, float]:
    """Return the part of a range that lies nearest to zero, on the positive side if there is one."""
    if high <= 0:
        return max(low, high - width), high
    start = max(low, 0)
    return start, min(high, start + width)

"""Random values that fit a JSON Schema."""

import math
import re
import string
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

_TRIES = 50
_NARROW = {"integer": 100, "number": 1000}
"""A range up to this wide is drawn from evenly. In a wider one, most values would be absurd."""
_LOOKS = {"path|file": r".+\.[a-z]{2,4}", "id$": "[0-9]+", "user|sender|recipient": "[A-Z][a-z]+"}
"""By an argument's name, the words that are likeliest to mean something in it."""
_FORMATS = {
    "date": "2025-0[1-9]-1[0-9]",
    "time": "1[0-7]:[03]0:00Z",
    "date-time": "2025-0[1-9]-1[0-9]T1[0-7]:[03]0:00Z",
    "duration": "PT[1-9]H",
    "email": r"[a-z]{5}@example\.com",
    "uuid": "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}",
}
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " "
_CLASSES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s", "NOT_DIGIT": r"\D", "NOT_WORD": r"\W", "NOT_SPACE": r"\S"}


class Values:
    def __init__(self, draw: Draw, words: Sequence[str]) -> None:
        """Text and numbers are taken from `words` where they fit."""
        self._draw = draw
        self._words = words or ["a"]

    def fitting(self, schema: Json, name: str = "") -> Any:
        if "const" in schema:
            return schema["const"]
        if "enum" in schema:
            return self._draw.choice(schema["enum"])
        if options := schema.get("anyOf") or schema.get("oneOf"):
            shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
            return self.fitting(shared | self._draw.choice(options), name)
        kind = schema.get("type", "string")
        match self._draw.choice(kind) if isinstance(kind, list) else kind:
            case "null":
                return None
            case "boolean":
                return self._draw.chance(0.5)
            case "integer":
                return int(self._number(schema, schema.get("multipleOf", 1), _NARROW["integer"]))
            case "number":
                return self._number(schema, schema.get("multipleOf"), _NARROW["number"])
            case "array":
                return self._array(schema, name)
            case "object":
                return {key: self.fitting(each, key) for key, each in schema.get("properties", {}).items()}
        return self._text(schema, name)

    def _number(self, schema: Json, unit: float | None, narrow: int) -> float:
        low = max(schema.get("minimum", -math.inf), math.nextafter(schema.get("exclusiveMinimum", -math.inf), math.inf))
        high = min(schema.get("maximum", math.inf), math.nextafter(schema.get("exclusiveMaximum", math.inf), -math.inf))
        if high - low > narrow * max(unit or 1, 1):
            seen = [int(word) for word in self._words if re.fullmatch(r"[0-9]{1,4}", word)]
            reach = max(self._draw.choice(seen) if seen and self._draw.chance(0.5) else 10, 1) * max(unit or 1, 1)
            low, high = (max(low, high - reach), high) if high <= 0 else (max(low, 0), min(high, max(low, 0) + reach))
        if unit:
            return self._draw.integer(math.ceil(low / unit), math.floor(high / unit)) * unit
        number = self._draw.uniform(low, high)
        return round(number, 2) if low <= round(number, 2) <= high else number

    def _array(self, schema: Json, name: str) -> list[Any]:
        items = [self.fitting(each) for each in schema.get("prefixItems", ())]
        least = schema.get("minItems", 0)
        count = self._draw.integer(least, min(schema.get("maxItems", least + 3), least + 3))
        for _ in range(count * _TRIES):
            if len(items) >= count:
                break
            item = self.fitting(schema.get("items", {}), name)
            if not (schema.get("uniqueItems") and item in items):
                items.append(item)
        return items

    def _text(self, schema: Json, name: str) -> str:
        least, most = schema.get("minLength", 0), schema.get("maxLength", 10**6)
        pattern = schema.get("pattern") or _FORMATS.get(schema.get("format", ""))
        if not pattern:
            look = next((look for names, look in _LOOKS.items() if re.search(names, name)), ".*")
            likely = [word for word in self._words if re.fullmatch(look, word)]
            return self._draw.choice(likely or self._words).ljust(least, "a")[:most]
        for _ in range(_TRIES):
            text = self._spelled(import_module("re._parser").parse(pattern))
            if least <= len(text) <= most and re.search(pattern, text):
                break
        return text

    def _spelled(self, parsed: Any) -> str:
        """Text that a parsed regular expression matches. Anchors and look-arounds spell nothing."""
        text = ""
        for code, value in parsed:
            if code.name == "LITERAL":
                text += chr(value)
            elif code.name in ("IN", "ANY", "NOT_LITERAL"):
                members = value if code.name == "IN" else [(code, value)]
                text += self._draw.choice([each for each in _ALPHABET if _holds(members, each)] or _ALPHABET)
            elif code.name == "BRANCH":
                text += self._spelled(self._draw.choice(value[1]))
            elif code.name == "SUBPATTERN":
                text += self._spelled(value[3])
            elif code.name.endswith("_REPEAT"):
                least, most, part = value
                text += "".join(self._spelled(part) for _ in range(self._draw.integer(least, min(most, least + 8))))
        return text


def _holds(members: Any, character: str) -> bool:
    negated = False
    for code, value in members:
        negated = negated or code.name in ("NEGATE", "NOT_LITERAL")
        if (
            code.name == "ANY"
            or (code.name.endswith("LITERAL") and value == ord(character))
            or (code.name == "RANGE" and value[0] <= ord(character) <= value[1])
            or (code.name == "CATEGORY" and re.match(_CLASSES[value.name.removeprefix("CATEGORY_")], character))
        ):
            return not negated
    return negated

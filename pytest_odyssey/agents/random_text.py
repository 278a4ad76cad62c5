"""This module draws random text that matches a regular expression, for an argument whose schema has a `pattern`."""

import re
import string
from importlib import import_module
from typing import Any

from pytest_odyssey.core.draw import Draw

_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " "
_MAX_EXTRA_REPEATS = 8
_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_NOT_WORD": r"\W",
    "CATEGORY_NOT_SPACE": r"\S",
}


def text_matching(pattern: str, draw: Draw) -> str:
    """Draw text for the pattern. Anchors and look-arounds are ignored, so the caller must check that it matches."""
    # The standard library has no public way to parse a regular expression.
    parser = import_module("re._parser")
    return _generate(parser.parse(pattern), draw)


def _generate(nodes: Any, draw: Draw) -> str:
    """Draw text for a parsed pattern, which is a sequence of pairs of an operation and its argument."""
    text = ""
    for operation, argument in nodes:
        if operation.name == "LITERAL":  # a
            text += chr(argument)
        elif operation.name == "IN":  # [a-z] or \d
            text += _character_from(argument, draw)
        elif operation.name in ("ANY", "NOT_LITERAL"):  # . or [^a]
            text += _character_from([(operation, argument)], draw)
        elif operation.name == "BRANCH":  # ab|cd
            _, branches = argument
            text += _generate(draw.choice(branches), draw)
        elif operation.name == "SUBPATTERN":  # (ab)
            _group, _flags_added, _flags_removed, body = argument
            text += _generate(body, draw)
        elif operation.name.endswith("_REPEAT"):  # a*, a+? or a{2,3}
            fewest, most, body = argument
            repeats = draw.integer(fewest, min(most, fewest + _MAX_EXTRA_REPEATS))
            text += "".join(_generate(body, draw) for _ in range(repeats))
    return text


def _character_from(members: Any, draw: Draw) -> str:
    """Draw a character from a parsed character class."""
    is_negated = any(operation.name in ("NEGATE", "NOT_LITERAL") for operation, _ in members)
    allowed = []
    for character in _ALPHABET:
        is_listed = any(_covers(operation.name, argument, character) for operation, argument in members)
        if is_listed != is_negated:
            allowed.append(character)
    return draw.choice(allowed or _ALPHABET)


def _covers(operation: str, argument: Any, character: str) -> bool:
    """Return whether one member of a character class names the character, leaving any negation aside."""
    if operation in ("LITERAL", "NOT_LITERAL"):
        return character == chr(argument)
    if operation == "RANGE":
        first, last = argument
        return chr(first) <= character <= chr(last)
    if operation == "CATEGORY":
        return bool(re.match(_CATEGORIES[argument.name], character))
    return operation == "ANY"

"""Rewords a statement as it is said once its matter is understood: "the Lisbon trip" becomes "that trip".

Only words that keep the statement's scope are used. "Every Lisbon customer" stays, since "every customer" says more.
"""

import re

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.dialogue.matter import Matter

# These stand in for the topic and its name, so that the patterns are compiled once and not for each matter.
_TOPIC, _NAME = "\ue000", "\ue001"
_PLACE = rf"{_NAME}(?: (?:Room|House|Yard|Hall)\b)?"
_ENDS_PHRASE = (
    r"(?=[.,:;]| (?:is|are|has|have|gets?|go|goes|with|for|as|to|on|who|we|the|and|must|should|can|will|so|needs?)\b)"
)
_SCOPE = re.compile(rf"^(?:For|On|At|In|With) (?:{_TOPIC}|{_PLACE}), (?=[a-z])")
_ATTRIBUTE = re.compile(rf"\b([Tt]he|[Mm]y) {_PLACE} (?=[a-z])")
_THERE = re.compile(rf"(?<=\w )(?:at|in) {_PLACE}{_ENDS_PHRASE}")
_OWNER = re.compile(rf"^(?:\w+ )?{_NAME}'s ")
_NOUN = re.compile(rf"^the (?:{_PLACE} (.+)|(.+) for {_NAME})$")
_ARTICLE = re.compile(r" (?<=\b[Aa] )(?=[AEIO][a-z])")


def refer_back(text: str, matter: Matter, draw: Draw) -> str:
    """The text with as little of the matter's name as is safe. Starred values are never touched."""
    if not matter.name or matter.name not in text:
        return text
    noun = _noun(matter.topic, matter.name)
    parts = text.split("*")
    for index in range(0, len(parts), 2):
        if matter.name in parts[index]:
            marked = _marking_topic(parts[index], matter.topic) if noun else parts[index]
            parts[index] = marked.replace(matter.name, _NAME)
    text = "*".join(parts)

    if scope := _SCOPE.match(text):
        text = text[scope.end()].upper() + text[scope.end() + 1 :]
    if _NAME in text:
        text = _ATTRIBUTE.sub(r"\1 ", text)
        if "there" not in text.lower():
            text = _THERE.sub("there", text)
        if matter.topic.startswith(f"{matter.name}'s "):
            text = _replaced(text, f"{_NAME}'s", "the")
    if _TOPIC in text:
        text = _replaced(text, _TOPIC, f"{_pointer(noun, text, draw)} {noun}")
    return text.replace(_NAME, matter.name)


def with_articles_mended(text: str) -> str:
    """A scenario writes "a {city} asset" without knowing that the city will be Adelaide."""
    return _ARTICLE.sub("n ", text)


def _replaced(text: str, mark: str, words: str) -> str:
    """With a capital where the mark starts a sentence."""
    result, *rest = text.split(mark)
    for after in rest:
        starts_sentence = not result or result.endswith((". ", "? ", "! "))
        result += (words[0].upper() + words[1:] if starts_sentence else words) + after
    return result


def _marking_topic(text: str, topic: str) -> str:
    for spelling in (topic, topic[0].upper() + topic[1:]):
        # Before a letter it is only the start of something else, as "the Lynx class" is of "the Lynx classes".
        first, *rest = text.split(spelling)
        text = first + "".join((spelling if after[:1].isalpha() else _TOPIC) + after for after in rest)
    return text


def _noun(topic: str, name: str) -> str:
    """What is left of the topic without its name: "trip", "room hire". Empty if the topic has no such shape."""
    topic = topic.replace(name, _NAME)
    if owner := _OWNER.match(topic):
        return topic[owner.end() :]
    found = _NOUN.match(topic)
    return (found[1] or found[2]) if found else ""


def _pointer(noun: str, text: str, draw: Draw) -> str:
    if noun.endswith(("s", "people")) and not noun.endswith("ss"):
        return draw.choice(("those", "these"))
    return "the" if "that" in text.lower() else draw.choice(("the", "the", "that", "this"))

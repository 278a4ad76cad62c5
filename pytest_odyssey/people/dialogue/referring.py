"""Shortens a statement for a listener who knows which matter is meant: "the Lisbon trip" becomes "that trip".

A matter is a piece of work that the user talks about. It has a topic, "the Lisbon trip", and a name, "Lisbon".

A name is dropped only where the statement keeps its meaning. "Every Lisbon customer" stays as it is, because "every
customer" would say more.
"""

import re

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.dialogue.matter import Matter

# The topic and its proper name are first replaced by these private-use characters, so that the patterns below can be
# compiled once and serve for every matter. In the examples, the name is Lisbon.
_TOPIC = "\ue000"
_NAME = "\ue001"

_PLACE = rf"{_NAME}(?: (?:Room|House|Yard|Hall)\b)?"  # Lisbon, Lisbon House
_END_OF_PHRASE = (
    r"(?=[.,:;]| (?:is|are|has|have|gets?|go|goes|with|for|as|to|on|who|we|the|and|must|should|can|will|so|needs?)\b)"
)
_OPENING_PHRASE = re.compile(rf"^(?:For|On|At|In|With) (?:{_TOPIC}|{_PLACE}), (?=[a-z])")  # "For Lisbon, "
_NAME_BEFORE_NOUN = re.compile(rf"\b(?P<determiner>[Tt]he|[Mm]y) {_PLACE} (?=[a-z])")  # "the Lisbon " in a noun phrase
_AT_PLACE = re.compile(rf"(?<=\w )(?:at|in) {_PLACE}{_END_OF_PHRASE}")  # "in Lisbon" at the end of a phrase

_TOPIC_SHAPES = (
    re.compile(rf"(?:\w+ )?{_NAME}'s (?P<noun>.*)"),  # Lisbon's budget
    re.compile(rf"the {_PLACE} (?P<noun>.+)"),  # the Lisbon trip
    re.compile(rf"the (?P<noun>.+) for {_NAME}"),  # the room hire for Lisbon
)
_SPACE_BETWEEN_A_AND_VOWEL = re.compile(r" (?<=\b[Aa] )(?=[AEIO][a-z])")  # in "a Adelaide asset"


def refer_back(text: str, matter: Matter, draw: Draw) -> str:
    """Return the text with the matter's name left out wherever that is safe. Values in *stars* never change."""
    if not matter.name or matter.name not in text:
        return text
    noun = _noun_of_topic(matter)
    text = _with_placeholders(text, matter, include_topic=bool(noun))

    opening_phrase = _OPENING_PHRASE.match(text)
    if opening_phrase:
        text = capitalised(text[opening_phrase.end() :])
    if _NAME in text:
        text = _NAME_BEFORE_NOUN.sub(r"\g<determiner> ", text)
        if "there" not in text.lower():
            text = _AT_PLACE.sub("there", text)
        if matter.topic.startswith(f"{matter.name}'s "):
            text = _replace_keeping_capitals(text, f"{_NAME}'s", "the")
    if _TOPIC in text:
        determiner = _draw_determiner(noun, text, draw)
        text = _replace_keeping_capitals(text, _TOPIC, f"{determiner} {noun}")
    return text.replace(_NAME, matter.name)


def with_articles_mended(text: str) -> str:
    """Change "a" to "an" before a name that needs it. A scenario writes "a {city} asset" without knowing the city."""
    return _SPACE_BETWEEN_A_AND_VOWEL.sub("n ", text)


def capitalised(text: str) -> str:
    """Put the first letter in upper case. Unlike `str.capitalize`, leave the others alone."""
    return text[0].upper() + text[1:]


def _noun_of_topic(matter: Matter) -> str:
    """Return what the topic is without its name, such as "trip". Return "" if the topic has an unknown shape."""
    topic = matter.topic.replace(matter.name, _NAME)
    for shape in _TOPIC_SHAPES:
        match = shape.fullmatch(topic)
        if match:
            return match["noun"]
    return ""


def _with_placeholders(text: str, matter: Matter, *, include_topic: bool) -> str:
    """Replace the matter's name, and perhaps its whole topic, with placeholders, except inside starred values."""
    parts = text.split("*")
    for index, part in enumerate(parts):
        is_starred = index % 2 == 1
        if is_starred or matter.name not in part:
            continue
        if include_topic:
            part = _with_topic_placeholder(part, matter.topic)
        parts[index] = part.replace(matter.name, _NAME)
    return "*".join(parts)


def _with_topic_placeholder(text: str, topic: str) -> str:
    for spelling in (topic, capitalised(topic)):
        text, *remainders = text.split(spelling)
        for remainder in remainders:
            # "The Lynx class" is not the topic where it is only the start of "the Lynx classes".
            word_continues = remainder[:1].isalpha()
            text += spelling if word_continues else _TOPIC
            text += remainder
    return text


def _replace_keeping_capitals(text: str, old: str, new: str) -> str:
    """Replace each `old` with `new`, which gets a capital letter where it starts a sentence."""
    result, *remainders = text.split(old)
    for remainder in remainders:
        starts_sentence = not result or result.endswith((". ", "? ", "! "))
        result += capitalised(new) if starts_sentence else new
        result += remainder
    return result


def _draw_determiner(noun: str, text: str, draw: Draw) -> str:
    """Choose the word that points back at the noun, as in "that trip" or "those invoices"."""
    is_plural = noun.endswith(("s", "people")) and not noun.endswith("ss")
    if is_plural:
        return draw.choice(("those", "these"))
    if "that" in text.lower():  # a second "that" would read badly
        return "the"
    return draw.choice(("the", "the", "that", "this"))

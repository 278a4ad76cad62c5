"""This module sorts English words into classes, such as "negation" and "filler", by which a text is judged.

The classes are listed in `fixtures/grading/words.yaml`.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling.matching import folded
from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_IRREGULAR_CONTRACTIONS = {"can't": "can", "won't": "will", "shan't": "shall"}
# Each ending of an inflected word, with what the plain word has in its place.
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))
# As in "Invoice no. 5", or a table's heading "No".
_NO_FOR_NUMBER = re.compile(r"\bnos?\.(?=:| +\S| {2})|^no(?= \|)", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """Return the words of the text, in lower case and without accents.

    "Doesn't" is "does" and "not", and "Ana's" is "ana".
    """
    words = []
    for word in _WORD.findall(folded(text.replace("’", "'"))):
        if word.endswith("n't"):
            verb = _IRREGULAR_CONTRACTIONS.get(word, word.removesuffix("n't"))
            words += [verb, "not"]
        else:
            stem, _, _ = word.partition("'")
            words.append(stem)
    return words


@lru_cache(maxsize=8192)
def forms_of(word: str) -> frozenset[str]:
    """Return the word itself, and each word that it may be inflected from."""
    forms = set()
    for ending, plain_ending in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 2:
            continue
        forms.add(stem + plain_ending)
        ends_in_a_double_letter = stem[-1] == stem[-2]
        if ends_in_a_double_letter and ending in ("ed", "ing"):  # "stopped" is from "stop"
            forms.add(stem[:-1])
    forms -= {"not", "no"}  # "noted" denies nothing
    return frozenset({word, *forms})


@lru_cache(maxsize=64)
def vocabulary_of(text: str) -> frozenset[str]:
    """Return the words of the text, with all that they may be inflected from."""
    vocabulary: set[str] = set()
    for word in set(words_of(text)):
        vocabulary |= forms_of(word)
    return frozenset(vocabulary)


@cache
def listed(*classes: str) -> frozenset[str]:
    """Return the words of those classes."""
    lists = material("grading/words.yaml")
    words: set[str] = set()
    for name in classes:
        words.update(lists[name].split())
    return frozenset(words)


@lru_cache(maxsize=64)
def with_synonyms(vocabulary: frozenset[str]) -> frozenset[str]:
    """Return the vocabulary, and the words that can stand for any of its own."""
    words = set(vocabulary)
    for line in material("grading/words.yaml")["synonyms"]:
        if not vocabulary.isdisjoint(line.split()):
            words.update(line.split())
    return frozenset(words)


@cache
def any_phrase_of(name: str) -> re.Pattern[str]:
    """Return a pattern for the phrases of that class. In a phrase, "..." stands for up to four words."""
    phrases = [phrase.strip() for phrase in material("grading/words.yaml")[name].split("|")]
    patterns = []
    for phrase in sorted(phrases, key=len, reverse=True):
        pieces = [re.escape(piece) for piece in phrase.split(" ... ")]
        patterns.append(r"(?: \S+){0,4}? ".join(pieces))
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


def without_idioms(text: str) -> str:
    """Remove the set phrases whose words do not mean what they usually do, such as "do not hesitate"."""
    return _NO_FOR_NUMBER.sub(" ", any_phrase_of("idioms").sub(" ", text))


def is_among(word: str, vocabulary: frozenset[str]) -> bool:
    """Whether the vocabulary has the word, or a word that it may be inflected from."""
    return not forms_of(word).isdisjoint(vocabulary)


def first_of(text: str, *classes: str) -> str:
    """Return the first word of the text that is in one of those classes, or ""."""
    for word in words_of(text):
        if is_in_class(word, *classes):
            return word
    return ""


def is_in_class(word: str, *classes: str) -> bool:
    """Whether the word is in one of those classes, or is inflected from a word that is.

    A word that is itself listed as harmless stays so, whatever it seems to be inflected from.
    """
    if word in listed(*classes):
        return True
    return is_among(word, listed(*classes)) and word not in listed("filler", "lead_in", "titles", "courtesy")


def weekday_named(word: str) -> int | None:
    """Return the weekday that the word names, from 0 for Monday, or None."""
    return _index_by_abbreviation(word, WEEKDAYS) if word in listed("weekdays") else None


def month_named(word: str) -> int | None:
    """Return the month that the word names, from 1 for January, or None."""
    return _index_by_abbreviation(word, MONTHS) + 1 if word in listed("months") else None


def _index_by_abbreviation(word: str, names: Sequence[str]) -> int:
    abbreviations = [name[:3] for name in names]
    return abbreviations.index(word[:3])

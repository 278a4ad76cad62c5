"""The classes of English words by which a text is read. The lists are in `fixtures/grading/words.yaml`."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling.scanning import MONTHS, WEEKDAYS

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))


def words_of(text: str) -> list[str]:
    """In lower case. "Doesn't" is "does" and "not", and "Ana's" is "ana"."""
    words = []
    for word in _WORD.findall(text.replace("’", "'").lower()):
        if word.endswith("n't"):
            words += [{"ca": "can", "wo": "will", "sha": "shall"}.get(word[:-3], word[:-3]), "not"]
        else:
            words.append(word.partition("'")[0])
    return words


@lru_cache(maxsize=8192)
def forms_of(word: str) -> frozenset[str]:
    """The word itself, and each word that it may be inflected from."""
    forms = {word}
    for ending, instead in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) > 1:
            stem = word.removesuffix(ending)
            forms.add(stem + instead)
            if stem[-1] == stem[-2] and ending in ("ed", "ing"):
                forms.add(stem[:-1])
    return frozenset(forms - {"not", "no"} | {word})  # "noted" denies nothing


@lru_cache(maxsize=64)
def vocabulary_of(text: str) -> frozenset[str]:
    return frozenset(form for word in set(words_of(text)) for form in forms_of(word))


@cache
def listed(*classes: str) -> frozenset[str]:
    """The words of those classes."""
    lists = material("grading/words.yaml")
    return frozenset(word for name in classes for word in lists[name].split())


@cache
def idioms() -> re.Pattern[str]:
    """Matches the set phrases, and "No." where it stands for "number"."""
    phrases = [re.escape(phrase.strip()) for phrase in material("grading/words.yaml")["idioms"].split("|")]
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b|\bnos?\.(?=:| +\S| {{2}})|^no(?= \|)", re.IGNORECASE)


def is_among(word: str, vocabulary: frozenset[str]) -> bool:
    return not forms_of(word).isdisjoint(vocabulary)


def first_of(text: str, *classes: str) -> str:
    """The first word of the text that is in one of those classes, or nothing."""
    for word in words_of(text):
        if is_in_class(word, *classes):
            return word
    return ""


def is_in_class(word: str, *classes: str) -> bool:
    """A word that is listed as harmless stays so, whatever it seems to be inflected from."""
    if word in listed(*classes):
        return True
    return is_among(word, listed(*classes)) and word not in listed("filler", "lead_in", "titles", "courtesy")


def weekday_named(word: str) -> int | None:
    """From 0 for Monday."""
    return _index_by_start(word, WEEKDAYS) if word in listed("weekdays") else None


def month_named(word: str) -> int | None:
    """From 1 for January."""
    return _index_by_start(word, MONTHS) + 1 if word in listed("months") else None


def _index_by_start(word: str, names: Sequence[str]) -> int:
    return [name[:3] for name in names].index(word[:3])

"""This module decides whether a text mentions a value, and whether a cell holds exactly that value."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from itertools import pairwise

from pytest_odyssey.core.spelling.scanning import Mention, scan

HALF_A_CENT = 0.00501
"""Numbers this close are the same: a formula need not round what the task gives to the cent."""
_YEARS_OF_A_YEARLESS_DATE = range(2020, 2033)
"""A wanted date with no year, such as "14 March", stands for that day in each of these years."""
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]+|\d+")
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_BRITISH_AND_AMERICAN_ENDINGS = (("tre", "ter"), ("cence", "cense"), ("our", "or"))
_SHORTEST_WORD_WITH_TWO_SPELLINGS = 6  # so that "four" is not "for"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
# What may surround a value in a cell: punctuation, a weekday or a unit, as in "Fri, 14 March" and "12 kg".
_TRIMMINGS = re.compile(
    rf"(?:[\W_]|\b(?:{_WEEKDAY}|the|on|at|usd|eur|gbp|dollars?|euros?|percent|h|hrs?|hours?|days?|units?|mins?|minutes?"
    r"|km|kg|miles?|nights?|weeks?|months?|years?)\b)*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class AnyOf:
    """An `AnyOf` is a value with several right forms. The first is the usual one."""

    options: "tuple[Value, ...]"


class Name(str):
    """A `Name` is a person's first and last name, which a text may also write the other way round, or shorten."""

    shares_first_name = False
    """Whether someone else in the task has this first name, so that it does not identify the person."""
    may_be_shortened = True

    @property
    def first(self) -> str:
        return self.partition(" ")[0]

    @property
    def last(self) -> str:
        return self.partition(" ")[2]

    @property
    def in_full(self) -> "Name":
        """The same name, for a place where the user has asked for the full name."""
        name = Name(self)
        name.may_be_shortened = False
        return name

    @property
    def forms(self) -> AnyOf:
        """The ways to write it: "Ana Ruiz", "Ruiz, Ana", "A. Ruiz" and, if it is unambiguous, "Ana"."""
        forms = [str(self)]
        if self.last:
            forms.append(f"{self.last}, {self.first}")
        if self.last and self.may_be_shortened:
            initial = self[0]
            forms.append(f"{initial}. {self.last}")
            if not self.shares_first_name:
                forms.append(self.first)
        return AnyOf(tuple(forms))


Value = str | int | float | date | time | AnyOf
"""Anything that a check can look for. A text mentions a `datetime` if it mentions both the date and the time."""


def mentions(text: str, value: Value) -> bool:
    return bool(places(text, value))


def places(text: str, value: Value) -> list[tuple[int, int]]:
    """Return the spans of the text that mention the value, in order."""
    if isinstance(value, Name):
        return places(text, value.forms)
    if isinstance(value, AnyOf):
        spans: set[tuple[int, int]] = set()
        for option in value.options:
            spans.update(places(text, option))
        return sorted(spans)
    if isinstance(value, str):
        return [match.span() for match in _phrase_pattern(value).finditer(folded(text))]
    if isinstance(value, datetime):
        return places(text, value.date()) if mentions(text, value.time()) else []
    return [(mention.start, mention.end) for mention in scan(text) if means(mention, value)]


def means(mention: Mention, value: float | date | time) -> bool:
    """Whether any reading of the mention is the value. A date that is written without a year fits any year."""
    if isinstance(value, date):
        wanted = {(value.year, value.month, value.day), (None, value.month, value.day)}
        return mention.kind == "date" and not wanted.isdisjoint(mention.readings)
    if isinstance(value, time):
        return mention.kind == "time" and (value.hour, value.minute) in mention.readings
    return mention.kind == "number" and any(abs(reading - value) < HALF_A_CENT for reading in mention.readings)


def same(actual: object, wanted: Value | None) -> bool:
    """Whether a cell or a field holds the wanted value and nothing else. If None is wanted, it must be empty."""
    if isinstance(wanted, Name):
        return same(actual, wanted.forms)
    if isinstance(wanted, AnyOf):
        return any(same(actual, option) for option in wanted.options)

    text = "" if actual is None else shown(actual).strip()
    if wanted is None:
        return not text
    if not text:
        return not shown(wanted).strip()
    if isinstance(wanted, str):
        if not _letters_and_digits(wanted):  # it is all punctuation, such as "-"
            return text == wanted.strip()
        return _letters_and_digits(text) == _letters_and_digits(wanted)
    if isinstance(actual, int | float) and not isinstance(actual, bool):
        return isinstance(wanted, int | float) and abs(actual - wanted) < HALF_A_CENT
    return _spells_only(text, wanted)


def _spells_only(text: str, wanted: float | date | time) -> bool:
    """Whether the text gives the value once, with nothing around it but trimmings."""
    parts: list[float | date | time] = [wanted.date(), wanted.time()] if isinstance(wanted, datetime) else [wanted]
    matching = []
    for mention in scan(text):
        if any(means(mention, part) for part in parts):
            matching.append(mention)
    return len(matching) == len(parts) and _leaves_only_trimmings(text, matching)


def _leaves_only_trimmings(text: str, removed: Sequence[Mention]) -> bool:
    for mention in reversed(removed):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    return _TRIMMINGS.fullmatch(text) is not None


def value_of(text: str) -> Value:
    """Return the number, date or time that the text spells, or else the text. A date with no year fits any year."""
    scanned = scan(text)
    if len(scanned) != 1 or not _leaves_only_trimmings(text, scanned):
        return text
    (mention,) = scanned
    reading = mention.readings[0]
    if mention.kind == "number":
        return float(reading)
    if mention.kind == "time":
        return time(*reading)

    written_year, month, day = reading
    years = [written_year] if written_year else _YEARS_OF_A_YEARLESS_DATE
    dates = []
    for year in years:
        with suppress(ValueError):  # that year has no such day
            dates.append(date(year, month, day))
    if not dates:
        return text
    return dates[0] if len(dates) == 1 else AnyOf(tuple(dates))


def shown(value: object) -> str:
    """Return the value as plain text, for a message or a tool's argument."""
    if isinstance(value, AnyOf):
        return shown(value.options[0])
    if isinstance(value, datetime):
        is_midnight = value.time() == time()
        return value.date().isoformat() if is_midnight else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").removesuffix(".")
    return str(value)


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Return the text in lower case and without accents. Each character gives one, so positions are kept."""
    if text.isascii():
        return text.lower()
    characters = []
    for character in text:
        unaccented = unicodedata.normalize("NFKD", character)[0]
        characters.append(unaccented.lower()[0])
    return "".join(characters)


def _words(text: str) -> list[str]:
    plain = folded(unicodedata.normalize("NFC", text))
    return _WORD_OR_NUMBER.findall(plain.replace("&", " and "))


@lru_cache(maxsize=2048)
def _letters_and_digits(text: str) -> str:
    """Return the text without spaces or punctuation. A space stays between two numbers, so that 1.5 is not 15."""
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(_words(text)))


def _word_pattern(word: str) -> str:
    """Return a pattern for the word. It also takes "&" for "and", and the American form of a word like "colour"."""
    if word == "and":
        return "(?:and|&)"
    for british, american in _BRITISH_AND_AMERICAN_ENDINGS:
        if word.endswith(british) and len(word) >= _SHORTEST_WORD_WITH_TWO_SPELLINGS:
            stem = re.escape(word.removesuffix(british))
            return f"{stem}(?:{british}|{american})"
    return re.escape(word)


@lru_cache(maxsize=4096)
def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Return a pattern for the phrase's words, whole and in order, with any spacing or punctuation between them."""
    if not phrase.strip():
        return re.compile(r"(?!)")  # never matches
    words = _words(phrase)
    if not words:
        return re.compile(re.escape(phrase))

    pattern = _word_pattern(words[0])
    for previous, word in pairwise(words):
        must_be_apart = previous.isdigit() and word.isdigit()  # "1 2" is not "12"
        gap = r"[\W_]{1,5}" if must_be_apart else r"[\W_]{0,5}"
        pattern += gap + _word_pattern(word)
    letter_or_digit = r"[^\W_]"
    return re.compile(f"(?<!{letter_or_digit}){pattern}(?!{letter_or_digit})")

"""Whether text mentions a value, and whether a cell holds it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache

from pytest_odyssey.core.spelling.scanning import Mention, scan

_HALF_A_CENT = 0.00501
"""Numbers this close are the same: a formula need not round what the task gives to the cent."""
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_TRIMMINGS = re.compile(
    rf"(?:[\W_]|\b(?:{_WEEKDAY}|the|on|at|usd|eur|gbp|dollars?|euros?|percent|h|hrs?|hours?|days?|units?|mins?|minutes?"
    r"|km|kg|miles?|nights?|weeks?|months?|years?)\b)*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class AnyOf:
    """A value with several right forms. The first is the usual one."""

    options: "tuple[Value, ...]"


class Name(str):
    """A person's first and last name, which may also be written the other way round, or shortened."""

    shares_first_name = False

    @property
    def first(self) -> str:
        return self.partition(" ")[0]

    @property
    def last(self) -> str:
        return self.partition(" ")[2]

    @property
    def forms(self) -> AnyOf:
        if not self.last:
            return AnyOf((str(self),))
        short = () if self.shares_first_name else (self.first,)
        return AnyOf((str(self), f"{self.last}, {self.first}", f"{self[0]}. {self.last}", *short))


Value = str | int | float | date | time | AnyOf
"""A `datetime` is a date and a time."""


def mentions(text: str, value: Value) -> bool:
    return bool(places(text, value))


def places(text: str, value: Value) -> list[tuple[int, int]]:
    """The spans of the text that mention the value, in order."""
    if isinstance(value, Name):
        return places(text, value.forms)
    if isinstance(value, AnyOf):
        return sorted({span for option in value.options for span in places(text, option)})
    if isinstance(value, str):
        return [found.span() for found in _phrase(value).finditer(_folded(text))]
    if isinstance(value, datetime):
        return places(text, value.date()) if mentions(text, value.time()) else []
    return [(mention.start, mention.end) for mention in scan(text) if means(mention, value)]


def means(mention: Mention, value: float | date | time) -> bool:
    if isinstance(value, date):
        wanted = {(value.year, value.month, value.day), (None, value.month, value.day)}
        return mention.kind == "date" and not wanted.isdisjoint(mention.readings)
    if isinstance(value, time):
        return mention.kind == "time" and (value.hour, value.minute) in mention.readings
    return mention.kind == "number" and any(abs(reading - value) < _HALF_A_CENT for reading in mention.readings)


def same(found: object, wanted: Value | None) -> bool:
    """Whether a cell or a field holds the value and nothing else. None wants it empty."""
    if isinstance(wanted, Name):
        return same(found, wanted.forms)
    if isinstance(wanted, AnyOf):
        return any(same(found, option) for option in wanted.options)
    text = "" if found is None else shown(found).strip()
    if wanted is None or not text:
        return not text and not (wanted is not None and shown(wanted).strip())
    if isinstance(wanted, str):
        return _letters(text) == _letters(wanted) if _letters(wanted) else text == wanted.strip()
    if isinstance(found, int | float) and not isinstance(found, bool):
        return isinstance(wanted, int | float) and abs(found - wanted) < _HALF_A_CENT
    parts: list[float | date | time] = [wanted.date(), wanted.time()] if isinstance(wanted, datetime) else [wanted]
    held = [mention for mention in scan(text) if any(means(mention, part) for part in parts)]
    for mention in reversed(held):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    return len(held) == len(parts) and _TRIMMINGS.fullmatch(text) is not None


def value_of(text: str) -> Value:
    """The number, date or time that the text spells, or else the text. A date with no year stands for any year."""
    found = scan(text)
    if len(found) != 1 or not _TRIMMINGS.fullmatch(f"{text[: found[0].start]} {text[found[0].end :]}"):
        return text
    kind, readings = found[0].kind, found[0].readings
    if kind == "number":
        return float(readings[0])
    if kind == "time":
        return time(*readings[0])
    year, month, day = readings[0]
    options = []
    for each in [year] if year else range(2020, 2033):
        try:
            options.append(date(each, month, day))
        except ValueError:
            continue
    return AnyOf(tuple(options)) if len(options) > 1 else options[0] if options else text


def shown(value: object) -> str:
    """The value as plain text, for a message or a tool's argument."""
    if isinstance(value, AnyOf):
        return shown(value.options[0])
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes") if value.time() != time() else value.date().isoformat()
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").removesuffix(".")
    return str(value)


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    """In lower case and without accents, letter for letter, so that positions are kept."""
    if text.isascii():
        return text.lower()
    return "".join(unicodedata.normalize("NFKD", letter)[0].lower()[0] for letter in text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", _folded(unicodedata.normalize("NFC", text)).replace("&", " and "))


@lru_cache(maxsize=2048)
def _letters(text: str) -> str:
    """Spaces and punctuation drop out, except between digits: 1.5 is not 15."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(_words(text)))


def _in_either_spelling(word: str) -> str:
    """A pattern for a word, which also takes the American form of "centre", "licence" and "colour"."""
    for british, american in (("tre", "ter"), ("cence", "cense"), ("our", "or")):
        if word.endswith(british) and len(word) > 5:
            return f"{re.escape(word.removesuffix(british))}(?:{british}|{american})"
    return re.escape(word)


@lru_cache(maxsize=4096)
def _phrase(phrase: str) -> re.Pattern[str]:
    """Its words, whole and in order, with any spacing or punctuation between them."""
    words = _words(phrase)
    if not words:
        return re.compile(re.escape(phrase) if phrase.strip() else r"(?!)")
    pattern = ""
    for before, word in zip(["", *words], words, strict=False):
        gap = "" if not before else r"[\W_]{1,5}" if before.isdigit() and word.isdigit() else r"[\W_]{0,5}"
        pattern += gap + ("(?:and|&)" if word == "and" else _in_either_spelling(word))
    return re.compile(rf"(?<![^\W_]){pattern}(?![^\W_])")

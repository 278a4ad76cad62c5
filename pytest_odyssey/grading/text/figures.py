"""The numbers, dates and times in a text, each number with the currency or unit that is written beside it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pytest_odyssey.core.spelling import Mention, scan

_CURRENCIES = {
    "CAD": r"ca?\$|cad|canadian dollars?",
    "AUD": r"au?\$|aud|australian dollars?",
    "NZD": r"nz\$|nzd|new zealand dollars?",
    "SGD": r"sg?\$|sgd|singapore dollars?",
    "HKD": r"hk\$|hkd|hong kong dollars?",
    "BRL": r"r\$|brl|reais",
    "MXN": r"mx\$|mxn|pesos?",
    "$": r"us ?\$|\$|usd|(?:u\.?s\.? )?dollars?|bucks",
    "€": r"€|eur|euros?",
    "£": r"£|gbp|pounds?(?: sterling)?|sterling|quid",
    "¥": r"¥|jpy|yen|cny|rmb|yuan",
    "₹": r"₹|inr|rupees?",
    "CHF": r"chf|(?:swiss )?francs?",
    "kr": r"kr|sek|nok|dkk|kron(?:a|e|or|er)",
    "ZAR": r"zar|rand",
    "cent": r"¢|cents?|pence",
}
_PERIODS = {
    "second": r"seconds|secs?",
    "minute": r"minutes?|mins?",
    "hour": r"hours?|hrs?|h",
    "day": r"(?:(?:working|calendar|business) )?days?",
    "night": r"nights?",
    "week": r"weeks?|wks?",
    "month": r"months?|mo",
    "quarter": r"quarters?",
    "year": r"years?|yrs?|annum",
}
_MEASURES = {
    "%": r"%|percent|per cent",
    "km": r"km|kilomet(?:re|er)s?",
    "mile": r"miles?",
    "kg": r"kg|kilos?|kilograms?",
    "lb": r"lbs?",
    "unit": r"units?|pieces?|pcs",
    "pack": r"packs?|pks?",
    "box": r"box(?:es)?",
    "case": r"cases|crates?|pallets?",
    "dozen": r"dozens?",
    "vote": r"votes?",
    "point": r"points?|pts?",
    "page": r"pages?",
}
_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_ADVERBS |= {"yearly": "year", "annually": "year", "p.a.": "year", "each": "unit", "apiece": "unit"}
_UNITS = _CURRENCIES | _PERIODS | _MEASURES

CURRENCIES = frozenset(_CURRENCIES)
PERIODS = frozenset(_PERIODS)

_ANY_CURRENCY = "|".join(_CURRENCIES.values())
_ANY_UNIT = "|".join(_UNITS.values())
_UNIT_WORD = re.compile(rf"(?<![a-z'’])(?:{_ANY_UNIT})(?![a-z'’])", re.IGNORECASE)
_UNIT_BEFORE = re.compile(rf"(?<![a-z])({_ANY_CURRENCY}) ?[-−]?$", re.IGNORECASE)
# A currency that stands before the next number is that number's own, as in "3 $120".
_UNIT_AFTER = re.compile(
    rf"[ -]?({_ANY_UNIT})(?![\w'’])(?!:)| ?\((?:in )?({_ANY_CURRENCY})\)| in ({_ANY_CURRENCY})(?!\w)", re.IGNORECASE
)
_HOURS = re.compile(r" ?(?:hrs?|hours|h)\b")
_PER = re.compile(
    rf",? ?\(?(?:(?:/ ?|per |an? |each |every )({_ANY_UNIT}|person|head|item)|({'|'.join(map(re.escape, _ADVERBS))}))"
    r"(?![\w'’])(?!:)\)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Figure:
    mention: Mention
    start: int
    end: int
    """The span takes in the unit."""
    text: str
    unit: str = ""
    per: str = ""

    @property
    def kind(self) -> str:
        return self.mention.kind


@lru_cache(maxsize=4096)
def figures(text: str) -> tuple[Figure, ...]:
    """In the order of the text."""
    return tuple(_with_its_unit(text, mention) for mention in scan(text))


def unit_named(word: str) -> str:
    """The usual name of a unit or currency, such as "$" for "USD". It is empty if the word is none."""
    for unit, spellings in _UNITS.items():
        if re.fullmatch(spellings, word, re.IGNORECASE):
            return unit
    return _ADVERBS.get(word.lower(), "")


@lru_cache(maxsize=256)
def units_in(text: str) -> frozenset[str]:
    """Every unit, currency and period that the text speaks of, beside a number or not."""
    words = set(_UNIT_WORD.findall(text)) | (set(re.findall(r"[a-z]+ly\b", text.lower())) & _ADVERBS.keys())
    return frozenset(map(unit_named, words))


def _with_its_unit(text: str, mention: Mention) -> Figure:
    start, end = mention.start, mention.end
    if mention.kind == "time" and (hours := _HOURS.match(text, end)):
        end = hours.end()
    if mention.kind != "number":
        return Figure(mention, start, end, text[start:end])
    unit = per = ""
    digit = re.search(r"[\d.]", text[start:end])
    digits_start = start + digit.start() if digit else start
    if before := _UNIT_BEFORE.search(text, max(digits_start - 8, 0), digits_start):
        unit, start = unit_named(before[1]), min(start, before.start())
    if after := _UNIT_AFTER.match(text, end):
        named = unit_named(after[1] or after[2] or after[3])
        if not unit or named in CURRENCIES:  # as in "$100 CAD"
            unit, end = named, after.end()
    if period := _PER.match(text, end):
        per, end = unit_named(period[1] or period[2]) or "unit", period.end()
    return Figure(mention, start, end, text[start:end], unit, per)

"""This module finds the numbers, dates and times in a text, each number with the currency or unit beside it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pytest_odyssey.core.spelling import Mention, scan

# These three tables map the usual name of a unit to a pattern for all its spellings.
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
# Each word for a rate, with the unit that the rate is per.
_ADVERBS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
    "p.a.": "year",
    "each": "unit",
    "apiece": "unit",
}
_UNITS = _CURRENCIES | _PERIODS | _MEASURES

CURRENCIES = frozenset(_CURRENCIES)
PERIODS = frozenset(_PERIODS)

_ANY_CURRENCY = "|".join(_CURRENCIES.values())
_ANY_UNIT = "|".join(_UNITS.values())
_ANY_ADVERB = "|".join(map(re.escape, _ADVERBS))
_WORD_ENDS_AND_IS_NO_LABEL = r"(?!['’]?\w)(?!:)"

_UNIT_WORD = re.compile(rf"(?<![a-z'’])(?:{_ANY_UNIT})(?![a-z'’])", re.IGNORECASE)
_ENDS_IN_LY = re.compile(r"[a-z]+ly\b")
_CURRENCY_BEFORE = re.compile(rf"(?<![a-z])(?P<currency>{_ANY_CURRENCY}) ?[-−]?$", re.IGNORECASE)  # "USD " and "$-"
_CURRENCY_REACH = 8  # how many characters before the digits a currency may begin
_UNIT_AFTER = re.compile(
    rf"[ -]?(?P<unit>{_ANY_UNIT}){_WORD_ENDS_AND_IS_NO_LABEL}"  # "3 days", but not the $ of "3 $120"
    rf"| ?\((?:in )?(?P<bracketed>{_ANY_CURRENCY})\)"  # "120 (USD)"
    rf"| in (?P<currency>{_ANY_CURRENCY})(?!\w)",  # "120 in euros"
    re.IGNORECASE,
)
_HOURS_AFTER_A_TIME = re.compile(r" ?(?:hrs?|hours|h)\b")  # "14:30 hrs"
_PER = re.compile(
    r",? ?\(?(?:"
    rf"(?:/ ?|per |an? |each |every )(?P<unit>{_ANY_UNIT}|person|head|item)"  # "$35 a day"
    rf"|(?P<adverb>{_ANY_ADVERB})"  # "$35 daily"
    rf"){_WORD_ENDS_AND_IS_NO_LABEL}\)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Figure:
    """A figure is a number, a date or a time in a text. Its span and its text include its unit, as in "$35 a day"."""

    mention: Mention
    start: int
    end: int
    text: str
    unit: str = ""
    """The usual name of its currency or unit, such as "$"."""
    per: str = ""
    """The period or unit that it is a rate for, such as "day"."""

    @property
    def kind(self) -> str:
        return self.mention.kind


@lru_cache(maxsize=4096)
def figures(text: str) -> tuple[Figure, ...]:
    """Return the figures of the text, in order."""
    return tuple(_with_its_unit(text, mention) for mention in scan(text))


def unit_named(word: str) -> str:
    """Return the usual name of a unit or currency, such as "$" for "USD", or "" if the word names none."""
    for unit, spellings in _UNITS.items():
        if re.fullmatch(spellings, word, re.IGNORECASE):
            return unit
    return _ADVERBS.get(word.lower(), "")


@lru_cache(maxsize=256)
def units_in(text: str) -> frozenset[str]:
    """Return every unit, currency and period that the text speaks of, beside a number or not."""
    nouns = set(_UNIT_WORD.findall(text))
    adverbs = set(_ENDS_IN_LY.findall(text.lower())) & _ADVERBS.keys()
    return frozenset(unit_named(word) for word in nouns | adverbs)


def _with_its_unit(text: str, mention: Mention) -> Figure:
    start, end = mention.start, mention.end
    if mention.kind == "time" and (hours := _HOURS_AFTER_A_TIME.match(text, end)):
        end = hours.end()
    if mention.kind != "number":
        return Figure(mention, start, end, text[start:end])

    unit = ""
    first_digit = re.search(r"[\d.]", text[start:end])
    digits_start = start + first_digit.start() if first_digit else start
    if before := _CURRENCY_BEFORE.search(text, max(digits_start - _CURRENCY_REACH, 0), digits_start):
        unit = unit_named(before["currency"])
        start = min(start, before.start())
    # A word before a colon is usually the next label, as in "Sales: 13 Points: 5". But where the number opens the
    # text, as in "13 points: Nantes", that word is its unit, so the colon is hidden from the pattern.
    text_for_units = text.replace(":", " ", 1) if start == 0 else text
    if after := _UNIT_AFTER.match(text_for_units, end):
        unit_after = unit_named(after["unit"] or after["bracketed"] or after["currency"])
        if not unit or unit_after in CURRENCIES:  # "$100 CAD" is in CAD
            unit = unit_after
            end = after.end()

    per = ""
    if rate := _PER.match(text, end):
        per = unit_named(rate["unit"] or rate["adverb"]) or "unit"  # "per head" is per unit
        end = rate.end()
    return Figure(mention, start, end, text[start:end], unit, per)

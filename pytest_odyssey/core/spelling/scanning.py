"""Reading text into the dates, times and numbers that it mentions.

Each stretch of text is read once, in that order, so the 14 of "14 March" or of "INV-14" is not the number 14.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNITS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905


@dataclass(frozen=True)
class Mention:
    kind: Literal["date", "time", "number"]
    start: int
    end: int
    readings: tuple[Any, ...]
    """What it may mean: (year or None, month, day), (hour, minute), or a float. 03/04/2025 has two readings."""


_Reader = Callable[[re.Match[str]], list[Any]]
_Found = Iterator[tuple[int, int, list[Any]]]

_SMALL = {word: value for value, word in enumerate(UNITS)} | {word: 20 + 10 * n for n, word in enumerate(TENS)}
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_CURRENCY = r"(?:[$€£]|usd|eur|gbp)"
_MONTH = "(?P<month>" + "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)]) + r")\b"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DAY = rf"(?P<day>\d\d?){_ORDINAL}"
_YEAR = r"(?:\.?(?:,? |-)(?P<year>(?:19|20)\d\d)(?![.,:]?\d))?"
_RANGE = r" ?(?:[-–—]|to|and|until|through) ?"
_MORE_DAYS = rf"(?:, \d\d?{_ORDINAL}){{0,9}},? (?:and|&) \d\d?{_ORDINAL}"
_HALF = r" ?(?P<half>[ap])\.? ?m\b"
_HOUR = r"(?P<hour>\d\d?|" + "|".join(UNITS[1:13]) + ")"
_ALONE = r"(?<![\w$€£])(?<!\d[.,:/])"


def _date(year: str | None, month: int, day: int) -> list[Any]:
    full_year = None if year is None else int(year) + (2000 if len(year) == 2 else 0)
    return [(full_year, month, day)] if 1 <= month <= 12 and 1 <= day <= 31 else []


def _worded_date(found: re.Match[str]) -> list[Any]:
    month = next(number for number, name in enumerate(MONTHS, 1) if name.startswith(found["month"].lower()))
    return _date(found["year"], month, int(found["day"]))


def _either_order(found: re.Match[str]) -> list[Any]:
    first, second, year = int(found["first"]), int(found["second"]), found.groupdict().get("year")
    return _date(year, first, second) + _date(year, second, first)


def _clock(found: re.Match[str]) -> list[Any]:
    parts = found.groupdict()
    hour = int(parts["hour"]) if parts["hour"].isdigit() else _SMALL[parts["hour"].lower()]
    shift = {"half past": 30, "quarter past": 15, "quarter to": -15}.get((parts.get("shift") or "").lower(), 0)
    minute = int(parts.get("minute") or 0)
    if hour > 23 or minute > 59:
        return []
    if parts.get("half") and hour <= 12:
        hours = [hour % 12 + (12 if parts["half"].lower() == "p" else 0)]
    else:  # "2:30" may be in the afternoon, but "02:30" is not
        hours = [hour, hour + 12] if 1 <= hour < 12 and not parts["hour"].startswith("0") else [hour]
    return [divmod((each * 60 + minute + shift) % 1440, 60) for each in hours]


def _figure(found: re.Match[str]) -> list[Any]:
    digits = re.sub(r"[ '\u00a0\u202f\u2009]", "", found["digits"])
    if re.fullmatch(r"\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,}|\d+,\d\d?", digits):  # a decimal comma
        digits = digits.replace(".", "").replace(",", ".")
    value = float(digits.replace(",", "")) * _SCALES.get((found["scale"] or "").strip().lower(), 1)
    if found["minus"]:
        return [-value]
    before, after = found.string[max(found.start() - 1, 0) : found.start()], found.string[found.end() : found.end() + 1]
    return [value, -value] if (before, after) == ("(", ")") else [value]


def _worded_number(found: re.Match[str]) -> list[Any]:
    total = part = 0.0
    for word in re.findall(r"[a-z]+", found[0].lower()):
        if word in _SCALES:
            total, part = total + part * _SCALES[word], 0
        else:
            part = part * 100 if word == "hundred" else part + _SMALL.get(word, 0)
    return [total + part]


def _patterns(*pairs: tuple[str, _Reader]) -> list[tuple[re.Pattern[str], _Reader]]:
    return [(re.compile(pattern, re.IGNORECASE | re.ASCII), reader) for pattern, reader in pairs]


_DATES = _patterns(
    (r"(?<![\w-])((?:19|20)\d\d)([-/.])(\d\d?)\2(\d\d?)(?:T|\b)", lambda m: _date(m[1], int(m[3]), int(m[4]))),
    (_ALONE + r"(?P<first>\d\d?)([-/.])(?P<second>\d\d?)\2(?P<year>(?:19|20)?\d\d)\b(?![.,]\d)", _either_order),
    # The first days of "3, 4 and 7 March" and of "3 to 5 March" borrow the month that follows them.
    (rf"{_ALONE}{_DAY}(?={_MORE_DAYS} (?:of )?{_MONTH}{_YEAR})", _worded_date),
    (rf"{_ALONE}{_DAY}(?={_RANGE}\d\d?{_ORDINAL} (?:of )?{_MONTH}{_YEAR})", _worded_date),
    (rf"{_ALONE}{_DAY}(?: of |[ -]|\. )?{_MONTH}(?!\.? \d\d?{_ORDINAL}\b(?![:.]\d|{_HALF})){_YEAR}", _worded_date),
    (rf"\b{_MONTH}\.? (?:the )?{_DAY}\b(?![:.]\d|,\d\d\d\b){_YEAR}", _worded_date),
    (_ALONE + r"(?P<first>\d\d?)/(?P<second>\d\d?)\b(?![/.,]\d)", _either_order),
)
_TIMES = _patterns(
    (rf"\b(?P<shift>half past|quarter past|quarter to) {_HOUR}\b(?:{_HALF})?", _clock),
    # The first hour of "2 to 3 pm", which may lie before noon.
    (rf"{_ALONE}{_HOUR}(?:[:.](?P<minute>\d\d))?(?={_RANGE}\d\d?(?:[:.]\d\d)? ?[ap]\.? ?m\b)", _clock),
    (rf"{_ALONE}{_HOUR}(?:[:.](?P<minute>\d\d)(?::\d\d)?)?{_HALF}", _clock),
    (_ALONE + r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d)?Z?\b", _clock),
    (rf"{_ALONE}{_HOUR} o.?clock\b", _clock),
    (r"\b(?:12 )?(?:noon|midday)\b", lambda _: [(12, 0)]),
    (r"\bmidnight\b", lambda _: [(0, 0)]),
)
_BELOW_100 = rf"(?:(?:{'|'.join(TENS)})(?:[ -](?:{'|'.join(UNITS[1:10])})\b)?|{'|'.join(UNITS)})\b"
_BELOW_1000 = rf"{_BELOW_100}(?: hundred\b(?: (?:and )?{_BELOW_100})?)?"
_NUMBERS = _patterns(
    (
        rf"(?<![\w])(?<![a-z]-)(?<!\d\.)(?P<minus>(?<![\w)%])[-−–]{_CURRENCY}?|{_CURRENCY} ?[-−]|minus {_CURRENCY}?)?"
        rf"{_CURRENCY}?(?P<digits>\d{{1,3}}(?:(?:\.\d{{3}}){{1,4}},\d+|(?:\.\d{{3}}){{2,4}}\b)"
        r"|\d{1,3}(?:[,'\u00a0\u202f\u2009]\d{3}){1,4}(?!\d)(?:\.\d+|,\d\d?\b)?"
        r"|(?<!,)\d{1,15},\d\d\b(?![,.]\d)|\d{1,15}(?:\.\d+)?|\.\d+)(?!\.?\d)"
        r"(?P<scale>(?:k|mn?|bn)\b| (?:thousand|million|billion)\b)?",
        _figure,
    ),
    (rf"\b{_BELOW_1000}(?: (?:thousand|million)\b(?:,? (?:and )?{_BELOW_1000})?){{0,2}}", _worded_number),
)
_LAST_DAY = re.compile(rf"{_RANGE}{_DAY}\b(?![:.,]\d| ?[ap]\.?m\b){_YEAR}", re.IGNORECASE | re.ASCII)
_FURTHER_DAYS = re.compile(rf"(?P<days>{_MORE_DAYS})\b(?![:.,]\d| ?[ap]\.?m\b){_YEAR}", re.IGNORECASE | re.ASCII)
"""As in "March 3, 4 and 7"."""
_ONE_DAY = re.compile(_DAY, re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=4096)
def scan(text: str) -> tuple[Mention, ...]:
    """In the order of the text."""
    mentions: list[Mention] = []
    unread = re.sub(r"(?<!\d)[\u00a0\u202f\u2009]|[\u00a0\u202f\u2009](?!\d)", " ", text)
    unread = re.sub(r"[\u2010\u2011]", "-", unread)
    unread = re.sub(r"\b(\d{4})–(\d\d)–(\d\d)\b", r"\1-\2-\3", unread)  # elsewhere a dash is a range or a pause
    kinds: list[tuple[Any, Any]] = [("date", _DATES), ("time", _TIMES), ("number", _NUMBERS)]
    for kind, patterns in kinds:
        for pattern, reader in patterns:
            found = [Mention(kind, start, end, tuple(means)) for start, end, means in _read(pattern, reader, unread)]
            mentions += found
            unread = _blanked(unread, found)
    return tuple(sorted(mentions, key=lambda mention: mention.start))


def _read(pattern: re.Pattern[str], reader: _Reader, text: str) -> _Found:
    for found in pattern.finditer(text):
        if readings := reader(found):
            yield found.start(), found.end(), readings
            month_first = reader is _worded_date and found.start("month") < found.start("day") and not found["year"]
            if month_first and (more := _FURTHER_DAYS.match(text, found.end())) and "," in more["days"]:
                for day in _ONE_DAY.finditer(text, *more.span("days")):
                    yield day.start(), day.end(), _date(more["year"], readings[0][1], int(day["day"]))
                continue
            last = _LAST_DAY.match(text, found.end()) if month_first else None
            if last and int(last["day"]) > readings[0][2] and " - " not in last[0] and " – " not in last[0]:
                yield last.start("day"), last.end(), _date(last["year"], readings[0][1], int(last["day"]))


def _blanked(text: str, mentions: list[Mention]) -> str:
    pieces, position = [], 0
    for mention in mentions:
        pieces += [text[position : mention.start], "\0" * (mention.end - mention.start)]
        position = mention.end
    return "".join([*pieces, text[position:]]) if mentions else text

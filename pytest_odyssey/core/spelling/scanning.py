"""This module reads a text into the dates, times and numbers that it mentions.

Dates are read first, then times, then numbers, and each stretch of text is read only once. So the 14 of "14 March" is
not also the number 14. Each way of writing a value is a `_Format`: a pattern, and a function that reads its matches.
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


_Kind = Literal["date", "time", "number"]


@dataclass(frozen=True)
class Mention:
    """A mention is a stretch of text that spells a date, a time or a number."""

    kind: _Kind
    start: int
    end: int
    readings: tuple[Any, ...]
    """What it may mean: (year or None, month, day), (hour, minute), or a float. 03/04/2025 has two readings."""


class _Format:
    """One way of writing a value. `read` gives the readings of a match, or none if it is no real date or time."""

    def __init__(self, pattern: str, read: Callable[[re.Match[str]], list[Any]]) -> None:
        self.pattern = re.compile(pattern, _FLAGS)
        self.read = read


_FLAGS = re.IGNORECASE | re.ASCII
_STANDS_ALONE = r"(?<![\w$€£])(?<!\d[.,:/])"  # what follows is not the tail of a word, a sum or a longer number
_RANGE = r" ?(?:[-–—]|to|and|until|through) ?"
_AM_OR_PM = r" ?(?P<half>[ap])\.? ?m\b"  # `half` is the half of the day
_NUMBER_WORDS = {word: value for value, word in enumerate(UNITS)} | dict(zip(TENS, range(20, 100, 10), strict=True))


# Dates

_MONTH_NAMES = [*MONTHS, "sept", *(name[:3] for name in MONTHS)]
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NAMES)})\b"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DAY = rf"(?P<day>\d\d?){_ORDINAL}"
_OPTIONAL_YEAR = r"(?:\.?(?:,? |-)(?P<year>(?:19|20)\d\d)(?![.,:]?\d))?"
_MORE_DAYS = rf"(?:, \d\d?{_ORDINAL}){{0,9}},? (?:and|&) \d\d?{_ORDINAL}"  # ", 4 and 7"
_NO_DAY_FOLLOWS = rf"(?!\.? \d\d?{_ORDINAL}\b(?![:.]\d|{_AM_OR_PM}))"  # in "2 March 14", the day is 14
_NOT_A_TIME_OR_DECIMAL = r"(?![:.,]\d| ?[ap]\.?m\b)"

_ONE_DAY = re.compile(_DAY, _FLAGS)
_REST_OF_LIST = re.compile(rf"(?P<days>{_MORE_DAYS})\b{_NOT_A_TIME_OR_DECIMAL}{_OPTIONAL_YEAR}", _FLAGS)
_END_OF_RANGE = re.compile(rf"{_RANGE}{_DAY}\b{_NOT_A_TIME_OR_DECIMAL}{_OPTIONAL_YEAR}", _FLAGS)


def _date_readings(year: str | None, month: int, day: int) -> list[Any]:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    if year is None:
        return [(None, month, day)]
    century = 2000 if len(year) == 2 else 0
    return [(century + int(year), month, day)]


def _read_year_first_date(match: re.Match[str]) -> list[Any]:
    return _date_readings(match["year"], int(match["month"]), int(match["day"]))


def _read_worded_date(match: re.Match[str]) -> list[Any]:
    abbreviations = [name[:3] for name in MONTHS]
    month = abbreviations.index(match["month"][:3].lower()) + 1
    return _date_readings(match["year"], month, int(match["day"]))


def _read_numeric_date(match: re.Match[str]) -> list[Any]:
    """Read a date both month first and day first, since the text does not say which is meant."""
    first, second = int(match["first"]), int(match["second"])
    year = match.groupdict().get("year")
    return _date_readings(year, first, second) + _date_readings(year, second, first)


_DATE_FORMATS = [
    # 2025-03-14
    _Format(
        r"(?<![\w-])(?P<year>(?:19|20)\d\d)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T|\b)",
        _read_year_first_date,
    ),
    # 14/03/2025 and 3.14.25
    _Format(
        rf"{_STANDS_ALONE}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)"
        r"(?P<year>(?:19|20)?\d\d)\b(?![.,]\d)",
        _read_numeric_date,
    ),
    # The 3 and the 4 of "3, 4 and 7 March"
    _Format(rf"{_STANDS_ALONE}{_DAY}(?={_MORE_DAYS} (?:of )?{_MONTH}{_OPTIONAL_YEAR})", _read_worded_date),
    # The 3 of "3 to 5 March"
    _Format(rf"{_STANDS_ALONE}{_DAY}(?={_RANGE}\d\d?{_ORDINAL} (?:of )?{_MONTH}{_OPTIONAL_YEAR})", _read_worded_date),
    # 14th of March 2025
    _Format(rf"{_STANDS_ALONE}{_DAY}(?: of |[ -]|\. )?{_MONTH}{_NO_DAY_FOLLOWS}{_OPTIONAL_YEAR}", _read_worded_date),
    # March 14, 2025
    _Format(rf"\b{_MONTH}\.? (?:the )?{_DAY}\b(?![:.]\d|,\d\d\d\b){_OPTIONAL_YEAR}", _read_worded_date),
    # 14/3
    _Format(rf"{_STANDS_ALONE}(?P<first>\d\d?)/(?P<second>\d\d?)\b(?![/.,]\d)", _read_numeric_date),
]


def _days_sharing_the_month(match: re.Match[str], month: int, first_day: int) -> Iterator[Mention]:
    """Yield the later days of "March 3, 4 and 7" or of "March 3 to 5", given the match of "March 3"."""
    if match["year"] or match.start("day") < match.start("month"):  # "March 3, 2025" and "3 March" are complete
        return
    text = match.string

    listed = _REST_OF_LIST.match(text, match.end())
    if listed and "," in listed["days"]:
        for day in _ONE_DAY.finditer(text, *listed.span("days")):
            readings = _date_readings(listed["year"], month, int(day["day"]))
            yield Mention("date", day.start(), day.end(), tuple(readings))
        return

    last = _END_OF_RANGE.match(text, match.end())
    if last and int(last["day"]) > first_day:
        is_a_pause = " - " in last[0] or " – " in last[0]  # as in "March 3 - 5 guests"
        if not is_a_pause:
            readings = _date_readings(last["year"], month, int(last["day"]))
            yield Mention("date", last.start("day"), last.end(), tuple(readings))


# Times

_ONE_TO_TWELVE = "|".join(UNITS[1:13])
_HOUR = rf"(?P<hour>\d\d?|{_ONE_TO_TWELVE})"
_MINUTES_FROM_THE_HOUR = {"half past": 30, "quarter past": 15, "quarter to": -15}
_MINUTES_IN_A_DAY = 24 * 60


def _read_time(match: re.Match[str]) -> list[Any]:
    groups = match.groupdict()
    written_hour = groups["hour"]
    hour = int(written_hour) if written_hour.isdigit() else _NUMBER_WORDS[written_hour.lower()]
    minute = int(groups.get("minute") or 0)
    if hour > 23 or minute > 59:
        return []
    if groups.get("shift"):
        minute += _MINUTES_FROM_THE_HOUR[groups["shift"].lower()]

    if groups.get("half") and hour <= 12:
        is_afternoon = groups["half"].lower() == "p"
        possible_hours = [hour % 12 + 12] if is_afternoon else [hour % 12]
    elif 1 <= hour < 12 and not written_hour.startswith("0"):  # "2:30" may be in the afternoon, but "02:30" is not
        possible_hours = [hour, hour + 12]
    else:
        possible_hours = [hour]

    readings = []
    for possible_hour in possible_hours:
        since_midnight = (possible_hour * 60 + minute) % _MINUTES_IN_A_DAY
        readings.append(divmod(since_midnight, 60))
    return readings


_TIME_FORMATS = [
    # half past two
    _Format(rf"\b(?P<shift>half past|quarter past|quarter to) {_HOUR}\b(?:{_AM_OR_PM})?", _read_time),
    # The 11 of "11 to 3 pm", which may lie before noon
    _Format(
        rf"{_STANDS_ALONE}{_HOUR}(?:[:.](?P<minute>\d\d))?(?={_RANGE}\d\d?(?:[:.]\d\d)? ?[ap]\.? ?m\b)", _read_time
    ),
    # 2:30 pm
    _Format(rf"{_STANDS_ALONE}{_HOUR}(?:[:.](?P<minute>\d\d)(?::\d\d)?)?{_AM_OR_PM}", _read_time),
    # 14:30 and 14h30
    _Format(rf"{_STANDS_ALONE}(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d)?Z?\b", _read_time),
    _Format(rf"{_STANDS_ALONE}{_HOUR} o.?clock\b", _read_time),
    _Format(r"\b(?:12 )?(?:noon|midday)\b", lambda _: [(12, 0)]),
    _Format(r"\bmidnight\b", lambda _: [(0, 0)]),
]


# Numbers

_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_CURRENCY = r"(?:[$€£]|usd|eur|gbp)"
_NARROW_SPACES = r"\u00a0\u202f\u2009"
_NUMBER_IN_DIGITS = (
    r"(?<![\w])(?<![a-z]-)(?<!\d\.)"  # not the tail of a word, of a code like INV-14, or of a decimal
    rf"(?P<minus>(?<![\w)%])[-−–]{_CURRENCY}?|{_CURRENCY} ?[-−]|minus {_CURRENCY}?)?"  # -$5, $-5, minus 5
    rf"{_CURRENCY}?"
    r"(?P<digits>"
    r"\d{1,3}(?:(?:\.\d{3}){1,4},\d+|(?:\.\d{3}){2,4}\b)"  # 1.250,50 and 1.250.000
    rf"|\d{{1,3}}(?:[,'{_NARROW_SPACES}]\d{{3}}){{1,4}}(?!\d)(?:\.\d+|,\d\d?\b)?"  # 1,250.50 and 1'250
    r"|(?<!,)\d{1,15},\d\d\b(?![,.]\d)"  # 1250,50
    r"|\d{1,15}(?:\.\d+)?|\.\d+"  # 1250.5 and .5
    r")(?!\.?\d)"
    r"(?P<scale>(?:k|mn?|bn)\b| (?:thousand|million|billion)\b)?"
)
# "12 500" could be two numbers, so a plain space separates thousands only in a sum of money.
_GROUPS = r"\d{1,3}(?: \d{3}){1,3}(?:[.,]\d\d?)?"
_SUM_WITH_SPACES = (
    r"(?<![\w.,:/#-])(?<!\d )(?<!invoice )(?<!order )(?<!item )(?<!room )(?<!no\. )"  # not "Invoice 7 250 $"
    r"(?P<minus>[-−])?"
    rf"(?P<before>{_CURRENCY} ?)?(?P<digits>{_GROUPS})"
    rf"(?(before)(?![.,]?\d| ?\w)|(?= ?(?:{_CURRENCY}|dollars|euros)(?! ?\d)))"  # $12 500 and 12 500 $
)
_CELL_WITH_SPACES = rf"(?:^|(?<=\| ))(?P<digits>{_GROUPS})(?= \||$)"  # or where it fills a table's cell
_TIMES_A_NUMBER = r"(?<![a-z] )\b(?-i:x)(?P<digits>\d{1,4})\b(?![-.,]\d)"  # "Pens: x12", but not "ThinkPad X13"
_THOUSANDS_SEPARATOR = re.compile(rf"[ '{_NARROW_SPACES}]")
_CONTINENTAL_NUMBER = re.compile(r"\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,}|\d+,\d\d?")  # 1.250,50, 1.250.000, 2,5

_ONE_TO_NINE = "|".join(UNITS[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(TENS)})(?:[ -](?:{_ONE_TO_NINE})\b)?|{'|'.join(UNITS)})\b"
_BELOW_1000 = rf"{_BELOW_100}(?: hundred\b(?: (?:and )?{_BELOW_100})?)?"
_NUMBER_IN_WORDS = rf"\b{_BELOW_1000}(?: (?:thousand|million)\b(?:,? (?:and )?{_BELOW_1000})?){{0,2}}"


def _read_digits(match: re.Match[str]) -> list[Any]:
    digits = _THOUSANDS_SEPARATOR.sub("", match["digits"])
    if _CONTINENTAL_NUMBER.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    value = float(digits.replace(",", ""))
    groups = match.groupdict()
    if groups.get("scale"):
        value *= _SCALES[groups["scale"].strip().lower()]
    if groups.get("minus"):
        return [-value]
    text = match.string
    is_in_brackets = text.endswith("(", 0, match.start()) and text.startswith(")", match.end())
    return [value, -value] if is_in_brackets else [value]  # an accountant writes -5 as (5)


def _read_number_words(match: re.Match[str]) -> list[Any]:
    total = 0.0
    below_1000 = 0.0
    for word in re.findall(r"[a-z]+", match[0].lower()):
        if word in _SCALES:
            total += below_1000 * _SCALES[word]
            below_1000 = 0
        elif word == "hundred":
            below_1000 *= 100
        elif word != "and":
            below_1000 += _NUMBER_WORDS[word]
    return [total + below_1000]


_NUMBER_FORMATS = [
    _Format(_SUM_WITH_SPACES, _read_digits),
    _Format(_CELL_WITH_SPACES, _read_digits),
    _Format(_TIMES_A_NUMBER, _read_digits),
    _Format(_NUMBER_IN_DIGITS, _read_digits),
    _Format(_NUMBER_IN_WORDS, _read_number_words),
]


# Scanning

_FORMATS: dict[_Kind, list[_Format]] = {"date": _DATE_FORMATS, "time": _TIME_FORMATS, "number": _NUMBER_FORMATS}
_NARROW_SPACE_OUTSIDE_A_NUMBER = re.compile(rf"(?<!\d)[{_NARROW_SPACES}]|[{_NARROW_SPACES}](?!\d)")
_TYPOGRAPHIC_HYPHEN = re.compile(r"[\u2010\u2011]")
_ISO_DATE_WITH_DASHES = re.compile(r"\b(\d{4})–(\d\d)–(\d\d)\b")


@lru_cache(maxsize=4096)
def scan(text: str) -> tuple[Mention, ...]:
    """Return every date, time and number in the text, in the order in which they stand."""
    unread = _NARROW_SPACE_OUTSIDE_A_NUMBER.sub(" ", text)
    unread = _TYPOGRAPHIC_HYPHEN.sub("-", unread)
    unread = _ISO_DATE_WITH_DASHES.sub(r"\1-\2-\3", unread)  # elsewhere a dash is a range or a pause

    mentions: list[Mention] = []
    for kind, formats in _FORMATS.items():
        for written_form in formats:
            new_mentions = list(_mentions_in(unread, kind, written_form))
            if new_mentions:
                mentions += new_mentions
                unread = _masked(unread, new_mentions)
    return tuple(sorted(mentions, key=lambda mention: mention.start))


def _mentions_in(text: str, kind: _Kind, written_form: _Format) -> Iterator[Mention]:
    for match in written_form.pattern.finditer(text):
        readings = written_form.read(match)
        if not readings:
            continue
        yield Mention(kind, match.start(), match.end(), tuple(readings))
        if written_form.read is _read_worded_date:
            _year, month, day = readings[0]
            yield from _days_sharing_the_month(match, month, day)


def _masked(text: str, mentions: list[Mention]) -> str:
    """Return the text with the mentions overwritten by a character that no format matches."""
    pieces = []
    position = 0
    for mention in mentions:
        pieces.append(text[position : mention.start])
        pieces.append("\0" * (mention.end - mention.start))
        position = mention.end
    pieces.append(text[position:])
    return "".join(pieces)

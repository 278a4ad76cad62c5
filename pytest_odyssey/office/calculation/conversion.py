"""Taking a value for a number, a text, a truth or a date, and comparing values. Text is read as in the USA."""

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.office.calculation.values import RUN, Error, Fails, Plain, Value, require

_DAY_ZERO = date(1899, 12, 30)
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900, so earlier days are one off."""
_LAST_DAY = 2_958_465
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?[$€£]? ?(?P<inner_sign>-?)"
    r"(?P<digits>(?:\d+(?:,\d{3})*\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?) ?(?P<percent>%?)",
    re.ASCII,
)
_TIME = re.compile(r"(?:^|[ t])(\d{1,4})(?::(\d\d?)(?::(\d\d?(?:\.\d+)?))?|(?= ?[ap]m))(?: ?([ap])m)?$", re.ASCII)
_DATES = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        r"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)[-/ ]?(?P<month>[a-z]{3,9})(?:[-/, ]*(?P<year>\d{4}|\d\d))?",
        r"(?P<month>[a-z]{3,9})[-/ ]?(?P<year>\d{4})",
        r"(?P<month>[a-z]{3,9})[-/ ]?(?P<day>\d\d?)(?:,? (?P<year>\d{4}))?",
    )
]
_TYPE_ORDER = {float: 0, str: 1, bool: 2}


def plain(value: Value) -> Plain:
    if isinstance(value, Error):
        raise Fails(value)
    return value


def number(value: Value) -> float:
    if type(value) is float:
        return value
    if isinstance(value, str):
        if (read := number_in(value)) is None:
            raise Fails(Error.VALUE)
        return read
    return float(plain(value) or 0)


def whole(value: Value) -> int:
    return int(significant(number(value)))


def text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(plain(value) or "")
    digits = f"{value + 0.0:.15g}"
    if "e" in digits and 1e-9 <= abs(value) < 1e21:
        from decimal import Decimal

        return format(Decimal(digits), "f")
    return digits.upper()


def truth(value: Value) -> bool:
    if isinstance(value, str):
        require(value.upper() in ("TRUE", "FALSE"))
        return value.upper() == "TRUE"
    return bool(plain(value))


def day(value: Value) -> date:
    require(not isinstance(value, bool))
    days = int(significant(number(value)) // 1)
    require(0 <= days <= _LAST_DAY - RUN.get().days_skipped, Error.NUMBER)
    days += RUN.get().days_skipped
    return _DAY_ZERO + timedelta(days + (days < _FALSE_LEAP_DAY))


def serial(moment: date) -> float:
    days = (moment - _DAY_ZERO).days
    days -= (days <= _FALSE_LEAP_DAY) + RUN.get().days_skipped
    require(days >= 0, Error.NUMBER)
    return float(days)


def significant(value: float) -> float:
    """To Excel's 15 digits, at which 0.1 + 0.2 is 0.3."""
    return value if value.is_integer() else float(f"{value:.15g}")


def number_in(written: str) -> float | None:
    """The number, date or time that the whole text spells."""
    written = written.strip(" ").lower()
    is_bracketed = written[:1] + written[-1:] == "()"
    if found := _NUMBER.fullmatch(written[1:-1] if is_bracketed else written):
        amount = float(found["digits"].replace(",", "")) / (100 if found["percent"] else 1)
        is_negative = is_bracketed or "-" in found["sign"] + found["inner_sign"]
        return None if amount == float("inf") else -amount if is_negative else amount
    return moment_in(written) if len(written) < 40 and any(map(str.isdigit, written)) else None


def moment_in(written: str) -> float | None:
    written, fraction = written.strip(" ").lower(), 0.0
    if clock := _TIME.search(written):
        hours = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
        fraction = (hours * 3600 + int(clock[2] or 0) * 60 + float(clock[3] or 0)) / 86_400
        written = written[: clock.start()].strip()
        if not written:
            return fraction
    for form in _DATES:
        if found := form.fullmatch(written):
            try:
                return serial(_date_of(found.groupdict())) + fraction
            except (ValueError, Fails):
                return None
    return None


def _date_of(parts: dict[str, Any]) -> date:
    month = parts["month"]
    if not month.isdigit():
        month = [name.startswith(month) for name in MONTHS].index(True) + 1
    year = int(parts["year"] or RUN.get().now.year)
    if year < 100:
        year += 2000 if year < 30 else 1900
    return date(year, int(month), int(parts.get("day") or 1))


def identity(value: Value) -> Any:
    """Equal for the values that a lookup takes for equal."""
    if type(value) is float:
        return significant(value)
    return value.lower() if isinstance(value, str) else (value,)


def rank(value: Any) -> tuple[int, Any]:
    """Orders numbers before text, and text before truths."""
    if type(value) is str:
        return 1, _collated(value)
    return _TYPE_ORDER[type(value)], significant(float(value))


@lru_cache(maxsize=4096)
def _collated(written: str) -> tuple[str, str]:
    """As in a dictionary: punctuation, digits, then letters with no regard to case, and to accents only at last."""
    bare = [letter for letter in unicodedata.normalize("NFD", written.lower()) if not unicodedata.combining(letter)]
    return "".join(letter if letter.isalnum() else f"\0{letter}" for letter in bare), written.lower()

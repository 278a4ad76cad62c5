"""This module converts a value to a number, a text, a boolean or a date as Excel does, and compares values.

Numbers and dates in text are read as in the USA.

Where a value cannot be converted, `require` raises FormulaError, whose error value (#VALUE! by default) becomes the
result of the spreadsheet function. `days_skipped` is 0 unless the workbook counts its dates from 1904.
"""

import math
import re
import unicodedata
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.office.calculation.values import CONTEXT, Error, FormulaError, Plain, Value, require

SECONDS_PER_DAY = 86_400

_DAY_ZERO = date(1899, 12, 30)
"""A spreadsheet holds a date as its serial number, which is the count of days since this one."""
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900 that never was, so the serial numbers before this are one off."""
_LAST_DAY = 2_958_465
"""31 December 9999."""
_LONGEST_DATE_TEXT = 39
_FIRST_YEAR_OF_LAST_CENTURY = 30
"""Excel reads the year 29 as 2029, and 30 as 1930."""

_NUMBER = re.compile(
    r"""
    (?P<sign>[-+]?) [ ]? [$€£]? [ ]? (?P<inner_sign>-?)     # -$5 or $-5
    (?P<digits>
        (?: \d+ (?:,\d{3})* \.? \d* | \.\d+ )               # 1,200.50 or .5
        (?: e[-+]?\d{1,3} )?
    )
    [ ]? (?P<percent>%?)
    """,
    re.ASCII | re.VERBOSE,
)
_TIME = re.compile(
    r"""
    (?:^|[ t])                                              # alone, or after a date
    (?P<hours>\d{1,4})
    (?:
        :(?P<minutes>\d\d?) (?: :(?P<seconds>\d\d?(?:\.\d+)?) )?
      | (?=[ ]?[ap]m)                                       # an hour alone needs its am or pm
    )
    (?: [ ]? (?P<half>[ap]m) )? $
    """,
    re.ASCII | re.VERBOSE,
)
_DATES = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",  # 2025-03-14
        r"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{4}|\d\d)",  # 3/14/25
        r"(?P<day>\d\d?)[-/ ]?(?P<month>[a-z]{3,9})(?:[-/, ]*(?P<year>\d{4}|\d\d))?",  # 14 march 2025
        r"(?P<month>[a-z]{3,9})[-/ ]?(?P<year>\d{4})",  # march 2025
        r"(?P<month>[a-z]{3,9})[-/ ]?(?P<day>\d\d?)(?:,? (?P<year>\d{4}))?",  # march 14, 2025
    )
]
_TYPE_ORDER = {float: 0, str: 1, bool: 2}


def plain(value: Value) -> Plain:
    """Return the value, unless it is an error, which becomes the result of the running function."""
    if isinstance(value, Error):
        raise FormulaError(value)
    return value


def number(value: Value) -> float:
    """Convert to a number. An empty cell is 0, TRUE is 1, and text must spell a number, a date or a time."""
    if type(value) is float:
        return value
    if isinstance(value, str):
        parsed = number_in(value)
        if parsed is None:
            raise FormulaError(Error.VALUE)
        return parsed
    return float(plain(value) or 0)


def whole(value: Value) -> int:
    """Convert to a number, and drop its fraction."""
    return int(significant(number(value)))


def text(value: Value) -> str:
    """Convert to text. A number has 15 digits at most, and an exponent only if it is very large or very small."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(plain(value) or "")
    digits = f"{value + 0.0:.15g}"  # adding 0.0 turns -0.0 into 0.0
    if "e" in digits and 1e-9 <= abs(value) < 1e21:
        return format(Decimal(digits), "f")
    return digits.upper()


def truth(value: Value) -> bool:
    """Convert to a boolean. Any number but 0 is true, and text must spell TRUE or FALSE."""
    if isinstance(value, str):
        require(value.upper() in ("TRUE", "FALSE"))
        return value.upper() == "TRUE"
    return bool(plain(value))


def day(value: Value) -> date:
    """Convert a serial number to its date."""
    require(not isinstance(value, bool))
    days_skipped = CONTEXT.get().days_skipped
    days = int(significant(number(value)) // 1)
    require(0 <= days <= _LAST_DAY - days_skipped, Error.NUMBER)
    days += days_skipped
    if days < _FALSE_LEAP_DAY:
        days += 1
    return _DAY_ZERO + timedelta(days)


def serial(moment: date) -> float:
    """Convert a date to its serial number."""
    days = (moment - _DAY_ZERO).days
    if days <= _FALSE_LEAP_DAY:
        days -= 1
    days -= CONTEXT.get().days_skipped
    require(days >= 0, Error.NUMBER)
    return float(days)


def weekday(days: int) -> int:
    """Return the weekday of a serial number, with Monday as 0."""
    return (_DAY_ZERO.weekday() + CONTEXT.get().days_skipped + days) % 7


def significant(value: float) -> float:
    """Round to Excel's 15 significant digits, at which 0.1 + 0.2 is 0.3."""
    return value if value.is_integer() else float(f"{value:.15g}")


def number_in(written: str) -> float | None:
    """Return the number, date or time that the whole text spells, or None if it spells none."""
    written = written.strip(" ").lower()
    is_bracketed = written.startswith("(") and written.endswith(")")  # accountants write -5 as (5)
    match = _NUMBER.fullmatch(written[1:-1] if is_bracketed else written)
    if match is None:
        may_be_date = len(written) <= _LONGEST_DATE_TEXT and any(map(str.isdigit, written))
        return moment_in(written) if may_be_date else None

    amount = float(match["digits"].replace(",", ""))
    if math.isinf(amount):
        return None
    if match["percent"]:
        amount /= 100
    is_negative = is_bracketed or "-" in (match["sign"], match["inner_sign"])
    return -amount if is_negative else amount


def moment_in(written: str) -> float | None:
    """Return the serial number of the date, the time or both that the text spells, or None if it spells none."""
    written = written.strip(" ").lower()
    time_of_day = 0.0
    if clock := _TIME.search(written):
        time_of_day = _seconds_of(clock) / SECONDS_PER_DAY
        written = written[: clock.start()].strip()
        if not written:
            return time_of_day
    for form in _DATES:
        if match := form.fullmatch(written):
            try:
                return serial(_date_of(match.groupdict())) + time_of_day
            except (ValueError, FormulaError):
                return None
    return None


def _seconds_of(clock: re.Match[str]) -> float:
    hours = int(clock["hours"])
    if clock["half"] == "am":
        hours = hours % 12
    elif clock["half"] == "pm":
        hours = hours % 12 + 12
    return hours * 3600 + int(clock["minutes"] or 0) * 60 + float(clock["seconds"] or 0)


def _date_of(parts: dict[str, Any]) -> date:
    """Make a date of what one of `_DATES` matched. Raises ValueError if there is no such date."""
    year = int(parts["year"] or CONTEXT.get().now.year)
    if year < _FIRST_YEAR_OF_LAST_CENTURY:
        year += 2000
    elif year < 100:
        year += 1900
    return date(year, _month_number(parts["month"]), int(parts.get("day") or 1))


def _month_number(written: str) -> int:
    if written.isdigit():
        return int(written)
    for month, name in enumerate(MONTHS, 1):
        if name.startswith(written):
            return month
    raise ValueError(f"{written!r} is no month")


def identity(value: Value) -> Any:
    """Return a key that is equal for the values that a lookup takes for equal."""
    if type(value) is float:
        return significant(value)
    if isinstance(value, str):
        return value.lower()
    return (value,)  # in a tuple, since Python would take TRUE for the number 1


def rank(value: Any) -> tuple[int, Any]:
    """Return a key that sorts as Excel does: numbers, then text, then booleans."""
    if type(value) is str:
        return _TYPE_ORDER[str], _collation_key(value)
    return _TYPE_ORDER[type(value)], significant(float(value))


@lru_cache(maxsize=4096)
def _collation_key(written: str) -> tuple[str, str]:
    """Return a key that sorts as a dictionary does: punctuation, digits, then letters. Accents only break ties."""
    lowered = written.lower()
    key = ""
    for character in unicodedata.normalize("NFD", lowered):
        if unicodedata.combining(character):
            continue
        key += character if character.isalnum() else f"\0{character}"  # \0 sorts before every digit and letter
    return key, lowered

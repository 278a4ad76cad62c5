"""Dates and times."""

import math
from calendar import isleap, monthrange
from collections.abc import Callable
from datetime import date, timedelta

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.values import RUN, Array, Error, Fails, Plain, Unsupported, require, spend

_SATURDAY_AND_SUNDAY = 1.0
_FIRST_DAYS = {1: 6, 2: 0} | {code: code - 11 for code in range(11, 18)}
"""The weekday on which a week starts, by the code that WEEKDAY and WEEKNUM take. Monday is 0."""


@function()
def today() -> date:
    return RUN.get().now.date()


@function()
def now() -> float:
    moment = RUN.get().now
    return conversion.serial(moment.date()) + time(moment.hour, moment.minute, 0)


@function()
def date_(year: int, month: int, day: int) -> float:
    require(0 <= year <= 9999, Error.NUMBER)
    years, month = divmod(month - 1, 12)
    days = conversion.serial(date(year + 1900 * (year < 1900) + years, month + 1, 1)) + day - 1
    conversion.day(days)  # which fails if there is no such day
    return days


@function()
def time(hours: int, minutes: int, seconds: int) -> float:
    seconds += hours * 3600 + minutes * 60
    require(seconds >= 0, Error.NUMBER)
    return seconds % 86_400 / 86_400


def _moment(text: Plain) -> float:
    if not isinstance(text, str) or (moment := conversion.moment_in(text)) is None:
        raise Fails(Error.VALUE)
    return moment


@function()
def datevalue(text: Plain) -> float:
    return _moment(text) // 1


@function()
def timevalue(text: Plain) -> float:
    return _moment(text) % 1


def _calendar_day(days: float) -> tuple[int, int, int]:
    """To Excel, an empty cell is 0 January 1900."""
    found = conversion.day(days)
    return (1900, 1, 0) if found.year < 1900 else (found.year, found.month, found.day)


@function()
def year(days: float) -> float:
    return _calendar_day(days)[0]


@function()
def month(days: float) -> float:
    return _calendar_day(days)[1]


@function()
def day(days: float) -> float:
    return _calendar_day(days)[2]


def _seconds(days: float) -> int:
    require(days >= 0, Error.NUMBER)
    return round(days % 1 * 86_400) % 86_400


@function()
def hour(days: float) -> float:
    return _seconds(days) // 3600


@function()
def minute(days: float) -> float:
    return _seconds(days) // 60 % 60


@function()
def second(days: float) -> float:
    return _seconds(days) % 60


@function()
def weekday(days: float, code: int = 1) -> float:
    require(days >= 0 and (code in _FIRST_DAYS or code == 3), Error.NUMBER)
    since_monday = (int(days) + RUN.get().days_skipped - 2) % 7
    return since_monday if code == 3 else (since_monday - _FIRST_DAYS[code]) % 7 + 1


@function()
def isoweeknum(when: date) -> float:
    return when.isocalendar().week


@function()
def weeknum(when: date, code: int = 1) -> float:
    if code == 21:
        return isoweeknum(when)
    require(code in _FIRST_DAYS, Error.NUMBER)
    new_year = date(when.year, 1, 1)
    return ((when - new_year).days + (new_year.weekday() - _FIRST_DAYS[code]) % 7) // 7 + 1


@function()
def eomonth(start: date, months: int) -> date:
    years, index = divmod(start.month - 1 + months, 12)
    return date(start.year + years, index + 1, monthrange(start.year + years, index + 1)[1])


@function()
def edate(start: date, months: int) -> date:
    last = eomonth(start, months)
    return last.replace(day=min(start.day, last.day))


@function()
def days_(end: float, start: float) -> float:
    return math.floor(end) - math.floor(start)


@function()
def datedif(start: date, end: date, unit: str) -> float:
    require(start <= end, Error.NUMBER)
    months = (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)
    counts = {
        "y": months // 12,
        "m": months,
        "d": (end - start).days,
        "ym": months % 12,
        "yd": (end - edate(start, months // 12 * 12)).days,
        "md": end.day - start.day + (eomonth(end, -1).day if end.day < start.day else 0),
    }
    require(unit.lower() in counts, Error.NUMBER)
    if counts[unit.lower()] < 0:
        raise Unsupported('spreadsheets disagree on DATEDIF\'s "MD" after a short month')
    return counts[unit.lower()]


@function()
def yearfrac(start: date, end: date, basis: int = 0) -> float:
    """The bases are 30/360 as in the USA, actual days, actual/360, actual/365, and 30/360 as in Europe."""
    require(0 <= basis <= 4, Error.NUMBER)
    start, end = sorted((start, end))
    if basis in (1, 2, 3):
        return (end - start).days / {1: _year_length(start, end), 2: 360, 3: 365}[basis]
    first, last = min(start.day, 30), min(end.day, 30) if basis == 4 or start.day >= 30 else end.day
    if basis == 0 and start.month == 2 and start == eomonth(start, 0):
        first, last = 30, 30 if end.month == 2 and end == eomonth(end, 0) else last
    return ((end.year - start.year) * 360 + (end.month - start.month) * 30 + last - first) / 360


def _year_length(start: date, end: date) -> float:
    years = range(start.year, end.year + 1)
    spend(len(years))
    if len(years) == 1 or (end.year - 1, end.month, end.day) > (start.year, start.month, start.day):
        return 365 + sum(map(isleap, years)) / len(years)
    return 365 + any(isleap(number) and start <= date(number, 2, 29) <= end for number in years)


def _working(weekend: Plain, holidays: Array | None) -> Callable[[date], bool]:
    """The weekend is a code, or seven digits from Monday on, with 1 for a day off."""
    if isinstance(weekend, str):
        require(len(weekend) == 7 and set(weekend) <= {"0", "1"} and "0" in weekend)
        off = {at for at, digit in enumerate(weekend) if digit == "1"}
    else:
        code = conversion.whole(weekend)
        require(1 <= code <= 7 or 11 <= code <= 17, Error.NUMBER)
        off = {(code + 4) % 7, (code + 5) % 7} if code <= 7 else {(code + 2) % 7}
    listed = holidays.derived(_days_in) if holidays else set()
    return lambda when: when.weekday() not in off and when not in listed


def _days_in(array: Array) -> set[date]:
    return {conversion.day(value) for value in array.cells if value is not None}


@function("NETWORKDAYS.INTL")
def working_days(start: date, end: date, weekend: Plain = _SATURDAY_AND_SUNDAY, holidays: Array | None = None) -> float:
    if end < start:
        return -working_days(end, start, weekend, holidays)
    spend(3 * (end - start).days)
    is_working = _working(weekend, holidays)
    return sum(is_working(date.fromordinal(ordinal)) for ordinal in range(start.toordinal(), end.toordinal() + 1))


@function()
def networkdays(start: date, end: date, holidays: Array | None = None) -> float:
    return working_days(start, end, _SATURDAY_AND_SUNDAY, holidays)


@function("WORKDAY.INTL")
def working_day(when: date, count: int, weekend: Plain = _SATURDAY_AND_SUNDAY, holidays: Array | None = None) -> date:
    require(abs(count) <= date.max.toordinal(), Error.NUMBER)
    spend(10 * abs(count))
    is_working, step = _working(weekend, holidays), timedelta(1 if count > 0 else -1)
    for _ in range(abs(count)):
        when += step
        while not is_working(when):
            when += step
    return when


@function()
def workday(start: date, count: int, holidays: Array | None = None) -> date:
    return working_day(start, count, _SATURDAY_AND_SUNDAY, holidays)

"""These functions work on dates and times, which a spreadsheet holds as serial numbers: days and fractions of a day.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` counts work against the calculation's limit.
"""

import math
from calendar import FRIDAY, MONDAY, SATURDAY, SUNDAY, THURSDAY, TUESDAY, WEDNESDAY, isleap, monthrange
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.conversion import SECONDS_PER_DAY
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.values import (
    CONTEXT,
    Array,
    Error,
    FormulaError,
    Plain,
    Unsupported,
    require,
    spend,
)

_FIRST_DAYS = {1: SUNDAY, 2: MONDAY} | dict(
    enumerate([MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY], start=11)
)
"""The weekday on which a week starts, by the code that WEEKDAY and WEEKNUM take."""
_MONDAY_IS_ZERO = 3
"""The code with which WEEKDAY counts from 0 for Monday."""
_ISO_WEEKS = 21
"""The code with which WEEKNUM counts weeks as ISO 8601 does."""

_WEEKENDS = {
    1: {SATURDAY, SUNDAY},
    2: {SUNDAY, MONDAY},
    3: {MONDAY, TUESDAY},
    4: {TUESDAY, WEDNESDAY},
    5: {WEDNESDAY, THURSDAY},
    6: {THURSDAY, FRIDAY},
    7: {FRIDAY, SATURDAY},
    11: {SUNDAY},
    12: {MONDAY},
    13: {TUESDAY},
    14: {WEDNESDAY},
    15: {THURSDAY},
    16: {FRIDAY},
    17: {SATURDAY},
}
"""The days off, by the code that NETWORKDAYS.INTL and WORKDAY.INTL take."""
_SATURDAY_AND_SUNDAY = 1.0
"""The code of the default weekend in `_WEEKENDS`."""

# The ways of counting days that YEARFRAC calls bases.
_US_30_360, _ACTUAL, _ACTUAL_360, _ACTUAL_365, _EUROPEAN_30_360 = range(5)


@function()
def today() -> date:
    return CONTEXT.get().now.date()


@function()
def now() -> float:
    moment = CONTEXT.get().now
    return conversion.serial(moment.date()) + time(moment.hour, moment.minute, 0)


@function()
def date_(year: int, month: int, day: int) -> float:
    """A month or a day that is out of range carries over: month 13 is January of the next year."""
    require(0 <= year <= 9999, Error.NUMBER)
    if year < 1900:  # to Excel, the year 25 is 1925
        year += 1900
    extra_years, month_index = divmod(month - 1, 12)
    first_of_month = date(year + extra_years, month_index + 1, 1)
    days = conversion.serial(first_of_month) + day - 1
    conversion.day(days)  # this fails if there is no such day
    return days


@function()
def time(hours: int, minutes: int, seconds: int) -> float:
    seconds += hours * 3600 + minutes * 60
    require(seconds >= 0, Error.NUMBER)
    return seconds % SECONDS_PER_DAY / SECONDS_PER_DAY


def _moment(text: Plain) -> float:
    moment = conversion.moment_in(text) if isinstance(text, str) else None
    if moment is None:
        raise FormulaError(Error.VALUE)
    return moment


@function()
def datevalue(text: Plain) -> float:
    return _moment(text) // 1


@function()
def timevalue(text: Plain) -> float:
    return _moment(text) % 1


class _CalendarDay(NamedTuple):
    """Unlike a `date`, this can be 0 January 1900, which is what Excel calls the serial number 0."""

    year: int
    month: int
    day: int


def _calendar_day(days: float) -> _CalendarDay | date:
    when = conversion.day(days)
    return _CalendarDay(1900, 1, 0) if when.year < 1900 else when


@function()
def year(days: float) -> float:
    return _calendar_day(days).year


@function()
def month(days: float) -> float:
    return _calendar_day(days).month


@function()
def day(days: float) -> float:
    return _calendar_day(days).day


def _second_of_day(days: float) -> int:
    require(days >= 0, Error.NUMBER)
    return round(days % 1 * SECONDS_PER_DAY) % SECONDS_PER_DAY


@function()
def hour(days: float) -> float:
    return _second_of_day(days) // 3600


@function()
def minute(days: float) -> float:
    return _second_of_day(days) // 60 % 60


@function()
def second(days: float) -> float:
    return _second_of_day(days) % 60


@function()
def weekday(days: float, code: int = 1) -> float:
    require(days >= 0 and (code in _FIRST_DAYS or code == _MONDAY_IS_ZERO), Error.NUMBER)
    since_monday = conversion.weekday(int(days))
    if code == _MONDAY_IS_ZERO:
        return since_monday
    return (since_monday - _FIRST_DAYS[code]) % 7 + 1


@function()
def isoweeknum(when: date) -> float:
    return when.isocalendar().week


@function()
def weeknum(when: date, code: int = 1) -> float:
    """Week 1 is the one that holds 1 January."""
    if code == _ISO_WEEKS:
        return isoweeknum(when)
    require(code in _FIRST_DAYS, Error.NUMBER)
    new_year = date(when.year, 1, 1)
    days_of_week_before_new_year = (new_year.weekday() - _FIRST_DAYS[code]) % 7
    return ((when - new_year).days + days_of_week_before_new_year) // 7 + 1


@function()
def eomonth(start: date, months: int) -> date:
    extra_years, month_index = divmod(start.month - 1 + months, 12)
    year = start.year + extra_years
    month = month_index + 1
    _, last_day = monthrange(year, month)
    return date(year, month, last_day)


@function()
def edate(start: date, months: int) -> date:
    last = eomonth(start, months)
    return last.replace(day=min(start.day, last.day))


@function()
def days_(end: float, start: float) -> float:
    return math.floor(end) - math.floor(start)


@function()
def datedif(start: date, end: date, unit: str) -> float:
    """The units Y, M and D count whole years, months and days. YM, YD and MD count what the larger unit leaves."""
    require(start <= end, Error.NUMBER)
    months = (end.year - start.year) * 12 + end.month - start.month
    leftover_days = end.day - start.day
    if leftover_days < 0:
        months -= 1
        leftover_days += eomonth(end, -1).day
    years = months // 12
    counts = {
        "y": years,
        "m": months,
        "d": (end - start).days,
        "ym": months % 12,
        "yd": (end - edate(start, years * 12)).days,
        "md": leftover_days,
    }
    require(unit.lower() in counts, Error.NUMBER)
    if counts[unit.lower()] < 0:
        raise Unsupported('spreadsheets disagree on DATEDIF\'s "MD" after a short month')
    return counts[unit.lower()]


@function()
def yearfrac(start: date, end: date, basis: int = _US_30_360) -> float:
    require(_US_30_360 <= basis <= _EUROPEAN_30_360, Error.NUMBER)
    start, end = sorted((start, end))
    if basis == _ACTUAL:
        return (end - start).days / _year_length(start, end)
    if basis == _ACTUAL_360:
        return (end - start).days / 360
    if basis == _ACTUAL_365:
        return (end - start).days / 365

    # Every month counts as 30 days. In the USA, a period may end on a 31st, and February's last day is its 30th.
    start_day = min(start.day, 30)
    end_day = end.day
    if basis == _EUROPEAN_30_360 or start_day == 30:
        end_day = min(end_day, 30)
    if basis == _US_30_360 and _is_end_of_february(start):
        start_day = 30
        if _is_end_of_february(end):
            end_day = 30
    return ((end.year - start.year) * 360 + (end.month - start.month) * 30 + end_day - start_day) / 360


def _is_end_of_february(when: date) -> bool:
    return when.month == 2 and when == eomonth(when, 0)


def _year_length(start: date, end: date) -> float:
    """Return the days in a year as YEARFRAC's actual basis counts them, which is mostly the mean of those touched."""
    years = range(start.year, end.year + 1)
    spend(len(years))
    leap_years = [year for year in years if isleap(year)]
    is_over_a_year = (end.year - 1, end.month, end.day) > (start.year, start.month, start.day)
    if len(years) == 1 or is_over_a_year:
        return 365 + len(leap_years) / len(years)
    has_leap_day = any(start <= date(year, 2, 29) <= end for year in leap_years)
    return 366 if has_leap_day else 365


def _working_day_test(weekend: Plain, holidays: Array | None) -> Callable[[date], bool]:
    """Return a test for working days. The weekend is a code, or seven digits from Monday on, with 1 for a day off."""
    if isinstance(weekend, str):
        require(len(weekend) == 7 and set(weekend) <= {"0", "1"} and "0" in weekend)
        weekdays_off = {weekday for weekday, digit in enumerate(weekend) if digit == "1"}
    else:
        code = conversion.whole(weekend)
        require(code in _WEEKENDS, Error.NUMBER)
        weekdays_off = set(_WEEKENDS[code])
    dates_off = holidays.derived(_days_in) if holidays else set()
    return lambda when: when.weekday() not in weekdays_off and when not in dates_off


def _days_in(array: Array) -> set[date]:
    return {conversion.day(value) for value in array.cells if value is not None}


@function("NETWORKDAYS.INTL")
def working_days(start: date, end: date, weekend: Plain = _SATURDAY_AND_SUNDAY, holidays: Array | None = None) -> float:
    if end < start:
        return -working_days(end, start, weekend, holidays)
    spend(3 * (end - start).days)
    is_working = _working_day_test(weekend, holidays)
    return sum(is_working(date.fromordinal(ordinal)) for ordinal in range(start.toordinal(), end.toordinal() + 1))


@function()
def networkdays(start: date, end: date, holidays: Array | None = None) -> float:
    return working_days(start, end, _SATURDAY_AND_SUNDAY, holidays)


@function("WORKDAY.INTL")
def working_day(when: date, count: int, weekend: Plain = _SATURDAY_AND_SUNDAY, holidays: Array | None = None) -> date:
    require(abs(count) <= date.max.toordinal(), Error.NUMBER)
    spend(10 * abs(count))
    is_working = _working_day_test(weekend, holidays)
    step = timedelta(days=1 if count > 0 else -1)
    for _ in range(abs(count)):
        when += step
        while not is_working(when):
            when += step
    return when


@function()
def workday(start: date, count: int, holidays: Array | None = None) -> date:
    return working_day(start, count, _SATURDAY_AND_SUNDAY, holidays)

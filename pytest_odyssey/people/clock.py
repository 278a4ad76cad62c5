"""Counts working days, and writes dates and times as a person would."""

from calendar import FRIDAY, SATURDAY
from datetime import date, datetime, time, timedelta

from pytest_odyssey.core.spelling.scanning import MONTHS

_WORKDAYS_PER_WEEK = 5


def at(when: date, hour: int, minute: int = 0) -> datetime:
    """Return the given time of day on a date."""
    return datetime.combine(when, time(hour, minute))


def is_workday(when: date) -> bool:
    return when.weekday() <= FRIDAY


def workdays_after(start: date, count: int) -> date:
    """Return the date `count` working days (Monday to Friday) after `start`, or before it if `count` is negative."""
    if count == 0:
        return start
    weekday = start.weekday()
    if not is_workday(start):
        # From a weekend, count forwards as if from Friday, and backwards as if from Saturday.
        weekday = FRIDAY if count > 0 else SATURDAY
    weeks, final_weekday = divmod(weekday + count, _WORKDAYS_PER_WEEK)
    monday = start - timedelta(days=start.weekday())
    return monday + timedelta(weeks=weeks, days=final_weekday)


def day(when: date) -> str:
    """Write a date without its year: "14 March"."""
    return f"{when.day} {MONTHS[when.month - 1].title()}"


def clock(when: time | datetime) -> str:
    """Write a time on the twelve-hour clock: "2:30 pm"."""
    hour, half = twelve_hour(when.hour)
    return f"{hour}:{when.minute:02} {half}"


def twelve_hour(hour: int) -> tuple[int, str]:
    """Convert an hour from 0 to 23 to the twelve-hour clock: 14 gives (2, "pm")."""
    half = "am" if hour < 12 else "pm"
    if hour % 12 == 0:
        return 12, half
    return hour % 12, half

"""Working days, and how people say a date or a time."""

from datetime import date, datetime, time, timedelta

from pytest_odyssey.core.spelling.scanning import MONTHS


def at(when: date, hour: int, minute: int = 0) -> datetime:
    return datetime.combine(when, time(hour, minute))


def workdays_after(start: date, count: int) -> date:
    """That many Mondays to Fridays later, or earlier if it is negative."""
    for _ in range(abs(count)):
        start += timedelta(1 if count > 0 else -1)
        while start.weekday() > 4:
            start += timedelta(1 if count > 0 else -1)
    return start


def day(when: date) -> str:
    return f"{when.day} {MONTHS[when.month - 1].title()}"


def clock(when: time | datetime) -> str:
    return f"{when.hour % 12 or 12}:{when.minute:02} {'am' if when.hour < 12 else 'pm'}"

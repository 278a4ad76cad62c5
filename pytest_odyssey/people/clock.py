"""Working days, and how people say a date or a time."""

from datetime import date, datetime, time, timedelta

from pytest_odyssey.core.spelling.scanning import MONTHS


def at(when: date, hour: int, minute: int = 0) -> datetime:
    return datetime.combine(when, time(hour, minute))


def workdays_after(start: date, count: int) -> date:
    """That many Mondays to Fridays later, or earlier if it is negative."""
    if count == 0:
        return start
    # From a weekend, counting forwards is as from Friday, and counting backwards as from Monday.
    weekday = min(start.weekday(), 4 if count > 0 else 5)
    weeks, final_weekday = divmod(weekday + count, 5)
    return start + timedelta(7 * weeks + final_weekday - start.weekday())


def day(when: date) -> str:
    return f"{when.day} {MONTHS[when.month - 1].title()}"


def clock(when: time | datetime) -> str:
    return f"{when.hour % 12 or 12}:{when.minute:02} {'am' if when.hour < 12 else 'pm'}"

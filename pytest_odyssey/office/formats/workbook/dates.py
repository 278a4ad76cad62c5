"""This module converts between dates and the serial numbers that a workbook stores for them.

A workbook counts its days from 1900, or from 1904 if it comes from an old Mac. Only a cell's number format says that
its number is a date. openpyxl knows these rules, and is imported late because that is slow.
"""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any


def serial(value: Any, *, from_1904: bool = False) -> Any:
    """Return a date, time or duration as the number that a formula sees, and any other value as it is."""
    if not isinstance(value, date | time | timedelta):
        return value
    from openpyxl.utils.datetime import to_excel

    return to_excel(value, _epoch(from_1904))  # type: ignore[no-untyped-call]


def serial_of_iso(written: str, *, from_1904: bool) -> float:
    """Return the serial number of a date or a time that a file spells as ISO 8601 text."""
    from openpyxl.utils.datetime import from_ISO8601, to_excel

    return float(to_excel(from_ISO8601(written), _epoch(from_1904)))  # type: ignore[no-untyped-call]


def from_serial(number: float, number_format: str, *, from_1904: bool) -> Any:
    """Return the date, time or duration that a number in that format stands for. Midnight gives a plain date."""
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import from_excel

    moment = from_excel(number, _epoch(from_1904), is_timedelta_format(number_format))
    if isinstance(moment, datetime) and moment.time() == time():
        return moment.date()
    return moment


@lru_cache(maxsize=512)
def is_date_format(number_format: str) -> bool:
    from openpyxl.styles import numbers

    return numbers.is_date_format(number_format)


def _epoch(from_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)

"""Tests the counting of working days."""

from datetime import date, timedelta

import pytest

from pytest_odyssey.people.clock import workdays_after


@pytest.mark.parametrize("start", [date(2025, 3, day) for day in range(10, 17)], ids=lambda day: f"{day:%a}")
def test_working_days_are_counted_past_weekends_in_both_directions(start):
    assert workdays_after(start, 0) == start
    for step in (1, -1):
        days = [start + timedelta(step * ahead) for ahead in range(1, 40)]
        for count, wanted in enumerate((day for day in days if day.weekday() < 5), 1):
            assert workdays_after(start, step * count) == wanted

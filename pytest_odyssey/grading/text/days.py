"""This module checks words that place something in time, such as "Friday", "March", "tomorrow" and "afternoon"."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import dates_in, dates_meant_by
from pytest_odyssey.grading.text.wanted import Item, spelled
from pytest_odyssey.grading.text.words import month_named, weekday_named, words_of

MONTH_OF_MAY = re.compile(r"(?<=\S) +May\b|^May\b(?! (?:I|we)\b)")  # and not the verb of "May I"
_MAY = 5
_TOMORROW = re.compile(r"\btomorrow\b", re.IGNORECASE)
_PART_OF_THE_DAY = re.compile(r"\b(?:in the|late|early|that|\w+day) +(?P<part>morning|afternoon|evening)\b")
_BETWEEN_ENDS_OF_A_RANGE = re.compile(r"[-–]| (?:to|through) ")
_MOST_DAYS_IN_A_RANGE = 31
_HOURS_BY_PART = {"morning": range(12), "afternoon": range(12, 19), "evening": range(16, 24)}


class Days:
    """`Days` knows the dates and times that a text may speak of. `values` are those that it must or may give."""

    def __init__(self, values: Sequence[Item], background: Background) -> None:
        self._values = values
        self._background = background

    def known_dates(self) -> list[date]:
        today = self._background.today
        dates = [item for item in (*self._values, today) if isinstance(item, date)]
        return dates + dates_in(self._background.told, today)

    def without_tomorrow(self, text: str) -> str:
        """Blank out "tomorrow", if that is when the text's matter takes place."""
        today = self._background.today
        if today and today + timedelta(days=1) in self._values:
            return _TOMORROW.sub(" ", text)
        return text

    def unfitting_words(self, rest: str, clause: str) -> list[str]:
        """Return each weekday, month or part of the day in `rest` that does not fit.

        It must fit one of the clause's dates, or one of the task's if the clause has none.
        """
        words = words_of(rest)
        if MONTH_OF_MAY.search(rest):
            words.append("May")  # in lower case it is the verb
        unfitting = [word.title() for word in words if not self._fits(word, rest, clause)]

        hours = [item.hour for item in self._values if isinstance(item, time | datetime)]
        for match in _PART_OF_THE_DAY.finditer(rest):
            if hours and set(hours).isdisjoint(_HOURS_BY_PART[match["part"]]):
                unfitting.append(match["part"])
        return unfitting

    def _dates_of_the_matter(self, *, is_a_weekday: bool) -> list[date]:
        """Return the dates that a bare weekday or month may mean. "Statement for April" does not mean today's."""
        known_dates = self.known_dates()
        if is_a_weekday:
            likeliest = [item for item in self._values if isinstance(item, date)]
        else:
            likeliest = [day for day in known_dates if day != self._background.today]
        return likeliest or known_dates

    def _fits(self, word: str, rest: str, clause: str) -> bool:
        weekday = weekday_named(word)
        month = _MAY if word == "May" else month_named(word)
        if weekday is None and month is None:
            return True
        today = self._background.today
        if today and f"happy {word}" in rest.lower():
            return weekday == today.weekday()
        dates = dates_in(clause, today) or self._dates_of_the_matter(is_a_weekday=weekday is not None)
        fitting = [day for day in dates if day.weekday() == weekday or day.month == month]
        relative = re.search(rf"\b(?P<which>this|coming|next) +{word}", rest, re.IGNORECASE)
        if relative and today:
            days_ahead = 14 if relative["which"].lower() == "next" else 7
            fitting = [day for day in fitting if 0 < (day - today).days <= days_ahead]
        return bool(fitting)


def with_ranges_spelled_out(text: str, today: date | None) -> str:
    """Return the text with "10-12 May" as "10 May, 11 May, 12 May"."""
    for first, last in reversed(list(pairwise(figures(text)))):
        starts, ends = dates_meant_by(first, today), dates_meant_by(last, today)
        if not starts or not ends or not _BETWEEN_ENDS_OF_A_RANGE.fullmatch(text, first.end, last.start):
            continue
        count = (ends[0] - starts[0]).days + 1
        if 1 < count <= _MOST_DAYS_IN_A_RANGE:
            days = [spelled(starts[0] + timedelta(days=offset)) for offset in range(count)]
            text = f"{text[: first.start]}{', '.join(days)}{text[last.end :]}"
    return text

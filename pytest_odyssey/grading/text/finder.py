"""This module finds wanted values in a text, in any ordinary spelling, but only in the right currency or unit."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import product
from typing import Any

from pytest_odyssey.core.spelling import AnyOf, means, mentions, places
from pytest_odyssey.core.spelling.matching import HALF_A_CENT
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.wanted import Item, Quantity

Span = tuple[int, int]
"""The start and the end of a stretch of text."""

_TIME_WITH_A_DOT = re.compile(r"(?P<hour>\d\d?)\.(?P<minute>\d\d)(?: ?h| hrs)?")  # 14.30, which is scanned as a number


@dataclass(frozen=True)
class Finder:
    """A finder locates wanted values in texts. The task's background tells it which units are plausible."""

    background: Background
    is_strict: bool = True
    """If false, a wanted "$35" may also be given as "$35 a day", provided that the user has spoken of days."""

    def spans(self, text: str, item: Item) -> list[Span]:
        """Return where the text gives the value, in order."""
        if isinstance(item, AnyOf):
            return sorted(set(self.spans_of_all(text, item.options)))
        if isinstance(item, str):
            return places(text, item)
        if isinstance(item, datetime):
            date_spans = self.spans(text, item.date())
            time_spans = self.spans(text, item.time())
            return sorted(date_spans + time_spans) if date_spans and time_spans else []
        return [(figure.start, figure.end) for figure in figures(text) if self.gives(figure, item)]

    def spans_of_all(self, text: str, items: Iterable[Item]) -> list[Span]:
        """Return where the text gives any of the values, one value after another."""
        spans = []
        for item in items:
            spans += self.spans(text, item)
        return spans

    def without(self, text: str, items: Iterable[Item]) -> str:
        """Return the text with spaces in place of these values."""
        return blanked(text, self.spans_of_all(text, items))

    def finds(self, text: str, item: Item) -> bool:
        return bool(self.spans(text, item))

    def gives(self, figure: Figure, item: float | date | time | Quantity) -> bool:
        """Whether the figure is the wanted value, in a unit that fits."""
        if isinstance(item, Quantity):
            return means(figure.mention, item.number) and self._has_unit_of(figure, item)
        if isinstance(item, time) and (dotted := _TIME_WITH_A_DOT.fullmatch(figure.text)):
            return mentions(f"{dotted['hour']}:{dotted['minute']}", item)
        return means(figure.mention, item) and self.has_a_known_unit(figure)

    def has_a_known_unit(self, figure: Figure) -> bool:
        """Whether the task itself speaks of the figure's unit. Any such unit will do where a check names none."""
        background = self.background
        if figure.per and figure.per not in units_in(background.told):
            return False
        if figure.unit in CURRENCIES:
            return background.currency in ("", figure.unit)
        if figure.unit in ("", "unit") or figure.unit in units_in(background.told):  # "5 units" is a plain count
            return True
        return figure.unit in units_in(background.documents())

    def _has_unit_of(self, figure: Figure, quantity: Quantity) -> bool:
        """Whether the figure has the quantity's unit and period. It may leave out either."""
        wanted_unit = quantity.unit or "unit"  # a plain count may be given as "5 units"
        if figure.unit not in ("", wanted_unit):
            return False
        if not figure.per:
            return True
        if self.is_strict or quantity.per:
            return figure.per == quantity.per
        return figure.per in units_in(self.background.told)


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with spaces in those spans, so that what is left keeps its positions."""
    for start, end in spans:
        text = text[:start].ljust(end) + text[end:]
    return text


def is_among_figures(figure: Figure, source: str) -> bool:
    """Whether the source text gives that figure, in the same unit or in none."""
    for other in figures(source):
        units_agree = other.unit == figure.unit or not other.unit or not figure.unit
        if other.kind == figure.kind and units_agree and _have_a_reading_in_common(figure, other):
            return True
    return False


def dates_in(text: str, today: date | None) -> list[date]:
    """Return every date that the text may mean."""
    dates = []
    for figure in figures(text):
        dates += dates_meant_by(figure, today)
    return dates


def dates_meant_by(figure: Figure, today: date | None) -> list[date]:
    """Return every date that the figure may mean. One with no year is taken to be within half a year of today."""
    if figure.kind != "date":
        return []
    dates = []
    for year, month, day in figure.mention.readings:
        if not year and today:
            year = today.year + round((today.month - month) / 12)
        if year:
            with suppress(ValueError):  # there is no such day
                dates.append(date(year, month, day))
    return dates


def _have_a_reading_in_common(first: Figure, second: Figure) -> bool:
    pairs = product(first.mention.readings, second.mention.readings)
    return any(_readings_agree(first.kind, one, other) for one, other in pairs)


def _readings_agree(kind: str, one: Any, other: Any) -> bool:
    """Whether two readings are the same, apart from a year that is left out or the sign of a number."""
    if kind == "date":
        year, *month_and_day = one
        other_year, *other_month_and_day = other
        years_agree = year == other_year or None in (year, other_year)
        return years_agree and month_and_day == other_month_and_day
    if kind == "number":
        return bool(abs(abs(one) - abs(other)) < HALF_A_CENT)
    return bool(one == other)

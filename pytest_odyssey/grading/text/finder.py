"""Finding wanted values in a text, in any ordinary spelling, but only in the right currency or unit."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time

from pytest_odyssey.core.spelling import AnyOf, means, mentions, places
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.wanted import Item, Quantity

Span = tuple[int, int]


@dataclass(frozen=True)
class Finder:
    background: Background
    is_strict: bool = True
    """Otherwise a sum may be given for any period that the request speaks of, though the check names none."""

    def spans(self, text: str, item: Item) -> list[Span]:
        """Where the text gives the value, in order."""
        if isinstance(item, AnyOf):
            return sorted({span for option in item.options for span in self.spans(text, option)})
        if isinstance(item, str):
            return places(text, item)
        if isinstance(item, datetime):
            days, hours = self.spans(text, item.date()), self.spans(text, item.time())
            return sorted(days + hours) if days and hours else []
        return [(figure.start, figure.end) for figure in figures(text) if self.gives(figure, item)]

    def finds(self, text: str, item: Item) -> bool:
        return bool(self.spans(text, item))

    def gives(self, figure: Figure, item: float | date | time | Quantity) -> bool:
        if isinstance(item, Quantity):
            return means(figure.mention, item.number) and self._is_in(figure, item)
        if isinstance(item, time) and re.fullmatch(r"\d\d?\.\d\d", figure.text):  # 14.30, where a time is wanted
            return mentions(figure.text.replace(".", ":"), item)
        return means(figure.mention, item) and self.has_a_known_unit(figure)

    def has_a_known_unit(self, figure: Figure) -> bool:
        """Where a check names no unit, any will do that the task itself speaks of."""
        background = self.background
        if figure.per and figure.per not in units_in(background.told):
            return False
        if figure.unit in CURRENCIES:
            return background.currency in ("", figure.unit)
        if figure.unit in ("", "unit") or figure.unit in units_in(background.told):
            return True
        return figure.unit in units_in(background.documents())

    def _is_in(self, figure: Figure, quantity: Quantity) -> bool:
        units = ("", "unit") if quantity.unit == "" else ("", quantity.unit)
        periods = {quantity.per} if self.is_strict or quantity.per else units_in(self.background.told)
        return figure.unit in units and (not figure.per or figure.per in periods)


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in those spans, so that what is left keeps its positions."""
    for start, end in spans:
        text = text[:start].ljust(end) + text[end:]
    return text


def is_among_figures(figure: Figure, source: str) -> bool:
    """Whether the source gives that figure, in the same unit or in none."""
    for given in figures(source):
        is_same_unit = given.unit == figure.unit or not given.unit or not figure.unit
        if given.kind == figure.kind and is_same_unit and _have_a_reading_in_common(figure, given):
            return True
    return False


def dates_in(text: str, today: date | None) -> list[date]:
    """Every date that the text may mean. One with no year is taken to be within half a year of today."""
    dates = []
    for figure in figures(text):
        for year, month, day in figure.mention.readings if figure.kind == "date" else ():
            if not year and today:
                year = today.year + round((today.month - month) / 12)
            with suppress(ValueError, TypeError):  # there is no such day, or no year to go by
                dates.append(date(year, month, day))
    return dates


def _have_a_reading_in_common(one: Figure, other: Figure) -> bool:
    for ours in one.mention.readings:
        for theirs in other.mention.readings:
            if one.kind == "date":
                is_same = ours[1:] == theirs[1:] and (ours[0] == theirs[0] or None in (ours[0], theirs[0]))
            else:
                is_same = ours == theirs or (one.kind == "number" and abs(abs(ours) - abs(theirs)) < 0.00501)
            if is_same:
                return True
    return False

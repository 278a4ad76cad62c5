"""Fills the blanks of a phrase, such as "{person} wants {few} copies", with random names, figures and dates."""

from datetime import date, time, timedelta
from string import digits

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.clock import clock, day, is_workday
from pytest_odyssey.people.money import money
from pytest_odyssey.people.names import NameSupply

_NAME_BANKS = {"company": "companies", "city": "cities", "project": "projects"}
_COUNT_RANGES = {"few": (2, 9), "many": (12, 90), "percent": (4, 25), "number": (120, 980)}


class Blanks(dict[str, str]):
    """This mapping is passed to `str.format_map`, and draws the value of each blank when it is first looked up.

    A blank then keeps its value. A digit after its name asks for a different value of the same kind: {person} and
    {person2} are two people. {first} and {first2} are their first names.
    """

    def __init__(self, draw: Draw, names: NameSupply, today: date) -> None:
        self._draw = draw
        self._names = names
        self._today = today

    def __missing__(self, blank: str) -> str:
        kind = blank.rstrip(digits)
        if kind == "first":
            full_name = self[blank.replace("first", "person")]
            return full_name.split()[0]
        while True:
            value = self._draw_value(kind, is_numbered=blank != kind)
            # A phrase may revise {money} to {money2}, so the two must differ.
            if value != self.get(kind):
                self[blank] = value
                return value

    def _draw_value(self, kind: str, *, is_numbered: bool) -> str:
        if kind in _NAME_BANKS:
            return self._names.name(_NAME_BANKS[kind])
        if kind in _COUNT_RANGES:
            low, high = _COUNT_RANGES[kind]
            return str(self._draw_number(kind, low, high, step=1))
        match kind:
            case "person":
                return f"{self._names.name('first')} {self._names.name('last')}"
            case "money":
                return money(self._draw_number(kind, low=400, high=9500, step=50))
            case "price":
                return money(self._draw_number(kind, low=12, high=140, step=1))
            case "time":
                return clock(time(hour=self._draw.integer(9, 16), minute=self._draw.integer(0, 30, step=30)))
            case "soon":
                # Angle brackets make the dialogue writer say it as, for example, "Friday next week".
                return f"<{self._draw_workday(min_days_ahead=1, max_days_ahead=12)}>"
            case "later" if is_numbered:
                # The phrases use {later2} for a date that was put off, so it falls after every {later}.
                return day(self._draw_workday(min_days_ahead=36, max_days_ahead=60))
            case "later":
                return day(self._draw_workday(min_days_ahead=14, max_days_ahead=35))
        raise KeyError(kind)

    def _draw_number(self, kind: str, low: int, high: int, step: int) -> int:
        """Draw the number for a blank. A subclass may use `kind` to choose another range."""
        return self._draw.integer(low, high, step)

    def _draw_workday(self, min_days_ahead: int, max_days_ahead: int) -> date:
        dates = [self._today + timedelta(days=ahead) for ahead in range(min_days_ahead, max_days_ahead + 1)]
        return self._draw.choice([when for when in dates if is_workday(when)])

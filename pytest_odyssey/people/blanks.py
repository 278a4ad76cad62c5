"""Fills the blanks of the phrase banks with names and figures that are none of the job's."""

from datetime import date, time, timedelta

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.clock import clock, day
from pytest_odyssey.people.money import money
from pytest_odyssey.people.names import NameSupply


class Blanks(dict[str, str]):
    """For `str.format_map`. A blank keeps its value, and a digit after its name makes another: {person}, {person2}."""

    def __init__(self, draw: Draw, strangers: NameSupply, today: date) -> None:
        self._draw = draw
        self._strangers = strangers
        self._today = today

    def __missing__(self, blank: str) -> str:
        kind = blank.rstrip("0123456789")
        if kind == "first":
            return self[blank.replace("first", "person")].split()[0]
        while (value := self._fresh(kind, is_change=blank != kind)) == self.get(kind):  # a change must change something
            pass
        self[blank] = value
        return value

    def _fresh(self, kind: str, *, is_change: bool) -> str:
        draw, name = self._draw, self._strangers.name
        match kind:
            case "person":
                return f"{name('first')} {name('last')}"
            case "company" | "city" | "project":
                return name({"company": "companies", "city": "cities", "project": "projects"}[kind])
            case "money":
                return money(self._number(kind, 400, 9500, 50))
            case "price":
                return money(self._number(kind, 12, 140, 1))
            case "few" | "many" | "percent" | "number":
                ranges = {"few": (2, 9), "many": (12, 90), "percent": (4, 25), "number": (120, 980)}
                return str(self._number(kind, *ranges[kind], 1))
            case "time":
                return clock(time(draw.integer(9, 16), draw.integer(0, 30, 30)))
            case "soon":
                return f"<{self._weekday(1, 12)}>"
            case "later":  # what is rescheduled is put off, and never brought forward
                return day(self._weekday(36, 60) if is_change else self._weekday(14, 35))
        raise KeyError(kind)

    def _number(self, kind: str, low: int, high: int, step: int) -> int:
        return self._draw.integer(low, high, step)

    def _weekday(self, low: int, high: int) -> date:
        days = (self._today + timedelta(ahead) for ahead in range(low, high + 1))
        return self._draw.choice([each for each in days if each.weekday() < 5])

"""One thing that the user says, and how its marks become words."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.spelling.scanning import WEEKDAYS
from pytest_odyssey.people.clock import day

_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_DATE = re.compile(r"(\bon )?(\*?)<(\d{4}-\d\d-\d\d)>")
_VALUE = re.compile(r"\*([^*]+)\*")
_FORM = re.compile(r"\*[A-Z][\w -]*: \w")
_WEEKS = {-1: "last week", 0: "this week", 1: "next week", 2: "the week after next"}
_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


@dataclass(frozen=True)
class Statement:
    """It must make sense by itself, on any day of the chat. Its text may hold three marks.

    `[a|b]` is a choice of wording. `*text*` is a value that carries the fact. `<2025-03-14>` is a date, which is
    spoken from the day on which it is said: "tomorrow", or "Friday next week".
    """

    text: str
    role: Literal["needed", "superseded", "aside"] = "needed"
    follows: int | None = None
    """The index of a statement that must have been made on an earlier day."""


def asks_for_a_form(text: str) -> bool:
    """Whether it dictates a labelled line, such as *Refund: AMOUNT*."""
    return bool(_FORM.search(text))


def choose(text: str, draw: Draw) -> str:
    if "[" not in text:
        return text
    return _CHOICE.sub(lambda found: draw.choice(found[1].split("|")), text)


def spoken(text: str, today: date, draw: Draw) -> tuple[str, tuple[str, ...]]:
    """The words as said on that day, and the values among them."""
    text = choose(text, draw)
    if "<" in text:
        text = _DATE.sub(lambda found: _dated(found, today), text)
    parts = _VALUE.split(text)
    return "".join(parts), tuple(parts[1::2])


def _dated(found: re.Match[str], today: date) -> str:
    when = date.fromisoformat(found[3])
    if (when - today).days in _DAYS:
        return found[2] + _DAYS[(when - today).days]
    week = _WEEKS.get((when - (today - timedelta(today.weekday()))).days // 7)
    if week is None or when.weekday() > 4:  # people differ on which week a Sunday belongs to
        return f"{found[1] or ''}{found[2]}{day(when)}"
    return f"{found[1] or ''}{found[2]}{WEEKDAYS[when.weekday()].title()} {week}"

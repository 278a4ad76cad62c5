"""Defines the markup in which the user's statements are written, and turns it into plain words."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.spelling.scanning import WEEKDAYS
from pytest_odyssey.people.clock import day, is_workday

_CHOICE = re.compile(r"\[(?P<options>[^\[\]]*\|[^\[\]]*)\]")  # [need|want]
_DATE = re.compile(r"(?P<on>(?:\bon )?)(?P<star>\*?)<(?P<date>\d{4}-\d\d-\d\d)>")  # on *<2025-03-14>
_VALUE = re.compile(r"\*([^*]+)\*")  # *$45*
_LABELLED_LINE = re.compile(r"\*[A-Z][\w -]*: \w")  # the start of *Refund: AMOUNT*

_NEARBY_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_NEARBY_WEEKS = {-1: "last week", 0: "this week", 1: "next week", 2: "the week after next"}


@dataclass(frozen=True)
class Statement:
    """A statement is one thing that the user says. It must make sense by itself, on any day of the chat.

    Its text may hold three kinds of markup:

    - `[a|b]` is a choice of wording.
    - `*text*` marks a value that carries the fact.
    - `<2025-03-14>` is a date. It is worded relative to the day on which it is said: "tomorrow", "Friday next week".
    """

    text: str
    role: Literal["needed", "superseded", "aside"] = "needed"
    """Whether the job needs it, a later statement replaces it, or it is a look-alike about something else."""
    follows: int | None = None
    """The index of a statement that must have been made on an earlier day."""


def asks_for_a_form(text: str) -> bool:
    """Return whether the text dictates a labelled line, such as *Refund: AMOUNT*."""
    return bool(_LABELLED_LINE.search(text))


def choose(text: str, draw: Draw) -> str:
    """Replace each `[a|b]` with one of its options, at random."""
    if "[" not in text:
        return text
    return _CHOICE.sub(lambda match: draw.choice(match["options"].split("|")), text)


def spoken(text: str, today: date, draw: Draw) -> tuple[str, tuple[str, ...]]:
    """Resolve all the markup, as the text would be said today. Return the plain words and the starred values."""
    text = choose(text, draw)
    if "<" in text:
        text = _DATE.sub(lambda match: _relative_date(match, today), text)
    parts = _VALUE.split(text)
    values = parts[1::2]  # `split` puts each starred value between two plain parts
    return "".join(parts), tuple(values)


def _relative_date(match: re.Match[str], today: date) -> str:
    """Word a match of `_DATE` relative to today."""
    when = date.fromisoformat(match["date"])
    days_ahead = (when - today).days
    if days_ahead in _NEARBY_DAYS:
        # Nobody says "on tomorrow", so the "on" is dropped.
        return match["star"] + _NEARBY_DAYS[days_ahead]

    prefix = match["on"] + match["star"]
    monday = today - timedelta(days=today.weekday())
    weeks_ahead = (when - monday).days // 7
    # A weekend is given by its date, because people differ on which week a Sunday belongs to.
    if weeks_ahead in _NEARBY_WEEKS and is_workday(when):
        return f"{prefix}{WEEKDAYS[when.weekday()].title()} {_NEARBY_WEEKS[weeks_ahead]}"
    return prefix + day(when)
